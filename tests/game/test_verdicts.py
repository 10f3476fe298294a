"""What may be said of sampled figures, and when."""

import json
from dataclasses import dataclass
from statistics import mean, stdev

import numpy as np
import pytest

from cardodds import batch, golf, seka
from cardodds.engine import tally
from cardodds.game.verdicts import verdict
from cardodds.report import Z95
from cardodds.runs.work import Work, new_report
from helpers import read_log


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


def test_no_verdict_from_a_few_deals_or_from_an_error_of_zero():
    assert seka.compare(["odds", "threshold"], deals=2, seed=120).notes == [
        "It takes more deals to tell odds from threshold."
    ]
    row = {"strategy": "a", "opponent": "b", "edge": 5.0, "seed": 1}
    said = [
        verdict(row | {"deals": n, "edge_se": se})
        for n, se in [(99, 1.0), (100, 1.0), (999, 0.0), (1000, 0.0)]
    ]
    assert ["better" in each for each in said] == [False, True, False, True]
    assert verdict(row | {"deals": None, "edge_se": 0.0, "seed": None}) == "a is better than b."


@pytest.mark.parametrize("other", ["threshold:take=3", "flip"])
def test_a_fields_candidates_are_told_apart_on_the_same_deals(tmp_path, other):
    def scores(name):
        for seat, lineup in enumerate(([name, "chart"], ["chart", name])):
            golf.simulate(lineup, hands=400, seed=3, log=tmp_path / "log.jsonl")
            yield [record["scores"][seat] for record in read_log(tmp_path / "log.jsonl")]

    gaps = [c + d - a - b for a, b, c, d in zip(*scores("threshold"), *scores(other))]
    differ = abs(mean(gaps)) > Z95 * stdev(gaps) / 20
    said = golf.compare(["threshold", other], field="chart", deals=400, seed=3).notes[-1]
    assert said.startswith("At a table of chart: ") and ("better" in said) == differ == (
        other == "flip"
    )


def test_a_checkpoint_without_those_gaps_goes_on(tmp_path):
    from cardodds import stored

    def compared(deals, **more):
        return golf.compare(["lookahead", "flip"], field="chart", deals=deals, seed=1, **more)

    compared(300, checkpoint=(path := tmp_path / "run.json"))
    saved = json.loads(path.read_text())
    del (
        saved["checksum"],
        saved["jobs"]["run"]["tally"]["gaps"],
        saved["jobs"]["run"]["tally"]["gap_deals"],
    )
    stored.save(path, "checkpoint", 1, saved)
    assert compared(300, checkpoint=path).notes == compared(300).notes[:-1]
    assert compared(900, checkpoint=path) == compared(900)


@pytest.mark.parametrize(
    "pair", ['"threshold:take={take}", "chart"', '"chart", "threshold:take={take}"']
)
def test_a_sweep_of_comparisons_names_the_best(tmp_path, pair):
    text = f'command = "golf compare"\ndeals = "5k"\nseed = 1\nstrategy = [{pair}]\n'
    (tmp_path / "plan.toml").write_text(text + "[sweep]\npeek = [1, 2]\ntake = [0, 3, 10]")
    assert batch(tmp_path / "plan.toml").notes == [
        "With peek 1: threshold:take=3 does best against chart.",
        "With peek 2: threshold:take=3 does best against chart, but within the noise of threshold:take=0.",
    ]
