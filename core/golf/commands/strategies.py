"""`golf strategies`: list the built-in strategies."""

from ...runs.work import Work, command
from ..rules.settings import Rules
from ..strategy.registry import REGISTRY


@command
def strategies() -> Work:
    """Report the built-in strategies and their parameters."""
    return REGISTRY.catalogue(Rules())
