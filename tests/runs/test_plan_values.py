"""Ranges, `--set`, and plans that are dictionaries."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from cardodds import InputError, batch, seka
from helpers import SEKA_EXAMPLE

PLAN = {"command": "seka simulate", "hands": 500, "seed": 1}
PLAN_TEXT = 'command = "seka simulate"\nhands = 500\nseed = 1\n'


def swept(values, key="rake_percent", **arguments):
    report = batch(PLAN | {"sweep": {key: values}}, dry_run=True, **arguments)
    return [row[key] for row in report.rows]


@pytest.mark.parametrize(
    ("written", "values"),
    [
        ("from = 1, to = 2.5, step = 0.5", "1.0 1.5 2.0 2.5"),
        ("from = 0, to = 0.7, step = 0.1", "0.0 0.1 0.2 0.3 0.4 0.5 0.6 0.7"),
        ("from = 1, to = 3", "1 2 3"),
        ("from = 3, to = 1", "3 2 1"),
        ("from = 4.0, to = 0.0, step = -2.0", "4 2 0"),
        ("from = 2, to = 2", "2"),
    ],
)
def test_a_range_has_both_ends_and_the_values_that_a_person_would_type(cli, written, values):
    Path("plan.toml").write_text(f"{PLAN_TEXT}[sweep]\nrake_percent = {{ {written} }}")
    rows = cli("batch plan.toml --dry-run --format csv").rows
    assert [row["rake_percent"] for row in rows] == values.split()


def test_a_range_fills_a_strategys_parameter():
    sweep = {"take": {"from": 1, "to": 2, "step": 0.5}}
    plan = PLAN | {"command": "golf simulate", "strategy": "threshold:take={take}", "sweep": sweep}
    low, between, high = (row["mean_score"] for row in batch(plan).rows[::2])
    assert low == between != high  # no card is worth 1.5


def test_pythons_floats_and_sequences_can_be_swept():
    tenths = [0, 0.1, 0.2, 0.3]
    assert swept({"from": 0, "to": 0.3, "step": 0.1}) == tenths
    assert swept(np.arange(4) * 0.1) == tenths
    assert swept(range(3)) == swept((0, 1, 2)) == swept(iter([0, 1, 2])) == [0, 1, 2]
    assert swept({"from": "1k", "to": "2k", "step": 500}, "max_bet") == [1000, 1500, 2000]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"from": 0, "to": 1, "step": 0.3}, "sweep.rake_percent: .* end the range at 0.9 or 1.2"),
        ({"from": 0, "to": 1, "step": 0}, "never lead"),
        ({"from": 0, "to": 1, "step": -1}, "never lead"),
        ({"from": 0, "to": 1, "step": 1e-90}, "limit of 100,000"),
        ({"from": 0, "to": float("inf")}, "to must be a number"),
        ({"from": True, "to": 2}, "from must be a number"),
        ({"from": 0}, "both ends"),
        ({"from": 0, "to": 1, "stpe": 1}, "Did you mean step"),
        (range(10**12), "limit of 100,000"),
        ({1, 2}, "must be a list"),
        ([10**5000], "limit of 1e300"),
    ],
)
def test_a_bad_range_is_refused(values, message):
    with pytest.raises(InputError, match=message):
        swept(values)


def test_a_missing_value_from_pandas_is_refused():
    pandas = pytest.importorskip("pandas")
    with pytest.raises(InputError, match="cannot hold <NA>"):
        swept(pandas.Series([5, None], dtype="Int64"), "hands")


def test_what_is_no_plan_is_refused():
    endless = dict(PLAN)
    endless["sweep"] = endless
    for plan, message in [
        (endless, "nested deeper"),
        (3, "a TOML file or a dictionary"),
        ({}, "plan: the key command is missing"),
        (PLAN | {"ante": {"from": 1, "to": 2}}, r"belongs under \[sweep\]"),
    ]:
        with pytest.raises(InputError, match=message):
            batch(plan)


def test_a_dictionary_is_its_file_and_is_left_unchanged(tmp_path):
    (tmp_path / "plan.toml").write_text(PLAN_TEXT + "[sweep]\nrake-percent = [0, 2.5]")
    plan = PLAN | {"sweep": {"rake-percent": [0, 2.5]}}
    before = json.dumps(plan)
    from_file = batch(tmp_path / "plan.toml", checkpoint=tmp_path / "run.json")
    assert batch(plan).rows == from_file.rows
    assert batch(plan, set={"hands": 500}, checkpoint=tmp_path / "run.json").rows == from_file.rows
    assert json.dumps(plan) == before


def test_a_dictionary_may_hold_functions_rules_and_none():
    def tight(view, least=0.5):
        return "stay" if view.beats > least else "fold"

    lineups = [(tight, "caller"), (partial(tight, least=0.9), "caller")]
    rules = seka.Rules.load("svara", ties="split")
    report = batch(PLAN | {"rules": rules, "max_bet": None, "sweep": {"strategy": lineups}})
    alone = [
        row | {"lineup": "tight vs caller"}
        for lineup in lineups
        for row in seka.simulate(lineup, hands=500, seed=1, rules=rules, max_bet=None).rows
    ]
    assert report.rows == alone
    assert json.loads(json.dumps(report.meta))["plan"]["rules"] == "svara ties=split"


@pytest.mark.parametrize(
    ("changes", "options", "sweep"),
    [
        (["hands=1k", "Rake-Cap = 3"], {"hands": "1k", "rake_cap": 3}, {}),
        (["hands=1", "hands=2"], {"hands": 2}, {}),
        (['strategies=["odds", "caller"]'], {"strategy": ["odds", "caller"]}, {}),
        (["strategy=aggressive:bluff=0.5"], {"strategy": "aggressive:bluff=0.5"}, {}),
        (["blinds=false"], {"blinds": False}, {}),
        (["ante=20"], {}, {"ante": [20]}),
        (["ante=[2, 3]"], {}, {"ante": [2, 3]}),
        (["rounds={from=1,to=2}"], {}, {"rounds": [1, 2]}),
        (["sweep.rounds=[3, 1]"], {}, {"rounds": [3, 1]}),
    ],
)
def test_set_gives_the_rows_of_the_edited_plan(cli, changes, options, sweep):
    Path("plan.toml").write_text(PLAN_TEXT + 'strategy = "caller"\n[sweep]\nante = [5, 10]')
    flags = [word for change in changes for word in ("--set", change)]
    cli("batch plan.toml -o rows.json", *flags)
    edited = PLAN | {"strategy": "caller"} | options | {"sweep": {"ante": [5, 10]} | sweep}
    assert json.loads(Path("rows.json").read_text())["rows"] == batch(edited).rows


def test_set_can_sweep_a_key_that_the_plan_fixes():
    report = batch(PLAN, set="sweep.hands=[5, 7]")
    assert [row["hands"] for row in report.rows] == [5, 5, 7, 7]
    assert "Plan: sweep.hands=[5, 7], 2 cells." in str(report)


def test_a_path_from_the_shell_is_relative_to_the_shell(cli):
    Path("plans").mkdir()
    Path("plans/plan.toml").write_text(PLAN_TEXT + 'rules = "house.toml"')
    Path("plans/house.toml").write_text("ante = 5")
    Path("house.toml").write_text("ante = 7")
    Path("mine.py").write_text(Path(SEKA_EXAMPLE).read_text())
    command = "batch plans/plan.toml --format csv --set strategy=mine.py"
    assert cli(command).rows[0]["rules"] == "classic ante=5"
    assert cli(f"{command} --set rules=house.toml").rows[0]["rules"] == "classic ante=7"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("hands", "KEY=VALUE"),
        ("hnads=5", "Did you mean hands"),
        ("strategy=[odds,caller]", "quote it for the shell"),
        ("hands=5\nante=3", "hands must be"),
        ("ante={from:1,to:3}", "'players={from=2,to=6}'"),
        ("sweep.stack=500,700", "as a list or a range"),
        ("sweep.hands=1k, 2k", "as a list or a range"),
        ("sweep.rake_percent=0..5", "as a list or a range"),
        ("sweep.rake_percent=0:5:0.5", "as a list or a range"),
        ("ante=[5,10]", "set sweep.ante"),
    ],
)
def test_a_bad_change_is_refused(cli, change, message):
    Path("plan.toml").write_text(PLAN_TEXT)
    assert message in cli("batch plan.toml --set", change).error


def test_numbers_with_commas_are_not_one_value_of_a_swept_key():
    plan = PLAN | {"stack": ["{bring}", 500], "sweep": {"bring": [100]}}
    with pytest.raises(InputError, match="bring is swept"):
        batch(plan, set="bring=500,700")
    assert batch(plan, set="hands=1,000").rows[0]["hands"] == 1000
    uneven = batch(PLAN, set='sweep.stack=["500,120"]', dry_run=True)
    assert [row["stack"] for row in uneven.rows] == ["500,120"]


def test_a_range_that_the_shell_has_split_asks_for_quotes(cli):
    Path("plan.toml").write_text(PLAN_TEXT)
    assert "quote it for the shell" in cli("batch plan.toml --set ante=from=1 ante=to=3").error


def test_a_change_may_start_with_a_placeholder():
    plan = PLAN | {"sweep": {"name": ["aggressive"]}}
    report = batch(plan, set="strategy={name}:bluff=0.5")
    assert report.rows[0]["strategy"] == "aggressive:bluff=0.5"


@pytest.mark.parametrize("changes", [{"sweep": {"ante": [2, 3]}}, "sweep={ante=[2,3]}"])
def test_set_takes_a_sweep_as_a_plan_has_it(changes):
    report = batch(PLAN | {"sweep": {"rounds": [1]}}, set=changes, dry_run=True)
    assert [(row["rounds"], row["ante"]) for row in report.rows] == [(1, 2), (1, 3)]
