"""What a reader expects to lose once a card is face up, for every card that could be, side by side.

The candidates are each rank as it might be drawn, then the card on the pile, then each face-down card.
"""

from typing import Any, NamedTuple

from ....engine.arrays import Array
from ....engine.lanes import Block, select
from ....engine.numba_ext.jit import i64, kernel_helper, u64
from ....engine.numba_ext.weighted_sum import weighted_row_sum
from ...rules.positions import DOWN_COUNTS, FIRST_POSITION, UNKNOWN_RANK
from ...rules.settings import SLOTS
from ...strategy.expert_tables import FIRST_DOWN, FIRST_UP, LookaheadModel
from ...strategy.winner_tables import FIRST_RAISING, LEVELS, PADDED_RANKS

# Counting pays only where all the turns left are valued with the same counts. Before that, it would make a
# card drawn now look different from one drawn later.
COUNTING_FROM = SLOTS - 2

ON_PILE, FACE_DOWN = UNKNOWN_RANK, UNKNOWN_RANK + 1  # places among the candidates
CANDIDATES = FACE_DOWN + SLOTS


class Aim(NamedTuple):
    """With this, the loss is `notes.loss[level]`. `expert` has none, and its loss is its score."""

    level: Array  # [final hand]
    raising: Array  # as in Odds


@kernel_helper
def raise_candidates(
    model: LookaheadModel, aim: Aim | None, turn: int, position: int, top: int, notes: Block
) -> None:
    """The face-up cards that each candidate would make and, for counting, what the last turn would then bring."""
    up, down = divmod(position, DOWN_COUNTS[turn])
    for rank in range(UNKNOWN_RANK):
        notes.rank[rank] = rank
    notes.rank[ON_PILE] = top
    for place in range(SLOTS - turn):  # an unknown card's rank is never read
        notes.rank[FACE_DOWN + place] = min(
            model.down[FIRST_DOWN[turn] + down, place], UNKNOWN_RANK - 1
        )
    notes.candidates = FACE_DOWN + SLOTS - turn
    for each in range(notes.candidates):
        notes.raised[each] = model.raised[FIRST_UP[turn] + up, u64(notes.rank[each])]
    if turn == COUNTING_FROM:
        for each in range(notes.candidates):
            hands = model.raised[FIRST_UP[SLOTS - 1] + i64(notes.raised[each])]
            for rank in range(UNKNOWN_RANK):
                notes.final[rank, each], notes.counts[rank, each] = (
                    _loss(model, aim, hands[rank], notes),
                    notes.unseen[rank],
                )
        for rank in range(UNKNOWN_RANK):
            notes.counts[rank, rank] = max(notes.unseen[rank] - 1, 0.0)


@kernel_helper
def _loss(model: LookaheadModel, aim: Aim | None, hand: int, notes: Block) -> Any:
    if aim is None:
        return model.future[u64(FIRST_POSITION[SLOTS] + hand)]
    return notes.loss[aim.level[u64(hand)]]


@kernel_helper
def find_prospects(
    model: LookaheadModel, aim: Aim | None, turn: int, up: int, rest: int, notes: Block
) -> None:
    """Each candidate's expected loss, with `rest` left face down."""
    if turn == SLOTS - 1:
        for each in range(notes.candidates):
            notes.prospect[each] = _loss(model, aim, notes.raised[each], notes)
    elif turn == COUNTING_FROM:
        _last_turn(model.last_pile, rest, notes)
    elif aim is None:
        for each in range(notes.candidates):
            position = FIRST_POSITION[turn + 1] + notes.raised[each] * DOWN_COUNTS[turn + 1] + rest
            notes.prospect[each] = model.future[u64(position)]
    else:
        weighted_row_sum(
            notes.loss,
            aim.raising[FIRST_RAISING[turn] + up * DOWN_COUNTS[turn + 1] + rest],
            notes.by_rank,
            PADDED_RANKS,
            LEVELS,
        )
        for each in range(notes.candidates):
            notes.prospect[each] = notes.by_rank[u64(notes.rank[each])]


@kernel_helper
def _last_turn(last_pile: Array, last_card: int, notes: Block) -> None:
    for each in range(notes.candidates):
        left = turning = drawing = offers = facing = 0.0
        for rank in range(UNKNOWN_RANK):
            left += notes.counts[rank, each]
            turning += notes.counts[rank, each] * notes.final[rank, each]
        turning = select(
            last_card == UNKNOWN_RANK,
            turning / left,
            notes.final[u64(min(last_card, UNKNOWN_RANK - 1)), each],
        )
        for rank in range(UNKNOWN_RANK):
            drawing += notes.counts[rank, each] * less(notes.final[rank, each], turning)
        drawing /= left
        for rank in range(UNKNOWN_RANK):
            often = last_pile[rank] * notes.counts[rank, each]
            offers += often
            facing += often * less(notes.final[rank, each], drawing)
        notes.prospect[each] = facing / offers


@kernel_helper
def less(one: Any, other: Any) -> Any:
    """This and `more` stand in for `min` and `max`, which spend time on NaNs."""
    return one if one < other else other


@kernel_helper
def more(one: Any, other: Any) -> Any:
    return one if one > other else other
