"""The layout of `--help`."""

import re

import pytest

from cardodds.cli.commands.golf import golf
from cardodds.cli.commands.seka import seka


def sections(text):
    """The first word of each entry, under each heading."""
    found = re.findall(r"^(\w[\w ]*):\n((?:  .*\n)+)", text, re.MULTILINE)
    return {title: re.findall(r"^  (\S+)", body, re.MULTILINE) for title, body in found}


def test_the_games_come_before_the_other_commands(cli):
    listed = sections(cli("--help").out)
    assert list(listed) == ["Options", "Games", "Other commands"]
    assert listed["Games"] == ["golf", "seka"]


@pytest.mark.parametrize("game", [golf, seka], ids=["golf", "seka"])
def test_each_command_is_listed_once_by_its_purpose(cli, game):
    text = cli(f"{game.name} --help").out
    listed = sections(text)
    del listed["Options"]
    assert sorted(name for names in listed.values() for name in names) == sorted(game.commands)
    assert listed["Simulation"] == ["simulate", "compare", "deal"]
    assert listed["Other commands"] == ["rules"]
    assert "...\n" not in text.partition("\n")[2]  # no summary is cut short


def test_rules_are_listed_apart_from_other_options(cli):
    listed = sections(cli("seka simulate --help").out)
    assert listed["Rules"][0] == "--rules"
    assert "--ante" in listed["Rules"]
    assert "--ante" not in listed["Options"]


def test_an_argument_is_not_listed_as_an_option(cli):
    assert sections(cli("seka score --help").out)["Options"][0] == "--file"
