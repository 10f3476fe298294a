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
from ..rules.seats import has
from ..solver.replays import knowing_replays
from ..solver.sizes import Sizes
from ..solver.solving import solve_from
from ..strategy.heuristics import experts_rule
from ..strategy.odds import node_of
from ..strategy.tabulated import Play, Tabulated
from ..strategy.tree import OFF
from .deals import Known
from .ranges import Reading, is_solvable, moves_of, read_loosely, read_strictly, shows_in

SELDOM = 0.001  # a solution says little of a line that one of its players takes less often,
RARE_LINE = 1e-5  # or, at a full table, of one that they all take together less often

_VISITS = 200_000  # to solve again
_LARGEST_SIZE = 20  # antes, where there is no limit

_rule = lru_cache(maxsize=8)(experts_rule)


class Opponent(NamedTuple):
    label: str
    play: Play
    adapts: bool  # it stands for good play, so it is solved again where the hand leaves its solution
    is_held: bool = False  # but only where it would never have played so


@dataclass(frozen=True, eq=False)
class Spot:
    """`line` is every position up to the decision, and `cards` the player's hand, if they have looked."""

    line: Sequence[Position]
    cards: int | None
    opponents: Mapping[int, Opponent]  # by seat
    sizes: Sizes

    @property
    def position(self) -> Position:
        return self.line[-1]

    @cached_property
    def _at_first(self) -> Known:
        hand, ranking = self.position.hand, ranking_of(self.position.rules)
        dealt = hand.live | hand.invited if hand.invited else hand.dealt_in
        others = tuple(seat for seat in self.opponents if has(dealt, seat))
        reach = np.ones((hand.players, len(ranking.holding)))
        return Known(ranking, hand.seat, self.cards, others, reach, shows_in(self.line))

    @cached_property
    def readings(self) -> dict[int, Reading]:
        return {seat: self._read(seat, self.opponents[seat].play) for seat in self._at_first.others}

    def _read(self, seat: int, play: Play) -> Reading:
        return read_strictly(self.line, seat, play, self.sizes, self._at_first.possible)

    def often(self, reading: Reading) -> float:
        return float(reading.reach[self._at_first.possible].mean())

    @cached_property
    def _usual(self) -> Tabulated:
        """How the player is taken to play, where that is needed."""
        solved = (each.play for each in self.opponents.values() if isinstance(each.play, Tabulated) and each.adapts)
        return next(solved, None) or _rule(self.position.rules, self.position.hand.players)

    @cached_property
    def _own_reading(self) -> Reading:
        return self._read(self.position.seat, self._usual)

    @cached_property
    def is_outside(self) -> bool:
        """Whether the hand has left what the adapting opponents have solved."""
        hand, play = self.position.hand, self._usual
        adapting = [(self.opponents[seat], each) for seat, each in self.readings.items() if self.opponents[seat].adapts]
        if any(each.surprise or (self.often(each) < SELDOM and not who.is_held) for who, each in adapting):
            return True
        if not adapting or hand.players == 2 or hand.invited or not play.tree.size:
            return False
        chance = prod(map(self.often, [self._own_reading, *self.readings.values()]))
        return chance < RARE_LINE or node_of(play, self.position, hand.seat) == OFF

    @property
    def is_solved_again(self) -> bool:
        is_met = any(each.adapts and has(self.position.hand.live, seat) for seat, each in self.opponents.items())
        return self.is_outside and is_met and is_solvable(self.position)

    @cached_property
    def _loose_reach(self) -> Array:
        """From what everyone knows, so that solving from it tells the opponents nothing of the player's cards."""
        plays = {seat: each.play for seat, each in self.opponents.items()} | {self.position.seat: self._usual}
        adapting = [seat for seat, each in self.opponents.items() if each.adapts]
        return read_loosely(self.line, plays, adapting and [*adapting, self.position.seat], self.sizes)

    def known(self, is_loose: bool = False) -> Known:
        reach = self._at_first.reach.copy()
        for seat, each in self.readings.items():
            is_outside = self.is_outside and self.opponents[seat].adapts
            reach[seat] = self._loose_reach[seat] if is_loose or each.surprise or is_outside else each.reach
        return self._at_first._replace(reach=reach)

    @cached_property
    def solved_seats(self) -> int:
        """As a mask: the opponents that play by `expert`'s rule wherever their solution ends."""
        return sum(
            1 << seat
            for seat, (_, play, adapts, _) in self.opponents.items()
            if isinstance(play, Tabulated) and play.knows_situations and (adapts or play.tree.size)
        )

    @property
    def splits_ties(self) -> bool:
        """Whether replayed ties have to be valued as split pots, for want of solved replays."""
        play = self._usual
        return self.position.rules.ties == "replay" and not play.tree.roots["worth"].any()

    def share_by_rule(self, turns: float, ruled: float) -> float:
        """Of the opponents' decisions in this deal, given the counts of those to come."""
        for before, step in moves_of(self.line):
            if step.seat in self.opponents:
                play, turns = self.opponents[step.seat].play, turns + 1
                if has(self.solved_seats, step.seat) and isinstance(play, Tabulated):
                    ruled += node_of(play, before, step.seat) == OFF
        return ruled / turns if turns else 0.0

    def check_played(self) -> None:
        """Refuse a history that a named opponent would never play."""
        for seat, each in self.readings.items():
            if each.surprise and not (opponent := self.opponents[seat]).adapts:
                who = opponent.label + f" in seat {seat + 1}" * (len(self.opponents) > 1)
                raise InputError(f"{who} {each.surprise}. Leave out --against for opponents that answer any history")

    @cached_property
    def plays(self) -> tuple[Play, ...]:
        """By seat, from here on."""
        usual = self._solved_again() if self.is_solved_again else self._usual
        own = {seat: each.play for seat, each in self.opponents.items() if not (each.adapts and self.is_solved_again)}
        return tuple(own.get(seat, usual) for seat in range(self.position.hand.players))

    def _solved_again(self) -> Tabulated:
        rules = self.position.rules
        largest = "max" if rules.max_bet else str(_LARGEST_SIZE * rules.ante)
        play = solve_from(self.position, self._loose_reach, ("min", largest), _VISITS)
        return knowing_replays(play, self._usual.tree.roots)
