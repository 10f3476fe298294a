"""Running chunks on Dask workers.

Once the client is connected, every wait for the scheduler happens on the client's own thread,
so a frozen scheduler cannot hold up Ctrl-C.
"""

import asyncio
import logging
import pickle
import time
import warnings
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
from .threads import CHUNKS_PER_THREAD

CONNECT_SECONDS = 4
WORKER_SECONDS = 10  # workers that were started with the scheduler may still be on their way
RECOUNT_SECONDS = 2  # between requests for the list of workers
SILENT_SECONDS = 10  # before a silent scheduler is reported, or a silent worker is left out

_logger = logging.getLogger("cardodds")


def build() -> str:
    """Return this installation's version and a digest of its source.

    Workers are asked to call it by name, so it must keep its name in every release.
    """
    return f"{VERSION} (build {source_digest()[:8]})"


@lru_cache(maxsize=4)
def _unpickle(pickled_task: bytes) -> Callable[[int, int], Chunk]:
    task: Callable[[int, int], Chunk] = pickle.loads(pickled_task)
    return task


def _run_chunk(pickled_task: bytes, client_build: str, first: int, count: int) -> Chunk:
    """Run one chunk, on a worker."""
    if build() != client_build:  # a worker may join after the check at the start
        raise InputError(
            f"a worker runs cardodds {build()}, and this is {client_build}; "
            "install the same everywhere"
        )
    return _unpickle(pickled_task)(first, count)


def _check_versions(versions: dict[str, Any]) -> None:
    """Refuse another minor version of Python, and warn about another version of Dask.

    `versions` is the result of `Client.get_versions`.
    """
    ours = versions["client"]["packages"]
    our_python = _minor_version(ours["python"])
    machines = {f"worker {address}": found for address, found in versions["workers"].items()}
    machines["the scheduler"] = versions["scheduler"]
    for name, machine in machines.items():
        python = _minor_version(machine["packages"]["python"])
        if python != our_python:
            raise InputError(
                f"{name} runs Python {python}, and this is Python {our_python}; "
                "use the same version everywhere"
            )
    dask_versions = {machine["packages"]["distributed"] for machine in machines.values()}
    if dask_versions != {ours["distributed"]}:
        _logger.warning("Not all of the cluster runs Dask %s, as this does.", ours["distributed"])


def _minor_version(version: str) -> str:
    return ".".join(version.split(".")[:2])


class Cluster:
    """A `runner.Pool` on the workers of the Dask scheduler at `address`."""

    chunk_seconds = 0.5
    min_chunk = 1

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
            from distributed.utils import silence_logging_cmgr
            from distributed.versions import VersionMismatchWarning
        except ImportError:
            raise missing_extra_error("--scheduler", "cluster") from None
        self._address = address
        self._threads = 1  # on all the workers that answer
        self._compressed_task = b""  # the task that was last sent
        self._remote_task: Any = None  # Dask's future for that task, decompressed on a worker
        self._allowed_workers: list[str] | None = None  # None unless some workers are silent
        self._workers_changed = asyncio.Event()  # set, and replaced, when that list changes

        # Dask logs a traceback for each failure that we report in one line. `_check_versions`
        # replaces its table of versions, and `_submit` says why a large graph is intended.
        self._silenced = ExitStack()
        self._silenced.enter_context(silence_logging_cmgr(logging.CRITICAL))
        self._silenced.enter_context(warnings.catch_warnings())
        warnings.simplefilter("ignore", VersionMismatchWarning)
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            self._client = Client(str(address), timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:  # each transport fails in its own way
            self._silenced.close()
            raise InputError(
                f"cannot reach a Dask scheduler at {brief_repr(address)} "
                f"({brief_repr(error)}); start one with `dask scheduler`"
            ) from None
        self._watcher = self._in_background(self._watch_workers())
        try:
            self._check_workers()
        except BaseException:
            self.close()
            raise

    def _in_background(self, work: Coroutine[Any, Any, Any]) -> Future[Any]:
        """Start a coroutine on the client's thread."""
        return asyncio.run_coroutine_threadsafe(work, self._client.loop.asyncio_loop)

    def _check_workers(self) -> None:
        """Wait for a worker, and refuse a cluster with another Python or another cardodds."""
        try:
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise InputError(
                f"the scheduler has no workers; start one with `dask worker {self._address}`"
            ) from None
        if versions := self._in_background(self._versions()).result():
            _check_versions(versions)
        for worker, their_build in self._in_background(self._builds()).result().items():
            if their_build != build():
                raise InputError(
                    f"worker {worker} runs cardodds {their_build}, and this is version "
                    f"{build()}; install one everywhere"
                )

    async def _versions(self) -> Any:
        """Return what each machine has installed, or None if one of them is silent."""
        with suppress(TimeoutError, OSError):
            return await asyncio.wait_for(self._client.get_versions(), SILENT_SECONDS)
        return None

    async def _builds(self) -> dict[str, str]:
        """Return the build of cardodds on each worker that answers."""
        builds: dict[str, str] = {}

        async def ask(worker: str) -> None:
            # `build` travels by name. A local function would travel as bytecode, which crashes
            # a worker that runs another Python.
            request = self._client.run(build, workers=[worker], on_error="return")
            with suppress(TimeoutError, OSError):  # a silent worker is checked with each chunk
                answers = await asyncio.wait_for(request, SILENT_SECONDS)
                if isinstance(answers.get(worker), str):
                    builds[worker] = answers[worker]
                elif "ModuleNotFoundError" in repr(answers):  # Dask passes on only the text
                    builds[worker] = "(not installed)"

        workers = await self._client.nthreads()
        await asyncio.gather(*map(ask, workers))
        return builds

    async def _watch_workers(self) -> None:
        """Keep track of which workers answer, until cancelled."""
        heartbeats: dict[tuple[str, float], float] = {}
        while True:
            try:
                identity = await asyncio.wait_for(self._client.scheduler.identity(), SILENT_SECONDS)
            except TimeoutError:
                _logger.warning("The scheduler is not answering; waiting for it.")
                heartbeats = {}
            except (OSError, AttributeError):
                pass  # `result` reports a lost connection
            else:
                heartbeats = self._update_workers(identity["workers"], heartbeats)
            await asyncio.sleep(RECOUNT_SECONDS)

    def _update_workers(
        self, workers: dict[str, Any], earlier: dict[tuple[str, float], float]
    ) -> dict[tuple[str, float], float]:
        """Leave out the workers whose heartbeat has stopped, and return the heartbeats.

        The result, like `earlier`, maps a worker and the scheduler's time for its last heartbeat
        to when we first saw that heartbeat. The scheduler's clock may differ from ours.
        """
        now = time.monotonic()
        heartbeats = {}
        answering = []
        for name, worker in sorted(workers.items()):
            heartbeat = (name, worker["last_seen"])
            heartbeats[heartbeat] = earlier.get(heartbeat, now)
            if now - heartbeats[heartbeat] < SILENT_SECONDS:
                answering.append(name)
            else:
                _logger.warning("Worker %s is not answering; its work goes to any others.", name)
        if earlier and not answering:
            _logger.warning("The scheduler has no workers left; waiting for one to join.")
        self._threads = sum(workers[name]["nthreads"] for name in answering)
        self._allow(answering if len(answering) < len(workers) else None)
        return heartbeats

    def _allow(self, workers: list[str] | None) -> None:
        """Use only these workers, or all if None, and resubmit everything that is in flight.

        A silent worker may hold chunks, or the only copy of the task.
        """
        if workers != self._allowed_workers:
            self._allowed_workers = workers
            self._compressed_task = b""
            self._workers_changed.set()
            self._workers_changed = asyncio.Event()

    def capacity(self) -> int:
        """Return how many chunks to keep in flight."""
        return CHUNKS_PER_THREAD * max(self._threads, 1)

    def starter(self, task: Callable[[int, int], Chunk]) -> Callable[[int, int], Future[Chunk]]:
        """Return a function that starts `task(first, count)` and returns the future."""
        compressed_task = zlib.compress(pickle.dumps(task), 1)
        return lambda first, count: self._in_background(self._chunk(compressed_task, first, count))

    def _submit(self, compressed_task: bytes, first: int, count: int) -> Any:
        """Submit a chunk, and return Dask's future. The task is sent once, not with each chunk."""
        placement = {"workers": self._allowed_workers or None, "pure": False}
        if compressed_task is not self._compressed_task:
            if self._remote_task is not None:
                self._remote_task.release()
            # The strategies' tables go into Dask's graph, however large they are. Unlike
            # scattered data, the scheduler can then make them again if their worker dies.
            self._remote_task = self._client.submit(zlib.decompress, compressed_task, **placement)
            self._compressed_task = compressed_task
        return self._client.submit(
            _run_chunk, self._remote_task, build(), first, count, priority=-first, **placement
        )

    async def _chunk(self, compressed_task: bytes, first: int, count: int) -> Any:
        """Return a chunk's result, resubmitting it whenever the allowed workers change."""
        while True:
            future = self._submit(compressed_task, first, count)
            finished = asyncio.ensure_future(future)
            changed = asyncio.ensure_future(self._workers_changed.wait())
            try:
                await asyncio.wait([finished, changed], return_when=asyncio.FIRST_COMPLETED)
                if finished.done():
                    return finished.result()
            except TimeoutError as error:  # from `result`, that would mean "not ready yet"
                raise ConnectionError(error) from None
            finally:
                finished.cancel()
                changed.cancel()
                # Otherwise the scheduler would keep the task until Python collects the future.
                future.release()

    def result(self, future: Future[Chunk], timeout: float) -> Chunk:
        """Return the chunk. Raise TimeoutError if it is not ready, or RunAborted on a failure."""
        try:
            return future.result(timeout)
        except (TimeoutError, InputError):
            if self._client.status == "running":
                raise
            cause = "the connection was lost"
        except Exception as error:
            cause = f"{type(error).__name__}: {brief_repr(error)}"
        raise RunAborted(
            f"the cluster at {self._address} failed ({cause}); "
            "with --checkpoint, the same command resumes"
        )

    def close(self) -> None:
        """Disconnect, without waiting long for a scheduler that may be gone."""
        with self._silenced, suppress(Exception):
            self._watcher.cancel()
            self._client.close(timeout=0.5)
