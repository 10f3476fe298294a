"""Exact chances against random hands at any table size, by inclusion and exclusion.

Let f(X) count the hands of some sort inside a set X of the n unseen cards. The ordered ways to deal
such hands to k players number

    the sum over X of (-1)^(3k - |X|) C(n - |X|, 3k - |X|) f(X)^k,

and the same holds for a product of different counts. So one histogram of the counts serves every k.
This is the method by which Björklund, Husfeldt and Koivisto (2009) count set partitions, extended
to hands that need not use every card.

The counts do not change when suits, or ranks that score alike, are swapped. Of the sets whose
ten-valued cards differ only in that way, one is visited, and is weighted by how many it stands for.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, partial
from itertools import pairwise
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

MAX_HIGH_CARDS = 16  # that are neither low nor ten-valued; every subset of them is visited
BLOCKS_PER_TASK = 256

# Rough costs on two cores. They choose the method, so they are constants.
SECONDS_PER_BLOCK = 2.0e-5
SECONDS_PER_LEVEL = 3.5e-6  # for each block

_SUITS = 4  # a rank's cards are adjacent bits of a mask

# A function like `map`, which may use threads.
Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]


def _subsets(mask: int) -> Array:
    """Return the mask of every subset of some cards."""
    sets = np.zeros(1, np.int64)
    for card in range(mask.bit_length()):
        if mask >> card & 1:
            sets = np.concatenate([sets, sets | 1 << card])
    return sets


def _sizes(masks: Array) -> Array:
    return np.array([mask.bit_count() for mask in masks.tolist()])


def _interchangeable_tens(ranking: Ranking) -> list[int]:
    """Return the largest set of ten-valued ranks that score alike, leaving out the low cards."""
    candidates = []
    for ranks in interchangeable_ranks(ranking):
        if card_value(ranking.rules.ranks[ranks[0]]) == 10:
            candidates.append([rank for rank in ranks if _SUITS * rank >= LOW_CARDS])
    return max(candidates, key=len)


class Sieve:
    """Counts the deals of up to `max_players` random hands, from the cards not in the mask `taken`.

    A histogram has a cell for each size of set and each count of hands inside it, and holds the
    number of sets X in each cell.
    """

    def __init__(self, ranking: Ranking, taken: int, max_players: int) -> None:
        deck_size = len(ranking.deck.names)
        self._ranking = ranking
        self._taken = taken
        self._unseen = deck_size - taken.bit_count()
        self._max_size = HAND_SIZE * max_players  # larger sets have a coefficient of 0
        cells_by_size = [comb(size, HAND_SIZE) + 1 for size in range(self._max_size + 1)]
        self._first_cell = np.cumsum([0, *cells_by_size])  # [size], and then the number of cells
        self._ten_ranks = _interchangeable_tens(ranking)
        self._tens = sum(0b1111 << _SUITS * rank for rank in self._ten_ranks)
        self._high = mask_of(range(LOW_CARDS, deck_size)) & ~self._tens

    def seconds(self, levels: int) -> float:
        """Return the estimated cost of a sieve that distinguishes so many levels of hand."""
        if self._high.bit_count() > MAX_HIGH_CARDS:
            return float("inf")
        return len(self._blocks.outer) * (SECONDS_PER_BLOCK + SECONDS_PER_LEVEL * levels)

    def best_holdings(self, sizes: list[int], mapper: Mapper) -> dict[int, list[Fraction]]:
        """Return, for each table size, the probability that each holding is the best."""
        from .sieve_kernel import tally_levels  # this loads numba

        ranking = self._ranking
        task = partial(tally_levels, ranking.deck.masks, ranking.holding, self._first_cell)
        histograms = np.zeros((len(ranking.holdings), self._first_cell[-1]), np.int64)
        for task_histograms in mapper(task, self._tasks()):
            histograms += task_histograms
        powers = {players: players for players in sizes}
        # For each holding, the deals in which nobody has a better one.
        at_most = [self._power_sums(histogram, powers) for histogram in histograms]
        probabilities = {}
        for players in sizes:
            cumulative = [0, *(deals[players] for deals in at_most)]
            probabilities[players] = [
                Fraction(deals - below, self._deals(players))
                for below, deals in pairwise(cumulative)
            ]
        return probabilities

    def chances(
        self, level: int, leaders: int, sizes: list[int], for_all: bool, mapper: Mapper
    ) -> dict[int, list[Chances]]:
        """Return chances for each number of random players in `sizes`.

        `leaders` known hands share the best known `level`. A list holds the chances of one of
        them and then, with `for_all`, those of one of the random players.
        """
        from .sieve_kernel import tally_contest  # this loads numba

        # Relative level 0 is every weaker hand, and 1 an equal one.
        levels = np.clip(self._ranking.level - level + 1, 0, None if for_all else 2)
        task = partial(tally_contest, self._ranking.deck.masks, levels, self._first_cell)
        random_player = np.zeros((self._first_cell[-1], 2), np.int64)
        keys = []
        weights = []
        for histogram, task_keys, task_weights in mapper(task, self._tasks()):
            random_player += histogram
            keys.append(task_keys)
            weights.append(task_weights)
        by_ties = self._deals_by_ties(np.concatenate(keys), np.concatenate(weights), sizes)
        # This histogram is already weighted by one random player's hands, which leaves the others.
        others = {players: players - 1 for players in sizes}
        unbeaten = self._power_sums(random_player[:, 0], others)
        alone = self._power_sums(random_player[:, 1], others)

        results = {}
        for players in sizes:
            deals = self._deals(players)
            leader = _leader_chances([Fraction(ways, deals) for ways in by_ties[players]], leaders)
            results[players] = [leader]
            if for_all:
                win = Fraction(alone[players], deals)
                tie = Fraction(unbeaten[players], deals) - win
                results[players].append(Chances(win, tie, (1 - leaders * leader.equity) / players))
        return results

    @cached_property
    def _blocks(self) -> Blocks:
        """The blocks to visit: each canonical set of tens, joined with each set of high cards."""
        ranks = len(self._ranking.rules.ranks)
        tens = _subsets(self._tens & ~self._taken)
        swapped = [swap_suits(tens, order, ranks) for order in SUIT_ORDERS]
        images = np.array([sort_ranks(masks, self._ten_ranks) for masks in swapped])
        best_swap = images.argmin(axis=0)
        canonical_tens, family_of_tens = np.unique(images.min(axis=0), return_inverse=True)

        taken = np.array([self._taken & ~self._tens], np.int64)
        taken_by_swap = [swap_suits(taken, order, ranks)[0] for order in SUIT_ORDERS]
        forbidden, class_of_swap = np.unique(taken_by_swap, return_inverse=True)
        multiplicity = np.zeros((len(canonical_tens), len(forbidden)), np.int64)
        np.add.at(multiplicity, (family_of_tens, class_of_swap[best_swap]), 1)

        high = _subsets(self._high)
        is_allowed = high & forbidden[:, None] == 0  # [swap class, high set]
        is_needed = (multiplicity > 0).astype(float) @ is_allowed > 0  # [family, high set]
        is_small = _sizes(canonical_tens)[:, None] + _sizes(high) <= self._max_size
        family, high_index = np.nonzero(is_needed & is_small)
        return Blocks(canonical_tens[family] | high[high_index], family, forbidden, multiplicity)

    def _tasks(self) -> list[Blocks]:
        blocks = self._blocks
        tasks = []
        for start in range(0, len(blocks.outer), BLOCKS_PER_TASK):
            chunk = slice(start, start + BLOCKS_PER_TASK)
            # The copy is contiguous, as the kernel's argument types must always be the same.
            family = blocks.family[chunk].copy()
            tasks.append(blocks._replace(outer=blocks.outer[chunk], family=family))
        return tasks

    def _coefficients(self, players: int) -> Array:
        """Return the signed binomial coefficient of the module's formula, for each size of set."""
        dealt = HAND_SIZE * players
        coefficients = np.zeros(self._max_size + 1, object)
        for size in range(dealt + 1):
            coefficients[size] = (-1) ** (dealt - size) * comb(self._unseen - size, dealt - size)
        return coefficients

    def _deals(self, players: int) -> int:
        """Return the number of ordered deals to so many players."""
        return prod(comb(self._unseen - HAND_SIZE * dealt, HAND_SIZE) for dealt in range(players))

    def _power_sums(self, histogram: Array, powers: dict[int, int]) -> dict[int, int]:
        """Evaluate the module's formula on a histogram, for several numbers of players.

        `powers` gives the exponent of f(X) for each number of players, and must rise with it.
        """
        cells = np.flatnonzero(histogram)
        if not len(cells):
            return dict.fromkeys(powers, 0)
        size_of_cell = self._first_cell.searchsorted(cells, side="right") - 1
        counts = (cells - self._first_cell[size_of_cell]).astype(object)
        sizes, starts = np.unique(size_of_cell, return_index=True)
        terms = histogram[cells].astype(object)
        previous_power = 0
        sums = {}
        for players, power in sorted(powers.items()):
            step = power - previous_power
            terms = terms * (counts if step == 1 else counts**step)
            previous_power = power
            sums[players] = int(np.add.reduceat(terms, starts) @ self._coefficients(players)[sizes])
        return sums

    def _deals_by_ties(self, keys: Array, weights: Array, sizes: list[int]) -> dict[int, list[int]]:
        """Return, for each number of players, the deals with no stronger hand and 0, 1... equal.

        `keys` and `weights` are the sparse histograms of `tally_contest`, end to end. With t ties
        among k players, a set's term is C(k, t) equal^t weaker^(k - t).
        """
        from .sieve_kernel import EQUAL_BITS

        keys, inverse = np.unique(keys, return_inverse=True)
        terms = np.bincount(inverse, weights).astype(np.int64).astype(object)
        equal_hands = (keys & ((1 << EQUAL_BITS) - 1)).astype(object)
        cells, starts = np.unique(keys >> EQUAL_BITS, return_index=True)
        histogram = np.zeros(self._first_cell[-1], object)
        deals: dict[int, list[int]] = {players: [] for players in sizes}
        for ties in range(max(sizes) + 1):
            histogram[cells] = np.add.reduceat(terms, starts)
            weaker_players = {players: players - ties for players in sizes if players >= ties}
            for players, total in self._power_sums(histogram, weaker_players).items():
                deals[players].append(comb(players, ties) * total)
            terms = terms * equal_hands
        return deals


def _leader_chances(by_ties: list[Fraction], leaders: int) -> Chances:
    """Return the chances of one of `leaders` equal known hands.

    `by_ties[t]` is the probability that no random hand beats them and exactly t equal them.
    """
    win = by_ties[0] if leaders == 1 else Fraction()
    shares = [probability / (leaders + ties) for ties, probability in enumerate(by_ties)]
    return Chances(win, sum(by_ties) - win, sum(shares, Fraction()))
