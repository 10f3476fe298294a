"""A history as users write it: `blind call raise=20` or `bet 10, raise 20`. Looking is implied.

It may go on through a replay: `... call tie=2,5 join decline deal=AhKh7d bet ...`.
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

# The seats of a tie and the cards of a deal run on up to the next move.
_LISTS = re.compile(rf"\b(tie|deal)\b ?=?(.*?)(?=\b(?:{'|'.join(MOVE_NAMES)}|tie|deal)\b|$)")


def first_position(rules: Rules, players: int, stacks: tuple[int, ...] | None) -> Position:
    """Where a history starts. Somebody must have a move."""
    if (start := Position.start(rules, players, stacks)).is_over:
        raise InputError("the antes end the hand, so there is no move to advise on")
    return start


def start_replay_if_due(position: Position) -> Position:
    """Once everyone has said whether they join a replay, its betting starts."""
    return position.dealt_again() if position.phase == DEAL else position


class History(NamedTuple):
    line: list[Position]  # every position, from the start to the end
    deals: dict[int, str]  # by replay, the new cards of the player who tells it
    history_text: str  # in a tidy form that reads back the same

    def net(self, seat: int) -> int | None:
        """None unless the history says how the hand ended for that seat."""
        end = self.line[-1]
        return (
            end.net[seat]
            if end.phase == END or not has_bit(end.hand.live | end.hand.invited, seat)
            else None
        )


def read_history(text: str, start: Position) -> History:
    line, deals, told = [start], dict[int, str](), list[str]()
    for number, word in enumerate(_words(text), 1):
        before, place = line[-1], f"move {number} of the history, {brief_repr(word)},"
        name, _, written = word.partition("=")
        if name == "deal":
            if (
                not before.hand.replay
                or before.hand.invited
                or before.hand.replay in deals
                or not written
            ):
                raise InputError(
                    f"{place} must give your new cards, after tie= and everyone's join or decline"
                )
            deals[before.hand.replay] = written
        elif name == "tie":
            line[-1] = _after_tie(before, written, place)
        elif before.is_over:
            hint = "; after a tie, name the seats, as in tie=2,5" * (before.phase == SHOWDOWN)
            raise InputError(f"{place} comes after the hand has ended{hint}")
        else:
            line += [before.after_looking] * (before.may_blind and word != MOVE_NAMES[BLIND])
            if (move := read_move(word, line[-1])) is None:
                legal = before.legal_in_words.replace("look, ", "")
                raise InputError(f"{place} is not legal; seat {before.seat + 1} may play {legal}")
            after = (
                _after_show(line[-1], move, written, place)
                if move.move == SHOW
                else line[-1].after(move)
            )
            is_won = after.phase == SHOWDOWN and bit_count(after.hand.live) == 1
            line.append(
                after.settled(after.hand.strength) if is_won else start_replay_if_due(after)
            )
            word = word if move.move == SHOW else str(move)
        told.append(word)
    return History(line, deals, " ".join(told))


def _words(text: str) -> list[str]:
    """Each is a name, with any amount, seats or cards after an `=`."""
    text = " ".join(
        re.sub(r"(?<!\d),|,(?!\d)", " ", text.lower()).split()
    )  # a comma may be inside an amount
    text = re.sub(r"\ball ?in\b", "all-in", text)
    text = _LISTS.sub(lambda found: f"{found[1]}={','.join(found[2].split())} ", text)
    return re.sub(r" ?= ?|(?<=[a-z]) (?:to )?(?=\d|min|max)", "=", text).split()


def read_move(word: str, position: Position) -> Move | None:
    """None if it is not legal. A bet, raise or open with no amount is the smallest."""
    name, equals, written = word.partition("=")
    if (move := MOVE_NUMBERS.get(name, LOOK)) == LOOK or move not in position.legal:
        return None
    least, most = position.amount_range(move)
    if move == SHOW or not equals:
        return Move(move, least)
    try:
        amount = {"min": least, "max": most}.get(written) or integer_between(1, MAX_BET).convert(
            written
        )
    except ValueError:
        return None
    return Move(move, amount) if least <= amount <= most and move in SIZED_MOVES else None


def _after_show(position: Position, move: Move, loser: str, place: str) -> Position:
    """The last show ends the betting whoever loses it, so there the loser may be left out."""
    hand, rival = position.hand, betting.show_rival(position.hand)
    shown = hand.funded if rival == NOBODY else 1 << hand.seat | 1 << rival
    both = {name: int(name) - 1 for name in seat_names(shown)}
    if not loser and rival == NOBODY:
        return position.after(move)
    if loser not in both:
        raise InputError(
            f"{place} must name the seat that went out: {' or '.join(f'show={each}' for each in both)}"
        )
    strength = [int(seat != both[loser]) for seat in range(hand.players)]
    after = position.after(move, strength)
    return after.settled(strength) if bit_count(hand.live) == 2 else after


def _after_tie(position: Position, written: str, place: str) -> Position:
    if position.phase != SHOWDOWN:
        raise InputError(f"{place} must come straight after the betting has ended in a showdown")
    hand, tied = position.hand, set(written.split(","))
    are_in = seat_names(hand.live)
    if len(tied) < 2 or not tied <= set(are_in):
        raise InputError(
            f"{place} must name two or more of the seats that were still in: {', '.join(are_in)}"
        )
    return start_replay_if_due(
        position.settled([int(str(seat + 1) in tied) for seat in range(hand.players)])
    )
