"""Telling the cells of a list that hold a game's cards from those that hold something else."""

from collections.abc import Callable
from typing import NamedTuple

from ..errors import InputError
from .cards import attempted_cards

_ENOUGH = 200  # characters of a cell


class CellReader(NamedTuple):
    """`count(text)` is how many cards a text stands for, and raises InputError if it is something else."""

    count: Callable[[str], int]
    hand_size: int
    several: bool = False  # whether a row may hold more than one hand
    suited: bool = True  # whether every card needs a suit

    def cards_in(self, cell: str) -> int:
        try:
            return self.count(cell[:_ENOUGH])
        except InputError:
            return 0

    def cards_meant(self, cell: str) -> int:
        return self.cards_in(cell) or len(attempted_cards(cell[:_ENOUGH]))

    def is_player(self, cell: str) -> bool:
        """Cards or a range, even with a slip in them."""
        return (
            bool(self.cards_in(cell))
            or sum(len(card.strip("10")) > 1 for card in attempted_cards(cell[:_ENOUGH])) > 1
        )
