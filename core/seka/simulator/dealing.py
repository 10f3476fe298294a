"""Dealing a batch of hands, a block of lanes at a time."""

import numpy as np

from ...engine.arrays import Array, Scratch
from ...engine.dealing import deal_lanes, make_keys
from ...engine.lanes import LANES, block_type, copy_lanes
from ...engine.numba_ext.jit import kernel, u8
from ...engine.numba_ext.side_by_side import KernelCall
from ..rules.settings import HAND_SIZE, MAX_PLAYERS
from .buffers import Batch, Setup
from .cards import hand_number

DEALING_BLOCK = block_type(cards=(np.uint8, HAND_SIZE * MAX_PLAYERS + 1))  # with a spare row

_BLOCK_SPACE = Scratch(DEALING_BLOCK)
_KEYS_SPACE = Scratch(np.uint64)


def deal(setup: Setup, batch: Batch, replay: int = 0, with_keys: bool = False) -> Array:
    """Fill in `batch.hands` with the first deal, or with a replay's.

    Return the key of each hand's random stream if `with_keys`, and otherwise an empty array.
    """
    keys = _KEYS_SPACE(len(batch.numbers) if with_keys else 0)
    _deal_blocks(setup, replay, batch.numbers, keys, batch.hands, _BLOCK_SPACE(1))
    return keys


def dealing_call(setup: Setup, batch: Batch) -> KernelCall:
    """Return the call of a kernel that `deal` makes."""
    arguments = (setup, 0, batch.numbers, _KEYS_SPACE(0), batch.hands, _BLOCK_SPACE(1))
    return KernelCall(_deal_blocks, arguments)


@kernel
def _deal_blocks(
    setup: Setup, replay: int, numbers: Array, keys: Array, hands: Array, blocks: Array
) -> None:
    block = blocks[0]
    gap = u8(setup.gap)
    for first in range(0, len(numbers), LANES):
        make_keys(setup.seed, numbers[first:], block.key)
        copy_lanes(block.key, keys[first:])
        deal_lanes(block, replay, setup.deck_size, HAND_SIZE * len(hands), block.cards)
        for seat in range(len(hands)):
            cards = block.cards[HAND_SIZE * seat :]
            dealt = hands[seat][first:]
            for i in range(min(LANES, len(dealt))):
                dealt[i] = hand_number(gap, cards[0, i], cards[1, i], cards[2, i])
