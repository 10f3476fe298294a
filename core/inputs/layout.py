"""Working out, from its first rows, where a list of hands has its header and its cards.

A row that looks like a hand is never taken for a title, so that a mistake in it is reported.
"""

import re
from collections.abc import Callable
from statistics import median_high
from typing import NamedTuple

from ..errors import InputError, show, unknown
from .sheets import ROWS_STUDIED, SheetRow

_CARD_COLUMN = re.compile(r"(cards?|hands?|dealt|match-?ups?|c|slot|player|range|hero|villain|opponent)[ _#]*\d*")
_NO_PLAYER = ("dead", "seen")
_SURELY_A_PLAYER = re.compile(r"(range|hero|villain)[ _#]*\d*")
_NUMBERED_LABEL = re.compile(r"\s*[^\W\d]{3,} +\d+\s*")  # such as Round 2
_WORD = re.compile(r"[^\s,;]+")
_MISTYPED_HAND = re.compile(r"(?:\w\w){3}|\w{7,9}")
_LATIN = str.maketrans("АТКСасЈј", "ATKCacJj")  # only to recognise cards: reading them refuses these letters


class Reader(NamedTuple):
    """`count(text)` is how many cards a text stands for, and raises InputError if it is something else."""

    count: Callable[[str], int]
    hand_size: int
    several: bool = False  # whether a row may hold more than one hand

    def cards_in(self, cell: str) -> int:
        """How many cards a cell holds, forgiving a slip; 0 if it is mostly something else."""
        counts = [self._cards_in_word(word) for word in _WORD.findall(cell.translate(_LATIN))[:60]]
        if counts and not counts[0] and _NUMBERED_LABEL.fullmatch(cell):
            return 0
        return sum(counts) if 2 * sum(map(bool, counts)) >= len(counts) else 0

    def _cards_in_word(self, word: str) -> int:
        if count := self._count(word):
            return count
        pieces = re.findall("10.|..", word) if _MISTYPED_HAND.fullmatch(word) and not word.isdigit() else []
        return len(pieces) if sum(self._count(piece) == 1 for piece in pieces) >= max(2, len(pieces) - 1) else 0

    def _count(self, word: str) -> int:
        try:
            return self.count(word)
        except InputError:
            return 0


def _names_cards(name: str) -> bool:
    return bool(_CARD_COLUMN.fullmatch(name.strip().lower()))


class Layout:
    """`card_columns` is empty where each whole line is cards."""

    def __init__(self, rows: list[SheetRow], reader: Reader, columns: str | None) -> None:
        self._reader = reader
        self.rows_before = self._first_data_row(rows)
        before, self._data = rows[: self.rows_before], rows[self.rows_before :]
        if not self._data:
            raise InputError("it holds no hands")
        widths = [len(row.cells) for row in self._data]
        has_header = bool(before) and (self._is_header(before[-1]) or 1 < min(widths) <= len(before[-1].cells))
        self.titles = before[:-1] if has_header else before
        self._names = [cell.strip() for cell in before[-1].cells] if has_header else []
        self.width = max(len(self._names), min(before[-1].width, max(widths))) if has_header else max(widths)
        self.card_columns = self._chosen(columns) if columns else self._found()
        all_seen = len(rows) < ROWS_STUDIED
        self.other_columns = [
            column
            for column in range(self.width if self.card_columns else 0)
            if column not in self.card_columns and (self.name(column) or self._cells(column) or not all_seen)
        ]
        self.guessed_players = reader.several and not columns
        self._unjudged = [column for column in self.other_columns if self.guessed_players and not self._cells(column)]

    def check_late_cards(self, row: SheetRow) -> None:
        """A column that was empty in the first rows may turn out to hold a player."""
        for column in self._unjudged:
            if self._reader.cards_in(row.cell(column)):
                raise self._ambiguous([*self.card_columns, column])

    def name(self, column: int) -> str:
        return self._names[column] if column < len(self._names) else ""

    def _cells(self, column: int) -> list[str]:
        return [cell for row in self._data if (cell := row.cell(column))]

    def _has_cards(self, row: SheetRow) -> bool:
        words = _WORD.findall(" ".join(row.cells))
        shaped_like_a_hand = len(words) == self._reader.hand_size and max(map(len, words)) <= 3
        return sum(map(self._reader.cards_in, words if shaped_like_a_hand else row.cells)) > (not shaped_like_a_hand)

    def _is_header(self, row: SheetRow) -> bool:
        """It names a column of cards and holds none, though `c2` and `1,2,3,4` would read as some."""
        others = [cell.strip() for cell in row.cells if not _names_cards(cell)]
        cards = [cell for cell in others if self._reader.cards_in(cell)]
        counts_slots = "1" in others and cards == [str(slot) for slot in range(2, self._reader.hand_size + 1)]
        return len(others) < len(row.cells) and (counts_slots or sum(map(self._reader.cards_in, cards)) <= 1)

    def _first_data_row(self, rows: list[SheetRow]) -> int:
        """Above a header anything short of a whole hand is a title. With no header, even two cards are data."""
        headers = []
        for index, row in enumerate(rows):
            if self._is_header(row):
                headers.append(index)
            elif sum(map(self._reader.cards_in, row.cells)) >= self._reader.hand_size:
                break
        if headers:
            return max(headers, key=lambda index: (len(rows[index].cells), index)) + 1
        return next((index for index, row in enumerate(rows) if self._has_cards(row)), 0)

    def _chosen(self, columns: str) -> list[int]:
        known = {str(column + 1): column for column in range(self.width)}
        known |= {name.lower(): column for column, name in enumerate(self._names) if name}
        names = [name.strip().lower() for name in str(columns).split(",")]
        for name in names:
            if name not in known:
                raise unknown("column", name, known)
        return [known[name] for name in names]

    def _found(self) -> list[int]:
        if self.width == 1 or (not self._names and 2 * sum(map(self._is_all_cards, self._data)) > len(self._data)):
            return []
        usual = {
            column: median_high([self._reader.cards_in(cell) for cell in self._cells(column)] or [0])
            for column in range(self.width)
        }
        cards = {column: count for column, count in usual.items() if count}
        named = [column for column in range(self.width) if _names_cards(self.name(column))]
        found = self._players(list(cards), named) if self._reader.several else self._one_hand(cards, named)
        if not found and self._names:
            raise InputError("no column holds cards; name one with --columns")
        return [] if self._reader.several and not self._names and len(found) == self.width else found

    def _is_all_cards(self, row: SheetRow) -> bool:
        counts = [self._reader.cards_in(cell) for cell in row.cells if cell.strip()]
        return all(counts) and (self._reader.several or sum(counts) == self._reader.hand_size)

    def _one_hand(self, cards: dict[int, int], named: list[int]) -> list[int]:
        """One column of whole hands, or else a column for each card. Names settle a doubt."""
        whole = [column for column, count in cards.items() if count > 1]
        single = [column for column in cards if column not in whole]
        size = self._reader.hand_size
        options = [(whole, 1), (single, size)]
        for columns, wanted in [*(([c for c in columns if c in named], n) for columns, n in options), *options]:
            if len(columns) == wanted:
                return columns
            if len(columns) > wanted:
                raise self._ambiguous(columns)
        return named

    def _players(self, found: list[int], named: list[int]) -> list[int]:
        """Every column of cards or ranges. A bare number after them could be a range or something else."""
        numbers = [column for column in range(self.width) if all(map(str.isdigit, self._cells(column) or ["?"]))]
        doubtful = [c for c in numbers if (c in named or not self._names) and found and c > found[0]]
        partly_named = 0 < len(set(found) & set(named)) < len(found)
        if doubtful or partly_named or any(self.name(c).lower().startswith(_NO_PLAYER) for c in found):
            raise self._ambiguous(sorted({*found, *doubtful}))
        ranges = [c for c in range(self.width) if c not in numbers and self._is_ranges(c)]
        return sorted({*found, *ranges, *filter(self._is_named_player, named)})

    def _is_named_player(self, column: int) -> bool:
        """A column called `player` or `hand` may hold names or numbers instead."""
        is_sure = _SURELY_A_PLAYER.fullmatch(self.name(column).lower())
        return bool(is_sure) or any(map(self._reader.cards_in, self._cells(column)))

    def _is_ranges(self, column: int) -> bool:
        """Whether a column mixes bare numbers with what can only be hands."""
        return all(cell.isdigit() or self._reader.cards_in(cell) for cell in self._cells(column) or ["?"])

    def _ambiguous(self, columns: list[int]) -> InputError:
        return InputError(
            f"it is ambiguous which of the columns {self.listed(columns)} to read; name them with --columns"
        )

    def listed(self, columns: list[int]) -> str:
        return ", ".join(show(self.name(column) or column + 1) for column in columns[:12])
