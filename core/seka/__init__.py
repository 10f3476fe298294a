"""Seka, a three-card betting game. Each function returns the rows of the command with its name."""

from typing import TYPE_CHECKING

from ..lazy import exports
from .rules.settings import Rules

__all__ = [
    "Rules",
    "State",
    "View",
    "advise",
    "check",
    "compare",
    "deal",
    "equity",
    "exploit",
    "export",
    "odds",
    "policy",
    "review",
    "score",
    "simulate",
    "solve",
    "strategies",
]

if TYPE_CHECKING:
    from .commands.advise import advise
    from .commands.check import check
    from .commands.compare import compare
    from .commands.deal import deal
    from .commands.equity import equity
    from .commands.exploit import exploit
    from .commands.export import export
    from .commands.odds import odds
    from .commands.policy import policy
    from .commands.registry import strategies
    from .commands.review import review
    from .commands.score import score
    from .commands.simulate import simulate
    from .commands.solve import solve
    from .rules.state import State
    from .rules.view import View
else:
    __getattr__ = exports(
        __name__,
        {
            "State": "rules.state",
            "View": "rules.view",
            "policy": "commands.policy",
            "advise": "commands.advise",
            "check": "commands.check",
            "compare": "commands.compare",
            "deal": "commands.deal",
            "equity": "commands.equity",
            "exploit": "commands.exploit",
            "export": "commands.export",
            "odds": "commands.odds",
            "review": "commands.review",
            "score": "commands.score",
            "simulate": "commands.simulate",
            "solve": "commands.solve",
            "strategies": "commands.registry",
        },
    )
