"""Seka, a three-card betting game. Each function returns the rows of the command with its name."""

from typing import TYPE_CHECKING

from ..lazy import exports
from .rules import Rules

__all__ = [
    "Rules",
    "View",
    "advise",
    "compare",
    "deal",
    "equity",
    "exploit",
    "odds",
    "score",
    "simulate",
    "solve",
    "strategies",
]

if TYPE_CHECKING:
    from .comparison import compare
    from .hands import odds, score
    from .players import strategies
    from .showdown.equity import equity
    from .simulation import simulate
    from .solver.advice import advise
    from .solver.exploitation import exploit
    from .solver.solution import solve
    from .story import deal
    from .view import View
else:
    __getattr__ = exports(
        __name__,
        {
            "View": "view",
            "advise": "solver.advice",
            "compare": "comparison",
            "deal": "story",
            "equity": "showdown.equity",
            "exploit": "solver.exploitation",
            "odds": "hands",
            "score": "hands",
            "simulate": "simulation",
            "solve": "solver.solution",
            "strategies": "players",
        },
    )
