"""A decision to advise on: what the player knows, and how the others will play on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import prod
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...errors import InputError
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.seats import has_bit
from ..solver.replays import with_replay_values
from ..solver.subgames import resolve_subgame
from ..strategy.bet_sizes import BetSizes
from ..strategy.heuristics import fallback_policy
from ..strategy.probabilities import node_of
from ..strategy.tabular import AnyPolicy, TabularPolicy
from ..strategy.tree import OFF_TREE
from .deals import SeatKnowledge
from .ranges import RangeEstimate, is_solvable, moves_of, read_loosely, read_strictly, shows_in

RARE_REACH = 0.001  # a solution says little of a line that one of its players takes less often,
RARE_LINE = 1e-5  # or, at a full table, of one that they all take together less often

_VISITS = 200_000  # to solve again
_MAX_SIZE_IN_ANTES = 20  # antes, where there is no limit

_rule = lru_cache(maxsize=8)(fallback_policy)


class Opponent(NamedTuple):
    label: str
    policy: AnyPolicy
    adapts: (
        bool  # it stands for good play, so it is solved again where the hand leaves its solution
    )
    is_held: bool = False  # but only where it would never have played so


@dataclass(frozen=True, eq=False)
class Spot:
    """`line` is every position up to the decision, and `cards` the player's hand, if they have looked."""

    line: Sequence[Position]
    cards: int | None
    opponents: Mapping[int, Opponent]  # by seat
    sizes: BetSizes

    @property
    def position(self) -> Position:
        return self.line[-1]

    @cached_property
    def _at_first(self) -> SeatKnowledge:
        hand, ranking = self.position.hand, ranking_of(self.position.rules)
        dealt = hand.live | hand.invited if hand.invited else hand.dealt_in
        others = tuple(seat for seat in self.opponents if has_bit(dealt, seat))
        reach = np.ones((hand.players, len(ranking.holding)))
        return SeatKnowledge(ranking, hand.seat, self.cards, others, reach, shows_in(self.line))

    @cached_property
    def range_estimates(self) -> dict[int, RangeEstimate]:
        return {
            seat: self._read(seat, self.opponents[seat].policy) for seat in self._at_first.others
        }

    def _read(self, seat: int, play: AnyPolicy) -> RangeEstimate:
        return read_strictly(self.line, seat, play, self.sizes, self._at_first.possible)

    def reach_probability(self, reading: RangeEstimate) -> float:
        return float(reading.reach[self._at_first.possible].mean())

    @cached_property
    def _usual(self) -> TabularPolicy:
        """How the player is taken to play, where that is needed."""
        solved = (
            each.policy
            for each in self.opponents.values()
            if isinstance(each.policy, TabularPolicy) and each.adapts
        )
        return next(solved, None) or _rule(self.position.rules, self.position.hand.players)

    @cached_property
    def _own_reading(self) -> RangeEstimate:
        return self._read(self.position.seat, self._usual)

    @cached_property
    def is_off_tree(self) -> bool:
        """Whether the hand has left what the adapting opponents have solved."""
        hand, play = self.position.hand, self._usual
        adapting = [
            (self.opponents[seat], each)
            for seat, each in self.range_estimates.items()
            if self.opponents[seat].adapts
        ]
        if any(
            each.surprise or (self.reach_probability(each) < RARE_REACH and not who.is_held)
            for who, each in adapting
        ):
            return True
        if not adapting or hand.players == 2 or hand.invited or not play.tree.size:
            return False
        chance = prod(
            map(self.reach_probability, [self._own_reading, *self.range_estimates.values()])
        )
        return chance < RARE_LINE or node_of(play, self.position, hand.seat) == OFF_TREE

    @property
    def is_resolved(self) -> bool:
        is_met = any(
            each.adapts and has_bit(self.position.hand.live, seat)
            for seat, each in self.opponents.items()
        )
        return self.is_off_tree and is_met and is_solvable(self.position)

    @cached_property
    def _loose_reach(self) -> Array:
        """From what everyone knows, so that solving from it tells the opponents nothing of the player's cards."""
        plays = {seat: each.policy for seat, each in self.opponents.items()} | {
            self.position.seat: self._usual
        }
        adapting = [seat for seat, each in self.opponents.items() if each.adapts]
        return read_loosely(
            self.line, plays, adapting and [*adapting, self.position.seat], self.sizes
        )

    def known(self, is_loose: bool = False) -> SeatKnowledge:
        reach = self._at_first.reach.copy()
        for seat, each in self.range_estimates.items():
            is_outside = self.is_off_tree and self.opponents[seat].adapts
            reach[seat] = (
                self._loose_reach[seat] if is_loose or each.surprise or is_outside else each.reach
            )
        return self._at_first._replace(reach=reach)

    @cached_property
    def solved_seats(self) -> int:
        """As a mask: the opponents that play by `expert`'s rule wherever their solution ends."""
        return sum(
            1 << seat
            for seat, (_, play, adapts, _) in self.opponents.items()
            if isinstance(play, TabularPolicy)
            and play.has_situations
            and (adapts or play.tree.size)
        )

    @property
    def splits_ties(self) -> bool:
        """Whether replayed ties have to be valued as split pots, for want of solved replays."""
        play = self._usual
        return self.position.rules.ties == "replay" and not play.tree.roots["worth"].any()

    def fallback_share(self, turns: float, ruled: float) -> float:
        """Of the opponents' decisions in this deal, given the counts of those to come."""
        for before, step in moves_of(self.line):
            if step.seat in self.opponents:
                play, turns = self.opponents[step.seat].policy, turns + 1
                if has_bit(self.solved_seats, step.seat) and isinstance(play, TabularPolicy):
                    ruled += node_of(play, before, step.seat) == OFF_TREE
        return ruled / turns if turns else 0.0

    def check_played(self) -> None:
        """Refuse a history that a named opponent would never play."""
        for seat, each in self.range_estimates.items():
            if each.surprise and not (opponent := self.opponents[seat]).adapts:
                who = opponent.label + f" in seat {seat + 1}" * (len(self.opponents) > 1)
                raise InputError(
                    f"{who} {each.surprise}. Leave out --against for opponents that answer any history"
                )

    @cached_property
    def policies(self) -> tuple[AnyPolicy, ...]:
        """By seat, from here on."""
        usual = self._resolved() if self.is_resolved else self._usual
        own = {
            seat: each.policy
            for seat, each in self.opponents.items()
            if not (each.adapts and self.is_resolved)
        }
        return tuple(own.get(seat, usual) for seat in range(self.position.hand.players))

    def _resolved(self) -> TabularPolicy:
        rules = self.position.rules
        largest = "max" if rules.max_bet else str(_MAX_SIZE_IN_ANTES * rules.ante)
        play = resolve_subgame(self.position, self._loose_reach, ("min", largest), _VISITS)
        return with_replay_values(play, self._usual.tree.roots)
