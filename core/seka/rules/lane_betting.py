"""The rules of betting. The kernel compiles these same functions, and the solver calls them as they are.

`late` means after the last round in which players may raise.
"""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from .settings import LARGEST_BET, Rules

NO_MOVE, FOLD, BLIND, BET, CALL, RAISE, OPEN, LOOK = range(8)
MOVES = ("", "fold", "blind", "bet", "call", "raise", "open", "look")
SIZED_MOVES = (BET, RAISE, OPEN)

# A move's code is `amount << MOVE_BITS | move`. The amount is a wish, held to what is legal at the time.
MOVE_BITS = 3
LEAST, MOST, ANY = 0, LARGEST_BET, LARGEST_BET + 1


def code(move: int, amount: int = LEAST) -> int:
    return amount << MOVE_BITS | move


def legal_moves(has_bet: bool, round_: int, late: bool, open_stands: bool, can_double: bool) -> list[int]:
    """The moves of a player who has looked. Rounds count from 1."""
    allowed = {
        FOLD: True,
        BET: not has_bet,
        CALL: has_bet and (open_stands or not late),
        RAISE: has_bet and can_double and not late,
        OPEN: round_ > 1 and not open_stands,
    }
    return [move for move, is_allowed in allowed.items() if is_allowed]


def least_amount(move: Any, bet: Any, ante: Any) -> Any:
    return max(np.int32(bet + bet) if move == RAISE else bet, ante)


def most_amount(move: Any, bet: Any, max_bet: Any, late: Any) -> Any:
    return bet if (move == CALL) | late else max_bet


def blind_costs(rules: Rules, players: int) -> list[int]:
    """What a blind costs in each seat if all before were blind too, or 0 where none is allowed."""
    costs, cost = [], -(-rules.ante // 2)
    for _ in range(players):
        costs.append(cost if rules.blinds and 2 * cost <= rules.largest_bet else 0)
        cost = -(-3 * cost // 2)
    return costs


class Part(NamedTuple):
    """An exact share of a pot."""

    numerator: int
    denominator: int

    @classmethod
    def of(cls, decimal: object, whole: int = 1) -> "Part":
        return cls(*(Fraction(str(decimal)) / whole).as_integer_ratio())


class House(NamedTuple):
    share: Part
    cap: int

    @classmethod
    def of(cls, rules: Rules) -> "House":
        return cls(Part.of(rules.rake_percent, 100), 2**62 if rules.rake_cap is None else rules.rake_cap)


def rake(house: House, pot: Any, uncalled: Any) -> Any:
    """`uncalled` is the last payment if its maker won because all the others folded, and otherwise 0."""
    return min((pot - uncalled) * house.share.numerator // house.share.denominator, house.cap)


def buy_in_price(buy_in: Part, pot: Any) -> Any:
    return -(-pot * buy_in.numerator // buy_in.denominator)


def split(pot: Any, winners: Any) -> tuple[Any, Any]:
    """What each winner takes, and the odd chips, which go one each to the earliest of their seats."""
    # In floating point, which is exact at these sizes: processors have no vector integer division.
    each = np.int32(np.float64(pot) / np.float64(winners))
    return each, np.int32(pot - each * winners)
