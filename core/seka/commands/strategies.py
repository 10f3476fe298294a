"""`strategies`: list the built-in strategies."""

from ...runs.work import Work, command
from ..rules.settings import Rules
from ..solver.registry import REGISTRY


@command
def strategies() -> Work:
    """List the built-in strategies, with their parameters and defaults."""
    return REGISTRY.catalogue(Rules())
