"""The rows of a delimited text file."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

from ..errors import InputError
from .text import TextFile

ROWS_STUDIED = 100
MOST_COLUMNS = 1000

SheetRow = tuple[int, list[str], int]  # its line, its cells up to the last that holds anything, and how many it had


def read_sheet(file: TextFile) -> tuple[str, Iterator[SheetRow]]:
    """The delimiter, and the rows that hold anything."""
    start = list(islice(lines := file.lines(), ROWS_STUDIED))
    if start and (hint := re.match('"?sep=([,;\t|])', start[0])):  # Excel's
        delimiter, start[0] = hint[1], "\n"
    else:
        delimiter = _delimiter(start)
    return delimiter, _rows(file, chain(start, lines), delimiter)


def _delimiter(start: list[str]) -> str:
    """The one in most lines. A comma must do better than the others, as it also separates cards."""
    lines = [line for line in re.sub('"[^"]*"', "-", "".join(start)).split("\n") if line.strip()]
    count = {mark: sum(mark in line for line in lines) for mark in "\t;,"}
    count["\t"] = sum("\t" in line.rstrip() for line in lines)
    return next((mark for mark in "\t;" if count[mark] >= max(1, min(count[","], len(lines) // 2 + 1))), ",")


def _rows(file: TextFile, lines: Iterator[str], delimiter: str) -> Iterator[SheetRow]:
    records, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), 1
    try:
        for cells in records:
            width = len(cells)
            while cells and not cells[-1].strip():
                cells.pop()
            if width > MOST_COLUMNS and len(cells) > MOST_COLUMNS:
                raise InputError(f"{file.name}, line {line}: more than the limit of {MOST_COLUMNS:,} columns")
            if cells:
                yield line, cells, width
            line = records.line_num + 1
    except csv.Error as error:
        raise InputError(f"{file.name}, line {line}: a quote is misplaced or never closed ({error})") from None
