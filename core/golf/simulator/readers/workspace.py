"""A reader's working memory, which it reuses for each lane.

It is one NumPy record, so that the compiler can see that its arrays do not overlap.

A *candidate* is a card that could go face up on this turn. The candidates are each of the 13 ranks
as it might be drawn, then the card on the pile, and then each face-down card by its place.
"""

from typing import Any

import numpy as np

from ...rules.positions import UNKNOWN_RANK
from ...rules.settings import SLOTS
from ...strategy.winner_tables import LEVELS, PADDED_RANKS

PILE_CANDIDATE = UNKNOWN_RANK
FIRST_DOWN_CANDIDATE = UNKNOWN_RANK + 1
_MAX_CANDIDATES = FIRST_DOWN_CANDIDATE + SLOTS

Workspace = Any  # a record of the type `WORKSPACE`

WORKSPACE = np.dtype(
    [
        # By rank. The caller of `best_move` fills the first two.
        ("unseen", np.float64, (UNKNOWN_RANK + 1,)),  # how many cards the reader has not seen
        ("price", np.float64, (UNKNOWN_RANK + 1,)),  # the loss from leaving it on the pile
        ("keep_loss", np.float64, (UNKNOWN_RANK + 1,)),  # the loss if it is drawn and kept
        ("keep_place", np.int64, (UNKNOWN_RANK,)),  # the best place in which to keep it
        ("reply", np.int64, (UNKNOWN_RANK,)),  # the code of the best move if it is drawn
        # By candidate.
        ("candidates", np.int64),  # how many there are on this turn
        ("rank", np.int64, (_MAX_CANDIDATES,)),
        ("next_up", np.int64, (_MAX_CANDIDATES,)),  # the face-up multiset that it would make
        ("prospect", np.float64, (_MAX_CANDIDATES,)),  # the expected loss once it is face up
        # By [rank, candidate], on the third turn only.
        ("final_loss", np.float64, (UNKNOWN_RANK, _MAX_CANDIDATES)),  # if that is the last card
        ("still_unseen", np.float64, (UNKNOWN_RANK, _MAX_CANDIDATES)),  # on the last turn
        # The rest is for `winner`. By the reader's own level:
        ("wins", np.float32, (LEVELS,)),  # the probability of beating all the opponents so far
        ("loss", np.float32, (LEVELS,)),  # what the reader minimises
        ("ahead", np.float32, (LEVELS,)),  # the probability of beating one opponent
        ("stake", np.float32, (LEVELS,)),  # the probability of that level, times `wins`
        # By the next player's level: how much of the stake they take away by ending there.
        ("threat", np.float32, (LEVELS,)),
        # By the level of each player in a race: `_sharpness` if that player has the highest total.
        ("sharpness", np.float32, (LEVELS,)),
        ("rival_sharpness", np.float32, (LEVELS,)),
        # By [LEVELS * the loser's level + the winner's level]: the probability of that result.
        ("we_beat_them", np.float32, (LEVELS * LEVELS,)),
        ("they_beat_us", np.float32, (LEVELS * LEVELS,)),
        ("by_rank", np.float32, (PADDED_RANKS,)),  # the output of a `weighted_row_sum` over levels
    ],
    align=True,
)
