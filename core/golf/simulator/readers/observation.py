"""What a player reads from the table: the cards still unseen, and what the others show."""

from typing import NamedTuple

from ....engine.arrays import Array
from ....engine.lanes import Block
from ....engine.numba_ext.jit import i64, kernel_helper
from ...rules.positions import UNKNOWN_RANK
from ...rules.settings import FLIP, KEEP, SLOTS, TAKE
from ...strategy.expert_tables import FIRST_UP, LookaheadModel

_NEVER_QUITE_NONE = 0.001  # a reshuffle brings back cards that were counted out


class TurnContext(NamedTuple):
    """The step to be decided, and what is the same in every lane."""

    players: int
    step: int
    copies: int  # of each rank
    peek: int


class Observation(NamedTuple):
    """All that a reader is handed: its own hand and the public history, as lane variables of block.py."""

    players: int
    step: int
    copies: int
    peek: int
    hand: Array
    position: Array
    top: Array
    move: Array
    slot: Array
    shown: Array


@kernel_helper
def observation_of(block: Block, moment: TurnContext) -> Observation:
    players, step, copies, peek = moment
    hand = block.hand[step % players]
    return Observation(
        players,
        step,
        copies,
        peek,
        hand,
        block.position,
        block.top,
        block.move,
        block.slot,
        block.shown,
    )


@kernel_helper
def count_unseen(sight: Observation, lane: int, whole_table: bool, unseen: Array) -> None:
    """How many of each rank are unseen, going by the whole table or by the player's own cards alone."""
    for rank in range(UNKNOWN_RANK):
        unseen[rank] = sight.copies
    for card in range(sight.step // sight.players if whole_table else 0, SLOTS):
        unseen[sight.hand[card, lane] // SLOTS] -= 1
    if whole_table:
        unseen[sight.top[0, lane]] -= 1
        for step in range(sight.step):
            move = sight.move[step, lane]
            unseen[sight.shown[step, lane]] -= move != TAKE
            unseen[sight.top[step + 1, lane]] -= move != FLIP
    for rank in range(UNKNOWN_RANK):
        unseen[rank] = max(unseen[rank], _NEVER_QUITE_NONE)


@kernel_helper
def read_seat(
    sight: Observation, model: LookaheadModel, tells: Array | None, seat: int, lane: int
) -> tuple[int, int, int]:
    """What a player shows: the row of their face-up cards, whether they chose one of `tells`, and how many cards
    that they peeked at are still face down."""
    row, told, remembered = 0, False, sight.peek
    for turn, step in enumerate(range(seat, sight.step, sight.players)):
        if tells is not None:
            told |= tells[row, sight.shown[step, lane]] & (sight.move[step, lane] <= KEEP)
        row = FIRST_UP[turn + 1] + i64(model.raised[row, sight.shown[step, lane]])
        remembered -= sight.slot[step, lane] < sight.peek
    return row, i64(told), remembered
