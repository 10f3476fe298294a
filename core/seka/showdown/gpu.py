"""Sampled showdowns on a GPU, where each thread runs the kernel of sampling_kernel.py."""

import math
from functools import partial
from typing import Any

from ...engine.cuda import atomic_add, local_array, tally_on_gpu, upload
from ...engine.numba_ext.jit import i64, kernel_helper
from ...engine.tally import TallyFunction
from ..rules.settings import HAND_SIZE, MAX_PLAYERS
from .sampling_kernel import BLOCK, SEGMENT, Counts, Dealer, show_down

# A thread's local arrays need constant sizes, so these fit the largest deck and table.
_MAX_HANDS = math.comb(HAND_SIZE * MAX_PLAYERS + 2, HAND_SIZE)
_MAX_SEGMENTS = _MAX_HANDS // SEGMENT + 1
_COUNTS_SHAPE = (MAX_PLAYERS, MAX_PLAYERS + 1)


def equity(dealer: Dealer) -> TallyFunction:
    """Return a function that gives the tallies of `EquitySampler.run`, computed on the GPU."""
    players = len(dealer.first_card)
    shape = (players, players + 1)
    arrays = [("weight", shape), ("square", shape)]
    return partial(tally_on_gpu, _sample, arrays, [(upload(dealer),)])


@kernel_helper
def _sample(first: int, count: int, sums: Any, dealer: Dealer) -> None:
    """Play one thread's samples, and add their weights and squared weights to `sums`.

    A thread's `count` is well below MAX_WEIGHTED_SAMPLES.
    """
    players = len(dealer.first_card)
    has_ranges = len(dealer.ranges.mask) > 0
    weight = local_array(_COUNTS_SHAPE, i64)[:players]
    square = local_array(_COUNTS_SHAPE, i64)[:players]
    for player in range(players):
        for sharers in range(players + 1):
            weight[player, sharers] = 0
            square[player, sharers] = 0
    counts = Counts(weight, square, local_array(1, i64)[:0])
    show_down(dealer, first, count, local_array(1, BLOCK), local_array(_MAX_SEGMENTS, i64), counts)
    squared = square if has_ranges else weight  # with no ranges, every weight is 1
    for player in range(players):
        for sharers in range(players + 1):
            atomic_add(sums[0], (player, sharers), weight[player, sharers])
            atomic_add(sums[1], (player, sharers), squared[player, sharers])
