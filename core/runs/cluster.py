"""Running the same chunks on Dask workers.

Once connected, every wait for the scheduler happens on the client's own thread, so a frozen one cannot hold up Ctrl-C.
"""

import asyncio
import logging
import pickle
import zlib
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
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
SILENT_SECONDS = 10  # before a scheduler that does not answer is mentioned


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
        self._address, self._threads = address, 1
        self._watching: Future[None] = Future()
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
        self._watching = self._in_background(self._watch())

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

    def _in_background(self, work: Coroutine[Any, Any, Any]) -> Future[Any]:
        return asyncio.run_coroutine_threadsafe(work, self._client.loop.asyncio_loop)

    async def _watch(self) -> None:
        warn = logging.getLogger("cardodds").warning
        while True:
            try:
                self._threads = sum((await asyncio.wait_for(self._client.nthreads(), SILENT_SECONDS)).values())
                if not self._threads:
                    warn("The scheduler has no workers left; waiting for one to join.")
            except TimeoutError:
                warn("The scheduler is not answering; waiting for it.")
            except OSError:
                pass  # `result` reports a lost connection
            await asyncio.sleep(RECOUNT_SECONDS)

    def capacity(self) -> int:
        return 3 * max(self._threads, 1)

    def starter(self, task: Callable[[int, int], Chunk]) -> Callable[[int, int], Future[Chunk]]:
        if self._tables is not None:
            self._tables.release()
        # The tables are a task's result, not scattered data, so the scheduler can make them again for a new worker.
        tables = self._tables = self._client.submit(zlib.decompress, zlib.compress(pickle.dumps(task), 1), pure=False)
        return lambda first, count: self._in_background(self._chunk(tables, first, count))

    async def _chunk(self, tables: Any, first: int, count: int) -> Any:
        future = self._client.submit(_run_chunk, tables, build(), first, count, pure=False, priority=-first)
        try:
            return await future
        except TimeoutError as error:  # from `result`, that would mean "not ready yet"
            raise ConnectionError(error) from None
        finally:
            future.release()  # now, and not when Python collects it: until then the scheduler keeps the task

    def result(self, future: Future[Chunk], timeout: float) -> Chunk:
        try:
            return future.result(timeout)
        except (TimeoutError, InputError):
            if self._client.status == "running":
                raise
            cause = "the connection was lost"
        except Exception as error:
            cause = f"{type(error).__name__}: {show(error)}"
        raise InputError(
            f"the cluster at {self._address} failed ({cause}); with --checkpoint, the same command resumes"
        )

    def close(self) -> None:
        with self._quiet, suppress(Exception):  # the scheduler may be gone
            self._watching.cancel()
            self._client.close(timeout=0.5)
