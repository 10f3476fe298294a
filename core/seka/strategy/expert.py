"""The rule that `expert` follows where nothing is solved.

Its figures come from a search for the least loss to a best response and to the other built-in strategies.
"""

import math

from ..rules.settings import Rules
from .heuristics import by_pot_odds
from .tabulated import Tabulated


def rule(rules: Rules, players: int) -> Tabulated:
    """As `odds`, but it reads more strength into a bet and into each round survived, and less into a doubling."""

    def possible(has_bet: bool, doublings: int, round_: int) -> float:
        return math.prod([0.7] * has_bet + [0.85] * (doublings + round_ - 1))

    return by_pot_odds(rules, players, possible, margin=1.1, raises=0.9, join=None)
