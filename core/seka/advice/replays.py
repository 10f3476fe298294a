"""The position of a player who is invited to join a replay, from the few facts that they give."""

from collections.abc import Sequence

from ...errors import InputError
from ...inputs.validators import integer_between
from ..rules.hand import UNLIMITED_CHIPS
from ..rules.moves import DECLINE, JOIN, Move
from ..rules.position import Position
from ..rules.settings import MAX_REPLAYED_POT, Rules
from ..solver.replays import after_tie

OptionalNumber = int | str | None  # as the user gave it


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
    """Return the position in which `seat` must answer, under rules that replay ties.

    The `joined` players take the first seats, and the `tied` players the next. Any others before
    `seat` have declined, and those after it have still to answer.
    """
    if pot is None:
        raise InputError("--replay needs the --pot that was tied")
    if players == 2:
        raise InputError(
            "with two players both are in a replay, so nobody is asked to join; give --players"
        )
    tied_count = integer_between(2, players - 1).read("tied", 2 if tied is None else tied)
    joined_count = integer_between(0, players - tied_count - 1).read("joined", joined or 0)
    if seat is None:
        seat = tied_count + joined_count + 1
    own = integer_between(joined_count + 1, players).read("seat", seat) - 1
    chips_in_pot = integer_between(1, MAX_REPLAYED_POT).read("pot", pot)

    other_seats = [other for other in range(joined_count, players) if other != own]
    tied_mask = sum(1 << other for other in other_seats[:tied_count])
    position = after_tie(rules, stacks or [UNLIMITED_CHIPS] * players, tied_mask, chips_in_pot)
    while position.seat != own:
        answer = JOIN if position.seat < joined_count else DECLINE
        if answer not in position.legal:
            raise InputError(
                f"seat {position.seat + 1} has joined, and its stack is less than the buy-in"
            )
        position = position.after(Move(answer))
    return position._replace(steps=())  # the user's history starts with their own answer
