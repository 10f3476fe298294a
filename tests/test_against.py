"""The benchmark against an earlier commit, in a repository made for it."""

import shutil
import subprocess
import sys
from importlib import import_module

import pytest

from helpers import commit_everything, copy_from_checkout

ROWS = ["seka", "seka, 6 players", "golf"]


@pytest.fixture
def against():
    pytest.importorskip("resource", reason="needs a POSIX system")
    return import_module("against")


@pytest.mark.parametrize(
    ("wanted", "selected"),
    [
        ([], ROWS),
        (["seka"], ["seka"]),
        (["sek"], ["seka", "seka, 6 players"]),
        (["golf", "6", "golf"], ["golf", "seka, 6 players", "golf"]),
    ],
)
def test_a_whole_name_selects_one_row_and_a_part_selects_several(against, wanted, selected):
    assert against.select_rows(ROWS, wanted) == selected


def test_a_name_that_selects_no_row_is_refused(against):
    with pytest.raises(SystemExit, match="contains 'poker'"):
        against.select_rows(ROWS, ["golf", "poker"])


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_each_side_runs_its_own_source(tmp_path):
    copy_from_checkout(["core", "cli", "benchmarks"], tmp_path)
    package = tmp_path / "core" / "__init__.py"
    source = package.read_text()
    marks = tmp_path / "marks"

    def mark_each_import(word):
        marking = f"with open({str(marks)!r}, 'a') as marks:\n    marks.write('{word} ')\n"
        package.write_text(source + marking)

    mark_each_import("then")
    commit_everything(tmp_path)
    mark_each_import("now")

    script = tmp_path / "benchmarks" / "against.py"
    command = [sys.executable, script, "HEAD", "--quick", "--file, seka", "start-up"]
    rows = subprocess.check_output(command, text=True).strip().splitlines()[4:]
    assert [row.split("|")[1].strip() for row in rows] == ["score --file, seka", "start-up"]
    # Each side is imported by its timer, by `score`, and by `start-up` and its warm-up.
    assert sorted(marks.read_text().split()) == ["now"] * 4 + ["then"] * 4
