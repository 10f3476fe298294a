"""What came of a batch of hands, and exact totals of it."""

from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array, Scratch
from ...engine.jit import i64, kernel, u32, u64
from .layout import FATE_BITS, FIGURES
from .memory import MOST_OUTCOME_CELLS

_NET_SPACE, _MET_SPACE = Scratch(np.int32), Scratch(np.uint32)
_COUNT_SPACE = Scratch(np.uint32)  # all zeros between calls


class Totals(NamedTuple):
    net: Array  # [seat]: the sum, and the sum of squares
    figures: Array  # [figure]: the same
    sharers: Array  # [seat, how many shared the pot, or 0 for a loser]: hands
    fates: Array  # [seat, fate]: hands


class Outcomes(NamedTuple):
    """Hands that end alike share a row of `rows`. All is valid until this thread plays again."""

    rows: Array
    results: Array  # [place]: its row
    hands: Array  # [seat, place]: the first deal

    def net(self) -> Array:
        """[seat, place]"""
        net = _NET_SPACE(*self.hands.shape)
        _gather(self.rows, self.results, net)
        return net

    def totals(self) -> Totals:
        players = len(self.hands)
        parts, endings = (
            np.zeros((players + len(FIGURES), 3), np.int64),
            np.zeros((players, players + 1 << FATE_BITS), np.int64),
        )
        _add_up(
            self.rows, self.results, _COUNT_SPACE(MOST_OUTCOME_CELLS), _MET_SPACE(len(self.results) + 1), parts, endings
        )
        sums = np.array([(total, (high << 32) + low) for total, high, low in parts.tolist()], object)
        by_both = endings.reshape(players, players + 1, -1)
        return Totals(sums[:players], sums[players:], by_both.sum(axis=2), by_both.sum(axis=1)[:, :-1])


@kernel
def _gather(rows: Array, results: Array, net: Array) -> None:
    for seat in range(len(net)):
        for place in range(len(results)):
            net[seat, place] = rows[results[place], seat]


@kernel
def _add_up(rows: Array, results: Array, counts: Array, met: Array, parts: Array, endings: Array) -> None:
    """Count the hands of each row first, as there are far fewer rows. Squares are summed in halves, not to overflow."""
    players, distinct = len(endings), u64(0)
    for result in results:
        met[distinct] = result
        distinct += u64(counts[result] == 0)
        counts[result] += u32(1)
    for result in met[:distinct]:
        row, hands = rows[result], i64(counts[result])
        counts[result] = 0
        for seat in range(players):
            endings[seat, u32(row[players + seat])] += hands
        for part in range(len(parts)):
            value = i64(row[u64(part + players * (part >= players))])
            parts[part, 0] += hands * value
            parts[part, 1] += hands * (value * value >> 32)
            parts[part, 2] += hands * (value * value & 0xFFFFFFFF)
