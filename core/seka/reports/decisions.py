"""The first moves that come up when some strategies play, with how often and with which hands."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules.moves import Move
from ..rules.position import Position
from ..rules.seats import has_bit
from ..solver.range_walk import Branches, Frontier, walk_ranges
from ..solver.solutions import ChartSeating
from ..strategy.bet_sizes import BetSizes, abstract_moves, legal_amounts
from ..strategy.probabilities import move_probabilities

# The walk stops at rarer positions than this. Heads-up it visits every first move, however rare.
_MIN_REACH = 2e-5


class ChartedDecision(NamedTuple):
    """A turn of a charted seat that has made no move yet, other than a blind."""

    position: Position
    reach: float  # the probability that a hand comes here
    range: Array  # [bucket]: the probability that the mover holds each
    probabilities: dict[Move, Array]  # of each move, by bucket


def charted_decisions(
    seating: ChartSeating, sizes: BetSizes, examples: Array, pair_counts: Array
) -> list[ChartedDecision]:
    """Return the first moves of a seating's charted seats, with the shortest histories first.

    `examples` has a hand of each bucket, and `pair_counts` is [bucket, bucket]: the ways to deal
    them to two players.
    """
    prior = pair_counts.sum(axis=1) / pair_counts.sum()
    compatibility = pair_counts / pair_counts.sum() / np.outer(prior, prior)
    ranges = np.tile(prior, (1, seating.start.hand.players, 1))
    roots = Frontier(nodes=np.zeros(1, int), reach=np.ones(1), ranges=ranges)
    betting = _Positions(seating, sizes, examples)
    decisions: list[ChartedDecision] = []
    for frontier, branches in walk_ranges(betting, roots, compatibility):
        decisions += betting.decisions(frontier, frontier.ranges_of(branches.movers))
    return sorted(decisions, key=lambda decision: len(decision.position.steps))


class _WalkedPosition(NamedTuple):
    position: Position
    has_moved: int  # a mask of the seats that have made a move with their cards seen


class _Positions:
    """The positions of a seating, as a `Betting`. A private show goes either way equally often."""

    def __init__(self, seating: ChartSeating, sizes: BetSizes, examples: Array) -> None:
        self._seating = seating
        self._sizes = sizes
        self._examples = examples
        self._nodes = [_WalkedPosition(seating.start, 0)]
        self._probabilities: dict[int, dict[Move, Array]] = {}  # of the nodes that were visited

    def branches(self, nodes: Array) -> Branches:
        first_child = len(self._nodes)
        movers = []
        parents = []
        moves = []
        probabilities = []
        for parent, node in enumerate(nodes.tolist()):
            position, has_moved = self._nodes[node]
            movers.append(position.seat)
            if not position.may_blind:
                has_moved |= 1 << position.seat
            self._probabilities[node] = self._probabilities_at(position)
            for move, probability in self._probabilities[node].items():
                outcomes = position.successors(move)
                for outcome in outcomes:
                    self._nodes.append(_WalkedPosition(outcome, has_moved))
                    parents.append(parent)
                    moves.append(move.move)
                    probabilities.append(probability / len(outcomes))
        children = np.arange(first_child, len(self._nodes))
        return Branches(
            np.array(movers), np.array(parents), children, np.array(moves), np.array(probabilities)
        )

    def follow(self, branches: Branches, reach: Array, probability: Array) -> tuple[Array, Array]:
        reach = reach * probability
        min_reach = [self._min_reach(self._nodes[child]) for child in branches.children.tolist()]
        return reach, reach >= min_reach

    def decisions(self, frontier: Frontier, ranges: Array) -> Iterator[ChartedDecision]:
        """Yield the decisions of the charted seats at some visited nodes."""
        for node, reach, movers_range in zip(frontier.nodes.tolist(), frontier.reach, ranges):
            position, has_moved = self._nodes[node]
            if has_bit(self._seating.charted & ~has_moved, position.seat):
                probabilities = self._probabilities[node]
                yield ChartedDecision(position, float(reach), movers_range, probabilities)

    def _min_reach(self, node: _WalkedPosition) -> float:
        hand = node.position.hand
        yet_to_move = self._seating.charted & hand.live & ~node.has_moved
        if node.position.is_over or not yet_to_move:
            return np.inf
        return _MIN_REACH if hand.players > 2 else 0

    def _probabilities_at(self, position: Position) -> dict[Move, Array]:
        """Return the probability of every move by bucket, including the moves never made."""
        never = dict.fromkeys(abstract_moves(position, self._sizes), np.zeros(len(self._examples)))
        policy = self._seating.policies[position.seat]
        spread = partial(legal_amounts, self._sizes)
        return never | move_probabilities(policy, position, self._examples, spread)
