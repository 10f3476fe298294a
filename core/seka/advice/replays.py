"""The position of a player who is asked to join a replay, from the few facts that they would give."""

from collections.abc import Sequence

from ...errors import InputError
from ...inputs.validators import integer_between
from ..rules.hand import UNLIMITED_CHIPS
from ..rules.moves import DECLINE, JOIN, Move
from ..rules.position import Position
from ..rules.settings import MAX_REPLAYED_POT, Rules
from ..solver.replays import after_tie

OptionalNumber = int | str | None


def invitation_position(
    rules: Rules,
    players: int,
    stacks: Sequence[int] | None,
    *,
    pot: OptionalNumber,
    tied: OptionalNumber,
    joined: OptionalNumber,
    seat: OptionalNumber,
) -> Position:
    """The rules must replay ties. The first seats are those that have joined, and the tied players come next.

    Any others before `seat` have declined, and those after it have still to answer.
    """
    if pot is None:
        raise InputError("--replay needs the --pot that was tied")
    if players == 2:
        raise InputError(
            "with two players both are in a replay, so nobody is asked to join; give --players"
        )
    ties = integer_between(2, players - 1).read("tied", 2 if tied is None else tied)
    joins = integer_between(0, players - ties - 1).read("joined", joined or 0)
    own = (
        integer_between(joins + 1, players).read("seat", ties + joins + 1 if seat is None else seat)
        - 1
    )
    are_tied = sum([1 << each for each in range(joins, players) if each != own][:ties])
    position = after_tie(
        rules,
        stacks or [UNLIMITED_CHIPS] * players,
        are_tied,
        integer_between(1, MAX_REPLAYED_POT).read("pot", pot),
    )
    while position.seat != own:
        if (move := JOIN if position.seat < joins else DECLINE) not in position.legal:
            raise InputError(
                f"seat {position.seat + 1} has joined, and its stack is less than the buy-in"
            )
        position = position.after(Move(move))
    return position._replace(steps=())
