"""Spotting the cells of a list that hold cards, and those that name a column of them."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ..errors import InputError

_CARD_COLUMN = re.compile(r"(cards?|hands?|dealt|match-?ups?|c|slot|player|range|hero|villain|opponent)[ _#]*\d*")
_NUMBERED_LABEL = re.compile(r"\s*[^\W\d]{3,} +\d+\s*")  # such as Round 2
WORD = re.compile(r"[^\s,;]+")
_MISTYPED_HAND = re.compile(r"(?:\w\w){3}|\w{7,9}")
_LATIN = str.maketrans("АТКСасЈј", "ATKCacJj")  # only to recognise cards: reading them refuses these letters


class Reader(NamedTuple):
    """`count(text)` is how many cards a text stands for, and raises InputError if it is something else."""

    count: Callable[[str], int]
    hand_size: int
    several: bool = False  # whether a row may hold more than one hand

    def cards_in(self, cell: str) -> int:
        """How many cards a cell holds, forgiving a slip; 0 if it is mostly something else."""
        counts = [self._cards_in_word(word) for word in WORD.findall(cell.translate(_LATIN))[:60]]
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


def names_cards(name: str) -> bool:
    return bool(_CARD_COLUMN.fullmatch(name.strip().lower()))
