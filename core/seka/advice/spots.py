"""A decision to advise on: what the player knows, and how the others will play on.

A solved opponent plays its solution while the hand stays on lines that it has learnt. Once the hand
leaves them, the rest of the deal is re-solved from everyone's estimated ranges. That is unsafe
subgame re-solving, as in Ganzfried and Sandholm, "Endgame Solving in Large Imperfect-Information
Games" (2015).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import prod
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.seats import has_bit
from ..solver.replays import with_replay_values
from ..solver.subgames import MAX_SIZES, resolve_subgame
from ..strategy.bet_sizes import BetSizes, coarse_sizes, every_size, sorted_sizes
from ..strategy.heuristics import fallback_policy
from ..strategy.probabilities import node_of
from ..strategy.tabular import AnyPolicy, TabularPolicy
from ..strategy.tree import OFF_TREE
from .deals import SeatKnowledge
from .ranges import RangeEstimate, is_solvable, loose_ranges, moves_of, shows_in, strict_range

RARE_REACH = 0.001  # a solution says little of a line that one of its players takes less often,
RARE_LINE = 1e-5  # or, at a full table, of one that they all take together less often

_RESOLVE_VISITS = 300_000
_MAX_SOLVED_SIZES = 12  # a solved opponent with no more than these has them all weighed
_SOLVED_ANTE = 10  # that of the shipped solutions

_fallback_policy = lru_cache(maxsize=8)(fallback_policy)


class Opponent(NamedTuple):
    """One of the other players."""

    label: str
    policy: AnyPolicy
    adapts: bool  # it stands for good play, so it is re-solved where the hand leaves its solution
    keeps_rare_lines: bool = False  # but only where it would never have played so


@dataclass(frozen=True, eq=False)
class Spot:
    """A player's turn, with all that decides the value of each move."""

    line: Sequence[Position]  # every position up to the decision
    cards: int | None  # the player's hand, if they have looked
    opponents: Mapping[int, Opponent]  # by seat
    listed_sizes: BetSizes | None  # the amounts that the user wants weighed, or None for any

    @property
    def position(self) -> Position:
        """Return the position in which the player has to move."""
        return self.line[-1]

    @cached_property
    def sizes(self) -> BetSizes:
        """Return the amounts to weigh for the player's own bets, now and later.

        A solved opponent reads an amount that it lacks as one that it has. Such an amount would
        seem better than it is against a person, so only the opponents' own sizes are weighed.
        Where those are many, only the ones that match `every_size` are kept, because the search
        grows quickly with the number of sizes.
        """
        if self.listed_sizes:
            return self.listed_sizes
        solved = self._solved_sizes
        if len(solved) > _MAX_SOLVED_SIZES:
            shared = tuple(filter(self._matches_the_abstraction, solved))
            return shared or solved
        return solved or self._all_sizes

    def _matches_the_abstraction(self, size: str) -> bool:
        """Return whether a size is in `every_size`, but for the rounding of a scaled solution."""
        if not size.isdigit():
            return True
        rounding = self.position.rules.ante / _SOLVED_ANTE  # one chip of the solution
        amounts = [int(other) for other in self._all_sizes if other.isdigit()]
        return any(abs(int(size) - amount) < rounding for amount in amounts)

    @property
    def misread_sizes(self) -> list[str]:
        """Return the sizes that the user has listed and that a solved opponent lacks."""
        if not self._solved_sizes:
            return []
        return [size for size in self.sizes if size.isdigit() and size not in self._solved_sizes]

    @cached_property
    def _all_sizes(self) -> BetSizes:
        return self.listed_sizes or sorted_sizes([*every_size(self.position.rules), "max"])

    @cached_property
    def _solved_sizes(self) -> BetSizes:
        """Return the sizes that every solved opponent has here, or nothing if none is solved."""
        hand = self.position.hand
        solved = [self._resolve_sizes] if self.is_resolved else []
        for seat, opponent in self.opponents.items():
            is_replaced = opponent.adapts and self.is_resolved
            is_in = has_bit(hand.live | hand.invited, seat)
            if is_in and not is_replaced and isinstance(opponent.policy, TabularPolicy):
                solved += opponent.policy.solved_sizes(hand, seat)
        return sorted_sizes(set.intersection(*map(set, solved))) if solved else ()

    @property
    def _resolve_sizes(self) -> BetSizes:
        """Return the sizes of a re-solve, which has time for only a few."""
        rules = self.position.rules
        smallest, *between, largest = coarse_sizes(rules)
        if self.listed_sizes and len(self.listed_sizes) <= MAX_SIZES - 2:
            between = [size for size in self.listed_sizes if size.isdigit()]
        return sorted_sizes([smallest, *between, "max" if rules.max_bet else largest])

    @cached_property
    def _prior(self) -> SeatKnowledge:
        """Return what the player knows from their cards and the shows, before reading any move."""
        hand = self.position.hand
        ranking = ranking_of(self.position.rules)
        dealt = hand.live | hand.invited if hand.invited else hand.dealt_in
        others = tuple(seat for seat in self.opponents if has_bit(dealt, seat))
        reach = np.ones((hand.players, len(ranking.holding)))
        return SeatKnowledge(ranking, hand.seat, self.cards, others, reach, shows_in(self.line))

    @cached_property
    def range_estimates(self) -> dict[int, RangeEstimate]:
        """Return each opponent's range by seat, if it has played just as its strategy does."""
        return {
            seat: self._range_of(seat, self.opponents[seat].policy) for seat in self._prior.others
        }

    def _range_of(self, seat: int, policy: AnyPolicy) -> RangeEstimate:
        return strict_range(self.line, seat, policy, self._all_sizes, self._prior.possible)

    def reach_probability(self, estimate: RangeEstimate) -> float:
        """Return how often a seat's strategy would make the moves that it has made."""
        return float(estimate.reach[self._prior.possible].mean())

    @cached_property
    def _own_policy(self) -> TabularPolicy:
        """Return how the player is assumed to play, where the search does not choose for them."""
        for opponent in self.opponents.values():
            if opponent.adapts and isinstance(opponent.policy, TabularPolicy):
                return opponent.policy
        return _fallback_policy(self.position.rules, self.position.hand.players)

    @cached_property
    def is_off_tree(self) -> bool:
        """Return whether the hand has left what the adapting opponents have solved."""
        adapting = [seat for seat in self.range_estimates if self.opponents[seat].adapts]
        for seat in adapting:
            estimate = self.range_estimates[seat]
            is_rare = self.reach_probability(estimate) < RARE_REACH
            if estimate.slip or (is_rare and not self.opponents[seat].keeps_rare_lines):
                return True
        hand = self.position.hand
        policy = self._own_policy
        if not adapting or hand.invited or not policy.tree.size:
            return False
        if node_of(policy, self.position, hand.seat) == OFF_TREE:
            return True
        if hand.players == 2:
            return False
        estimates = [self._range_of(hand.seat, policy), *self.range_estimates.values()]
        return prod(map(self.reach_probability, estimates)) < RARE_LINE

    @property
    def is_resolved(self) -> bool:
        """Return whether the rest of the deal is re-solved for the adapting opponents."""
        live = self.position.hand.live
        any_adapts = any(
            opponent.adapts and has_bit(live, seat) for seat, opponent in self.opponents.items()
        )
        return self.is_off_tree and any_adapts and is_solvable(self.position)

    @cached_property
    def _loose_reach(self) -> Array:
        """Return [seat, hand]: ranges that allow for slips and for any amount.

        They use only what everyone knows, so a re-solve learns nothing of the player's cards.
        """
        own = self.position.seat
        policies = {seat: opponent.policy for seat, opponent in self.opponents.items()}
        policies[own] = self._own_policy
        adapting = [seat for seat, opponent in self.opponents.items() if opponent.adapts]
        if adapting:
            adapting.append(own)
        return loose_ranges(self.line, policies, adapting, self._all_sizes)

    def known(self, is_loose: bool = False) -> SeatKnowledge:
        """Return what the player knows of the deal. With `is_loose`, anyone may have slipped."""
        reach = self._prior.reach.copy()
        for seat, estimate in self.range_estimates.items():
            has_left_tree = self.is_off_tree and self.opponents[seat].adapts
            if is_loose or estimate.slip or has_left_tree:
                reach[seat] = self._loose_reach[seat]
            else:
                reach[seat] = estimate.reach
        return self._prior._replace(reach=reach)

    @cached_property
    def solved_seats(self) -> int:
        """Return the mask of the opponents that follow the fallback policy off their trees."""
        seats = 0
        for seat, opponent in self.opponents.items():
            policy = opponent.policy
            if isinstance(policy, TabularPolicy) and policy.has_situations:
                is_solved = opponent.adapts or policy.tree.size > 0
                seats |= is_solved << seat
        return seats

    @property
    def splits_ties(self) -> bool:
        """Return whether a replayed tie is valued as a split pot, for want of solved replays."""
        has_solved_replays = self._own_policy.tree.roots["worth"].any()
        return self.position.rules.ties == "replay" and not has_solved_replays

    def fallback_share(self, turns: float, fallback_turns: float) -> float:
        """Return the share of the opponents' decisions in this deal that the fallback policy makes.

        The arguments count the decisions that are still to come.
        """
        for before, step in moves_of(self.line):
            if step.seat in self.opponents:
                policy = self.opponents[step.seat].policy
                turns += 1
                if has_bit(self.solved_seats, step.seat) and isinstance(policy, TabularPolicy):
                    fallback_turns += node_of(policy, before, step.seat) == OFF_TREE
        return fallback_turns / turns if turns else 0.0

    @property
    def slips(self) -> dict[int, str]:
        """Return by seat the first move that each opponent who does not adapt would never make."""
        return {
            seat: estimate.slip
            for seat, estimate in self.range_estimates.items()
            if estimate.slip and not self.opponents[seat].adapts
        }

    @cached_property
    def policies(self) -> tuple[AnyPolicy, ...]:
        """Return how each seat plays from here on."""
        sound = self._resolved() if self.is_resolved else self._own_policy
        policies: list[AnyPolicy] = [sound] * self.position.hand.players
        for seat, opponent in self.opponents.items():
            if not (opponent.adapts and self.is_resolved):
                policies[seat] = opponent.policy
        return tuple(policies)

    def _resolved(self) -> TabularPolicy:
        sizes = self._resolve_sizes
        policy = resolve_subgame(self.position, self._loose_reach, sizes, _RESOLVE_VISITS)
        return with_replay_values(policy, self._own_policy.tree.roots)
