"""The benchmark against an earlier commit, in a repository made for it."""

import shutil
import subprocess
import sys

import pytest

from helpers import ROOT


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_each_side_runs_its_own_source(tmp_path):
    for part in ("core", "cli", "benchmarks"):
        shutil.copytree(ROOT / part, tmp_path / part, ignore=shutil.ignore_patterns("__pycache__"))
    package, marks = tmp_path / "core" / "__init__.py", tmp_path / "marks"
    marking = (
        package.read_text() + f"with open({str(marks)!r}, 'a') as marks:\n    marks.write('%s ')\n"
    )
    package.write_text(marking % "then")
    for words in (
        "init",
        "add .",
        "-c user.name=test -c user.email=test@example.com commit --no-gpg-sign -m then",
    ):
        subprocess.run(["git", *words.split()], cwd=tmp_path, check=True, capture_output=True)
    package.write_text(marking % "now")
    command = [
        sys.executable,
        tmp_path / "benchmarks" / "against.py",
        "HEAD",
        "--quick",
        "start-up",
        "--file, seka",
    ]
    table = subprocess.check_output(command, text=True).strip().splitlines()[4:]
    assert [line.split("|")[1].strip() for line in table] == ["score --file, seka", "start-up"]
    assert sorted(marks.read_text().split()) == ["now"] * 4 + ["then"] * 4
