"""What an algorithm hands over when it is done: its working tree, and the weight of each move."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules.position import Position
from ..rules.seats import bit_count
from ..strategy.tree import NO_LIMIT, OFF_TREE, ROOT
from .multiway.cfr import MultiwaySolver
from .rounding import rounded_percentages
from .working_tree import WorkingTree, children_of, sibling_batches

_EVERY_ORDER = -1  # as a mask
_MIN_FREQUENCY = 5e-5  # a rarer node has learnt too little to beat the fallback policy
_COMMON = 1e-3  # at a rarer node, fine probabilities would be noise, and slow to load
_COARSE_STEP = 5  # percent, at those nodes
# Pooling a bucket may add the lesser of these to the squared error.
_POOLING_ERROR = 1e-7  # as a share of the root's weight
_POOLING_ERROR_AT_NODE = 1e-3  # as a share of the node's weight
_MIN_REGRET = 1e-30  # so that moves with no positive regret are played equally often


def root_at(
    start: Position, *, orders: int = _EVERY_ORDER, stacks: Sequence[int] = (), pot: int = NO_LIMIT
) -> Array:
    """Return an array of one ROOT, for a tree whose node 0 is that position.

    It serves the seats in the mask `orders`, up to those `stacks` and, in a replay, that `pot`.
    """
    root = np.zeros(1, ROOT)
    root["players"] = bit_count(start.hand.dealt_in)
    root["orders"] = orders
    root["stacks"] = NO_LIMIT
    root["stacks"][0, : len(stacks)] = stacks
    root["pot"] = pot if start.hand.replay else 0
    root["moves_before"] = len(start.betting_steps)
    return root


class SolvedTree(NamedTuple):
    """One or more solved subgames. tree_policy.py turns them into a strategy that plays."""

    tree: WorkingTree  # a node's arity is 0 where the hand or the solution ends
    fallback_node: Array  # [node]: where the fallback policy's own tree takes over, or OFF_TREE
    weights: Array  # [node, bucket]: whole numbers, in proportion to the probability of its move
    roots: Array  # a ROOT for each subgame

    @classmethod
    def of(cls, solver: MultiwaySolver, root: Array) -> "SolvedTree":
        """Return the solver's average strategy in percentages, without its rarest lines.

        A node that has no average yet gets the solver's current strategy.
        """
        first, arity, move, mover = (array[: solver.nodes].copy() for array in solver.tree)
        arity[(first == 0) | (move[first] == 0)] = 0  # its children have not been visited
        frequency, is_kept = _frequencies(solver, first, arity)
        arity[~is_kept] = 0

        buckets = solver.deals.levels[-1]
        percentages = np.zeros((solver.nodes, buckets), np.uint8)
        for parents, children in sibling_batches(first, arity):
            average = solver.totals.average[children, :buckets]
            is_new = ~average.any(axis=(1, 2))
            regret = solver.totals.regret[children[is_new], :buckets]
            average[is_new] = np.maximum(regret, _MIN_REGRET)
            max_error = np.minimum(_POOLING_ERROR, _POOLING_ERROR_AT_NODE * frequency[parents])
            step = np.where(frequency[parents] >= _COMMON, 1, _COARSE_STEP)
            percentages[children] = rounded_percentages(average, solver.weight * max_error, step)
        return cls.standalone(WorkingTree(first, arity, move, mover), percentages, root)

    @classmethod
    def standalone(cls, tree: WorkingTree, weights: Array, roots: Array) -> "SolvedTree":
        """Return a solution that never continues in the fallback policy's tree."""
        return cls(tree, np.full(tree.size, OFF_TREE, np.int32), weights, roots)

    @classmethod
    def joined(cls, solutions: Sequence["SolvedTree"]) -> "SolvedTree":
        """Return the solutions as one, in which each one's nodes follow those of the one before."""
        trees = []
        roots = []
        offset = 0
        for solution in solutions:
            tree = solution.tree
            first = np.where(tree.arity > 0, tree.first + offset, 0).astype(np.int32)
            trees.append(tree._replace(first=first))
            roots.append(solution.roots.copy())
            roots[-1]["node"] += offset
            offset += tree.size
        return cls(
            WorkingTree(*map(np.concatenate, zip(*trees))),
            np.concatenate([solution.fallback_node for solution in solutions]),
            np.concatenate([solution.weights for solution in solutions]),
            np.concatenate(roots),
        )


def _frequencies(solver: MultiwaySolver, first: Array, arity: Array) -> tuple[Array, Array]:
    """Return how often each node comes up, and whether it is worth keeping."""
    parents, children = children_of(first, arity)
    weight = np.einsum("nb->n", solver.totals.average[: solver.nodes], dtype=float)
    frequency = np.bincount(parents, weight[children], solver.nodes) / solver.weight
    # A modelled seat's nodes have no weights, so nothing can be dropped where there is one.
    is_kept = (frequency >= _MIN_FREQUENCY) | bool(solver.modelled)
    # Real opponents take rare lines, so every way to a kept node is kept too.
    while True:
        leading = parents[is_kept[children] & ~is_kept[parents]]
        if not len(leading):
            return frequency, is_kept
        is_kept[leading] = True
