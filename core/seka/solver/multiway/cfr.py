"""Counterfactual regret minimisation for any number of players, on a tree that grows where play goes.

One seat learns at a time, for all its groups at once. It tries all of its own moves, and shares out a number of
particles among the moves of the others. Outside the tree, everybody plays their standing strategy.

A *modelled* seat keeps to its standing strategy in the tree too, at each decision with some chance: the `trust`.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....engine.numba_ext.atomics import claim_flag
from ....engine.numba_ext.jit import i64, kernel, kernel_helper
from ....engine.numba_ext.vectors import (
    Vector,
    broadcast,
    load,
    positive_mask,
    store,
    vector_rows,
    vector_sum,
)
from ....engine.random_stream import RandomStream
from ...rules.hand import NOBODY
from ...rules.moves import move_of
from ...rules.seats import has_bit
from ...strategy.tree import order_of
from .beliefs import (
    RANGE,
    TINY,
    DealModel,
    Traversal,
    averaged_if_blind,
    has_ended,
    is_own_turn,
    key_after,
    list_options,
    make_own_move,
    move_probability,
    movers_range,
    observe,
    terminal_values,
    uniform,
)
from .game import MultiwayGame

MAX_NODES = 2_400_000  # 1.3 GB
OUTSIDE_TREE = -1  # in place of a node

_FIRST_PARTICLES, _MORE_PARTICLES = (
    100,
    25,
)  # quick rough iterations find the strategy, and slow ones refine it
_PARTICLES_TO_GROW = 30
_PARTICLES_FOR_ALL_SIZES = (
    12  # with fewer, a seat tries only the least, the most, and the sizes that it uses
)
_LARGE_TREE = (
    100_000  # nodes; it grows once an iteration, and a smaller one after each seat's sweep
)
_EAGERNESS = 5  # a move's share of the particles grows this many times as fast as its use
_RECENCY = 3  # the average weighs an iteration by its number to this power
_RARE = 1e-6  # a smaller chance is none
_MIN_SHARE = 0.2  # of the particles, for a move of its own that the seat seldom makes
_TRUNK_SHARE, _MAX_BRANCHES = 8, 2**14

ThreadMapper = Callable[
    [Callable[[Any], Any], Sequence[Any]], Iterable[Any]
]  # like `map`, but it may use threads


class RegretTree(NamedTuple):
    """Arrays by node. Node 0 is the root, parents come before their children, and siblings are consecutive."""

    first: Array  # its first child, or 0 if it has none yet
    arity: Array  # how many moves it has, once it has been visited
    particles: Array  # that have come here while it had no children
    move: Array  # that leads to it; 0 until its parent's next visit
    mover: Array  # the order of the seat whose turn it is
    regret: Array  # [group]: of the move that leads to it
    average: Array  # [group]: or, if a modelled seat makes that move, its chance by the model

    @classmethod
    def empty(cls, nodes: int) -> "RegretTree":
        return cls(*np.zeros((5, nodes), np.int32), *vector_rows(2, nodes))


class Sweep(NamedTuple):
    """One seat's pass over the game. Threads may share it, with the same results as one alone.

    The trunk is the nodes that many particles reach. Each thread walks all of it, changing nothing, and
    works on the branches that it is first to claim. A last walk then updates the trunk from their values.
    """

    particles: int
    modelled: int  # a mask
    trust: float
    recency: float  # the weight of this pass in the average
    tremble: float  # how often the others move at random, so that the seat learns answers to moves that are not made
    is_last: bool
    visits: Array  # the number of decisions that this walk has worked on
    passed: Array  # the number of branches that this walk has come to
    claimed: Array  # [branch]
    values: Array  # [branch, group]


class Visit(NamedTuple):
    depth: int
    node: int
    key: Any  # decides the luck
    particles: int
    reach: float  # the chance that the others play to here, as sampled
    trunk: int  # under so many particles a branch begins; 0 within one


@kernel
def learn(
    game: MultiwayGame, memory: RegretTree, walk: Traversal, sweep: Sweep, visit: Visit
) -> Vector:
    """The learning seat's chips from here on, by group."""
    depth, node, key, particles, reach, trunk = visit
    if has_ended(walk, depth):
        return terminal_values(game, walk, depth)
    branch = sweep.passed[0]
    if particles < trunk and branch < len(sweep.claimed):
        sweep.passed[0] += 1
        if claim_flag(sweep.claimed, branch):
            whole = Visit(depth, node, key, particles, reach, i64(0))
            store(sweep.values[branch], learn(game, memory, walk, sweep, whole))
        return load(sweep.values[branch])
    sweep.visits[0] += sweep.is_last or not trunk
    first, writes = (
        0 if node == OUTSIDE_TREE else memory.first[node],
        node != OUTSIDE_TREE and (sweep.is_last or not trunk),
    )
    at, chances, value = walk.line[depth], walk.chances[depth], broadcast(0)
    is_modelled = has_bit(sweep.modelled, at.seat) and at.rival == NOBODY
    has_regrets = first != 0 and memory.move[first] != 0
    count = (
        _recall(memory, walk, visit)
        if has_regrets
        else _meet_first(game, memory, walk, visit, is_modelled, writes)
    )
    if first and depth:  # a mistake costs more as the pot grows, so the particles grow with it
        particles = round(particles * at.pot / walk.line[depth - 1].pot)
    if is_own_turn(walk, depth):
        all_sizes = is_modelled or particles >= _PARTICLES_FOR_ALL_SIZES
        for move in range(count):
            if (
                _is_tried(walk, depth, move, count, all_sizes)
                if first
                else positive_mask(load(chances[move])) != 0
            ):
                usage = float(vector_sum(load(chances[move]) * load(walk.deals.chance)))
                share = (
                    int(particles * min(_MIN_SHARE + _EAGERNESS * usage, 1) + 0.999)
                    if first
                    else particles
                )
                cost, child = (
                    make_own_move(game, walk, depth, move),
                    first + move if first else OUTSIDE_TREE,
                )
                worth = (
                    learn(
                        game, memory, walk, sweep, Visit(depth + 1, child, key, share, reach, trunk)
                    )
                    - cost
                )
                store(walk.values[depth, move], averaged_if_blind(walk, depth, worth))
                value += load(walk.values[depth, move]) * load(chances[move])
        if first and writes:
            _add_regrets(memory, walk, visit, all_sizes, value)
        for move in range(count if is_modelled and has_regrets else 0):
            modelled = load(memory.average[first + move]) - load(chances[move])
            value += load(walk.values[depth, move]) * modelled * sweep.trust
    else:
        is_free = first != 0 and at.rival == NOBODY and not (is_modelled and sweep.trust == 1)
        tremble, (held, fit) = sweep.tremble * is_free, movers_range(walk, depth)
        due, given = uniform(key), 0
        for move in range(count):
            moved, child = held * load(chances[move]), first + move if first else OUTSIDE_TREE
            if is_modelled and has_regrets:
                moved += (held * load(memory.average[child]) - moved) * sweep.trust
            if first and writes and not is_modelled:
                store(
                    memory.average[child],
                    load(memory.average[child]) + moved * (reach * sweep.recency),
                )
            moved = moved * (1 - tremble) + held * (tremble / count)
            due += particles * move_probability(walk, depth, move, moved)
            share = min(int(due), particles) - given
            if share:
                likelihood, weight = observe(game, walk, depth, move, moved, fit), share / particles
                following = Visit(
                    depth + 1, child, key_after(key, move), share, reach * weight, trunk
                )
                value += learn(game, memory, walk, sweep, following) * likelihood * weight
                given += share
    store(walk.result, value)
    return value


@kernel_helper
def _is_tried(walk: Traversal, depth: int, move: int, count: int, all_sizes: bool) -> bool:
    is_between = 0 < move < count - 1 and move_of(walk.moves[depth, move - 1]) == move_of(
        walk.moves[depth, move + 1]
    )
    return all_sizes or not is_between or positive_mask(load(walk.chances[depth, move])) != 0


@kernel_helper
def _recall(memory: RegretTree, walk: Traversal, visit: Visit) -> int:
    """Fill in the walk's moves, with chances in proportion to their regrets, and return how many they are."""
    first, count, regrets = memory.first[visit.node], memory.arity[visit.node], broadcast(0)
    for move in range(count):
        regrets += max(load(memory.regret[first + move]), 0)
    is_even = regrets == 0
    for move in range(count):
        walk.moves[visit.depth, move] = memory.move[first + move]
        chance = (max(load(memory.regret[first + move]), 0) + is_even) / (regrets + is_even * count)
        store(walk.chances[visit.depth, move], chance * (chance > _RARE))
    return int(count)


@kernel_helper
def _meet_first(
    game: MultiwayGame,
    memory: RegretTree,
    walk: Traversal,
    visit: Visit,
    is_modelled: bool,
    writes: bool,
) -> int:
    """Likewise at a node with no regrets yet, where the standing strategy plays.

    New children start from it, with the regret of a pot, so that the luck of a few visits cannot overturn it.
    """
    at, node = walk.line[visit.depth], visit.node
    count = list_options(game, walk, visit.depth, not is_modelled)
    if writes:
        memory.arity[node], memory.mover[node] = count, order_of(at.seat, at.dealt_in)
        memory.particles[node] = min(memory.particles[node] + visit.particles, 2**30)
        prior = load(walk.deals.chance) * (at.pot * math.sqrt(visit.reach) * (at.blind == 0)) + TINY
        for move in range(count if memory.first[node] else 0):
            child, chance = memory.first[node] + move, load(walk.chances[visit.depth, move])
            memory.move[child] = walk.moves[visit.depth, move]
            store(memory.regret[child], chance * prior)
            store(memory.average[child], chance * (1.0 * is_modelled))
    return count


@kernel_helper
def _add_regrets(
    memory: RegretTree, walk: Traversal, visit: Visit, all_sizes: bool, value: Vector
) -> None:
    """A negative regret is halved at each visit, so that a move that has become good soon comes back.

    A visit weighs the square root of its reach, so that a line which has become rare goes on learning.
    """
    depth, first, count = visit.depth, memory.first[visit.node], memory.arity[visit.node]
    held = broadcast(1) if walk.line[depth].blind else load(walk.beliefs[depth, walk.seat, RANGE])
    weight = held * math.sqrt(visit.reach)
    for move in range(count):
        if _is_tried(walk, depth, move, count, all_sizes):
            regret = load(memory.regret[first + move])
            kept = max(regret, regret * (broadcast(-TINY) > regret) * 0.5)
            store(
                memory.regret[first + move],
                kept + (load(walk.values[depth, move]) - value) * weight,
            )


class MultiwaySolver:
    """`reach` is as in Walk. What it finds depends on `seed`, and not on the threads."""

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
        self.game, self.deals, self.seed, self.modelled, self._trust = (
            game,
            deals,
            seed,
            modelled,
            float(trust),
        )
        self.memory, self.nodes, self.iterations, self.visits = RegretTree.empty(MAX_NODES), 1, 0, 0
        self.worth = np.zeros(game.players)  # each seat's chips from the root on
        self._walk = cache(lambda seat, thread: Traversal.at_root(game, deals, seat, reach))

    def iterate(self, mapper: ThreadMapper = map, threads: int = 1) -> None:
        self.iterations += 1
        for seat in range(self.game.players):
            if has_bit(self.game.root[0]["live"] & ~(self.modelled * (self._trust == 1)), seat):
                self._sweep(seat, mapper, threads)
                self.worth[seat] += (
                    (self._walk(seat, 0).worth - self.worth[seat]) * 4 / (self.iterations + 3)
                )
                if self.nodes < _LARGE_TREE:
                    self._grow()
        self._grow()

    @property
    def weight(self) -> float:
        """About what the averages add up to at a node that every hand comes to."""
        return float(self.iterations ** (_RECENCY + 1) / (_RECENCY + 1) * (self.game.players - 1))

    def fits_its_game(self) -> bool:
        """Of a tree that was read from a file: kernels trust what they are given."""
        first, count = self.memory.first[: self.nodes], self.memory.arity[: self.nodes]
        is_in_order = (first == 0) | (first > np.arange(self.nodes)) & (first <= self.nodes - count)
        return bool((is_in_order & (count >= 0) & (count <= self.game.max_moves)).all())

    def _sweep(self, seat: int, mapper: ThreadMapper, threads: int) -> None:
        particles = _FIRST_PARTICLES + _MORE_PARTICLES * self.iterations
        key = np.uint64(RandomStream(self.seed, self.iterations).bits(0, 0, seat))
        trunk, branches = (particles // _TRUNK_SHARE, _MAX_BRANCHES) if threads > 1 else (0, 0)
        claimed, values = np.zeros(branches, np.int32), vector_rows(branches)
        root = Visit(0, 0, key, particles, 1.0, trunk)

        def walk_through(is_last: bool, thread: int) -> int:
            visits, passed = np.zeros((2, 1), np.int64)
            sweep = Sweep(
                particles=particles,
                modelled=self.modelled,
                trust=self._trust,
                recency=float(self.iterations**_RECENCY),
                tremble=2 / (self.iterations + 10),
                is_last=is_last,
                visits=visits,
                passed=passed,
                claimed=claimed,
                values=values,
            )
            learn(self.game, self.memory, self._walk(seat, thread), sweep, root)
            return int(visits[0])

        if root.trunk:
            self.visits += sum(mapper(partial(walk_through, False), range(threads)))
        self.visits += sum(mapper(partial(walk_through, True), range(1)))

    def _grow(self) -> None:
        memory = RegretTree(*(each[: self.nodes] for each in self.memory))
        ripe = np.flatnonzero((memory.particles >= _PARTICLES_TO_GROW) & (memory.first == 0))
        ends = self.nodes + np.cumsum(memory.arity[ripe])
        ripe, ends = ripe[ends <= MAX_NODES], ends[ends <= MAX_NODES]
        memory.first[ripe] = ends - memory.arity[ripe]
        self.nodes = int(ends.max(initial=self.nodes))
