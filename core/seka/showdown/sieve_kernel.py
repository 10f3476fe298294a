"""Counting the hands of each level inside every set of cards of a sieve.

A histogram has a cell for each (size of set, count of hands); `first_cell[size]` is where a size starts.
"""

from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array, Scratch
from ...engine.numba_ext.jit import kernel, kernel_helper, u16, u64
from .blocks import LOW_CARDS, Blocks

EQUAL_BITS = 15
_WEIGHT_BITS = 10  # a set stands for at most 24 * 24 others
_SUBSETS = 1 << LOW_CARDS

_COUNTS_SPACE = Scratch(np.uint16)
_WEIGHT_SPACE = Scratch(np.uint16)
_FOUND_SPACE = Scratch(np.int64)


class _Space(NamedTuple):
    masks: Array  # [hand]
    seed: Array  # [hand]: its place in `counts`
    levels: int
    first_cell: Array
    low_size: Array  # [subset of the low cards]
    counts: Array  # [subset * levels + level]: hands of that level inside the set
    weight: Array  # [subset]


def _space(masks: Array, level: Array, first_cell: Array) -> _Space:
    levels = int(level.max()) + 1
    low_size = (np.arange(_SUBSETS)[:, None] >> np.arange(LOW_CARDS) & 1).sum(axis=1)
    counts, weight = _COUNTS_SPACE(_SUBSETS * levels), _WEIGHT_SPACE(_SUBSETS)
    seed = (masks % _SUBSETS * levels + level).astype(np.uint32)
    return _Space(masks, seed, levels, first_cell, low_size, counts, weight)


@kernel_helper
def _count(space: _Space, blocks: Blocks, block: int) -> int:
    """Fill `counts` and `weight` for one block, and return the size of its outer set."""
    outer, counts, weight = blocks.outer[block], space.counts, space.weight
    size = 0
    for card in range(63):
        size += outer >> card & 1
    room = len(space.first_cell) - 2 - size
    for low in range(_SUBSETS):
        weight[low] = 0
    for way in range(len(blocks.forbidden)):
        ways, forbidden = u16(blocks.ways[blocks.family[block], way]), blocks.forbidden[way]
        if ways and not outer & forbidden:
            for low in range(_SUBSETS):
                weight[low] += ways * ((low & forbidden == 0) & (space.low_size[low] <= room))
    for cell in range(len(counts)):
        counts[cell] = 0
    outside = ~(outer | _SUBSETS - 1)
    for hand in range(len(space.masks)):
        counts[space.seed[hand]] += space.masks[hand] & outside == 0
    for card in range(LOW_CARDS):  # each set gains the hands of the same set without this card
        run = space.levels << card
        for start in range(0, len(counts), 2 * run):
            _add(counts[start : start + run], counts[start + run :])
    return size


@kernel_helper
def _add(source: Array, target: Array) -> None:
    for i in range(len(source)):
        target[i] += source[i]


def tally_levels(masks: Array, level: Array, first_cell: Array, blocks: Blocks) -> Array:
    """[level, cell]: the weight of the sets with that many hands at or below the level."""
    space = _space(masks, level, first_cell)
    histograms = np.zeros((space.levels, first_cell[-1]), np.int32)
    _tally_levels(space, blocks, histograms)
    return histograms


@kernel
def _tally_levels(space: _Space, blocks: Blocks, histograms: Array) -> None:
    for block in range(len(blocks.outer)):
        size = _count(space, blocks, block)
        for low in range(_SUBSETS):
            weight = space.weight[low]
            if weight:
                cell, counts = (
                    u64(space.first_cell[size + space.low_size[low]]),
                    space.counts[low * space.levels :],
                )
                for level in range(space.levels):
                    cell += counts[level]
                    histograms[level, cell] += weight


def tally_contest(
    masks: Array, level: Array, first_cell: Array, blocks: Blocks
) -> tuple[Array, tuple[Array, Array]]:
    """Two histograms for a contest with a known hand, whose level is 1.

    The first, [cell, 2], is for one random player at a level, with the others at or below it (column 0) or
    all below it and the known hand (column 1). The second is sparse: the weight of each
    `cell of the weaker hands << EQUAL_BITS | equal hands`.
    """
    random = np.zeros((first_cell[-1], 2), np.int64)
    found = _FOUND_SPACE(len(blocks.outer) * _SUBSETS)
    found = found[: _tally_contest(_space(masks, level, first_cell), blocks, random, found)]
    found.sort()
    keys = found >> _WEIGHT_BITS
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    return random, (keys[starts], np.add.reduceat(found & (1 << _WEIGHT_BITS) - 1, starts))


@kernel
def _tally_contest(space: _Space, blocks: Blocks, random: Array, found: Array) -> int:
    sets = 0
    for block in range(len(blocks.outer)):
        size = _count(space, blocks, block)
        for low in range(_SUBSETS):
            weight = space.weight[low]
            if weight:
                counts = space.counts[low * space.levels :]
                weaker = space.first_cell[size + space.low_size[low]] + counts[0]
                found[sets] = (weaker << EQUAL_BITS | counts[1]) << _WEIGHT_BITS | weight
                sets += 1
                cell, here = u64(weaker + counts[1]), weight * counts[1]
                for level in range(2, max(space.levels, 2)):
                    above = weight * counts[level]
                    random[cell, 0] += here
                    random[cell, 1] += above
                    cell, here = cell + counts[level], above
                random[cell, 0] += here
    return sets
