"""A user's list of hands: plain lines or a spreadsheet's export, read a row at a time.

The first rows show the delimiter, the header and which columns hold cards. A row that looks like cards is
never taken for a title, so a mistake in it is reported.
"""

import csv
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from itertools import chain, islice
from typing import NamedTuple

from ..errors import InputError, blaming, show, unknown
from ..files import FilePath
from ..report import Report
from .text import read_lines

ROWS_STUDIED = 100
MOST_COLUMNS = 1000

_DELIMITERS = "\t;,"
_CARD_COLUMN = re.compile(
    r"(cards?|hands?|dealt|match-?ups?|c|slot|player|range|hero|villain|opponent)[ _#]*\d*"
)
_WORDS = re.compile(r"[^\s,;]+")


class Reader(NamedTuple):
    """`count(text)` is how many cards a text stands for, and raises InputError if it is something else."""

    count: Callable[[str], int]
    hand_size: int
    several: bool = False  # whether a row may hold more than one hand


class Entry(NamedTuple):
    line: int
    cards: str
    others: list[str]


class _Row(NamedTuple):
    line: int
    cells: list[str]


class HandList:
    def __init__(self, path: FilePath, reader: Reader, columns: str | None) -> None:
        self._path, self._reader = path, reader
        if os.path.exists(path) and not os.path.isfile(path):
            raise InputError(f"cannot read {path}: it is not a regular file")
        self._delimiter = self._find_delimiter()
        rows = list(islice(self._rows(self._delimiter), ROWS_STUDIED))
        start = self._first_data_row(rows)
        self._skipped, data = rows[:start], rows[start:]
        if not data:
            raise InputError(f"{path} holds no hands")
        self._names = self._header(data)
        self._width = max(len(self._names), 0 if self._names else max(len(row.cells) for row in data))
        self._columns = self._chosen_columns(columns) if columns else self._card_columns(data)
        self._other_columns = [
            column
            for column in range(self._width if self._columns else 0)
            if column not in self._columns
            and (self._name(column) or any(_cell(row, column) for row in data) or len(rows) == ROWS_STUDIED)
        ]

    def _rows(self, delimiter: str) -> Iterator[_Row]:
        """The rows that hold anything, without their empty cells at the end."""
        records = csv.reader(read_lines(self._path), delimiter=delimiter, skipinitialspace=True, strict=True)
        line = 1
        try:
            for cells in records:
                while cells and not cells[-1].strip():
                    cells.pop()
                if len(cells) > MOST_COLUMNS:
                    raise InputError(
                        f"{self._path}, line {line}: more than the limit of {MOST_COLUMNS:,} columns"
                    )
                if cells and not (line == 1 and cells[0].startswith("sep=")):
                    yield _Row(line, cells)
                line = records.line_num + 1
        except csv.Error as error:
            raise _BadQuoting(
                f"{self._path}, line {line}: a quote is misplaced or never closed ({error})"
            ) from None

    def _find_delimiter(self) -> str:
        """The one that splits the most rows alike. A comma comes last, as it also separates cards."""
        alike = {}
        for delimiter in _DELIMITERS:
            widths: Counter[int] = Counter()
            try:
                widths.update(len(row.cells) for row in islice(self._rows(delimiter), ROWS_STUDIED))
            except _BadQuoting:
                widths[1] += ROWS_STUDIED // 2
            alike[delimiter] = (widths.total() - widths[1]) / max(widths.total(), 1)
        written = "".join(islice(read_lines(self._path), ROWS_STUDIED))
        for delimiter in _DELIMITERS[:-1]:
            if (
                alike[delimiter] >= min(alike[","], 0.5)
                and delimiter in written
                and (alike[delimiter] or not alike[","])
            ):
                return delimiter
        return ","

    def _cards_in(self, cell: str) -> int:
        """How many cards a cell holds, forgiving a slip; 0 if it is mostly something else."""
        counts = []
        for word in _WORDS.findall(cell)[:60]:
            try:
                counts.append(self._reader.count(word))
            except InputError:
                counts.append(self._cards_in_part(word))
        return sum(counts) if 2 * sum(map(bool, counts)) >= len(counts) else 0

    def _cards_in_part(self, word: str) -> int:
        """A joined hand whose last card is mistyped still looks like a hand."""
        try:
            count = self._reader.count(word[:-2]) if any(map(str.isdigit, word)) and len(word) < 12 else 0
        except InputError:
            return 0
        return count if count > 1 else 0

    def _first_data_row(self, rows: list[_Row]) -> int:
        def has_cards(row: _Row) -> bool:
            return sum(map(self._cards_in, row.cells)) > 1 and not _is_header(row)

        first = next((index for index, row in enumerate(rows) if has_cards(row)), len(rows))
        headers = [index for index, row in enumerate(rows[:first]) if _is_header(row)]
        if headers:
            return max(headers, key=lambda index: (len(rows[index].cells), index)) + 1
        return first if first < len(rows) else 0

    def _header(self, data: list[_Row]) -> list[str]:
        if not self._skipped:
            return []
        last = self._skipped[-1]
        is_title = len(last.cells) == 1 and min(len(row.cells) for row in data) > 1
        return [] if is_title else [cell.strip() for cell in last.cells]

    def _name(self, column: int) -> str:
        return self._names[column] if column < len(self._names) else ""

    def _chosen_columns(self, columns: str) -> list[int]:
        known = {str(column + 1): column for column in range(self._width)}
        known |= {name.lower(): column for column, name in enumerate(self._names) if name}
        for name in (names := [name.strip().lower() for name in str(columns).split(",")]):
            if name not in known:
                raise unknown("column", name, known)
        return [known[name] for name in names]

    def _card_columns(self, data: list[_Row]) -> list[int]:
        """No columns at all means that each whole line is cards."""
        size = self._reader.hand_size
        counts = [
            [self._cards_in(cell) for row in data if (cell := _cell(row, column))]
            for column in range(self._width)
        ]
        usual = [sorted(column)[len(column) // 2] if column else 0 for column in counts]
        found = [column for column, cards in enumerate(usual) if cards]
        named = [
            column for column in range(self._width) if _CARD_COLUMN.fullmatch(self._name(column).lower())
        ]
        filled = [column for column in range(self._width) if counts[column]]
        if self._width == 1 or (
            not self._names and (not found or found == filled) and len(set(usual) - {0}) == 1
        ):
            return []
        if not self._names and all(
            self._cards_in(cell) or not cell.strip() for row in data for cell in row.cells
        ):
            if len({len(row.cells) for row in data}) > 1 or self._reader.several:
                return []
        if self._reader.several:
            return self._player_columns(data, found, named)
        whole, single = (
            [column for column in found if (usual[column] > 1) == is_whole] for is_whole in (True, False)
        )
        for columns, wanted in ((whole, 1), (single, size)):
            for candidates in ([column for column in columns if column in named], columns):
                if len(candidates) == wanted:
                    return candidates
            if columns:
                raise self._ambiguous(columns)
        return named or self._no_cards()

    def _player_columns(self, data: list[_Row], found: list[int], named: list[int]) -> list[int]:
        numbers = [c for c in range(self._width) if all(_cell(row, c).isdigit() for row in data)]
        doubtful = [c for c in numbers if c in named or not self._names]
        strays = [c for c in found if c not in named and set(found) & set(named)]
        if strays or any(self._name(c).lower().startswith(("dead", "seen")) for c in found):
            raise self._ambiguous(found)
        if found and any(c > found[0] for c in doubtful):
            raise self._ambiguous(sorted({*found, *doubtful}))
        return (
            sorted({*found, *(c for c in named if c not in numbers and not self._name(c).isalpha())})
            or self._no_cards()
        )

    def _ambiguous(self, columns: list[int]) -> InputError:
        names = ", ".join(show(self._name(column) or column + 1) for column in columns[:12])
        return InputError(
            f"{self._path}: it is ambiguous which of the columns {names} make up the hand; name them with --columns"
        )

    def _no_cards(self) -> list[int]:
        raise InputError(f"{self._path}: no column holds cards; name one with --columns")

    def __iter__(self) -> Iterator[Entry]:
        joint = "," if self._delimiter == "," else " "
        for line, cells in islice(self._rows(self._delimiter), len(self._skipped), None):
            if not self._columns:
                yield Entry(line, joint.join(cells), [])
                continue
            if len(cells) > self._width:
                raise InputError(
                    f"{self._path}, line {line}: {len(cells)} cells, where the table has {self._width}; "
                    f"put quotes round a cell that holds {self._delimiter!r}"
                )
            cells += [""] * (self._width - len(cells))
            yield Entry(
                line, " ".join([cells[c] for c in self._columns]), [cells[c] for c in self._other_columns]
            )

    def blaming(self, entry: Entry) -> AbstractContextManager[None]:
        return blaming(f"{self._path}, line {entry.line}")

    def carry_into(self, report: Report) -> list[str]:
        """Add the file's other columns to a report, and return their names there."""
        report.meta["options"]["file"] = os.fspath(self._path)
        for row in self._skipped:
            if not (_is_header(row) or (self._names and len(row.cells) > 1 and row is self._skipped[-1])):
                report.note(f"Line {row.line} was read as a title: {show(self._delimiter.join(row.cells))}.")
        names: list[str] = []
        for column in self._other_columns:
            name = self._name(column) or f"column_{column + 1}"
            while name in chain(report.columns, names):
                name = f"input_{name}"
            names.append(name)
        report.columns += tuple(names)
        report.carried = tuple(names)
        return names


class _BadQuoting(InputError):
    pass


def _cell(row: _Row, column: int) -> str:
    return row.cells[column].strip() if column < len(row.cells) else ""


def _is_header(row: _Row) -> bool:
    return any(_CARD_COLUMN.fullmatch(cell.strip().lower()) for cell in row.cells)
