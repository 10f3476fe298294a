"""Every release gives the results of the earlier ones, and opens the files that they stored.

It may add keys, optional arguments, and columns after the old ones. Where the changelog names a
change, these tests take its upgrade step.
"""

import json
import re
import shutil
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from fractions import Fraction
from itertools import groupby
from pathlib import Path
from unittest.mock import patch

import pytest

import release
from cardodds.game import registry
from cardodds.seka.solver.registry import REGISTRY
from cardodds.seka.strategy.joining import first_edition_joins
from helpers import csv_rows

PINNED = {
    path.stem.removeprefix("results-"): json.loads(path.read_text())
    for path in sorted(release.RELEASED.glob("results-*.json"))
}
SMALL = "--max-bet 20 --rounds 1"  # the rules of most released checkpoints
WIN_COLUMNS = ("win_share", "win_share_se")
LEAD_COLUMNS = ("hands_to_lead", "hands_to_lead_se")


def each_release(part, series=""):
    """Return (version, name) for each entry in one part of the records of a series of releases."""
    versions = [version for version in PINNED if version.startswith(series)]
    return [(version, name) for version in versions for name in PINNED[version][part]]


def runs_a_solver(command):
    """Solvers may improve, so the tests of the solvers check such figures, within a tolerance."""
    has_default_opponent = command.startswith("seka advise") and "--against" not in command
    return has_default_opponent or command.startswith("seka solve") or "equilibrium" in command


def exports_a_tree(command):
    """Format 2 lists a tree differently, so test_export.py plays the exports of released files."""
    return command.startswith("seka export solved-")


def follows_an_old_tree_past_an_all_in(command):
    """The changelog says that these hands differ. test_strategy_files.py bounds the difference."""
    is_short = "--sessions" in command or ("blinds.json" in command and "45,35" in command)
    return "solved-2" in command and is_short


def is_pinned(command):
    changed = (runs_a_solver, exports_a_tree, follows_an_old_tree_past_an_all_in)
    return not any(applies(command) for applies in changed)


def restore_export_format(value):
    """Return a Seka export that has no tree as format 1 had it."""
    restored = {}
    for key, text in value.items():
        if key == "tree":
            restored["starts"] = "{}"
        restored[key] = text
    return restored | {"format": "1"}


@pytest.fixture
def any_stacks(monkeypatch):
    """Releases played a file with other stacks than its own. Those hands still test the file."""
    monkeypatch.setattr("cardodds.seka.strategy.solved_stacks._stacks_fit", lambda *_: True)


@pytest.fixture
def released_files(cli):
    """Copy the released files into the folder in which `cli` runs."""
    shutil.copytree(release.RELEASED, ".", dirs_exist_ok=True)


def is_unchanged(name):
    """Return whether the copy of a released file still has its released bytes."""
    return Path(name).read_bytes() == (release.RELEASED / name).read_bytes()


def has_raked_replays(command):
    """Return whether a command's rake made the released `join=auto` refuse a replay."""
    uses_raked_svara = "seka-rules-1.toml" in command or "plan-1.toml" in command
    return uses_raked_svara or ("bulgarian" in command and "--rake-percent" in command)


@contextmanager
def released_joining():
    """Play with the released `join=auto`, under which a rake kept everybody out of replays."""
    with patch("cardodds.seka.strategy.heuristics.auto_joins", first_edition_joins):
        registry._builder.cache_clear()
        try:
            yield
        finally:
            registry._builder.cache_clear()


def restore_cumulative(value):
    """Fill in the running sums that `odds --by kind` gave, and that it leaves empty."""
    for _, table in groupby(release.rows_of(value), lambda row: row.get("players")):
        total = Fraction()
        for row in table:
            # Small denominators recover the exact probabilities that the release added up.
            total += Fraction(float(row["probability"])).limit_denominator(10**11)
            cumulative = round(float(total), 15) if "players" in row else float(total)
            row["cumulative"] = cumulative if isinstance(value, dict) else str(cumulative)


def upgraded(command):
    """Return a released command with the changelog's steps for its old result."""
    if command.startswith("golf review"):
        command += " --goal score"
    if re.match("seka (advise|review|exploit)", command) and "--sizes" not in command:
        command += " --sizes min,max"
    if re.match(r"\w+ (simulate|deal) ", command) and "--rotate" not in command:
        command += " --no-rotate"
    return command


def upgrade_plan(path):
    """Take the changelog's step that keeps the seats in a plan of `simulate`."""
    path.write_text(path.read_text().replace("[sweep]", "rotate = false\n[sweep]"))


def has_new_win_columns(command):
    """Releases gave WIN_COLUMNS only for a comparison of matches."""
    return command.startswith("golf compare") and "--matches" not in command


def restore_golf_method(value):
    """The changelog's step for `golf advise`, whose method `sample` was `sampled`."""
    for row in value["rows"]:
        row["method"] = row["method"].replace("sample", "sampled")


# The defaults of Python functions that the changelog says have changed.
NEW_DEFAULTS = {
    "K rotate=False": "K rotate=None",
    "K goal='score'": "K goal=None",
    "K sizes='min,max'": "K sizes='any'",
    "K exploitability=0.01": "K exploitability=None",
}


@pytest.mark.slow
@pytest.mark.usefixtures("any_stacks")
@pytest.mark.parametrize(
    ("version", "command"), [case for case in each_release("digests", "1.") if is_pinned(case[1])]
)
def test_a_command_of_release_1_gives_what_it_gave_after_the_upgrade_steps(
    version, command, monkeypatch, tmp_path
):
    if command.startswith("batch"):
        copies = shutil.copytree(release.RELEASED, tmp_path / "upgraded")
        upgrade_plan(copies / command.split()[1])
        monkeypatch.setattr(release, "RELEASED", copies)
    with released_joining() if has_raked_replays(command) else nullcontext():
        value = release.results(upgraded(command))
    if command.startswith("seka export"):
        value = restore_export_format(value)
    if " odds " in command and "--by kind" in command:
        restore_cumulative(value)
    if command.startswith("golf advise") and "--samples" in command:
        restore_golf_method(value)
    known = PINNED[version]["keys"][release.family(command)].split()
    if has_new_win_columns(command):
        known = [key for key in known if key.removeprefix("rows.") not in WIN_COLUMNS]
    digest = release.digest(release.trusted(command, value), known)
    assert digest == PINNED[version]["digests"][command]
    if "csv" in command and "jsonl" not in command:
        is_new = [column not in known for column in value[0] if column != "version"]
        assert is_new == sorted(is_new), "new columns must follow the released ones"


@pytest.mark.slow
@pytest.mark.parametrize(("version", "command"), each_release("digests", "2."))
def test_a_command_of_release_2_gives_what_it_gave(version, command):
    known = PINNED[version]["keys"][release.family(command)].split()
    value = release.trusted(command, release.results(command))
    assert release.digest(value, known) == PINNED[version]["digests"][command]


@pytest.mark.parametrize(("version", "name"), each_release("api"))
def test_a_released_function_takes_what_it_took(version, name):
    pinned = filter(None, PINNED[version]["api"][name].split("; "))
    new_defaults = NEW_DEFAULTS if version.startswith("1.") else {}
    released = [new_defaults.get(parameter, parameter) for parameter in pinned]
    current = release.api()[name]

    def without_defaults(parameters):
        return [parameter.partition("=")[0] for parameter in parameters]

    positional = [parameter for parameter in released if parameter.startswith("P")]
    assert without_defaults(current[: len(positional)]) == without_defaults(positional)
    for parameter in released:
        if "=" in parameter:
            assert parameter in current, "a default has changed"
    for parameter in current:
        is_optional = "=" in parameter or parameter.startswith("V")
        assert is_optional or parameter in released, "a new parameter is required"


WHOLE_RUNS = {
    "golf-function": "golf compare golf-strategy-1.py expert --deals 500",
    "seka-function": (
        f"seka simulate -s seka-strategy-1.py:bluff=0.1 -s solved-1.json {SMALL} --hands 500"
    ),
    "seka-sessions": (
        "seka simulate -s odds -s aggressive --players 3 --stack 60,200 --length 5 --sessions 50"
    ),
}


@pytest.mark.usefixtures("released_files")
@pytest.mark.parametrize("name", WHOLE_RUNS)
def test_a_released_checkpoint_holds_its_run_whole(cli, name):
    command = f"{WHOLE_RUNS[name]} --format csv"
    checkpoint = f"{name}-checkpoint-1.json"
    fresh = cli(f"{upgraded(command)} --seed 1").rows
    if has_new_win_columns(command):  # the checkpoint counted neither wins nor leads
        fresh = [row | dict.fromkeys(WIN_COLUMNS + LEAD_COLUMNS, "") for row in fresh]
    assert cli(f"{command} --checkpoint {checkpoint}").rows == fresh
    assert is_unchanged(checkpoint)  # it had nothing left to play


@pytest.mark.usefixtures("released_files")
def test_a_released_checkpoint_of_a_plan_holds_its_run_whole(cli):
    """The plan has raked replays, so its three-player cells hold hands of the released joining."""
    command = "batch plan-1.toml --format csv"
    held = cli(f"{command} --checkpoint plan-checkpoint-1.json")
    upgrade_plan(Path("plan-1.toml"))
    with released_joining():
        assert held.rows == cli(f"{command} --seed 1").rows
    assert "earlier edition of" in held.err
    assert is_unchanged("plan-checkpoint-1.json")


def test_the_released_checkpoint_of_the_solver_holds_its_solution(cli):
    shutil.copy(release.RELEASED / "solver-checkpoint-1.1.0.zip", "run")
    rules = "--players 3 --lowest T --max-bet 10 --rounds 1 --no-blinds --sizes min,max"
    (row,) = cli(f"seka solve {rules} --iterations 50 --checkpoint run --format csv").rows
    # The release rounded its probabilities differently, so the figures agree only roughly.
    assert float(row["value"]) == pytest.approx(-1.33666, abs=1e-3)
    assert float(row["exploitability"]) == pytest.approx(0.04571, abs=1e-3)


@pytest.mark.usefixtures("released_files")
@pytest.mark.parametrize(
    ("checkpoint", "saved", "table", "sizes"),
    [
        ("checkpoint-2", "3", f"{release.SOLVED} --stack 45,200", "min,max"),
        ("checkpoint-2.0.0", "4", f"{release.SOLVED} --stack 45,200", "any"),
        ("heads-up-checkpoint-2.0.0", "4-heads-up", release.HEADS_UP, "any"),
    ],
)
def test_a_checkpoint_of_the_solver_holds_the_solution_that_was_saved_with_it(
    cli, checkpoint, saved, table, sizes
):
    options = f"{table} --format csv"
    solve = f"seka solve {options} --sizes {sizes} --iterations 20 --by hand"
    assert cli(f"{solve} --checkpoint solver-{checkpoint}.npz --save resumed.json").rows

    def mean_nets(strategy):
        rows = cli(f"seka simulate -s {strategy} {options} --hands 2k --seed 1").rows
        return [float(row["mean_net"]) for row in rows]

    assert mean_nets("resumed.json") == pytest.approx(mean_nets(f"solved-{saved}.json"), abs=0.02)


@pytest.mark.parametrize("name", ["night-1.csv", "friends-1.csv", "friends-1.xlsx"])
def test_a_released_notebook_is_read_whole(cli, name):
    path = release.RELEASED / f"seka-{name}"
    lines = path.with_suffix(".csv").read_text(encoding="utf-8").splitlines()
    rows = cli("seka review --players 3 --against threshold --format csv", path).rows
    assert len({row["hand"] for row in rows}) == len(lines) - 1


# For each checkpoint: its command without the count, what has changed since, and one figure in it.
EARLIER_EDITIONS = {
    "seka-expert": (
        f"seka simulate -s expert -s odds --players 3 {SMALL} --hands",
        "expert",
        "1.58",
    ),
    "seka-expert-compare": (f"seka compare expert odds {SMALL} --deals", "expert", "0.645"),
    "seka-equilibrium": (
        f"seka simulate -s equilibrium -s odds {SMALL} --hands",
        "equilibrium",
        "0.53",
    ),
    "seka-shows": (
        "seka simulate -s caller --players 3 --rules russian --hands",
        "the fold and showdown",
        "0.57",
    ),
}


@pytest.mark.usefixtures("released_files", "hasty_expert")
@pytest.mark.parametrize("name", EARLIER_EDITIONS)
def test_a_checkpoint_of_an_earlier_edition_is_read_and_not_added_to(cli, name):
    command, changed, figure = EARLIER_EDITIONS[name]
    checkpoint = f"{name}-checkpoint-1.json"
    held = cli(f"{command} 500 --checkpoint {checkpoint} --format csv")
    assert figure in held.rows[0].values()
    assert f"earlier edition of {changed}" in held.err

    more = cli(f"{command} 900 --checkpoint {checkpoint} --format csv")
    assert more.code == 2
    assert more.out == held.out.replace(",true", ",false")  # the column `complete`
    assert "cannot go on from its 500" in more.err
    assert is_unchanged(checkpoint)


@pytest.mark.usefixtures("released_files", "hasty_expert")
@pytest.mark.parametrize(("name", "stale_cell"), [("expert", 1), ("shows", 2)])
def test_the_other_cells_of_such_a_plan_go_on(cli, name, stale_cell):
    plan = Path(f"{name}-plan-1.toml")
    command = f"batch {plan} --checkpoint {name}-plan-checkpoint-1.json"
    assert f"Cell {stale_cell}: These figures are the checkpoint's" in cli(command).out

    plan.write_text(plan.read_text().replace("500", "900"))
    more = cli(f"{command} --format csv")
    assert more.code == 2
    rows = csv_rows(more.out)
    assert {(row["hands"], row["complete"]) for row in rows} == {("500", "false"), ("900", "true")}
    stale_row = rows[0] if stale_cell == 1 else rows[-1]
    assert stale_row["hands"] == "500"


@pytest.mark.usefixtures("hasty_expert")
def test_a_new_checkpoint_of_expert_goes_on_until_its_edition_changes(cli, monkeypatch):
    command = f"seka simulate -s expert {SMALL} --seed 1 --format csv --hands"
    cli(f"{command} 500 --checkpoint run.json")
    assert cli(f"{command} 900 --checkpoint run.json") == cli(f"{command} 900")

    next_edition = replace(REGISTRY.builtins["expert"], edition=lambda *_, **__: "next")
    monkeypatch.setitem(REGISTRY.builtins, "expert", next_edition)
    assert "cannot go on from its 900 hands" in cli(f"{command} 1k --checkpoint run.json").err
