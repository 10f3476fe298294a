"""The rows of a delimited text file."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice
from typing import NamedTuple

from ..errors import InputError
from .text import TextFile

ROWS_STUDIED = 100
MAX_COLUMNS = 1000

_BATCH = 500  # rows


class SheetRows(NamedTuple):
    """Rows as they are in the file, empty ones included."""

    lines: Sequence[int]
    records: list[list[str]]


class SheetRow(NamedTuple):
    line: int
    cells: list[str]  # up to the last that holds anything
    width: int  # with the empty cells at its end


def read_sheet(file: TextFile) -> tuple[str, Iterator[SheetRows]]:
    """The delimiter and the rows."""
    start = list(islice(lines := file.lines(), ROWS_STUDIED))
    if start and (hint := re.match('"?sep=([,;\t|])', start[0])):  # Excel's
        delimiter, start[0] = hint[1], "\n"
    else:
        delimiter = _delimiter(start)
    return delimiter, _batches(file, chain(start, lines), delimiter)


def _delimiter(start: list[str]) -> str:
    """The one in most lines. A comma must do better than the others, as it also separates cards."""
    lines = [line for line in re.sub('"[^"]*"', "-", "".join(start)).split("\n") if line.strip()]
    count = {mark: sum(mark in line for line in lines) for mark in "\t;,"}
    count["\t"] = sum("\t" in line.rstrip() for line in lines)
    return next(
        (mark for mark in "\t;" if count[mark] >= max(1, min(count[","], len(lines) // 2 + 1))), ","
    )


def _batches(file: TextFile, lines: Iterator[str], delimiter: str) -> Iterator[SheetRows]:
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), 1
    while True:
        records: list[list[str]] = []
        fault = None
        try:
            records.extend(islice(reader, _BATCH))
        except csv.Error as error:
            fault = error
        starts: Sequence[int] = range(line, line + len(records) + 1)
        if starts[-1] != reader.line_num + 1:  # a cell holds a line break
            starts = list(
                accumulate((1 + "".join(cells).count("\n") for cells in records), initial=line)
            )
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
    """The rows that hold anything."""
    for batch in batches:
        for line, cells in zip(*batch):
            end = len(cells)
            while end and not cells[end - 1].strip():
                end -= 1
            if end > MAX_COLUMNS:
                raise InputError(
                    f"{file.name}, line {line}: more than the limit of {MAX_COLUMNS:,} columns"
                )
            if end:
                yield SheetRow(line, cells[:end], len(cells))
