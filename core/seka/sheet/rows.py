"""What a cheat sheet holds. Every turn of a hand belongs to exactly one of its rows."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules.moves import BLIND, Move
from ..rules.position import Position
from ..rules.scoring import KINDS, TRIPS, ranking_of
from ..rules.settings import Rules
from ..rules.situations import ROOMS

TRIPS_GRADE = "trips"  # the grade of all the trips, where they beat every other hand
LONE_ACE = "11"  # the grade that bluffs best, because its card is one that strong hands need

# A row may ask whether the pot is over so many times the price of staying in. These are the whole
# multiples that fall between two of the price bands of rules/situations.py.
POT_MULTIPLES = (1, 3, 4, 9, 19)
_BET_LIMITS_IN_ANTES = (2, 5, 10, 20)  # where the largest bet is too high to give useful limits


class Section(IntEnum):
    """A kind of turn with cards seen. A bet is unraised while it is the ante or the blind's bet."""

    NO_BET = 0  # the first four are round 1 of a first deal
    SMALLEST_BET = 1
    BLIND_BET = 2
    RAISE = 3
    OWN_BLIND = 4  # the next turn of a player who has bet blind, while the bet is unraised
    OWN_BLIND_RAISED = 5
    LATER = 6  # any other turn from round 2, in a replay too
    LATER_OPENED = 7  # the same, while an open stands
    REPLAY_NO_BET = 8  # these two are round 1 of a replay
    REPLAY_BET = 9

    @property
    def is_first_round(self) -> bool:
        """Whether its turns are in round 1."""
        return not Section.OWN_BLIND <= self <= Section.LATER_OPENED


class Turn(NamedTuple):
    """The facts of a turn that a row may depend on: numbers, or arrays of them for many turns."""

    section: Any
    seat: Any  # from 1, among those dealt in
    callers: Any  # in round 1: the earlier players who have stayed in
    behind: Any  # in round 1: the players who have yet to move
    opponents: Any  # the other players who are still in
    round: Any
    bet: Any
    pot_multiple: Any  # the largest of POT_MULTIPLES that the pot exceeds, or 0


class Span(NamedTuple):
    """The values of a fact from `low` to `high`, inclusive. An end of None is open."""

    low: int | None = None
    high: int | None = None


class SheetRow(NamedTuple):
    """The move for each grade of hand, in the turns of a section that meet some conditions."""

    section: Section
    conditions: Mapping[str, Span]  # by the name of a field of `Turn`
    choices: tuple[int, ...]  # by grade: a move's code, as in strategy/choices.py

    def covers(self, turn: Turn) -> bool:
        """Return whether this row is the one for a turn."""
        if turn.section != self.section:
            return False
        for name, (low, high) in self.conditions.items():
            value = getattr(turn, name)
            if (low is not None and value < low) or (high is not None and value > high):
                return False
        return True


class Joining(NamedTuple):
    """When to buy into a replay."""

    max_tied: int  # join only if at most so many players tied; 0 for never
    only_as_last: bool  # and, if set, only from a later seat than everyone who is in so far


class Grades(NamedTuple):
    """The strengths of hand that a sheet tells apart, weakest first.

    They are the points, except that trips have one grade of their own where they always win.
    """

    names: tuple[str, ...]
    of_hand: Array  # [hand]: its grade
    shares: Array  # [grade]: the probability of being dealt it

    @property
    def stronger(self) -> Array:
        """[grade]: the probability of being dealt a higher one."""
        return np.asarray(1 - np.cumsum(self.shares))

    @classmethod
    def of(cls, rules: Rules) -> "Grades":
        """Return the grades under some rules."""
        ranking = ranking_of(rules)
        holding_names = []
        for holding in ranking.holdings:
            always_wins = rules.trips == "always" and holding.kind == KINDS[TRIPS]
            holding_names.append(TRIPS_GRADE if always_wins else str(holding.points))
        names = tuple(dict.fromkeys(holding_names))
        of_holding = np.array([names.index(name) for name in holding_names])
        counts = np.bincount(of_holding, [holding.hands for holding in ranking.holdings])
        return cls(names, of_holding[ranking.holding], counts / counts.sum())


class Sheet(NamedTuple):
    """A whole strategy for one table, with no random choices."""

    rules: Rules
    players: int
    grades: Grades
    amounts: tuple[int, ...]  # rising: what a row may bet or raise to, besides the least
    blinds: tuple[bool, ...]  # by seat: whether it bets blind when it may; empty if nobody ever may
    rows: tuple[SheetRow, ...]
    joining: Joining | None  # None where nobody is ever invited to a replay

    def row_for(self, turn: Turn) -> int:
        """Return the index of the row that covers a turn."""
        return next(index for index, row in enumerate(self.rows) if row.covers(turn))


def has_free_calls(rules: Rules) -> bool:
    """Return whether a call can cost nothing.

    The sheet then calls in place of any fold that would save nothing, or, in the later rounds, in
    which the pot is over the last of POT_MULTIPLES times a call.
    """
    return rules.call == "difference"


def blind_bets(rules: Rules, players: int) -> list[int]:
    """Return the bet after each blind, for as many in a row as the rules allow."""
    bets = []
    position = Position.start(rules, players)
    while position.may_blind:
        position = position.after(Move(BLIND))
        bets.append(position.hand.bet)
    return bets


def room_limits(rules: Rules) -> list[int]:
    """Return the largest bets that can still double three times, twice and once, in that order."""
    limits = [rules.largest_bet >> doublings for doublings in reversed(range(1, ROOMS))]
    return [limit for limit in limits if limit >= rules.ante]


def bet_limits(rules: Rules) -> list[int]:
    """Return, in rising order, the bets at which a row may end and the next begin."""
    by_room = room_limits(rules)
    by_ante = [antes * rules.ante for antes in _BET_LIMITS_IN_ANTES]
    lowest_by_room = min(by_room, default=0)
    return [limit for limit in by_ante if 2 * limit <= lowest_by_room] + by_room
