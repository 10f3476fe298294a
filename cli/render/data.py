"""CSV and JSON: results for programs."""

import csv
import json
import re
import shutil
from collections.abc import Iterable
from decimal import Decimal
from tempfile import SpooledTemporaryFile
from typing import Any, TextIO

from cardodds import Report
from cardodds.report import Row

_RUNS_AS_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_PLAIN_NUMBER = re.compile(r"-\d+(?:[.,]\d+)?")


def _as_text(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running a user's text as a formula."""
    if text[:1].isalnum():  # most cells, and quicker than the pattern
        return text
    return f"'{text}" if _RUNS_AS_FORMULA.match(text) and not _PLAIN_NUMBER.fullmatch(text) else text


def write_csv(report: Report, rows: Iterable[Row], out: TextIO, decimal_comma: bool) -> None:
    def number(value: float) -> str:
        text = repr(value)
        if "e" in text:
            text = f"{Decimal(text):f}"
        return text.replace(".", ",") if decimal_comma else text

    spellings: dict[type, Any] = {str: _as_text, float: number, bool: lambda value: str(value).lower()}
    writer = csv.writer(out, delimiter=";" if decimal_comma else ",", lineterminator="\n")
    writer.writerow(map(_as_text, report.columns))
    for row in rows:
        cells = map(row.get, report.columns)
        writer.writerow([spell(cell) if (spell := spellings.get(type(cell))) else cell for cell in cells])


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
