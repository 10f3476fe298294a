"""The rows of a delimited text file."""

import csv
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ..errors import InputError
from ..files import FilePath
from .text import read_lines

ROWS_STUDIED = 100
MOST_COLUMNS = 1000


class SheetRow(NamedTuple):
    line: int
    cells: list[str]
    width: int  # with the empty cells at its end

    def cell(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""


class _BadQuoting(InputError):
    pass


def read_rows(path: FilePath, delimiter: str) -> Iterator[SheetRow]:
    """The rows that hold anything, without their empty cells at the end."""
    lines = (line.rstrip(" \n") + "\n" if line.endswith(" \n") else line for line in read_lines(path))
    records, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), 1
    try:
        for cells in records:
            width = len(cells)
            while cells and not cells[-1].strip():
                cells.pop()
            if len(cells) > MOST_COLUMNS:
                raise InputError(f"{path}, line {line}: more than the limit of {MOST_COLUMNS:,} columns")
            if cells and not (line == 1 and cells[0].startswith("sep=")):  # Excel's hint at the delimiter
                yield SheetRow(line, cells, width)
            line = records.line_num + 1
    except csv.Error as error:
        raise _BadQuoting(f"{path}, line {line}: a quote is misplaced or never closed ({error})") from None


def find_delimiter(path: FilePath) -> str:
    """The one that splits most rows. A comma must do better than the others, as it also separates cards."""
    start = "".join(islice(read_lines(path), ROWS_STUDIED))
    by_comma = _share_split(path, ",")
    for delimiter in "\t;":
        if delimiter in start and _share_split(path, delimiter) >= min(by_comma, 0.5):
            return delimiter
    return ","


def _share_split(path: FilePath, delimiter: str) -> float:
    split = rows = 0
    try:
        for row in islice(read_rows(path, delimiter), ROWS_STUDIED):
            split, rows = split + (len(row.cells) > 1), rows + 1
    except _BadQuoting:
        rows += ROWS_STUDIED  # the wrong delimiter makes good quotes look misplaced
    return split / max(rows, 1)
