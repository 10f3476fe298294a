"""What a reader may know: its own cards and the public history, and what it infers from them.

A block also holds the hidden cards. Readers decide from an `Observation`, which omits those.
"""

from typing import NamedTuple

import numpy as np

from ....engine.arrays import Array, Scratch
from ....engine.lanes import LANES, Block
from ....engine.numba_ext.jit import i64, kernel, kernel_helper, u64
from ....engine.numba_ext.side_by_side import KernelCall
from ...rules.settings import FLIP, KEEP, SLOTS, TAKE
from ...strategy.expert_tables import LookaheadModel
from .prospects import fast_max
from .workspace import Workspace, rank_count

# No rank is ever ruled out, because a reshuffle brings back cards that were counted as seen.
_MIN_UNSEEN = 0.001

_ROWS_SPACE = Scratch(np.uint32)


class TurnContext(NamedTuple):
    """The step to be decided, and the settings that are the same in every lane."""

    players: int
    step: int
    rank_counts: Array  # [rank]: how many cards all the decks hold
    peek: int

    @property
    def turn(self) -> int:
        """How many turns the seat to play has had."""
        return self.step // self.players

    @property
    def is_last_step(self) -> bool:
        """Whether the hand ends with this move, so that nobody is offered its discard."""
        return self.step + 1 == SLOTS * self.players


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
        unseen[rank] = fast_max(unseen[rank], _MIN_UNSEEN)


def own_positions(blocks: Array, hands: int) -> Array:
    """Return the position of the seat to play, in each of the first `hands` lanes."""
    return blocks["position"].ravel()[:hands]


def read_opponents(
    model: LookaheadModel,
    tells: Array | None,
    blocks: Array,
    hands: int,
    context: TurnContext,
    opponents: int,
) -> Array:
    """Return the public rows of the next so many players to move, as [opponent, hand].

    A public row says what a player's turns have revealed: their face-up cards, whether they have
    taken or kept one of `tells`, and how many of the cards that they peeked at are still face down.
    """
    rows = _ROWS_SPACE(opponents, hands)
    _read_opponents(model.next_up_row, tells, blocks, context, rows)
    return rows


def reading_call(
    model: LookaheadModel, tells: Array | None, blocks: Array, context: TurnContext
) -> KernelCall:
    """Return the call of a kernel that `read_opponents` makes."""
    rows = _ROWS_SPACE(1, 1)
    return KernelCall(_read_opponents, (model.next_up_row, tells, blocks, context, rows))


@kernel
def _read_opponents(
    next_up_row: Array, tells: Array | None, blocks: Array, context: TurnContext, rows: Array
) -> None:
    for first in range(0, rows.shape[1], LANES):
        seen = observation_of(blocks[first // LANES], context)
        for opponent in range(len(rows)):
            seat = (seen.step + 1 + opponent) % seen.players
            turns = (seen.step + seen.players - 1 - seat) // seen.players
            seat_rows = rows[opponent][first : first + LANES]
            for lane in range(len(seat_rows)):
                up_row = u64(0)
                has_shown_tell = False
                remembered = seen.peek
                for turn in range(turns):  # branch-free
                    step = u64(turn * seen.players + seat)
                    shown = seen.shown[step, lane]
                    if tells is not None:
                        has_shown_tell |= tells[up_row, shown] & (seen.move[step, lane] <= KEEP)
                    up_row = u64(next_up_row[up_row, shown])
                    remembered -= seen.slot[step, lane] < seen.peek
                row = i64(up_row)
                if tells is not None:
                    row = 2 * row + has_shown_tell
                seat_rows[lane] = row * (seen.peek + 1) + remembered
