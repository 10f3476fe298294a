"""What the solver has found, as a tree of moves with whole percentages."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from .sampled.cfr import Solver

PARTS = 100
_COARSE_STEP = 5  # in rare lines, where finer chances would be noise, and make the file larger and its play slower
_RARE_LINE = 1e-3
_CHUNK = 8192


class Plan(NamedTuple):
    """Arrays by node. Node 0 is the root, parents come before their children, and siblings are consecutive."""

    first: Array  # its first child
    arity: Array  # how many children it has; 0 where the hand or the tree ends
    move: Array  # that leads to it
    parts: Array  # [group]: the chance of that move, in PARTS

    @classmethod
    def of(cls, solver: Solver) -> "Plan":
        """The solver's average strategy. A group that never came to a node plays there as it would now."""
        tree, nodes = solver.tree, solver.nodes
        first, is_kept = tree.first[:nodes], tree.move[:nodes] > 0
        count = tree.arity[:nodes] * is_kept[first]
        is_kept[0] = True
        number = np.cumsum(is_kept, dtype=np.int32) - 1
        parts = np.zeros((number[-1] + 1, solver.deals.levels[-1]), np.uint8)
        rare = _RARE_LINE * tree.average[1 : 1 + count[0]].sum(dtype=float)
        for moves in np.unique(count[count > 0]):
            families = first[count == moves, None] + np.arange(moves)
            for children in np.array_split(families, len(families) // _CHUNK + 1):
                average = tree.average[children, : parts.shape[1]]
                step = np.where(average.sum(axis=(1, 2), keepdims=True, dtype=float) < rare, _COARSE_STEP, 1)
                current = np.maximum(tree.regret[children, : parts.shape[1]], 1e-30)
                weights = np.where(average.any(axis=1, keepdims=True), average, current)
                parts[number[children]] = _rounded(weights, step)
        return cls((number[first] * (count > 0))[is_kept], count[is_kept], tree.move[:nodes][is_kept], parts)

    @classmethod
    def joined(cls, plans: Sequence["Plan"]) -> tuple["Plan", list[int]]:
        """Several trees in one set of arrays, and the root of each."""
        roots = [0, *accumulate(len(plan.first) for plan in plans[:-1])]
        moved = [plan._replace(first=plan.first + root * (plan.arity > 0)) for plan, root in zip(plans, roots)]
        first, count, move, parts = (np.concatenate(arrays) for arrays in zip(*moved))
        return cls(first.astype(np.int32), count, move, parts), roots

    def children(self, node: int) -> range:
        return range(self.first[node], self.first[node] + self.arity[node])


def _rounded(weights: Array, step: Array) -> Array:
    """[node, move, group] to multiples of `step` that add up to PARTS. A move under half a step is dropped."""
    least = np.minimum(weights.sum(axis=1, keepdims=True) * (step / 2 / PARTS), weights.max(axis=1, keepdims=True))
    running = np.cumsum(weights * (weights >= least), axis=1)
    return np.asarray(np.diff(np.rint(running / running[:, -1:] * (PARTS // step)), axis=1, prepend=0) * step)
