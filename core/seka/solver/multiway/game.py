"""All that the solver knows of a game, so that it can be tested on others than Seka.

A game is a NamedTuple with the methods below, which kernels call through these functions. Its positions are NumPy
records with at least these fields: `seat` (NOBODY at the end), the masks `dealt_in` and `live`, `pot`, `paid` (by
seat), `blind` (not 0 if the seat to move has not seen its cards) and `rival` (NOBODY unless the seat is comparing
cards with that one). A `line` is the positions from the root on.
"""

from typing import Any, Protocol

from ....engine.arrays import Array
from ....engine.numba_ext.jit import kernel_method


class MultiwayGame(Protocol):
    @property
    def root(self) -> Array:
        """An array of one position."""

    @property
    def players(self) -> int: ...

    @property
    def max_moves(self) -> int: ...

    @property
    def max_depth(self) -> int: ...


@kernel_method
def offer(game: Any, at: Any, is_held: bool, moves: Array, chances: Array) -> int:
    """List the `moves`, of which the first is above 0, and return how many there are.

    `chances[move, group]` is how the seat's standing strategy plays. If it `is_held`, it keeps to the moves that
    the game offers; otherwise its own are listed too.
    """
    return int(game.offer(at, is_held, moves, chances))


@kernel_method
def advance(game: Any, line: Array, depth: int, move: int) -> None:
    """Make `line[depth + 1]` the position after a move."""
    game.advance(line, depth, move)


@kernel_method
def prize(game: Any, line: Array, depth: int, seat: int, stronger: int, tied: int) -> int:
    """The chips that a seat takes at the end, if those seats have `stronger` hands and those have `tied` with it."""
    return int(game.prize(line, depth, seat, stronger, tied))


@kernel_method
def capped(game: Any, at: Any, contenders: int) -> int:
    """Those of a pot's contenders who have no part in the next."""
    return int(game.capped(at, contenders))


@kernel_method
def tie_factor(game: Any, at: Any, seat: int, other: int) -> float:
    """How many times half the pot a tie between two is worth to the first."""
    return float(game.tie_factor(at, seat, other))
