"""Card removal: how the cards that one player holds change the chances of another's."""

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
    """At most WIDTH groups of hands, weakest first. A group's hands tie, and take much the same cards from others."""

    of_hand: Array
    example: Array  # a hand of each group
    deals: DealModel


def pair_counts(deck: Deck, group: Array, removed: int = 0) -> Array:
    """[group, group]: the ways to deal two hands from the deck less the cards `removed`.

    By inclusion and exclusion: all pairs, less those that share a card, plus those that share two, less three.
    """
    left = deck.masks & (removed | deck.gap) == 0
    hands, held, groups, cards = (
        deck.hands[left],
        group[left, None],
        int(group.max()) + 1,
        len(deck.names),
    )

    def sharing(parts: Array) -> Array:
        holders = np.bincount(
            (parts * groups + held).ravel(), minlength=cards * cards * groups
        ).reshape(-1, groups)
        holders = holders[holders.any(axis=1)].astype(
            float
        )  # whole numbers, so any order of sums is exact
        return np.asarray(holders.T @ holders)

    size = np.bincount(held.ravel(), minlength=groups)
    two_cards = hands[:, [0, 0, 1]] * cards + hands[:, [1, 2, 2]]
    return np.asarray(np.outer(size, size) - sharing(hands) + sharing(two_cards) - np.diag(size))


@lru_cache(maxsize=8)
def buckets_of(ranking: Ranking) -> Buckets:
    classes = hand_classes(ranking)
    ways, level = pair_counts(ranking.deck, classes.of_hand), ranking.level[classes.example]
    met = np.add.reduceat(ways, np.unique(level, return_index=True)[1], axis=1)
    # A class is described by its chance of meeting each level or a stronger one, scaled to weigh what that decides.
    at_least, usual = np.cumsum(met[:, ::-1], axis=1), met.sum(axis=0)[::-1]
    profile = at_least / at_least[:, -1:] * np.sqrt(usual / np.cumsum(usual))
    _, example, group = np.unique(
        _merged(profile, classes.size, level), return_index=True, return_inverse=True
    )
    of_hand = group[classes.of_hand]
    return Buckets(
        of_hand,
        classes.example[example],
        DealModel.of(pair_counts(ranking.deck, of_hand), level[example]),
    )


def _merged(profile: Array, size: Array, level: Array) -> Array:
    """The cheapest merges within levels that leave WIDTH groups. Each class gets the number of its group's first."""
    levels = [np.flatnonzero(level == each) for each in np.unique(level)]
    merges = [
        merge
        for members in levels
        for merge in _ward(members.tolist(), profile[members], size[members] * 1.0)
    ]
    group = np.arange(len(size))
    for _, one, other in sorted(merges)[: max(len(size) - VECTOR_WIDTH, 0)]:
        group[np.isin(group, group[[one, other]])] = group[[one, other]].min()
    return group


def _ward(members: list[int], profile: Array, size: Array) -> Iterator[tuple[float, int, int]]:
    """Ward's clustering, down to one cluster: the cost of each merge, and a member of both sides."""
    is_left = np.ones(len(members), bool)

    def costs(one: int) -> Array:
        cost = ((profile - profile[one]) ** 2).sum(axis=1) * size * size[one] / (size + size[one])
        return np.where(is_left & (np.arange(len(members)) != one), cost, np.inf)

    cost = np.array([costs(one) for one in range(len(members))])
    for _ in members[1:]:
        one, other = divmod(int(cost.argmin()), len(members))
        yield cost[one, other], members[one], members[other]
        profile[one] += (profile[other] - profile[one]) * size[other] / (size[one] + size[other])
        size[one] += size[other]
        is_left[other] = False
        cost[other] = cost[:, other] = np.inf
        cost[one] = cost[:, one] = costs(one)
