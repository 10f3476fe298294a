"""Parsing a history as users write it: `blind call raise=20` or `bet 10, raise 20`.

Looking at the cards is implied. A history may go on through a replay, as in
`... call tie=2,5 join decline deal=AhKh7d bet ...`. It holds no opponent's cards, so it names the
loser of a private show (`show=2`) and the seats of a tie.
"""

import re
from typing import NamedTuple

from ...errors import InputError, brief_repr
from ...inputs.validators import integer_between
from . import betting
from .hand import NOBODY
from .moves import BLIND, LOOK, MOVE_NAMES, MOVE_NUMBERS, SHOW, SIZED_MOVES, Move
from .phases import DEAL, END, SHOWDOWN
from .position import Position
from .seats import bit_count, has_bit, seat_names
from .settings import MAX_BET, Rules

_SEPARATING_COMMA = re.compile(r"(?<!\d),|,(?!\d)")  # one between two digits is inside an amount
# The seats of a tie and the cards of a deal run on up to the next move.
_TIE_OR_DEAL = re.compile(rf"\b(tie|deal)\b ?=?(.*?)(?=\b(?:{'|'.join(MOVE_NAMES)}|tie|deal)\b|$)")
# What stands between a move and its amount in `raise = 20`, `raise 20` and `raise to max`.
_BEFORE_AMOUNT = re.compile(r" ?= ?|(?<=[a-z]) (?:to )?(?=\d|min|max)")


def first_position(rules: Rules, players: int, stacks: tuple[int, ...] | None) -> Position:
    """Return the position at which a history starts. Somebody must have a move there."""
    start = Position.start(rules, players, stacks)
    if start.is_over:
        raise InputError("the antes end the hand, so there is no move to advise on")
    return start


def start_replay_if_due(position: Position) -> Position:
    """Start a replay's betting once everyone has said whether they join it."""
    return position.dealt_again() if position.phase == DEAL else position


class History(NamedTuple):
    """A parsed history."""

    line: list[Position]  # every position, from the start to the end
    deals: dict[int, str]  # by replay, the new cards of the player who wrote the history
    history_text: str  # in a tidy form that reads back the same

    def net(self, seat: int) -> int | None:
        """Return a seat's net chips, or None if the history does not say how its hand ended."""
        end = self.line[-1]
        is_out = not has_bit(end.hand.live | end.hand.invited, seat)
        return end.net[seat] if is_out or end.phase == END else None


def read_history(text: str, start: Position) -> History:
    """Play a written history from `start`. An InputError names the first word that is wrong."""
    line = [start]
    deals: dict[int, str] = {}
    tidy_words = []
    for number, word in enumerate(_words(text), 1):
        position = line[-1]
        subject = f"move {number} of the history, {brief_repr(word)},"
        name, _, argument = word.partition("=")
        if name == "deal":
            replay = position.hand.replay
            is_due = replay and not position.hand.invited and replay not in deals
            if not (is_due and argument):
                raise InputError(
                    f"{subject} must give your new cards, after tie= and everyone's join or decline"
                )
            deals[replay] = argument
        elif name == "tie":
            line[-1] = _after_tie(position, argument, subject)
        else:
            word = _append_move(line, word, subject)
        tidy_words.append(word)
    return History(line, deals, " ".join(tidy_words))


def _append_move(line: list[Position], word: str, subject: str) -> str:
    """Extend `line` by a move and any look that it implies. Return the move in its tidy form.

    `subject` names the word in an error message.
    """
    before = line[-1]
    if before.is_over:
        hint = "; after a tie, name the seats, as in tie=2,5" if before.phase == SHOWDOWN else ""
        raise InputError(f"{subject} comes after the hand has ended{hint}")
    if before.may_blind and word != MOVE_NAMES[BLIND]:
        line.append(before.after_looking)
    move = read_move(word, line[-1])
    if move is None:
        legal = before.legal_in_words.replace("look, ", "")
        raise InputError(f"{subject} is not legal; seat {before.seat + 1} may play {legal}")
    if move.move == SHOW:
        _, _, loser = word.partition("=")
        after = _after_show(line[-1], move, loser, subject)
    else:
        after = line[-1].after(move)
        word = str(move)
    is_uncontested = after.phase == SHOWDOWN and bit_count(after.hand.live) == 1
    if is_uncontested:
        line.append(after.settled(after.hand.strength))
    else:
        line.append(start_replay_if_due(after))
    return word


def _words(text: str) -> list[str]:
    """Split a history into words: each is a name, with any amount, seats or cards after an `=`."""

    def as_one_word(match: re.Match[str]) -> str:
        name, items = match.groups()
        return f"{name}={','.join(items.split())} "

    text = _SEPARATING_COMMA.sub(" ", text.lower())
    text = " ".join(text.split())
    text = re.sub(r"\ball ?in\b", "all-in", text)
    text = _TIE_OR_DEAL.sub(as_one_word, text)
    return _BEFORE_AMOUNT.sub("=", text).split()


def read_move(word: str, position: Position) -> Move | None:
    """Return the move that a word such as `raise=20` names, or None if it is not legal.

    A bet, raise or open with no amount is the smallest.
    """
    name, equals, argument = word.partition("=")
    move = MOVE_NUMBERS.get(name)
    if move is None or move == LOOK or move not in position.legal:
        return None
    least, most = position.amount_range(move)
    if move == SHOW or not equals:
        return Move(move, least)
    if move not in SIZED_MOVES:
        return None
    named_amounts = {"min": least, "max": most}
    try:
        amount = named_amounts.get(argument) or integer_between(1, MAX_BET).convert(argument)
    except ValueError:
        return None
    return Move(move, amount) if least <= amount <= most else None


def _after_show(position: Position, move: Move, loser: str, subject: str) -> Position:
    """Return the position after a show that the seat named `loser` lost.

    The last show ends the betting whoever loses it, so there the loser may be left out.
    """
    hand = position.hand
    rival = betting.show_rival(hand)
    if not loser and rival == NOBODY:
        return position.after(move)
    compared = seat_names(hand.funded if rival == NOBODY else 1 << hand.seat | 1 << rival)
    if loser not in compared:
        options = " or ".join(f"show={name}" for name in compared)
        raise InputError(f"{subject} must name the seat that went out: {options}")
    strength = [1] * hand.players
    strength[int(loser) - 1] = 0
    after = position.after(move, strength)
    return after.settled(strength) if bit_count(hand.live) == 2 else after


def _after_tie(position: Position, seats: str, subject: str) -> Position:
    """Return the position after a showdown in which some seats, such as `2,5`, tied."""
    if position.phase != SHOWDOWN:
        raise InputError(f"{subject} must come straight after the betting has ended in a showdown")
    tied = set(seats.split(","))
    live = seat_names(position.hand.live)
    if len(tied) < 2 or not tied <= set(live):
        raise InputError(
            f"{subject} must name two or more of the seats that were still in: {', '.join(live)}"
        )
    strength = [0] * position.hand.players
    for name in tied:
        strength[int(name) - 1] = 1
    return start_replay_if_due(position.settled(strength))
