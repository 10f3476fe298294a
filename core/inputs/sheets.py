"""The rows of a spreadsheet: a delimited text file, or a workbook."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice
from typing import NamedTuple

from ..errors import InputError
from ..files import file_suffix
from .text import TextFile

ROWS_STUDIED = 100  # the first rows of a file, which decide its delimiter, header and columns
MAX_COLUMNS = 1000

_BATCH_SIZE = 500  # rows
_EXCEL_HINT = '"?sep=([,;\t|])'  # a first line that names the delimiter


class SheetRows(NamedTuple):
    """A batch of rows as they are in the file, empty ones included."""

    lines: Sequence[int]  # the line on which each row starts, from 1
    records: list[list[str]]


class SheetRow(NamedTuple):
    """A row that is not empty."""

    line: int
    cells: list[str]  # up to the last that holds anything
    width: int  # the number of cells, counting the empty ones at the end


class Sheet(NamedTuple):
    """A text file, or one sheet of a workbook."""

    title: str  # empty for a text file
    delimiter: str
    batches: Iterator[SheetRows]


def is_workbook(file: TextFile) -> bool:
    """Return whether a file's name says that it is an Excel workbook."""
    return file_suffix(file.name) in ("xlsx", "xlsm")


def read_sheets(file: TextFile) -> list[Sheet]:
    """Return the one sheet of a text file, or every visible sheet of a workbook."""
    if not is_workbook(file):
        return [_text_sheet(file)]
    from .workbooks import read_workbook

    file.needs_bom = True  # whoever saves workbooks will open our CSV in a spreadsheet
    sheets = read_workbook(file.name, _BATCH_SIZE)
    # A semicolon, unlike a comma, cannot be mistaken for a part of a cell.
    return [Sheet(title, ";", _numbered(batches)) for title, batches in sheets.items()]


def _numbered(batches: Iterable[list[list[str]]]) -> Iterator[SheetRows]:
    line = 1
    for records in batches:
        yield SheetRows(range(line, line + len(records)), records)
        line += len(records)


def _text_sheet(file: TextFile) -> Sheet:
    lines = file.lines()
    start = list(islice(lines, ROWS_STUDIED))
    hint = re.match(_EXCEL_HINT, start[0]) if start else None
    if hint:
        delimiter = hint[1]
        start[0] = "\n"
    else:
        delimiter = _find_delimiter(start)
    return Sheet("", delimiter, _batches(file, chain(start, lines), delimiter))


def _find_delimiter(start: list[str]) -> str:
    """Return a tab or a semicolon if it is in most lines, or in as many as a comma. Else a comma.

    The comma comes last because it also separates the cards within a cell.
    """
    unquoted = re.sub('"[^"]*"', "-", "".join(start))
    lines = [line for line in unquoted.split("\n") if line.strip()]
    majority = len(lines) // 2 + 1
    with_commas = sum("," in line for line in lines)
    needed = max(1, min(with_commas, majority))
    for delimiter in "\t;":
        if sum(delimiter in line.rstrip() for line in lines) >= needed:
            return delimiter
    return ","


def _batches(file: TextFile, lines: Iterator[str], delimiter: str) -> Iterator[SheetRows]:
    """Yield the rows in batches. The rows above a broken quote come before its error."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    while True:
        records: list[list[str]] = []
        fault = None
        try:
            records.extend(islice(reader, _BATCH_SIZE))
        except csv.Error as error:
            fault = error
        # Each row's first line, and then the line after the batch.
        starts: Sequence[int] = range(line, line + len(records) + 1)
        if starts[-1] != reader.line_num + 1:  # a cell holds a line break
            heights = (1 + "".join(cells).count("\n") for cells in records)
            starts = list(accumulate(heights, initial=line))
        if records:
            yield SheetRows(starts[:-1], records)
        line = starts[-1]
        if fault:
            raise InputError(
                f"{file.name}, line {line}: a quote is misplaced or never closed ({fault})"
            )
        if not records:
            return


def filled_rows(file: TextFile, batches: Iterable[SheetRows]) -> Iterator[SheetRow]:
    """Yield the rows that hold anything, one at a time."""
    for batch in batches:
        for line, cells in zip(batch.lines, batch.records):
            end = len(cells)
            while end and not cells[end - 1].strip():
                end -= 1
            if end > MAX_COLUMNS:
                raise InputError(
                    f"{file.name}, line {line}: more than the limit of {MAX_COLUMNS:,} columns"
                )
            if end:
                yield SheetRow(line, cells[:end], len(cells))
