"""The mean scores of the strategies that need no solving."""

from statistics import mean

import pytest

from cardodds import golf
from helpers import near


def test_flip_averages_the_dealt_score():
    assert all(
        near(row, "mean_score", 207_552 / 10_829)
        for row in golf.simulate("flip", hands="2M", seed=1).rows
    )


def test_threshold_is_the_yardsticks_rule_of_thumb():
    assert mean(
        row["mean_score"] for row in golf.simulate("threshold", hands="3M", seed=1).rows
    ) == pytest.approx(7.54, abs=0.015)
