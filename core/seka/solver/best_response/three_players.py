"""The exact best response at a table of three, by a player who sees their very cards."""

from typing import NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....engine.numba_ext.jit import i64, kernel, kernel_helper
from ...rules.hand import NOBODY
from ...rules.isomorphism import hand_classes
from ...rules.scoring import Ranking
from ...rules.seats import has_bit
from ..multiway.card_removal import pair_counts
from ..multiway.game import MultiwayGame, advance, offer, prize

MAX_WORK = 3 * 10**10  # multiplications
_VISIT = 20_000  # what a position costs besides
_VALUE, _CHANCE = range(2)


class Triples(NamedTuple):
    """The seat under study holds a class of hands, and the other two each hold a group."""

    chance: Array  # [group, group, class]
    group_level: Array
    class_level: Array
    class_group: Array
    example: Array  # a hand of each group


class _Descent(NamedTuple):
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


def exact_value(game: MultiwayGame, triples: Triples, seat: int, responds: bool) -> float | None:
    """The seat's chips a hand with the best response or else the standing strategy. None if that takes too long."""
    depths, (groups, _, classes) = game.max_depth + 2, triples.chance.shape
    descent = _Descent(
        seat=seat,
        responds=responds,
        line=np.repeat(game.root, depths),
        reach=np.ones((depths, 2, groups)),
        moves=np.zeros((depths, game.max_moves), np.int64),
        chances=np.zeros((depths, game.max_moves, groups)),
        values=np.zeros((depths, 2, classes)),
        met=np.zeros((triples.class_level.max() + 2, 4, classes)),
        work=np.zeros(1, np.int64),
    )
    _evaluate(game, triples, descent, 0)
    return (
        None
        if descent.work[0] > MAX_WORK
        else float(descent.values[0, _VALUE].sum() - game.root[0]["paid"][seat])
    )


@kernel
def _evaluate(game: MultiwayGame, triples: Triples, descent: _Descent, depth: int) -> None:
    at, values, chances = descent.line[depth], descent.values[depth], descent.chances[depth]
    _fill(values, 0)
    descent.work[0] += _VISIT
    if not has_bit(at.live, descent.seat) or descent.work[0] > MAX_WORK:
        return
    if at.seat == NOBODY:
        _meet(triples, descent, depth)
        _settle(game, triples, descent, depth)
        return
    is_own, other = at.seat == descent.seat, (at.seat + 2 - descent.seat) % 3
    for move in range(offer(game, at, is_own and descent.responds, descent.moves[depth], chances)):
        if _narrow(descent.reach, depth, other, chances[move]) or is_own:
            advance(game, descent.line, depth, descent.moves[depth, move])
            _evaluate(game, triples, descent, depth + 1)
            below, cost = (
                descent.values[depth + 1],
                descent.line[depth + 1].paid[descent.seat] - at.paid[descent.seat],
            )
            for held in range(values.shape[1]):
                below[_VALUE, held] -= cost * below[_CHANCE, held]
            if not is_own:
                _add(values, below)
            elif descent.responds:
                _keep_better(values, below, move == 0, at.blind != 0)
            else:
                _mix_in(values, below, chances[move], triples.class_group)


@kernel_helper
def _narrow(reach: Array, depth: int, mover: int, chances: Array) -> bool:
    """Carry both others' reach past a move. Returns whether one of them makes it with any hand."""
    is_played = False
    for other in range(2):
        for group in range(len(chances)):
            reach[depth + 1, other, group] = reach[depth, other, group] * (
                chances[group] if other == mover else 1
            )
            is_played |= other == mover and reach[depth + 1, other, group] > 0
    return is_played


@kernel_helper
def _add(values: Array, below: Array) -> None:
    for held in range(values.shape[1]):
        values[_VALUE, held] += below[_VALUE, held]
        values[_CHANCE, held] += below[_CHANCE, held]


@kernel_helper
def _mix_in(values: Array, below: Array, chances: Array, group: Array) -> None:
    """A move of the seat's own does not change the chance that the others come here, but a fold does not find it."""
    for held in range(values.shape[1]):
        values[_VALUE, held] += below[_VALUE, held] * chances[group[held]]
        values[_CHANCE, held] = max(values[_CHANCE, held], below[_CHANCE, held])


@kernel_helper
def _keep_better(values: Array, below: Array, is_first: bool, is_unseen: bool) -> None:
    """Before looking, all hands must make the same move."""
    gain = 0.0
    for held in range(values.shape[1]):
        gain += below[_VALUE, held] - values[_VALUE, held]
    for held in range(values.shape[1]):
        if is_first or (gain if is_unseen else below[_VALUE, held] - values[_VALUE, held]) >= 0:
            values[_VALUE, held] = below[_VALUE, held]
        values[_CHANCE, held] = max(values[_CHANCE, held], below[_CHANCE, held])


@kernel_helper
def _fill(rows: Array, value: float) -> None:
    for row in rows:
        for place in range(len(row)):
            row[place] = value


@kernel_helper
def _meet(triples: Triples, descent: _Descent, depth: int) -> None:
    live, reach = descent.line[depth].live, descent.reach[depth]
    for level in descent.met:
        _fill(level, 0)
    for one in range(reach.shape[1]):
        for other in range(reach.shape[1] if reach[0, one] else 0):
            both = reach[0, one] * reach[1, other]
            if both:
                first = (triples.group_level[one] + 1) * has_bit(live, (descent.seat + 1) % 3)
                second = (triples.group_level[other] + 1) * has_bit(live, (descent.seat + 2) % 3)
                met, chance = (
                    descent.met[max(first, second), (first >= second) + 2 * (second >= first)],
                    triples.chance[one, other],
                )
                for held in range(len(met)):
                    met[held] += both * chance[held]
                descent.work[0] += len(met)


@kernel_helper
def _settle(game: MultiwayGame, triples: Triples, descent: _Descent, depth: int) -> None:
    seat, values = descent.seat, descent.values[depth]
    alone = prize(game, descent.line, depth, seat, i64(0), i64(0))
    for rivals in range(1, 4):
        tied = (rivals & 1) << (seat + 1) % 3 | (rivals >> 1) << (seat + 2) % 3
        shared = prize(game, descent.line, depth, seat, i64(0), tied)
        for level in range(len(descent.met)):
            met = descent.met[level, rivals]
            for held in range(len(met)):
                own = triples.class_level[held] + 1
                values[_VALUE, held] += met[held] * (
                    alone * (own > level) + shared * (own == level)
                )
                values[_CHANCE, held] += met[held]


def triples_of(ranking: Ranking, standing: Array) -> Triples:
    """`standing` is a strategy's group of each hand. Alike hands must share one."""
    classes = hand_classes(ranking)
    keys = (
        standing[classes.example].astype(int) * len(ranking.holdings)
        + ranking.level[classes.example]
    )
    _, first, of_class = np.unique(keys, return_index=True, return_inverse=True)
    group, example, deck = of_class[classes.of_hand], classes.example[first], ranking.deck
    ways = (
        np.stack(
            [pair_counts(deck, group, int(deck.masks[hand])) for hand in classes.example], axis=2
        )
        * classes.size
    )
    chance, level = np.ascontiguousarray(ways / ways.sum()), ranking.level
    return Triples(chance, level[example], level[classes.example], of_class, example)
