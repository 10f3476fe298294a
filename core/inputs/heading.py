"""Where a list of hands has its titles and its header.

A row that looks like a hand is never taken for either, so that a mistake in it is reported.
"""

from collections import defaultdict
from typing import NamedTuple

from .sheets import SheetRow
from .spotting import WORD, Reader, names_cards


class Heading(NamedTuple):
    titles: list[SheetRow]
    header: SheetRow | None
    is_guess: bool = False  # the header names no column of cards, so it could be a row gone wrong

    @property
    def rows(self) -> int:
        return len(self.titles) + (self.header is not None)


def find_heading(rows: list[SheetRow], reader: Reader) -> Heading:
    if (named := _named_header(rows, reader)) is not None:
        return Heading(rows[:named], rows[named])
    first = next((index for index, row in enumerate(rows) if _has_cards(row, reader)), 0)
    if first and 1 < min(len(row.cells) for row in rows[first:]) <= len(rows[first - 1].cells):
        return Heading(rows[: first - 1], rows[first - 1], is_guess=True)
    return Heading(rows[:first], None)


def _named_header(rows: list[SheetRow], reader: Reader) -> int | None:
    """The widest row above the first whole hand that names a column of cards."""
    labelled, best = _labelled_columns(rows), None
    for index, row in enumerate(rows):
        if _is_header(row, reader, labelled):
            if best is None or len(row.cells) > len(rows[best].cells) or len(rows[best].cells) == 1:
                best = index
        elif sum(map(reader.cards_in, row.cells)) >= reader.hand_size:
            break
    return best


def _labelled_columns(rows: list[SheetRow]) -> set[int]:
    """Those that run Hand 1, Hand 2... Such cells label rows, and name no column."""
    labels = defaultdict(set)
    for row in rows:
        for column, cell in enumerate(row.cells):
            if _is_numbered(cell) and names_cards(cell):
                labels[column].add(cell.strip().lower())
    return {column for column, found in labels.items() if len(found) > 1}


def _is_numbered(cell: str) -> bool:
    return cell.strip()[-1:].isdigit()


def _is_header(row: SheetRow, reader: Reader, labelled: set[int]) -> bool:
    """It names a column of cards and holds none, though `c2` and `1,2,3,4` would read as some."""
    others = [
        cell.strip()
        for column, cell in enumerate(row.cells)
        if not names_cards(cell) or (column in labelled and _is_numbered(cell))
    ]
    cards = [cell for cell in others if reader.cards_in(cell)]
    counts_slots = "1" in others and cards == [str(slot) for slot in range(2, reader.hand_size + 1)]
    return len(others) < len(row.cells) and (counts_slots or sum(map(reader.cards_in, cards)) <= 1)


def _has_cards(row: SheetRow, reader: Reader) -> bool:
    words = WORD.findall(" ".join(row.cells))
    shaped_like_a_hand = len(words) == reader.hand_size and max(map(len, words)) <= 3
    return sum(map(reader.cards_in, words if shaped_like_a_hand else row.cells)) > (not shaped_like_a_hand)
