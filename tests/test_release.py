"""What a release gave, every later one gives. It may add columns after those, keys, and optional arguments."""

import json
import re
import shutil
from dataclasses import replace
from fractions import Fraction
from itertools import groupby
from pathlib import Path

import pytest

import release
from cardodds.game import registry
from cardodds.seka.solver.registry import REGISTRY
from cardodds.seka.strategy.joining import first_edition_joins
from helpers import csv_rows

PINNED = {
    path.stem[8:]: json.loads(path.read_text())
    for path in sorted(release.RELEASED.glob("results-*.json"))
}


def each_release(part):
    return [(version, name) for version, pinned in PINNED.items() for name in pinned[part]]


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
def released_joining(command, monkeypatch):
    """Where a rake kept everybody out of replays, play with the released `join=auto`."""
    if "bulgarian" not in command or "--rake-percent" not in command:
        yield
        return
    monkeypatch.setattr("cardodds.seka.strategy.heuristics.auto_joins", first_edition_joins)
    registry._builder.cache_clear()
    yield
    registry._builder.cache_clear()


def restore_cumulative(value):
    """Fill in the running sums that `odds --by kind` gave, and that it leaves empty."""
    rows = value["rows"] if isinstance(value, dict) else value
    for _, table in groupby(rows, lambda row: row.get("players")):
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
    return command


def restore_golf_method(value):
    """The changelog's step for `golf advise`, whose method `sample` was `sampled`."""
    for row in value["rows"]:
        row["method"] = row["method"].replace("sample", "sampled")


# The defaults of Python functions that the changelog says have changed.
NEW_DEFAULTS = {
    "K goal='score'": "K goal=None",
    "K sizes='min,max'": "K sizes='any'",
    "K exploitability=0.01": "K exploitability=None",
}


@pytest.mark.usefixtures("released_joining", "any_stacks")
@pytest.mark.parametrize(
    ("version", "command"), [case for case in each_release("digests") if is_pinned(case[1])]
)
def test_a_released_command_gives_what_it_gave(version, command):
    value = release.results(upgraded(command))
    if command.startswith("seka export"):
        value = restore_export_format(value)
    if " odds " in command and "--by kind" in command:
        restore_cumulative(value)
    if command.startswith("golf advise") and "--samples" in command:
        restore_golf_method(value)
    known = PINNED[version]["keys"][release.family(command)].split()
    assert (
        release.digest(release.trusted(command, value), known)
        == PINNED[version]["digests"][command]
    )
    if "csv" in command and "jsonl" not in command:
        is_new = [column not in known for column in value[0] if column != "version"]
        assert is_new == sorted(is_new)


@pytest.mark.parametrize(("version", "name"), each_release("api"))
def test_a_released_function_takes_what_it_took(version, name):
    then, now = list(filter(None, PINNED[version]["api"][name].split("; "))), release.api()[name]
    then = [NEW_DEFAULTS.get(each, each) for each in then]
    positional = [each.partition("=")[0] for each in then if each.startswith("P")]
    assert [each.partition("=")[0] for each in now[: len(positional)]] == positional
    assert {each for each in then if "=" in each} <= set(now)
    assert all("=" in each or each in then or each.startswith("V") for each in now)


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("plan", "batch plan-1.toml"),
        ("golf-function", "golf compare golf-strategy-1.py expert --deals 500"),
        (
            "seka-function",
            "seka simulate -s seka-strategy-1.py:bluff=0.1 -s solved-1.json --max-bet 20 --rounds 1 --hands 500",
        ),
        (
            "seka-sessions",
            "seka simulate -s odds -s aggressive --players 3 --stack 60,200 --length 5 --sessions 50",
        ),
    ],
)
def test_a_released_checkpoint_holds_its_run_whole(cli, name, command):
    shutil.copytree(release.RELEASED, ".", dirs_exist_ok=True)
    path = f"{name}-checkpoint-1.json"
    assert (
        cli(f"{command} --checkpoint {path} --format csv").rows
        == cli(f"{command} --seed 1 --format csv").rows
    )
    assert (
        Path(path).read_bytes() == (release.RELEASED / path).read_bytes()
    )  # it had nothing to play again


def test_the_released_checkpoint_of_the_solver_holds_its_solution(cli):
    shutil.copy(release.RELEASED / "solver-checkpoint-1.1.0.zip", "run")
    rules = "--players 3 --lowest T --max-bet 10 --rounds 1 --no-blinds --sizes min,max"
    (row,) = cli(f"seka solve {rules} --iterations 50 --checkpoint run --format csv").rows
    assert float(row["value"]) == pytest.approx(
        -1.33666, abs=1e-3
    )  # its chances are now rounded otherwise
    assert float(row["exploitability"]) == pytest.approx(0.04571, abs=1e-3)


def test_a_checkpoint_of_the_solver_in_format_2_holds_the_solution_that_was_saved_with_it(cli):
    shutil.copytree(release.RELEASED, ".", dirs_exist_ok=True)
    options = f"{release.SOLVED} --stack 45,200 --format csv"
    assert cli(
        f"seka solve {options} --sizes min,max --iterations 20 --checkpoint solver-checkpoint-2.npz --save now.json --by hand"
    ).rows
    then, now = (
        cli(f"seka simulate -s {name}.json {options} --hands 2k --seed 1").rows
        for name in ("solved-3", "now")
    )
    assert [float(row["mean_net"]) for row in now] == [
        pytest.approx(float(row["mean_net"]), abs=0.02) for row in then
    ]


def test_a_released_notebook_is_read_whole(cli):
    path = release.RELEASED / "seka-night-1.csv"
    rows = cli("seka review --players 3 --against threshold --format csv", path).rows
    assert len({row["hand"] for row in rows}) == len(path.read_text().splitlines()) - 1


@pytest.mark.parametrize(
    ("name", "command", "changed", "first"),
    [
        (
            "seka-expert",
            "seka simulate -s expert -s odds --players 3 --max-bet 20 --rounds 1 --hands",
            "expert",
            "1.58",
        ),
        (
            "seka-expert-compare",
            "seka compare expert odds --max-bet 20 --rounds 1 --deals",
            "expert",
            "0.645",
        ),
        (
            "seka-equilibrium",
            "seka simulate -s equilibrium -s odds --max-bet 20 --rounds 1 --hands",
            "equilibrium",
            "0.53",
        ),
        (
            "seka-shows",
            "seka simulate -s caller --players 3 --rules russian --hands",
            "the fold and showdown",
            "0.57",
        ),
    ],
)
def test_a_checkpoint_of_an_earlier_edition_is_read_and_not_added_to(
    cli, hasty_expert, name, command, changed, first
):
    path = Path(shutil.copy(release.RELEASED / f"{name}-checkpoint-1.json", "."))
    held = cli(f"{command} 500 --checkpoint {path} --format csv")
    assert first in held.rows[0].values() and f"earlier edition of {changed}" in held.err
    more = cli(f"{command} 900 --checkpoint {path} --format csv")
    assert (more.code, more.out) == (2, held.out.replace(",true\n", ",false\n"))
    assert "cannot go on from its 500" in more.err
    assert path.read_bytes() == (release.RELEASED / path).read_bytes()


@pytest.mark.parametrize(("name", "stale"), [("expert", 1), ("shows", 2)])
def test_the_other_cells_of_such_a_plan_go_on(cli, hasty_expert, name, stale):
    shutil.copytree(release.RELEASED, ".", dirs_exist_ok=True)
    plan, command = (
        Path(f"{name}-plan-1.toml"),
        f"batch {name}-plan-1.toml --checkpoint {name}-plan-checkpoint-1.json",
    )
    assert f"Cell {stale}: These figures are the checkpoint's" in cli(command).out
    plan.write_text(plan.read_text().replace("500", "900"))
    more = cli(f"{command} --format csv")
    rows = csv_rows(more.out)
    assert more.code == 2 and {(row["hands"], row["complete"]) for row in rows} == {
        ("500", "false"),
        ("900", "true"),
    }
    assert rows[1 - stale]["hands"] == "500"


def test_a_new_checkpoint_of_expert_goes_on_until_its_edition_changes(
    cli, hasty_expert, monkeypatch
):
    command = "seka simulate -s expert --max-bet 20 --rounds 1 --seed 1 --format csv --hands"
    cli(f"{command} 500 --checkpoint run.json")
    assert cli(f"{command} 900 --checkpoint run.json") == cli(f"{command} 900")
    monkeypatch.setitem(
        REGISTRY.builtins,
        "expert",
        replace(REGISTRY.builtins["expert"], edition=lambda *_, **__: "next"),
    )
    assert "cannot go on from its 900 hands" in cli(f"{command} 1k --checkpoint run.json").err
