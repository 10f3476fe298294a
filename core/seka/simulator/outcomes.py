"""What came of a batch of hands, and exact totals of it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array, Scratch
from ...engine.numba_ext.jit import i64, kernel, scalar_kernel, u32, u64
from .buffers import FATE_BITS, TABLE_FIGURES

_NET_SPACE = Scratch(np.int32)


class Outcomes(NamedTuple):
    """Hands that end alike share a row of `rows`. All is valid until this thread plays again."""

    rows: Array
    results: Array  # [place]: its row
    hands: Array  # [seat, place]: the first deal
    shared_rows: int  # the graph's; they come first, and keep their meaning from batch to batch
    own_rows: Array  # those of the hands that it missed

    def net(self) -> Array:
        """[seat, place]"""
        net = _NET_SPACE(*self.hands.shape)
        _gather(self.rows, self.results, net)
        return net


class Totals(NamedTuple):
    net: Array  # [seat]: the sum, and the sum of squares
    figures: Array  # [figure]: the same
    sharers: Array  # [seat, how many shared the pot, or 0 for a loser]: hands
    fates: Array  # [seat, fate]: hands


def total_outcomes(batches: Iterable[Outcomes], players: int, with_figures: bool = False) -> Totals:
    """Of under 2^31 hands. Those that share a row are only counted, and the row is read once, at the end."""
    parts = np.zeros((players + len(TABLE_FIGURES) * with_figures, 3), np.int64)
    endings = np.zeros((players, players + 1 << FATE_BITS), np.int64)
    ways = (
        4 if players == 2 else 1
    )  # where rows are few, hands take turns at counters, so as not to wait for one
    counts = np.zeros((0, ways), np.uint32)
    for outcomes in batches:
        if (room := outcomes.shared_rows + 1 - len(counts)) > 0:
            counts = np.concatenate(
                [counts, np.zeros((room + outcomes.shared_rows // 8, ways), np.uint32)]
            )
        _count(outcomes.results, outcomes.shared_rows, counts)
        _add_up(
            outcomes.rows,
            outcomes.own_rows,
            np.ones(len(outcomes.own_rows), np.uint32),
            parts,
            endings,
        )
    met = np.flatnonzero(counts != 0)
    _add_up(outcomes.rows, (met // ways).astype(np.uint32), counts.ravel()[met], parts, endings)
    sums = np.array([(total, (high << 32) + low) for total, high, low in parts.tolist()], object)
    by_both = endings.reshape(players, players + 1, -1)
    return Totals(sums[:players], sums[players:], by_both.sum(axis=2), by_both.sum(axis=1)[:, :-1])


@scalar_kernel
def _gather(rows: Array, results: Array, net: Array) -> None:
    for place in range(len(results)):
        for seat in range(len(net)):
            net[seat, place] = rows[results[place], seat]


@kernel
def _count(results: Array, shared_rows: int, counts: Array) -> None:
    for place in range(len(results)):
        counts[min(results[place], u32(shared_rows)), u64(place & counts.shape[1] - 1)] += u32(1)
    for way in range(counts.shape[1]):
        counts[shared_rows, way] = 0


@scalar_kernel
def _add_up(rows: Array, which: Array, counts: Array, parts: Array, endings: Array) -> None:
    """Squares are summed in halves, so that they cannot overflow."""
    players = len(endings)
    for each in range(len(which)):
        row, hands = rows[which[each]], i64(counts[each])
        for seat in range(players):
            endings[seat, u32(row[u64(players + seat)])] += hands
        for part in range(len(parts)):
            value = i64(row[u64(part + players * (part >= players))])
            parts[part, 0] += hands * value
            parts[part, 1] += hands * (value * value >> 32)
            parts[part, 2] += hands * (value * value & 0xFFFFFFFF)
