"""What may be said of a comparison, and when."""

import json
from statistics import mean, stdev

import pytest

from cardodds import batch, golf, seka, stored
from cardodds.game.verdicts import best_of_sweep, verdict
from cardodds.golf.commands.compare import BY_SCORE
from cardodds.report import Z95
from helpers import read_log

NOISE = "between a and b is within the noise"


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
            golf.simulate(lineup, rotate=False, hands=400, seed=3, log=tmp_path / "log.jsonl")
            yield [record["scores"][seat] for record in read_log(tmp_path / "log.jsonl")]

    gaps = [c + d - a - b for a, b, c, d in zip(*scores("threshold"), *scores(other))]
    differ = abs(mean(gaps)) > Z95 * stdev(gaps) / 20
    said = golf.compare(["threshold", other], field="chart", deals=400, seed=3).notes[-1]
    assert said.startswith("At a table of chart: ") and ("lower mean score" in said) == differ == (
        other == "flip"
    )


def test_a_checkpoint_without_those_gaps_goes_on(tmp_path):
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
        "With peek 1: chart has a lower mean score than all that it met; "
        "threshold:take=3 comes closest.",
        "With peek 2: chart has a lower mean score than all that it met; "
        "threshold:take=3 comes closest, but within the noise of threshold:take=0.",
    ]


@pytest.mark.parametrize(
    ("edge", "sentence"),
    [
        (5, "a does best against y."),
        (-1, "a does best against y. It is not clearly ahead of y."),
        (-5, "y is better than all that it met; a comes closest."),
    ],
)
def test_the_best_of_a_sweep_is_not_said_to_win_unless_it_does(edge, sentence):
    row = {"opponent": "y", "seed": 1, "deals": 500, "edge_se": 1}
    rows = [row | {"strategy": "a", "edge": edge}, row | {"strategy": "b", "edge": -20}]
    assert list(best_of_sweep(rows)) == [sentence]


@pytest.mark.parametrize(
    ("edge", "win_edge", "sentence"),
    [
        (5, 5, "a has a lower mean score than b, and wins more hands."),
        (-5, 5, "b has a lower mean score than a, but a wins more hands."),
        (5, 1, "a has a lower mean score than b."),
        (1, -5, f"The difference in mean score {NOISE}, but b wins more hands."),
    ],
)
def test_a_verdict_says_by_what(edge, win_edge, sentence):
    row = {"strategy": "a", "opponent": "b", "seed": 1, "deals": 500, "win_deals": 500}
    row |= {"edge": edge, "edge_se": 1, "win_edge": win_edge, "win_edge_se": 1}
    assert verdict(row, BY_SCORE) == sentence
