"""The move and the amount that an entry of a written hand names, in a given position."""

from ...errors import InputError
from ...inputs.validators import integer_between
from . import betting
from .entries import Entry
from .moves import (
    ALL_IN,
    BLIND,
    CALL,
    DECLINE,
    FOLD,
    JOIN,
    MOVE_NUMBERS,
    OPEN,
    RAISE,
    SHOW,
    SIZED_MOVES,
    Move,
)
from .position import Position
from .scoring import ranking_of
from .settings import MAX_BET
from .words import ASK_TO_SEE, BY, MAX, MIN

_AMOUNT = integer_between(1, 10**4 * MAX_BET)  # a buy-in or a pot may be far above any bet


def move_meant(meaning: str, position: Position) -> int:
    """Return the move that a word means here, whether or not that move is legal."""
    if meaning == ASK_TO_SEE:
        return SHOW if position.rules.showdown == "pairwise" else OPEN
    move = MOVE_NUMBERS[meaning]
    return DECLINE if move == FOLD and position.hand.invited else move


def seats_that_answered(position: Position) -> set[int]:
    """Return the seats that have moved in the current turn round the table.

    A new one starts with each open or rise of the bet, and when a seat moves again.
    """
    answered: set[int] = set()
    bet = 0
    for step in position.betting_steps:
        if step.bet > bet or step.move == OPEN or step.seat in answered:
            answered.clear()
        answered.add(step.seat)
        bet = step.bet
    return answered


def read_move(entry: Entry, position: Position) -> Move | None:
    """Return the move that an entry names, or None if the move or its amount is not legal.

    A bet, raise or open with no amount is the smallest. Any other move may state its price.
    """
    move = move_meant(entry.meaning, position)
    if move not in position.legal:
        return None
    least, most = position.amount_range(move)
    if not entry.number:
        return Move(move, least)
    amount = read_amount(entry.number)
    if move not in SIZED_MOVES:
        return Move(move, least) if amount in _prices(move, position) else None
    if entry.number in (MIN, MAX):
        return Move(move, least if entry.number == MIN else most)
    if amount is None or (entry.link == BY and move == OPEN):
        return None
    if entry.link == BY and move == RAISE:
        amount += position.hand.bet
    return Move(move, amount) if least <= amount <= most else None


def read_amount(number: str) -> int | None:
    """Return the chips that a number stands for, or None if it is not a whole number of them."""
    try:
        return int(_AMOUNT.convert("".join(number.split())))
    except ValueError:
        return None


def _prices(move: int, position: Position) -> list[int]:
    """Return the numbers that may follow a move that has no choice of amount, its cost first."""
    hand = position.hand
    if move in (CALL, SHOW):
        return [betting.price(hand, position.betting_rules), hand.bet]
    costs = {BLIND: hand.blind, JOIN: hand.buy_in, ALL_IN: hand.chips[hand.seat]}
    return [costs[move]] if move in costs else []


def why_wrong_price(entry: Entry, position: Position) -> str | None:
    """Return what a legal move costs, if the entry states another price for it."""
    move = move_meant(entry.meaning, position)
    prices = _prices(move, position) if move in position.legal else []
    return f"it costs {prices[0]:,}" if prices else None


def refuse_points_as_amount(move: Move, position: Position) -> None:
    """Refuse an open whose bare number may be points, after a word that also means `showed`."""
    is_points = any(
        holding.points == move.amount for holding in ranking_of(position.rules).holdings
    )
    if is_points and move.amount != position.hand.bet:
        raise InputError(f"could give an amount or points; for an amount, write open={move.amount}")
