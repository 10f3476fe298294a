"""Counterfactual regret minimisation for any number of players, on a tree that grows where play goes.

One seat learns at a time, for all its groups at once. It tries all of its own moves, and shares out a number of
particles among the moves of the others. Outside the tree, everybody plays the game's standing strategy.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from ....engine.arrays import Array
from ....engine.chance import Dice
from ....engine.jit import helper, i64, scalar_kernel
from ...rules.seats import has
from .beliefs import (
    RANGE,
    TINY,
    Deals,
    Walk,
    as_seen,
    has_ended,
    key_after,
    make_own_move,
    movers_range,
    observe,
    uniform,
    winnings,
)
from .game import Game, offer
from .vectors import WIDTH, Vector, load, positive, spread, store, total

MOST_NODES = 2_400_000  # 1.3 GB
OUTSIDE = -1  # in place of a node

_FIRST_PARTICLES, _MORE_PARTICLES = 100, 25  # quick rough iterations find the strategy, and slow ones refine it
_PARTICLES_TO_GROW = 30
_RECENCY = 6  # the average weighs an iteration by its number to this power
_RARE = 1e-6  # a smaller chance is none
_TRUNK_SHARE, _MOST_BRANCHES = 8, 2**14

Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]  # like `map`, but it may use threads


class Tree(NamedTuple):
    """Arrays by node. Node 0 is the root, parents come before their children, and siblings are consecutive."""

    first: Array  # its first child, or 0 if it has none yet
    arity: Array  # how many moves it has, once it has been visited
    particles: Array  # that have come here while it had no children
    move: Array  # that leads to it; 0 until its parent's next visit
    regret: Array  # [group]: of that move
    average: Array  # [group]

    @classmethod
    def empty(cls, nodes: int) -> "Tree":
        first, count, particles, move = np.zeros((4, nodes), np.int32)
        memory = np.zeros((2 * nodes + 1) * WIDTH, np.float32)
        regret, average = memory[-memory.ctypes.data // 4 % WIDTH :][: 2 * nodes * WIDTH].reshape(2, nodes, WIDTH)
        return cls(first, count, particles, move, regret, average)


class Sweep(NamedTuple):
    """One seat's pass over the game. Threads may share it, with the same results as one alone.

    The trunk is the nodes that many particles reach. Each thread walks all of it, changing nothing, and
    works on the branches that it is first to claim. A last walk then updates the trunk from their values.
    """

    weight: float  # of one particle
    recency: float  # the weight of this pass in the average
    tremble: float  # how often the others move at random, so that the seat learns answers to moves that are not made
    is_last: bool
    visits: Array  # the number of decisions that this walk has worked on
    passed: Array  # the number of branches that this walk has come to
    claimed: Array  # [branch]
    values: Array  # [branch, group]


@intrinsic  # type: ignore[untyped-decorator]
def _claim(_: Any, flags: Any, index: Any) -> Any:
    """Set a flag, and say whether no other thread had."""

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        flag = builder.gep(context.make_array(flags)(context, builder, given[0]).data, [given[1]])
        one = context.get_constant(flags.dtype, 1)
        return builder.icmp_unsigned("!=", builder.atomic_rmw("xchg", flag, one, "monotonic"), one)

    return types.boolean(flags, types.intp), emit


@scalar_kernel
def learn(
    game: Game,
    deals: Deals,
    tree: Tree,
    walk: Walk,
    sweep: Sweep,
    depth: int,
    node: int,
    key: Any,
    particles: int,
    trunk: int,
) -> Vector:
    """The learning seat's chips from here on, by group. Under `trunk` particles a branch begins; within one it is 0."""
    if has_ended(walk, depth):
        return winnings(game, walk, depth)
    branch = sweep.passed[0]
    if particles < trunk and branch < len(sweep.claimed):
        sweep.passed[0] += 1
        if _claim(sweep.claimed, branch):
            store(sweep.values[branch], learn(game, deals, tree, walk, sweep, depth, node, key, particles, i64(0)))
        return load(sweep.values[branch])
    sweep.visits[0] += sweep.is_last or not trunk
    writes = node != OUTSIDE and (sweep.is_last or not trunk)
    first, count = _current_play(game, tree, walk, depth, node, particles, writes)
    chances, value = walk.chances[depth], spread(0)
    if walk.line[depth].seat == walk.seat:
        for move in range(count):
            if first or positive(load(chances[move])):
                cost, child = make_own_move(game, walk, depth, move), first + move if first else OUTSIDE
                worth = learn(game, deals, tree, walk, sweep, depth + 1, child, key, particles, trunk) - cost
                store(walk.values[depth, move], as_seen(deals, walk, depth, worth))
                value += load(walk.values[depth, move]) * load(chances[move])
        if first and writes:
            _add_regrets(tree, walk, depth, first, count, value, particles * sweep.weight)
        return value
    held, fit = movers_range(deals, walk, depth)
    due, given = uniform(key), 0
    for move in range(count):
        moved, child = held * load(chances[move]), first + move if first else OUTSIDE
        if first and writes:
            store(tree.average[child], load(tree.average[child]) + moved * (particles * sweep.weight * sweep.recency))
        if first:
            moved = moved * (1 - sweep.tremble) + held * (sweep.tremble / count)
        due += particles * float(total(moved))
        share = min(int(due), particles) - given
        if share:
            likelihood, given = observe(game, deals, walk, depth, move, moved, fit), given + share
            worth = learn(game, deals, tree, walk, sweep, depth + 1, child, key_after(key, move), share, trunk)
            value += worth * likelihood * (share / particles)
    return value


@helper
def _current_play(
    game: Game, tree: Tree, walk: Walk, depth: int, node: int, particles: int, writes: bool
) -> tuple[int, int]:
    """Fill in the walk's moves and chances. Returns the first child, or 0, and the number of moves."""
    first, moves, chances = 0 if node == OUTSIDE else tree.first[node], walk.moves[depth], walk.chances[depth]
    if first and tree.move[first]:
        count, regrets = tree.arity[node], spread(0)
        for move in range(count):
            regrets += max(load(tree.regret[first + move]), 0)
        is_even = regrets == 0
        for move in range(count):
            moves[move] = tree.move[first + move]
            chance = (max(load(tree.regret[first + move]), 0) + is_even) / (regrets + is_even * count)
            store(chances[move], chance * (chance > _RARE))
        return first, count
    count = offer(game, walk.line[depth], True, walk.groups, moves, chances)
    if writes:
        tree.arity[node] = count
        tree.particles[node] = min(tree.particles[node] + particles, 2**30)
        for move in range(count if first else 0):  # new children start from the standing strategy
            tree.move[first + move] = moves[move]
            store(tree.regret[first + move], load(chances[move]) * TINY)
    return first, count


@helper
def _add_regrets(tree: Tree, walk: Walk, depth: int, first: int, count: int, value: Vector, reach: float) -> None:
    """A negative regret is halved at each visit, so that a move that has become good soon comes back."""
    weight = (spread(1) if walk.line[depth].blind else load(walk.beliefs[depth, walk.seat, RANGE])) * reach
    for move in range(count):
        regret = load(tree.regret[first + move])
        kept = max(regret, regret * (spread(-TINY) > regret) * 0.5)
        store(tree.regret[first + move], kept + (load(walk.values[depth, move]) - value) * weight)


class Solver:
    """`groups` and `reach` are as in Walk. What it finds depends on `seed`, and not on the threads."""

    def __init__(self, game: Game, deals: Deals, groups: Array, seed: int = 0, reach: Array | None = None) -> None:
        self.game, self.deals, self.seed = game, deals, seed
        self.tree, self.nodes, self.iterations, self.visits = Tree.empty(MOST_NODES), 1, 0, 0
        self._walk = cache(lambda seat, thread: Walk.at_root(game, deals, groups, seat, reach))

    def iterate(self, mapper: Mapper = map, threads: int = 1) -> None:
        self.iterations += 1
        for seat in range(self.game.players):
            if has(self.game.root[0]["live"], seat):
                self._sweep(seat, mapper, threads)
                self._grow()

    def fits_its_game(self) -> bool:
        """Of a tree that was read from a file: kernels trust what they are given."""
        first, count = self.tree.first[: self.nodes], self.tree.arity[: self.nodes]
        is_in_order = (first == 0) | (first > np.arange(self.nodes)) & (first <= self.nodes - count)
        return bool((is_in_order & (count >= 0) & (count <= self.game.most_moves)).all())

    def _sweep(self, seat: int, mapper: Mapper, threads: int) -> None:
        particles = _FIRST_PARTICLES + _MORE_PARTICLES * self.iterations
        key = np.uint64(Dice(self.seed, self.iterations).bits(0, 0, seat))
        claimed, values = np.zeros(_MOST_BRANCHES, np.int32), np.empty((_MOST_BRANCHES, WIDTH), np.float32)
        trunk = particles // _TRUNK_SHARE if threads > 1 else 0

        recency = self.iterations**_RECENCY / 1e16  # in range for 32 bits

        def walk_through(is_last: bool, thread: int) -> int:
            visits, passed = np.zeros((2, 1), np.int64)
            sweep = Sweep(1 / particles, recency, 1 / (self.iterations + 10), is_last, visits, passed, claimed, values)
            learn(self.game, self.deals, self.tree, self._walk(seat, thread), sweep, 0, 0, key, particles, trunk)
            return int(visits[0])

        if trunk:
            self.visits += sum(mapper(partial(walk_through, False), range(threads)))
        self.visits += sum(mapper(partial(walk_through, True), range(1)))

    def _grow(self) -> None:
        tree = Tree(*(each[: self.nodes] for each in self.tree))
        ripe = np.flatnonzero((tree.particles >= _PARTICLES_TO_GROW) & (tree.first == 0))
        ends = self.nodes + np.cumsum(tree.arity[ripe])
        ripe, ends = ripe[ends <= MOST_NODES], ends[ends <= MOST_NODES]
        tree.first[ripe] = ends - tree.arity[ripe]
        self.nodes = int(ends.max(initial=self.nodes))
