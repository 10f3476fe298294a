"""From a strategy's choice, or from some bet sizes, to legal moves.

A *choice* is the code that a strategy gives, which need not be legal where it is played. Kernels
compile these functions too, so a list is written into memory that the caller provides.
"""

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
    """Return the choice's move if it is in the mask `moves`, or else the cheapest way to stay in.

    A move can be illegal for lack of chips, or after a bet that the strategy's tree does not have.
    """
    move = int(move_of(choice))
    return move if has_bit(moves, move) else betting.cheapest_stay(moves)


def legal_amount(hand: HandState, rules: BettingRules, move: int, choice: int) -> int:
    """Return the legal amount nearest to the choice's, or the least if `move` replaces its move."""
    wanted: int = amount_of(choice) if move == move_of(choice) else MIN_AMOUNT
    least = betting.min_amount(hand, rules, move)
    most = betting.max_amount(hand, rules, move)
    return min(max(wanted, least), most)


def list_amounts(sizes: Numbers, least: int, most: int, amounts: Numbers) -> int:
    """Write to `amounts` those of some rising sizes that are legal, and return how many they are.

    If none is legal, the move is kept at the legal amount nearest to the last size.
    """
    count = amount = 0
    for size in sizes:
        if size == MIN_AMOUNT:
            amount = least
        elif size == MAX_AMOUNT:
            amount = most
        else:
            amount = size
        if least <= amount <= most and (count == 0 or amount > amounts[count - 1]):
            amounts[count] = amount
            count += 1
    if count == 0:
        amounts[0] = min(max(amount, least), most)
    return max(count, 1)


def list_choice(
    hand: HandState, rules: BettingRules, choice: int, sizes: Numbers, codes: Numbers
) -> int:
    """Write to `codes` the legal moves that a choice stands for, and return how many they are.

    There is just one, unless the amount is ANY_AMOUNT: each legal size is then equally likely.
    """
    move = legal_move(betting.legal_moves(hand, rules), choice)
    count = 1
    if not is_sized(move):
        codes[0] = 0
    elif choice == move_code(move, ANY_AMOUNT):
        least = betting.min_amount(hand, rules, move)
        most = betting.max_amount(hand, rules, move)
        count = list_amounts(sizes, least, most, codes)
    else:
        codes[0] = legal_amount(hand, rules, move, choice)
    for i in range(count):  # so far `codes` holds only the amounts
        codes[i] = move_code(move, codes[i])
    return count


def list_moves(hand: HandState, rules: BettingRules, sizes: Numbers, codes: Numbers) -> int:
    """Write every legal move, at each legal size, to the array `codes`. Return their number."""
    legal = betting.legal_moves(hand, rules)
    count = 0
    for move in DISPLAY_ORDER:
        if has_bit(legal, move):
            count += list_choice(hand, rules, move_code(move, ANY_AMOUNT), sizes, codes[count:])
    return count
