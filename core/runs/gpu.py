"""Running chunks on a GPU."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from typing import Any

from ..errors import InputError, RunAborted, missing_extra_error
from .runner import Chunk
from .threads import Threads


class Gpu(Threads):
    """A `runner.Pool` in which one thread launches each chunk on the GPU and waits for it.

    A job that can run here has a method `on_gpu()`, which returns a replacement for its `run`.
    The driver, numba-cuda and cuda.core each have their own exceptions, with no common base
    class, so every exception from them is caught and reported in one line.
    """

    chunk_seconds = 0.25  # a card that also drives a screen ends a launch after two seconds
    min_chunk = 2**15  # fewer hands would take as long, and leave most of the card idle

    def __init__(self) -> None:
        try:
            from ..engine.cuda import check_gpu

            check_gpu()
        except ModuleNotFoundError:
            raise missing_extra_error("--device cuda", "cuda") from None
        except Exception as error:
            if isinstance(error, InputError) and not _is_out_of_memory(error):
                raise
            raise InputError(f"--device cuda cannot use the GPU: {_cause(error)}") from error
        super().__init__(1)

    def starter(self, task: Any) -> Callable[..., Future[Any]]:
        """Return a function that starts a chunk of the task's job and returns the future."""
        on_gpu = cache(task.job.on_gpu)

        def run_chunk(first: int, count: int) -> Chunk:
            started = time.perf_counter()
            try:
                tally = on_gpu()(first, count)
            except Exception as error:
                raise RunAborted(f"the GPU failed: {_cause(error)}") from error
            return Chunk(count, tally, None, time.perf_counter() - started)

        return super().starter(run_chunk)


def _is_out_of_memory(error: Exception) -> bool:
    # Whichever library passes the error on, its text has the driver's name for it.
    return isinstance(error, MemoryError) or "OUT_OF_MEMORY" in str(error)


def _cause(error: Exception) -> str:
    """Return what went wrong, in one line."""
    if _is_out_of_memory(error):
        return "its memory is full; close other programs that use it, or leave out --device cuda"
    return " ".join(str(error).split()) or type(error).__name__
