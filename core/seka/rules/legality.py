"""Making moves that come from outside, where each must be checked first."""

from collections.abc import Iterator, Mapping
from numbers import Integral
from typing import Any

from ...errors import brief_repr
from ...game.faults import Fault
from . import betting
from .hand import NOBODY, BettingRules, HandState
from .moves import ALL_IN, BLIND, LOOK, MOVE_NAMES, MOVE_NUMBERS, SHOW, SIZED_MOVES, Step
from .position import Position, step
from .seats import has_bit
from .strengths import Strengths

NamedMove = str | tuple[str, int]  # a move's name, or its name and amount
LoggedMove = Mapping[str, Any]  # its entry in a log

_SIZED_NAMES = [MOVE_NAMES[move] for move in SIZED_MOVES]


def apply_checked_moves(
    position: Position, moves: Iterator[NamedMove | LoggedMove], strengths: Strengths
) -> tuple[Position, Strengths]:
    """Take moves until they run out, or the betting or the joining of a replay is over."""
    rules, stakes, hand, steps = (
        position.rules,
        position.betting_rules,
        position.hand.copy(),
        list(position.steps),
    )
    hand.strength = strengths.levels
    for move in moves:
        logged = move if type(move) is dict or isinstance(move, Mapping) else None
        name, amount = _read_logged(logged, hand) if logged else _read(move)
        number = MOVE_NUMBERS.get(name, NOBODY) if isinstance(name, str) else NOBODY
        blind = hand.blind
        if blind and number != BLIND and number != LOOK:
            steps.append(step(hand, stakes, LOOK, 0))
        if (bet := _bet_left(hand, stakes, number, amount)) is None:
            kind = (
                "amount"
                if number != NOBODY and has_bit(betting.legal_moves(hand, stakes), number)
                else "move"
            )
            hand.blind = blind  # as before the look
            legal = Position(rules, stakes, hand).legal_in_words
            told = name if amount is None else (name, amount)
            hint = (
                ". All-in is only for a player who cannot pay in full" if number == ALL_IN else ""
            )
            raise Fault(
                f"{brief_repr(told)} is not legal; seat {hand.seat + 1} may play {legal}{hint}",
                kind,
            )
        if number == SHOW and strengths.unseen and (rival := betting.show_rival(hand)) != NOBODY:
            strengths = strengths.after_show(
                hand.seat, rival, logged.get("loser") if logged else None
            )
            hand.strength = strengths.levels
        steps.append(made := step(hand, stakes, number, bet))
        if logged and (logged.get("paid") != made.paid or "loser" in logged):
            _compare(logged, made)
        if hand.seat == NOBODY:
            break
    return Position(rules, stakes, hand, tuple(steps)), strengths


def _read(move: Any) -> tuple[Any, Any]:
    name, amount = move if isinstance(move, tuple | list) and len(move) == 2 else (move, None)
    return name, int(amount) if isinstance(amount, Integral) else amount


def _read_logged(logged: LoggedMove, hand: HandState) -> tuple[Any, int | None]:
    name, paid, seat = logged.get("move", ""), logged.get("paid"), hand.seat
    if logged.get("seat", seat + 1) != seat + 1:
        fault = "plays out of turn" if type(logged["seat"]) is int else "is not a number"
        raise Fault(
            f"seat {brief_repr(logged['seat'])} {fault}: it is seat {seat + 1}'s move", "turn"
        )
    return name, int(paid) + hand.stake[seat] if name in _SIZED_NAMES and isinstance(
        paid, int | Integral
    ) else None


def _bet_left(hand: HandState, stakes: BettingRules, move: int, amount: Any) -> int | None:
    """None if the move or its amount is not legal, and 0 for a move that takes no amount."""
    if move == NOBODY or not betting.legal_moves(hand, stakes) >> move & 1:
        return None
    if move not in SIZED_MOVES:
        return 0 if amount is None else None
    allowed = range(
        betting.min_amount(hand, stakes, move), betting.max_amount(hand, stakes, move) + 1
    )
    return allowed[0] if amount is None else int(amount) if amount in allowed else None


def _compare(logged: LoggedMove, made: Step) -> None:
    right = made.logged()
    for key, kind in (("paid", "amount"), ("loser", "show")):
        if logged.get(key) not in (None, right.get(key)):
            raise Fault(
                f"seat {right['seat']}'s {right['move']} has {key} {brief_repr(logged[key])}, "
                f"and it should be {right.get(key, 'absent: only a show that the betting goes on after has one')}",
                kind,
            )
