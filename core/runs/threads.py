"""Running chunks on this machine. Kernels release the GIL, so threads scale like processes."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Threads:
    """Even one thread works apart from the main thread, which stays free to notice Ctrl-C."""

    chunk_seconds, min_chunk = 0.04, 1

    def __init__(self, count: int | None) -> None:
        self.count = count or usable_cores()
        self._executor = ThreadPoolExecutor(self.count, "cardodds")

    def capacity(self) -> int:
        return 3 * self.count

    def starter(self, task: Callable[..., Any]) -> Callable[..., Future[Any]]:
        return partial(self._executor.submit, task)

    def result(self, future: Future[Any], timeout: float) -> Any:
        return future.result(timeout)

    def close(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)
