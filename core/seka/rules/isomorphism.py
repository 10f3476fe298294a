"""Hand isomorphism: which sets of cards no rule can tell apart.

Suits are interchangeable, and so are ranks that score alike, such as kings and queens. Sets of
cards are bit masks with four bits for each rank, one for each suit (see deck.py).
"""

from collections import defaultdict
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from .scoring import Ranking, card_value

SUIT_ORDERS = tuple(permutations(range(4)))

_ALL_SUITS = 0b1111  # the bits of one rank


def interchangeable_ranks(ranking: Ranking, fixed: int = 0) -> list[list[int]]:
    """Return the sets of ranks that can be swapped without changing a score or the mask `fixed`."""
    rules = ranking.rules
    alike = defaultdict(list)
    for rank, name in enumerate(rules.ranks):
        scores = (card_value(name), rules.trips_points.get(name), rules.pair_points.get(name))
        fixed_suits = fixed >> 4 * rank & _ALL_SUITS
        alike[scores, fixed_suits].append(rank)
    return list(alike.values())


def swap_suits(masks: Array, order: tuple[int, ...], ranks: int) -> Array:
    """Return the masks with each suit `s` changed to `order[s]`, in a deck of so many ranks."""
    first_suit = int("1" * ranks, 16)
    swapped = masks >> 4 * ranks << 4 * ranks  # the joker has no suit
    for suit, new_suit in enumerate(order):
        swapped |= (masks >> suit & first_suit) << new_suit
    return swapped


def sort_ranks(masks: Array, ranks: list[int]) -> Array:
    """Return the masks with some interchangeable ranks swapped, so that their suit bits rise."""
    suits = [(masks >> 4 * rank & _ALL_SUITS).astype(np.uint8) for rank in ranks]
    # A bubble sort, of all the masks at once.
    for end in range(len(ranks) - 1, 0, -1):
        for i in range(end):
            lower = np.minimum(suits[i], suits[i + 1])
            suits[i + 1] = np.maximum(suits[i], suits[i + 1])
            suits[i] = lower
    masks = masks & ~sum(_ALL_SUITS << 4 * rank for rank in ranks)
    for rank, held in zip(ranks, suits):
        masks |= held.astype(np.int64) << 4 * rank
    return masks


def canonical(ranking: Ranking, masks: Array, fixed: int = 0) -> Array:
    """Return for each mask the largest mask that is isomorphic to it.

    Only the swaps that leave the set of cards `fixed` unchanged are used.
    """
    rank_count = len(ranking.rules.ranks)
    rank_sets = [ranks for ranks in interchangeable_ranks(ranking, fixed) if len(ranks) > 1]
    largest = np.zeros_like(masks)
    for order in SUIT_ORDERS:
        if swap_suits(np.array([fixed], np.int64), order, rank_count)[0] != fixed:
            continue
        image = swap_suits(masks, order, rank_count)
        for ranks in rank_sets:
            image = sort_ranks(image, ranks)
        np.maximum(largest, image, out=largest)
    return largest


class HandClasses(NamedTuple):
    """The classes of isomorphic hands, weakest first."""

    of_hand: Array  # [hand]: its class, or 0 for a hand that cannot be dealt
    example: Array  # [class]: one of its hands
    size: Array  # [class]: how many hands it has


@lru_cache(maxsize=32)
def hand_classes(ranking: Ranking, removed: int = 0) -> HandClasses:
    """Return the classes of the hands that are left once the mask `removed` is out of the deck."""
    deck = ranking.deck
    hand_count = len(deck.masks)
    missing = removed | deck.gap
    hands = np.flatnonzero(deck.masks & missing == 0)
    examples = np.searchsorted(deck.masks, canonical(ranking, deck.masks[hands], missing))
    sort_keys = ranking.holding[examples] * hand_count + examples
    class_keys, classes, sizes = np.unique(sort_keys, return_inverse=True, return_counts=True)
    of_hand = np.zeros(hand_count, np.intp)
    of_hand[hands] = classes
    return HandClasses(of_hand, class_keys % hand_count, sizes)
