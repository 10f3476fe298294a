"""The twins judge the kernels, so they are first held to answers worked out without either."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from math import comb, prod

import pytest

from twins import golf, seka


def golf_hand():
    first = [{"move": "take", "slot": 3}, {"move": "keep", "drawn": "4", "slot": 1}]
    rest = [{"move": "flip", "slot": slot} for slot in (1, 2, 2, 3, 4, 4)]
    moves = [{"seat": i % 2 + 1, **move} for i, move in enumerate(first + rest)]
    return {"dealt": [list("6K9A"), list("J225")], "top": "6", "moves": moves, "scores": [1, 9]}


def seka_deal(dealt, moves, **rest):
    """From "AhKh7d -" (a dash sits out) and "1 bet 10, 2 fold 0"."""
    return {
        "dealt": [
            None if hand == "-" else [hand[:2], hand[2:4], hand[4:]] for hand in dealt.split()
        ],
        "moves": [
            {"seat": int(s), "move": m, "paid": int(p)}
            for s, m, p in map(str.split, moves.split(","))
        ],
        **rest,
    }


def test_golf_census():
    kinds, scores = Counter(), Counter()
    for cards in combinations_with_replacement(golf.RANKS, 4):
        ways = prod(comb(4, count) for count in Counter(cards).values())
        kinds[golf.kind(cards)] += ways
        scores[golf.score(cards, {})] += ways
    assert kinds == {"no-pair": 183040, "pair": 82368, "two-pair": 2808, "triple": 2496, "four": 13}
    assert (scores[0], scores[39]) == (3013, 256)
    assert Fraction(sum(score * ways for score, ways in scores.items()), 270725) == Fraction(
        207552, 10829
    )
    assert golf.score("JJJ6", {"triples": "pair", "values": {"J": -2}}) == 4


def test_golf_replay():
    hand = golf.replay(golf_hand(), {})
    assert hand.final == [list("6K6A"), list("4225")]
    turn = hand.turns[2]
    assert (turn.seat, turn.up, turn.known, turn.unknown, turn.top) == (
        1,
        ["6"],
        {1: "6", 2: "K"},
        [4],
        "J",
    )


@pytest.mark.parametrize(
    ("change", "why"),
    [({"seat": 2}, "out of turn"), ({"slot": 3}, "face-down"), ({"drawn": "2"}, "keys")],
)
def test_golf_rejects(change, why):
    record = golf_hand()
    record["moves"][2].update(change)
    with pytest.raises(AssertionError, match=why):
        golf.replay(record, {})


def test_golf_reshuffle_draws_from_the_pile():
    # Twelve players leave the four kings: one on the pile, three in the stock.
    moves = [
        {"seat": seat, "move": "flip", "slot": slot}
        for slot in (1, 2, 3, 4)
        for seat in range(1, 13)
    ]
    for move in moves[:4]:
        move.update(move="reject", drawn="K")
    record = {
        "dealt": [[rank] * 4 for rank in golf.RANKS[:12]],
        "top": "K",
        "moves": moves,
        "scores": [0] * 12,
    }
    assert golf.replay(record, {"decks": 1}).reshuffles == 1
    moves[3]["drawn"] = "A"
    with pytest.raises(AssertionError, match="stock"):
        golf.replay(record, {"decks": 1})


def test_golf_match():
    hands = [{"players": [1, 2], "scores": [30, 20]}, {"players": [2, 1], "scores": [30, 20]}]
    assert golf.match(hands, {}) == ([50, 50], [Fraction(1, 2)] * 2)
    for rules in ({"target": 30}, {"target": 51}, {"holes": 3}):
        with pytest.raises(AssertionError, match="the match should"):
            golf.match(hands, rules)


def test_golf_last_turn():
    # The 47 unseen cards add up to 300 - 9 - 5. A drawn card is kept if it scores less than 5.
    values = golf.last_turn_values("KKK", ["5"], "9", None, [], {})
    assert values == {
        ("take", "5"): 9,
        ("flip", "5"): 5,
        ("draw", ""): Fraction(4 * 10 + 30 * 5, 47),
    }
    values = golf.last_turn_values("KKK", [], "9", "5", [], {})
    assert values == {("keep", "unknown"): 5, ("reject", "unknown"): Fraction(286, 47)}


def test_seka_census():
    held = [seka.holding(cards, {}) for cards in combinations(seka.deck({}), 3)]
    trips = Counter(points for kind, points in held if kind == "trips")
    assert trips == {33: 10, 30: 40, 27: 10, 24: 10, 21: 10}
    assert Counter(points for kind, points in held if kind != "trips") == {
        32: 16, 31: 52, 30: 52, 29: 60, 28: 64, 27: 48, 26: 24, 25: 16, 24: 4, 22: 252, 21: 552,
        20: 684, 19: 480, 18: 468, 17: 480, 16: 96, 15: 96, 11: 588, 10: 1248, 9: 72, 8: 24,
    }  # fmt: skip


def test_svara_points():
    published = {
        "7s 8c 8d": 8, "7h 9d 9c": 9, "Qc Qh 9d": 10, "Ts 8s Kh": 18, "Kh 9h Qc": 19,
        "Qd Kd Ts": 20, "As Ad Tc": 22, "7s 7d Td": 23, "7c 8c 8d": 27, "Td 9d Jd": 29,
        "Ts Td Tc": 30, "7c 9s Js": 30, "7c Kh Kd": 31, "7c Ah Ad": 33, "7c 7d 7h": 34,
        "8s Ad 7c": 22, "Jd Qh Ah": 21,
    }  # fmt: skip
    assert {
        cards: seka.holding(cards.split(), seka.PRESETS["svara"])[1] for cards in published
    } == published


@pytest.mark.parametrize(("against", "share"), [("random", "6787/8120"), ("21+", "419/1752")])
def test_seka_equity(against, share):
    hands = [seka.in_range(text, {}) for text in ("AhKh7d", against)]
    assert seka.equity(hands, [], {})[0][2] == Fraction(share)
    assert seka.equity(hands, ["Ah"], {}) is None


def test_seka_rake_spares_only_the_winners_last_payment():
    moves = "1 blind 5, 2 call 10, 1 raise 10, 2 fold 0"
    rules = {"call": "difference", "rake_percent": 10}
    assert seka.replay(seka_deal("AhKh7d 9c8dQs", moves, net=[17, -20]), rules).rake == 3
    moves = "1 bet 10, 2 call 10, 1 call 0, 2 fold 0"
    assert seka.replay(seka_deal("AhKh7d 9c8dQs", moves, net=[16, -20]), rules).rake == 4


def test_seka_tie_is_split_or_replayed():
    dealt, moves = (
        "AhKh7d AsKs7h 9c8dQs",
        "1 bet 11, 2 call 11, 3 call 11, 1 open 11, 2 call 11, 3 fold 0",
    )
    hand = seka.replay(seka_deal(dealt, moves, net=[11, 10, -21]), {"rounds": 1})
    assert (hand.pot, hand.shown, hand.folded, hand.tie, hand.capped) == (
        85,
        [1, 2],
        [3],
        True,
        True,
    )
    again = seka_deal(dealt, "3 join 43, 1 fold 0, 2 fold 0")
    record = seka_deal(dealt, moves, replays=[again], net=[-32, -32, 64])
    assert seka.replay(record, {"ties": "replay"}).winners == [3]
    with pytest.raises(AssertionError, match="settled"):
        seka.replay(record, {})


@pytest.mark.parametrize(
    ("moves", "why"),
    [
        ("2 fold 0", "out of turn"),
        ("1 blind 6", "should have paid 5"),
        ("1 bet 10, 2 blind 8", "cannot blind"),
        ("1 bet 10, 2 open 10", "cannot open"),
        ("1 bet 10, 2 raise 19", "not 20 to 100"),
        ("1 bet 10, 2 call 10, 1 call 10", "cannot call"),
        ("1 bet 10, 2 call 10", "still to act"),
        ("1 fold 0, 2 fold 0", "after the end"),
        ("1 fold 0", "net"),
    ],
)
def test_seka_rejects(moves, why):
    with pytest.raises(AssertionError, match=why):
        seka.replay(seka_deal("AhKh7d 9c8dQs", moves, net=[10, -10]), {"rounds": 1})
