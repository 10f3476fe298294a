"""Running chunks on a GPU."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from typing import Any

from ..errors import RunAborted, missing_extra_error
from .runner import Chunk
from .threads import Threads


class Gpu(Threads):
    """One thread launches each chunk and waits for it. A job's `on_gpu()` gives what stands in for its `run`."""

    chunk_seconds = 0.25  # a card that also drives a screen ends a launch after two seconds
    min_chunk = 2**15  # fewer would take as long, and leave most of it idle

    def __init__(self) -> None:
        try:
            from ..engine.cuda import check_gpu
        except ImportError:
            raise missing_extra_error("--device cuda", "cuda") from None
        check_gpu()
        super().__init__(1)

    def starter(self, task: Any) -> Callable[..., Future[Any]]:
        on_gpu = cache(task.job.on_gpu)

        def chunk(first: int, count: int) -> Chunk:
            started = time.perf_counter()
            try:
                return Chunk(count, on_gpu()(first, count), "", time.perf_counter() - started)
            except (
                Exception
            ) as error:  # the driver, the compiler and the launcher share no narrower class
                raise RunAborted(f"the GPU failed: {' '.join(str(error).split())}") from error

        return super().starter(chunk)
