"""Sampled showdowns on a GPU, by the kernel of sampling_kernel.py."""

import math
from functools import partial
from typing import Any

from ...engine.cuda import add, local, tally, upload
from ...engine.jit import helper, i64
from ...engine.tally import Tallier
from ..rules.settings import HAND_SIZE, MOST_PLAYERS
from .sampling_kernel import BLOCK, RUN, Counts, Dealer, show_down

_MOST_RUNS = math.comb(HAND_SIZE * MOST_PLAYERS + 2, HAND_SIZE) // RUN + 1  # of any hand of the largest deck
_COUNTS = (MOST_PLAYERS, MOST_PLAYERS + 1)


def equity(dealer: Dealer) -> Tallier:
    shape = (len(dealer.first_card), len(dealer.first_card) + 1)
    return partial(tally, _sample, [("weight", shape), ("square", shape)], [(upload(dealer),)])


@helper
def _sample(first: int, count: int, sums: Any, dealer: Dealer) -> None:
    """A thread's part of a launch is well below MOST_WEIGHED."""
    players, has_ranges = len(dealer.first_card), len(dealer.ranges.mask) > 0
    weight, square = local(_COUNTS, i64)[:players], local(_COUNTS, i64)[:players]
    for player in range(players):
        for sharers in range(players + 1):
            weight[player, sharers] = square[player, sharers] = 0
    show_down(dealer, first, count, local(1, BLOCK), local(_MOST_RUNS, i64), Counts(weight, square, local(1, i64)[:0]))
    for player in range(players):
        for sharers in range(players + 1):
            add(sums[0], (player, sharers), weight[player, sharers])
            add(sums[1], (player, sharers), (square if has_ranges else weight)[player, sharers])
