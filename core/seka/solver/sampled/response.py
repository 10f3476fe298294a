"""Finding a good response to a standing strategy, by backward induction over the lines that particles sample."""

from typing import Any, NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....engine.jit import helper, scalar_kernel
from .beliefs import Deals, Walk, as_seen, has_ended, key_after, make_own_move, movers_range, observe, uniform, winnings
from .cfr import OUTSIDE
from .game import Game, offer
from .vectors import Vector, load, positive, spread, total

MOST_NODES = 16_000_000  # 200 MB
_FEWEST_PARTICLES = 4  # a choice made on fewer would be more noise than gain


class Response(NamedTuple):
    """A tree laid out as cfr.py's is. Outside it the response plays the standing strategy, so it never does worse."""

    first: Array
    chosen: Array  # a mask of the groups that make the move that leads to the node
    nodes: Array  # how many there are

    @classmethod
    def to(cls, game: Game, deals: Deals, groups: Array, seat: int, effort: int, key: int) -> "Response":
        """It searches again with more particles until its tree has about `effort` nodes, or has little more to find."""
        walk, particles = Walk.at_root(game, deals, groups, seat), max(effort // 256, 1)
        while True:
            response = cls(np.zeros(MOST_NODES, np.int32), np.zeros(MOST_NODES, np.int64), np.ones(1, np.int64))
            _respond(game, deals, response, walk, 0, 0, np.uint64(key), particles)
            if response.nodes[0] > min(effort * 3 // 4, MOST_NODES // 4) or particles > 8 * effort:
                return response
            particles *= 4


@scalar_kernel
def _respond(
    game: Game, deals: Deals, response: Response, walk: Walk, depth: int, node: int, key: Any, particles: int
) -> Vector:
    if has_ended(walk, depth):
        return winnings(game, walk, depth)
    is_own, chances = walk.line[depth].seat == walk.seat, walk.chances[depth]
    count = offer(game, walk.line[depth], is_own, walk.groups, walk.moves[depth], chances)
    first, value = _expand(response, node, count, particles), spread(0)
    if is_own:
        for move in range(count):
            if first or positive(load(chances[move])):
                cost, child = make_own_move(game, walk, depth, move), first + move if first else OUTSIDE
                worth = _respond(game, deals, response, walk, depth + 1, child, key, particles) - cost
                if first:
                    value = _keep_best(response, first, move, value, as_seen(deals, walk, depth, worth))
                else:
                    value += worth * load(chances[move])
        return value
    held, fit = movers_range(deals, walk, depth)
    due, given = uniform(key), 0
    for move in range(count):
        moved, child = held * load(chances[move]), first + move if first else OUTSIDE
        due += particles * float(total(moved))
        share = min(int(due), particles) - given
        if share:
            likelihood, given = observe(game, deals, walk, depth, move, moved, fit), given + share
            worth = _respond(game, deals, response, walk, depth + 1, child, key_after(key, move), share)
            value += worth * likelihood * (share / particles)
    return value


@helper
def _expand(response: Response, node: int, count: int, particles: int) -> int:
    if node == OUTSIDE or particles < _FEWEST_PARTICLES or response.nodes[0] + count > len(response.first):
        return 0
    response.first[node] = response.nodes[0]
    response.nodes[0] += count
    return int(response.first[node])


@helper
def _keep_best(response: Response, first: int, move: int, best: Vector, worth: Vector) -> Vector:
    better = positive(worth - best) if move else -1
    for earlier in range(first, first + move):
        response.chosen[earlier] &= ~better
    response.chosen[first + move] = better
    return max(best, worth) if move else worth
