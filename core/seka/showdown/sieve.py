"""Exact chances against random hands at any table size, by inclusion and exclusion over sets of cards.

Let f(X) count the hands of some sort inside a set X of the n unseen cards. The ordered ways to deal k
players such hands number the sum over X of (-1)^(3k - |X|) C(n - |X|, 3k - |X|) f(X)^k, and the same holds
for a product of different counts. So one histogram of the counts serves every k.

The counts do not change when suits or like ranks are swapped. Of the sets that differ only so among the
ten-valued cards, one is visited, and weighted by how many it stands for.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, partial
from math import comb, prod
from typing import Any

import numpy as np

from ...engine.arrays import Array
from ..rules.deck import mask_of
from ..rules.isomorphism import SUIT_ORDERS, interchangeable_ranks, sort_ranks, swap_suits
from ..rules.scoring import Ranking, card_value
from ..rules.settings import HAND_SIZE
from .blocks import LOW_CARDS, Blocks
from .matchup import Chances

MAX_HIGH_CARDS = 16
BLOCKS_IN_A_TASK = 256
SECONDS_A_BLOCK, SECONDS_A_LEVEL = (
    2.0e-5,
    3.5e-6,
)  # rough, on two cores; constants, as they pick the method

Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]


def _subsets(mask: int) -> Array:
    sets = np.zeros(1, np.int64)
    for card in range(mask.bit_length()):
        if mask >> card & 1:
            sets = np.concatenate([sets, sets | 1 << card])
    return sets


def _sizes(masks: Array) -> Array:
    return np.array([mask.bit_count() for mask in masks.tolist()])


class Sieve:
    """Deals up to `max_players` random hands from the cards that are not `taken`."""

    def __init__(self, ranking: Ranking, taken: int, max_players: int) -> None:
        self._ranking, self._taken, self._largest = ranking, taken, HAND_SIZE * max_players
        self._cards = len(ranking.deck.names) - taken.bit_count()
        self._first_cell = np.cumsum(
            [0, *(comb(size, HAND_SIZE) + 1 for size in range(self._largest + 1))]
        )
        tens = [
            group
            for group in interchangeable_ranks(ranking)
            if card_value(ranking.rules.ranks[group[0]]) == 10
        ]
        self._like = max(
            ([rank for rank in group if 4 * rank >= LOW_CARDS] for group in tens), key=len
        )
        self._tens = sum(15 << 4 * rank for rank in self._like)
        self._high = mask_of(range(LOW_CARDS, len(ranking.deck.names))) & ~self._tens

    def seconds(self, levels: int) -> float:
        """The estimated cost of telling this many levels of hand apart."""
        if self._high.bit_count() > MAX_HIGH_CARDS:
            return float("inf")
        return len(self._blocks.outer) * (SECONDS_A_BLOCK + SECONDS_A_LEVEL * levels)

    @cached_property
    def _blocks(self) -> Blocks:
        ranks, tens = len(self._ranking.rules.ranks), _subsets(self._tens & ~self._taken)
        images = np.array(
            [sort_ranks(swap_suits(tens, order, ranks), self._like) for order in SUIT_ORDERS]
        )
        swap = images.argmin(axis=0)
        chosen, family = np.unique(images.min(axis=0), return_inverse=True)
        others = np.array([self._taken & ~self._tens], np.int64)
        forbidden, way = np.unique(
            [swap_suits(others, order, ranks)[0] for order in SUIT_ORDERS], return_inverse=True
        )
        ways = np.zeros((len(chosen), len(forbidden)), np.int64)
        np.add.at(ways, (family, way[swap]), 1)
        high = _subsets(self._high)
        reached = (ways > 0).astype(float) @ (high & forbidden[:, None] == 0) > 0
        family, index = np.nonzero(
            reached & (_sizes(chosen)[:, None] + _sizes(high) <= self._largest)
        )
        return Blocks(chosen[family] | high[index], family, forbidden, ways)

    def _tasks(self) -> list[Blocks]:
        outer, family, *rest = self._blocks
        cuts = range(0, len(outer), BLOCKS_IN_A_TASK)
        return [
            Blocks(
                outer[at : at + BLOCKS_IN_A_TASK], family[at : at + BLOCKS_IN_A_TASK].copy(), *rest
            )
            for at in cuts
        ]

    def _signs(self, players: int) -> Array:
        """The coefficient of each size of set."""
        dealt = HAND_SIZE * players
        signs = [
            (-1) ** (dealt - size) * comb(self._cards - size, dealt - size)
            for size in range(dealt + 1)
        ]
        return np.array(signs + [0] * (self._largest - dealt), object)

    def _deals(self, players: int) -> int:
        return prod(comb(self._cards - HAND_SIZE * dealt, HAND_SIZE) for dealt in range(players))

    def _power_sums(self, histogram: Array, wanted: dict[int, int]) -> dict[int, int]:
        """For each number of players, the sum of sign * weight * count^power over a histogram's cells."""
        cells = np.flatnonzero(histogram)
        size = self._first_cell.searchsorted(cells, side="right") - 1
        counts, terms = (
            (cells - self._first_cell[size]).astype(object),
            histogram[cells].astype(object),
        )
        sizes, starts = np.unique(size, return_index=True)
        sums, reached = {}, 0
        for players, power in sorted(wanted.items()):
            terms, reached = (
                terms * (counts if power == reached + 1 else counts ** (power - reached)),
                power,
            )
            sums[players] = (
                int(np.add.reduceat(terms, starts) @ self._signs(players)[sizes])
                if len(cells)
                else 0
            )
        return sums

    def best_holdings(self, tables: list[int], mapper: Mapper) -> dict[int, list[Fraction]]:
        """For each table size, the chance that each holding is the best."""
        from .sieve_kernel import tally_levels

        ranking = self._ranking
        task = partial(tally_levels, ranking.deck.masks, ranking.holding, self._first_cell)
        histograms = np.zeros((len(ranking.holdings), self._first_cell[-1]), np.int64)
        for part in mapper(task, self._tasks()):
            histograms += part
        at_most = [self._power_sums(histogram, {n: n for n in tables}) for histogram in histograms]
        return {
            n: [
                Fraction(ways[n] - below[n], self._deals(n))
                for below, ways in zip([defaultdict(int), *at_most], at_most)
            ]
            for n in tables
        }

    def chances(
        self, level: int, leaders: int, tables: list[int], for_all: bool, mapper: Mapper
    ) -> dict[int, list[Chances]]:
        """For each number of random players: the chances of one of `leaders` known hands at `level`.

        With `for_all`, those of one of the random players follow.
        """
        from .sieve_kernel import tally_contest

        # Level 0 is every weaker hand and level 1 an equal one.
        levels = np.clip(self._ranking.level - level + 1, 0, None if for_all else 2)
        task = partial(tally_contest, self._ranking.deck.masks, levels, self._first_cell)
        random, keys, weights = np.zeros((self._first_cell[-1], 2), np.int64), [], []
        for part, (part_keys, part_weights) in mapper(task, self._tasks()):
            random += part
            keys.append(part_keys)
            weights.append(part_weights)
        on_top, alone = (
            self._power_sums(column, {n: n - 1 for n in tables}) for column in random.T
        )
        results = {}
        for n, by_ties in self._ties(np.concatenate(keys), np.concatenate(weights), tables).items():
            odds = [Fraction(ways, self._deals(n)) for ways in by_ties]
            win = odds[0] if leaders == 1 else Fraction()
            equity = sum(
                (chance / (leaders + ties) for ties, chance in enumerate(odds)), Fraction()
            )
            results[n] = [Chances(win, sum(odds) - win, equity)]
            if for_all:
                shared = Fraction(on_top[n] - alone[n], self._deals(n))
                results[n].append(
                    Chances(Fraction(alone[n], self._deals(n)), shared, (1 - leaders * equity) / n)
                )
        return results

    def _ties(self, keys: Array, weights: Array, tables: list[int]) -> dict[int, list[int]]:
        """For each number of players, the deals in which none is stronger and 0, 1, 2... are equal."""
        from .sieve_kernel import EQUAL_BITS

        keys, index = np.unique(keys, return_inverse=True)
        terms = np.bincount(index, weights).astype(np.int64).astype(object)
        equal = (keys & (1 << EQUAL_BITS) - 1).astype(object)
        cells, starts = np.unique(keys >> EQUAL_BITS, return_index=True)
        histogram = np.zeros(self._first_cell[-1], object)
        ways: dict[int, list[int]] = {n: [] for n in tables}
        for ties in range(max(tables) + 1):
            histogram[cells] = np.add.reduceat(terms, starts)
            for n, total in self._power_sums(
                histogram, {n: n - ties for n in tables if n >= ties}
            ).items():
                ways[n].append(comb(n, ties) * total)
            terms = terms * equal
        return ways
