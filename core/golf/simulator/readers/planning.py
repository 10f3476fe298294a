"""How a reader moves: the least sum of its own expected loss and the price of what it leaves on the pile."""

import numpy as np

from ....engine.lanes import Block
from ....engine.numba_ext.jit import i64, kernel_helper
from ...rules.positions import DOWN_COUNTS, UNKNOWN_RANK
from ...rules.settings import DRAW, FLIP, KEEP, REJECT, SLOTS, TAKE
from ...strategy.expert_tables import FIRST_DOWN, LookaheadModel
from ...strategy.winner_tables import LEVELS, PADDED_RANKS
from .prospects import CANDIDATES, FACE_DOWN, ON_PILE, Aim, find_prospects, raise_candidates

# A reader's working for one lane, by rank.
WORKSPACE = np.dtype(
    [
        *((name, np.float64, (UNKNOWN_RANK + 1,)) for name in ("unseen", "price", "swap")),
        *((name, np.int64, (UNKNOWN_RANK,)) for name in ("swap_place", "reply")),
        # And by candidate, as in prospects.py.
        ("candidates", np.int64),
        ("rank", np.int64, (CANDIDATES,)),
        ("raised", np.int64, (CANDIDATES,)),
        ("prospect", np.float64, (CANDIDATES,)),
        ("final", np.float64, (UNKNOWN_RANK, CANDIDATES)),  # the loss if that rank is the last card
        ("counts", np.float64, (UNKNOWN_RANK, CANDIDATES)),  # how many of that rank would be unseen
        # And `winner`'s, as winner.py explains them.
        *((name, np.float32, (LEVELS,)) for name in ("wins", "loss", "ahead", "stake", "threat")),
        *((name, np.float32, (LEVELS,)) for name in ("sharpness", "rival_sharpness")),
        *((name, np.float32, (LEVELS * LEVELS,)) for name in ("we_beat_them", "they_beat_us")),
        ("by_rank", np.float32, (PADDED_RANKS,)),
    ],
    align=True,
)


@kernel_helper
def best_move(
    model: LookaheadModel, aim: Aim | None, turn: int, position: int, top: int, notes: Block
) -> int:
    """The move on the pile's card, given `notes.unseen` and `notes.price`. It notes a `reply` to each draw."""
    up, down = divmod(position, DOWN_COUNTS[turn])
    unseen, price = notes.unseen, notes.price
    left = usual_price = 0.0
    for rank in range(UNKNOWN_RANK):
        left += unseen[rank]
        usual_price += unseen[rank] * price[rank]
        notes.swap[rank] = np.inf
    raise_candidates(model, aim, turn, position, top, notes)
    taking = turning = np.inf
    take_place = turn_place = 0
    for place in range(SLOTS - turn):
        old = model.down[FIRST_DOWN[turn] + down, place]
        if place and old == model.down[FIRST_DOWN[turn] + down, place - 1]:
            continue
        find_prospects(
            model, aim, turn, up, i64(model.without[FIRST_DOWN[turn] + down, place]), notes
        )
        discard = usual_price / left if old == UNKNOWN_RANK else price[old]
        turned = 0.0
        for rank in range(UNKNOWN_RANK):
            value = notes.prospect[rank]
            turned += value * unseen[rank]
            if value + discard < notes.swap[rank]:
                notes.swap[rank], notes.swap_place[rank] = value + discard, place
        turned = turned / left if old == UNKNOWN_RANK else notes.prospect[FACE_DOWN + place]
        if turned < turning:
            turning, turn_place = turned, place
        taken = notes.prospect[ON_PILE] + discard
        if taken < taking:
            taking, take_place = taken, place
    drawing = 0.0
    for rank in range(UNKNOWN_RANK):
        keeping, rejecting = notes.swap[rank], turning + price[rank]
        notes.reply[rank] = (
            KEEP + notes.swap_place[rank] if keeping < rejecting else REJECT + turn_place
        )
        drawing += unseen[rank] * min(keeping, rejecting)
    flipping = turning + price[top]
    if drawing / left <= min(taking, flipping) + 1e-9:
        return DRAW
    return TAKE + take_place if taking < flipping else FLIP + turn_place
