"""A user's list of hands: plain lines or a spreadsheet's export, read a row at a time."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager
from itertools import dropwhile, islice, pairwise
from typing import NamedTuple

from ..errors import InputError, blaming, show
from ..files import FilePath
from ..report import Report
from .layout import Layout
from .sheets import ROWS_STUDIED, find_delimiter, read_rows
from .spotting import Reader


class Entry(NamedTuple):
    line: int
    cards: str
    others: list[str]


def _refuse_gaps(cells: list[str]) -> None:
    for cell, following in pairwise(cells):
        if following.strip() and not cell.strip():
            raise InputError(f"the cell before {show(following)} is empty; write xx or random for unknown cards")


class HandList:
    def __init__(self, path: FilePath, reader: Reader, columns: str | None) -> None:
        if os.path.exists(path) and not os.path.isfile(path):
            raise InputError(f"cannot read {path}: a list of hands must be a regular file, as it is read twice")
        self._path, self._reader, self._columns, self._delimiter = path, reader, columns, find_delimiter(path)
        rows = list(islice(read_rows(path, self._delimiter), ROWS_STUDIED))
        with blaming(os.fspath(path)):
            self._layout = Layout(rows, reader, columns)

    def __iter__(self) -> Iterator[Entry]:
        layout = self._layout
        for row in islice(read_rows(self._path, self._delimiter), layout.heading.rows, None):
            line, cells, _ = row
            if not layout.card_columns:
                if self._reader.several and self._delimiter != "\t":  # tabs may only line the hands up
                    with self.blaming(line):
                        _refuse_gaps(list(dropwhile(lambda cell: not cell.strip(), cells)))
                # Bare commas may be part of a range; if a cell holds one, the others do divide the cells.
                bare_commas = self._delimiter == "," and "," not in "".join(cells)
                yield Entry(line, ("," if bare_commas else " ").join(cells), [])
                continue
            if len(cells) > layout.width:
                raise InputError(
                    f"{self._path}, line {line}: {len(cells)} cells, where the table has {layout.width}; "
                    f"give each column a heading, and put quotes round a cell that holds {self._delimiter!r}"
                )
            cells += [""] * (layout.width - len(cells))
            cards = [cells[column] for column in layout.card_columns]
            entry = Entry(line, " ".join(cards), [cells[column] for column in layout.other_columns])
            if not entry.cards.strip():
                raise InputError(f"{self._path}, line {line}: this row has no cards; remove it, or fill it in")
            if self._reader.several:
                with self.blaming(line):
                    self._check_places(cards)
                    layout.check_late_cards(row)
            yield entry

    def _check_places(self, cells: list[str]) -> None:
        """A gap or a short hand must not shift the later players along."""
        _refuse_gaps(cells)
        for cell in cells:
            if (count := self._reader.count(cell)) > 1 and count % self._reader.hand_size:
                raise InputError(f"a hand is {self._reader.hand_size} cards, and {show(cell)} is {count}")

    def blaming(self, line: int) -> AbstractContextManager[None]:
        return blaming(f"{self._path}, line {line}")

    def carry_into(self, report: Report) -> tuple[str, ...]:
        """Add the file's other columns to a report, and return their names there."""
        report.meta["options"].update(file=os.fspath(self._path), columns=self._columns)
        titles, header, is_guess = self._layout.heading
        for row in [*titles, header] if header and is_guess else titles:
            role = "read as the header" if row is header else "skipped as a heading"
            report.note(f"Line {row.line} was {role}: {show(self._delimiter.join(row.cells))}.")
        if self._layout.guessed_players and self._layout.other_columns:
            report.note(
                f"Players were read from {self._layout.listed(self._layout.card_columns)}; --columns changes that."
            )
        for column in self._layout.other_columns:
            name = self._layout.name(column) or f"column_{column + 1}"
            while name in report.columns:
                name = f"input_{name}"
            report.columns += (name,)
            report.carried += (name,)
        return report.carried
