from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from generated import scoring_rules
from hypothesis import given, settings

from cardodds import InputError, seka
from cardodds.seka.rules.isomorphism import hand_classes
from cardodds.seka.rules.scoring import ranking_of
from helpers import twin_rules
from twins import seka as twin

TRIPS = {33: 10, 30: 40, 27: 10, 24: 10, 21: 10}
OTHERS = {32: 16, 31: 52, 30: 52, 29: 60, 28: 64, 27: 48, 26: 24, 25: 16, 24: 4, 22: 252, 21: 552}
OTHERS |= {20: 684, 19: 480, 18: 468, 17: 480, 16: 96, 15: 96, 11: 588, 10: 1248, 9: 72, 8: 24}
SVARA = {
    "7s8c8d": 8,
    "7h9d9c": 9,
    "QcQh9d": 10,
    "Ts8sKh": 18,
    "Kh9hQc": 19,
    "QdKdTs": 20,
    "JdQhAh": 21,
}
SVARA |= {
    "AsAdTc": 22,
    "8sAd7c": 22,
    "7s7dTd": 23,
    "7c8c8d": 27,
    "Td9dJd": 29,
    "TsTdTc": 30,
    "7c9sJs": 30,
}
SVARA |= {"7cKhKd": 31, "7cAhAd": 33, "7c7d7h": 34}


def test_the_known_counts():
    counted = Counter()
    for row in seka.odds().rows:
        counted[row["kind"] == "trips", row["points"]] += row["hands"]
    assert counted == {(True, p): n for p, n in TRIPS.items()} | {
        (False, p): n for p, n in OTHERS.items()
    }
    assert seka.odds(by="kind").rows[0] == {
        "kind": "trips",
        "hands": 80,
        "probability": 80 / 5456,
        "cumulative": 80 / 5456,
    }


def test_the_published_svara_values():
    assert {cards: seka.score(cards, rules="svara").rows[0]["points"] for cards in SVARA} == SVARA


def test_three_sixes_top_seka36():
    assert (
        seka.odds(rules="seka36").rows[0]["points"],
        seka.score("6h6d6s", rules="seka36").rows[0]["points"],
    ) == (
        34,
        34,
    )


@settings(max_examples=12)
@given(scoring_rules())
def test_every_hand_is_named_and_ranked_as_the_twin_says(rules):
    ranking, theirs = ranking_of(rules), twin_rules(rules)
    strengths = {}
    for hand in combinations(twin.deck(theirs), 3):
        held = ranking.holding_named(hand)
        assert (held.kind, held.points) == twin.holding(hand, theirs)
        assert strengths.setdefault(held.level, twin.strength(hand, theirs)) == twin.strength(
            hand, theirs
        )
    assert [strengths[level] for level in range(len(strengths))] == sorted(set(strengths.values()))


@pytest.mark.parametrize("cards", ["10c Ah joker", "tc,AH,6C", "10♣A♥️6♣", ["Tc", "Ah", "JOKER"]])
def test_cards_are_read_however_they_are_written(cards):
    assert seka.score(cards).rows[0] == {
        "cards": "Tc Ah 6c",
        "points": 22,
        "kind": "two-suited",
        "beats": 4788 / 5456,
    }


@pytest.mark.parametrize(
    ("cards", "message"),
    [
        ("Ah Ah Kd", "Ah appears twice"),
        ("joker 6c Kd", "6c appears twice"),
        ("Ah Kh 6d", "6d is not in the deck"),
        ("Ah Kh", "is 2"),
        ("Ah Kh 7", "needs a suit"),
        ("Ah Kh 1c", "'1c'"),
        ("Ah Kh xx", "must be known"),
        ("Тh Kh 7d", r"Cyrillic Capital Letter Te.*Т \(ace\)"),
        ("ТчKч7б", "'K' is Latin Capital Letter K"),
        ("ТчАч7б", "'А' is Cyrillic Capital Letter A"),
        ("Ah Kh 7с", "Cyrillic Small Letter Es"),
    ],
)
def test_bad_cards_are_named(cards, message):
    with pytest.raises(InputError, match=message):
        seka.score(cards)


@pytest.mark.parametrize(
    "rules", [seka.Rules(), seka.Rules.load("svara"), seka.Rules(trips_points={"K": 31})]
)
def test_hands_of_a_class_meet_the_same_opponents(rules):
    ranking = ranking_of(rules)
    classes, masks, met = hand_classes(ranking), ranking.deck.masks, {}
    for hand in np.flatnonzero(ranking.deck.dealt):
        others = np.bincount(
            classes.of_hand[ranking.deck.dealt & (masks & masks[hand] == 0)]
        ).tolist()
        assert met.setdefault(classes.of_hand[hand], (ranking.holding[hand], others)) == (
            ranking.holding[hand],
            others,
        )
    assert (len(met) == 143) == (rules == seka.Rules())
