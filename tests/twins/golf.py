"""Four-card Golf, written to be read. Seats and slots count from 1; `rules` overrides DEFAULTS."""

from collections import Counter
from fractions import Fraction
from functools import cache
from math import ceil
from types import SimpleNamespace

RANKS = "A23456789TJQK"
JOKER = "*"
MAX_HANDS = 1000
DEFAULTS = {
    "decks": None,
    "jokers": 0,
    "values": dict(zip(RANKS, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 0], strict=True)),
    "triples": "zero",
    "peek": 2,
    "forget": 0,
    "target": 50,
    "holes": None,
}
KINDS = {
    (1, 1, 1, 1): "no-pair",
    (1, 1, 2): "pair",
    (2, 2): "two-pair",
    (1, 3): "triple",
    (4,): "four",
}


def settings(rules):
    values = {**DEFAULTS["values"], JOKER: -2, **rules.get("values", {})}
    return {**DEFAULTS, **rules, "values": values}


def score(cards, rules):
    rules = settings(rules)
    total = 0
    for rank, count in Counter(cards).items():
        if count == 1 or (count == 3 and rules["triples"] == "pair"):
            total += rules["values"][rank]
    return total


def kind(cards):
    return KINDS[tuple(sorted(Counter(cards).values()))]


def cards_without(out, rules, players):
    """Every card of the decks that is not in `out`, one entry a card."""
    deck = list(RANKS) * 4 + [JOKER] * settings(rules)["jokers"]
    cards = deck * (settings(rules)["decks"] or ceil(players / 7))
    for rank in out:
        assert rank in cards, f"the decks do not hold that many of {rank}"
        cards.remove(rank)
    return cards


def replay(record, rules):
    """Check one logged hand.

    The result has `final` and `scores` by seat, the number of `reshuffles`, and `turns` by move.
    """
    peek = settings(rules)["peek"]
    hands = [list(cards) for cards in record["dealt"]]
    players = len(hands)
    assert all(len(hand) == 4 for hand in hands), "a hand is four cards"
    assert len(record["moves"]) == 4 * players, "everyone has four turns"

    pile = [record["top"]]
    # The log does not give the stock's order, so it is only a bag that each draw must come from.
    stock = cards_without([card for hand in hands for card in hand] + pile, rules, players)
    face_down = [[1, 2, 3, 4] for _ in hands]
    forgot = record.get("forgot", [[]] * players)
    turns, reshuffles = [], 0

    def face_up(index):
        return [hands[index][slot - 1] for slot in (1, 2, 3, 4) if slot not in face_down[index]]

    for number, move in enumerate(record["moves"]):
        seat = number % players + 1
        hand, down = hands[seat - 1], face_down[seat - 1]
        name = move.get("move")
        assert name in ("take", "keep", "reject", "flip"), f"no such move: {move}"
        draws = name in ("keep", "reject")
        assert set(move) == {"seat", "move", "slot"} | ({"drawn"} if draws else set()), (
            f"wrong keys: {move}"
        )
        assert move["seat"] == seat, f"out of turn: {move}"
        assert move["slot"] in down, f"not a face-down slot: {move}"
        remembered = [slot for slot in range(1, peek + 1) if slot not in forgot[seat - 1]]
        turns.append(
            SimpleNamespace(
                seat=seat,
                up=face_up(seat - 1),
                known={slot: hand[slot - 1] for slot in down if slot in remembered},
                unknown=[slot for slot in down if slot not in remembered],
                opponents=[
                    sorted(face_up(other % players)) for other in range(seat, seat + players - 1)
                ],
                top=pile[-1],
                move=move,
            )
        )

        if draws:
            if not stock:
                stock, pile = pile[:-1], pile[-1:]
                reshuffles += 1
            assert move["drawn"] in stock, f"not in the stock: {move}"
            stock.remove(move["drawn"])
        if name == "reject":
            pile.append(move["drawn"])
        elif name != "flip":
            incoming = pile.pop() if name == "take" else move["drawn"]
            pile.append(hand[move["slot"] - 1])
            hand[move["slot"] - 1] = incoming
        down.remove(move["slot"])

    scores = [score(hand, rules) for hand in hands]
    assert list(record["scores"]) == scores, f"scores are {record['scores']}, should be {scores}"
    return SimpleNamespace(final=hands, scores=scores, reshuffles=reshuffles, turns=turns)


def match(records, rules):
    """Check a match's seating and length, and return the totals and win shares by player.

    Each hand's scores are taken as logged, since `replay` checks those.
    """
    rules = settings(rules)
    players = len(records[0]["players"])
    totals = [0] * players
    for played, record in enumerate(records, 1):
        seating = [(played - 1 + seat) % players + 1 for seat in range(players)]
        assert list(record["players"]) == seating, f"hand {played} should seat {seating}"
        for player, points in zip(seating, record["scores"], strict=True):
            totals[player - 1] += points
        if rules["holes"]:
            over = played == rules["holes"]
        else:
            over = max(totals) >= rules["target"] or played == MAX_HANDS
        assert over == (played == len(records)), (
            f"the match should {'end' if over else 'go on'} at {totals}"
        )
    best = min(totals)
    return totals, [Fraction(total == best, totals.count(best)) for total in totals]


def last_turn_values(up, known, top, drawn, seen, rules):
    """{(move, target): expected final score} with one slot left. One deck unless `decks` is set."""
    up, known = list(up), list(known)
    assert len(up) == 3 and len(known) <= 1, "not a last turn"
    out = [*up, *known, *seen] + [card for card in (top, drawn) if card]
    unseen = cards_without(out, rules, players=2)
    target = known[0] if known else "unknown"
    ending_with = {rank: Fraction(score([*up, rank], rules)) for rank in RANKS + JOKER}

    def turning_up(cards):
        return mean([ending_with[card] for card in known or cards])

    if drawn:
        return {("keep", target): ending_with[drawn], ("reject", target): turning_up(unseen)}
    # The card just drawn cannot also be the one lying face down.
    after_draw = [
        min(ending_with[card], turning_up(unseen[:i] + unseen[i + 1 :]))
        for i, card in enumerate(unseen)
    ]
    return {
        ("take", target): ending_with[top],
        ("flip", target): turning_up(unseen),
        ("draw", ""): mean(after_draw),
    }


def best_scores(piles, rules, players):
    """Return a function from a position to its least expected score, in the model of `lookahead`.

    It takes the face-up and the remembered ranks, as strings. `piles[turn][rank]` is how likely a
    rank is on the pile. Any other new card comes from the cards that the player does not hold.
    """
    deck = Counter(cards_without("", rules, players))

    @cache
    def best(up, known):
        if len(up) == 4:
            return score(up, rules)
        unseen = deck - Counter(up + known)

        def over_unseen(value_of):
            return sum(value_of(rank) * count for rank, count in unseen.items()) / unseen.total()

        def after(shown, removed=""):
            return best("".join(sorted(up + shown)), known.replace(removed, "", 1))

        targets = [*known, *[""] * (len(up + known) < 4)]  # "" is an unknown card
        turning_up = min(after(card, card) if card else over_unseen(after) for card in targets)

        def swapping(rank):
            return min(after(rank, card) for card in targets)

        drawing = over_unseen(lambda rank: min(swapping(rank), turning_up))
        return sum(
            probability * min(swapping(rank), drawing, turning_up)
            for rank, probability in piles[len(up)].items()
        )

    return best


def mean(values):
    return sum(values) / len(values)
