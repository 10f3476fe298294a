"""`expert`, whose loss is its own score.

The price of a discard is `spite` times what that card takes off the next player's expected score,
going by their face-up cards and by how many cards they still remember.
"""

import numpy as np

from ....engine.arrays import Array
from ....engine.numba_ext.side_by_side import KernelCall
from ...strategy.expert_tables import ExpertPolicy
from .observation import TurnContext, read_opponents, reading_call
from .planning import choose_moves, search_call


def decide(expert: ExpertPolicy, blocks: Array, hands: int, context: TurnContext) -> None:
    """Fill `on_top` and `on_drawn` in the first `hands` lanes of the blocks."""
    model = expert.model
    if expert.spite and not context.is_last_step:
        (next_player,) = read_opponents(model, None, blocks, hands, context, opponents=1)
        prices = expert.public_expected_score.take(next_player, axis=0)
        prices *= -expert.spite
    else:
        prices = np.zeros((hands, len(context.rank_counts)))
    choose_moves(model, None, prices, blocks, context)


def kernel_calls(expert: ExpertPolicy, blocks: Array, context: TurnContext) -> list[KernelCall]:
    """Return the calls of kernels that `decide` makes."""
    prices = np.zeros((1, len(context.rank_counts)))
    return [
        reading_call(expert.model, None, blocks, context),
        search_call(expert.model, None, prices, blocks, context),
    ]
