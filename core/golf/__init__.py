"""Ukrainian Poker, a four-card Golf. Each function returns the rows of the command with its name."""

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
    from .commands.export import export
    from .commands.policy import policy
    from .commands.review import review
    from .commands.score import odds, score
    from .commands.simulate import simulate
    from .commands.solve import solve
    from .rules.state import State
    from .rules.view import View
    from .strategy.registry import strategies
else:
    __getattr__ = exports(
        __name__,
        {
            "State": "rules.state",
            "View": "rules.view",
            "advise": "commands.advise",
            "check": "commands.check",
            "compare": "commands.compare",
            "deal": "commands.deal",
            "export": "commands.export",
            "odds": "commands.score",
            "policy": "commands.policy",
            "review": "commands.review",
            "score": "commands.score",
            "simulate": "commands.simulate",
            "solve": "commands.solve",
            "strategies": "strategy.registry",
        },
    )
