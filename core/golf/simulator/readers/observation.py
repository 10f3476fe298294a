"""What a reader may know: its own cards and the public history, and what it infers from them.

A block also holds the hidden cards. Readers decide from an `Observation`, which omits those.
"""

from typing import NamedTuple

from ....engine.arrays import Array
from ....engine.lanes import Block
from ....engine.numba_ext.jit import i64, kernel_helper
from ...rules.settings import FLIP, KEEP, SLOTS, TAKE
from ...strategy.expert_tables import LookaheadModel
from .workspace import Workspace, numbering_of, rank_count

# No rank is ever ruled out, because a reshuffle brings back cards that were counted as seen.
_MIN_UNSEEN = 0.001


class TurnContext(NamedTuple):
    """The step to be decided, and the settings that are the same in every lane."""

    players: int
    step: int
    rank_counts: Array  # [rank]: how many cards all the decks hold
    peek: int


class Observation(NamedTuple):
    """A `TurnContext`, and the variables of block.py that the seat to play may see."""

    players: int
    step: int
    rank_counts: Array
    peek: int
    hand: Array  # [card, lane]: of this seat only
    position: Array
    top: Array
    move: Array
    slot: Array
    shown: Array


@kernel_helper
def observation_of(block: Block, context: TurnContext) -> Observation:
    """Return what the seat to play may see of a block."""
    players, step, rank_counts, peek = context
    return Observation(
        players,
        step,
        rank_counts,
        peek,
        block.hand[step % players],
        block.position,
        block.top,
        block.move,
        block.slot,
        block.shown,
    )


@kernel_helper
def count_unseen(seen: Observation, lane: int, whole_table: bool, work: Workspace) -> None:
    """Fill `work.unseen`, counting every card seen or, if not `whole_table`, only the reader's.

    Its spare element absorbs the reader's unknown cards.
    """
    unseen = work.unseen
    for rank in range(rank_count(work)):
        unseen[rank] = seen.rank_counts[rank]
    # With the whole table, the reader's face-up cards are counted from the history instead.
    first_card = seen.step // seen.players if whole_table else 0
    for card in range(first_card, SLOTS):
        unseen[seen.hand[card, lane] // SLOTS] -= 1
    if whole_table:
        unseen[seen.top[0, lane]] -= 1
        for step in range(seen.step):
            # A card that was taken, or left on the pile by a flip, has been counted already.
            # Subtracting the comparison avoids a branch that cannot be predicted.
            move = seen.move[step, lane]
            unseen[seen.shown[step, lane]] -= move != TAKE
            unseen[seen.top[step + 1, lane]] -= move != FLIP
    for rank in range(rank_count(work)):
        unseen[rank] = max(unseen[rank], _MIN_UNSEEN)


@kernel_helper
def read_seat(
    seen: Observation,
    model: LookaheadModel,
    tells: Array | None,
    seat: int,
    lane: int,
    work: Workspace,
) -> tuple[int, int, int]:
    """Return what a seat's turns have revealed, as the indices of the public tables.

    Those are the up row of its face-up cards, 1 if it has taken or kept one of `tells`, and how
    many of the cards that it peeked at are still face down.
    """
    up_row = 0
    has_shown_tell = False
    remembered = seen.peek
    for turn, step in enumerate(range(seat, seen.step, seen.players)):
        shown = seen.shown[step, lane]
        if tells is not None:
            has_shown_tell |= tells[up_row, shown] & (seen.move[step, lane] <= KEEP)
        up_row = numbering_of(work).first_up[turn + 1] + i64(model.next_up[up_row, shown])
        remembered -= seen.slot[step, lane] < seen.peek  # branch-free
    return up_row, i64(has_shown_tell), remembered
