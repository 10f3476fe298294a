"""From a strategy's choice, or from some sizes, to legal moves. Kernels compile these functions too."""

from typing import Any

from ..rules import betting
from ..rules.hand import Hand, Stakes
from ..rules.moves import ANY, LEAST, LISTED, MOST, amount_of, code, is_sized, move_of
from ..rules.seats import has

Numbers = Any  # a list in Python, and an array in a kernel


def legal_move(moves: int, choice: int) -> int:
    """A move that does not fit, for lack of chips or after a bet from outside a tree, becomes staying in."""
    return int(move_of(choice)) if has(moves, move_of(choice)) else betting.cheapest_stay(moves)


def legal_amount(hand: Hand, stakes: Stakes, move: int, choice: int) -> int:
    wanted: int = amount_of(choice) * (move == move_of(choice))
    return min(max(wanted, betting.least(hand, stakes, move)), betting.most(hand, stakes, move))


def list_amounts(sizes: Numbers, least: int, most: int, amounts: Numbers) -> int:
    """Write those of some rising sizes that are legal, and return how many they are.

    If none is, the move stays in the game at the nearest legal amount.
    """
    listed = amount = 0
    for size in sizes:
        amount = least if size == LEAST else most if size == MOST else size
        if least <= amount <= most and (listed == 0 or amount > amounts[listed - 1]):
            amounts[listed] = amount
            listed += 1
    if listed == 0:
        amounts[0] = min(max(amount, least), most)
    return max(listed, 1)


def list_choice(hand: Hand, stakes: Stakes, choice: int, sizes: Numbers, codes: Numbers) -> int:
    """Write the legal moves that a choice stands for, with equal chances, and return how many they are."""
    move, listed = legal_move(betting.legal(hand, stakes), choice), 1
    codes[0] = legal_amount(hand, stakes, move, choice) * is_sized(move)
    if choice == code(move, ANY) and is_sized(move):
        listed = list_amounts(sizes, betting.least(hand, stakes, move), betting.most(hand, stakes, move), codes)
    for each in range(listed):
        codes[each] = code(move, codes[each])
    return listed


def list_moves(hand: Hand, stakes: Stakes, sizes: Numbers, codes: Numbers) -> int:
    """Write every legal move, at each of the sizes, and return how many they are."""
    legal, listed = betting.legal(hand, stakes), 0
    for move in LISTED:
        if has(legal, move):
            listed += list_choice(hand, stakes, code(move, ANY), sizes, codes[listed:])
    return listed
