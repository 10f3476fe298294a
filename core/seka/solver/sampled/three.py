"""The exact best response at a table of three, by a player who sees their very cards."""

from typing import NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....engine.jit import helper, kernel
from ...rules.hand import NOBODY
from ...rules.seats import has
from .game import Game, advance, offer, prize

MOST_WORK = 3 * 10**10  # multiplications
_VISIT = 20_000  # what a position costs besides
_VALUE, _CHANCE = range(2)


class Triples(NamedTuple):
    """The seat under study holds a class of hands, and the other two each hold a group."""

    chance: Array  # [group, group, class]
    group_level: Array
    class_level: Array
    class_group: Array
    groups: Array  # what the standing strategy calls each group


class _Walk(NamedTuple):
    """The arrays from `line` to `values` have a row for each depth."""

    seat: int
    responds: bool
    line: Array
    reach: Array  # [2, group]: the chance that the next seat, and the one after it, plays to here
    moves: Array
    chances: Array
    values: Array  # [2, class]: the VALUE in chips from here on, weighted by the CHANCE that the others come here
    met: Array  # [level + 1, a mask of the two, class]: the chance that they hold the best hand against the seat
    work: Array


def exact_value(game: Game, triples: Triples, seat: int, responds: bool) -> float | None:
    """The seat's chips a hand with the best response or else the standing strategy. None if that takes too long."""
    depths, (groups, _, classes) = game.longest_line + 2, triples.chance.shape
    walk = _Walk(
        seat, responds, np.repeat(game.root, depths), np.ones((depths, 2, groups)),
        np.zeros((depths, game.most_moves), np.int64), np.zeros((depths, game.most_moves, groups)),
        np.zeros((depths, 2, classes)), np.zeros((triples.class_level.max() + 2, 4, classes)), np.zeros(1, np.int64),
    )  # fmt: skip
    _evaluate(game, triples, walk, 0)
    return None if walk.work[0] > MOST_WORK else float(walk.values[0, _VALUE].sum() - game.root[0]["paid"][seat])


@kernel
def _evaluate(game: Game, triples: Triples, walk: _Walk, depth: int) -> None:
    at, values, chances = walk.line[depth], walk.values[depth], walk.chances[depth]
    _fill(values, 0)
    walk.work[0] += _VISIT
    if not has(at.live, walk.seat) or walk.work[0] > MOST_WORK:
        return
    if at.seat == NOBODY:
        _meet(triples, walk, depth)
        _settle(game, triples, walk, depth)
        return
    is_own, other = at.seat == walk.seat, (at.seat + 2 - walk.seat) % 3
    for move in range(offer(game, at, is_own and walk.responds, triples.groups, walk.moves[depth], chances)):
        reach, is_played = walk.reach[depth + 1], is_own and walk.responds
        for group in range(reach.shape[1]):
            reach[0, group], reach[1, group] = walk.reach[depth, 0, group], walk.reach[depth, 1, group]
            if not is_own:
                reach[other, group] *= chances[move, group]
            is_played |= is_own or reach[other, group] > 0
        if not is_played:
            continue
        advance(game, walk.line, depth, walk.moves[depth, move])
        cost = walk.line[depth + 1].paid[walk.seat] - at.paid[walk.seat]
        _evaluate(game, triples, walk, depth + 1)
        below, gain = walk.values[depth + 1], 0.0
        for held in range(values.shape[1]):
            below[_VALUE, held] -= cost * below[_CHANCE, held]
            gain += below[_VALUE, held] - values[_VALUE, held]
        for held in range(values.shape[1]):
            value, chance = below[_VALUE, held], below[_CHANCE, held]
            if not is_own:
                value, chance = value + values[_VALUE, held], chance + values[_CHANCE, held]
            elif not walk.responds:
                value = values[_VALUE, held] + value * chances[move, triples.class_group[held]]
            elif move and (gain if at.blind else value - values[_VALUE, held]) < 0:
                value = values[_VALUE, held]
            values[_VALUE, held], values[_CHANCE, held] = value, max(chance, values[_CHANCE, held])


@helper
def _fill(rows: Array, value: float) -> None:
    for row in rows:
        for place in range(len(row)):
            row[place] = value


@helper
def _meet(triples: Triples, walk: _Walk, depth: int) -> None:
    live, reach = walk.line[depth].live, walk.reach[depth]
    for level in walk.met:
        _fill(level, 0)
    for one in range(reach.shape[1]):
        for other in range(reach.shape[1] if reach[0, one] else 0):
            both = reach[0, one] * reach[1, other]
            if both:
                first = (triples.group_level[one] + 1) * has(live, (walk.seat + 1) % 3)
                second = (triples.group_level[other] + 1) * has(live, (walk.seat + 2) % 3)
                met, chance = (
                    walk.met[max(first, second), (first >= second) + 2 * (second >= first)],
                    triples.chance[one, other],
                )
                for held in range(len(met)):
                    met[held] += both * chance[held]
                walk.work[0] += len(met)


@helper
def _settle(game: Game, triples: Triples, walk: _Walk, depth: int) -> None:
    seat, values = walk.seat, walk.values[depth]
    alone = prize(game, walk.line, depth, seat, 1 << seat)
    for rivals in range(1, 4):
        winners = 1 << seat | (rivals & 1) << (seat + 1) % 3 | (rivals >> 1) << (seat + 2) % 3
        shared = prize(game, walk.line, depth, seat, winners)
        for level in range(len(walk.met)):
            met = walk.met[level, rivals]
            for held in range(len(met)):
                own = triples.class_level[held] + 1
                values[_VALUE, held] += met[held] * (alone * (own > level) + shared * (own == level))
                values[_CHANCE, held] += met[held]
