"""`golf strategies`: list the built-in strategies."""

from ...runs.work import Command, Work
from ..rules.settings import Rules
from ..strategy.registry import REGISTRY


@Command
def strategies() -> Work:
    """Report the built-in strategies and their parameters."""
    return REGISTRY.catalogue(Rules())
