"""Running the same chunks on Dask workers."""

import logging
import pickle
import time
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import lru_cache
from typing import Any

from ..cache import source_digest
from ..errors import InputError, missing_extra, show
from ..version import VERSION
from .runner import Chunk

CONNECT_SECONDS = 4
WORKER_SECONDS = 10  # workers that were started with the scheduler may still be on their way
RECOUNT_SECONDS = 2


def build() -> str:
    return f"{VERSION} (build {source_digest()[:8]})"


@lru_cache(maxsize=4)
def _unpack(packed: bytes) -> Callable[[int, int], Chunk]:
    task: Callable[[int, int], Chunk] = pickle.loads(packed)
    return task


def _run_chunk(packed: bytes, wanted_build: str, first: int, count: int) -> Chunk:
    if build() != wanted_build:  # a worker may join after the check at the start
        raise InputError(f"a worker runs cardodds {build()}, and this is {wanted_build}; install the same everywhere")
    return _unpack(packed)(first, count)


class Cluster:
    chunk_seconds = 0.5

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
            from distributed.utils import silence_logging_cmgr
        except ImportError:
            raise missing_extra("--scheduler", "cluster") from None
        self._address, self._threads, self._counted = address, 1, float("-inf")
        self._tables: Any = None  # of the job in hand
        self._quiet = ExitStack()  # Dask logs a traceback for each failure that we put in one line
        self._quiet.enter_context(silence_logging_cmgr(logging.CRITICAL))
        try:
            self._client = Client(str(address), timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:  # each transport fails in its own way
            self._quiet.close()
            raise InputError(
                f"cannot reach a Dask scheduler at {show(address)} ({show(error)}); start one with `dask scheduler`"
            ) from None
        try:
            self._check_workers()
        except BaseException:
            self.close()
            raise

    def _check_workers(self) -> None:
        def installed_build() -> str:  # a local function travels whole, so it runs where cardodds is missing
            try:
                from cardodds.runs.cluster import build
            except ImportError:
                return "(not installed)"
            return build()

        try:
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise InputError(f"the scheduler has no workers; start one with `dask worker {self._address}`") from None
        for worker, theirs in self._client.run(installed_build, on_error="ignore").items():
            if theirs != build():
                raise InputError(
                    f"worker {worker} runs cardodds {theirs}, and this is version {build()}; install one everywhere"
                )

    def capacity(self) -> int:
        if time.monotonic() > self._counted + RECOUNT_SECONDS:
            with suppress(OSError):
                self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
            if not self._threads:
                logging.getLogger("cardodds").warning("The scheduler has no workers left; waiting for one to join.")
        return 3 * max(self._threads, 1)

    def starter(self, task: Callable[[int, int], Chunk]) -> Callable[[int, int], Any]:
        if self._tables is not None:
            self._tables.release()
        # The tables are a task's result, not scattered data, so the scheduler can make them again for a new worker.
        self._tables = self._client.submit(zlib.decompress, zlib.compress(pickle.dumps(task), 1), pure=False)
        return lambda first, count: self._client.submit(
            _run_chunk, self._tables, build(), first, count, pure=False, priority=-first
        )

    def result(self, future: Any, timeout: float) -> Any:
        try:
            chunk = future.result(timeout)
        except (TimeoutError, InputError):
            if self._client.status == "running":
                self.capacity()  # notices if the last worker has gone
                raise
            cause = "the connection was lost"
        except Exception as error:
            cause = f"{type(error).__name__}: {show(error)}"
        else:
            future.release()  # a timeout leaves the future in a reference cycle, where it would keep its task alive
            return chunk
        raise InputError(
            f"the cluster at {self._address} failed ({cause}); with --checkpoint, the same command resumes"
        )

    def close(self) -> None:
        with self._quiet, suppress(Exception):  # the scheduler may be gone
            self._client.close(timeout=0.5)
