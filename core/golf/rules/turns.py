"""The rules of a turn and of the score, as small functions that run in Python and that a kernel can compile.

Seats, slots and steps count from 0 here. A step is one player's turn, and `face_up` has a bit for each of their slots.
"""

from collections.abc import Sequence
from typing import Any, TypeVar

from .settings import FLIP, KEEP, REJECT, SLOTS, TAKE

Card = TypeVar("Card")  # a letter in `State`, and a number in a kernel


def is_over(step: int, players: int) -> bool:
    return step == SLOTS * players


def is_legal(move: int, slot: int, face_up: int, has_drawn: bool) -> bool:
    """A drawn card is kept or rejected. Without one, the player takes or flips. The slot must be face down."""
    fits = (move == KEEP or move == REJECT) if has_drawn else (move == TAKE or move == FLIP)
    return fits and 0 <= slot < SLOTS and not face_up >> slot & 1


def exchange(move: int, held: Card, offered: Card) -> tuple[Card, Card]:
    """The card that ends face up in the slot, and the one that ends on top of the pile."""
    return (offered, held) if move == TAKE or move == KEEP else (held, offered)


def counts(alike: Any, triples_cancel: bool) -> Any:
    """Whether one card scores, of so many of its rank; the others never do. It takes an array too."""
    return alike == 1 if triples_cancel else alike % 2 == 1


def score(ranks: Sequence[int], values: Sequence[int], triples_cancel: bool) -> int:
    total = 0
    for rank in range(len(values)):
        alike = 0
        for slot in range(SLOTS):
            alike += ranks[slot] == rank
        total += values[rank] * counts(alike, triples_cancel)
    return total
