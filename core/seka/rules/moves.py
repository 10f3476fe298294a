"""Seka's moves, and the one whole number that stands for a move in every table and tree.

    code = amount << 4 | move

The amount of a bet, raise or open is the bet that it leaves. A strategy may also give LEAST, MOST or ANY, and is
held to what is legal when it moves. The amount of a show is 0 or, once it is known, who went out. Others have none.
"""

from typing import Any, NamedTuple

from .settings import MAX_BET

# Released files and checkpoints depend on these numbers.
SHOW, FOLD, BLIND, BET, CALL, RAISE, OPEN, LOOK, ALL_IN, JOIN, DECLINE = range(11)
MOVE_NAMES = (
    "show",
    "fold",
    "blind",
    "bet",
    "call",
    "raise",
    "open",
    "look",
    "all-in",
    "join",
    "decline",
)
MOVE_NUMBERS = {name: move for move, name in enumerate(MOVE_NAMES)}
SIZED_MOVES = (BET, RAISE, OPEN)
PRICED_MOVES = (*SIZED_MOVES, CALL, SHOW)
MIN_AMOUNT, MAX_AMOUNT, ANY_AMOUNT = 0, MAX_BET, MAX_BET + 1  # ANY is a uniform choice
ASKER_OUT, RIVAL_OUT = 1, 2

_MOVE_BITS, OLD_MOVE_BITS = 4, 3
_SIZED = sum(1 << move for move in SIZED_MOVES)
DISPLAY_ORDER = (FOLD, BLIND, BET, CALL, RAISE, OPEN, SHOW, LOOK, ALL_IN, JOIN, DECLINE)


def move_code(move: Any, amount: Any = MIN_AMOUNT) -> Any:
    """This and the other functions of codes take arrays too."""
    return amount << _MOVE_BITS | move


def move_of(coded: Any) -> Any:
    return coded & (1 << _MOVE_BITS) - 1


def amount_of(coded: Any) -> Any:
    return coded >> _MOVE_BITS


def to_old_code(coded: Any) -> Any:
    return amount_of(coded) << OLD_MOVE_BITS | move_of(coded)


def is_sized(move: Any) -> Any:
    return _SIZED >> move & 1 != 0


def is_show_outcome(coded: Any) -> Any:
    """Whether it tells who went out of a show."""
    return (coded == move_code(SHOW, ASKER_OUT)) | (coded == move_code(SHOW, RIVAL_OUT))


def moves_in_mask(moves: int) -> list[int]:
    """The moves of a mask, in the order in which people are shown them."""
    return [move for move in DISPLAY_ORDER if moves >> move & 1]


class Move(NamedTuple):
    move: int
    amount: int = 0  # the bet that it leaves; 0 for a move that does not meet the bet

    @property
    def code(self) -> int:
        return int(move_code(self.move, self.amount * is_sized(self.move)))

    def __str__(self) -> str:
        return (
            f"{MOVE_NAMES[self.move]}={self.amount}"
            if self.move in SIZED_MOVES
            else MOVE_NAMES[self.move]
        )


class Step(NamedTuple):
    """A move that has been made."""

    replay: int
    seat: int
    move: int
    paid: int
    bet: int  # after it
    loser: int  # the seat that a show put out, or NOBODY

    @property
    def as_move(self) -> Move:
        return Move(self.move, self.bet if self.move in PRICED_MOVES else 0)

    def logged(self) -> dict[str, Any]:
        told = {"seat": self.seat + 1, "move": MOVE_NAMES[self.move], "paid": self.paid}
        return told if self.loser < 0 else told | {"loser": self.loser + 1}
