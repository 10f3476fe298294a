"""Running chunks on this machine. Kernels release the GIL, so threads scale like processes."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from importlib import import_module
from typing import Any

CHUNKS_PER_THREAD = 3  # in flight, so that no thread idles while an earlier chunk is merged

# NumPy imports these on first use: `np.unique` and numba need the first, and users' strategies
# the second. Two threads that trigger that at once can recurse without end (CPython bug 149728).
_LAZY_MODULES = ("numpy.ma", "numpy.random")


def usable_cores() -> int:
    """Return how many cores this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Threads:
    """A `runner.Pool` of `count` local threads, by default one for each core.

    Even a single worker is separate from the main thread, which stays free to notice Ctrl-C.
    """

    chunk_seconds = 0.04
    min_chunk = 1

    def __init__(self, count: int | None) -> None:
        self.count = count or usable_cores()
        self._executor = ThreadPoolExecutor(self.count, "cardodds")

    def capacity(self) -> int:
        """Return how many chunks to keep in flight."""
        return CHUNKS_PER_THREAD * self.count

    def starter(self, task: Callable[..., Any]) -> Callable[..., Future[Any]]:
        """Return a function that starts `task` with its arguments and returns the future."""
        for name in _LAZY_MODULES:
            import_module(name)
        return partial(self._executor.submit, task)

    def result(self, future: Future[Any], timeout: float) -> Any:
        """Return the task's result, or raise TimeoutError after `timeout` seconds."""
        return future.result(timeout)

    def close(self) -> None:
        """Cancel the queued tasks, without waiting for those that have started."""
        self._executor.shutdown(wait=False, cancel_futures=True)
