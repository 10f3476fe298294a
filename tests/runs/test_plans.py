"""A plan can give every command every key that it takes, fixed or swept."""

import json
import shutil

import pytest

from cardodds import batch, golf, seka
from cardodds.runs.plans import COMMANDS, read_plan
from helpers import ROOT, SEKA_EXAMPLE

GAMES = {"golf": golf, "seka": seka}
SMALL = {"max_bet": 20, "rounds": 1}
RUN = {"seed": 1, "precision": 5}
GOLF_LOG = str(ROOT / "tests" / "released" / "golf-log-1.jsonl")
NOTEBOOK = str(ROOT / "docs" / "examples" / "night.csv")

# For each command, some sets of keys that go together. Between them they have all of its keys.
KEYS = {
    "golf simulate": [
        {"strategies": ["flip", "chart"], "players": 3, "hands": 9, "by": "score", "rotate": True},
        {"strategies": "flip", "matches": 9, "totals": [40, 30]},
    ],
    "golf compare": [
        {"strategies": ["flip", "chart"], "field": "flip", "players": 3, "deals": 9},
        {"strategies": ["flip", "chart"], "matches": 9, "totals": "40,30"},
    ],
    "golf odds": [{"by": "kind"}],
    "golf solve": [{"players": 3, "deals": 9}],
    "golf stats": [{"file": GOLF_LOG, "encoding": "utf-8"}],
    "seka simulate": [
        {"strategies": ["odds", "caller"], "hands": 9, "by": "table", "rotate": True},
        {"players": 3, "stack": [50, 60, 70], "sessions": 9, "length": 2, "rebuys": 1},
        {"strategies": "caller", "method": "exact"},
    ],
    "seka compare": [
        {"strategies": ["odds", "caller"], "field": "caller", "players": 3, "deals": 9},
        {"strategies": ["odds", "caller"], "stack": 50, "method": "exact"},
    ],
    "seka equity": [
        {"hands": ["AhKh7d", "21+"], "dead": "7c", "fractions": True, "pot": 30, "to_call": 10},
        {"hands": "AhKh7d", "players": "2-3", "method": "sample", "samples": 9},
        {"all": True, "by": "holding", "players": 2},
    ],
    "seka odds": [
        {"by": "kind", "players": 2},
        {"players": "2-3", "method": "sample", "samples": 9},
    ],
    "seka solve": [
        {"sizes": "min", "exploitability": 1, "by": "seat", "stack": 50, "fresh": True},
        {"players": 2, "iterations": 5, "sizes": "min", "against": "caller", "trust": 0.5},
    ],
    "seka stats": [
        {"file": NOTEBOOK, "players": 3, "stack": 500, "player": 1},
        {"file": NOTEBOOK, "players": 3, "columns": "net=4", "encoding": "utf-8"},
    ],
}


def toml_value(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}" = {toml_value(item)}' for key, item in value.items()) + "}"
    return '"none"' if value is None else json.dumps(value, default=float)


def write_plan(folder, command, fixed, swept):
    lines = [f'command = "{command}"']
    lines += [f"{key} = {toml_value(value)}" for key, value in fixed.items()]
    lines.append("[sweep]")
    lines += [f"{key} = [{toml_value(value)}]" for key, value in swept.items()]
    (folder / "plan.toml").write_text("\n".join(lines))
    return folder / "plan.toml"


def test_the_cases_below_have_every_key_of_every_command(tmp_path):
    commands = [
        f"{name} {command}"
        for name, game in GAMES.items()
        for command in COMMANDS
        if command in game.__all__
    ]
    assert sorted(commands) == sorted(KEYS)
    for command, cases in KEYS.items():
        plan = read_plan(write_plan(tmp_path, command, {}, {}))
        assert set(plan.arguments) == {"rules", *RUN}.union(*cases), command


@pytest.mark.parametrize(
    ("command", "keys"), [(command, keys) for command, cases in KEYS.items() for keys in cases]
)
def test_fixed_and_swept_keys_give_the_rows_of_the_command(cli, tmp_path, command, keys):
    game_name, name = command.split()
    game = GAMES[game_name]
    rules = game.Rules(**SMALL) if game is seka else game.Rules(peek=1)
    run_options = {} if command == "golf odds" or name == "stats" else RUN
    expected = getattr(game, name)(**keys, rules=rules, **run_options)
    every_key = {**keys, **RUN, "rules": "classic", **rules.to_dict()}
    for fixed, swept in [(every_key, {}), ({}, every_key)]:
        report = batch(write_plan(tmp_path, command, fixed, swept), threads=1)
        assert len(report.rows) == len(expected.rows)
        for row, single in zip(report.rows, expected.rows):
            for column, value in single.items():
                # A swept value fills its column where the command leaves that empty.
                assert row[column] == value or (value is None and column in swept), column
    assert cli("batch plan.toml --threads 1").code == 0


def test_opponents_are_found_beside_the_plan(tmp_path):
    shutil.copy(SEKA_EXAMPLE, tmp_path / "mine.py")
    plan = write_plan(tmp_path, "seka solve", SMALL, {"against": "mine.py"})
    assert batch(plan, dry_run=True).rows == [{"cell": 1, "against": "mine.py"}]
