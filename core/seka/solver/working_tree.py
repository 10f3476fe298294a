"""The tree that a solver works on, with a node for every step of the betting.

It is finer than the `BettingTree` of a finished strategy. The choice between a blind and a look
has a node of its own, as does the outcome of a private show, and each move has its exact amount.
Whatever an algorithm learns about the nodes, it keeps in arrays beside the tree.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array

OUTSIDE_TREE = -1  # in place of a node
_BATCH = 32_768  # nodes at a time


class WorkingTree(NamedTuple):
    """Arrays by node. Parents come before their children, and siblings are consecutive."""

    first: Array  # its first child, or 0 if it has none
    arity: Array  # how many moves it has
    move: Array  # the code of the move that leads to it
    mover: Array  # the order of the seat whose turn it is

    @classmethod
    def empty(cls, capacity: int) -> "WorkingTree":
        """Return a tree whose root is node 0, with room for so many nodes."""
        return cls(*np.zeros((len(cls._fields), capacity), np.int32))

    @property
    def size(self) -> int:
        """Return the number of nodes that it has room for."""
        return len(self.first)

    def is_in_order(self) -> bool:
        """Return whether every node's children exist and come after it.

        Kernels trust their arrays, so a tree from a file must be checked.
        """
        if any(array.shape != (self.size,) for array in self):
            return False
        fits = (self.first > np.arange(self.size)) & (self.first <= self.size - self.arity)
        return bool(((fits | (self.first == 0)) & (self.arity >= 0)).all())


def children_of(first: Array, arity: Array) -> tuple[Array, Array]:
    """Return the parent and the child of every edge, with siblings together."""
    parents = np.repeat(np.arange(len(arity)), arity)
    edges_before = np.cumsum(arity) - arity
    return parents, first[parents] + np.arange(len(parents)) - edges_before[parents]


def sibling_batches(first: Array, arity: Array) -> Iterator[tuple[Array, Array]]:
    """Yield batches of parents of equal arity, each with their children as [parent, move]."""
    for moves in np.unique(arity[arity > 0]):
        parents = np.flatnonzero(arity == moves)
        for batch in np.array_split(parents, len(parents) * moves // _BATCH + 1):
            yield batch, first[batch, None] + np.arange(moves)
