"""Tables, charts and files are made from what a report declares, and keep users' text as text."""

import codecs
import csv
import io
import re
import struct
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cardodds
from cardodds import Report, golf, seka
from cardodds.cli.delivery import deliver
from cardodds.cli.output import Destination
from cardodds.layout import Layout, PercentileBands, amount_column, share_column
from cardodds.render.csv_json import write_csv
from cardodds.runs.work import DirectRows, Work, new_report
from helpers import ROOT, SEKA_EXAMPLE, run


def shown(layout, rows, details=None, format="table", plot=None, **work):
    report = new_report("made up", layout, golf.Rules())
    report.details = details or {}
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as out:
        deliver(
            lambda _: Work(report, DirectRows(lambda: rows), **work),
            Destination.of({}, format, plot=plot),
        )
    return out.buffer.getvalue().decode()


def words_in(path):
    return " ".join(re.findall(r">([^<>]+)</text>", Path(path).read_text(encoding="utf-8")))


def test_the_declaration_decides_what_is_a_percentage():
    assert "25.00%" in shown(Layout(share_column("value")), [{"value": 0.25}])
    assert "0.25\n" in shown(Layout(amount_column("win_share", "chips")), [{"win_share": 0.25}])


def test_bands_are_drawn_and_not_printed(tmp_path):
    bands = PercentileBands(
        "Spread", "hand", ("low", "middle", "high"), "player {player}", "stack", "chips"
    )
    table = [
        {"player": who, "hand": n, "low": -n, "middle": 0, "high": n}
        for who in (1, 2)
        for n in range(5)
    ]
    assert "middle" not in shown(
        Layout("a", bands=bands), [{"a": 1}], {"Spread": table}, plot=f"{tmp_path}/a.svg"
    )
    assert all(
        text in words_in(tmp_path / "a.svg")
        for text in ("player 2", "low to high", "stack (chips)")
    )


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


def written(text, decimal_comma):
    write_csv(
        Report(("n", "x" + text), {}),
        [{"n": 1, "x" + text: text}],
        out := io.StringIO(),
        decimal_comma,
    )
    return out.getvalue()


@given(st.text('A=+-@＝;,\t\r\n "1', max_size=8), st.booleans())
def test_no_cell_is_a_formula_under_either_separator(text, decimal_comma):
    for separator in ",;":
        for row in csv.reader(
            io.StringIO(written(text, decimal_comma), newline=""), delimiter=separator
        ):
            assert not [cell for cell in row if re.match(r"\s*[=+@＝]|\s*-(?!1)", cell)]


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("Ann;=1+1;", "Ann;'=1+1;"),
        ("＝1+1", "'＝1+1"),
        ("-5", "-5"),
        ("a;-5", "a;-5"),
        ("K=-2", "K=-2"),
    ],
)
def test_only_what_would_run_gains_an_apostrophe(text, cell):
    assert written(text, False).splitlines()[1] == f"1,{cell}"


def test_markdown_keeps_text_as_text(cli):
    Path("hands.csv").write_text("cards,a|b\nAh Kh 7d,<b>x</b> *Ann* [x](y) _u_ max_bet\n")
    heading, _, row, *_ = cli("seka score --file hands.csv --format markdown").out.splitlines()
    assert r"a\|b" in heading and r"\<b\>x\</b\> \*Ann\* \[x\](y) \_u\_ max_bet" in row
    Path("*a*.py").write_text("def strategy(view):\n    return 'fold'\n")
    assert (
        r"odds is better than \*a\*.py."
        in cli("seka compare odds *a*.py --deals 2k --seed 1 --format markdown").out
    )


def test_a_byte_order_mark_on_request(cli):
    assert cli("golf score 66KA --bom").out == "\ufeffcards,score,kind\n6 6 K A,1,pair\n"
    assert "--bom is for CSV" in cli("golf score 66KA --bom --format json").error
    assert cli("seka simulate --hands 2 --bom --log a.csv").out.startswith("  player")
    cli("seka simulate --hands 2 --bom --log a.jsonl -o b.csv")
    cli("seka rules --bom -o c.csv")
    marked = {path.name: path.read_bytes().count(codecs.BOM_UTF8) for path in Path().iterdir()}
    assert marked == {"a.csv": 1, "a.jsonl": 0, "b.csv": 1, "c.csv": 1}


def test_a_number_that_json_cannot_hold_is_not_swept_as_one(cli):
    Path("a.py").write_text("def strategy(view, x=0):\n    return 'fold'\n")
    plan = 'command = "seka simulate"\nhands = 9\nstrategy = "a.py:x={x}"\n[sweep]\nx = '
    Path("plan.toml").write_text(plan + "[1e999]")
    assert "limit" in cli("batch plan.toml --format json").error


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


def test_a_charts_title_size_and_kind(cli):
    cli("golf odds --plot a.png --plot-size 4x3")
    assert struct.unpack(">II", Path("a.png").read_bytes()[16:24]) == (440, 330)
    cli("golf odds --plot a.svg --plot-title", "Счёт $1$")
    assert "Счёт $1$" in words_in("a.svg")
    cli("golf odds --plot a.pdf")
    assert (
        Path("a.pdf").read_bytes().startswith(b"%PDF")
        and b"CreationDate" not in Path("a.pdf").read_bytes()
    )
    for flags in (
        "--plot b.png --plot-size 900x500",
        "--plot b.png --plot-size 9",
        "--plot-title x",
    ):
        assert "--plot-" in cli(f"golf odds {flags}").error


def test_a_distribution_is_drawn_as_bars(cli):
    rows = cli("golf simulate --hands 2k --by score --format csv --plot a.svg").rows
    assert len(
        re.findall(r'clip-path="[^"]*" style="fill: #(?:1f77b4|ff7f0e)', Path("a.svg").read_text())
    ) == len(rows)


def test_a_sweeps_chart_says_what_was_swept_for_whom_and_in_what(cli):
    Path("_mine.py").write_text(Path(SEKA_EXAMPLE).read_text())
    plan = 'command = "seka compare"\ndeals = 99\nfield = "odds"\nplayers = 4\nstrategy = ["_mine.py:bluff={b}", "caller"]'
    Path("plan.toml").write_text(plan + "\n[sweep]\nb = [0.1, 0.2]")
    cli("batch plan.toml --plot a.svg")
    for text in (
        "_mine.py's bluff",
        "(chips a hand)",
        "v odds at a table of 4",
        " _mine.py caller",
    ):
        assert text in words_in("a.svg")


def test_two_swept_settings_make_a_heat_map_of_the_figures_that_moved(cli):
    plan = 'command = "seka simulate"\nhands = 999\nseed = 1\nby = "table"\nante = 20\n'
    Path("plan.toml").write_text(plan + "[sweep]\nrake_percent = [10, 2, 5]\nrake_cap = [3, 9]")
    rows = [
        row
        for row in cli("batch plan.toml --format csv --plot a.svg").rows
        if row["figure"] == "rake"
    ]
    words = words_in("a.svg")
    assert "<image" in Path("a.svg").read_text() and all(
        f"{float(row['value']):.2f}" in words for row in rows
    )
    for text in (
        "Seka: rake by rake percent and rake cap",
        "2 5 10",
        "Rules: classic ante=20.",
        "Unchanged: pot",
    ):
        assert text in words


def test_heat_maps_of_one_figure_share_a_scale(cli):
    plan = 'command = "seka simulate"\nhands = 999\nseed = 1\nplayers = 4\n'
    Path("plan.toml").write_text(plan + "[sweep]\nante = [5, 10]\nrounds = [1, 2]")
    cli("batch plan.toml --plot a.svg")
    assert (
        words_in("a.svg").count("each within") == 4
        and words_in("a.svg").count("(chips a hand)") == 1
    )


def test_a_long_line_gets_a_band_in_place_of_error_bars(cli):
    cli("seka simulate --stack 500 --sessions 999 --by net --seed 1 --plot a.svg")
    assert "chance of doing no better by net" in words_in("a.svg")
    assert Path("a.svg").read_text().count("fill-opacity: 0.15") == 2


@pytest.mark.slow
def test_matplotlibs_own_settings_cannot_spoil_a_chart(cli, tmp_path):
    cli("golf odds --plot plain.svg")
    Path("matplotlibrc").write_text(
        "text.usetex: True\naxes.formatter.use_mathtext: True\nbackend: module://missing"
    )
    for backend in ("module://missing", "nonsense"):
        assert (
            run(
                "golf", "odds", "--plot", "a.svg", env={"MPLBACKEND": backend}, cwd=tmp_path
            ).returncode
            == 0
        )
        assert words_in("a.svg") == words_in("plain.svg") != ""


def test_dir_lists_the_names_that_load_on_first_use():
    assert all(set(package.__all__) <= set(dir(package)) for package in (cardodds, golf, seka))
