"""CSV and JSON: results for programs."""

import csv
import json
import re
import shutil
from collections.abc import Callable, Iterable
from decimal import Decimal
from itertools import islice, repeat
from tempfile import SpooledTemporaryFile
from typing import Any, TextIO

from cardodds import Report
from cardodds.report import Row

_FORMULA = r"""[\s"]*[=+\-@＝＋－＠]"""
_MAY_NEED_GUARD = re.compile(r"[=+\-@＝＋－＠\t\r]")
_BATCH = 500  # rows are spelt a column at a time


def _text_guard(delimiter: str) -> Callable[[str], str]:
    """An apostrophe stops a spreadsheet from running a user's text as a formula.

    One that splits on another separator than ours pays no heed to our quotes, so it starts cells within the text.
    """
    other = "," if delimiter == ";" else ";"
    plain_number = rf"-\d+(?:[.,]\d+)?(?:{other}|\Z)"
    starts = re.compile(rf"\A(?=[\t\r])|(?:\A|(?<=[{other}\t\r\n]))(?={_FORMULA})(?!{plain_number})")

    def as_text(text: str) -> str:
        is_ordinary = text[:1].isalnum() and other not in text and text.isprintable()  # quicker than the pattern
        return text if is_ordinary else starts.sub("'", text)

    return as_text


def write_csv(report: Report, rows: Iterable[Row], out: TextIO, decimal_comma: bool) -> None:
    def number(value: float) -> str:
        text = repr(value)
        if "e" in text:
            text = f"{Decimal(text):f}"
        return text.replace(".", ",") if decimal_comma else text

    delimiter = ";" if decimal_comma else ","
    as_text = _text_guard(delimiter)
    spellings: dict[type, Any] = {str: as_text, float: number, bool: lambda value: str(value).lower()}

    def spelt(cells: list[Any]) -> Iterable[Any]:
        """Part of a column. Most need nothing done to them, and most others repeat a few values."""
        kinds = set(map(type, cells))
        if kinds.isdisjoint(spellings) or (kinds == {str} and not _MAY_NEED_GUARD.search("".join(cells))):
            return cells
        distinct = dict(zip(ids := list(map(id, cells)), cells))  # by identity, as 0.0 == -0.0 == False
        texts = {key: spell(cell) if (spell := spellings.get(type(cell))) else cell for key, cell in distinct.items()}
        return map(texts.__getitem__, ids)

    writer = csv.writer(out, delimiter=delimiter, lineterminator="\n")
    writer.writerow(map(as_text, report.columns))
    rows = iter(rows)
    while batch := list(islice(rows, _BATCH)):
        writer.writerows(zip(*(spelt(list(map(dict.get, batch, repeat(name)))) for name in report.columns)))


def write_json(report: Report, rows: Iterable[Row], out: TextIO) -> None:
    """One row to a line. `meta` comes first but is finished last, so the rows wait in a spool."""
    encode = json.JSONEncoder(default=str, ensure_ascii=False).encode
    with SpooledTemporaryFile(2**22, "w+", encoding="utf-8", errors="replace") as spool:
        for number, row in enumerate(rows):
            spool.write(
                ("," if number else "") + "\n  " + encode({column: row.get(column) for column in report.columns})
            )
        extras = {name: part for name, part in (("notes", report.notes), ("details", report.details)) if part}
        out.write(f'{{"meta": {encode(report.meta | extras)},\n "rows": [')
        spool.seek(0)
        shutil.copyfileobj(spool, out)
    out.write("\n ]}\n")
