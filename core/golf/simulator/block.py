"""The variables of `LANES` Golf hands in play, as one record (see engine/lanes.py).

Each variable has a last axis for the lane, which the comments leave out. A *step* is one player's
turn, so `turn, seat = divmod(step, players)`, all counted from 0. Move codes are those of
rules/settings.py.
"""

import numpy as np

from ...engine.lanes import block_type
from ..rules.settings import MAX_PLAYERS, SLOTS

_MAX_STEPS = SLOTS * MAX_PLAYERS

# Four cards for each seat, the first discard, and a stock card for each step. Dealing needs one
# spare row.
_CARD_ROWS = SLOTS * MAX_PLAYERS + 1 + _MAX_STEPS + 1


def _block(card_type: type) -> np.dtype[np.void]:
    return block_type(
        # The deal.
        cards=(card_type, _CARD_ROWS),  # [row]: the card's index in the decks
        ranks=(np.uint8, _CARD_ROWS),  # [row]: its rank
        stock_left=np.uint16,  # the cards left in a short stock; 0 if the next draw refills it
        stock_index=np.uint16,  # where `drawn` lies in a short stock
        # [seat, card]: what the seat knows of its cards, each as `rank * SLOTS + slot`. The face-up
        # cards come first and then the face-down ones, each group sorted. A card that the seat does
        # not know has the unknown rank of rules/positions.py.
        hand=(np.uint8, MAX_PLAYERS, SLOTS),
        # The current step.
        position=np.uint16,  # of the seat to move, counted within its turn
        on_top=np.uint8,  # the code of the move chosen on seeing the pile
        drawn=np.uint8,  # the rank that a draw would bring
        on_drawn=np.uint8,  # the code of the move chosen on seeing that rank
        leaving=np.uint8,  # the index in `hand` of the card that the move replaces or turns up
        # The result.
        score=(np.int32, MAX_PLAYERS),  # [seat]
        best=np.int32,  # the lowest score
        winners=np.uint8,  # how many seats have it
        # The public history, by step.
        top=(np.uint8, _MAX_STEPS + 1),  # the rank on the pile before the step
        move=(np.uint8, _MAX_STEPS),  # TAKE, KEEP, FLIP or REJECT
        slot=(np.uint8, _MAX_STEPS),
        shown=(np.uint8, _MAX_STEPS),  # the rank left face up in that slot
    )


BLOCK = _block(np.uint8)  # bytes deal twice as fast, and give the same cards
WIDE_BLOCK = _block(np.uint16)
MAX_NARROW_DECK = 256  # more cards than this need `WIDE_BLOCK`
