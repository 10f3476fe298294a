"""A walk down the betting that carries every seat's range along, by Bayes' rule.

The chart walks positions with it, and trimming walks a strategy's tree. It works on many nodes at
a time, with NumPy. multiway/beliefs.py makes the same update inside the solver's kernels.
"""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from ...engine.arrays import Array

_BATCH = 4096  # nodes at a time, which bounds the memory that their ranges take
_TINY = 1e-30  # keeps divisors above zero


class Frontier(NamedTuple):
    """Some nodes of one depth, and what is known on arriving at each."""

    nodes: Array  # their numbers, which only the `Betting` interprets
    reach: Array  # [node, ...]: how often each comes up, by the `Betting`'s own measure
    ranges: Array  # [node, seat, bucket]: in proportion to the probability of holding the bucket

    def ranges_of(self, seats: Array) -> Array:
        """Return [node, bucket]: the range of one seat at each node, scaled to sum to 1."""
        ranges = self.ranges[np.arange(len(self.nodes)), seats]
        return np.asarray(ranges / np.maximum(ranges.sum(axis=1, keepdims=True), _TINY))


class Branches(NamedTuple):
    """The ways in which the betting can go on from the nodes of a frontier."""

    movers: Array  # [node]: the seat to move
    parents: Array  # [branch]: its node's place in the frontier
    children: Array  # [branch]: the number of the node that it leads to
    moves: Array  # [branch]: its move, without an amount
    probabilities: Array  # [branch, bucket]: that the mover takes it


class Betting(Protocol):
    """A tree of betting to walk."""

    def branches(self, nodes: Array) -> Branches:
        """Return the branches from some nodes."""

    def follow(self, branches: Branches, reach: Array, probability: Array) -> tuple[Array, Array]:
        """Return the reach after each branch, and whether to go on from there.

        `reach` is that before each branch, and `probability` is over the mover's whole range.
        """


def walk_ranges(
    betting: Betting, roots: Frontier, compatibility: Array | None = None
) -> Iterator[tuple[Frontier, Branches]]:
    """Yield every node that is followed, in batches, with the branches from them.

    A move always narrows the mover's range. With `compatibility` it changes the others' ranges
    too, through card removal: that is [bucket, bucket], how many times as likely two players are
    to hold the buckets as if they were independent.
    """
    waiting = [roots]
    while waiting:
        frontier = waiting.pop()
        branches = betting.branches(frontier.nodes)
        yield frontier, branches

        parents = branches.parents
        before = frontier.ranges_of(branches.movers)[parents]
        after = before * branches.probabilities
        probability = after.sum(axis=1)
        reach, is_followed = betting.follow(branches, frontier.reach[parents], probability)
        followed = np.flatnonzero(is_followed)
        for start in reversed(range(0, len(followed), _BATCH)):  # so the first is walked first
            batch = followed[start : start + _BATCH]
            ranges = frontier.ranges[parents[batch]]
            narrowed = after[batch] / np.maximum(probability[batch, None], _TINY)
            if compatibility is not None:
                fit_before = np.einsum("bg,gh->bh", before[batch], compatibility)
                fit_after = np.einsum("bg,gh->bh", narrowed, compatibility)
                ranges *= (fit_after / np.maximum(fit_before, _TINY))[:, None]
            ranges[np.arange(len(batch)), branches.movers[parents[batch]]] = narrowed
            waiting.append(Frontier(branches.children[batch], reach[batch], ranges))
