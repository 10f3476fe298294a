"""A user's list of hands: plain lines or a spreadsheet, read once in constant memory."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import dropwhile, islice, pairwise, tee
from typing import NamedTuple

from ..errors import InputError, brief_repr, error_context, unknown_name_error
from ..files import FilePath
from ..report import Report
from .cell_reader import CellReader
from .columns import (
    ambiguous_columns_error,
    card_columns,
    chosen_columns,
    find_header,
    has_cards,
    is_known_heading,
    list_columns,
)
from .sheets import MAX_COLUMNS, ROWS_STUDIED, Sheet, SheetRow, SheetRows, filled_rows, read_sheets
from .text import TextFile

# Fewer rows of a very wide table are studied, which keeps a refusal quick.
_WIDE_TABLE = 100  # columns
_WIDE_ROWS_STUDIED = 10


class HandEntry(NamedTuple):
    """One row of a list."""

    line: int
    cards: list[str]  # the cells that hold cards
    others: list[str]  # the cells that are carried through to the results


class HandBatch(NamedTuple):
    """Many rows of a list, arranged by column."""

    lines: Sequence[int]
    cards: Sequence[str]  # each row's cells of cards, joined by spaces
    others: list[Sequence[str]]  # the cells of each column that is carried through


class HandList:
    """The rows of a file of hands. The first rows decide where the header and the cards are.

    `columns` is the user's comma-separated choice of columns, and `sheet` their choice of a
    workbook's sheet, if any. Read the list once, either by iterating over it or with `batches`.
    """

    def __init__(
        self,
        path: FilePath,
        reader: CellReader,
        columns: str | None,
        encoding: str | None,
        sheet: str | None = None,
    ) -> None:
        self._file = TextFile(path, encoding)
        self._reader = reader
        self._options = {"file": str(path), "columns": columns}
        if encoding:
            self._options["encoding"] = encoding
        self._wanted = [name.strip().lower() for name in str(columns).split(",")] if columns else []

        title, self._delimiter, batches = _chosen_sheet(self._file, reader, sheet)
        if title:
            self._options["sheet"] = title
        self._batches, lookahead = tee(batches)
        start, is_whole_file = _rows_to_study(filled_rows(self._file, lookahead))
        skipped, has_header = find_header([row.cells for row in start], reader, self._wanted)
        self._titles = start[:skipped]
        self._header = self._titles.pop() if has_header else None
        hands = [row.cells for row in start[skipped:]]

        with error_context(self._file.name):
            if not hands:
                raise InputError("it holds no hands")
            self._names = _column_names(self._header, hands)
            if self._wanted:
                self._card_columns = chosen_columns(self._wanted, self._names)
            else:
                self._card_columns = card_columns(hands, self._names, reader)
        self._first_line = start[skipped].line

        filled = {column for row in hands for column, cell in enumerate(row) if cell.strip()}
        self._other_columns = self._columns_to_carry(filled, is_whole_file)
        self._empty_at_first = set(self._other_columns) - filled

    def _columns_to_carry(self, filled: set[int], is_whole_file: bool) -> list[int]:
        """Return the columns without cards, except those known to have no heading and no cell."""
        if not self._card_columns:
            return []
        return [
            column
            for column, name in enumerate(self._names)
            if column not in self._card_columns and (name or column in filled or not is_whole_file)
        ]

    @property
    def headings(self) -> list[str]:
        """The heading above each of an entry's cells of cards."""
        return [self._names[column] for column in self._card_columns] or self._names[:1]

    def __iter__(self) -> Iterator[HandEntry]:
        return self._entries(self._batches)

    def batches(self) -> Iterator[HandBatch]:
        """Yield the rows of a list that has one hand to a row.

        A batch whose rows all have the same shape is read several times as fast as row by row.
        """
        for rows in self._batches:
            if rows.lines[0] >= self._first_line and (batch := self._regular_batch(rows)):
                yield batch
                continue
            entries: list[HandEntry] = []
            try:
                entries.extend(self._entries([rows]))
            finally:  # the caller may find a fault in an earlier row, which is to be reported first
                if entries:
                    lines, cards, others = zip(*entries)
                    yield HandBatch(lines, list(map(" ".join, cards)), list(zip(*others)))

    def _regular_batch(self, rows: SheetRows) -> HandBatch | None:
        """Return the rows by column, or None if any is ragged, too long or without cards."""
        columns: list[Sequence[str]] = list(zip(*rows.records))
        width = len(self._names) if self._card_columns else len(columns)
        is_ragged = max(map(len, rows.records)) != len(columns)
        has_extra_cells = any(map(any, columns[width:]))
        if is_ragged or has_extra_cells or len(columns) < width:
            return None
        with_cards = [columns[column] for column in self._card_columns] or columns
        cards = list(map(" ".join, zip(*with_cards)))
        if not cards or not all(map(str.strip, cards)):
            return None
        return HandBatch(rows.lines, cards, [columns[column] for column in self._other_columns])

    def _entries(self, batches: Iterable[SheetRows]) -> Iterator[HandEntry]:
        for line, cells, _ in filled_rows(self._file, batches):
            if line < self._first_line:
                continue
            try:
                cards = self._card_cells(cells) if self._card_columns else [self._whole_line(cells)]
            except InputError:
                with self.line_context(line):  # too slow to enter for every row
                    raise
            yield HandEntry(line, cards, [cells[column] for column in self._other_columns])

    def _whole_line(self, cells: list[str]) -> str:
        """Return the text of a row that holds nothing but cards."""
        if self._reader.several and self._delimiter != "\t":  # tabs may only line the hands up
            _refuse_gaps(dropwhile(lambda cell: not cell.strip(), cells))
        # Unquoted commas may be part of a range. If a quoted cell holds one, they are delimiters.
        keeps_commas = self._delimiter == "," and "," not in "".join(cells)
        return ",".join(cells) if keeps_commas else " ".join(cells)

    def _card_cells(self, cells: list[str]) -> list[str]:
        """Return a row's cells of cards. `cells` is padded in place to the table's width."""
        if len(cells) > len(self._names):
            raise InputError(
                f"{len(cells)} cells, where the table has {len(self._names)}; give each column "
                f"a heading, and put quotes round a cell that holds {self._delimiter!r}"
            )
        cells += [""] * (len(self._names) - len(cells))
        cards = [cells[column] for column in self._card_columns]
        if not "".join(cards).strip():
            raise InputError("this row has no cards; remove it, or fill it in")
        if self._reader.several:
            self._check_players(cards)
            if not self._wanted:
                self._refuse_unread_players(cells)
        return cards

    def _check_players(self, cards: Sequence[str]) -> None:
        """Refuse a gap or a short hand, which would move cards to the wrong player."""
        _refuse_gaps(cards)
        size = self._reader.hand_size
        for column, cell in zip(self._card_columns, map(str.strip, cards)):
            count = self._reader.cards_in(cell)
            if count > 1 and count % size:
                raise InputError(f"a hand is {size} cards, and {brief_repr(cell)} is {count}")
            if cell and not (count or cell[0].isdigit() or self._reader.is_player(cell)):
                raise InputError(
                    f"column {list_columns([column], self._names)} holds {brief_repr(cell)}, "
                    "which is not a hand or range; "
                    "correct it, or name the players' columns with --columns"
                )

    def _refuse_unread_players(self, cells: list[str]) -> None:
        """Refuse a player who first appears, far down the file, in a column that is not read."""
        for column in self._other_columns:
            cell = cells[column]
            may_be_points = column in self._empty_at_first and cell.strip().isdigit()
            if may_be_points or self._reader.is_player(cell):
                with error_context(f"{brief_repr(cell)} could be a player"):
                    raise ambiguous_columns_error([*self._card_columns, column], self._names)

    def line_context(self, line: int) -> AbstractContextManager[None]:
        """Return a context that adds the file's name and a line number to any InputError."""
        return error_context(f"{self._file.name}, line {line}")

    def add_columns_to(self, report: Report) -> tuple[str, ...]:
        """Add the file's other columns to a report, and return the names that they have there.

        The report also records how the file was read.
        """
        report.meta["options"].update(self._options)
        report.meta["columns_read"] = [column + 1 for column in self._card_columns]
        report.needs_bom = self._file.needs_bom
        report.notes += [*self._file.notes, *self._notes_on_guesses()]
        for column in self._other_columns:
            name = self._names[column] or f"column_{column + 1}"
            while name in report.columns:
                name = f"input_{name}"
            report.columns += (name,)
            report.carried += (name,)
        return report.carried

    def _notes_on_guesses(self) -> Iterator[str]:
        """Yield a note for each choice that neither the user nor a known heading settled."""
        for title in self._titles:
            yield f"Line {title.line} was skipped as a heading: {self._quoted(title)}."
        header = self._header
        if header and not any(map(is_known_heading, header.cells)):
            yield f"Line {header.line} was read as the header: {self._quoted(header)}."
        if self._wanted or not self._card_columns:
            return
        are_known = all(map(is_known_heading, self.headings))
        if self._reader.several:  # a column that is not read may have been meant as a player
            is_guess = bool(self._other_columns) or not are_known
        else:
            is_guess = bool(self._other_columns) and not are_known
        if is_guess:
            what = "Players" if self._reader.several else "Cards"
            listed = list_columns(self._card_columns, self._names)
            where = listed if header else f"columns {listed}"
            yield f"{what} were read from {where}; --columns changes that."

    def _quoted(self, row: SheetRow) -> str:
        return brief_repr(self._delimiter.join(row.cells))


def _chosen_sheet(file: TextFile, reader: CellReader, title: str | None) -> Sheet:
    """Return the sheet with this title, or else the only one that has cards in its first rows."""
    sheets = read_sheets(file)
    if title is not None:
        titles = [sheet.title for sheet in sheets]
        if titles == [""]:
            raise InputError(f"--sheet is for a workbook, and {file.name} is text")
        if str(title) not in titles:
            raise unknown_name_error("sheet", title, titles)
        return sheets[titles.index(str(title))]
    if len(sheets) == 1:
        return sheets[0]
    with_cards = []
    for sheet in sheets:
        batches, lookahead = tee(sheet.batches)
        start, _ = _rows_to_study(filled_rows(file, lookahead))
        if any(has_cards(row.cells, reader) for row in start):
            with_cards.append(sheet._replace(batches=batches))
    if not with_cards:
        raise InputError(f"{file.name}: it holds no hands")
    if len(with_cards) > 1:
        listed = brief_repr([sheet.title for sheet in with_cards])
        raise InputError(f"{file.name} has cards on the sheets {listed}; name one with --sheet")
    return with_cards[0]


def _column_names(header: SheetRow | None, hands: list[list[str]]) -> list[str]:
    """Return each column's heading, or "" for one that is in use and has none."""
    names = [cell.strip() for cell in header.cells] if header else []
    width = min(max(map(len, hands)), header.width if header else MAX_COLUMNS)
    return names + [""] * (width - len(names))


def _refuse_gaps(cells: Iterable[str]) -> None:
    for cell, following in pairwise(cells):
        if following.strip() and not cell.strip():
            raise InputError(
                f"the cell before {brief_repr(following)} is empty; "
                "write xx or random for unknown cards"
            )


def _rows_to_study(rows: Iterator[SheetRow]) -> tuple[list[SheetRow], bool]:
    """Return the first rows, and whether they are all that the file has."""
    start = list(islice(rows, ROWS_STUDIED))
    is_wide = any(len(row.cells) > _WIDE_TABLE for row in start)
    count = _WIDE_ROWS_STUDIED if is_wide else ROWS_STUDIED
    return start[:count], len(start) < count
