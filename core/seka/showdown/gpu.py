"""Sampled showdowns on a GPU, by the kernel of sampling_kernel.py."""

import math
from functools import partial
from typing import Any

from ...engine.cuda import atomic_add, local_array, tally_on_gpu, upload
from ...engine.numba_ext.jit import i64, kernel_helper
from ...engine.tally import TallyFunction
from ..rules.settings import HAND_SIZE, MAX_PLAYERS
from .sampling_kernel import BLOCK, RUN, Counts, Dealer, show_down

_MAX_RUNS = (
    math.comb(HAND_SIZE * MAX_PLAYERS + 2, HAND_SIZE) // RUN + 1
)  # of any hand of the largest deck
_COUNTS = (MAX_PLAYERS, MAX_PLAYERS + 1)


def equity(dealer: Dealer) -> TallyFunction:
    shape = (len(dealer.first_card), len(dealer.first_card) + 1)
    return partial(
        tally_on_gpu, _sample, [("weight", shape), ("square", shape)], [(upload(dealer),)]
    )


@kernel_helper
def _sample(first: int, count: int, sums: Any, dealer: Dealer) -> None:
    """A thread's part of a launch is well below MAX_WEIGHED."""
    players, has_ranges = len(dealer.first_card), len(dealer.ranges.mask) > 0
    weight, square = local_array(_COUNTS, i64)[:players], local_array(_COUNTS, i64)[:players]
    for player in range(players):
        for sharers in range(players + 1):
            weight[player, sharers] = square[player, sharers] = 0
    show_down(
        dealer,
        first,
        count,
        local_array(1, BLOCK),
        local_array(_MAX_RUNS, i64),
        Counts(weight, square, local_array(1, i64)[:0]),
    )
    for player in range(players):
        for sharers in range(players + 1):
            atomic_add(sums[0], (player, sharers), weight[player, sharers])
            atomic_add(
                sums[1], (player, sharers), (square if has_ranges else weight)[player, sharers]
            )
