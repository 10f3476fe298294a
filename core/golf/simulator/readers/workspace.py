"""The working memory of a reader's search, which it reuses for each lane.

It is one NumPy record, so that the compiler can see that its arrays do not overlap.

A *candidate* is a card that could go face up on this turn. The candidates are each rank in play
as it might be drawn. On the third turn it matters whether a card was among the unseen ones, so the
card on the pile follows them, and then each face-down card by its place.

The record's type depends on the number of ranks. So the search compiles separately for games with
jokers, and in either game its loops over the ranks have a constant length.
"""

from typing import Any

import numpy as np

from ....engine.numba_ext.jit import kernel_helper
from ...strategy.winner_tables import PADDED_RANKS

Workspace = Any  # a record of a `workspace_type`


@kernel_helper
def rank_count(work: Workspace) -> int:
    """Return how many ranks are in play, which is also the unknown rank, as a constant."""
    return len(work.keep_loss)


def workspace_type(ranks: int) -> np.dtype[np.void]:
    """Return the type of a `Workspace` for a game with so many ranks."""
    candidates = ranks + 3  # with the pile's card and the third turn's two face-down cards
    fields = [
        # By [rank, candidate], on the third turn only: the loss if that rank is the last card. The
        # spare row is read for an unknown card, and then ignored.
        ("final_loss", np.float64, (ranks + 1, candidates)),
        ("prospect", np.float64, (candidates,)),  # the expected loss once that card is face up
        # By rank. The spare element stands for an unknown card.
        ("unseen", np.float64, (ranks + 1,)),  # how many cards the reader has not seen
        ("price", np.float64, (ranks + 1,)),  # the loss from leaving it on the pile
        ("keep_loss", np.float64, (ranks,)),  # the loss if it is drawn and kept
        ("by_rank", np.float32, (PADDED_RANKS,)),  # the output of a `weighted_row_sum` over levels
    ]
    return np.dtype(fields, align=True)
