"""Scores against the twin and against known counts."""

from fractions import Fraction
from itertools import combinations_with_replacement

import pytest

from cardodds import InputError, golf
from helpers import twin_rules
from twins import golf as twin


@pytest.mark.parametrize(
    ("cards", "score", "kind"),
    [
        ("6 6 K A", 1, "pair"),
        ("JJJ6", 6, "triple"),
        ("3,5,j,q", 28, "no-pair"),
        ("KKKK", 0, "four"),
        ("10c T♥ 2 2", 0, "two-pair"),
    ],
)
def test_scores(cards, score, kind):
    (row,) = golf.score(cards).rows
    assert (row["score"], row["kind"]) == (score, kind)


@pytest.mark.parametrize(
    "rules",
    [
        golf.Rules(),
        golf.Rules(triples="pair", values={"K": -2, "J": 20}),
        golf.Rules(jokers=4),
        golf.Rules(jokers=4, triples="pair", values="joker=-5"),
    ],
)
def test_every_hand_scores_as_the_twin_says(rules):
    for hand in combinations_with_replacement(set(twin.cards_without("", twin_rules(rules), 2)), 4):
        (row,) = golf.score(hand, rules=rules).rows
        assert (row["score"], row["kind"]) == (twin.score(hand, twin_rules(rules)), twin.kind(hand))


def test_dealt_odds_match_the_known_counts():
    kinds = {row["kind"]: row["hands"] for row in golf.odds(by="kind").rows}
    assert kinds == {
        "no-pair": 183_040,
        "pair": 82_368,
        "two-pair": 2_808,
        "triple": 2_496,
        "four": 13,
    }
    rows = golf.odds().rows
    hands = {row["score"]: row["hands"] for row in rows}
    assert (hands[0], hands[39], rows[-1]["cumulative"]) == (3_013, 256, 1)
    assert Fraction(sum(score * count for score, count in hands.items()), 270_725) == Fraction(
        207_552, 10_829
    )


def test_two_decks_deal_every_choice_of_four_cards():
    assert (
        sum(row["hands"] for row in golf.odds(rules=golf.Rules(decks=2)).rows)
        == 104 * 103 * 102 * 101 // 24
    )


def test_the_same_card_twice_needs_two_decks():
    with pytest.raises(InputError, match="Ah appears twice"):
        golf.score("Ah Ah 2c 3c")
    assert golf.score("Ah Ah 2c 3c", rules=golf.Rules(decks=2)).rows[0]["score"] == 5
