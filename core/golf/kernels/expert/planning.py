"""How `expert` moves: the least sum of its own expected score and the price of what it leaves on the pile."""

import numpy as np

from ....engine.arrays import Array
from ....engine.jit import helper, i64
from ....engine.lanes import LANES, Block
from ...rules.positions import DOWN_COUNTS, UNSEEN
from ...rules.settings import DRAW, FLIP, KEEP, REJECT, SLOTS, TAKE
from ...strategy.expert import FIRST_DOWN, Model
from .prospects import COUNTING_FROM, FACE_DOWN, ON_PILE, find_prospects, raise_candidates
from .reading import Sight, count_unseen, price_discards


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
    raise_candidates(model, turn, up, top, model.down[FIRST_DOWN[turn] + down], notes)
    taking = turning = np.inf
    take_place = turn_place = 0
    for place in range(SLOTS - turn):
        old = model.down[FIRST_DOWN[turn] + down, place]
        if place and old == model.down[FIRST_DOWN[turn] + down, place - 1]:
            continue
        find_prospects(model, turn, i64(model.without[FIRST_DOWN[turn] + down, place]), notes)
        discard = usual_price / left if old == UNSEEN else price[old]
        turned = 0.0
        for rank in range(UNSEEN):
            value = notes.prospect[rank]
            turned += value * unseen[rank]
            if value + discard < notes.swap[rank]:
                notes.swap[rank], notes.swap_place[rank] = value + discard, place
        turned = turned / left if old == UNSEEN else notes.prospect[FACE_DOWN + place]
        if turned < turning:
            turning, turn_place = turned, place
        taken = notes.prospect[ON_PILE] + discard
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
