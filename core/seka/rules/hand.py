"""The state of a hand in play, and the house rules in the form that the betting reads.

betting.py and pots.py change a `HandState` in place. They run as they are in Python, and compiled
on a NumPy record with the same fields. Seats count from 0, and a set of seats is a bit mask.
"""

from dataclasses import dataclass, fields
from fractions import Fraction
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from .settings import SHARED_BUY_IN, SHOWDOWNS, Rules

NOBODY = -1  # in place of a seat
UNLIMITED_CHIPS = 2**60  # the chips of a player where there are no stacks
BY_OPEN, BY_CALL, PAIRWISE = range(len(SHOWDOWNS))  # the values of `BettingRules.showdown`


@dataclass(slots=True)
class HandState:
    """Everything that the rules need to know of a hand: its first deal and any replays."""

    # Lists, by seat.
    chips: list[int]  # still in front of the player
    paid: list[int]  # in the whole hand
    won: list[int]  # in the whole hand
    wagered: list[int]  # in this deal: the ante and the betting
    stake: list[int]  # what counts towards the bet; always 0 where a call costs the whole bet
    strength: list[int]  # of the cards; the higher wins

    players: int = 0
    seat: int = NOBODY  # whose turn it is
    round: int = 1  # of this deal's betting
    replay: int = 0  # the number of this deal: 0 for the first
    pot: int = 0
    bet: int = 0  # the current bet, or 0 before the first
    blind: int = 0  # what a blind costs now, or 0 if there can be none
    closer: int = NOBODY  # the betting ends when the turn comes back to this seat

    # Sets of seats.
    dealt_in: int = 0  # those that got cards in this deal
    live: int = 0  # those still in
    funded: int = 0  # those still in that have chips
    unanswered: int = 0  # those that have not moved since the last blind, bet, raise or open
    winners: int = 0  # those that won the lowest pot, once a deal is settled
    invited: int = 0  # those still to say whether they join a replay

    buy_in: int = 0  # what joining that replay costs
    last_payer: int = NOBODY  # an uncalled last payment is not raked
    last_payment: int = 0
    rake: int = 0  # taken so far
    is_dealt: int = 0  # 1 from a deal until it is paid out

    @classmethod
    def with_chips(cls, chips: list[int]) -> "HandState":
        """Return a hand before the antes, in which each seat has these chips."""
        players = len(chips)
        return cls(
            chips=chips,
            paid=[0] * players,
            won=[0] * players,
            wagered=[0] * players,
            stake=[0] * players,
            strength=[0] * players,
            players=players,
        )

    def copy(self) -> "HandState":
        """Return a copy that shares no list with this state."""
        lists = [by_seat.copy() for by_seat in _get_lists(self)]
        return HandState(*lists, *_get_numbers(self))


_get_lists = attrgetter(*(field.name for field in fields(HandState) if field.type is not int))
_get_numbers = attrgetter(*(field.name for field in fields(HandState) if field.type is int))


class Ratio(NamedTuple):
    """An exact fraction that kernels can read."""

    numerator: int
    denominator: int

    @classmethod
    def of(cls, decimal: object, whole: int = 1) -> "Ratio":
        """Return `decimal / whole`, taking the decimal exactly as it is written."""
        fraction = Fraction(str(decimal)) / whole
        return cls(fraction.numerator, fraction.denominator)


class BettingRules(NamedTuple):
    """The settings of `Rules` that bear on betting, as numbers that kernels can read."""

    ante: int
    max_bet: int
    rounds: int  # in which players may raise
    pays_difference: bool  # whether staying in costs only the increase in the bet
    showdown: int  # BY_OPEN, BY_CALL or PAIRWISE
    first_blind: Ratio  # of the ante; 0 where there are no blinds
    blind_growth: Ratio  # of the blind before
    replays_ties: bool
    buy_in: Ratio  # of the pot
    buy_in_is_shared: bool  # whether the buy-in is divided by the number of players who tied
    rake: Ratio  # of the pot
    rake_cap: int  # per hand


@lru_cache(maxsize=256)
def betting_rules_of(rules: Rules) -> BettingRules:
    """Return the betting settings of some house rules."""
    buy_in_is_shared = rules.buy_in == SHARED_BUY_IN
    return BettingRules(
        ante=rules.ante,
        max_bet=rules.largest_bet,
        rounds=rules.rounds,
        pays_difference=rules.call == "difference",
        showdown=SHOWDOWNS.index(rules.showdown),
        first_blind=Ratio.of(rules.first_blind if rules.blinds else 0),
        blind_growth=Ratio.of(rules.blind_growth),
        replays_ties=rules.ties == "replay",
        buy_in=Ratio.of(1 if buy_in_is_shared else rules.buy_in),
        buy_in_is_shared=buy_in_is_shared,
        rake=Ratio.of(rules.rake_percent, 100),
        rake_cap=UNLIMITED_CHIPS if rules.rake_cap is None else rules.rake_cap,
    )
