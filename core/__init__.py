"""Simulator and odds calculator for Ukrainian Poker (`cardodds.golf`) and Seka (`cardodds.seka`).

The public API is the names in `__all__` here and in those two packages.
"""

from typing import TYPE_CHECKING

from .errors import InputError
from .lazy import exports
from .report import Interrupted, Report
from .version import VERSION as __version__

__all__ = ["InputError", "Interrupted", "Report", "__version__", "batch", "golf", "seka"]

if TYPE_CHECKING:
    from . import golf, seka
    from .runs.batch import batch
else:
    __getattr__ = exports(__name__, {"golf": "golf", "seka": "seka", "batch": "runs.batch"})
