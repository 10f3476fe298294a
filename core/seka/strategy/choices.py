"""From a strategy's choice, or from some sizes, to legal moves. Kernels compile these functions too."""

from typing import Any

from ..rules import betting
from ..rules.hand import BettingRules, HandState
from ..rules.moves import (
    ANY_AMOUNT,
    DISPLAY_ORDER,
    MAX_AMOUNT,
    MIN_AMOUNT,
    amount_of,
    is_sized,
    move_code,
    move_of,
)
from ..rules.seats import has_bit

Numbers = Any  # a list in Python, and an array in a kernel


def legal_move(moves: int, choice: int) -> int:
    """A move that does not fit, for lack of chips or after a bet from outside a tree, becomes staying in."""
    return int(move_of(choice)) if has_bit(moves, move_of(choice)) else betting.cheapest_stay(moves)


def legal_amount(hand: HandState, stakes: BettingRules, move: int, choice: int) -> int:
    wanted: int = amount_of(choice) * (move == move_of(choice))
    return min(
        max(wanted, betting.min_amount(hand, stakes, move)), betting.max_amount(hand, stakes, move)
    )


def list_amounts(sizes: Numbers, least: int, most: int, amounts: Numbers) -> int:
    """Write those of some rising sizes that are legal, and return how many they are.

    If none is, the move stays in the game at the nearest legal amount.
    """
    listed = amount = 0
    for size in sizes:
        amount = least if size == MIN_AMOUNT else most if size == MAX_AMOUNT else size
        if least <= amount <= most and (listed == 0 or amount > amounts[listed - 1]):
            amounts[listed] = amount
            listed += 1
    if listed == 0:
        amounts[0] = min(max(amount, least), most)
    return max(listed, 1)


def list_choice(
    hand: HandState, stakes: BettingRules, choice: int, sizes: Numbers, codes: Numbers
) -> int:
    """Write the legal moves that a choice stands for, with equal chances, and return how many they are."""
    move, listed = legal_move(betting.legal_moves(hand, stakes), choice), 1
    codes[0] = legal_amount(hand, stakes, move, choice) * is_sized(move)
    if choice == move_code(move, ANY_AMOUNT) and is_sized(move):
        listed = list_amounts(
            sizes,
            betting.min_amount(hand, stakes, move),
            betting.max_amount(hand, stakes, move),
            codes,
        )
    for each in range(listed):
        codes[each] = move_code(move, codes[each])
    return listed


def list_moves(hand: HandState, stakes: BettingRules, sizes: Numbers, codes: Numbers) -> int:
    """Write every legal move, at each of the sizes, and return how many they are."""
    legal, listed = betting.legal_moves(hand, stakes), 0
    for move in DISPLAY_ORDER:
        if has_bit(legal, move):
            listed += list_choice(hand, stakes, move_code(move, ANY_AMOUNT), sizes, codes[listed:])
    return listed
