"""Tables keep users' text as text, and their columns line up however long they are."""

import io
from pathlib import Path

import pytest

from cardodds import golf
from cardodds.layout import PROBABILITY, Column, Layout, prose_column
from cardodds.render.cells import TextColumn
from cardodds.render.page import PageWriter
from cardodds.render.tables import draw_in_batches, draw_table
from cardodds.report import with_standard_errors
from cardodds.runs.work import new_report
from helpers import run


def words(title, *texts):
    return TextColumn(Column(title), title, list(texts), is_number=False)


def set_batch_size(monkeypatch, size):
    monkeypatch.setattr("cardodds.render.page.BATCH_SIZE", size)
    monkeypatch.setattr("cardodds.render.spool.BATCH_SIZE", size)


@pytest.mark.parametrize("markup", ["table", "markdown", "html"])
def test_text_that_looks_like_a_number_stays_text(markup):
    texts = ["007", "1e5", "1.50", "1,000"]
    table = draw_table([words("id", *texts)], markup)
    assert all(text in table for text in texts)


def test_html_is_escaped():
    table = draw_table([words("<i>", "<script>&")], "html")
    assert "&lt;i&gt;" in table
    assert "&lt;script&gt;&amp;" in table


def test_cyrillic_and_suit_symbols_line_up():
    names = words("name", "Светлана", "A♥ K♠")
    assert draw_table([names, words("x", "1", "2")], "table").splitlines()[1:] == [
        "--------  ---",
        "Светлана  1",
        "A♥ K♠     2",
    ]


@pytest.mark.parametrize("markup", ["table", "markdown", "html"])
def test_batches_join_up_into_the_whole_table(markup):
    texts = ["a", "", "a | much wider cell", "b"]
    whole = [words("one", *texts), words("two", *reversed(texts))]
    batches = [
        [column._replace(texts=column.texts[start : start + 2]) for column in whole]
        for start in (0, 2)
    ]
    assert "\n".join(draw_in_batches(whole, batches, markup)) == draw_table(whole, markup)


@pytest.mark.parametrize("width", ["200", "30"])
@pytest.mark.parametrize("markup", ["table", "markdown", "html"])
def test_a_long_table_looks_like_a_short_one(cli, monkeypatch, width, markup):
    monkeypatch.setenv("COLUMNS", width)
    rows = ["AhKh7d,Оля , a b ", "7c8d9h,,", "AsAcAd,x,1.5"] * 3 + ["QsQdQc,山田太郎山田太郎,last"]
    Path("hands.csv").write_text("\n".join(["cards,who sat,note", *rows]), encoding="utf-8")
    short = cli(f"seka score --file hands.csv --format {markup}")
    set_batch_size(monkeypatch, 3)
    assert cli(f"seka score --file hands.csv --format {markup}") == short
    assert "Оля" in short.out


def test_batches_share_their_rounding_bars_and_columns(monkeypatch):
    layout = Layout(with_standard_errors("value"), PROBABILITY, "late", prose_column("remark"))
    report = new_report("made up", layout, golf.Rules())
    rows = [
        {"value": -(7.0**number), "value_se": 0.01, "probability": number / 50, "remark": "brief"}
        for number in range(1, 10)
    ]
    rows[-1] |= {"late": 5, "value_se": 400.0, "remark": "a word " * 9}

    def page():
        with io.TextIOWrapper(io.BytesIO(), "utf-8") as out:
            PageWriter(out, "table", None, False).write(report, iter(rows), "")
            out.seek(0)
            return out.read()

    whole = page()
    set_batch_size(monkeypatch, 2)
    assert page() == whole


def test_tabulate_is_loaded_only_to_draw_a_table():
    env = {"PYTHONPROFILEIMPORTTIME": "1"}
    assert "tabulate" not in run("golf", "score", "66KA", "--format", "csv", env=env).stderr
    assert "tabulate" in run("golf", "score", "66KA", env=env).stderr
