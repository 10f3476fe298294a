"""Ukrainian Poker, a four-card Golf. Each function returns the rows of the command with its name."""

from typing import TYPE_CHECKING

from ..lazy import exports
from .rules import Rules

__all__ = ["Rules", "View", "advise", "compare", "deal", "odds", "score", "simulate", "solve", "strategies"]

if TYPE_CHECKING:
    from .advice import advise
    from .comparison import compare
    from .hands import odds, score
    from .players import strategies
    from .simulation import simulate
    from .solution import solve
    from .story import deal
    from .view import View
else:
    __getattr__ = exports(
        __name__,
        {
            "View": "view",
            "advise": "advice",
            "compare": "comparison",
            "deal": "story",
            "odds": "hands",
            "score": "hands",
            "simulate": "simulation",
            "solve": "solution",
            "strategies": "players",
        },
    )
