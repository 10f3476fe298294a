"""Distinguishing the cells that hold a game's cards from those that hold something else."""

from collections.abc import Callable
from typing import NamedTuple

from ..errors import InputError
from .cards import attempted_cards

_CHARACTERS_READ = 200  # of a cell, which keeps a refusal quick


class CellReader(NamedTuple):
    """What a command expects to find in the cells of a list of hands.

    `count(text)` returns how many cards a text stands for, or raises InputError if it is not cards.
    """

    count: Callable[[str], int]
    hand_size: int
    several: bool = False  # whether a row may hold more than one hand
    suited: bool = True  # whether every card needs a suit

    def cards_in(self, cell: str) -> int:
        """Return how many cards a cell holds, or 0 if it is not valid cards."""
        try:
            return self.count(cell[:_CHARACTERS_READ])
        except InputError:
            return 0

    def cards_meant(self, cell: str) -> int:
        """Return how many cards a cell seems meant to hold, even if some are mistyped."""
        return self.cards_in(cell) or len(attempted_cards(cell[:_CHARACTERS_READ]))

    def is_player(self, cell: str) -> bool:
        """Return whether a cell holds a player's cards or range, even with a typo."""
        if self.cards_in(cell):
            return True
        attempts = attempted_cards(cell[:_CHARACTERS_READ])
        with_suits = [card for card in attempts if len(card.strip("10")) > 1]
        return len(with_suits) > 1
