"""The names, descriptions and parameters of Seka's rule-based strategies.

`solver/registry.py` adds the solved strategies to these.
"""

from ...inputs.specs import Builtin, Parameter
from ...inputs.validators import PROBABILITY_VALUE, integer_between, number_between, or_none
from ..rules.settings import Rules
from . import heuristics
from .bet_sizes import SIZE
from .joining import joining_edition

_POINTS = integer_between(0, 100)
_SIZE = Parameter("min", SIZE, "The amount that it bets and raises: min, max or a number.")
JOIN_PARAMETER = Parameter(
    "auto",
    or_none(PROBABILITY_VALUE, "auto"),
    "How often it joins a replay; auto decides by the price.",
)


def _edition(rules: Rules, players: int, join: float | None, **_: object) -> str:
    """Return the edition that checkpoints record for a strategy. A `join` of None is `auto`."""
    return joining_edition(rules, players) if join is None else ""


RULE_BASED = {
    "caller": Builtin(
        "Never folds or raises, and opens or shows only when it must.",
        heuristics.caller,
        {"join": Parameter(1, PROBABILITY_VALUE, "How often it joins a replay.")},
    ),
    "random": Builtin(
        "Any legal move with equal chances, for any legal amount.",
        heuristics.random,
        {
            "blind": Parameter(0.5, PROBABILITY_VALUE, "How often it bets blind when it may."),
            "join": Parameter(0.5, PROBABILITY_VALUE, "How often it joins a replay."),
        },
    ),
    "threshold": Builtin(
        "Folds, stays or raises by its points alone, and opens or shows as soon as it may.",
        heuristics.threshold,
        {
            "stay": Parameter(19, _POINTS, "It stays in from this many points."),
            "raise": Parameter(27, _POINTS, "It raises from this many points."),
            "join": JOIN_PARAMETER,
            "size": _SIZE,
        },
        edition=_edition,
    ),
    "aggressive": Builtin(
        "A looser threshold player that also bluffs and bets blind.",
        heuristics.aggressive,
        {
            "bluff": Parameter(
                0.2, PROBABILITY_VALUE, "How often it bets or raises a hand that it would fold."
            ),
            "blind": Parameter(0.3, PROBABILITY_VALUE, "How often it bets blind when it may."),
            "stay": Parameter(17, _POINTS, "It stays in from this many points."),
            "raise": Parameter(22, _POINTS, "It raises from this many points."),
            "join": JOIN_PARAMETER,
            "size": _SIZE,
        },
        edition=_edition,
    ),
    "odds": Builtin(
        "Weighs its chance against the players still in against the price.",
        heuristics.odds,
        {
            "respect": Parameter(
                0.2,
                number_between(0, 0.9),
                "The weakest share of hands that it rules out for a bet, and for each doubling.",
            ),
            "margin": Parameter(
                1.3,
                number_between(0, 10),
                "In round 1 it stays only if its chance is this many times the price.",
            ),
            "raise": Parameter(0.9, PROBABILITY_VALUE, "It raises from this chance of winning."),
            "join": JOIN_PARAMETER,
            "size": _SIZE,
        },
        edition=_edition,
    ),
}
