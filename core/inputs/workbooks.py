"""The cells of an Excel workbook as text, read with openpyxl."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from ..errors import InputError, brief_repr, missing_extra_error
from .validators import DOTTED_THOUSANDS

MAX_UNPACKED = 10**9  # bytes
MAX_ROWS = 2**20  # Excel's own limit

Rows = list[list[str]]


def read_workbook(path: str, batch_size: int) -> dict[str, Iterator[Rows]]:
    """Return the rows of each visible sheet in batches, by the sheet's title.

    Empty rows are included, so that rows can be counted. A formula gives its saved result.
    """
    try:
        import openpyxl
    except ImportError:
        raise missing_extra_error(f"reading {path}", "xlsx") from None
    with _reading(path):
        packed = io.BytesIO(Path(path).read_bytes())
        if sum(part.file_size for part in zipfile.ZipFile(packed).infolist()) > MAX_UNPACKED:
            raise InputError(f"{path} unpacks to more than the limit of {MAX_UNPACKED:,} bytes")
        workbook = openpyxl.load_workbook(packed, read_only=True, data_only=True)
    return {
        sheet.title: _batches(path, sheet, batch_size)
        for sheet in workbook.worksheets
        if sheet.sheet_state == "visible"
    }


@contextmanager
def _reading(path: str) -> Iterator[None]:
    """Turn the errors of a damaged workbook, which are of many types, into an InputError."""
    try:
        with warnings.catch_warnings(action="ignore"):  # they are about styles and the like
            yield
    except InputError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        raise InputError(
            f"cannot read {path} as a workbook ({brief_repr(error)}); "
            "save it again as .xlsx with no password, or as CSV"
        ) from None


def _batches(path: str, sheet: Any, batch_size: int) -> Iterator[Rows]:
    sheet.reset_dimensions()  # some programs record too small a size, which would hide rows
    rows = sheet.iter_rows(values_only=True)
    rows_read = 0
    while True:
        with _reading(path):
            batch = [list(map(_cell_text, row)) for row in islice(rows, batch_size)]
        if not batch:
            return
        rows_read += len(batch)
        if rows_read > MAX_ROWS:
            raise InputError(f"{path} has a sheet of more than {MAX_ROWS:,} rows")
        width = max(map(len, batch))
        yield [cells + [""] * (width - len(cells)) for cells in batch]


def _cell_text(value: object) -> str:
    """Return a cell's value as text that reads back as the same value."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        text = f"{value:.15g}"  # the digits that Excel keeps
        return f"{text}0" if DOTTED_THOUSANDS.fullmatch(text) else text  # 1.234 is not 1234
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    if isinstance(value, datetime.time) and not value.second:
        return value.isoformat("minutes")
    return str(value)
