"""How the solvers spread work over threads."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from ...runs.threads import Threads

T = TypeVar("T")
R = TypeVar("R")


def map_on_threads(pool: Threads, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Return the function's result for each item, in order."""
    start = pool.starter(function)
    futures = [start(item) for item in items]
    return [future.result() for future in futures]
