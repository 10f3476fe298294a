"""Heads-up, where nothing but the deal is left to chance, the two holdings settle the whole hand.

So every hand is dealt, one example of each pair of holdings is bet out, and the others take its outcome.
"""

from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array, Scratch
from ...engine.dealing import deal, make_keys
from ...engine.jit import helper, kernel, u16
from ...engine.lanes import LANES, look_up
from ..rules.scoring import Ranking
from ..rules.settings import HAND_SIZE
from .block import BLOCK, Outcome, Setup
from .hands import number_hand

WORTH_IT = 8  # hands for each pair of holdings, from which the shortcut saves time

_PAIRS_SPACE = Scratch(np.uint16)
_BLOCK_SPACE = Scratch(BLOCK)


class Sorted(NamedTuple):
    pairs: Array  # [hand]: its pair of holdings
    examples: Array  # [pair]: the number of a hand that was dealt it, if one was


def pays(ranking: Ranking, hands: int) -> bool:
    return hands >= WORTH_IT * len(ranking.holdings) ** 2


def sort_hands(setup: Setup, ranking: Ranking, numbers: Array) -> Sorted:
    holdings = len(ranking.holdings)
    found = Sorted(_PAIRS_SPACE(len(numbers)), np.zeros(holdings**2, np.int64))
    _sort_hands(setup, ranking.holding.astype(np.uint8), holdings, numbers, _BLOCK_SPACE(1), found)
    return found


@kernel
def _sort_hands(setup: Setup, holding: Array, holdings: int, numbers: Array, blocks: Array, found: Sorted) -> None:
    block = blocks[0]
    for first in range(0, len(numbers), LANES):
        make_keys(setup.seed, numbers[first:], block.key)
        deal(block, 0, setup.deck, 2 * HAND_SIZE, block.cards)
        for seat in range(2):
            number_hand(block, setup.gap, seat)
            look_up(holding, block.hand[seat], block.holding[seat])
        pairs, dealt = found.pairs[first : first + LANES], numbers[first:]
        for i in range(len(pairs)):
            pairs[i] = u16(block.holding[0, i] * u16(holdings)) + block.holding[1, i]
        for i in range(len(pairs)):
            found.examples[pairs[i]] = dealt[i]


@kernel
def spread(examples: Outcome, pairs: Array, outcome: Outcome) -> None:
    """Give each hand the outcome of its pair's example."""
    _spread(examples.net, pairs, outcome.net)
    _spread(examples.sharers, pairs, outcome.sharers)
    _spread(examples.fate, pairs, outcome.fate)
    _spread(examples.hands, pairs, outcome.hands)
    _spread(examples.figures, pairs, outcome.figures)


@helper
def _spread(by_pair: Array, pairs: Array, by_hand: Array) -> None:
    for row in range(len(by_hand)):
        table, out = by_pair[row], by_hand[row]
        for i in range(len(pairs)):
            out[i] = table[pairs[i]]
