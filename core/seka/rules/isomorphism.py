"""Suits are interchangeable, and so are ranks that score alike. Sets of cards that differ only so are equal."""

from collections import defaultdict
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from .scoring import Ranking, card_value

SUIT_ORDERS = tuple(permutations(range(4)))


def interchangeable_ranks(ranking: Ranking, fixed: int = 0) -> list[list[int]]:
    """Groups of ranks that can be swapped without changing any score or the set of cards `fixed`."""
    rules, groups = ranking.rules, defaultdict(list)
    for rank, name in enumerate(rules.ranks):
        scores = (card_value(name), rules.trips_points.get(name), rules.pair_points.get(name))
        groups[scores, fixed >> 4 * rank & 15].append(rank)
    return list(groups.values())


def swap_suits(masks: Array, order: tuple[int, ...], ranks: int) -> Array:
    one_suit = int("1" * ranks, 16)
    swapped = masks >> 4 * ranks << 4 * ranks  # the joker has no suit
    for suit, new_suit in enumerate(order):
        swapped |= (masks >> suit & one_suit) << new_suit
    return swapped


def sort_ranks(masks: Array, group: list[int]) -> Array:
    """Deal a group's sets of suits out again to its ranks, in rising order."""
    suits = [(masks >> 4 * rank & 15).astype(np.uint8) for rank in group]
    for end in range(len(group) - 1, 0, -1):
        for j in range(end):
            suits[j], suits[j + 1] = (
                np.minimum(suits[j], suits[j + 1]),
                np.maximum(suits[j], suits[j + 1]),
            )
    masks = masks & ~sum(15 << 4 * rank for rank in group)
    for rank, held in zip(group, suits):
        masks |= held.astype(np.int64) << 4 * rank
    return masks


def canonical(ranking: Ranking, masks: Array, fixed: int = 0) -> Array:
    """One mask for all that are alike, using only the swaps that leave the cards `fixed` in place."""
    ranks, best = len(ranking.rules.ranks), np.zeros_like(masks)
    groups = [group for group in interchangeable_ranks(ranking, fixed) if len(group) > 1]
    for order in SUIT_ORDERS:
        if swap_suits(np.array([fixed], np.int64), order, ranks)[0] == fixed:
            image = swap_suits(masks, order, ranks)
            for group in groups:
                image = sort_ranks(image, group)
            np.maximum(best, image, out=best)
    return best


class HandClasses(NamedTuple):
    """Hands that are alike in every way, weakest class first."""

    of_hand: Array  # 0 for a hand that cannot be dealt
    example: Array  # a hand of each class
    size: Array


@lru_cache(maxsize=32)
def hand_classes(ranking: Ranking, removed: int = 0) -> HandClasses:
    deck = ranking.deck
    hands = np.flatnonzero(deck.masks & (removed | deck.gap) == 0)
    examples = np.searchsorted(
        deck.masks, canonical(ranking, deck.masks[hands], removed | deck.gap)
    )
    keys, index, size = np.unique(
        ranking.holding[examples] * len(deck.masks) + examples,
        return_inverse=True,
        return_counts=True,
    )
    of_hand = np.zeros(len(deck.masks), np.intp)
    of_hand[hands] = index
    return HandClasses(of_hand, keys % len(deck.masks), size)
