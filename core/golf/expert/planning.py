"""How `expert` moves: the least sum of its own expected score and the price of what it leaves on the pile."""

import numpy as np

from ...engine.arrays import Array
from ...engine.jit import helper, i64, u64
from ...engine.lanes import LANES, Block
from ..positions import DOWN_COUNTS, FIRST_POSITION, UNSEEN
from ..rules import DRAW, FLIP, KEEP, REJECT, SLOTS, TAKE
from .model import FIRST_DOWN, FIRST_UP, Model
from .reading import Sight, count_unseen, price_discards

# Counting pays only where all the turns left are valued with the same counts. Before that, it would make a
# card drawn now look different from one drawn later.
COUNTING_FROM = SLOTS - 2


@helper
def plan(sight: Sight, model: Model, spite: float, notes: Block, on_top: Array, replies: Array) -> None:
    """Choose a move on the pile's card, and a reply to each rank that a draw could bring."""
    turn = sight.step // sight.players
    for lane in range(LANES):
        count_unseen(sight, lane, turn >= COUNTING_FROM, notes.unseen)
        price_discards(sight, model, spite, lane, notes.price)
        position, top = i64(sight.position[lane]), sight.top[sight.step, lane]
        on_top[lane] = _choose(model, turn, position, top, notes, replies[:, lane])


@helper
def _choose(model: Model, turn: int, position: int, top: int, notes: Block, replies: Array) -> int:
    up, down = divmod(position, DOWN_COUNTS[turn])
    unseen, price = notes.unseen, notes.price
    left = usual_price = 0.0
    for rank in range(UNSEEN):
        left += unseen[rank]
        usual_price += unseen[rank] * price[rank]
        notes.swap[rank] = np.inf
    taking = turning = np.inf
    take_place = turn_place = 0
    for place in range(SLOTS - turn):
        old = model.down[FIRST_DOWN[turn] + down, place]
        if place and old == model.down[FIRST_DOWN[turn] + down, place - 1]:
            continue
        rest = i64(model.without[FIRST_DOWN[turn] + down, place])
        discard = usual_price / left if old == UNSEEN else price[old]
        turned = 0.0
        for rank in range(UNSEEN):
            value = _prospect(model, turn, up, rest, rank, 1.0, notes)
            turned += value * unseen[rank]
            if value + discard < notes.swap[rank]:
                notes.swap[rank], notes.swap_place[rank] = value + discard, place
        turned = turned / left if old == UNSEEN else _prospect(model, turn, up, rest, i64(old), 0.0, notes)
        if turned < turning:
            turning, turn_place = turned, place
        taken = _prospect(model, turn, up, rest, i64(top), 0.0, notes) + discard
        if taken < taking:
            taking, take_place = taken, place
    drawing = 0.0
    for rank in range(UNSEEN):
        keeping, rejecting = notes.swap[rank], turning + price[rank]
        replies[rank] = KEEP << 2 | notes.swap_place[rank] if keeping < rejecting else REJECT << 2 | turn_place
        drawing += unseen[rank] * min(keeping, rejecting)
    flipping = turning + price[top]
    if drawing / left <= min(taking, flipping) + 1e-9:
        return DRAW << 2
    return TAKE << 2 | take_place if taking < flipping else FLIP << 2 | turn_place


@helper
def _prospect(model: Model, turn: int, up: int, rest: int, rank: int, newly_seen: float, notes: Block) -> float:
    """The expected final score once `rank` is face up and `rest` is left face down."""
    raised = i64(model.raised[FIRST_UP[turn] + up, rank])
    if turn != COUNTING_FROM:
        return float(model.future[u64(FIRST_POSITION[turn + 1] + raised * DOWN_COUNTS[turn + 1] + rest)])
    before = notes.unseen[rank]
    notes.unseen[rank] = max(before - newly_seen, 0.0)
    value = _last_turn(model, raised, rest, notes.unseen, notes.final)
    notes.unseen[rank] = before
    return value


@helper
def _last_turn(model: Model, up: int, last_card: int, unseen: Array, final: Array) -> float:
    left = turning = drawing = offers = facing = 0.0
    for rank in range(UNSEEN):
        final[rank] = model.future[FIRST_POSITION[SLOTS] + model.raised[FIRST_UP[SLOTS - 1] + up, rank]]
        left += unseen[rank]
        turning += unseen[rank] * final[rank]
    turning = turning / left if last_card == UNSEEN else final[last_card]
    for rank in range(UNSEEN):
        drawing += unseen[rank] * min(final[rank], turning)
    drawing /= left
    for rank in range(UNSEEN):
        often = model.last_pile[rank] * unseen[rank]
        offers += often
        facing += often * min(final[rank], drawing)
    return facing / offers
