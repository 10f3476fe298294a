"""A reader's working memory, which it reuses for each lane.

It is one NumPy record, so that the compiler can see that its arrays do not overlap.

A *candidate* is a card that could go face up on this turn. The candidates are each rank in play
as it might be drawn, then the card on the pile, and then each face-down card by its place.

The record's type depends on the number of ranks. So the readers compile separately for games with
jokers, and in either game their loops over the ranks have a constant length.
"""

from typing import Any

import numpy as np

from ....engine.numba_ext.jit import kernel_helper
from ...rules.positions import Numbering, numbering
from ...rules.settings import RANKS, SLOTS, SUITED_RANKS
from ...strategy.winner_tables import LEVELS, PADDED_RANKS

Workspace = Any  # a record of a `workspace_type`

_WITHOUT_JOKERS = numbering(len(SUITED_RANKS))
_WITH_JOKERS = numbering(len(RANKS))


@kernel_helper
def rank_count(work: Workspace) -> int:
    """Return how many ranks are in play, which is also the unknown rank, as a constant."""
    return len(work.reply)


@kernel_helper
def numbering_of(work: Workspace) -> Numbering:
    """Return the numbering of the positions, as constants."""
    return _WITH_JOKERS if rank_count(work) == _WITH_JOKERS.ranks else _WITHOUT_JOKERS


@kernel_helper
def pile_candidate(work: Workspace) -> int:
    """Return the index of the pile's card. The face-down cards follow it."""
    return rank_count(work)


def workspace_type(ranks: int) -> np.dtype[np.void]:
    """Return the type of a `Workspace` for a game with so many ranks."""
    candidates = ranks + 1 + SLOTS
    fields = [
        # By rank. The caller of `best_move` fills the first two.
        ("unseen", np.float64, (ranks + 1,)),  # how many cards the reader has not seen
        ("price", np.float64, (ranks + 1,)),  # the loss from leaving it on the pile
        ("keep_loss", np.float64, (ranks + 1,)),  # the loss if it is drawn and kept
        ("keep_place", np.int64, (ranks,)),  # the best place in which to keep it
        ("reply", np.int64, (ranks,)),  # the code of the best move if it is drawn
        # By candidate.
        ("candidates", np.int64),  # how many there are on this turn
        ("rank", np.int64, (candidates,)),
        ("next_up", np.int64, (candidates,)),  # the face-up multiset that it would make
        ("prospect", np.float64, (candidates,)),  # the expected loss once it is face up
        # By [rank, candidate], on the third turn only.
        ("final_loss", np.float64, (ranks, candidates)),  # if that is the last card
        ("still_unseen", np.float64, (ranks, candidates)),  # on the last turn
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
    ]
    return np.dtype(fields, align=True)
