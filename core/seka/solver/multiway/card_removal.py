"""The multiway solver's buckets, and card removal: how one player's cards limit another's."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....engine.numba_ext.vectors import VECTOR_WIDTH
from ...rules.deck import Deck
from ...rules.isomorphism import hand_classes
from ...rules.scoring import Ranking
from .beliefs import DealModel


class Buckets(NamedTuple):
    """The solver's card abstraction: at most VECTOR_WIDTH buckets of hands, weakest first.

    A bucket's hands tie at a showdown, and take much the same cards from the other players.
    """

    of_hand: Array  # [hand]: its bucket
    example: Array  # [bucket]: one of its hands
    deals: DealModel


def pair_counts(deck: Deck, bucket: Array, removed: int = 0) -> Array:
    """Return [bucket, bucket]: the ways to deal two hands, without the mask of cards `removed`.

    `bucket` is by hand. The count is by inclusion and exclusion: all pairs of hands, less those
    that share a card, plus those that share two, less those that share all three.
    """
    is_left = deck.masks & (removed | deck.gap) == 0
    hands = deck.hands[is_left]
    held = bucket[is_left, None]
    buckets = int(bucket.max()) + 1
    cards = len(deck.names)

    def pairs_sharing(subsets: Array) -> Array:
        """Count the pairs of hands once for each of the [hand, k] subsets that both contain."""
        holders = np.bincount((subsets * buckets + held).ravel(), minlength=cards**2 * buckets)
        holders = holders.reshape(-1, buckets)
        # These floats are whole numbers, so the product is exact in any order of summation.
        counts = holders[holders.any(axis=1)].astype(float)
        return np.asarray(counts.T @ counts)

    sizes = np.bincount(held.ravel(), minlength=buckets)
    two_cards = hands[:, [0, 0, 1]] * cards + hands[:, [1, 2, 2]]
    all_pairs = np.outer(sizes, sizes)
    return np.asarray(all_pairs - pairs_sharing(hands) + pairs_sharing(two_cards) - np.diag(sizes))


@lru_cache(maxsize=8)
def buckets_of(ranking: Ranking) -> Buckets:
    """Return the buckets for a deck, made by merging the hand classes that are most alike."""
    classes = hand_classes(ranking)
    level = ranking.level[classes.example]
    profiles = _profiles(pair_counts(ranking.deck, classes.of_hand), level)
    merged = _merged_classes(profiles, classes.size, level)
    _, first_class, bucket_of_class = np.unique(merged, return_index=True, return_inverse=True)
    of_hand = bucket_of_class[classes.of_hand]
    deals = DealModel.of(pair_counts(ranking.deck, of_hand), level[first_class])
    return Buckets(of_hand, classes.example[first_class], deals)


def _profiles(pairs: Array, level: Array) -> Array:
    """Return [class, level]: its probability of meeting that level or a stronger one.

    The levels run from the strongest down, and are scaled to weigh how much each decides.
    """
    level_starts = np.unique(level, return_index=True)[1]
    meetings = np.add.reduceat(pairs, level_starts, axis=1)[:, ::-1]
    at_least = np.cumsum(meetings, axis=1)
    overall = meetings.sum(axis=0)
    return np.asarray(at_least / at_least[:, -1:] * np.sqrt(overall / np.cumsum(overall)))


def _merged_classes(profiles: Array, sizes: Array, level: Array) -> Array:
    """Return the first class of each class's bucket, after the cheapest merges within levels."""
    merges: list[tuple[float, int, int]] = []
    for each_level in np.unique(level):
        members = np.flatnonzero(level == each_level)
        merges += _ward_merges(members.tolist(), profiles[members], sizes[members].astype(float))
    first_class = np.arange(len(sizes))
    needed = max(len(sizes) - VECTOR_WIDTH, 0)
    for _, one, other in sorted(merges)[:needed]:
        both = first_class[[one, other]]
        first_class[np.isin(first_class, both)] = both.min()
    return first_class


def _ward_merges(
    members: list[int], profiles: Array, sizes: Array
) -> Iterator[tuple[float, int, int]]:
    """Yield each merge of Ward's clustering (1963): its cost, and a member of each side.

    It goes on down to one cluster, and overwrites `profiles` and `sizes` with the clusters' own.
    """
    is_left = np.ones(len(members), bool)

    def costs_with(one: int) -> Array:
        squared_distance = ((profiles - profiles[one]) ** 2).sum(axis=1)
        cost = squared_distance * sizes * sizes[one] / (sizes + sizes[one])
        return np.where(is_left & (np.arange(len(members)) != one), cost, np.inf)

    costs = np.array([costs_with(one) for one in range(len(members))])
    for _ in members[1:]:
        one, other = divmod(int(costs.argmin()), len(members))
        yield costs[one, other], members[one], members[other]
        merged_size = sizes[one] + sizes[other]
        profiles[one] += (profiles[other] - profiles[one]) * sizes[other] / merged_size
        sizes[one] = merged_size
        is_left[other] = False
        costs[other] = costs[:, other] = np.inf
        costs[one] = costs[:, one] = costs_with(one)
