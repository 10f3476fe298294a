"""A good response to fixed policies, by backward induction over the lines that particles sample.

The responder tries all of its own moves, and shares out particles among the others' moves, as the
multiway solver does. It makes one pass, and keeps the best move for each bucket. Where too few
particles come, it plays its seat's own policy, so it does no worse than that policy there.

multiway/beliefs.py follows the ranges, with the responder as its learner. A Vector has a number for
each of the responder's buckets, and a *mask* of buckets has a bit for each.
"""

from typing import Any, NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....engine.numba_ext.jit import kernel_helper, scalar_kernel
from ....engine.numba_ext.vectors import Vector, broadcast, load, positive_mask, store
from ...rules.moves import is_show_outcome
from ...strategy.tree import order_of, translate_action
from ..multiway.beliefs import (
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
from ..multiway.seka_game import SekaGame
from ..rounding import PERCENT
from ..solved_tree import SolvedTree
from ..working_tree import OUTSIDE_TREE, WorkingTree, children_of

MAX_NODES = 12_000_000  # 340 MB
_MIN_PARTICLES = 4  # a choice made on fewer would be more noise than gain
_GROWTH = 4  # each search has so many times the particles of the one before
_FIRST_EFFORT_PER_PARTICLE = 256  # the first search has one particle for so many nodes of effort
_MAX_PARTICLES_PER_EFFORT = 8  # this ends the search of a game that has fewer nodes than that
_EVERY_BUCKET = -1  # as a mask


class _ResponseTree(NamedTuple):
    """The tree that one search builds, and the moves that it chooses there."""

    tree: WorkingTree
    fallback_node: Array  # [node]: its node in the tree of the responder's own policy
    chosen: Array  # [node]: a mask of the buckets that make the move that leads to it
    nodes: Array  # [1]: how many are in use

    @classmethod
    def empty(cls, capacity: int) -> "_ResponseTree":
        fallback_node = np.zeros(capacity, np.int32)
        chosen = np.zeros(capacity, np.int64)
        return cls(WorkingTree.empty(capacity), fallback_node, chosen, np.ones(1, np.int64))


def sampled_response(
    game: SekaGame, deals: DealModel, seat: int, effort: int, key: int, root: Array
) -> tuple[SolvedTree, float]:
    """Return a seat's response, and its chips from the root on as the search estimates them.

    It searches with more and more particles, until the tree has about `effort` nodes. `key` is
    random bits, which decide the samples. `root` is the ROOT record that says which deals the
    response serves. The estimate errs high, since the moves were chosen on the same samples.
    """
    walk = Traversal.at_root(game, deals, seat)
    particles = max(effort // _FIRST_EFFORT_PER_PARTICLE, _MIN_PARTICLES)
    enough_nodes = min(effort * 3 // 4, MAX_NODES // _GROWTH)
    capacity = min(_GROWTH * effort + game.max_moves, MAX_NODES)
    while True:
        search = _ResponseTree.empty(capacity)
        _respond(game, search, walk, (0, 0, particles), np.uint64(key))
        nodes = int(search.nodes[0])
        if nodes + game.max_moves > capacity and capacity < MAX_NODES:
            capacity = min(_GROWTH * capacity, MAX_NODES)  # the search may have been cut short
        elif nodes <= enough_nodes and particles <= _MAX_PARTICLES_PER_EFFORT * effort:
            particles *= _GROWTH
        else:
            break
    _drop_unplayed(search, order_of(seat, game.root[0]["dealt_in"]), np.zeros(nodes, np.int64))
    return _compacted(search, deals.levels[-1], root), walk.root_value


@scalar_kernel
def _respond(
    game: SekaGame, search: _ResponseTree, walk: Traversal, visit: tuple[int, int, int], key: Any
) -> Vector:
    """Search the subtree of a node, and return the responder's chips from there on, by bucket.

    `visit` is the depth, the node or OUTSIDE_TREE, and the number of particles that come to it.
    """
    depth, node, particles = visit
    if has_ended(walk, depth):
        return terminal_values(game, walk, depth)
    is_own = is_own_turn(walk, depth)
    is_searched = node != OUTSIDE_TREE and particles >= _MIN_PARTICLES
    count = list_options(game, walk, depth, is_own and is_searched)
    # `first` is the node's first child. Where it is 0, every seat just follows its policy.
    first = _expand(game, search, walk, visit, count) if is_searched else 0
    probabilities = walk.probabilities[depth]
    value = broadcast(0)
    if is_own:
        for move in range(count):
            if first or positive_mask(load(probabilities[move])):
                cost = make_own_move(game, walk, depth, move)
                child = first + move if first else OUTSIDE_TREE
                net = _respond(game, search, walk, (depth + 1, child, particles), key) - cost
                if first:
                    net = averaged_if_blind(walk, depth, net)
                    value = _keep_best(search, first, move, value, net)
                else:
                    value += net * load(probabilities[move])
    else:
        mover_range, fit = movers_range(walk, depth)
        # Systematic sampling: `quota` starts at a random fraction and grows by each move's expected
        # particles. A move gets one particle for each whole number that the quota passes.
        quota = uniform(key)
        handed_out = 0
        for move in range(count):
            joint = mover_range * load(probabilities[move])
            quota += particles * move_probability(walk, depth, move, joint)
            child_particles = min(int(quota), particles) - handed_out
            if child_particles:
                handed_out += child_particles
                likelihood = observe(game, walk, depth, move, joint, fit)
                child = first + move if first else OUTSIDE_TREE
                net = _respond(
                    game, search, walk, (depth + 1, child, child_particles), key_after(key, move)
                )
                value += net * likelihood * (child_particles / particles)
    store(walk.result, value)
    return value


@kernel_helper
def _expand(
    game: SekaGame, search: _ResponseTree, walk: Traversal, visit: tuple[int, int, int], count: int
) -> int:
    """Give a node its children and return the first, or return 0 if there is no room."""
    depth, node, _ = visit
    tree = search.tree
    first = int(search.nodes[0])
    if first + count > len(tree.first):
        return 0
    position = walk.line[depth]
    tree.first[node] = first
    tree.arity[node] = count
    tree.mover[node] = order_of(position.seat, position.dealt_in)
    search.nodes[0] += count
    fallback_node = position.node[walk.seat]
    for move in range(count):
        code = walk.moves[depth, move]
        tree.move[first + move] = code
        search.fallback_node[first + move] = translate_action(game.tree, fallback_node, code)
    # A SolvedTree needs weights at every node, even at the others' turns, where nobody plays them.
    search.chosen[first] = _EVERY_BUCKET
    return first


@kernel_helper
def _keep_best(search: _ResponseTree, first: int, move: int, best: Vector, value: Vector) -> Vector:
    """Choose a move for the buckets in which it beats the `best` so far. Return the new best."""
    better = positive_mask(value - best) if move else _EVERY_BUCKET
    for earlier in range(first, first + move):
        search.chosen[earlier] &= ~better
    search.chosen[first + move] = better
    return max(best, value) if move else value


@scalar_kernel
def _drop_unplayed(search: _ResponseTree, responder: int, arriving: Array) -> None:
    """Cut off the nodes behind a move that the responder never makes, which are most of them.

    `responder` is the order of the responder's seat. `arriving` is working space: for each node,
    the mask of the buckets with which the responder may come to it.
    """
    tree = search.tree
    arriving[0] = _EVERY_BUCKET
    for node in range(search.nodes[0]):
        if arriving[node] == 0:
            tree.arity[node] = 0
        first = tree.first[node]
        is_own = tree.mover[node] == responder and not is_show_outcome(tree.move[first])
        for child in range(first, first + tree.arity[node]):
            arriving[child] = arriving[node] & (search.chosen[child] if is_own else _EVERY_BUCKET)


def _compacted(search: _ResponseTree, buckets: int, root: Array) -> SolvedTree:
    """Return the search's result, with only the nodes that can still be reached."""
    used = search.nodes[0]
    _, children = children_of(search.tree.first[:used], search.tree.arity[:used])
    kept = np.append(0, np.sort(children))
    first, arity, move, mover = (array[kept] for array in search.tree)
    first = np.searchsorted(kept, np.where(arity > 0, first, 0)).astype(np.int32)
    # Each mask of buckets becomes a row of 0 or 100 percent.
    mask_bytes = search.chosen[kept, None].astype("<i8").view(np.uint8)
    is_chosen = np.unpackbits(mask_bytes, axis=1, bitorder="little")[:, :buckets]
    tree = WorkingTree(first, arity, move, mover)
    return SolvedTree(tree, search.fallback_node[kept], is_chosen * np.uint8(PERCENT), root)
