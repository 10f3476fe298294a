"""From a strategy's table to a legal move. Kernels compile these functions too.

A choice is coded as `amount << MOVE_BITS | move`, and is held to what is legal when it is made.
"""

from ...engine.arrays import Array
from ..rules import betting
from ..rules.hand import Hand, Stakes
from ..rules.moves import ALL_IN, LOOK
from ..rules.seats import has
from ..rules.settings import LARGEST_BET

MOVE_BITS = 3
LEAST, MOST, ANY = 0, LARGEST_BET, LARGEST_BET + 1  # ANY is a uniform choice


def code(move: int, amount: int = LEAST) -> int:
    return amount << MOVE_BITS | move


def legal_move(moves: int, choice: int) -> int:
    """A move that does not fit, for lack of chips or after a bet from outside a tree, becomes staying in."""
    move = choice & (1 << MOVE_BITS) - 1
    return move if has(moves, move) else betting.cheapest_stay(moves)


def legal_amount(hand: Hand, stakes: Stakes, move: int, choice: int) -> int:
    wanted = (choice >> MOVE_BITS) * (move == choice & (1 << MOVE_BITS) - 1)
    return min(max(wanted, betting.least(hand, stakes, move)), betting.most(hand, stakes, move))


def follow(limit: Array, next_row: Array, rows: int, sizes: int, row: int, move: int, bet: int) -> int:
    """The row of a `Translation` after anyone's move."""
    if move == LOOK:
        return row
    if row == rows or move == ALL_IN:
        return rows
    edge = ((row << MOVE_BITS) + move) * sizes
    for _ in range(sizes - 1):
        edge += bet > limit[edge]
    return int(next_row[edge])


def skips_turns(hand: Hand) -> bool:
    """A player with no chips takes no more turns, so that a tree for three or more loses its place."""
    return hand.players > 2 and hand.funded != hand.live
