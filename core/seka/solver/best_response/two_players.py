"""Any strategy, laid out on a heads-up tree, so that an exact best response to it can be found."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....game.callbacks import CallbackPolicy
from ...rules.isomorphism import hand_classes
from ...rules.moves import Move, Step
from ...rules.position import Position
from ...rules.scoring import ranking_of
from ...rules.settings import Rules
from ...strategy.bet_sizes import BetSizes, abstract_moves, legal_amounts
from ...strategy.probabilities import move_probabilities
from ...strategy.tabular import AnyPolicy
from ..heads_up.cfr import evaluate
from ..heads_up.tree import MAX_CELLS, GameTree, ReplayValues, build_tree
from ..replays import replay_starts

_MAX_CELLS = 3 * MAX_CELLS  # a best response keeps fewer arrays than the solver does
TREMBLE = 1e-9  # the weight of a line on which the policy changes one of its moves


class _Range(NamedTuple):
    """The fixed policy's probability of playing its moves so far, for each hand asked about."""

    reach: Array
    deviated: Array  # the same, if it were made to play one of those moves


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
        at_root = _Range(np.ones(len(self._hands)), np.zeros(len(self._hands)))
        ranges = {_up_to_last_move(root.steps, seat): at_root}
        by_class: dict[tuple[tuple[Step, ...], Move], Array] = {}

        def moves_at(position: Position) -> list[Move]:
            if position.seat != seat:
                return abstract_moves(position, self._sizes)
            held = ranges[_up_to_last_move(position.steps, seat)]
            played = self._probabilities(position, held)
            if with_alternatives and held.reach.any():
                for move in abstract_moves(position, self._sizes):
                    played.setdefault(move, np.zeros(len(self._hands)))
            for move, probability in played.items():
                by_class[position.steps, move] = self._by_class(probability, held)
                deviated = held.deviated * probability
                if with_alternatives:
                    deviated += held.reach
                ranges[position.after(move).steps] = _Range(held.reach * probability, deviated)
            return sorted(played)

        tree = build_tree(root, moves_at, replays, _MAX_CELLS)
        strategy = np.zeros((len(tree.nodes), tree.game.classes))
        for row, node in enumerate(tree.nodes[1:], 1):
            *before, last = node.state.steps
            strategy[row] = by_class.get((tuple(before), last.as_move), 0)
        return tree, strategy

    def _probabilities(self, position: Position, held: _Range) -> dict[Move, Array]:
        """Return the probability of each move that it plays with some hand that comes here."""
        arriving = np.flatnonzero(held.reach + held.deviated)
        amounts = partial(legal_amounts, self._sizes)
        asked = move_probabilities(self._policy, position, self._hands[arriving], amounts)
        played = {}
        for move, probability in asked.items():
            if probability.any():
                played[move] = np.zeros(len(self._hands))
                played[move][arriving] = probability
        return played

    def _by_class(self, probability: Array, held: _Range) -> Array:
        """Return a move's probability by class: the mean over the hands that come to it."""
        if not isinstance(self._policy, CallbackPolicy):
            return probability
        class_of = self._classes.of_hand[self._hands]
        weight = held.reach + TREMBLE * held.deviated
        total = np.bincount(class_of, weight)
        mean = np.bincount(class_of, weight * probability) / np.where(total > 0, total, 1)
        arrives = held.reach > 0
        if not np.allclose(mean[class_of][arrives], probability[arrives]):
            self.distinguishes_isomorphic_hands = True
        return np.asarray(mean)


def _up_to_last_move(steps: tuple[Step, ...], seat: int) -> tuple[Step, ...]:
    """Return the steps up to and including a seat's last one."""
    while steps and steps[-1].seat != seat:
        steps = steps[:-1]
    return steps
