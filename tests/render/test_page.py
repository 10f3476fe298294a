"""Pages are made from what a report declares, and fit the terminal."""

import io
import re
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest

import cardodds
from cardodds import Report, golf, seka
from cardodds.cli.delivery import deliver
from cardodds.cli.output import Destination
from cardodds.layout import Layout, amount_column, share_column
from cardodds.runs.work import DirectRows, Work, new_report
from helpers import ROOT


def shown(layout, rows, format="table", **work):
    report = new_report("made up", layout, golf.Rules())
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as out:
        deliver(
            lambda _: Work(report, DirectRows(lambda: rows), **work),
            Destination.of({}, format),
        )
    return out.buffer.getvalue().decode()


def test_the_declaration_decides_what_is_a_percentage():
    assert "25.00%" in shown(Layout(share_column("value")), [{"value": 0.25}])
    assert "0.25\n" in shown(Layout(amount_column("win_share", "chips")), [{"win_share": 0.25}])


@pytest.mark.parametrize("streams", [False, True])
def test_no_rows_are_a_result_and_an_exit_code_comes_after_the_rows(tmp_path, streams):
    assert shown(Layout("line", "problem"), [], format="csv", streams=streams) == "line,problem\n"
    work = Work(
        new_report("check", ("line",), golf.Rules()),
        DirectRows(lambda: [{"line": 3}]),
        streams=streams,
        exit_code=1,
    )
    with pytest.raises(SystemExit, match="1"):
        deliver(lambda _: work, Destination.of({}, output=f"{tmp_path}/a.csv"))
    assert (tmp_path / "a.csv").read_text() == "line\n3\n"


def test_results_reach_the_screen_while_a_strategy_has_diverted_it(capsys):
    destination, report = Destination.of({}, "csv"), Report(("a",), {}, [{"a": 1}])
    with redirect_stdout(sys.stderr):
        destination.write_report(report)
    assert capsys.readouterr().out == "a\n1\n"


def test_markdown_keeps_text_as_text(cli):
    Path("hands.csv").write_text("cards,a|b\nAh Kh 7d,<b>x</b> *Ann* [x](y) _u_ max_bet\n")
    heading, _, row, *_ = cli("seka score --file hands.csv --format markdown").out.splitlines()
    assert r"a\|b" in heading and r"\<b\>x\</b\> \*Ann\* \[x\](y) \_u\_ max_bet" in row
    Path("*a*.py").write_text("def strategy(view):\n    return 'fold'\n")
    assert (
        r"odds is better than \*a\*.py."
        in cli("seka compare odds *a*.py --deals 2k --seed 1 --format markdown").out
    )


@pytest.mark.parametrize(("more", "lines"), [("", 16), ("--by hand", 40)])
def test_six_players_fit_one_table_of_80_columns(cli, monkeypatch, more, lines):
    monkeypatch.setenv("COLUMNS", "80")
    page = cli(f"seka simulate --players 6 --seed 1 {more}").out.splitlines()
    assert (
        sum(line.startswith("---") for line in page) == 1
        and len(page) <= lines
        and max(map(len, page)) <= 80
    )


@pytest.mark.parametrize(
    ("command", "file", "tables"),
    [
        ("seka check", "server.jsonl", 1),
        ("seka review --players 3 --against threshold", "night.csv", 2),
    ],
)
def test_a_table_with_sentences_is_not_split_at_80_columns(cli, monkeypatch, command, file, tables):
    monkeypatch.setenv("COLUMNS", "80")
    page = cli(command, ROOT / "docs" / "examples" / file).out.splitlines()
    assert sum(line.startswith("---") for line in page) == tables and max(map(len, page)) <= 80


def test_dir_lists_the_names_that_load_on_first_use():
    assert all(set(package.__all__) <= set(dir(package)) for package in (cardodds, golf, seka))


def test_html_keeps_text_as_text(cli):
    Path("hands.csv").write_text("<u>Friday\ncards,<i>\nAh Kh 7d,<b>Ann & Bob\n")
    cli("seka score --file hands.csv -o out.html")
    page = Path("out.html").read_text("utf-8")
    tags = {"meta", "title", "style", "table", "thead", "tbody", "tr", "th", "td", "p"}
    assert set(re.findall(r"<(\w+)", page)) == tags
    assert "&lt;b&gt;Ann &amp; Bob" in page
    assert "&lt;u&gt;Friday" in page
