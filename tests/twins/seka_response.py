"""A best response at a table of three, by brute force.

Every hand meets every pair of other hands, one position at a time.
"""

from itertools import product

import numpy as np

from cardodds.seka.rules.isomorphism import hand_classes
from cardodds.seka.rules.scoring import ranking_of


def ways_to_deal(masks, group, mine):
    """Return [hand of `mine`, bucket, bucket]: the ways to deal the other two those buckets."""
    apart, members = (
        (masks[:, None] & masks == 0).astype(np.float32),
        np.eye(group.max() + 1, dtype=np.float32)[group],
    )
    return np.array(
        [
            (members[free].T @ apart[free][:, free]) @ members[free]
            for free in masks & mine[:, None] == 0
        ],
        float,
    )


def values(start, play, moves_of=None):
    """Return each seat's chips per hand with the best of `moves_of(position)`.

    Without those moves, the seat follows `play`, which is a `Plain`.
    """
    ranking = ranking_of(start.rules)
    hands, classes = np.flatnonzero(ranking.deck.dealt), hand_classes(ranking)
    level, mine = ranking.level, classes.example
    _, first, group = np.unique(
        play.group[hands] * 100 + level[hands], return_index=True, return_inverse=True
    )
    theirs = hands[first]
    chance = (
        ways_to_deal(ranking.deck.masks[hands], group, ranking.deck.masks[mine])
        * classes.size[:, None, None]
    )
    chance /= chance.sum()
    order = (
        np.sign(level[theirs] - level[mine, None]) + 1
    )  # 0 where the other is weaker, 2 where stronger

    def value(position, seat, reach):
        met = chance * reach[0][:, None] * reach[1]
        if not position.hand.live >> seat & 1:
            return met.sum(axis=(1, 2)) * position.net[seat]
        if position.is_over:
            nets = np.zeros((3, 3))
            for one, other in product(range(3), repeat=2):
                nets[one, other] = position.settled(
                    [[1, one, other][each - seat] for each in range(3)]
                ).net[seat]
            return (met * nets[order[:, :, None], order[:, None]]).sum(axis=(1, 2))
        if position.seat == seat and moves_of:
            worth = [value(position.after(move), seat, reach) for move in moves_of(position)]
            return max(worth, key=np.sum) if position.may_blind else np.max(worth, axis=0)
        total = np.zeros(len(mine))
        for move, odds in play.odds(position, mine if position.seat == seat else theirs).items():
            if position.seat == seat:
                total += odds * value(position.after(move), seat, reach)
            elif odds.any():
                after = [
                    each * odds if (seat + 1 + k) % 3 == position.seat else each
                    for k, each in enumerate(reach)
                ]
                total += value(position.after(move), seat, after)
        return total

    return [value(start, seat, np.ones((2, len(theirs)))).sum() for seat in range(3)]
