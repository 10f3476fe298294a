"""CSV and JSON: results for programs and spreadsheets."""

import json
import re
import shutil
from collections.abc import Iterable
from decimal import Decimal
from itertools import islice, repeat
from tempfile import SpooledTemporaryFile
from typing import Any, TextIO

from ..report import Report, Row

_FORMULA_START = r"""[\s"]*[=+\-@＝＋－＠]"""
_SPECIAL_CHARACTERS = '=+-@＝＋－＠\t\r\n,;"'  # text with none needs neither a guard nor quotes
_BATCH_SIZE = 1000  # rows, which are formatted a column at a time
_SPOOL_IN_MEMORY = 2**22  # bytes


class _CsvFormat:
    """Turns values into CSV cells. With a decimal comma, the delimiter is a semicolon."""

    def __init__(self, decimal_comma: bool) -> None:
        self._decimal_comma = decimal_comma
        self.delimiter = ";" if decimal_comma else ","
        self._other_delimiter = other = "," if decimal_comma else ";"
        self._needs_quotes = re.compile(f'[{self.delimiter}"\r\n]').search
        # A spreadsheet that splits on the other delimiter ignores our quotes, so a cell may start
        # in the middle of a text.
        cell_start = rf"(?:\A|(?<=[{other}\t\r\n]))"
        negative_number = rf"-\d+(?:[.,]\d+)?(?:{other}|\Z)"
        self._before_formula = re.compile(
            rf"\A(?=[\t\r])|{cell_start}(?={_FORMULA_START})(?!{negative_number})"
        )

    def cell(self, value: object) -> str:
        """Return one value as a cell."""
        if type(value) is str:
            text = self._guarded(value)
        elif type(value) is float:
            text = self._number(value)
        elif type(value) is bool:
            text = str(value).lower()
        else:
            text = "" if value is None else str(value)
        if self._needs_quotes(text):
            return '"' + text.replace('"', '""') + '"'
        return text

    def cells(self, values: list[Any]) -> Iterable[str]:
        """Return part of a column as cells. Most columns are plain text or repeat a few values."""
        types = set(map(type, values))
        if types == {int}:
            numerals = {value: str(value) for value in set(values)}
            return map(numerals.__getitem__, values)
        if types == {str}:
            joined = "".join(values)
            if not any(character in joined for character in _SPECIAL_CHARACTERS):
                return values
            keys = values
        else:
            # By identity, because 0.0, -0.0 and False are equal but are written differently.
            keys = list(map(id, values))
        distinct = dict(zip(keys, values))
        cells = {key: self.cell(value) for key, value in distinct.items()}
        return map(cells.__getitem__, keys)

    def _number(self, value: float) -> str:
        text = repr(value)
        if "e" in text:
            text = f"{Decimal(text):f}"
        return text.replace(".", ",") if self._decimal_comma else text

    def _guarded(self, text: str) -> str:
        """Return the text with an apostrophe wherever a spreadsheet would see a formula."""
        if text[:1].isalnum() and self._other_delimiter not in text and text.isprintable():
            return text  # the common case, and faster than the pattern
        return self._before_formula.sub("'", text)


def write_csv(report: Report, rows: Iterable[Row], out: TextIO, decimal_comma: bool) -> None:
    """Write a header and the rows, with numbers in full precision and no exponents."""
    csv_format = _CsvFormat(decimal_comma)
    join_cells = csv_format.delimiter.join
    out.write(join_cells(map(csv_format.cell, report.columns)) + "\n")
    remaining = iter(rows)
    while batch := list(islice(remaining, _BATCH_SIZE)):
        columns = []
        for name in report.columns:
            values = list(map(dict.get, batch, repeat(name)))
            columns.append(csv_format.cells(values))
        out.write("\n".join(map(join_cells, zip(*columns))) + "\n")


def write_json(report: Report, rows: Iterable[Row], out: TextIO) -> None:
    """Write `meta` and then the rows, one to a line.

    `meta` is not complete until the last row has been produced, so the rows wait in a spool.
    """
    encode = json.JSONEncoder(default=str, ensure_ascii=False).encode
    with SpooledTemporaryFile(_SPOOL_IN_MEMORY, "w+", encoding="utf-8", errors="replace") as spool:
        separator = ""
        for row in rows:
            cells = {column: row.get(column) for column in report.columns}
            spool.write(f"{separator}\n  {encode(cells)}")
            separator = ","
        meta = dict(report.meta)
        if report.notes:
            meta["notes"] = report.notes
        if report.details:
            meta["details"] = report.details
        out.write(f'{{"meta": {encode(meta)},\n "rows": [')
        spool.seek(0)
        shutil.copyfileobj(spool, out)
    out.write("\n ]}\n")
