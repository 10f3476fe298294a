"""Running the same chunks on Dask workers.

Once connected, every wait for the scheduler happens on the client's own thread, so a frozen one cannot hold up Ctrl-C.
"""

import asyncio
import logging
import pickle
import time
import zlib
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from functools import lru_cache
from typing import Any

from ..cache import source_digest
from ..errors import InputError, RunAborted, brief_repr, missing_extra_error
from ..version import VERSION
from .runner import Chunk

CONNECT_SECONDS = 4
WORKER_SECONDS = 10  # workers that were started with the scheduler may still be on their way
RECOUNT_SECONDS = 2
SILENT_SECONDS = 10  # before a scheduler that does not answer is mentioned, or a worker is left out


def build() -> str:
    return f"{VERSION} (build {source_digest()[:8]})"


@lru_cache(maxsize=4)
def _unpack(packed: bytes) -> Callable[[int, int], Chunk]:
    task: Callable[[int, int], Chunk] = pickle.loads(packed)
    return task


def _run_chunk(packed: bytes, wanted_build: str, first: int, count: int) -> Chunk:
    if build() != wanted_build:  # a worker may join after the check at the start
        raise InputError(
            f"a worker runs cardodds {build()}, and this is {wanted_build}; install the same everywhere"
        )
    return _unpack(packed)(first, count)


class Cluster:
    chunk_seconds, min_chunk = 0.5, 1

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
            from distributed.utils import silence_logging_cmgr
        except ImportError:
            raise missing_extra_error("--scheduler", "cluster") from None
        self._address, self._threads = address, 1
        self._tables: Any = None  # of the job in hand
        self._packed = b""  # what they were made from
        self._only: list[str] | None = None  # the workers to use, while some are silent
        self._changed = asyncio.Event()  # set, and replaced, when that changes
        self._quiet = ExitStack()  # Dask logs a traceback for each failure that we put in one line
        self._quiet.enter_context(silence_logging_cmgr(logging.CRITICAL))
        try:
            self._client = Client(str(address), timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:  # each transport fails in its own way
            self._quiet.close()
            raise InputError(
                f"cannot reach a Dask scheduler at {brief_repr(address)} "
                f"({brief_repr(error)}); start one with `dask scheduler`"
            ) from None
        self._watching = self._in_background(self._watch())
        try:
            self._check_workers()
        except BaseException:
            self.close()
            raise

    def _check_workers(self) -> None:
        def installed_build() -> (
            str
        ):  # a local function travels whole, so it runs where cardodds is missing
            try:
                from cardodds.runs.cluster import build
            except ImportError:
                return "(not installed)"
            return build()

        async def builds() -> dict[str, str]:
            async def ask(worker: str) -> None:
                with suppress(
                    TimeoutError, OSError
                ):  # a silent worker is checked with its first chunk
                    asking = self._client.run(installed_build, workers=[worker], on_error="ignore")
                    found.update(await asyncio.wait_for(asking, SILENT_SECONDS))

            found: dict[str, str] = {}
            await asyncio.gather(*map(ask, await self._client.nthreads()))
            return found

        try:
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise InputError(
                f"the scheduler has no workers; start one with `dask worker {self._address}`"
            ) from None
        for worker, theirs in self._in_background(builds()).result().items():
            if theirs != build():
                raise InputError(
                    f"worker {worker} runs cardodds {theirs}, and this is version {build()}; install one everywhere"
                )

    def _in_background(self, work: Coroutine[Any, Any, Any]) -> Future[Any]:
        return asyncio.run_coroutine_threadsafe(work, self._client.loop.asyncio_loop)

    async def _watch(self) -> None:
        warn = logging.getLogger("cardodds").warning
        heard: dict[
            tuple[str, float], float
        ] = {}  # when, by our clock, each worker's last heartbeat was news
        while True:
            try:
                workers = (
                    await asyncio.wait_for(self._client.scheduler.identity(), SILENT_SECONDS)
                )["workers"]
            except TimeoutError:
                warn("The scheduler is not answering; waiting for it.")
                heard = {}
            except (OSError, AttributeError):
                pass  # `result` reports a lost connection
            else:
                now, beats = (
                    time.monotonic(),
                    [(name, each["last_seen"]) for name, each in workers.items()],
                )
                had_any, heard = bool(heard), {beat: heard.get(beat, now) for beat in beats}
                answering = sorted(
                    name for (name, _), when in heard.items() if now - when < SILENT_SECONDS
                )
                for name in workers.keys() - answering:
                    warn(f"Worker {name} is not answering; its work goes to any others.")
                if had_any and not answering:
                    warn("The scheduler has no workers left; waiting for one to join.")
                self._threads = sum(workers[name]["nthreads"] for name in answering)
                self._use(answering if len(answering) < len(workers) else None)
            await asyncio.sleep(RECOUNT_SECONDS)

    def _use(self, only: list[str] | None) -> None:
        """Hand out again all that is in flight: a silent worker may hold chunks, or the only copy of the tables."""
        if only != self._only:
            self._only, self._packed = only, b""
            self._changed.set()
            self._changed = asyncio.Event()

    def capacity(self) -> int:
        return 3 * max(self._threads, 1)

    def starter(self, task: Callable[[int, int], Chunk]) -> Callable[[int, int], Future[Chunk]]:
        packed = zlib.compress(pickle.dumps(task), 1)
        return lambda first, count: self._in_background(self._chunk(packed, first, count))

    def _submit(self, packed: bytes, first: int, count: int) -> Any:
        where = {"workers": self._only or None, "pure": False}
        if packed is not self._packed:
            if self._tables is not None:
                self._tables.release()
            # They are a task's result, not scattered data, so the scheduler can make them again for a new worker.
            self._tables, self._packed = (
                self._client.submit(zlib.decompress, packed, **where),
                packed,
            )
        return self._client.submit(
            _run_chunk, self._tables, build(), first, count, priority=-first, **where
        )

    async def _chunk(self, packed: bytes, first: int, count: int) -> Any:
        while True:
            future = self._submit(packed, first, count)
            done, changed = (
                asyncio.ensure_future(future),
                asyncio.ensure_future(self._changed.wait()),
            )
            try:
                await asyncio.wait([done, changed], return_when=asyncio.FIRST_COMPLETED)
                if done.done():
                    return done.result()
            except TimeoutError as error:  # from `result`, that would mean "not ready yet"
                raise ConnectionError(error) from None
            finally:
                done.cancel()
                changed.cancel()
                future.release()  # now, and not when Python collects it: until then the scheduler keeps the task

    def result(self, future: Future[Chunk], timeout: float) -> Chunk:
        try:
            return future.result(timeout)
        except (TimeoutError, InputError):
            if self._client.status == "running":
                raise
            cause = "the connection was lost"
        except Exception as error:
            cause = f"{type(error).__name__}: {brief_repr(error)}"
        raise RunAborted(
            f"the cluster at {self._address} failed ({cause}); with --checkpoint, the same command resumes"
        )

    def close(self) -> None:
        with self._quiet, suppress(Exception):  # the scheduler may be gone
            self._watching.cancel()
            self._client.close(timeout=0.5)
