"""Discounted CFR for two players, over vectors of hand classes.

The algorithm is that of Brown and Sandholm, "Solving Imperfect-Information Games via Discounted
Regret Minimization" (2019), with alternating updates, alpha = 1.5 and beta = 0. Ours differs in
three ways:

- The average weighs an iteration by the cube of its number, where the paper has the square.
- A subtree that the opponent reaches with no hand is skipped (partial pruning). Its regrets are
  then not discounted in that iteration.
- A player who has not seen their cards has one regret for all classes.

It knows no card game: only a public tree, the probability of each pair of classes, and which class
beats which. Sums run in a fixed order, with no BLAS, so a solution is the same on every machine.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ....engine.arrays import Array, Scratch
from ....engine.lanes import select
from ....engine.numba_ext.jit import kernel, kernel_helper, u64

LEAF = -1  # the actor of a terminal node

# The rows of `met`, a working array for a terminal node. For each class, they hold the probability
# that it is dealt and meets there a weaker hand, one that is no stronger, or any hand.
_WEAKER = 0
_NO_STRONGER = 1
_ANY = 2
_MET_SPACE = Scratch(np.float64)

_VECTOR_WIDTH = 16
_BRANCH_CELLS = 150_000  # nodes times classes, in one thread's unit of work
_NEGATIVE_DISCOUNT = 0.5  # what beta = 0 comes to
_NEGLIGIBLE = 1e-100  # a shrinking regret is dropped before it turns subnormal, and slow

# Like `map`, but it may use threads.
Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]


class HeadsUpGame(NamedTuple):
    """A public tree. Parents come before their children, and a node's children are consecutive.

    A strategy is an array [node, class]: the probability of the move that leads to the node.
    """

    actor: Array  # [node]: 0, 1 or LEAF
    children: Array  # [node, 2]: the first, and one past the last
    cardless: Array  # [node]: the actor has not seen their cards
    payoff: Array  # [node, seat, 3]: with the worse hand, an equal one, the better
    deals: Array  # [class, class]: the probability of each pair; rows are padded to whole vectors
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
        """Return the game in which `ways[class, class]`, which is symmetric, counts the deals.

        The classes must be sorted by `level`, and the higher level wins.
        """
        padding = -len(ways) % _VECTOR_WIDTH
        deals = np.pad(ways / ways.sum(), ((0, 0), (0, padding)))
        levels = np.append(np.unique(level, return_index=True)[1], len(level))
        return cls(actor, children, cardless, payoff.astype(float), deals, levels)

    @property
    def classes(self) -> int:
        """Return the number of hand classes."""
        return len(self.deals)


class NodeValues(NamedTuple):
    """One seat's view of a tree. Only the rows of the nodes that are reached are written."""

    reach: Array  # [node, class]: the probability that the opponent, holding it, plays to the node
    value: Array  # [node, class]: the seat's counterfactual value
    is_reached: Array  # [node]: the opponent plays to it with some class

    @classmethod
    def at_root(cls, game: HeadsUpGame) -> "NodeValues":
        """Return the values before a walk, when only the root is reached."""
        shape = (len(game.actor), game.classes)
        values = cls(np.zeros(shape), np.zeros(shape), np.arange(len(game.actor)) == 0)
        values.reach[0] = 1
        return values

    @property
    def total(self) -> float:
        """Return the seat's expected chips per hand."""
        return math.fsum(self.value[0])


def evaluate(game: HeadsUpGame, strategy: Array, seat: int, respond: bool = False) -> NodeValues:
    """Return a seat's values when both seats play `strategy`.

    With `respond`, the seat's part of `strategy` is replaced by a best response, in place.
    """
    values = NodeValues.at_root(game)
    decisions = np.flatnonzero(game.actor != LEAF)
    _walk_down(game, strategy, seat, values, decisions, _met_space(game))
    _walk_up(game, strategy, seat, respond, values, decisions)
    return values


def _met_space(game: HeadsUpGame) -> Array:
    return _MET_SPACE(_ANY + 1, game.deals.shape[1])


@kernel
def _walk_down(
    game: HeadsUpGame, strategy: Array, seat: int, values: NodeValues, decisions: Array, met: Array
) -> None:
    """Pass the opponent's reach down through some decision nodes, which are in rising order."""
    for node in decisions:
        if values.is_reached[node]:
            _pass_reach_down(game, strategy, seat, values, met, node)


@kernel
def _walk_up(
    game: HeadsUpGame,
    strategy: Array,
    seat: int,
    respond: bool,
    values: NodeValues,
    decisions: Array,
) -> None:
    """Pass the seat's values back up through the same nodes."""
    for index in range(len(decisions) - 1, -1, -1):
        if values.is_reached[decisions[index]]:
            _pass_values_up(game, strategy, seat, respond, values, decisions[index])


@kernel_helper
def _pass_reach_down(
    game: HeadsUpGame, strategy: Array, seat: int, values: NodeValues, met: Array, node: int
) -> None:
    """Work out the reach of a node's children, and the values of those that are terminal."""
    reach = values.reach
    is_own_turn = game.actor[node] == seat
    has_met = False
    for child in range(game.children[node, 0], game.children[node, 1]):
        is_reached = False
        for i in range(reach.shape[1]):
            reach[child, i] = reach[node, i] * select(is_own_turn, 1.0, strategy[child, i])
            is_reached |= reach[child, i] > 0
        values.is_reached[child] = is_reached
        if is_reached and game.actor[child] == LEAF:
            if not (is_own_turn and has_met):  # the seat's own moves all meet the same hands
                _meet(game, reach[child], met)
            _settle(game.payoff[child, seat], met, values.value[child])
            has_met = True


@kernel_helper
def _pass_values_up(
    game: HeadsUpGame, strategy: Array, seat: int, respond: bool, values: NodeValues, node: int
) -> None:
    """Work out a node's values from those of its children."""
    value = values.value
    first = game.children[node, 0]
    end = game.children[node, 1]
    is_own_turn = game.actor[node] == seat
    if is_own_turn and respond:
        _pick_best(value[first:end], game.cardless[node], strategy[first:end])
    for i in range(value.shape[1]):
        value[node, i] = 0
    for child in range(first, end):
        if values.is_reached[child]:
            for i in range(value.shape[1]):
                value[node, i] += value[child, i] * select(is_own_turn, strategy[child, i], 1.0)


@kernel_helper
def _meet(game: HeadsUpGame, reach: Array, met: Array) -> None:
    """Fill `met` with each class's probability of meeting the opponent here, by their strength.

    The opponent's classes are added weakest first, so each row is the running total at some point.
    """
    total = met[_ANY]
    for i in range(len(total)):
        total[i] = 0
    for level in range(len(game.levels) - 1):
        first = u64(game.levels[level])
        end = u64(game.levels[level + 1])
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
    """Fill in the counterfactual values of a terminal node."""
    loss = payoff[0]
    tie = payoff[1]
    win = payoff[2]
    for i in range(len(value)):
        value[i] = (
            loss * met[_ANY, i]
            + (tie - loss) * met[_NO_STRONGER, i]
            + (win - tie) * met[_WEAKER, i]
        )


@kernel_helper
def _pick_best(values: Array, cardless: bool, strategy: Array) -> None:
    """Make each class play its best move. Both arrays are [move, class]."""
    for i in range(values.shape[1]):
        best_move = 0
        best_value = -np.inf
        for move in range(len(values)):
            value = _sum(values[move]) if cardless else values[move, i]
            if value > best_value:
                best_move = move
                best_value = value
        for move in range(len(values)):
            strategy[move, i] = move == best_move


@kernel_helper
def _sum(values: Array) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return total


class RegretTable(NamedTuple):
    """What the solver has learnt, as arrays [node, class] for the move that leads to the node."""

    regret: Array
    average: Array  # the weighted sum of the probabilities of playing to the node
    strategy: Array  # the current one, which follows from the regrets


@kernel
def _learn(
    game: HeadsUpGame,
    seat: int,
    iteration: int,
    values: NodeValues,
    regrets: RegretTable,
    decisions: Array,
    spare: Array,
) -> None:
    """Update the seat's regrets and strategy, and add to the opponent's average strategy."""
    growth = iteration * math.sqrt(iteration)
    positive_discount = growth / (growth + 1)
    weight = float(iteration) * iteration * iteration
    for node in decisions:
        if not values.is_reached[node]:
            continue
        first = game.children[node, 0]
        end = game.children[node, 1]
        for child in range(first, end):
            if game.actor[node] == seat:
                regret = regrets.regret[child]
                _add_regrets(game, values.value, node, child, positive_discount, regret)
            elif values.is_reached[child]:
                _add_scaled(values.reach[child], weight, regrets.average[child])
        if game.actor[node] == seat:
            _normalise(regrets.regret[first:end], regrets.strategy[first:end], spare)


@kernel_helper
def _add_regrets(
    game: HeadsUpGame, value: Array, node: int, child: int, positive_discount: float, regret: Array
) -> None:
    """Add this iteration's regret for not moving to `child`, and discount the sum."""
    cardless = game.cardless[node]
    pooled = _sum(value[child]) - _sum(value[node]) if cardless else 0.0
    for i in range(len(regret)):
        total = regret[i] + select(cardless, pooled, value[child, i] - value[node, i])
        negative_discount = select(total < -_NEGLIGIBLE, _NEGATIVE_DISCOUNT, 0.0)
        regret[i] = total * select(total > 0, positive_discount, negative_discount)


@kernel_helper
def _normalise(weights: Array, probabilities: Array, total: Array) -> None:
    """Regret matching: fill in probabilities in proportion to the positive weights.

    A class with no positive weight makes the first move. `total` is working space.
    """
    for i in range(len(total)):
        total[i] = 0
    for move in range(len(weights)):
        for i in range(len(total)):
            total[i] += max(weights[move, i], 0.0)
    for move in range(len(weights)):
        otherwise = 1.0 if move == 0 else 0.0
        for i in range(len(total)):
            share = max(weights[move, i], 0.0) / total[i]
            probabilities[move, i] = select(total[i] > 0, share, otherwise)


@kernel
def _normalise_all(game: HeadsUpGame, weights: Array, probabilities: Array, spare: Array) -> None:
    for node in range(len(game.actor)):
        first = game.children[node, 0]
        end = game.children[node, 1]
        if game.actor[node] != LEAF:
            _normalise(weights[first:end], probabilities[first:end], spare)


def normalised(game: HeadsUpGame, weights: Array) -> Array:
    """Return the strategy that plays each move in proportion to its weight."""
    probabilities = np.ones_like(weights)
    _normalise_all(game, weights, probabilities, np.empty(weights.shape[1]))
    return probabilities


class Assessment(NamedTuple):
    """How good a pair of strategies is."""

    values: tuple[float, ...]  # each seat's chips per hand
    gains: tuple[float, ...]  # what each could add by a best response

    @property
    def exploitability(self) -> float:
        """Return the mean of the gains."""
        return sum(self.gains) / 2


def assess(game: HeadsUpGame, strategy: Array, mapper: Mapper = map) -> Assessment:
    """Return each seat's value, and what a best response in that seat would add."""

    def value_and_gain(seat: int) -> tuple[float, float]:
        value = evaluate(game, strategy, seat).total
        best = evaluate(game, strategy.copy(), seat, respond=True).total
        return value, max(best - value, 0.0)

    values, gains = zip(*mapper(value_and_gain, (0, 1)))
    return Assessment(values, gains)


def _trunk_and_branches(game: HeadsUpGame) -> tuple[Array, list[Array]]:
    """Split the decision nodes into branches, and the trunk from which they grow.

    A branch is a few whole subtrees, together small enough to stay in the processor's cache.
    """
    children = game.children.tolist()
    sizes = [1] * len(children)
    for node in reversed(range(len(children))):
        sizes[node] += sum(sizes[slice(*children[node])])
    largest = _BRANCH_CELLS // game.classes
    branch_of = np.zeros(len(children), np.int64)  # 0 is the trunk
    placed = 0
    for node, (first, end) in enumerate(children):
        if branch_of[node] == 0 and sizes[node] <= largest:
            branch_of[node] = 1 + placed // largest
            placed += sizes[node]
        branch_of[first:end] = branch_of[node]
    is_decision = game.actor != LEAF
    numbers = range(branch_of.max() + 1)
    trunk, *branches = [np.flatnonzero(is_decision & (branch_of == n)) for n in numbers]
    return trunk, branches


class HeadsUpSolver:
    """The regrets and the average strategy of a game, after some iterations."""

    def __init__(self, game: HeadsUpGame) -> None:
        self.game = game
        self.iterations = 0
        self._values = NodeValues.at_root(game)
        self._trunk, self._branches = _trunk_and_branches(game)
        regret = np.zeros((len(game.actor), game.classes))
        self.regrets = RegretTable(regret, np.zeros_like(regret), normalised(game, regret))

    def restore(self, iterations: int, regret: Array, average: Array) -> None:
        """Go on from where an earlier solver of the same game stopped."""
        self.iterations = iterations
        self.regrets = RegretTable(regret, average, normalised(self.game, regret))

    def iterate(self, mapper: Mapper = map) -> None:
        """Update each seat in turn. The result is the same if `mapper` uses threads."""
        if len(self._branches) < 2:  # a thread would only add its overhead
            mapper = map
        self.iterations += 1
        for seat in (0, 1):
            self._values.is_reached[1:] = False
            self._descend(seat, self._trunk)
            list(mapper(partial(self._update_branch, seat), self._branches))
            self._ascend(seat, self._trunk)

    def _update_branch(self, seat: int, decisions: Array) -> None:
        self._descend(seat, decisions)
        self._ascend(seat, decisions)

    def _descend(self, seat: int, decisions: Array) -> None:
        met = _met_space(self.game)
        _walk_down(self.game, self.regrets.strategy, seat, self._values, decisions, met)

    def _ascend(self, seat: int, decisions: Array) -> None:
        spare = _MET_SPACE(self.game.classes)
        _walk_up(self.game, self.regrets.strategy, seat, False, self._values, decisions)
        _learn(self.game, seat, self.iterations, self._values, self.regrets, decisions, spare)

    def average(self) -> Array:
        """Return the average strategy, which is the one that approaches an equilibrium.

        A class that has never played to a node plays the current strategy there.
        """
        return normalised(self.game, self.regrets.average + _NEGLIGIBLE * self.regrets.strategy)
