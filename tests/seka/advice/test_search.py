"""The search against brute force."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations

import pytest
from advice_tools import OWN, TWENTY_CARDS, TWIN, bluffer, by_move, plainly, watcher

from cardodds import seka
from cardodds.seka.advice import values
from cardodds.seka.rules.scoring import ranking_of
from helpers import near
from twins import seka_advice as twin


@cache
def kinds_of_deal():
    """A deal for each pair of holdings that the other two can have, and in how many ways."""
    ranking, ways, examples = ranking_of(seka.Rules(**TWENTY_CARDS)), Counter(), {}
    rest = [name for name in ranking.deck.names if name not in OWN]
    hands = [(set(cards), ranking.holding_named(cards)) for cards in combinations(rest, 3)]
    for one, first in hands:
        for other, second in hands:
            if one.isdisjoint(other):
                ways[first, second] += 1
                examples.setdefault((first, second), (sorted(one), sorted(other)))
    return [(examples[pair], count) for pair, count in ways.items()]


@pytest.mark.parametrize(
    ("history", "seat", "stack", "settings"),
    [
        ("look bet", 2, None, {}),
        ("blind look fold", 3, None, {"rake_percent": 10, "call": "difference"}),
        ("look bet call", 3, "25,45,200", {"rake_percent": 5}),
        ("look bet call call", 1, None, {"showdown": "pairwise"}),
        ("look bet raise raise show=1", 2, None, {"showdown": "pairwise"}),
        ("look bet raise raise show=3", 2, None, {"showdown": "pairwise"}),
        ("look bet raise", 3, "500,500,35", {"showdown": "called"}),
    ],
)
def test_three_players_against_brute_force(history, seat, stack, settings, monkeypatch):
    rules = seka.Rules(**TWENTY_CARDS, **settings)
    strategies = [None if each == seat else plainly(bluffer) for each in (1, 2, 3)]
    moves = [
        (move, int(loser or 0))
        for move, _, loser in (word.partition("=") for word in history.split())
    ]
    weighted = []
    for others, ways in kinds_of_deal():
        cards = [*others[: seat - 1], OWN, *others[seat - 1 :]]
        found = twin.after_history([cards], moves, strategies, stacks=stack, rules=rules)
        weighted += [
            (state.after("look") if "look" in state.legal else state, ways * x)
            for state, x in found
        ]
    expected = twin.values(weighted, strategies)

    def advice(against):
        moves_seen = history.replace("look", "")
        return by_move(
            seka.advise(
                OWN,
                history=moves_seen,
                players=3,
                stack=stack,
                against=against,
                **TWIN,
                rules=rules,
            )
        )

    for against in (bluffer, [watcher, bluffer]):
        found = advice(against)
        assert {move: row["value"] for move, row in found.items()} == pytest.approx(expected)
        assert {row["method"] for row in found.values()} == {"exact"}
    monkeypatch.setattr(values, "_EXACT_WORK", 0)
    monkeypatch.setattr(values, "_MAX_DEALS", 20_000)
    for against in (bluffer, watcher):
        for move, row in advice(against).items():
            assert row["method"] == "sample" and near(row, "value", expected[move], slack=0.1), (
                move,
                row,
            )


def test_the_known_value_of_a_call_against_two():
    report = seka.advise(
        "AhKh7d", history="bet call call open call", players=3, against="threshold", sizes="min,max"
    )
    assert by_move(report)["call"]["value"] == pytest.approx(Fraction(33055220, 793657), abs=1e-10)
    assert list(report.details) == ["What seat 1 probably holds", "What seat 2 probably holds"]
