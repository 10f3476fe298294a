"""Finding a good response to the standing strategies, by backward induction over the lines that particles sample."""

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
from ..multiway.cfr import OUTSIDE_TREE
from ..multiway.seka_game import SekaGame
from ..rounding import PERCENT
from ..solved_tree import SolvedTree, children_of

MAX_NODES = 12_000_000  # 340 MB
_MIN_PARTICLES = 4  # a choice made on fewer would be more noise than gain
_EVERY_GROUP = -1


class ResponseTree(NamedTuple):
    """Nodes laid out as cfr.py's are. Outside them the response plays the standing strategy, so it never does worse."""

    first: Array
    arity: Array
    move: Array
    mover: Array
    beneath: Array  # the standing strategy's node
    chosen: Array  # a mask of the groups that make the move that leads to the node
    nodes: Array  # how many there are

    @classmethod
    def to(
        cls, table: SekaGame, deals: DealModel, seat: int, effort: int, key: int
    ) -> tuple["ResponseTree", float]:
        """The response and its worth. It searches with more and more particles, until it has about `effort` nodes."""
        walk, particles = Traversal.at_root(table, deals, seat), max(effort // 256, _MIN_PARTICLES)
        while True:
            first, arity, move, mover, beneath = np.zeros((5, MAX_NODES), np.int32)
            response = cls(
                first,
                arity,
                move,
                mover,
                beneath,
                np.zeros(MAX_NODES, np.int64),
                np.ones(1, np.int64),
            )
            _respond(table, response, walk, (0, 0, particles), np.uint64(key))
            if response.nodes[0] > min(effort * 3 // 4, MAX_NODES // 4) or particles > 8 * effort:
                _drop_unplayed(
                    response,
                    order_of(seat, table.root[0]["dealt_in"]),
                    np.zeros(MAX_NODES, np.int64),
                )
                return response, walk.worth
            particles *= 4


@scalar_kernel
def _respond(
    table: SekaGame, response: ResponseTree, walk: Traversal, visit: tuple[int, int, int], key: Any
) -> Vector:
    depth, node, particles = visit
    if has_ended(walk, depth):
        return terminal_values(table, walk, depth)
    is_own, chances = is_own_turn(walk, depth), walk.chances[depth]
    count = list_options(
        table, walk, depth, is_own and node != OUTSIDE_TREE and particles >= _MIN_PARTICLES
    )
    first, value = _expand(table, response, walk, visit, count), broadcast(0)
    if is_own:
        for move in range(count):
            if first or positive_mask(load(chances[move])):
                cost, child = (
                    make_own_move(table, walk, depth, move),
                    first + move if first else OUTSIDE_TREE,
                )
                worth = _respond(table, response, walk, (depth + 1, child, particles), key) - cost
                if first:
                    value = _keep_best(
                        response, first, move, value, averaged_if_blind(walk, depth, worth)
                    )
                else:
                    value += worth * load(chances[move])
    else:
        held, fit = movers_range(walk, depth)
        due, given = uniform(key), 0
        for move in range(count):
            moved, child = held * load(chances[move]), first + move if first else OUTSIDE_TREE
            due += particles * move_probability(walk, depth, move, moved)
            share = min(int(due), particles) - given
            if share:
                likelihood, given = observe(table, walk, depth, move, moved, fit), given + share
                worth = _respond(
                    table, response, walk, (depth + 1, child, share), key_after(key, move)
                )
                value += worth * likelihood * (share / particles)
    store(walk.result, value)
    return value


@kernel_helper
def _expand(
    table: SekaGame,
    response: ResponseTree,
    walk: Traversal,
    visit: tuple[int, int, int],
    count: int,
) -> int:
    """Give a node its children if enough particles have come, and return the first or else 0."""
    (depth, node, particles), first = visit, int(response.nodes[0])
    if node == OUTSIDE_TREE or particles < _MIN_PARTICLES or first + count > len(response.first):
        return 0
    at, standing = walk.line[depth], walk.line[depth].node[walk.seat]
    response.first[node], response.arity[node], response.mover[node] = (
        first,
        count,
        order_of(at.seat, at.dealt_in),
    )
    response.nodes[0] += count
    for move in range(count):
        response.move[first + move] = walk.moves[depth, move]
        response.beneath[first + move] = translate_action(
            table.tree, standing, walk.moves[depth, move]
        )
    response.chosen[first] = _EVERY_GROUP
    return first


@kernel_helper
def _keep_best(
    response: ResponseTree, first: int, move: int, best: Vector, worth: Vector
) -> Vector:
    better = positive_mask(worth - best) if move else _EVERY_GROUP
    for earlier in range(first, first + move):
        response.chosen[earlier] &= ~better
    response.chosen[first + move] = better
    return max(best, worth) if move else worth


@scalar_kernel
def _drop_unplayed(response: ResponseTree, order: int, coming: Array) -> None:
    """Most nodes lie behind a move that the response makes with no hand that it could hold there."""
    coming[0] = _EVERY_GROUP
    for node in range(response.nodes[0]):
        first, count = response.first[node], response.arity[node] * (coming[node] != 0)
        is_own = (
            count != 0
            and response.mover[node] == order
            and not is_show_outcome(response.move[first])
        )
        response.arity[node] = count
        for child in range(first, first + count):
            coming[child] = coming[node] & (response.chosen[child] if is_own else _EVERY_GROUP)


def response_tree(response: ResponseTree, groups: int, root: Array) -> SolvedTree:
    first, arity = response.first[: response.nodes[0]], response.arity[: response.nodes[0]]
    kept = np.append(0, np.sort(children_of(first, arity)[1]))
    chosen = np.unpackbits(
        response.chosen[kept, None].astype("<i8").view(np.uint8), axis=1, bitorder="little"
    )
    first = np.searchsorted(kept, first[kept] * (arity[kept] > 0)).astype(np.int32)
    others = (each[kept] for each in (arity, response.move, response.mover, response.beneath))
    return SolvedTree(first, *others, chosen[:, :groups] * np.uint8(PERCENT), root)  # type: ignore[call-arg]
