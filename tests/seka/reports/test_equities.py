"""The value of a call, and the chart of all hands."""

import tracemalloc
from fractions import Fraction

import pytest

from cardodds import InputError, seka


def test_the_price_of_a_call():
    hero, villain = seka.equity(
        "AhKh7d", pot=60, to_call=20, fractions=True, rules=seka.Rules(rake_percent=5)
    ).rows
    assert (hero["break_even"], hero["call_value"]) == (
        Fraction(20, 76),
        Fraction(6787, 8120) * 76 - 20,
    )
    assert villain["call_value"] is None


@pytest.mark.parametrize(("by", "rows"), [("hand", 143), ("holding", 27)])
def test_the_chart_of_all_hands_averages_to_a_fair_share(by, rows):
    chart = seka.equity(all=True, by=by, players=3, fractions=True).rows
    assert (len(chart), sum(row["equity"] * row["hands"] for row in chart)) == (
        rows,
        Fraction(5456, 3),
    )


def test_a_chart_leaves_out_the_hands_that_block_the_opponent():
    chart = seka.equity("32", all=True)
    assert (
        0 < len(seka.equity(all=True).rows) - len(chart.rows) < 60 and "left out" in chart.notes[0]
    )
    assert not any(
        "6c" in row["hand"] for row in chart.rows
    )  # 32 is the joker with an ace and a ten
    with pytest.raises(InputError, match="hand: 32 / 32 compete"):
        seka.equity(["32", "32"], all=True)


def test_the_value_of_a_call_says_that_replayed_ties_count_as_splits():
    replays = seka.Rules(ties="replay")
    call = {"pot": 60, "to_call": 20}
    assert seka.equity("AhKh7d", rules=replays).notes == []
    assert "split" not in str(seka.equity("AhKh7d", **call).notes)
    assert "count a tie as a split" in str(seka.equity("AhKh7d", rules=replays, **call).notes)


def test_a_chart_against_a_listed_range_tells_suits_apart():
    rules, villain = seka.Rules(lowest="T", joker=None), "range=AhKhQh,JsJdTc"
    chart = {row["hand"]: row["equity"] for row in seka.equity(villain, all=True, rules=rules).rows}
    assert len(chart) == 1140 - 2 * 9 - 14 * 9  # less the hands that block both
    assert (chart["Kd Qd Jd"], chart["Kh Qh Jh"]) == (0, 1)


def test_a_chart_keeps_no_plan_for_later():
    tracemalloc.start()
    seka.equity.prepare(all=True, samples=1000, rules=seka.Rules(lowest=2))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 100e6
