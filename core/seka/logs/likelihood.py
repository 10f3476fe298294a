"""How probable one player's moves are under a strategy, when most of their cards were never shown.

A deal's probability is a sum over the holdings that the player may have had: the probability of
being dealt that holding, times that of making all the deal's moves with it. A shown hand leaves one
term. Every deal counts, shown or not, so it does not matter that showdowns favour strong hands
(the missing data are ignorable: Rubin, "Inference and Missing Data", 1976). Card removal is
neglected.

Moves are compared only by their *grade*: folding, staying in or raising.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules import betting
from ..rules.moves import FOLD, RAISE
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.situations import situation_index
from ..strategy.choices import legal_move
from ..strategy.probabilities import move_probabilities
from ..strategy.tabular import TabularPolicy
from .observations import ObservedDeal

SLIP = 0.01  # how often a player is taken to move at random, so that one odd move decides nothing

# No person plays just like a strategy. So the rate of slips is fitted too, or `random` would be
# the likeliest strategy for everybody. Each first move also counts a few more times by itself,
# without the cards and with few slips, which keeps the best strategy's rates close to the player's.
SLIP_RATES = (SLIP, 0.1, 0.3)
_FIRST_MOVE_WEIGHT = 4
_GRADES = 3
_FOLDS, _STAYS, _RAISES = range(_GRADES)


def _grade(move: int) -> int:
    if move == FOLD:
        return _FOLDS
    return _RAISES if move == RAISE else _STAYS


class _Case(NamedTuple):
    """A sequence of decisions, with the holdings that the player may have made them with."""

    decisions: tuple[int, ...]
    holdings: range
    is_whole_deal: bool  # or else it is a first move by itself


class MoveSample:
    """One player's deals under one set of rules, as arrays.

    A *decision* is a distinct position with the grade of the move that was made there. A *case* is
    a distinct `_Case`.

    Attributes:
        players: the size of the largest table.
        weights: [case], how many times it counts.
        priors: [case, holding], the probability of being dealt it; 0 where the cards rule it out.
    """

    def __init__(self, deals: Sequence[ObservedDeal]) -> None:
        self._positions: list[Position] = []
        grades = []
        numbers: dict[Hashable, int] = {}
        weights: Counter[_Case] = Counter()
        first_position, _ = deals[0].moves[0]
        self.rules = first_position.rules
        holdings = ranking_of(self.rules).holdings
        for deal in deals:
            decisions = []
            for position, step in deal.moves:
                key = (position.steps, tuple(position.hand.chips), _grade(step.move))
                if key not in numbers:
                    numbers[key] = len(numbers)
                    self._positions.append(position)
                    grades.append(_grade(step.move))
                decisions.append(numbers[key])
            weights[_Case(tuple(decisions), deal.holdings, is_whole_deal=True)] += 1
            first_move = _Case(tuple(decisions[:1]), range(len(holdings)), is_whole_deal=False)
            weights[first_move] += _FIRST_MOVE_WEIGHT

        self.players = max(position.hand.players for position in self._positions)
        self.weights = np.array(list(weights.values()))
        self.priors = np.zeros((len(weights), len(holdings)))
        dealt = np.array([holding.hands for holding in holdings])
        for number, case in enumerate(weights):
            self.priors[number, case.holdings] = dealt[case.holdings] / dealt.sum()

        self._grades = np.array(grades)
        self._decisions = np.concatenate([case.decisions for case in weights])
        lengths = [len(case.decisions) for case in weights]
        self._in_whole_deal = np.repeat([case.is_whole_deal for case in weights], lengths)
        self._case_starts = np.cumsum(lengths) - lengths
        situations = []
        legal_masks = []
        for position in self._positions:
            situations.append(situation_index(position.hand, position.betting_rules, self.players))
            legal_masks.append(betting.legal_moves(position.hand, position.betting_rules))
        self._situations = np.array(situations)
        self._legal_masks, self._mask_numbers = np.unique(legal_masks, return_inverse=True)

    def by_rule(self, policy: TabularPolicy) -> Array:
        """Return [decision, holding]: the probability that a rule-based policy makes the decision.

        The policy must have been built for `players`.
        """
        table = policy.policy
        by_grade = np.zeros((len(self._legal_masks), _GRADES, len(table.moves)))
        for (mixed_strategy, column), choice in np.ndenumerate(table.moves):
            for number, mask in enumerate(self._legal_masks.tolist()):
                grade = _grade(legal_move(mask, int(choice)))
                probability = table.probabilities[mixed_strategy, column]
                by_grade[number, grade, mixed_strategy] += probability
        mixed_strategies = policy.rows[self._situations]
        by_decision = by_grade[self._mask_numbers, self._grades]
        return np.take_along_axis(by_decision, mixed_strategies, axis=1)

    def by_solution(self, policy: TabularPolicy) -> Array:
        """Return what `by_rule` does, for a solved policy. One hand stands for each holding."""
        examples = ranking_of(self.rules).example_hands()
        probabilities = np.zeros((len(self._positions), len(examples)))
        for decision, position in enumerate(self._positions):
            for move, by_holding in move_probabilities(policy, position, examples).items():
                if _grade(move.move) == self._grades[decision]:
                    probabilities[decision] += by_holding
        return probabilities

    def by_case(self, by_decision: Array, slip_rate: float) -> Array:
        """Return [case, column]: the product of its decisions' probabilities, with slips."""
        slips = np.where(self._in_whole_deal, slip_rate, SLIP)[:, None]
        with_slips = (1 - slips) * by_decision[self._decisions] + slips / _GRADES
        return np.multiply.reduceat(with_slips, self._case_starts)

    def log_likelihood(self, by_decision: Array) -> float:
        """Return the weighted log-probability of all the cases, at the likeliest rate of slips."""
        likelihoods = []
        for slip_rate in SLIP_RATES:
            probabilities = (self.by_case(by_decision, slip_rate) * self.priors).sum(axis=1)
            likelihoods.append(float(self.weights @ np.log(probabilities)))
        return max(likelihoods)
