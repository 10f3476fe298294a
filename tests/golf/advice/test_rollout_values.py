"""Advice on winning the hand or the match."""

from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardodds import InputError, golf
from helpers import near
from twins import golf as twin

LAST_TURN = {"up": "7 7 K", "known": "4", "top": "3", "opponents": ["A A 2 K"]}


def values(**position):
    return {
        (row["move"], row["target"]): row
        for row in golf.advise(**{"goal": "hand", "seed": 1, **position}).rows
    }


def share(mine, others):
    return Fraction(mine <= min(others), 1 + list(others).count(mine))


def test_the_best_score_can_be_a_certain_loss():
    by_score, by_wins = golf.advise(**LAST_TURN), golf.advise(**LAST_TURN, goal="hand").rows
    assert by_score.rows[0]["move"] == "take" and by_score.answer.endswith("To win the hand, draw.")
    assert [(row["move"], row["value"], row["value_se"], row["method"]) for row in by_wins] == [
        ("draw", pytest.approx(15 / 86), 0, "exact"),
        ("take", 0, 0, "exact"),
        ("flip", 0, 0, "exact"),
    ]


@given(
    st.permutations("A23456789TJQK" * 4),
    st.booleans(),
    st.integers(1, 3),
    st.none() | st.integers(40, 49),
)
def test_the_last_turn_of_all_matches_brute_force(deck, remembers, opponents, total):
    up, known, top, others = (
        deck[:3],
        deck[3:4] * remembers,
        deck[4],
        [deck[5 + 4 * n : 9 + 4 * n] for n in range(opponents)],
    )
    totals = [total or 0] + [45 * bool(total)] * opponents
    ends = [twin.score(cards, {}) + start for cards, start in zip(others, totals[1:])]
    unseen = twin.cards_without(
        [*up, *known, top, *(card for cards in others for card in cards)], {}, 2
    )

    def ending_with(card):
        return share(totals[0] + twin.score([*up, card], {}), ends)

    def turning_up(cards):
        return twin.mean([worth[card] for card in known or cards])

    worth = {card: ending_with(card) for card in twin.RANKS}
    draws = [
        max(worth[card], turning_up(unseen[:i] + unseen[i + 1 :])) for i, card in enumerate(unseen)
    ]
    match = {"goal": "match", "totals": totals, "rules": golf.Rules(holes=1)} if total else {}
    rows = values(up=up, known=known, top=top, opponents=others, **match).values()
    expected = {"take": worth[top], "flip": turning_up(unseen), "draw": twin.mean(draws)}
    assert {row["move"]: row["value"] for row in rows} == pytest.approx(expected)


@pytest.mark.parametrize("drawn", [{}, {"top": "Q", "drawn": "5"}])
def test_playing_on_matches_brute_force_against_players_who_only_flip(drawn):
    position = {
        "up": "7 7 K",
        "top": "5",
        "seen": "2 2 3",
        "opponents": ["2 9 9", "A K 3 4"],
        **drawn,
    }
    rows = values(**position, against="flip", samples="60k")
    unseen = twin.cards_without("77K5223299AK34" + drawn.get("top", ""), {}, 3)
    pairs = [(unseen[i], unseen[j]) for i, j in product(range(len(unseen)), repeat=2) if i != j]
    for move, ending in (("keep" if drawn else "take", "5"), ("reject" if drawn else "flip", None)):
        wins = [
            share(twin.score([*"77K", ending or mine], {}), [twin.score([*"299", x], {}), 8])
            for mine, x in pairs
        ]
        assert near(rows[move, "unknown"], "value", float(twin.mean(wins)))


def test_a_match_that_goes_on_is_played_out():
    """Taking the 3 makes it 44 to 31, and the deal moves on to the player who trails."""
    row = values(**LAST_TURN, goal="match", totals="41,29")["take", "4"]
    assert near(row, "value", 0.121, slack=0.0005) and 0.0005 < row["value_se"] < 0.0011


def test_an_empty_stock_is_made_again_from_the_cards_seen():
    """Twelve share one deck. A 9 wins: two of three buried cards are 9s, and one of two unseen."""
    others = ["AAA", "A222", "2333", "3444", "4555", "5666", "6777", "7888", "8TTT", "TJJJ", "JQQQ"]
    rules, position = (
        golf.Rules(decks=1, values={"A": 20, "Q": 20}, triples="pair"),
        {"up": "9 K K", "top": "Q"},
    )
    row = values(
        **position, seen="9 9 K", opponents=others, against="flip", rules=rules, samples=5000
    )["draw", None]
    assert near(row, "value", 2 / 3 + 1 / 3 * 1 / 2)


def test_an_opponent_who_shows_a_high_card_may_be_holding_its_twin():
    def beating(against):
        position = {
            "up": "7 7 K",
            "top": "2",
            "opponents": ["9 K K"],
            "against": against,
            "samples": "20k",
        }
        return values(**position, rules=golf.Rules(peek=4), known="8")["take", "8"]["value"]

    assert beating("lookahead") < beating("threshold:pairs=false") - 0.1


def test_advice_repeats_on_any_threads():
    position = {
        "up": "7",
        "known": "9 2",
        "top": "4",
        "opponents": ["A", "K 3"],
        "against": ["expert", "random"],
    }
    one, three = (
        values(**position, goal="match", totals="9,30,2", samples=5000, threads=n) for n in (1, 3)
    )
    assert one == three and [row["value"] for row in one.values()] == sorted(
        (r["value"] for r in one.values()), reverse=True
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"players": 3}, "each of the 2 others"),
        ({"opponents": ["A A 2 K", "5 6 8"]}, "playing order"),
        ({"totals": "1,2"}, "only to --goal match"),
        ({"goal": "score", "against": "flip"}, "--against matters only"),
        ({"goal": "match", "totals": "50,2"}, "already ended"),
        ({"against": ["flip", "flip"]}, "opponents are only 1"),
        ({"opponents": ["A A 2"], "against": lambda view: view.seat}, "reads the moves so far"),
        (
            {
                "opponents": ["A A 2"],
                "seen": "5555 6666 8888 9999 TTTT JJJJ QQQQ AA 222 333 444 K 77",
            },
            "too many cards",
        ),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(InputError, match=message):
        values(**LAST_TURN | changes)
