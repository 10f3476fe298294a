"""What `expert` expects to score once a card is face up, for every card that could be, side by side.

The candidates are each rank as it might be drawn, then the card on the pile, then each face-down card.
"""

from ....engine.arrays import Array
from ....engine.jit import helper, i64, u64
from ....engine.lanes import Block, pick
from ...rules.positions import DOWN_COUNTS, FIRST_POSITION, UNSEEN
from ...rules.settings import SLOTS
from ...strategy.expert import FIRST_UP, Model

# Counting pays only where all the turns left are valued with the same counts. Before that, it would make a
# card drawn now look different from one drawn later.
COUNTING_FROM = SLOTS - 2

ON_PILE, FACE_DOWN = UNSEEN, UNSEEN + 1  # places among the candidates
CANDIDATES = FACE_DOWN + SLOTS


@helper
def raise_candidates(model: Model, turn: int, up: int, top: int, down: Array, notes: Block) -> None:
    """The face-up cards that each candidate would make and, for counting, what the last turn would then bring."""
    raised = model.raised[FIRST_UP[turn] + up]
    for rank in range(UNSEEN):
        notes.raised[rank] = raised[rank]
    notes.raised[ON_PILE] = raised[top]
    for place in range(SLOTS - turn):
        notes.raised[FACE_DOWN + place] = raised[min(down[place], UNSEEN - 1)]  # an unknown card's is never read
    notes.candidates = FACE_DOWN + SLOTS - turn
    if turn == COUNTING_FROM:
        scores = model.future[FIRST_POSITION[SLOTS] :]
        for each in range(notes.candidates):
            hands = model.raised[FIRST_UP[SLOTS - 1] + i64(notes.raised[each])]
            for rank in range(UNSEEN):
                notes.final[rank, each], notes.counts[rank, each] = scores[hands[rank]], notes.unseen[rank]
        for rank in range(UNSEEN):
            notes.counts[rank, rank] = max(notes.unseen[rank] - 1, 0.0)


@helper
def find_prospects(model: Model, turn: int, rest: int, notes: Block) -> None:
    """Each candidate's expected final score, with `rest` left face down."""
    if turn == COUNTING_FROM:
        _last_turn(model.last_pile, rest, notes)
        return
    for each in range(notes.candidates):
        position = FIRST_POSITION[turn + 1] + notes.raised[each] * DOWN_COUNTS[turn + 1] + rest
        notes.prospect[each] = model.future[u64(position)]


@helper
def _last_turn(last_pile: Array, last_card: int, notes: Block) -> None:
    for each in range(notes.candidates):
        left = turning = drawing = offers = facing = 0.0
        for rank in range(UNSEEN):
            left += notes.counts[rank, each]
            turning += notes.counts[rank, each] * notes.final[rank, each]
        turning = pick(last_card == UNSEEN, turning / left, notes.final[u64(min(last_card, UNSEEN - 1)), each])
        for rank in range(UNSEEN):
            drawing += notes.counts[rank, each] * _less(notes.final[rank, each], turning)
        drawing /= left
        for rank in range(UNSEEN):
            often = last_pile[rank] * notes.counts[rank, each]
            offers += often
            facing += often * _less(notes.final[rank, each], drawing)
        notes.prospect[each] = facing / offers


@helper
def _less(one: float, other: float) -> float:
    """`min` spends time on NaNs."""
    return one if one < other else other
