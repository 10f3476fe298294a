"""All that the solver knows of a game, so that it can be tested on games other than Seka.

A game is a NamedTuple with the properties of `MultiwayGame`, and with a method for each function
below. Kernels call the methods through these functions.

Its positions are NumPy records with at least these fields:

- `seat`: the seat to move, or NOBODY at the end.
- `dealt_in`, `live`: masks of the seats that were dealt cards, and of those still in.
- `pot`, and `paid` by seat.
- `blind`: not 0 if the seat to move has not seen its cards.
- `rival`: NOBODY, unless the seat is comparing cards with that one in a private show.

A `line` is an array of the positions from the root on, by depth.
"""

from typing import Any, Protocol

from ....engine.arrays import Array
from ....engine.numba_ext.jit import kernel_method


class MultiwayGame(Protocol):
    """The part of a game that Python reads."""

    @property
    def root(self) -> Array:
        """Return an array of one position, at which the game starts."""

    @property
    def players(self) -> int:
        """Return the number of seats."""

    @property
    def max_moves(self) -> int:
        """Return the room that `offer` needs to list the moves of any position."""

    @property
    def max_depth(self) -> int:
        """Return the most moves that can follow the root."""


@kernel_method
def offer(game: Any, position: Any, sizes_only: bool, moves: Array, probabilities: Array) -> int:
    """Write the codes of the `moves`, of which the first is above 0, and return their number.

    Also write `probabilities[move, bucket]`, by the mover's fallback policy. With `sizes_only`,
    that policy's bets are moved to the game's nearest sizes. Otherwise they are listed too.
    """
    return int(game.offer(position, sizes_only, moves, probabilities))


@kernel_method
def advance(game: Any, line: Array, depth: int, move: int) -> None:
    """Make `line[depth + 1]` the position after the move with that code."""
    game.advance(line, depth, move)


@kernel_method
def prize(game: Any, line: Array, depth: int, seat: int, stronger: int, tied: int) -> int:
    """Return the chips that a seat takes at the end.

    `stronger` and `tied` are masks of the seats whose hands beat its own, and equal it.
    """
    return int(game.prize(line, depth, seat, stronger, tied))


@kernel_method
def capped(game: Any, position: Any, contenders: int) -> int:
    """Return the mask of those of a pot's contenders who have no part in the next side pot."""
    return int(game.capped(position, contenders))


@kernel_method
def tie_factor(game: Any, position: Any, seat: int, other: int) -> float:
    """Return what a tie with `other` is worth to `seat`, as a multiple of half the pot."""
    return float(game.tie_factor(position, seat, other))
