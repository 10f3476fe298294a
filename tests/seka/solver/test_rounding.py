"""Pooling and rounding a solution's chances."""

import numpy as np
import pytest

from cardodds.seka.solver.rounding import PERCENT, rounded_percentages


def squared_error(columns):
    """Of playing some groups' weights, each by move, as one."""
    columns = [each for each in columns if each.sum()]
    mean = sum(columns) / sum(each.sum() for each in columns) if columns else 0
    return sum(each.sum() * ((each / each.sum() - mean) ** 2).sum() for each in columns)


def pooled_plainly(weights, blur):
    runs = [[]]
    for column in weights.T:
        if squared_error([*runs[-1], column]) - squared_error(runs[-1]) > blur:
            runs.append([])
        runs[-1].append(column)
    return np.array([sum(run) / np.sum(run) for run in runs for _ in run]).T


@pytest.mark.parametrize(
    ("blur", "is_fine"), [(1e-9, True), (0.02, True), (0.1, False), (99, True)]
)
def test_runs_of_groups_play_as_one_while_that_adds_little_error(blur, is_fine):
    dice = np.random.default_rng(1)
    weights = (dice.random((30, 3, 20)) + 0.3) * (dice.random((30, 1, 20)) > 0.2) * [[1], [2], [1]]
    parts = rounded_percentages(weights.copy(), np.full(30, float(blur)), np.full(30, is_fine))
    step, plain = 1 if is_fine else 5, np.array([pooled_plainly(each, blur) for each in weights])
    assert np.abs(parts - PERCENT * plain).max() <= step
    assert (parts.sum(axis=1) == PERCENT).all() and not (parts % step).any()


def test_only_the_six_likeliest_moves_are_mixed():
    parts = rounded_percentages(
        np.arange(8.0, 0, -1).reshape(1, 8, 1), np.zeros(1), np.ones(1, bool)
    )
    assert parts.ravel().tolist() == [24, 21, 19, 15, 12, 9, 0, 0]
