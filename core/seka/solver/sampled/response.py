"""Finding a good response to the standing strategies, by backward induction over the lines that particles sample."""

from typing import Any, NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....engine.jit import helper, scalar_kernel
from ...rules.moves import is_outcome
from ...strategy.tree import follow, order_of
from .beliefs import (
    Deals,
    Walk,
    as_seen,
    chance_of,
    has_ended,
    is_own_turn,
    key_after,
    list_options,
    make_own_move,
    movers_range,
    observe,
    uniform,
    winnings,
)
from .cfr import OUTSIDE
from .table import Table
from .vectors import Vector, load, positive, spread, store

MOST_NODES = 12_000_000  # 340 MB
_FEWEST_PARTICLES = 4  # a choice made on fewer would be more noise than gain
_EVERY_GROUP = -1


class Response(NamedTuple):
    """Nodes laid out as cfr.py's are. Outside them the response plays the standing strategy, so it never does worse."""

    first: Array
    arity: Array
    move: Array
    mover: Array
    beneath: Array  # the standing strategy's node
    chosen: Array  # a mask of the groups that make the move that leads to the node
    nodes: Array  # how many there are

    @classmethod
    def to(cls, table: Table, deals: Deals, seat: int, effort: int, key: int) -> tuple["Response", float]:
        """The response and its worth. It searches with more and more particles, until it has about `effort` nodes."""
        walk, particles = Walk.at_root(table, deals, seat), max(effort // 256, _FEWEST_PARTICLES)
        while True:
            first, arity, move, mover, beneath = np.zeros((5, MOST_NODES), np.int32)
            response = cls(first, arity, move, mover, beneath, np.zeros(MOST_NODES, np.int64), np.ones(1, np.int64))
            _respond(table, response, walk, (0, 0, particles), np.uint64(key))
            if response.nodes[0] > min(effort * 3 // 4, MOST_NODES // 4) or particles > 8 * effort:
                _drop_unplayed(response, order_of(seat, table.root[0]["dealt_in"]), np.zeros(MOST_NODES, np.int64))
                return response, walk.worth
            particles *= 4


@scalar_kernel
def _respond(table: Table, response: Response, walk: Walk, visit: tuple[int, int, int], key: Any) -> Vector:
    depth, node, particles = visit
    if has_ended(walk, depth):
        return winnings(table, walk, depth)
    is_own, chances = is_own_turn(walk, depth), walk.chances[depth]
    count = list_options(table, walk, depth, is_own and node != OUTSIDE and particles >= _FEWEST_PARTICLES)
    first, value = _expand(table, response, walk, visit, count), spread(0)
    if is_own:
        for move in range(count):
            if first or positive(load(chances[move])):
                cost, child = make_own_move(table, walk, depth, move), first + move if first else OUTSIDE
                worth = _respond(table, response, walk, (depth + 1, child, particles), key) - cost
                if first:
                    value = _keep_best(response, first, move, value, as_seen(walk, depth, worth))
                else:
                    value += worth * load(chances[move])
    else:
        held, fit = movers_range(walk, depth)
        due, given = uniform(key), 0
        for move in range(count):
            moved, child = held * load(chances[move]), first + move if first else OUTSIDE
            due += particles * chance_of(walk, depth, move, moved)
            share = min(int(due), particles) - given
            if share:
                likelihood, given = observe(table, walk, depth, move, moved, fit), given + share
                worth = _respond(table, response, walk, (depth + 1, child, share), key_after(key, move))
                value += worth * likelihood * (share / particles)
    store(walk.result, value)
    return value


@helper
def _expand(table: Table, response: Response, walk: Walk, visit: tuple[int, int, int], count: int) -> int:
    """Give a node its children if enough particles have come, and return the first or else 0."""
    (depth, node, particles), first = visit, int(response.nodes[0])
    if node == OUTSIDE or particles < _FEWEST_PARTICLES or first + count > len(response.first):
        return 0
    at, standing = walk.line[depth], walk.line[depth].node[walk.seat]
    response.first[node], response.arity[node], response.mover[node] = first, count, order_of(at.seat, at.dealt_in)
    response.nodes[0] += count
    for move in range(count):
        response.move[first + move] = walk.moves[depth, move]
        response.beneath[first + move] = follow(table.tree, standing, walk.moves[depth, move])
    response.chosen[first] = _EVERY_GROUP
    return first


@helper
def _keep_best(response: Response, first: int, move: int, best: Vector, worth: Vector) -> Vector:
    better = positive(worth - best) if move else _EVERY_GROUP
    for earlier in range(first, first + move):
        response.chosen[earlier] &= ~better
    response.chosen[first + move] = better
    return max(best, worth) if move else worth


@scalar_kernel
def _drop_unplayed(response: Response, order: int, coming: Array) -> None:
    """Most nodes lie behind a move that the response makes with no hand that it could hold there."""
    coming[0] = _EVERY_GROUP
    for node in range(response.nodes[0]):
        first, count = response.first[node], response.arity[node] * (coming[node] != 0)
        is_own = count != 0 and response.mover[node] == order and not is_outcome(response.move[first])
        response.arity[node] = count
        for child in range(first, first + count):
            coming[child] = coming[node] & (response.chosen[child] if is_own else _EVERY_GROUP)
