"""The audit's tests agree with SciPy's, and with counts made plainly."""

from itertools import combinations, permutations

import numpy as np
import pytest
from scipy import stats

from cardodds.game.significance import (
    ChiSquaredTest,
    DeckShape,
    RepeatedDealTest,
    StratifiedTest,
    chi_squared_tail,
)


@pytest.mark.parametrize("freedom", [1, 2, 12, 33, 1356])
def test_the_chi_squared_tail_is_scipys(freedom):
    for chance in (1, 0.5, 1e-3, 1e-12):
        assert chi_squared_tail(stats.chi2.isf(chance, freedom), freedom) == pytest.approx(
            chance, rel=1e-8
        )


def test_counts_are_judged_as_pearson_judges_them():
    counts, seen = ChiSquaredTest(), [30, 12, 18, 0]
    counts.hands = 100
    counts.cards[DeckShape(52, 4), None].update(
        {kind: count for kind, count in enumerate(seen) if count}
    )
    assert counts.result().statistic == pytest.approx(stats.chisquare(seen).statistic * 51 / 52)


def test_a_rare_kind_of_card_is_expected_less_often():
    counts = ChiSquaredTest()
    counts.hands = 100
    seen = counts.cards[DeckShape.of((4, 4, 2)), None]
    seen.update({0: 25, 1: 15, 2: 9})
    assert counts.result().statistic is None  # the rare kind is expected 9.8 times
    seen[2] += 11
    pearson = stats.chisquare([25, 15, 20], [24, 24, 12]).statistic
    assert counts.result().statistic == pytest.approx(pearson * 9 / 10)


@pytest.mark.parametrize("repeats", [0, 1, 4])
def test_repeated_deals_are_judged_by_the_birthday_problem(repeats):
    deck = DeckShape(10, 10)
    hands = list(combinations(range(10), 3))
    deals = [pair for pair in combinations(hands, 2) if not set(pair[0]) & set(pair[1])]
    test = RepeatedDealTest()
    for deal in [*deals[:100], *deals[:repeats]]:
        test.add(deck, deal, (), is_ordered=False)
    test.add_trial(deck, seats=2)
    expected = (sum(range(100)) + 100 * (repeats + 1)) / len(deals)
    p_value = stats.poisson.sf(repeats - 1, expected)
    assert test.result() == (100 + repeats, repeats, pytest.approx(p_value))


def test_strata_are_summed_with_the_variance_of_every_permutation():
    strata = [
        ([0, 1, 2, 2, 0], [False, True, True, True, False]),
        ([1, 1, 0, 2], [True, False, False, False]),
        ([2], [True]),
    ]
    copies = 50
    test = StratifiedTest()
    total = variance = largest = 0
    for number, (boldness, is_ahead) in enumerate(strata):
        sums = [np.dot(order, is_ahead) for order in permutations(boldness)]
        total += copies * (np.dot(boldness, is_ahead) - np.mean(sums))
        variance += copies * np.var(sums)
        terms = (boldness - np.mean(boldness)) * (is_ahead - np.mean(is_ahead))
        largest = max(largest, *abs(terms))
        for copy in range(copies):
            for move in zip(boldness, is_ahead):
                test.add_hand([((number, copy), *move)])
    z = total / (variance + largest * total / 3) ** 0.5
    assert test.result() == (copies * (4 + 3), pytest.approx(z), pytest.approx(stats.norm.sf(z)))
