"""Seka's moves, and the one whole number that stands for a move in every table and tree.

    code = amount << 4 | move

The amount of a bet, raise or open is the bet that it leaves. A strategy may also give LEAST, MOST or ANY, and is
held to what is legal when it moves. The amount of a show is 0 or, once it is known, who went out. Others have none.
"""

from typing import Any, NamedTuple

from .settings import LARGEST_BET

# Released files and checkpoints depend on these numbers.
SHOW, FOLD, BLIND, BET, CALL, RAISE, OPEN, LOOK, ALL_IN, JOIN, DECLINE = range(11)
NAMES = ("show", "fold", "blind", "bet", "call", "raise", "open", "look", "all-in", "join", "decline")
NUMBERS = {name: move for move, name in enumerate(NAMES)}
SIZED = (BET, RAISE, OPEN)
PRICED = (*SIZED, CALL, SHOW)
LEAST, MOST, ANY = 0, LARGEST_BET, LARGEST_BET + 1  # ANY is a uniform choice
ASKER_OUT, RIVAL_OUT = 1, 2

_MOVE_BITS, _RELEASED_BITS = 4, 3
_SIZED = sum(1 << move for move in SIZED)
LISTED = (FOLD, BLIND, BET, CALL, RAISE, OPEN, SHOW, LOOK, ALL_IN, JOIN, DECLINE)


def code(move: Any, amount: Any = LEAST) -> Any:
    """This and the other functions of codes take arrays too."""
    return amount << _MOVE_BITS | move


def move_of(coded: Any) -> Any:
    return coded & (1 << _MOVE_BITS) - 1


def amount_of(coded: Any) -> Any:
    return coded >> _MOVE_BITS


def from_released(coded: Any) -> Any:
    """Files of releases 1.0 and 1.1, and the digests in checkpoints, have three bits for the move."""
    return code(coded & (1 << _RELEASED_BITS) - 1, coded >> _RELEASED_BITS)


def as_released(coded: Any) -> Any:
    return amount_of(coded) << _RELEASED_BITS | move_of(coded)


def is_sized(move: Any) -> Any:
    return _SIZED >> move & 1 != 0


def is_outcome(coded: Any) -> Any:
    """Whether it tells who went out of a show."""
    return (coded == code(SHOW, ASKER_OUT)) | (coded == code(SHOW, RIVAL_OUT))


def listed(moves: int) -> list[int]:
    """The moves of a mask, in the order in which people are shown them."""
    return [move for move in LISTED if moves >> move & 1]


class Move(NamedTuple):
    move: int
    amount: int = 0  # the bet that it leaves; 0 for a move that does not meet the bet

    @property
    def code(self) -> int:
        return int(code(self.move, self.amount * is_sized(self.move)))

    def __str__(self) -> str:
        return f"{NAMES[self.move]}={self.amount}" if self.move in SIZED else NAMES[self.move]


class Step(NamedTuple):
    """A move that has been made."""

    replay: int
    seat: int
    move: int
    paid: int
    bet: int  # after it
    loser: int  # the seat that a show put out, or NOBODY

    @property
    def played(self) -> Move:
        return Move(self.move, self.bet if self.move in PRICED else 0)

    def logged(self) -> dict[str, Any]:
        told = {"seat": self.seat + 1, "move": NAMES[self.move], "paid": self.paid}
        return told if self.loser < 0 else told | {"loser": self.loser + 1}
