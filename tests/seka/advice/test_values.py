"""The intervals of sampled values."""

import pytest
from advice_tools import TWIN, by_move

from cardodds import seka
from helpers import near


@pytest.mark.parametrize(
    ("cards", "history", "players", "move", "value"),
    [("AhKh7d", "bet call", 11, "call", 29), ("unseen", "", 6, "blind", 44.7)],
)
def test_a_thin_sample_gives_a_range_that_holds_the_value(cards, history, players, move, value):
    """With 300,000 deals, even the estimate that errs low comes to these values."""
    report = seka.advise(
        cards, history=history, players=players, against="aggressive", samples=5000, **TWIN
    )
    [row] = [row for row in report.rows if row["move"] == move]
    assert near(row, "value", value, errors=1.96) and move in report.meta["undersampled"]


def test_a_range_is_named_though_the_best_move_has_none():
    """The largest raise leaves no later choice. By 300,000 deals, a call is worth 300 to 331."""
    report = seka.advise(
        "AhAcKd", history="blind blind call", players=11, against="aggressive", **TWIN
    )
    assert report.rows[0]["target"] == 100 and report.rows[0]["value_se"] < 5
    assert near(by_move(report)["call"], "value", 315, errors=1.96)
    assert {"call", "raise=32"} & set(report.meta["undersampled"])
    ample = seka.advise(
        "AhKh7d", history="bet call", players=4, against="threshold", samples=5000, **TWIN
    )
    assert not ample.meta["undersampled"]


def test_the_range_holds_against_the_default_opponents_too():
    thin, full = (
        next(
            row
            for row in seka.advise("unseen", players=4, samples=deals, seed=1).rows
            if row["move"] == "look"
        )
        for deals in (2_000, 100_000)
    )
    assert near(thin, "value", full["value"], errors=2)
