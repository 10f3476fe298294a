"""Numbering a player's own positions: the ranks face up, the ranks remembered, and how many are unknown.

Both groups are sorted, with UNSEEN last among the face-down cards. That leaves 25,585 positions over the
four turns, whatever `peek` and `forget` are, so one layout serves every strategy.
"""

from functools import cache
from itertools import accumulate, combinations_with_replacement
from math import comb
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from .settings import RANKS, SLOTS

UNKNOWN_RANK = len(RANKS)
TOP, DRAWN = range(2)  # a policy's entries are [position, which card is on offer, its rank]

UP_COUNTS = tuple(comb(UNKNOWN_RANK - 1 + turn, turn) for turn in range(SLOTS + 1))
DOWN_COUNTS = tuple(comb(UNKNOWN_RANK + SLOTS - turn, SLOTS - turn) for turn in range(SLOTS + 1))
FIRST_POSITION = (0, *accumulate(UP_COUNTS[turn] * DOWN_COUNTS[turn] for turn in range(SLOTS)))


def multiset_index(groups: Array) -> Array:
    """The place of each row of ranks among all the multisets of its size."""
    ranks = np.sort(groups, axis=-1)
    total = np.zeros(ranks.shape[:-1], np.intp)
    for j in range(ranks.shape[-1]):
        total += np.array([comb(rank + j, j + 1) for rank in range(UNKNOWN_RANK + 1)])[
            ranks[..., j]
        ]
    return total


@cache
def multisets(size: int, kinds: int = len(RANKS)) -> Array:
    """Every sorted row of `size` ranks, in the order of `number`."""
    descending = list(combinations_with_replacement(range(kinds - 1, -1, -1), size))
    return np.array(descending, np.intp).reshape(len(descending), size)[::-1, ::-1]


def with_each(groups: Array, kinds: int) -> Array:
    """[group, rank]: the number of the group with that rank added."""
    grown = np.empty((len(groups), kinds, groups.shape[1] + 1), np.intp)
    grown[..., :-1], grown[..., -1] = groups[:, None], np.arange(kinds)
    return multiset_index(grown)


class TurnLayout(NamedTuple):
    """The positions of one turn. Arrays over them are indexed [up, down]."""

    up: Array  # [up, card]
    down: Array  # [down, place]
    raised: Array  # [up, rank]: the next turn's `up` once that rank is face up
    without: Array  # [down, place]: the next turn's `down` once that card is gone
    held: Array  # [up, down, rank]: copies that the player knows they hold


@cache
def turn_layout(turn: int) -> TurnLayout:
    up, down = multisets(turn), multisets(SLOTS - turn, UNKNOWN_RANK + 1)
    without = np.stack(
        [multiset_index(np.delete(down, place, axis=1)) for place in range(SLOTS - turn)], axis=1
    )
    up_held, down_held = (
        (group[..., None] == np.arange(UNKNOWN_RANK)).sum(axis=1, dtype=np.int8)
        for group in (up, down)
    )
    return TurnLayout(up, down, with_each(up, UNKNOWN_RANK), without, up_held[:, None] + down_held)


def layouts_from(turn: int, ups: Array, downs: Array) -> tuple[list[TurnLayout], Array]:
    """The later turns, cut down to what follows from those numbered positions; and the final hands that do."""
    layouts = []
    for later in range(turn, SLOTS):
        whole = turn_layout(later)
        up, down, held = whole.up[ups], whole.down[downs], whole.held[ups][:, downs]
        ups, raised = np.unique(whole.raised[ups].ravel(), return_inverse=True)
        downs, without = np.unique(whole.without[downs].ravel(), return_inverse=True)
        layouts.append(
            TurnLayout(up, down, raised.reshape(len(up), -1), without.reshape(len(down), -1), held)
        )
    return layouts, ups


def join_turns(tables: list[Array]) -> Array:
    """One table over all positions, from a table indexed [up, down, ...] for each turn."""
    return np.concatenate([table.reshape(-1, *table.shape[2:]) for table in tables])
