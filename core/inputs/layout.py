"""Working out, from its first rows, which columns of a list hold its cards."""

import re
from statistics import median_high

from ..errors import InputError, show, unknown
from .heading import find_heading
from .sheets import ROWS_STUDIED, SheetRow
from .spotting import Reader, names_cards

_NO_PLAYER = ("dead", "seen")
_SURELY_A_PLAYER = re.compile(r"(range|hero|villain)[ _#]*\d*")


class Layout:
    """`card_columns` is empty where each whole line is cards."""

    def __init__(self, rows: list[SheetRow], reader: Reader, columns: str | None) -> None:
        self._reader, self.heading = reader, find_heading(rows, reader)
        self._data, header = rows[self.heading.rows :], self.heading.header
        if not self._data:
            raise InputError("it holds no hands")
        widest = max(len(row.cells) for row in self._data)
        self._names = [cell.strip() for cell in header.cells] if header else []
        self.width = max(len(self._names), min(header.width, widest)) if header else widest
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
            if self._could_be_a_player(row.cell(column)):
                raise self._ambiguous([*self.card_columns, column])

    def name(self, column: int) -> str:
        return self._names[column] if column < len(self._names) else ""

    def _cells(self, column: int) -> list[str]:
        return [cell for row in self._data if (cell := row.cell(column))]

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
        named = [column for column in range(self.width) if names_cards(self.name(column))]
        found = self._players(list(cards), named) if self._reader.several else self._one_hand(cards, named)
        if not found and self._names:
            raise InputError("no column holds cards; name one with --columns")
        crowded = self._reader.several and usual[0] > self._reader.hand_size  # so spaces part players, and commas not
        return [] if crowded and not self._names and len(found) == self.width else found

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
        cells, is_sure = self._cells(column), bool(_SURELY_A_PLAYER.fullmatch(self.name(column).lower()))
        if is_sure and cells and not any(map(self._could_be_a_player, cells)):
            raise InputError(
                f"column {show(self.name(column))} holds {show(cells[0])}, which is no hand or range; "
                "correct it, or name the players' columns with --columns"
            )
        return is_sure or any(map(self._reader.cards_in, cells))

    def _is_ranges(self, column: int) -> bool:
        """Whether a column mixes bare numbers with what can only be hands."""
        return all(map(self._could_be_a_player, self._cells(column) or ["?"]))

    def _could_be_a_player(self, cell: str) -> bool:
        return cell.isdigit() or bool(self._reader.cards_in(cell))

    def _ambiguous(self, columns: list[int]) -> InputError:
        return InputError(
            f"it is ambiguous which of the columns {self.listed(columns)} to read; name them with --columns"
        )

    def listed(self, columns: list[int]) -> str:
        return ", ".join(show(self.name(column) or column + 1) for column in columns[:12])
