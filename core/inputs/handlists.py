"""A user's list of hands: plain lines or a spreadsheet's export, read once, a row at a time."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import chain, dropwhile, islice, pairwise
from operator import itemgetter

from ..errors import InputError, blaming, show
from ..files import FilePath
from ..report import Report
from .columns import ambiguous, card_columns, chosen_columns, find_header, listed, naming
from .reader import Reader
from .sheets import MOST_COLUMNS, ROWS_STUDIED, read_sheet
from .text import TextFile

WIDE = 100  # columns; fewer rows of a wider table are studied, to keep a refusal quick

Entry = tuple[int, Sequence[str], Sequence[str]]  # a row's line, its cells of cards, and its other cells


class HandList:
    def __init__(self, path: FilePath, reader: Reader, columns: str | None, encoding: str | None) -> None:
        self._file, self._reader = TextFile(path, encoding), reader
        self._options = {"file": str(path), "columns": columns} | ({"encoding": encoding} if encoding else {})
        self._delimiter, rows = read_sheet(self._file)
        start = list(islice(rows, 10))
        is_wide = any(len(cells) > WIDE for _, cells, _ in start)
        start += islice(rows, 0 if is_wide else ROWS_STUDIED - len(start))
        studied = [cells for _, cells, _ in start]
        wanted = [name.strip().lower() for name in str(columns).split(",")] if columns else []
        skipped, has_header = find_header(studied, reader, wanted)
        self._titles, self._header = start[: skipped - has_header], start[skipped - has_header : skipped]
        header, hands = studied[skipped - 1] if has_header else [], studied[skipped:]
        with blaming(self._file.name):
            if not hands:
                raise InputError("it holds no hands")
            width = min(max(map(len, hands)), start[skipped - 1][2] if header else MOST_COLUMNS)
            self._names = [cell.strip() for cell in header] + [""] * (width - len(header))
            self._cards = chosen_columns(wanted, self._names) if wanted else card_columns(hands, self._names, reader)
        self._rows = chain(start[skipped:], rows)
        filled = {column for row in hands for column, cell in enumerate(row) if cell.strip()}
        unread = [column for column in range(len(self._names)) if self._cards and column not in self._cards]
        self._others = [c for c in unread if self._names[c] or c in filled or is_wide or len(start) == ROWS_STUDIED]
        self._watched = {} if wanted else {column: column not in filled for column in self._others}

    @property
    def headings(self) -> list[str]:
        """Of the cells of cards in each entry."""
        return [self._names[column] for column in self._cards] or self._names[:1]

    def __iter__(self) -> Iterator[Entry]:
        return self._by_columns() if self._cards else self._by_lines()

    def _by_lines(self) -> Iterator[Entry]:
        are_places = self._reader.several and self._delimiter != "\t"  # tabs may only line the hands up
        for line, cells, _ in self._rows:
            if len(cells) > 1:
                if are_places:
                    with self.blaming(line):
                        _refuse_gaps(list(dropwhile(lambda cell: not cell.strip(), cells)))
                # Bare commas may be part of a range; if a cell holds one, the others do divide the cells.
                cells = [("," if self._delimiter == "," and "," not in "".join(cells) else " ").join(cells)]
            yield line, cells, []

    def _by_columns(self) -> Iterator[Entry]:
        width, has_players = len(self._names), self._reader.several
        pick_cards, pick_others = _picker(self._cards), _picker(self._others)
        for line, cells, _ in self._rows:
            try:
                if len(cells) != width:
                    self._fill(cells)
                cards = pick_cards(cells)
                if not (cards[0].strip() or "".join(cards).strip()):
                    raise InputError("this row has no cards; remove it, or fill it in")
                if has_players:
                    self._check_players(cards, cells)
            except InputError:
                with self.blaming(line):
                    raise
            yield line, cards, pick_others(cells)

    def _fill(self, cells: list[str]) -> None:
        if len(cells) > len(self._names):
            raise InputError(
                f"{len(cells)} cells, where the table has {len(self._names)}; give each column a heading, "
                f"and put quotes round a cell that holds {self._delimiter!r}"
            )
        cells += [""] * (len(self._names) - len(cells))

    def _check_players(self, cards: Sequence[str], cells: list[str]) -> None:
        """No player may be shifted along by a gap or a short hand, or turn up late in a column that is not read."""
        _refuse_gaps(cards)
        size = self._reader.hand_size
        for column, cell in zip(self._cards, map(str.strip, cards)):
            if (count := self._reader.cards_in(cell)) > 1 and count % size:
                raise InputError(f"a hand is {size} cards, and {show(cell)} is {count}")
            if cell and not cell[0].isdigit() and not count and not self._reader.is_player(cell):
                raise InputError(
                    f"column {listed([column], self._names)} holds {show(cell)}, which is no hand or range; "
                    "correct it, or name the players' columns with --columns"
                )
        for column, was_empty in self._watched.items():
            if self._reader.is_player(cells[column]) or (was_empty and cells[column].strip().isdigit()):
                with blaming(f"{show(cells[column])} could be a player"):
                    raise ambiguous([*self._cards, column], self._names)

    def blaming(self, line: int) -> AbstractContextManager[None]:
        return blaming(f"{self._file.name}, line {line}")

    def carry_into(self, report: Report) -> tuple[str, ...]:
        """Tell a report how the file was read and add the file's other columns. Returns their names there."""
        report.meta["options"].update(self._options)
        report.notes += self._file.notes
        for line, cells, _ in self._titles:
            report.note(f"Line {line} was skipped as a heading: {show(self._delimiter.join(cells))}.")
        for line, cells, _ in self._header:
            if not naming(cells):
                report.note(f"Line {line} was read as the header: {show(self._delimiter.join(cells))}.")
        if self._others or (self._reader.several and self._cards):
            what, where = "Players" if self._reader.several else "Cards", listed(self._cards, self._names)
            report.note(f"{what} were read from {'' if self._header else 'columns '}{where}; --columns changes that.")
        for column in self._others:
            name = self._names[column] or f"column_{column + 1}"
            while name in report.columns:
                name = f"input_{name}"
            report.columns += (name,)
            report.carried += (name,)
        return report.carried


def _refuse_gaps(cells: Sequence[str]) -> None:
    for cell, following in pairwise(cells):
        if following.strip() and not cell.strip():
            raise InputError(f"the cell before {show(following)} is empty; write xx or random for unknown cards")


def _picker(columns: list[int]) -> Callable[[list[str]], Sequence[str]]:
    return (
        itemgetter(*columns)
        if len(columns) > 1
        else itemgetter(slice(columns[0], columns[0] + 1) if columns else slice(0))
    )
