"""Seka's moves, and the *code*: one whole number that stands for a move in every table and tree.

    code = amount << 4 | move

The amount of a bet, raise or open is the bet that it leaves. A strategy may also give MIN_AMOUNT,
MAX_AMOUNT or ANY_AMOUNT, and is held to what is legal when it moves. The amount of a show is 0 or,
once its loser is known, ASKER_OUT or RIVAL_OUT. Other moves have no amount.

The functions of codes take NumPy arrays as well as numbers, and kernels compile them.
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
DISPLAY_ORDER = (FOLD, BLIND, BET, CALL, RAISE, OPEN, SHOW, LOOK, ALL_IN, JOIN, DECLINE)
SIZED_MOVES = (BET, RAISE, OPEN)  # the player chooses the amount
PRICED_MOVES = (*SIZED_MOVES, CALL, SHOW)  # the player meets the bet in full

MIN_AMOUNT = 0
MAX_AMOUNT = MAX_BET
ANY_AMOUNT = MAX_BET + 1  # a uniform choice among the legal amounts
ASKER_OUT = 1
RIVAL_OUT = 2

OLD_MOVE_BITS = 3  # in the codes of older strategy files, and in digests
_MOVE_BITS = 4
_SIZED_MASK = sum(1 << move for move in SIZED_MOVES)


def move_code(move: Any, amount: Any = MIN_AMOUNT) -> Any:
    """Return the code of a move and its amount."""
    return amount << _MOVE_BITS | move


def move_of(code: Any) -> Any:
    """Return the move in a code, without its amount."""
    return code & (1 << _MOVE_BITS) - 1


def amount_of(code: Any) -> Any:
    """Return the amount in a code."""
    return code >> _MOVE_BITS


def to_old_code(code: Any) -> Any:
    """Return a code repacked with OLD_MOVE_BITS for the move."""
    return amount_of(code) << OLD_MOVE_BITS | move_of(code)


def is_sized(move: Any) -> Any:
    """Return whether a move is a bet, raise or open."""
    return _SIZED_MASK >> move & 1 != 0


def is_show_outcome(code: Any) -> Any:
    """Return whether a code says who lost a private show."""
    return (code == move_code(SHOW, ASKER_OUT)) | (code == move_code(SHOW, RIVAL_OUT))


def moves_in_mask(moves: int) -> list[int]:
    """Return the moves of a bit mask, in the order in which people are shown them."""
    return [move for move in DISPLAY_ORDER if moves >> move & 1]


class Move(NamedTuple):
    """A legal move and its amount. It prints as users write it, such as `raise=20`."""

    move: int
    amount: int = 0  # the bet that it leaves; 0 unless it is one of the PRICED_MOVES

    @property
    def code(self) -> int:
        """The move's code, which holds an amount only for a bet, raise or open."""
        amount = self.amount if is_sized(self.move) else 0
        return int(move_code(self.move, amount))

    def __str__(self) -> str:
        name = MOVE_NAMES[self.move]
        return f"{name}={self.amount}" if self.move in SIZED_MOVES else name


class Step(NamedTuple):
    """A move that has been made."""

    replay: int  # 0 in the first deal; a join or decline belongs to the replay that it answers
    seat: int
    move: int
    paid: int
    bet: int  # after the move
    loser: int  # the seat that a private show put out, or NOBODY

    @property
    def as_move(self) -> Move:
        """The move that, made again in the same position, gives this step."""
        return Move(self.move, self.bet if self.move in PRICED_MOVES else 0)

    def logged(self) -> dict[str, Any]:
        """Return the step's entry in a log, where seats count from 1."""
        entry = {"seat": self.seat + 1, "move": MOVE_NAMES[self.move], "paid": self.paid}
        if self.loser >= 0:
            entry["loser"] = self.loser + 1
        return entry
