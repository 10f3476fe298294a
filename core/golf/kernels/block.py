"""The variables of LANES Golf hands in play."""

import numpy as np

from ...engine.lanes import block_type
from ..rules.positions import UNSEEN
from ..rules.settings import MOST_PLAYERS, SLOTS
from .expert.prospects import CANDIDATES

_STEPS = SLOTS * MOST_PLAYERS  # a step is one player's turn

BLOCK = block_type(
    # Four cards for each seat, the first discard, then a stock card for each step. The last row is spare.
    cards=(np.uint8, 2 * _STEPS + 2),
    wide_cards=(np.uint16, 2 * _STEPS + 2),
    ranks=(np.uint8, 2 * _STEPS + 2),
    stock_left=np.uint16,
    # What each seat knows of its cards: `rank << 2 | slot`, face-up cards first, each group sorted.
    hand=(np.uint8, MOST_PLAYERS, SLOTS),
    position=np.uint16,
    on_top=np.uint8,  # the code of the move chosen on seeing the pile
    drawn=np.uint8,
    on_drawn=np.uint8,  # and on seeing the drawn card
    leaving=np.uint8,  # the card of `hand` that the move replaces or turns up
    replies=(np.uint8, UNSEEN),  # an expert's move for each rank that it could draw
    score=(np.int32, MOST_PLAYERS),
    best=np.int32,
    winners=np.uint8,
    # The public history, by step. `top` is the pile before the step; `shown` is the card left face up.
    top=(np.uint8, _STEPS + 1),
    move=(np.uint8, _STEPS),
    slot=(np.uint8, _STEPS),
    shown=(np.uint8, _STEPS),
)

# An expert's working for one lane, by rank.
NOTES = np.dtype(
    [
        *((name, np.float64, (UNSEEN + 1,)) for name in ("unseen", "price", "swap")),
        ("swap_place", np.int64, (UNSEEN,)),
        # And by candidate, as in expert/prospects.py.
        ("candidates", np.int64),
        ("raised", np.int64, (CANDIDATES,)),
        ("prospect", np.float64, (CANDIDATES,)),
        ("final", np.float64, (UNSEEN, CANDIDATES)),  # the score if that rank is the last card
        ("counts", np.float64, (UNSEEN, CANDIDATES)),  # how many of that rank would be unseen
    ],
    align=True,
)
