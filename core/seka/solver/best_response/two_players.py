"""Any strategy, laid out on a heads-up tree, so that an exact best response to it can be found."""

from collections.abc import Hashable
from functools import partial
from typing import NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....game.callbacks import CallbackPolicy
from ...rules.isomorphism import hand_classes
from ...rules.moves import Move
from ...rules.position import Position
from ...rules.scoring import ranking_of
from ...rules.settings import Rules
from ...strategy.bet_sizes import BetSizes, legal_amounts
from ...strategy.probabilities import move_probabilities, node_of
from ...strategy.tabular import AnyPolicy, TabularPolicy
from ...strategy.tree import OFF_TREE
from ..heads_up.cfr import evaluate
from ..heads_up.tree import (
    MAX_CELLS,
    GameTree,
    ReplayValues,
    build_tree,
    legal_moves_key,
    move_lister,
)
from ..replays import replay_starts

_MAX_CELLS = 3 * MAX_CELLS  # a best response keeps fewer arrays than the solver does
TREMBLE = 1e-9  # the weight of a line on which the policy changes one of its moves


class _Range(NamedTuple):
    """The fixed policy's probability of playing its moves so far, for each hand asked about."""

    reach: Array
    deviated: Array  # the same, if it were made to play one of those moves


class _Moves(NamedTuple):
    """What the fixed policy does in a position."""

    moves: list[Move]  # in rising order
    probabilities: Array  # [move, hand asked about]


class FixedOpponent:
    """A policy that does not adapt. Where it bets any amount, it chooses among the `sizes`."""

    def __init__(self, policy: AnyPolicy, rules: Rules, sizes: BetSizes) -> None:
        ranking = ranking_of(rules)
        self._policy = policy
        self._sizes = sizes
        self._classes = hand_classes(ranking)
        self._hands = self._classes.example
        if isinstance(policy, CallbackPolicy):  # it may read its very cards
            self._hands = np.flatnonzero(ranking.deck.dealt)
        self._moves_at_node: dict[Hashable, _Moves] = {}
        self.distinguishes_isomorphic_hands = False

    def replays_against(self, seat: int, start: Position) -> ReplayValues:
        """Return what replays are worth with this policy in `seat`, against a best response."""
        values = {}
        for position, _ in replay_starts(start):
            tree, strategy = self.tree_with_strategy(seat, position)
            evaluate(tree.game, strategy, 1 - seat, respond=True)
            values[position.hand.pot] = [
                evaluate(tree.game, strategy, either).total for either in (0, 1)
            ]
        return values

    def tree_with_strategy(
        self,
        seat: int,
        root: Position,
        replays: ReplayValues | None = None,
        with_alternatives: bool = False,
    ) -> tuple[GameTree, Array]:
        """Return the tree from `root` with this policy in `seat`, and its strategy on that tree.

        The other seat has every move at each of the sizes. This one has only the moves that it
        plays or, `with_alternatives`, also the lines on which it changes one of them.
        """
        every_move = move_lister(self._sizes)
        ranges = [_Range(np.ones(len(self._hands)), np.zeros(len(self._hands)))]  # by node
        strategy_blocks = []  # the first child of each of its decisions, and the children's rows

        def moves_at(node: int, position: Position) -> list[Move]:
            held = ranges[node]
            if position.seat != seat:
                moves = every_move(position)
                ranges.extend([held] * len(moves))
                return moves
            moves, probabilities = self._played_moves(position, held)
            if with_alternatives and held.reach.any():
                moves, probabilities = _with_unplayed(moves, probabilities, every_move(position))
            strategy_blocks.append((len(ranges), self._by_class(probabilities, held)))
            deviated = held.deviated * probabilities
            if with_alternatives:
                deviated += held.reach
            ranges.extend(map(_Range, held.reach * probabilities, deviated))
            return moves

        tree = build_tree(root, moves_at, replays, _MAX_CELLS)
        strategy = np.zeros((len(tree.nodes), tree.game.classes))
        for first_child, rows in strategy_blocks:
            strategy[first_child : first_child + len(rows)] = rows
        return tree, strategy

    def _played_moves(self, position: Position, held: _Range) -> _Moves:
        """Return the moves that it plays with some hand that comes here. Other hands get 0."""
        arrives = held.reach + held.deviated > 0
        moves, probabilities = self._moves_for(position, arrives)
        probabilities = probabilities * arrives
        played = np.flatnonzero(probabilities.any(axis=1))
        return _Moves([moves[row] for row in played.tolist()], probabilities[played])

    def _moves_for(self, position: Position, arrives: Array) -> _Moves:
        """Return its moves for at least the hands that arrive.

        Action translation takes many positions to one node of a solved tree, which is read once.
        """
        if isinstance(self._policy, TabularPolicy):
            node = node_of(self._policy, position, position.seat)
            if node != OFF_TREE:
                key = (node, legal_moves_key(position))
                if key not in self._moves_at_node:
                    self._moves_at_node[key] = self._ask(position, np.ones_like(arrives))
                return self._moves_at_node[key]
        return self._ask(position, arrives)

    def _ask(self, position: Position, is_asked: Array) -> _Moves:
        amounts = partial(legal_amounts, self._sizes)
        by_move = move_probabilities(self._policy, position, self._hands[is_asked], amounts)
        moves = sorted(by_move)
        probabilities = np.zeros((len(moves), len(self._hands)))
        probabilities[:, is_asked] = [by_move[move] for move in moves]
        return _Moves(moves, probabilities)

    def _by_class(self, probabilities: Array, held: _Range) -> Array:
        """Return [move, class]: the mean probability over the hands of the class that come here."""
        if not isinstance(self._policy, CallbackPolicy):
            return probabilities
        class_of = self._classes.of_hand[self._hands]
        weight = held.reach + TREMBLE * held.deviated
        total = np.bincount(class_of, weight)
        sums = np.array([np.bincount(class_of, weight * by_hand) for by_hand in probabilities])
        means = sums / np.where(total > 0, total, 1)
        arrives = held.reach > 0
        if not np.allclose(means[:, class_of[arrives]], probabilities[:, arrives]):
            self.distinguishes_isomorphic_hands = True
        return np.asarray(means)


def _with_unplayed(moves: list[Move], probabilities: Array, others: list[Move]) -> _Moves:
    """Return the moves together with some others, which have a probability of 0."""
    all_moves = sorted({*moves, *others})
    padded = np.zeros((len(all_moves), probabilities.shape[1]))
    padded[[all_moves.index(move) for move in moves]] = probabilities
    return _Moves(all_moves, padded)
