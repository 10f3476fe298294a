"""The rule that `expert` follows where nothing is solved."""

from ..rules.settings import Rules
from .heuristics import odds
from .tabulated import Tabulated


def rule(rules: Rules, players: int) -> Tabulated:
    return odds(rules, players, 0.2, 1.3, None, **{"raise": 0.9})
