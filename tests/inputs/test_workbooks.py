"""A list of hands in a workbook gives what the same cells give as CSV."""

import datetime
import random
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest

from cardodds import InputError, golf, seka
from cardodds.inputs import workbooks

SEKA = [["Friday"], [], ["name", "cards"], ["Оля", "Ah Kh 7d"], [None, "Qs Qd Qc"]]


def saved(path, **sheets):
    workbook = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


@pytest.mark.parametrize(
    ("command", "rows"),
    [
        (seka.score, SEKA),
        (golf.score, [["c1", "c2", "c3", "c4", "who"], [10, 10, "K", 2.0, "Ann"], [5, 6, 7, "A"]]),
        (seka.equity, [["hero", "villain"], ["Ah Kh 7d", "Qs Qd Qc"], ["Ah Kh 7d", 30]]),
    ],
)
def test_a_workbook_reads_as_its_csv(tmp_path, command, rows):
    lines = [",".join(str(cell or "").removesuffix(".0") for cell in row) for row in rows]
    (tmp_path / "hands.csv").write_text("\n".join(lines), encoding="utf-8")
    expected = command(file=tmp_path / "hands.csv").rows
    assert command(file=saved(tmp_path / "hands.xlsx", Hands=rows)).rows == expected != []


def test_other_cells_are_carried_as_they_look(tmp_path):
    cells = [datetime.datetime(2024, 5, 3), datetime.time(21, 30), 0.1 + 0.2, True, 1.234]
    path = saved(tmp_path / "hands.xlsx", Hands=[["cards", *"vwxyz"], ["Ah Kh 7d", *cells]])
    [row] = seka.score(file=path).rows
    assert [row[name] for name in "vwxyz"] == ["2024-05-03", "21:30", "0.3", "TRUE", "1.2340"]


def test_several_sheets_of_hands_need_a_choice(cli):
    saved("hands.xlsx", Notes=[["bring chips"]], Friday=SEKA, Saturday=[["9h 8h 7h"]])
    assert "name one with --sheet" in cli("seka score --file hands.xlsx").error
    assert "9h 8h 7h" in cli("seka score --file hands.xlsx --sheet Saturday").out
    assert "unknown sheet" in cli("seka score --file hands.xlsx --sheet Sunday").error


def test_a_bad_row_is_named_by_its_number_in_the_sheet(tmp_path):
    with pytest.raises(InputError, match="line 6"):
        seka.score(file=saved(tmp_path / "hands.xlsx", Hands=[*SEKA, ["Ann", "Ah Kh"]]))


def test_a_missing_extra_or_file_is_named(cli, monkeypatch):
    assert "cannot read hands.xlsx: No such file" in cli("seka score --file hands.xlsx").error
    saved("hands.xlsx", Hands=SEKA)
    monkeypatch.setattr(workbooks, "MAX_UNPACKED", 100)
    assert "more than the limit" in cli("seka score --file hands.xlsx").error
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    assert "needs the 'xlsx' extra" in cli("seka score --file hands.xlsx").error


def test_a_damaged_workbook_is_read_or_refused_in_one_line(tmp_path):
    with zipfile.ZipFile(saved(tmp_path / "whole.xlsx", Hands=SEKA)) as whole:
        parts = {name: whole.read(name) for name in whole.namelist()}
    generator = random.Random(1)
    refusals = []
    for damaged in parts:
        with zipfile.ZipFile(tmp_path / "cut.xlsx", "w") as cut:
            for name, data in parts.items():
                length = generator.randrange(len(data)) if name == damaged else len(data)
                cut.writestr(name, data[:length])
        try:
            assert len(seka.score(file=Path(cut.filename)).rows) == 2
        except InputError as error:
            refusals.append(str(error))
    assert refusals and all("as a workbook" in text and "\n" not in text for text in refusals)
