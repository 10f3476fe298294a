"""CSV and JSON: results for programs."""

import json
import re
import shutil
from collections.abc import Callable, Iterable
from decimal import Decimal
from itertools import islice, repeat
from tempfile import SpooledTemporaryFile
from typing import Any, TextIO

from ..report import Report, Row

_FORMULA = r"""[\s"]*[=+\-@＝＋－＠]"""
_NOTABLE = '=+-@＝＋－＠\t\r\n,;"'  # text with none of these needs neither a guard nor quotes
_BATCH = 1000  # rows are spelt a column at a time


def _text_guard(delimiter: str) -> Callable[[str], str]:
    """An apostrophe stops a spreadsheet from running a user's text as a formula.

    One that splits on another separator than ours pays no heed to our quotes, so it starts cells within the text.
    """
    other = "," if delimiter == ";" else ";"
    plain_number = rf"-\d+(?:[.,]\d+)?(?:{other}|\Z)"
    starts = re.compile(
        rf"\A(?=[\t\r])|(?:\A|(?<=[{other}\t\r\n]))(?={_FORMULA})(?!{plain_number})"
    )

    def as_text(text: str) -> str:
        is_ordinary = (
            text[:1].isalnum() and other not in text and text.isprintable()
        )  # quicker than the pattern
        return text if is_ordinary else starts.sub("'", text)

    return as_text


def write_csv(report: Report, rows: Iterable[Row], out: TextIO, decimal_comma: bool) -> None:
    def number(value: float) -> str:
        text = repr(value)
        if "e" in text:
            text = f"{Decimal(text):f}"
        return text.replace(".", ",") if decimal_comma else text

    def spell(cell: object) -> str:
        if type(cell) is str:
            text = as_text(cell)
        elif type(cell) is float:
            text = number(cell)
        else:
            text = "" if cell is None else str(cell).lower() if type(cell) is bool else str(cell)
        return '"' + text.replace('"', '""') + '"' if needs_quotes(text) else text

    def spell_all(cells: list[Any]) -> Iterable[str]:
        """Part of a column. Many need nothing done to them, and most others repeat a few values."""
        kinds = set(map(type, cells))
        if kinds == {int}:
            return map({cell: str(cell) for cell in set(cells)}.__getitem__, cells)
        if kinds == {str} and not any(map("".join(cells).__contains__, _NOTABLE)):
            return cells
        keys = (
            cells if kinds == {str} else list(map(id, cells))
        )  # 0.0 equals -0.0 and False, and is spelt otherwise
        return map(
            {key: spell(cell) for key, cell in dict(zip(keys, cells)).items()}.__getitem__, keys
        )

    delimiter = ";" if decimal_comma else ","
    as_text, needs_quotes = _text_guard(delimiter), re.compile(f'[{delimiter}"\r\n]').search
    out.write(delimiter.join(map(spell, report.columns)) + "\n")
    rows = iter(rows)
    while batch := list(islice(rows, _BATCH)):
        columns = (spell_all(list(map(dict.get, batch, repeat(name)))) for name in report.columns)
        out.write("\n".join(map(delimiter.join, zip(*columns))) + "\n")


def write_json(report: Report, rows: Iterable[Row], out: TextIO) -> None:
    """One row to a line. `meta` comes first but is finished last, so the rows wait in a spool."""
    encode = json.JSONEncoder(default=str, ensure_ascii=False).encode
    with SpooledTemporaryFile(2**22, "w+", encoding="utf-8", errors="replace") as spool:
        for number, row in enumerate(rows):
            spool.write(
                ("," if number else "")
                + "\n  "
                + encode({column: row.get(column) for column in report.columns})
            )
        extras = {
            name: part
            for name, part in (("notes", report.notes), ("details", report.details))
            if part
        }
        out.write(f'{{"meta": {encode(report.meta | extras)},\n "rows": [')
        spool.seek(0)
        shutil.copyfileobj(spool, out)
    out.write("\n ]}\n")
