"""A history as users write it: `blind call raise=20` or `bet 10, raise 20`. Looking is implied."""

import re

from ...errors import InputError, show
from ...inputs.values import whole
from .moves import BLIND, DECLINE, JOIN, LOOK, NAMES, NUMBERS, SHOW, SIZED, Move
from .position import Position
from .seats import count, has
from .settings import LARGEST_BET, Rules
from .stacks import stack_notes


def first_position(rules: Rules, players: int, stacks: tuple[int, ...] | None) -> Position:
    """Where a history starts. Somebody must have a move."""
    if (start := Position.start(rules, players, stacks)).is_over:
        doubts = stack_notes(stacks, "seat", only_doubts=True)
        raise InputError(". ".join(["the antes end the hand, so there is no move to advise on", *doubts]))
    return start


def played_on(position: Position) -> Position:
    """Once everyone has said whether they join a replay, its betting starts."""
    is_ready = position.is_over and position.steps and position.steps[-1].move in (JOIN, DECLINE)
    return position.dealt_again() if is_ready else position


def read_history(text: str, start: Position) -> list[Position]:
    """Every position along the history, from the start to its end."""
    points = [start]
    text = " ".join(re.sub(r"(?<!\d),|,(?!\d)", " ", text.lower()).split())  # a comma may be inside an amount
    text = re.sub(r"\ball ?in\b", "all-in", text)
    for number, word in enumerate(re.sub(r"\s*=\s*|(?<=[a-z]) (?:to )?(?=\d|min|max)", "=", text).split(), 1):
        before, place = points[-1], f"move {number} of the history, {show(word)},"
        if before.is_over:
            raise InputError(f"{place} comes after the hand has ended")
        if before.may_blind and word != NAMES[BLIND]:
            points.append(before.looked)
        if (after := _after(word, points[-1], place)) is None:
            raise InputError(
                f"{place} is not legal; seat {before.seat + 1} may play {before.legal_in_words.replace('look, ', '')}"
            )
        points.append(played_on(after))
    return points


def _after(word: str, position: Position, place: str) -> Position | None:
    """A bet, raise or open with no amount is the smallest."""
    name, equals, written = word.partition("=")
    if (move := NUMBERS.get(name, LOOK)) == LOOK or move not in position.legal:
        return None
    least, most = position.span(move)
    if move == SHOW:
        return _after_show(position, Move(move, least), written, place)
    try:
        amount = {"min": least, "max": most}.get(written) or whole(1, LARGEST_BET).convert(written) if equals else least
    except ValueError:
        return None
    return position.after(Move(move, amount)) if least <= amount <= most and (move in SIZED or not equals) else None


def _after_show(position: Position, move: Move, loser: str, place: str) -> Position:
    ways = [
        position.after(move, [wins * (seat == position.seat) for seat in range(position.hand.players)])
        for wins in (0, 1)
    ]
    by_loser = {str(way.steps[-1].loser + 1): way for way in ways}
    if count(position.hand.funded) == 2:
        by_loser = {str(seat + 1): ways[0] for seat in range(position.hand.players) if has(position.hand.funded, seat)}
        loser = loser or str(position.seat + 1)  # the betting ends, whoever it is
    if loser not in by_loser:
        raise InputError(
            f"{place} must name the seat that went out: {' or '.join(f'show={each}' for each in by_loser)}"
        )
    return by_loser[loser]
