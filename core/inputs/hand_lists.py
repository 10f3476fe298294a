"""A user's list of hands: plain lines or a spreadsheet's export, read once, in flat memory."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import dropwhile, islice, pairwise, tee

from ..errors import InputError, brief_repr, error_context
from ..files import FilePath
from ..report import Report
from .cell_reader import CellReader
from .columns import ambiguous, card_columns, chosen_columns, find_header, listed, naming
from .sheets import MAX_COLUMNS, ROWS_STUDIED, SheetRow, SheetRows, filled_rows, read_sheet
from .text import TextFile

Entry = tuple[int, list[str], list[str]]  # a row's line, its cells of cards, and its other cells
Columns = tuple[
    Sequence[int], Sequence[str], list[Sequence[str]]
]  # the same of many rows, with the cards joined


class HandList:
    def __init__(
        self, path: FilePath, reader: CellReader, columns: str | None, encoding: str | None
    ) -> None:
        self._file, self._reader = TextFile(path, encoding), reader
        self._options = {"file": str(path), "columns": columns} | (
            {"encoding": encoding} if encoding else {}
        )
        self._delimiter, batches = read_sheet(self._file)
        self._batches, ahead = tee(batches)
        start, is_all = _first_rows(filled_rows(self._file, ahead))
        wanted = [name.strip().lower() for name in str(columns).split(",")] if columns else []
        skipped, has_header = find_header([row.cells for row in start], reader, wanted)
        self._titles, self._header = (
            start[: skipped - has_header],
            start[skipped - 1] if has_header else None,
        )
        header, hands = (
            self._header or SheetRow(0, [], MAX_COLUMNS),
            [row.cells for row in start[skipped:]],
        )
        with error_context(self._file.name):
            if not hands:
                raise InputError("it holds no hands")
            unnamed = min(max(map(len, hands)), header.width) - len(header.cells)
            self._names = [cell.strip() for cell in header.cells] + [""] * unnamed
            self._cards = (
                chosen_columns(wanted, self._names)
                if wanted
                else card_columns(hands, self._names, reader)
            )
        self._first_line = start[skipped].line
        filled = {column for row in hands for column, cell in enumerate(row) if cell.strip()}
        unread = [
            column
            for column in range(len(self._names))
            if self._cards and column not in self._cards
        ]
        self._others = [
            column for column in unread if self._names[column] or column in filled or not is_all
        ]
        self._watched = {} if wanted else {column: column not in filled for column in self._others}

    @property
    def headings(self) -> list[str]:
        """Of the cells of cards in each entry."""
        return [self._names[column] for column in self._cards] or self._names[:1]

    def __iter__(self) -> Iterator[Entry]:
        return self._entries(self._batches)

    def in_columns(self) -> Iterator[Columns]:
        """For a hand to a row. Many rows at once are several times as quick, if they are all alike."""
        for batch in self._batches:
            if batch.lines[0] >= self._first_line and (found := self._regular(batch)):
                yield found
                continue
            entries: list[Entry] = []
            try:
                entries.extend(self._entries([batch]))
            finally:  # a fault in an earlier row's cards comes first
                if entries:
                    lines, cards, others = zip(*entries)
                    yield lines, list(map(" ".join, cards)), list(zip(*others))

    def _regular(self, batch: SheetRows) -> Columns | None:
        columns: list[Sequence[str]] = list(zip(*batch.records))
        width = len(self._names) if self._cards else len(columns)
        if (
            max(map(len, batch.records)) != len(columns)
            or len(columns) < width
            or any(map(any, columns[width:]))
        ):
            return None
        cards = list(map(" ".join, zip(*([columns[column] for column in self._cards] or columns))))
        is_full = cards and all(map(str.strip, cards))
        return (
            (batch.lines, cards, [columns[column] for column in self._others]) if is_full else None
        )

    def _entries(self, batches: Iterable[SheetRows]) -> Iterator[Entry]:
        for line, cells, _ in filled_rows(self._file, batches):
            if line >= self._first_line:
                try:
                    cards = self._card_cells(cells) if self._cards else [self._whole_line(cells)]
                except InputError:
                    with self.line_context(line):
                        raise
                yield line, cards, [cells[column] for column in self._others]

    def _whole_line(self, cells: list[str]) -> str:
        if self._reader.several and self._delimiter != "\t":  # tabs may only line the hands up
            _refuse_gaps(dropwhile(lambda cell: not cell.strip(), cells))
        # Bare commas may be part of a range; if a cell holds one, the others do divide the cells.
        return ("," if self._delimiter == "," and "," not in "".join(cells) else " ").join(cells)

    def _card_cells(self, cells: list[str]) -> list[str]:
        if len(cells) > len(self._names):
            raise InputError(
                f"{len(cells)} cells, where the table has {len(self._names)}; give each column a heading, "
                f"and put quotes round a cell that holds {self._delimiter!r}"
            )
        cells += [""] * (len(self._names) - len(cells))
        cards = [cells[column] for column in self._cards]
        if not "".join(cards).strip():
            raise InputError("this row has no cards; remove it, or fill it in")
        if self._reader.several:
            self._check_players(cards, cells)
        return cards

    def _check_players(self, cards: Sequence[str], cells: list[str]) -> None:
        """No player may be shifted along by a gap or a short hand, or turn up late in a column that is not read."""
        _refuse_gaps(cards)
        size = self._reader.hand_size
        for column, cell in zip(self._cards, map(str.strip, cards)):
            if (count := self._reader.cards_in(cell)) > 1 and count % size:
                raise InputError(f"a hand is {size} cards, and {brief_repr(cell)} is {count}")
            if cell and not cell[0].isdigit() and not count and not self._reader.is_player(cell):
                raise InputError(
                    f"column {listed([column], self._names)} holds {brief_repr(cell)}, which is no hand or range; "
                    "correct it, or name the players' columns with --columns"
                )
        for column, was_empty in self._watched.items():
            if self._reader.is_player(cells[column]) or (
                was_empty and cells[column].strip().isdigit()
            ):
                with error_context(f"{brief_repr(cells[column])} could be a player"):
                    raise ambiguous([*self._cards, column], self._names)

    def line_context(self, line: int) -> AbstractContextManager[None]:
        return error_context(f"{self._file.name}, line {line}")

    def add_columns_to(self, report: Report) -> tuple[str, ...]:
        """Tell a report how the file was read and add the file's other columns. Returns their names there."""
        report.meta["options"].update(self._options)
        report.notes += self._file.notes
        report.needs_bom = self._file.needs_bom
        for line, cells, _ in self._titles:
            report.note(
                f"Line {line} was skipped as a heading: {brief_repr(self._delimiter.join(cells))}."
            )
        if (header := self._header) and not naming(header.cells):
            report.note(
                f"Line {header.line} was read as the header: {brief_repr(self._delimiter.join(header.cells))}."
            )
        if self._others or (self._reader.several and self._cards):
            what, where = (
                "Players" if self._reader.several else "Cards",
                listed(self._cards, self._names),
            )
            report.note(
                f"{what} were read from {'' if self._header else 'columns '}{where}; --columns changes that."
            )
        for column in self._others:
            name = self._names[column] or f"column_{column + 1}"
            while name in report.columns:
                name = f"input_{name}"
            report.columns += (name,)
            report.carried += (name,)
        return report.carried


def _refuse_gaps(cells: Iterable[str]) -> None:
    for cell, following in pairwise(cells):
        if following.strip() and not cell.strip():
            raise InputError(
                f"the cell before {brief_repr(following)} is empty; write xx or random for unknown cards"
            )


def _first_rows(rows: Iterator[SheetRow]) -> tuple[list[SheetRow], bool]:
    """Those to study, and whether that is all. A very wide table gives fewer, to keep a refusal quick."""
    start = list(islice(rows, ROWS_STUDIED))
    wanted = 10 if any(len(row.cells) > 100 for row in start) else ROWS_STUDIED
    return start[:wanted], len(start) < wanted
