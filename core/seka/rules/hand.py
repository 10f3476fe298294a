"""What there is to know of a hand in play, and the house rules in the form that the transitions read.

betting.py and pots.py change a `HandState` in place. They run as they are in Python, and compiled on a NumPy record
with the same fields. Seats count from 0, and a set of seats is a mask of their bits.
"""

from dataclasses import dataclass, fields
from fractions import Fraction
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from .settings import SHARED_BUY_IN, SHOWDOWNS, Rules

NOBODY = -1
UNLIMITED_CHIPS = 2**60  # the chips of a player where there are no stacks
BY_OPEN, BY_CALL, PAIRWISE = range(len(SHOWDOWNS))


@dataclass(slots=True)
class HandState:
    chips: list[int]  # this and the other lists are by seat
    paid: list[int]  # in the whole hand
    won: list[int]
    wagered: list[int]  # in this deal: the ante and the betting
    stake: list[int]  # what counts towards the bet; always 0 where a call costs it all
    strength: list[int]  # of the cards; the higher wins
    players: int = 0
    seat: int = NOBODY  # whose turn it is
    round: int = 1
    replay: int = 0  # 0 in the first deal
    pot: int = 0
    bet: int = 0
    blind: int = 0  # what a blind costs now, or 0 if there can be none
    closer: int = NOBODY  # the betting ends when the turn comes back to this seat
    dealt_in: int = 0
    live: int = 0  # the seats still in
    funded: int = 0  # those of them that have chips
    unanswered: int = 0  # the seats that have not moved since the last blind, bet, raise or open
    winners: int = 0  # of the lowest pot, once a deal is settled
    invited: int = 0  # the seats still to say whether they join a replay
    buy_in: int = 0
    last_payer: int = NOBODY
    last_payment: int = 0
    rake: int = 0
    is_dealt: int = 0  # 1 from a deal until it is paid out

    @classmethod
    def with_chips(cls, chips: list[int]) -> "HandState":
        players = len(chips)
        return cls(
            chips,
            [0] * players,
            [0] * players,
            [0] * players,
            [0] * players,
            [0] * players,
            players,
        )

    def copy(self) -> "HandState":
        return HandState(*[row.copy() for row in _rows(self)], *_numbers(self))


_rows = attrgetter(*(each.name for each in fields(HandState) if each.type is not int))
_numbers = attrgetter(*(each.name for each in fields(HandState) if each.type is int))


class Ratio(NamedTuple):
    """An exact share."""

    numerator: int
    denominator: int

    @classmethod
    def of(cls, decimal: object, whole: int = 1) -> "Ratio":
        return cls(*(Fraction(str(decimal)) / whole).as_integer_ratio())


class BettingRules(NamedTuple):
    ante: int
    max_bet: int
    rounds: int
    pays_difference: bool
    showdown: int
    first_blind: Ratio  # of the ante; 0 where there are no blinds
    blind_growth: Ratio
    replays_ties: bool
    buy_in: Ratio
    buy_in_is_shared: bool  # it is divided by the players who tied
    rake: Ratio
    rake_cap: int


@lru_cache(maxsize=256)
def betting_rules_of(rules: Rules) -> BettingRules:
    return BettingRules(
        rules.ante,
        rules.largest_bet,
        rules.rounds,
        rules.call == "difference",
        SHOWDOWNS.index(rules.showdown),
        Ratio.of(rules.first_blind if rules.blinds else 0),
        Ratio.of(rules.blind_growth),
        rules.ties == "replay",
        Ratio.of(1 if rules.buy_in == SHARED_BUY_IN else rules.buy_in),
        rules.buy_in == SHARED_BUY_IN,
        Ratio.of(rules.rake_percent, 100),
        UNLIMITED_CHIPS if rules.rake_cap is None else rules.rake_cap,
    )
