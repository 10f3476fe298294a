"""Discounted counterfactual regret minimisation over vectors of hand classes.

It knows no card game: only a public tree, the chance of each pair of classes, and which class beats which.
Sums run in a fixed order, with no BLAS, so that a solution is the same on every machine.
"""

import math
from typing import NamedTuple

import numpy as np

from ....engine.arrays import Array, Scratch
from ....engine.lanes import select
from ....engine.numba_ext.jit import kernel, kernel_helper, u64

LEAF = -1
_WEAKER, _NO_STRONGER, _ANY = range(3)
_VECTOR = 16
_NEGLIGIBLE = 1e-100  # a shrinking regret is dropped before it turns subnormal, and slow

_MET_SPACE = Scratch(np.float64)


class HeadsUpGame(NamedTuple):
    """Parents come before their children, and a node's children are consecutive.

    A strategy is an array [node, class]: the chance of the move that leads to the node.
    """

    actor: Array  # [node]: 0, 1 or LEAF
    children: Array  # [node, 2]: the first, and one past the last
    cardless: Array  # [node]: the actor has not seen their cards
    payoff: Array  # [node, seat, 3]: with the worse hand, an equal one, the better
    deals: Array  # [class, class]: the chance of each pair, with the rows padded to whole vectors
    levels: Array  # the first class of each level, weakest first, and then the number of classes

    @classmethod
    def of(
        cls,
        actor: Array,
        children: Array,
        cardless: Array,
        payoff: Array,
        ways: Array,
        level: Array,
    ) -> "HeadsUpGame":
        """`ways[class, class]` counts the deals, and is symmetric. Classes are sorted by `level`; the higher wins."""
        deals = np.pad(ways / ways.sum(), ((0, 0), (0, -len(ways) % _VECTOR)))
        levels = np.append(np.unique(level, return_index=True)[1], len(level))
        return cls(actor, children, cardless, payoff.astype(float), deals, levels)

    @property
    def classes(self) -> int:
        return len(self.deals)


class NodeValues(NamedTuple):
    """One seat's view of a tree, as arrays [node, class]."""

    reach: Array  # the chance that the other seat, holding that class, plays to the node
    value: Array  # this seat's chips from the node, weighted by the deal and by `reach`

    @property
    def total(self) -> float:
        return math.fsum(self.value[0])


def evaluate(game: HeadsUpGame, strategy: Array, seat: int, respond: bool = False) -> NodeValues:
    """With `respond`, the seat's part of `strategy` is replaced by a best response."""
    values = NodeValues(np.empty_like(strategy), np.empty_like(strategy))
    _evaluate_into(values, game, strategy, seat, respond)
    return values


def _evaluate_into(
    values: NodeValues, game: HeadsUpGame, strategy: Array, seat: int, respond: bool = False
) -> None:
    values.reach[0] = 1
    _evaluate(game, strategy, seat, respond, values, _MET_SPACE(_ANY + 1, game.deals.shape[1]))


@kernel
def _evaluate(
    game: HeadsUpGame, strategy: Array, seat: int, respond: bool, values: NodeValues, met: Array
) -> None:
    reach, value = values
    for node in range(len(game.actor)):
        mine, has_met = game.actor[node] == seat, False
        for child in range(game.children[node, 0], game.children[node, 1]):
            for i in range(reach.shape[1]):
                reach[child, i] = reach[node, i] * select(mine, 1.0, strategy[child, i])
            if game.actor[child] == LEAF:
                if not (mine and has_met):  # the seat's own moves all meet the same hands
                    _meet(game, reach[child], met)
                _settle(game.payoff[child, seat], met, value[child])
                has_met = True
    for node in range(len(game.actor) - 1, -1, -1):
        first, end, mine = game.children[node, 0], game.children[node, 1], game.actor[node] == seat
        if first == end:
            continue
        if mine and respond:
            _pick_best(value[first:end], game.cardless[node], strategy[first:end])
        for i in range(value.shape[1]):
            value[node, i] = 0
        for child in range(first, end):
            for i in range(value.shape[1]):
                value[node, i] += value[child, i] * select(mine, strategy[child, i], 1.0)


@kernel_helper
def _meet(game: HeadsUpGame, reach: Array, met: Array) -> None:
    """For each class, the chance of meeting the other seat here with a WEAKER hand, a NO_STRONGER one, or ANY."""
    total = met[_ANY]
    for i in range(len(total)):
        total[i] = 0
    for level in range(len(game.levels) - 1):
        first, end = u64(game.levels[level]), u64(game.levels[level + 1])
        for i in range(first, end):
            met[_WEAKER, i] = total[i]
        for theirs in range(first, end):
            if reach[theirs]:  # most classes never come this way, which is much of the speed
                _add_scaled(game.deals[theirs], reach[theirs], total)
        for i in range(first, end):
            met[_NO_STRONGER, i] = total[i]


@kernel_helper
def _add_scaled(row: Array, scale: float, total: Array) -> None:
    for i in range(len(total)):
        total[i] += row[i] * scale


@kernel_helper
def _settle(payoff: Array, met: Array, value: Array) -> None:
    lose, tie, win = payoff[0], payoff[1], payoff[2]
    for i in range(len(value)):
        value[i] = (
            lose * met[_ANY, i]
            + (tie - lose) * met[_NO_STRONGER, i]
            + (win - tie) * met[_WEAKER, i]
        )


@kernel_helper
def _pick_best(values: Array, cardless: bool, strategy: Array) -> None:
    for i in range(values.shape[1]):
        best, most = 0, -np.inf
        for move in range(len(values)):
            worth = _sum(values[move]) if cardless else values[move, i]
            if worth > most:
                best, most = move, worth
        for move in range(len(values)):
            strategy[move, i] = move == best


@kernel_helper
def _sum(values: Array) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return total


@kernel
def _learn(
    game: HeadsUpGame,
    seat: int,
    iteration: int,
    values: NodeValues,
    memory: tuple[Array, Array, Array],
) -> None:
    """Update one seat's regrets and strategy, and add the other seat's play to its average."""
    regret, strategy, average = memory
    weight = iteration * math.sqrt(iteration)
    keep_gain, keep_loss, keep_average = weight / (weight + 1), 0.5, iteration / (iteration + 1)
    keep_average *= keep_average * keep_average
    for node in range(len(game.actor)):
        first, end = game.children[node, 0], game.children[node, 1]
        for child in range(first, end):
            if game.actor[node] != seat:
                for i in range(average.shape[1]):
                    average[child, i] = (average[child, i] + values.reach[child, i]) * keep_average
                continue
            cardless = game.cardless[node]
            pooled = _sum(values.value[child]) - _sum(values.value[node]) if cardless else 0.0
            for i in range(regret.shape[1]):
                total = regret[child, i] + select(
                    cardless, pooled, values.value[child, i] - values.value[node, i]
                )
                regret[child, i] = total * select(
                    total > 0, keep_gain, select(total < -_NEGLIGIBLE, keep_loss, 0.0)
                )
        if game.actor[node] == seat:
            _normalise(regret[first:end], strategy[first:end], values.reach[node])


@kernel_helper
def _normalise(weights: Array, chances: Array, total: Array) -> None:
    """Chances in proportion to the positive weights, or equal ones if there is none. `total` is working space."""
    for i in range(len(total)):
        total[i] = 0
    for move in range(len(weights)):
        for i in range(len(total)):
            total[i] += max(weights[move, i], 0.0)
    for move in range(len(weights)):
        for i in range(len(total)):
            chances[move, i] = select(
                total[i] > 0, max(weights[move, i], 0.0) / total[i], 1 / len(weights)
            )


@kernel
def _normalise_all(game: HeadsUpGame, weights: Array, chances: Array, spare: Array) -> None:
    for node in range(len(game.actor)):
        first, end = game.children[node, 0], game.children[node, 1]
        if game.actor[node] != LEAF:
            _normalise(weights[first:end], chances[first:end], spare)


def normalised(game: HeadsUpGame, weights: Array) -> Array:
    chances = np.ones_like(weights)
    _normalise_all(game, weights, chances, np.empty(weights.shape[1]))
    return chances


class Assessment(NamedTuple):
    values: tuple[float, ...]  # each seat's chips a hand
    gains: tuple[float, ...]  # what each could add by a best response

    @property
    def exploitability(self) -> float:
        return sum(self.gains) / 2


def assess(game: HeadsUpGame, strategy: Array) -> Assessment:
    values = tuple(evaluate(game, strategy, seat).total for seat in (0, 1))
    best = [evaluate(game, strategy.copy(), seat, respond=True).total for seat in (0, 1)]
    return Assessment(values, tuple(max(most - value, 0.0) for most, value in zip(best, values)))


class HeadsUpSolver:
    def __init__(self, game: HeadsUpGame) -> None:
        self.game, self.iterations = game, 0
        self._regret, self._average, reach, value = np.zeros((4, len(game.actor), game.classes))
        self._values = NodeValues(reach, value)
        self._strategy = normalised(game, self._regret)

    def iterate(self) -> None:
        self.iterations += 1
        for seat in (0, 1):
            _evaluate_into(self._values, self.game, self._strategy, seat)
            _learn(
                self.game,
                seat,
                self.iterations,
                self._values,
                (self._regret, self._strategy, self._average),
            )

    def average(self) -> Array:
        return normalised(self.game, self._average)
