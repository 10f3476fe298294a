"""Margins of error hold their 95%, and a rate that was never seen gets a bound."""

import io
import math

import pytest

from cardodds import golf, seka
from cardodds.engine.tally import rate_with_error
from cardodds.intervals import margin_of_error, unseen_event_bound
from cardodds.layout import SHARE, amount_column, share_column
from cardodds.render.cells import format_column
from cardodds.render.page import PageWriter

RATE = share_column("rate")


def sampled(hits, count):
    return rate_with_error("rate", hits, count) | {"hands": count, "seed": 1}


def shown(row, column=RATE):
    return format_column(column, [row], "±").texts[0]


def page(report):
    out = io.StringIO()
    PageWriter(out, "table", width=None, plain=True).write(report, report.rows, "")
    return out.getvalue()


def test_an_event_at_the_bound_goes_unseen_in_one_run_of_twenty():
    assert (1 - unseen_event_bound(200)) ** 200 == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("hits", "count", "text"),
    [(0, 200, "<1.5%"), (200, 200, ">98.5%"), (0, 10**6, "<0.00030%"), (0, 1, "<95%")],
)
def test_a_rate_that_was_never_or_always_seen_is_a_bound(hits, count, text):
    assert shown(sampled(hits, count)) == text


def test_a_bound_is_rounded_outward_to_the_decimals_of_its_column():
    rows = [sampled(0, 10**6), sampled(500_000, 10**6)]
    assert format_column(RATE, rows, "±").texts[0].strip() == "<0.001%"


def test_an_exact_rate_and_a_difference_of_rates_get_no_bound():
    assert shown(sampled(0, 200) | {"seed": None}) == "0.00%"
    assert shown(sampled(0, 200) | {"method": "exact"}) == "0.00%"
    assert shown(sampled(0, 200), amount_column("rate", SHARE)) == "0.00%"


def test_the_interval_of_a_rare_event_covers_its_probability():
    count = 200
    margins = [margin_of_error(sampled(hits, count), RATE) for hits in range(count + 1)]
    for probability in (thousandths / 1000 for thousandths in range(1, 300)):
        coverage = sum(
            math.comb(count, hits) * probability**hits * (1 - probability) ** (count - hits)
            for hits, margin in enumerate(margins)
            if abs(hits / count - probability) <= margin
        )
        assert coverage >= 0.93, probability


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        (seka.simulate, {"strategies": "odds", "stack": "1e6", "sessions": 200}),
        (seka.simulate, {"strategies": "caller", "hands": 200}),
        (seka.simulate, {"strategies": "odds:raise=1", "hands": 200, "by": "table"}),
        (seka.equity, {"hands": ["7h8d9c", "AhAdAc"], "method": "sample", "samples": 200}),
        (seka.odds, {"players": 6, "method": "sample", "samples": 200}),
    ],
)
def test_seka_shows_the_bound(command, arguments):
    assert "<1.5%" in page(command(**arguments, seed=1, threads=1))


def test_golf_shows_the_bound():
    rules = golf.Rules(holes=40)
    report = golf.simulate(["flip", "lookahead"], rules=rules, matches=200, seed=1, threads=1)
    assert "<1.5%" in page(report)
    assert ">98.5%" in page(report)


def test_golf_advice_bounds_the_wins_that_it_samples_beside_exact_scores():
    report = golf.advise(up="K 9", known="8", top="7", opponents=["J J"], seed=1, threads=1)
    rows = [row | {"win_share": 0.0, "win_share_se": 0.0} for row in report.rows]
    assert shown(rows[0], report.layout["win_share"]) == "<0.015%"


def test_a_rare_score_is_a_rate_of_all_the_hands_played():
    report = golf.simulate(hands=5000, by="score", seed=1)
    rarest = min(report.rows, key=lambda row: row["hands"])
    expected = margin_of_error(sampled(rarest["hands"], 5000), RATE)
    assert margin_of_error(rarest, report.layout["probability"]) == pytest.approx(expected)
