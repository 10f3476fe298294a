"""What a release gave, every later one gives. It may add columns after those, keys, and optional arguments."""

import json
import shutil
from pathlib import Path

import pytest

import release

PINNED = json.loads((release.RELEASED / "results-1.0.0.json").read_text())

# The release said not to trust these values. The default opponent now solves again; named, it still gives them.
UNTRUSTED = "--history 'blind raise=20'"


@pytest.mark.parametrize("command", PINNED["digests"])
def test_a_released_command_gives_what_it_gave(command):
    value = release.results(command.replace(UNTRUSTED, f"{UNTRUSTED} --against equilibrium"))
    known = PINNED["keys"][release.family(command)].split()
    assert release.digest(value, known) == PINNED["digests"][command]
    if "csv" in command and "jsonl" not in command:
        is_new = [column not in known and column != "version" for column in value[0]]
        assert is_new == sorted(is_new)


@pytest.mark.parametrize("name", PINNED["api"])
def test_a_released_function_takes_what_it_took(name):
    then, now = list(filter(None, PINNED["api"][name].split("; "))), release.api()[name]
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
        ("seka-sessions", "seka simulate -s odds -s aggressive --players 3 --stack 60,200 --length 5 --sessions 50"),
    ],
)
def test_a_released_checkpoint_holds_its_run_whole(cli, name, command):
    shutil.copytree(release.RELEASED, ".", dirs_exist_ok=True)
    path = f"{name}-checkpoint-1.json"
    assert cli(f"{command} --checkpoint {path} --format csv").rows == cli(f"{command} --seed 1 --format csv").rows
    assert Path(path).read_bytes() == (release.RELEASED / path).read_bytes()  # it had nothing to play again
