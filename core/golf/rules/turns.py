"""The rules of a turn and of the score, as small functions that run in Python and under numba.

`State` is built on them. Seats, slots and steps count from 0 here. A step is one player's turn, so
a hand has `SLOTS * players` steps. A move is TAKE, KEEP, FLIP or REJECT, without a place.
"""

from collections.abc import Sequence
from typing import Any, TypeVar

from .settings import FLIP, KEEP, REJECT, SLOTS, TAKE

Card = TypeVar("Card")  # a letter in `State`, and a number in a kernel


def is_over(step: int, players: int) -> bool:
    """Return whether the hand has ended, after `step` steps."""
    return step == SLOTS * players


def is_legal(move: int, slot: int, face_up: int, has_drawn: bool) -> bool:
    """Return whether a move on a slot is legal. `face_up` has a bit for each of the mover's slots.

    A drawn card is kept or rejected. Without one, the player takes or flips. The slot must be face
    down.
    """
    if has_drawn:
        is_available = move == KEEP or move == REJECT
    else:
        is_available = move == TAKE or move == FLIP
    return is_available and 0 <= slot < SLOTS and not (face_up >> slot) & 1


def exchange(move: int, held: Card, offered: Card) -> tuple[Card, Card]:
    """Return the card that ends face up in the slot, and the one that ends on top of the pile."""
    if move == TAKE or move == KEEP:
        return offered, held
    return held, offered


def rank_scores(count: Any, triples_cancel: bool) -> Any:
    """Return whether a rank that is held `count` times scores, which it does at most once.

    `count` may be an array.
    """
    return count == 1 if triples_cancel else count % 2 == 1


def score(ranks: Sequence[int], values: Sequence[int], triples_cancel: bool) -> int:
    """Return the score of four ranks, given the value of each rank."""
    total = 0
    for rank in range(len(values)):
        count = 0
        for slot in range(SLOTS):
            if ranks[slot] == rank:
                count += 1
        if rank_scores(count, triples_cancel):
            total += values[rank]
    return total
