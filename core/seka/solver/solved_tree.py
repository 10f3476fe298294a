"""What any of the algorithms has found: a tree of moves, and the chance of each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules.position import Position
from ..rules.seats import bit_count
from ..strategy.tree import NO_LIMIT, OFF_TREE, ROOT
from .multiway.cfr import MultiwaySolver
from .rounding import rounded_percentages

_RAREST = 5e-5  # a line that comes up less often has learnt too little to beat the rule
_COMMON = 1e-3  # on a rarer line, fine chances would be noise, and slow to load
_BLUR_OF_ALL, _BLUR_OF_A_LINE = (
    1e-7,
    1e-3,
)  # what pooling a group may add to the squared error, as shares of weight
_CHUNK = 32_768  # nodes


def root_at(
    start: Position, *, orders: int = -1, stacks: Sequence[int] = (), pot: int = NO_LIMIT
) -> Array:
    """An array of one root, for node 0. `pot` is for a replay."""
    root, hand = np.zeros(1, ROOT), start.hand
    root["players"], root["orders"], root["stacks"] = bit_count(hand.dealt_in), orders, NO_LIMIT
    root["stacks"][0, : len(stacks)] = stacks
    root["pot"], root["moves_before"] = pot * bool(hand.replay), len(start.betting_steps)
    return root


class SolvedTree(NamedTuple):
    """All but `roots` are arrays by node. Parents come before their children, and siblings are consecutive."""

    first: Array  # its first child
    arity: Array  # how many children it has; 0 where the hand or the plan ends
    move: Array  # the code that leads to it
    mover: Array  # as in a strategy's tree
    beneath: Array  # where the plan ends, the node at which its fallback takes over
    parts: Array  # [group]: the chance of the move that leads to it, in PARTS if they are whole numbers
    roots: Array

    @classmethod
    def of(cls, solver: MultiwaySolver, root: Array) -> "SolvedTree":
        """The solver's average strategy, without its rarest lines. Where it has none, it plays as it would now."""
        memory, nodes = solver.memory, solver.nodes
        first, parts = (
            memory.first[:nodes].copy(),
            np.zeros((nodes, solver.deals.levels[-1]), np.uint8),
        )
        arity = memory.arity[:nodes] * (first > 0) * (memory.move[first] > 0)
        parents, children = children_of(first, arity)
        weight = np.einsum("ng->n", memory.average[:nodes], dtype=float)
        often = np.bincount(parents, weight[children], nodes) / solver.weight
        is_kept = (often >= _RAREST) | bool(solver.modelled)  # a model's lines have no weights
        while len(
            leading := parents[is_kept[children] & ~is_kept[parents]]
        ):  # opponents do take such ways
            is_kept[leading] = True
        arity *= is_kept
        for some, children in sibling_batches(first, arity):
            average = memory.average[children, : parts.shape[1]]
            is_new = ~average.any(axis=(1, 2))
            average[is_new] = np.maximum(memory.regret[children[is_new], : parts.shape[1]], 1e-30)
            blur = solver.weight * np.minimum(_BLUR_OF_ALL, _BLUR_OF_A_LINE * often[some])
            parts[children] = rounded_percentages(average, blur, is_fine=often[some] >= _COMMON)
        moves, movers = memory.move[:nodes].copy(), memory.mover[:nodes].copy()
        return cls(first, arity, moves, movers, np.full(nodes, OFF_TREE, np.int32), parts, root)

    @property
    def is_well_formed(self) -> bool:
        """Of one that was read from a file: kernels trust what they are given."""
        nodes = len(self.first)
        is_in_order = (self.arity == 0) | (self.first > np.arange(nodes)) & (
            self.first <= nodes - self.arity
        )
        is_whole = (
            {len(each) for each in self[:-1]} == {nodes}
            and self.roots.dtype == ROOT
            and not self.roots["node"].any()
        )
        return bool(
            is_whole and (is_in_order & (self.arity >= 0) & (self.beneath == OFF_TREE)).all()
        )

    @classmethod
    def joined(cls, plans: Sequence["SolvedTree"]) -> "SolvedTree":
        moved, nodes = [], 0
        for plan in plans:
            roots = plan.roots.copy()
            roots["node"] += nodes
            moved.append(plan._replace(first=plan.first + nodes * (plan.arity > 0), roots=roots))
            nodes += len(plan.first)
        whole = cls(*map(np.concatenate, zip(*moved)))
        return whole._replace(first=whole.first.astype(np.int32))


def children_of(first: Array, arity: Array) -> tuple[Array, Array]:
    """Every parent and child, family by family."""
    parents = np.repeat(np.arange(len(arity)), arity)
    return parents, first[parents] + np.arange(len(parents)) - (np.cumsum(arity) - arity)[parents]


def sibling_batches(first: Array, arity: Array) -> Iterator[tuple[Array, Array]]:
    """Some parents with equally many children, and those as [parent, move], until all have been given."""
    for moves in np.unique(arity[arity > 0]):
        alike = np.flatnonzero(arity == moves)
        for some in np.array_split(alike, len(alike) * moves // _CHUNK + 1):
            yield some, first[some, None] + np.arange(moves)
