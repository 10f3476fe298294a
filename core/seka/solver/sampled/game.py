"""All that the solver knows of a game, so that it can be tested on others than Seka.

A game is a NamedTuple with the methods below, which kernels call through these functions. Its positions are NumPy
records with at least these fields: `seat` (NOBODY at the end), `live` (a mask of the seats still in), `paid` (by
seat) and `blind` (not 0 if the seat to move has not seen its cards). A `line` is the positions from the root on.
"""

from typing import Any, Protocol

from ....engine.arrays import Array
from ....engine.jit import method


class Game(Protocol):
    @property
    def root(self) -> Array:
        """An array of one position."""

    @property
    def players(self) -> int: ...

    @property
    def most_moves(self) -> int: ...

    @property
    def longest_line(self) -> int: ...


@method
def offer(game: Any, at: Any, is_held: bool, groups: Array, moves: Array, chances: Array) -> int:
    """List the `moves`, which are above 0, and return how many there are.

    `chances[move, k]` is how the game's standing strategy plays `groups[k]`. If it `is_held`, it keeps to the moves
    that the game offers; otherwise its own are listed too.
    """
    return int(game.offer(at, is_held, groups, moves, chances))


@method
def advance(game: Any, line: Array, depth: int, move: int) -> None:
    """Make `line[depth + 1]` the position after a move."""
    game.advance(line, depth, move)


@method
def prize(game: Any, line: Array, depth: int, seat: int, winners: int) -> int:
    """The chips that a seat takes at the end, if the best hands are those of `winners`."""
    return int(game.prize(line, depth, seat, winners))
