"""What came of a batch of hands, and exact totals of it. buffers.py gives an outcome's columns."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array, Scratch
from ...engine.numba_ext.jit import i64, kernel, scalar_kernel, u32, u64
from .buffers import FATE_BITS, SHOWN, TABLE_FIGURES, Batch

_NET_SPACE = Scratch(np.int32)
_SUM, _SQUARES_HIGH, _SQUARES_LOW = range(3)  # squares are summed in halves, so as not to overflow


class Outcomes(NamedTuple):
    """The outcomes of a batch. They are valid until this thread plays again."""

    rows: Array  # [row, column]; hands that end alike may share a row
    row_of: Array  # [index]: the hand's row
    hands: Array  # [seat, index]: the first deal
    shared_rows: int  # so many rows come first, and keep their meaning from batch to batch
    own_rows: Array  # the later rows in use, each of which belongs to one hand of this batch

    @classmethod
    def of(cls, batch: Batch, shared_rows: int) -> "Outcomes":
        """Return the outcomes of a batch in which every hand has been played."""
        own_rows = batch.row_of.take(np.flatnonzero(batch.row_of >= batch.first_own_row))
        return cls(batch.outcomes, batch.row_of, batch.hands, shared_rows, own_rows)

    def net(self) -> Array:
        """Return the net chips by [seat, index], in this thread's working memory."""
        net = _NET_SPACE(*self.hands.shape)
        _gather_nets(self.rows, self.row_of, net)
        return net


class Totals(NamedTuple):
    """Exact sums over some hands."""

    net: Array  # [seat]: the sum, and the sum of squares
    figures: Array  # [figure]: the same
    sharers: Array  # [seat, how many shared the pot, or 0 for a loser]: a count of hands
    fates: Array  # [seat, fate]: a count of hands


def total_outcomes(batches: Iterable[Outcomes], players: int, with_figures: bool = False) -> Totals:
    """Return the totals of one or more batches from one thread, with under 2^31 hands in all.

    Hands with a shared row are only counted, and the row is read once, at the end.
    """
    figures = len(TABLE_FIGURES) if with_figures else 0
    moments = np.zeros((players + figures, 3), np.int64)
    finishes = np.zeros((players, (players + 1) << FATE_BITS), np.int64)
    # Heads-up there are few rows. With several counters for each, a hand seldom has to wait for
    # the increment of the hand before.
    counters = 4 if players == 2 else 1
    counts = np.zeros((0, counters), np.uint32)
    for outcomes in batches:
        missing = outcomes.shared_rows + 1 - len(counts)
        if missing > 0:
            spare = outcomes.shared_rows // 8  # so as not to grow in every batch
            counts = np.concatenate([counts, np.zeros((missing + spare, counters), np.uint32)])
        _count_shared_rows(outcomes.row_of, outcomes.shared_rows, counts)
        once_each = np.ones(len(outcomes.own_rows), np.uint32)
        _add_rows(outcomes.rows, outcomes.own_rows, once_each, moments, finishes)
    used = np.flatnonzero(counts != 0)
    used_rows = (used // counters).astype(np.uint32)
    _add_rows(outcomes.rows, used_rows, counts.ravel()[used], moments, finishes)

    sums = np.array([(total, (high << 32) + low) for total, high, low in moments.tolist()], object)
    by_sharers_and_fate = finishes.reshape(players, players + 1, -1)
    return Totals(
        net=sums[:players],
        figures=sums[players:],
        sharers=by_sharers_and_fate.sum(axis=2),
        fates=by_sharers_and_fate.sum(axis=1)[:, : SHOWN + 1],
    )


@scalar_kernel
def _gather_nets(rows: Array, row_of: Array, net: Array) -> None:
    for index in range(len(row_of)):
        for seat in range(len(net)):
            net[seat, index] = rows[row_of[index], seat]


@kernel
def _count_shared_rows(row_of: Array, shared_rows: int, counts: Array) -> None:
    """Add each hand to `counts[row, counter]`. The number of counters is a power of two."""
    counters = counts.shape[1]
    # To avoid a branch, the other hands are counted in one more row, which is then cleared.
    for index in range(len(row_of)):
        counts[min(row_of[index], u32(shared_rows)), u64(index & counters - 1)] += u32(1)
    for counter in range(counters):
        counts[shared_rows, counter] = 0


@scalar_kernel
def _add_rows(rows: Array, chosen: Array, counts: Array, moments: Array, finishes: Array) -> None:
    """Add row `chosen[i]`, `counts[i]` times, to the moments and to `finishes[seat, finish]`."""
    players = len(finishes)
    for i in range(len(chosen)):
        row = rows[chosen[i]]
        hands = i64(counts[i])
        for seat in range(players):
            finishes[seat, u32(row[u64(players + seat)])] += hands
        for quantity in range(len(moments)):
            # The nets come first. In a row, the finishes lie between them and the figures.
            column = quantity + players * (quantity >= players)
            value = i64(row[u64(column)])
            moments[quantity, _SUM] += hands * value
            moments[quantity, _SQUARES_HIGH] += hands * (value * value >> 32)
            moments[quantity, _SQUARES_LOW] += hands * (value * value & 0xFFFFFFFF)
