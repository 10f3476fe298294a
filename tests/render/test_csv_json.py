"""CSV and JSON keep users' text as text."""

import codecs
import csv
import io
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardodds import Report
from cardodds.render.csv_json import write_csv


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


@pytest.mark.parametrize("command", ["seka score", "seka equity", "golf score"])
@pytest.mark.parametrize(
    ("encoding", "is_marked"),
    [("utf-8", False), ("utf-8-sig", True), ("utf-16", True), ("cp1251", True)],
)
def test_a_file_of_results_has_the_mark_that_its_input_needs(cli, command, encoding, is_marked):
    cards = "6 6 K A" if command.startswith("golf") else "Ah Kh 7d"
    Path("names.csv").write_text(f"name,cards\nЯна,{cards}\n", encoding)
    for output in ("out.csv", "out.json"):
        assert cli(f"{command} --file names.csv -o {output}").code == 0
    assert Path("out.csv").read_bytes().startswith(codecs.BOM_UTF8) == is_marked
    assert "Яна" in Path("out.csv").read_text("utf-8")
    assert Path("out.json").read_bytes().startswith(b"{")
    assert not cli(f"{command} --file names.csv --format csv").out.startswith("\ufeff")


def test_the_review_of_a_notebook_from_excel_has_a_mark(cli):
    Path("night.csv").write_text("hand;seat;cards;history\nпервая;1;21;fold\n", "cp1251")
    cli("seka review night.csv --against caller --sizes min,max -o out.csv")
    assert Path("out.csv").read_bytes().startswith(codecs.BOM_UTF8)
