"""How the solvers hand work to threads, while the main thread stays free to notice Ctrl-C."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from typing import TypeVar

from ...runs.runner import POLL_SECONDS
from ...runs.threads import Threads

T = TypeVar("T")
R = TypeVar("R")


def map_on_threads(pool: Threads, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Return the function's result for each item, in order."""
    start = pool.starter(function)
    futures = [start(item) for item in items]
    return [future.result() for future in futures]


def awaited(future: Future[R], while_waiting: Callable[[], None]) -> R:
    """Return the future's result, and call `while_waiting` several times a second until then."""
    while not wait([future], POLL_SECONDS).done:
        while_waiting()
    return future.result()
