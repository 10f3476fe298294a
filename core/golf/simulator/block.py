"""The variables of LANES Golf hands in play."""

import numpy as np

from ...engine.lanes import block_type
from ..rules.settings import MAX_PLAYERS, SLOTS

_STEPS = SLOTS * MAX_PLAYERS  # a step is one player's turn


def _block(card: type) -> np.dtype[np.void]:
    return block_type(
        # Four cards for each seat, the first discard, then a stock card for each step. The last row is spare.
        cards=(card, 2 * _STEPS + 2),
        ranks=(np.uint8, 2 * _STEPS + 2),
        stock_left=np.uint16,
        stock_place=np.uint16,  # of `drawn`, in a short stock
        # What each seat knows of its cards: `rank * SLOTS + slot`, face-up cards first, each group sorted.
        hand=(np.uint8, MAX_PLAYERS, SLOTS),
        position=np.uint16,
        on_top=np.uint8,  # the code of the move chosen on seeing the pile
        drawn=np.uint8,  # the card that a draw would bring
        on_drawn=np.uint8,  # and the move chosen on seeing it
        leaving=np.uint8,  # the card of `hand` that the move replaces or turns up
        score=(np.int32, MAX_PLAYERS),
        best=np.int32,
        winners=np.uint8,
        # The public history, by step. `top` is the pile before the step; `shown` is the card left face up.
        top=(np.uint8, _STEPS + 1),
        move=(np.uint8, _STEPS),
        slot=(np.uint8, _STEPS),
        shown=(np.uint8, _STEPS),
    )


BLOCK = _block(np.uint8)  # bytes deal twice as fast, and give the same cards
WIDE_BLOCK = _block(np.uint16)  # for more than 256 cards
