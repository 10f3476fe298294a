"""Making moves that come from a user or a log, each of which must be checked first."""

from collections.abc import Iterator, Mapping
from numbers import Integral
from typing import Any

from ...errors import brief_repr
from ...game.faults import Fault
from . import betting
from .hand import NOBODY, BettingRules, HandState
from .moves import ALL_IN, BLIND, LOOK, MOVE_NAMES, MOVE_NUMBERS, SHOW, SIZED_MOVES, Step
from .position import Position, make_step
from .strengths import Strengths

NamedMove = str | tuple[str, int]  # a move's name, or its name and amount
LoggedMove = Mapping[str, Any]  # a move's entry in a log

_SIZED_NAMES = [MOVE_NAMES[move] for move in SIZED_MOVES]


def apply_checked_moves(
    position: Position, moves: Iterator[NamedMove | LoggedMove], strengths: Strengths
) -> tuple[Position, Strengths]:
    """Make moves until they run out, or until the betting or the joining of a replay is over.

    Return the new position, and the strengths with whatever private shows have revealed of unseen
    hands. Raise a Fault at the first move that is wrong.
    """
    rules = position.betting_rules
    hand = position.hand.copy()
    hand.strength = strengths.levels
    steps = list(position.steps)
    for entry in moves:
        # The test for a dict is far quicker than that for a Mapping.
        logged = entry if type(entry) is dict or isinstance(entry, Mapping) else None
        name, amount = _read_logged(logged, hand) if logged else _read_named(entry)
        move = MOVE_NUMBERS.get(name) if isinstance(name, str) else None
        blind = hand.blind
        if blind and move != BLIND and move != LOOK:
            steps.append(make_step(hand, rules, LOOK, 0))
        is_legal = move is not None and betting.legal_moves(hand, rules) >> move & 1
        bet = _checked_amount(hand, rules, move, amount) if is_legal else None
        if move is None or bet is None:
            hand.blind = blind  # undo the implied look, so that the message lists the blind too
            message = _refusal(Position(position.rules, rules, hand), name, amount)
            raise Fault(message, "amount" if is_legal else "move")
        if move == SHOW and strengths.unseen:
            strengths = _after_unseen_show(strengths, hand, logged)
            hand.strength = strengths.levels
        step = make_step(hand, rules, move, bet)
        steps.append(step)
        if logged and (logged.get("paid") != step.paid or "loser" in logged):
            _check_logged_result(logged, step)
        if hand.seat == NOBODY:
            break
    return Position(position.rules, rules, hand, tuple(steps)), strengths


def _read_named(move: Any) -> tuple[Any, Any]:
    """Return the name and the amount of a NamedMove. Neither is checked yet."""
    if not (isinstance(move, tuple | list) and len(move) == 2):
        return move, None
    name, amount = move
    return name, int(amount) if isinstance(amount, Integral) else amount


def _read_logged(logged: LoggedMove, hand: HandState) -> tuple[Any, int | None]:
    """Check a logged move's seat. Return its name and, if it is sized, the bet that it leaves."""
    seat = hand.seat + 1
    logged_seat = logged.get("seat", seat)
    if logged_seat != seat:
        problem = "plays out of turn" if type(logged_seat) is int else "is not a number"
        raise Fault(f"seat {brief_repr(logged_seat)} {problem}: it is seat {seat}'s move", "turn")
    name = logged.get("move", "")
    paid = logged.get("paid")
    if name in _SIZED_NAMES and isinstance(paid, int | Integral):
        return name, int(paid) + hand.stake[hand.seat]
    return name, None


def _checked_amount(hand: HandState, rules: BettingRules, move: Any, amount: Any) -> int | None:
    """Return the bet that a legal move leaves, or None if its amount is not legal.

    It is 0 for a move that takes no amount.
    """
    if move not in SIZED_MOVES:
        return 0 if amount is None else None
    least = betting.min_amount(hand, rules, move)
    if amount is None:
        return least
    most = betting.max_amount(hand, rules, move)
    return int(amount) if amount in range(least, most + 1) else None


def _refusal(position: Position, name: Any, amount: Any) -> str:
    """Return the message for an illegal move."""
    move = brief_repr(name if amount is None else (name, amount))
    message = f"{move} is not legal; seat {position.seat + 1} may play {position.legal_in_words}"
    if isinstance(name, str) and name == MOVE_NAMES[ALL_IN]:
        message += ". All-in is only for a player who cannot pay in full"
    return message


def _after_unseen_show(
    strengths: Strengths, hand: HandState, logged: LoggedMove | None
) -> Strengths:
    """Return strengths under which the show about to be made has the loser that the log names."""
    rival = betting.show_rival(hand)
    if rival == NOBODY:
        return strengths
    return strengths.after_show(hand.seat, rival, logged.get("loser") if logged else None)


def _check_logged_result(logged: LoggedMove, step: Step) -> None:
    """Raise a Fault if the log's `paid` or `loser` is not what the rules gave."""
    expected = step.logged()
    for key, kind in (("paid", "amount"), ("loser", "show")):
        if logged.get(key) not in (None, expected.get(key)):
            right = expected.get(key, "absent: only a show that the betting goes on after has one")
            move = f"seat {expected['seat']}'s {expected['move']}"
            message = f"{move} has {key} {brief_repr(logged[key])}, and it should be {right}"
            raise Fault(message, kind)
