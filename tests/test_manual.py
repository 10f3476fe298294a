"""The manual tells the truth."""

import doctest
import re
import shutil
import subprocess
import sys

import pytest
from manual import PAGES, with_fresh_output, without_long_figures

from helpers import ROOT, csv_rows, program

pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.mark.slow
@pages
@pytest.mark.skipif(not shutil.which("bash"), reason="the examples are shell commands")
def test_every_command_prints_what_is_shown(page):
    shown, printed = page.read_text(encoding="utf-8"), with_fresh_output(page, in_haste=True)
    assert without_long_figures(shown) == without_long_figures(printed)


def test_the_python_examples():
    failed, tried = doctest.testfile(str(ROOT / "docs" / "python.md"), module_relative=False)
    assert tried and not failed


@pages
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


def test_the_architecture_page_names_every_folder():
    folders = {
        path.parent.relative_to(ROOT).as_posix()
        for top in ("cli", "core")
        for path in (ROOT / top).rglob("*.py")
    }
    named = set(
        re.findall(
            r"`((?:cli|core)[\w/]*)/`",
            (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8"),
        )
    )
    assert named == folders


@pytest.mark.slow
@pytest.mark.parametrize("name", ["speed", "costs", "strategies", "cluster", "intervals"])
def test_each_benchmark_prints_the_tables_that_the_manual_shows(name):
    def headings(text):
        rows = re.findall(r"^(\|.*)\n\|-", text, re.MULTILINE)
        return {tuple(cell.strip() for cell in row.split("|")) for row in rows}

    if name == "speed" and not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    page = (ROOT / "docs" / ("advice.md" if name == "intervals" else "performance.md")).read_text(
        encoding="utf-8"
    )
    printed = subprocess.check_output(
        [sys.executable, ROOT / "benchmarks" / f"{name}.py", "--quick"], encoding="utf-8"
    )
    assert f"python benchmarks/{name}.py" in page and set() < headings(printed) <= headings(page)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_wheel_built_from_a_git_url_runs_outside_the_checkout(tmp_path):
    for name in ("cli", "core"):
        shutil.copytree(
            ROOT / name, tmp_path / "repo" / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tmp_path / "repo")
    git = [
        "git",
        "-C",
        tmp_path / "repo",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
    ]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "test", "--no-gpg-sign"]):
        subprocess.run([*git, *words], check=True)
    pip, offline = (
        [sys.executable, "-m", "pip", "-q"],
        ["--no-deps", "--no-index", "--no-build-isolation"],
    )
    subprocess.run(
        [*pip, "wheel", *offline, "-w", tmp_path, f"git+{(tmp_path / 'repo').as_uri()}"], check=True
    )
    subprocess.run(
        [*pip, "install", *offline, "--target", tmp_path / "site", *tmp_path.glob("*.whl")],
        check=True,
    )
    assert {
        path.name for path in (tmp_path / "site").iterdir() if "dist-info" not in path.name
    } == {"bin", "cardodds"}
    assert (tmp_path / "site" / "cardodds" / "py.typed").exists()
    for command, first in [("golf advise --top K", "take"), ("seka equity AhKh7d", "2")]:
        words = [*program(), *command.split(), "--format", "csv"]
        printed = subprocess.check_output(words, cwd=tmp_path / "site", text=True)
        assert next(iter(csv_rows(printed)[0].values())) == first
