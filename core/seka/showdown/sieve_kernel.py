"""The sieve's kernels, which count the hands of each level inside every set of cards.

For one block, a zeta transform (Yates's algorithm) over the low cards gives the counts of all 4,096
sets at once. The innermost loops are branch-free, which is why some multiply or add booleans.

A histogram has a cell for each size of set and count of hands, at `first_cell[size] + count`.
"""

from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array, Scratch
from ...engine.numba_ext.jit import kernel, kernel_helper, u16, u64
from .blocks import LOW_CARDS, Blocks

EQUAL_BITS = 15  # enough for the number of hands at one level
_WEIGHT_BITS = 10  # a set stands for at most 24 * 24 others
_SUBSETS = 1 << LOW_CARDS

_COUNTS_SPACE = Scratch(np.uint16)
_WEIGHT_SPACE = Scratch(np.uint16)
_RECORDS_SPACE = Scratch(np.int64)


class _Workspace(NamedTuple):
    """A kernel's inputs, and the two arrays that it fills for each block."""

    masks: Array  # [hand]: its cards
    count_index: Array  # [hand]: the index in `counts` of its low cards and its level
    levels: int
    first_cell: Array  # [size], and then the number of cells
    low_size: Array  # [subset of the low cards]: how many cards it has
    counts: Array  # [subset * levels + level]: the hands of that level inside the set
    weight: Array  # [subset]: how many sets the set stands for; 0 if it is to be skipped


def _workspace(masks: Array, level: Array, first_cell: Array) -> _Workspace:
    levels = int(level.max()) + 1
    has_card = np.arange(_SUBSETS)[:, None] >> np.arange(LOW_CARDS) & 1
    return _Workspace(
        masks=masks,
        count_index=(masks % _SUBSETS * levels + level).astype(np.uint32),
        levels=levels,
        first_cell=first_cell,
        low_size=has_card.sum(axis=1),
        counts=_COUNTS_SPACE(_SUBSETS * levels),
        weight=_WEIGHT_SPACE(_SUBSETS),
    )


@kernel_helper
def _count(space: _Workspace, blocks: Blocks, block: int) -> int:
    """Fill `counts` and `weight` for one block, and return the size of its outer set."""
    outer = blocks.outer[block]
    counts = space.counts
    weight = space.weight
    size = 0
    for card in range(63):
        size += outer >> card & 1
    max_low_size = len(space.first_cell) - 2 - size

    for low in range(_SUBSETS):
        weight[low] = 0
    for swap_class in range(len(blocks.forbidden)):
        multiplicity = u16(blocks.multiplicity[blocks.family[block], swap_class])
        forbidden = blocks.forbidden[swap_class]
        if multiplicity and not outer & forbidden:
            for low in range(_SUBSETS):
                is_allowed = (low & forbidden == 0) & (space.low_size[low] <= max_low_size)
                weight[low] += multiplicity * is_allowed

    for cell in range(len(counts)):
        counts[cell] = 0
    outside = ~(outer | (_SUBSETS - 1))
    for hand in range(len(space.masks)):
        counts[space.count_index[hand]] += space.masks[hand] & outside == 0
    for card in range(LOW_CARDS):  # each set gains the hands of the same set without this card
        stride = space.levels << card
        for start in range(0, len(counts), 2 * stride):
            _add(counts[start : start + stride], counts[start + stride :])
    return size


@kernel_helper
def _add(source: Array, target: Array) -> None:
    for i in range(len(source)):
        target[i] += source[i]


def tally_levels(masks: Array, level: Array, first_cell: Array, blocks: Blocks) -> Array:
    """Return histograms, indexed [level, cell], of the hands at or below each level in a set.

    `masks` and `level` are indexed by hand.
    """
    space = _workspace(masks, level, first_cell)
    histograms = np.zeros((space.levels, first_cell[-1]), np.int32)
    _tally_levels(space, blocks, histograms)
    return histograms


@kernel
def _tally_levels(space: _Workspace, blocks: Blocks, histograms: Array) -> None:
    for block in range(len(blocks.outer)):
        size = _count(space, blocks, block)
        for low in range(_SUBSETS):
            weight = space.weight[low]
            if weight:
                cell = u64(space.first_cell[size + space.low_size[low]])
                counts = space.counts[low * space.levels :]
                for level in range(space.levels):
                    cell += counts[level]
                    histograms[level, cell] += weight


def tally_contest(
    masks: Array, level: Array, first_cell: Array, blocks: Blocks
) -> tuple[Array, Array, Array]:
    """Return the histograms for random players against a known hand, whose level is 1.

    The first array, indexed [cell, 2], is for one random player. A set is weighted by that
    player's hands at a level, in the cell that counts the hands allowed to the others. In column 0
    the player is unbeaten, and in column 1 beats the others and the known hand.

    The other two are the keys and weights of a sparse histogram for the known hand. A key is
    `cell of the weaker hands << EQUAL_BITS | number of equal hands`.
    """
    random_player = np.zeros((first_cell[-1], 2), np.int64)
    records = _RECORDS_SPACE(len(blocks.outer) * _SUBSETS)
    filled = _tally_contest(_workspace(masks, level, first_cell), blocks, random_player, records)
    records = records[:filled]
    records.sort()
    keys = records >> _WEIGHT_BITS
    weights = records & ((1 << _WEIGHT_BITS) - 1)
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    return random_player, keys[starts], np.add.reduceat(weights, starts)


@kernel
def _tally_contest(space: _Workspace, blocks: Blocks, random_player: Array, records: Array) -> int:
    """Add to `random_player`, pack each set's key and weight into `records`, and count the sets."""
    sets = 0
    for block in range(len(blocks.outer)):
        size = _count(space, blocks, block)
        for low in range(_SUBSETS):
            weight = space.weight[low]
            if weight:
                counts = space.counts[low * space.levels :]
                weaker_cell = space.first_cell[size + space.low_size[low]] + counts[0]
                records[sets] = (weaker_cell << EQUAL_BITS | counts[1]) << _WEIGHT_BITS | weight
                sets += 1
                cell = u64(weaker_cell + counts[1])
                at_level = weight * counts[1]
                for level in range(2, max(space.levels, 2)):
                    at_next_level = weight * counts[level]
                    random_player[cell, 0] += at_level
                    random_player[cell, 1] += at_next_level
                    cell = cell + counts[level]
                    at_level = at_next_level
                random_player[cell, 0] += at_level
    return sets
