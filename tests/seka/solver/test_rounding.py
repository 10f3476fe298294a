"""Pooling and rounding a solution's probabilities."""

import numpy as np
import pytest

from cardodds.seka.solver.rounding import PERCENT, rounded_percentages


def squared_error(columns):
    """Return the error of playing some buckets, each a column of weights by move, as one."""
    columns = [each for each in columns if each.sum()]
    mean = sum(columns) / sum(each.sum() for each in columns) if columns else 0
    return sum(each.sum() * ((each / each.sum() - mean) ** 2).sum() for each in columns)


def pooled_plainly(weights, max_error):
    runs = [[]]
    for column in weights.T:
        if squared_error([*runs[-1], column]) - squared_error(runs[-1]) > max_error:
            runs.append([])
        runs[-1].append(column)
    return np.array([sum(run) / np.sum(run) for run in runs for _ in run]).T


@pytest.mark.parametrize(
    ("max_error", "is_fine"), [(1e-9, True), (0.02, True), (0.1, False), (99, True)]
)
def test_runs_of_buckets_play_as_one_while_that_adds_little_error(max_error, is_fine):
    generator = np.random.default_rng(1)
    weights = (
        (generator.random((30, 3, 20)) + 0.3)
        * (generator.random((30, 1, 20)) > 0.2)
        * [[1], [2], [1]]
    )
    parts = rounded_percentages(
        weights.copy(), np.full(30, float(max_error)), np.full(30, 1 if is_fine else 5)
    )
    step, plain = (
        1 if is_fine else 5,
        np.array([pooled_plainly(each, max_error) for each in weights]),
    )
    assert np.abs(parts - PERCENT * plain).max() <= step
    assert (parts.sum(axis=1) == PERCENT).all() and not (parts % step).any()


def test_only_the_six_likeliest_moves_are_mixed():
    parts = rounded_percentages(
        np.arange(8.0, 0, -1).reshape(1, 8, 1), np.zeros(1), np.ones(1, int)
    )
    assert parts.ravel().tolist() == [24, 21, 19, 15, 12, 9, 0, 0]
