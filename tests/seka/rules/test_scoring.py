"""The ranking of hands, against known counts and the twin."""

from collections import Counter
from itertools import combinations

from generated import scoring_rules
from hypothesis import given, settings

from cardodds import seka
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
        "cumulative": None,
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
