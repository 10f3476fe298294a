"""Monte Carlo counterfactual regret minimisation (CFR), for any number of players.

It is based on external sampling (Lanctot, Waugh, Zinkevich and Bowling, 2009): one seat learns at
a time, tries all of its own moves, and samples the moves of the others. Ours differs as follows.

- No cards are sampled. The learner works on all of its buckets at once, against the others'
  ranges (beliefs.py).
- A sweep carries many *particles*, and shares them out among the others' moves, where external
  sampling follows one.
- The tree grows where play goes. Outside it, everybody plays a fallback policy.
- Negative regrets are halved at each visit, and later iterations weigh more in the average
  strategy, much as in discounted CFR (Brown and Sandholm, 2019).
- A *modelled* seat keeps to its fallback policy inside the tree too, at each decision with some
  probability: the *trust*.

sweep.py has the kernel. With three players or more, CFR is not certain to reach an equilibrium.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from ....engine.arrays import Array
from ....engine.numba_ext.vectors import vector_rows
from ....engine.random_stream import RandomStream
from ...rules.seats import has_bit
from ..working_tree import WorkingTree
from .beliefs import DealModel, Traversal
from .game import MultiwayGame
from .sweep import NodeTotals, Sweep, Visit, learn

MAX_NODES = 2_400_000  # 1.3 GB

# Quick, rough iterations find the strategy, and slower ones refine it.
_FIRST_PARTICLES = 100
_PARTICLES_PER_ITERATION = 25
_PARTICLES_TO_GROW = 30  # a node gets children once so many have come to it
_LARGE_TREE = 100_000  # nodes; it grows once an iteration, and a smaller one after each sweep
_AVERAGING_POWER = 3  # the average weighs an iteration by its number to this power
_TRUNK_DIVISOR = 8  # a node is in the trunk if one in so many of the particles reach it
_MAX_BRANCHES = 2**14

# Like `map`, but it may use threads.
ThreadMapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]


class MultiwaySolver:
    """The state of a solve. What it finds depends on `seed`, and not on the threads.

    `reach` is as in `Traversal.at_root`, and `modelled` is a mask of seats.
    """

    def __init__(
        self,
        game: MultiwayGame,
        deals: DealModel,
        seed: int = 0,
        *,
        reach: Array | None = None,
        modelled: int = 0,
        trust: float = 0,
    ) -> None:
        self.game = game
        self.deals = deals
        self.seed = seed
        self.modelled = modelled
        self._trust = float(trust)
        self.tree = WorkingTree.empty(1)
        self.totals = NodeTotals.empty(1)
        self.nodes = 1  # in use; `tree` and `totals` may have room for more
        self.iterations = 0
        self.visits = 0  # to decisions, which is the measure of effort
        self.worth = np.zeros(game.players)  # a running mean of each seat's chips from the root on
        self._walk = cache(lambda seat, thread: Traversal.at_root(game, deals, seat, reach))

    def iterate(self, mapper: ThreadMapper = map, threads: int = 1) -> None:
        """Sweep the game once for each seat that has something to learn."""
        self.iterations += 1
        learners = self.game.root[0]["live"]
        if self._trust == 1:
            learners &= ~self.modelled
        for seat in range(self.game.players):
            if has_bit(learners, seat):
                self._sweep(seat, mapper, threads)
                change = self._walk(seat, 0).root_value - self.worth[seat]
                power = _AVERAGING_POWER
                self.worth[seat] += change * (power + 1) / (self.iterations + power)
                if self.nodes < _LARGE_TREE:
                    self._grow()
        self._grow()

    @property
    def weight(self) -> float:
        """Return about what the averages add up to at a node that every hand comes to."""
        power = _AVERAGING_POWER + 1
        return float(self.iterations**power / power * (self.game.players - 1))

    @property
    def arrays(self) -> dict[str, Array]:
        """Return views of all that it holds by node, by name, for a checkpoint."""
        named = self.tree._asdict() | self.totals._asdict()
        return {name: array[: self.nodes] for name, array in named.items()}

    def set_node_count(self, nodes: int) -> None:
        """Put so many nodes in use, moving to larger arrays if need be.

        The capacity is always MAX_NODES halved some times, so no copy is of more than half that.
        """
        if nodes > self.tree.size:
            capacity = MAX_NODES
            while capacity // 2 >= nodes:
                capacity //= 2
            held = self.arrays
            self.tree = WorkingTree.empty(capacity)
            self.totals = NodeTotals.empty(capacity)
            for name, array in self.arrays.items():
                array[:] = held[name]
        self.nodes = nodes

    def _sweep(self, seat: int, mapper: ThreadMapper, threads: int) -> None:
        particles = _FIRST_PARTICLES + _PARTICLES_PER_ITERATION * self.iterations
        key = np.uint64(RandomStream(self.seed, self.iterations).bits(0, 0, seat))
        trunk = particles // _TRUNK_DIVISOR if threads > 1 else 0
        root = Visit(depth=0, node=0, key=key, particles=particles, reach=1.0, trunk=trunk)
        claimed = np.zeros(_MAX_BRANCHES if trunk else 0, np.int32)
        branch_values = vector_rows(len(claimed))

        def walk_once(is_last: bool, thread: int) -> int:
            sweep = Sweep(
                tree=self.tree,
                totals=self.totals,
                modelled=self.modelled,
                trust=self._trust,
                weight=float(self.iterations**_AVERAGING_POWER),
                tremble=2 / (self.iterations + 10),
                is_last=is_last,
                visits=np.zeros(1, np.int64),
                branches=np.zeros(1, np.int64),
                claimed=claimed,
                branch_values=branch_values,
            )
            learn(self.game, self._walk(seat, thread), sweep, root)
            return int(sweep.visits[0])

        if trunk:
            self.visits += sum(mapper(partial(walk_once, False), range(threads)))
        self.visits += sum(mapper(partial(walk_once, True), range(1)))

    def _grow(self) -> None:
        """Give children to the leaves that enough particles have reached, up to MAX_NODES."""
        is_leaf = self.tree.first[: self.nodes] == 0
        is_busy = self.totals.particles[: self.nodes] >= _PARTICLES_TO_GROW
        parents = np.flatnonzero(is_leaf & is_busy)
        arity = self.tree.arity[parents]
        ends = self.nodes + np.cumsum(arity)
        fits = ends <= MAX_NODES
        self.tree.first[parents[fits]] = (ends - arity)[fits]
        self.set_node_count(int(ends[fits].max(initial=self.nodes)))
