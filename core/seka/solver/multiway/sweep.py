"""The kernel of the multiway solver: one pass of Monte Carlo CFR for one seat, the *learner*.

cfr.py names the method, and beliefs.py follows the ranges. `learn` walks the betting depth first,
carrying some particles:

- At the learner's turn it tries the learner's moves, and adds to their regrets.
- At another seat's turn it shares the particles out among the moves, and follows those that get
  any. It also adds that seat's current strategy to its average.

A node that has children is played by regret matching. At a leaf of the working tree, and beyond it,
every seat plays its fallback policy. A *modelled* seat is one whose strategy is known, and is to be
exploited. Its fallback policy is that model, and it keeps to it inside the tree too, at each
decision with the probability `trust`.

A Vector has a number for each bucket. Vectors have no branches: a comparison gives 0 or 1 for each
bucket, and is multiplied in.
"""

import math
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
from ...rules.hand import NOBODY
from ...rules.moves import move_of
from ...rules.seats import has_bit
from ...strategy.tree import order_of
from ..working_tree import OUTSIDE_TREE, WorkingTree
from .beliefs import (
    RANGE,
    TINY,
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

_PARTICLES_FOR_ALL_SIZES = 12  # with fewer, the learner tries only min, max and the sizes it uses
# The share of the particles with which the learner tries a move: _MIN_SHARE, plus _SHARE_PER_USE
# times the probability of that move.
_MIN_SHARE = 0.2
_SHARE_PER_USE = 5
_MIN_PROBABILITY = 1e-6  # a smaller one counts as 0
_MAX_PARTICLES = 2**30  # so that a node's count fits in 32 bits


class NodeTotals(NamedTuple):
    """What the solver has added up at each node of its working tree."""

    particles: Array  # [node]: those that came here while it had no children
    regret: Array  # [node, bucket]: of the move that leads to it
    # [node, bucket]: that move's weight in the average strategy or, if a modelled seat makes the
    # move, its probability by the model.
    average: Array

    @classmethod
    def empty(cls, capacity: int) -> "NodeTotals":
        """Return zeros for so many nodes."""
        return cls(np.zeros(capacity, np.int32), *vector_rows(2, capacity))


class Sweep(NamedTuple):
    """One thread's part in a seat's pass over the game. The results do not depend on threads.

    The *trunk* is the nodes that many particles reach, and a *branch* is a subtree that hangs off
    it. Each thread walks the whole trunk, changing nothing, and works on the branches that it is
    first to claim. A last walk then updates the trunk from the branches' values.
    """

    tree: WorkingTree  # a node's `move` is 0 until the next visit to its parent
    totals: NodeTotals
    modelled: int  # a mask of the modelled seats
    trust: float  # the probability that a modelled seat plays as its model does
    weight: float  # of this pass in the average strategy
    tremble: float  # how often the others move at random, so that unused moves get answers too
    is_last: bool  # whether this is the walk that updates the trunk
    visits: Array  # [1]: the decisions that this walk has worked on
    branches: Array  # [1]: the branches that this walk has come to
    claimed: Array  # [branch]: whether a thread has taken it; shared between the threads
    branch_values: Array  # [branch, bucket]: what `learn` returned there; also shared


class Visit(NamedTuple):
    """The arguments of `learn` that change from node to node."""

    depth: int
    node: int  # or OUTSIDE_TREE
    key: Any  # random bits, which decide the samples from here on
    particles: int
    reach: float  # the probability that the others play to here, as sampled
    trunk: int  # a node with fewer particles begins a branch; 0 inside a branch


@kernel
def learn(game: MultiwayGame, walk: Traversal, sweep: Sweep, visit: Visit) -> Vector:
    """Update the subtree of a node, and return the learner's chips from there on, by bucket.

    numba compiles only direct recursion, so both loops over moves must stay in this function.
    """
    depth, node, key, particles, reach, trunk = visit
    if has_ended(walk, depth):
        return terminal_values(game, walk, depth)

    # At the top of a branch, only the first thread to arrive goes in. Another thread may read its
    # values too early, but they count only in the last walk, when every branch is finished.
    branch = sweep.branches[0]
    if particles < trunk and branch < len(sweep.claimed):
        sweep.branches[0] += 1
        if claim_flag(sweep.claimed, branch):
            inside = Visit(depth, node, key, particles, reach, i64(0))
            store(sweep.branch_values[branch], learn(game, walk, sweep, inside))
        return load(sweep.branch_values[branch])

    # List the moves and their probabilities. `first` is the node's first child, or else 0.
    position = walk.line[depth]
    may_write = sweep.is_last or not trunk
    if may_write:
        sweep.visits[0] += 1
    first = 0 if node == OUTSIDE_TREE else sweep.tree.first[node]
    is_modelled = has_bit(sweep.modelled, position.seat) and position.rival == NOBODY
    has_regrets = first != 0 and sweep.tree.move[first] != 0
    if has_regrets:
        count = _match_regrets(walk, sweep, visit)
    else:
        count = list_options(game, walk, depth, not is_modelled)
        if may_write and node != OUTSIDE_TREE:
            _start_node(walk, sweep, visit, count, is_modelled)
    if first and depth:  # a mistake costs more as the pot grows, so the particles grow with it
        particles = round(particles * position.pot / walk.line[depth - 1].pot)

    probabilities = walk.probabilities[depth]
    average = sweep.totals.average
    value = broadcast(0)
    if is_own_turn(walk, depth):
        # Try each move that is explored or played, and weigh their values by the current strategy.
        all_sizes = is_modelled or particles >= _PARTICLES_FOR_ALL_SIZES
        for move in range(count):
            is_explored = first != 0 and _is_explored(walk, depth, move, count, all_sizes)
            if is_explored or _is_played(walk, depth, move):
                child_particles = _own_share(walk, depth, move, particles) if first else particles
                cost = make_own_move(game, walk, depth, move)
                child = Visit(depth + 1, _child(first, move), key, child_particles, reach, trunk)
                net = learn(game, walk, sweep, child) - cost
                store(walk.values[depth, move], averaged_if_blind(walk, depth, net))
                value += load(walk.values[depth, move]) * load(probabilities[move])
        if first and may_write:
            _add_regrets(walk, sweep, visit, all_sizes, value)
        if is_modelled and has_regrets:  # some of the time it plays as its model does
            for move in range(count):
                difference = load(average[first + move]) - load(probabilities[move])
                value += load(walk.values[depth, move]) * difference * sweep.trust
    else:
        # Follow the moves that get particles, and weigh their values by their shares of them.
        never_trembles = position.rival != NOBODY or (is_modelled and sweep.trust == 1)
        tremble = sweep.tremble if first and not never_trembles else 0.0
        mover_range, fit = movers_range(walk, depth)
        # Systematic sampling: `quota` starts at a random fraction and grows by each move's expected
        # particles. A move gets one particle for each whole number that the quota passes.
        quota = uniform(key)
        handed_out = 0
        for move in range(count):
            joint = mover_range * load(probabilities[move])  # of each bucket and this move
            if is_modelled and has_regrets:
                joint += (mover_range * load(average[first + move]) - joint) * sweep.trust
            if first and may_write and not is_modelled:
                _add_to(average[first + move], joint * (reach * sweep.weight))
            joint = joint * (1 - tremble) + mover_range * (tremble / count)
            quota += particles * move_probability(walk, depth, move, joint)
            child_particles = min(int(quota), particles) - handed_out
            if child_particles:
                handed_out += child_particles
                likelihood = observe(game, walk, depth, move, joint, fit)
                fraction = child_particles / particles
                next_node = _child(first, move)
                next_key = key_after(key, move)
                child = Visit(
                    depth + 1, next_node, next_key, child_particles, reach * fraction, trunk
                )
                value += learn(game, walk, sweep, child) * likelihood * fraction
    store(walk.result, value)
    return value


@kernel_helper
def _child(first: int, move: int) -> int:
    """Return the node after the move with that index, given its parent's first child."""
    return first + move if first else OUTSIDE_TREE


@kernel_helper
def _add_to(row: Array, addend: Vector) -> None:
    store(row, load(row) + addend)


@kernel_helper
def _is_played(walk: Traversal, depth: int, move: int) -> bool:
    """Return whether any bucket makes the move."""
    return bool(positive_mask(load(walk.probabilities[depth, move])) != 0)


@kernel_helper
def _is_explored(walk: Traversal, depth: int, move: int, count: int, all_sizes: bool) -> bool:
    """Return whether the learner tries a move in the tree even if no bucket makes it.

    Without `all_sizes`, that leaves out the sizes between a move's smallest and its largest. Moves
    are listed with their sizes together, so those have the same move on either side.
    """
    if all_sizes or move == 0 or move == count - 1:
        return True
    is_middle_size = move_of(walk.moves[depth, move - 1]) == move_of(walk.moves[depth, move + 1])
    return not is_middle_size


@kernel_helper
def _own_share(walk: Traversal, depth: int, move: int, particles: int) -> int:
    """Return the particles with which the learner tries a move: all, unless it is seldom made."""
    use = float(vector_sum(load(walk.probabilities[depth, move]) * load(walk.deals.prior)))
    return int(particles * min(_MIN_SHARE + _SHARE_PER_USE * use, 1) + 0.999)  # rounded up


@kernel_helper
def _match_regrets(walk: Traversal, sweep: Sweep, visit: Visit) -> int:
    """Fill in the walk's moves by regret matching, and return their number.

    Probabilities are in proportion to positive regret, or equal if no move has any.
    """
    first = sweep.tree.first[visit.node]
    count = sweep.tree.arity[visit.node]
    total = broadcast(0)
    for move in range(count):
        total += max(load(sweep.totals.regret[first + move]), 0)
    is_uniform = total == 0
    for move in range(count):
        walk.moves[visit.depth, move] = sweep.tree.move[first + move]
        regret = max(load(sweep.totals.regret[first + move]), 0)
        probability = (regret + is_uniform) / (total + is_uniform * count)
        store(walk.probabilities[visit.depth, move], probability * (probability > _MIN_PROBABILITY))
    return int(count)


@kernel_helper
def _start_node(walk: Traversal, sweep: Sweep, visit: Visit, count: int, is_modelled: bool) -> None:
    """Record a visit to a node with no regrets yet, and set up its children if it has some.

    The children start from the fallback policy, with the regret of a whole pot, so that the luck
    of a few visits cannot overturn it.
    """
    position = walk.line[visit.depth]
    tree = sweep.tree
    totals = sweep.totals
    node = visit.node
    tree.arity[node] = count
    tree.mover[node] = order_of(position.seat, position.dealt_in)
    totals.particles[node] = min(totals.particles[node] + visit.particles, _MAX_PARTICLES)
    if tree.first[node]:
        # This is on the scale of `_add_regrets`. A blind must have one regret for all buckets.
        pot = 0.0 if position.blind else position.pot * math.sqrt(visit.reach)
        first_regret = load(walk.deals.prior) * pot + TINY
        for move in range(count):
            child = tree.first[node] + move
            probability = load(walk.probabilities[visit.depth, move])
            tree.move[child] = walk.moves[visit.depth, move]
            store(totals.regret[child], probability * first_regret)
            store(totals.average[child], probability if is_modelled else broadcast(0))


@kernel_helper
def _add_regrets(
    walk: Traversal, sweep: Sweep, visit: Visit, all_sizes: bool, value: Vector
) -> None:
    """Add what each move that was tried would have gained over the node's `value`.

    A negative regret is halved at each visit, so that a move that has become good soon comes
    back. A visit weighs the square root of its reach, so that a line that has become rare goes
    on learning.
    """
    depth = visit.depth
    first = sweep.tree.first[visit.node]
    count = sweep.tree.arity[visit.node]
    # Before a look the values are already means, and every bucket must get the same regret.
    own_range = (
        broadcast(1) if walk.line[depth].blind else load(walk.beliefs[depth, walk.seat, RANGE])
    )
    weight = own_range * math.sqrt(visit.reach)
    for move in range(count):
        if _is_explored(walk, depth, move, count, all_sizes) or _is_played(walk, depth, move):
            regret = load(sweep.totals.regret[first + move])
            halved = regret * (broadcast(-TINY) > regret) * 0.5  # 0 before it turns subnormal
            gain = load(walk.values[depth, move]) - value
            store(sweep.totals.regret[first + move], max(regret, halved) + gain * weight)
