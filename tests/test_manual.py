"""The manual matches the program: its examples, links, folders, tables and way to install."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from manual import PAGES, with_fresh_output, without_long_figures

from helpers import ROOT, commit_everything, copy_from_checkout, csv_rows, program

pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

LINK = re.compile(r"\]\((?!http)([^)#]*)#?([^)]*)\)")  # a local link's path and anchor


def read(page):
    return page.read_text(encoding="utf-8")


def anchors_of(page):
    """Return the anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", read(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def table_headings(text):
    """Return the first row of each Markdown table."""
    rows = re.findall(r"^(\|.*)\n\|-", text, re.MULTILINE)
    return {tuple(cell.strip() for cell in row.split("|")) for row in rows}


@pytest.mark.slow
@pages
@pytest.mark.skipif(not shutil.which("bash"), reason="the examples are shell commands")
def test_every_command_prints_what_is_shown(page):
    printed = with_fresh_output(page, in_haste=True)
    assert without_long_figures(read(page)) == without_long_figures(printed)


def test_the_python_examples():
    failed, tried = doctest.testfile(str(ROOT / "docs" / "python.md"), module_relative=False)
    assert tried
    assert not failed


@pages
def test_links_lead_somewhere(page):
    for path, anchor in LINK.findall(read(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            assert anchor in anchors_of(target)


def test_the_architecture_page_names_every_folder():
    modules = [*(ROOT / "cli").rglob("*.py"), *(ROOT / "core").rglob("*.py")]
    folders = {module.parent.relative_to(ROOT).as_posix() for module in modules}
    named = re.findall(r"`((?:cli|core)[\w/]*)/`", read(ROOT / "docs" / "architecture.md"))
    assert set(named) == folders


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["speed", "logs", "costs", "strategies", "cluster", "intervals", "models"]
)
def test_each_benchmark_prints_the_tables_that_the_manual_shows(name):
    if name == "speed" and not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    script = f"benchmarks/{name}.py"
    other_pages = {"intervals": "advice.md", "models": "friends.md"}
    page = read(ROOT / "docs" / other_pages.get(name, "performance.md"))
    printed = subprocess.check_output([sys.executable, ROOT / script, "--quick"], encoding="utf-8")
    assert f"python {script}" in page
    assert table_headings(printed)
    assert table_headings(printed) <= table_headings(page)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_wheel_built_from_a_git_url_runs_outside_the_checkout(tmp_path):
    repository = tmp_path / "repo"
    copy_from_checkout(["cli", "core", "pyproject.toml", "README.md"], repository)
    commit_everything(repository)

    def pip(command, *arguments):
        offline = ["--no-deps", "--no-index", "--no-build-isolation"]
        words = [sys.executable, "-m", "pip", "-q", command, *offline, *arguments]
        subprocess.run(words, check=True)

    site = tmp_path / "site"
    pip("wheel", "-w", tmp_path, f"git+{repository.as_uri()}")
    pip("install", "--target", site, *tmp_path.glob("*.whl"))
    installed = {path.name for path in site.iterdir() if "dist-info" not in path.name}
    assert installed == {"bin", "cardodds"}
    assert (site / "cardodds" / "py.typed").exists()

    solutions = Path("seka", "solver", "library", "solutions")
    shipped = sorted(os.listdir(site / "cardodds" / solutions))
    assert shipped == sorted(os.listdir(ROOT / "core" / solutions))

    examples = [
        ("golf advise --top K", "take"),
        ("seka equity AhKh7d", "2"),
        ("seka solve --by seat", "1"),
    ]
    for command, first_cell in examples:
        words = [*program(), *command.split(), "--format", "csv"]
        first_row = csv_rows(subprocess.check_output(words, cwd=site, text=True))[0]
        assert next(iter(first_row.values())) == first_cell
