"""Advice that stops sampling the moves that are clearly worse."""

import numpy as np
import pytest

from cardodds import Interrupted, golf
from cardodds.golf.advice import elimination
from cardodds.golf.commands import advise as advise_command
from cardodds.report import Z95

MATCH = {"up": "7 7", "known": "9", "top": "4", "opponents": ["A 5"], "totals": "44,40", "seed": 1}


@pytest.fixture
def short_rounds(monkeypatch):
    """Keep the rounds in proportion, with a twenty-fifth of the samples."""
    monkeypatch.setattr(elimination, "FIRST_ROUND", 400)
    monkeypatch.setattr(advise_command, "DEFAULT_SAMPLES", 6000)


def test_a_move_has_the_figures_of_a_plain_run_of_its_length(short_rounds):
    rows = golf.advise(**MATCH).rows
    counts = [row["samples"] for row in rows]
    assert counts[0] == 6000 and min(counts) == 400 and len(set(counts)) > 2
    for row in rows:
        assert row in golf.advise(**MATCH, samples=row["samples"]).rows


def test_the_same_moves_are_dropped_on_any_threads(short_rounds):
    assert golf.advise(**MATCH, threads=1).rows == golf.advise(**MATCH, threads=3).rows


def test_a_count_a_precision_or_a_checkpoint_holds_for_every_move(short_rounds, tmp_path):
    for option in ({"samples": 6000}, {"precision": 0.02}, {"checkpoint": tmp_path / "run"}):
        assert len({row["samples"] for row in golf.advise(**MATCH, **option).rows}) == 1


def test_a_move_that_hardly_ever_wins_is_sampled_in_full(short_rounds):
    position = {"up": "7 7 K", "known": "9", "top": "K", "opponents": ["A A 2", "A K 3 4"]}
    best, *_, worst = golf.advise(**position, goal="hand", seed=1).rows
    assert best["value"] > 0.5 and worst["value"] == 0 and worst["samples"] == 6000


def test_an_interrupted_run_gives_each_move_so_far(short_rounds):
    def interrupt_later_rounds(share):
        if share > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stop:
        golf.advise(**MATCH, progress=interrupt_later_rounds)
    report = stop.value.report
    assert len(report.rows) == 5 and report.rows[-1]["samples"] == 400
    assert not any(row["complete"] for row in report.rows)


@pytest.mark.slow
def test_the_intervals_cover_the_truth_and_the_best_move_is_found(short_rounds):
    """These moves are a few standard errors apart, so chance decides when each is dropped."""
    long_run = golf.advise(**MATCH | {"seed": 0}, samples="500k").rows
    truth = {(row["move"], row["target"]): row["value"] for row in long_run}
    errors = []
    for seed in range(1, 201):
        rows = golf.advise(**MATCH | {"seed": seed}, threads=1).rows
        assert rows[0]["move"] == long_run[0]["move"] == "draw"
        errors += [
            (row["value"] - truth[row["move"], row["target"]]) / row["value_se"] for row in rows
        ]
    assert np.mean(np.abs(errors) < Z95) == pytest.approx(0.95, abs=0.025)
    assert abs(np.mean(errors)) < 0.2
