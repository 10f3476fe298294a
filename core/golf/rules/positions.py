"""Numbering a player's own positions, so that a strategy can be a table.

Suits and slots do not affect the score. So a position is two multisets of ranks:

- `up`, the face-up cards. On turn t, counted from 0, there are t of them.
- `down`, the face-down cards, where one that the player does not know has the *unknown rank*.
  That is one past the last rank in play, and so also the number of ranks: 13, or 14 with jokers.

Both are kept sorted, which puts the unknown cards last. A face-down card's index in that order is
its *place*, and move codes name a card by its place.

Each multiset is numbered by the combinatorial number system (`multiset_index`), and then

    position = first_position[turn] + up * down_counts[turn] + down

That gives 25,585 positions over the four turns, or 33,580 with jokers, whatever `peek` and `forget`
are. So one `Numbering` serves every strategy at a table. A Golf `PolicyTable` has the entries
[position, TOP or DRAWN, rank on offer].
"""

from functools import cache
from itertools import accumulate, combinations_with_replacement
from math import comb
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from .settings import RANKS, SLOTS

# Which card is on offer: the top card of the pile, or a card that the player has drawn.
TOP = 0
DRAWN = 1


class Numbering(NamedTuple):
    """The sizes and offsets of the tables of positions, by turn. Turn `SLOTS` is the final hand.

    A table that stacks the turns has the row `first_up[turn] + up`.
    """

    ranks: int  # how many are in play
    up_counts: tuple[int, ...]  # how many multisets `up` can be
    down_counts: tuple[int, ...]
    first_position: tuple[int, ...]
    first_up: tuple[int, ...]


@cache
def numbering(ranks: int) -> Numbering:
    """Return the numbering of the positions in a game with so many ranks."""
    turns = range(SLOTS + 1)
    up_counts = tuple(comb(ranks - 1 + turn, turn) for turn in turns)
    down_counts = tuple(comb(ranks + SLOTS - turn, SLOTS - turn) for turn in turns)
    positions = [up_counts[turn] * down_counts[turn] for turn in range(SLOTS)]
    return Numbering(
        ranks=ranks,
        up_counts=up_counts,
        down_counts=down_counts,
        first_position=(0, *accumulate(positions)),
        first_up=(0, *accumulate(up_counts)),
    )


def multiset_index(rows: Array) -> Array:
    """Return the number of each row of ranks among all the multisets of its size.

    For sorted ranks r0, r1, ..., that is the sum of C(rj + j, j + 1): colexicographic order.
    """
    ranks = np.sort(rows, axis=-1)
    index = np.zeros(ranks.shape[:-1], np.intp)
    for j in range(ranks.shape[-1]):
        terms = np.array([comb(rank + j, j + 1) for rank in range(len(RANKS) + 1)])
        index += terms[ranks[..., j]]
    return index


@cache
def multisets(size: int, ranks: int) -> Array:
    """Return every sorted row of `size` numbers below `ranks`, in the order of `multiset_index`."""
    descending = list(combinations_with_replacement(range(ranks - 1, -1, -1), size))
    return np.array(descending, np.intp).reshape(len(descending), size)[::-1, ::-1]


class TurnLayout(NamedTuple):
    """The positions of one turn, and how they lead to those of the next."""

    up: Array  # [up, card]: the ranks of each face-up multiset
    down: Array  # [down, place]: the ranks of each face-down multiset
    next_up: Array  # [up, rank]: the next turn's `up`, once that rank is face up
    next_down: Array  # [down, place]: the next turn's `down`, once that card is gone
    held: Array  # [up, down, rank]: how many of that rank the player is known to hold

    @property
    def ranks(self) -> int:
        """How many ranks are in play, which is also the unknown rank."""
        return int(self.held.shape[-1])

    @property
    def remembered(self) -> Array:
        """By `down`, how many of the face-down cards the player knows."""
        return np.asarray((self.down < self.ranks).sum(axis=1))


@cache
def turn_layout(turn: int, ranks: int) -> TurnLayout:
    """Return the layout of all the positions of a turn, from 0 to 3, with so many ranks."""
    up = multisets(turn, ranks)
    down = multisets(SLOTS - turn, ranks + 1)
    remainders = [np.delete(down, place, axis=1) for place in range(SLOTS - turn)]
    return TurnLayout(
        up=up,
        down=down,
        next_up=_indices_with_each_rank(up, ranks),
        next_down=np.stack([multiset_index(rest) for rest in remainders], axis=1),
        held=_rank_counts(up, ranks)[:, None] + _rank_counts(down, ranks),
    )


def _indices_with_each_rank(rows: Array, ranks: int) -> Array:
    """Return the number of each multiset once a rank is added to it, as [row, rank]."""
    grown = np.empty((len(rows), ranks, rows.shape[1] + 1), np.intp)
    grown[..., :-1] = rows[:, None]
    grown[..., -1] = np.arange(ranks)
    return multiset_index(grown)


def _rank_counts(rows: Array, ranks: int) -> Array:
    """Return how many of each real rank each multiset holds, as [row, rank]."""
    return np.asarray((rows[..., None] == np.arange(ranks)).sum(axis=1, dtype=np.int8))


def layouts_from(turn: int, ranks: int, ups: Array, downs: Array) -> tuple[list[TurnLayout], Array]:
    """Return the layouts from `turn` on, cut down to what follows from these `ups` and `downs`.

    Each layout's `next_up` and `next_down` index the next cut-down layout. The second result is
    the `multiset_index` of each final hand that the last layout's `next_up` points to.
    """
    layouts = []
    for later_turn in range(turn, SLOTS):
        whole = turn_layout(later_turn, ranks)
        next_ups, next_up = np.unique(whole.next_up[ups].ravel(), return_inverse=True)
        next_downs, next_down = np.unique(whole.next_down[downs].ravel(), return_inverse=True)
        layout = TurnLayout(
            up=whole.up[ups],
            down=whole.down[downs],
            next_up=next_up.reshape(len(ups), -1),
            next_down=next_down.reshape(len(downs), -1),
            held=whole.held[ups][:, downs],
        )
        layouts.append(layout)
        ups = next_ups
        downs = next_downs
    return layouts, ups


def known_ranks(rows: Array, ranks: int) -> list[tuple[str, ...]]:
    """Return each row of ranks as letters, leaving out the unknown cards."""
    return [tuple(RANKS[rank] for rank in row if rank < ranks) for row in rows.tolist()]


def join_turns(tables: list[Array]) -> Array:
    """Return one table indexed [position, ...], from one indexed [up, down, ...] for each turn."""
    return np.concatenate([table.reshape(-1, *table.shape[2:]) for table in tables])
