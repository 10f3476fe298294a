"""Seka's moves."""

from typing import Any, NamedTuple

# A strategy's table holds those below 8, in three bits. Released checkpoints depend on their numbers.
SHOW, FOLD, BLIND, BET, CALL, RAISE, OPEN, LOOK, ALL_IN, JOIN, DECLINE = range(11)
NAMES = ("show", "fold", "blind", "bet", "call", "raise", "open", "look", "all-in", "join", "decline")
NUMBERS = {name: move for move, name in enumerate(NAMES)}
SIZED = (BET, RAISE, OPEN)
PRICED = (*SIZED, CALL, SHOW)

_LISTED = (FOLD, BLIND, BET, CALL, RAISE, OPEN, SHOW, LOOK, ALL_IN, JOIN, DECLINE)


def listed(moves: int) -> list[int]:
    """The moves of a mask, in the order in which people are shown them."""
    return [move for move in _LISTED if moves >> move & 1]


class Move(NamedTuple):
    move: int
    amount: int = 0  # the bet that it leaves; 0 for a move that does not meet the bet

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
