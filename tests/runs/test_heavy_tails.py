"""The note that a few hands carry most of the variance."""

from dataclasses import dataclass

import numpy as np
import pytest

from cardodds import seka
from cardodds.engine import tally
from cardodds.runs.work import Work, new_report


@dataclass(frozen=True)
class Outliers:
    """Hands of 1 and -1, but for some that are worth a great deal."""

    where: range
    worth: int
    unit, grain = "hands", 1000

    def run(self, first, count):
        numbers = np.arange(first, first + count)
        values = np.where(np.isin(numbers, self.where), self.worth, numbers % 2 * 2 - 1)
        return {"sums": np.array([values.sum(), values @ values])}

    def rows(self, sums, count):
        return [tally.mean_with_error("net", sums["sums"], count)]


def notes_of(job, count, **options):
    report = new_report("simulate", ("net",), seka.Rules())
    return Work(report, lambda run: run.sample(job, count, watch_tails=True), options).run().notes


@pytest.mark.parametrize(
    ("where", "worth", "is_heavy"),
    [
        (range(0), 0, False),
        (range(5, 6), 1000, True),
        (range(99_990, 99_991), 1000, True),
        (range(20_000, 100_000, 30_000), 1000, True),
        (range(5, 6), 100, False),  # a tenth of the variance
        (range(0, 100_000, 500), 1000, False),  # most of it, but 200 hands
    ],
)
def test_a_note_when_a_few_hands_carry_most_of_the_variance(where, worth, is_heavy):
    assert (
        any("A few hands" in note for note in notes_of(Outliers(where, worth), 100_000)) == is_heavy
    )


def test_replays_at_a_table_of_callers_get_that_note():
    for rules, is_heavy in [("svara", True), ("classic", False)]:
        notes = seka.simulate(
            "caller", players=10, rotate=True, hands="20k", rules=rules, seed=1
        ).notes
        assert any("A few hands" in note for note in notes) == is_heavy


def test_that_note_outlives_a_checkpoint(tmp_path):
    job, path = Outliers(range(30_000, 30_001), 1000), tmp_path / "run.json"
    notes_of(job, 90_000, checkpoint=path)
    assert notes_of(job, 100_000, checkpoint=path) == notes_of(job, 100_000, threads=3) != []
