"""The loop behind every sampled command: run chunks of hands anywhere, and merge them in order.

Tallies are integers and add exactly, so neither the size of the chunks nor where they run can
change a result.
"""

import time
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar

from ..engine.tally import Tally, merge_tallies
from ..report import Z95
from .jobs import Job, LogPiece, LogWriter

R = TypeVar("R")

FIRST_PRECISION_CHECK = 10_000  # hands
MAX_CHUNK_SECONDS = 0.5  # unless the pool asks for more
MAX_LOG_BYTES = 2**23  # in a chunk, so that the chunks in flight take little memory
POLL_SECONDS = 0.1  # between chances to notice Ctrl-C

_MAX_GROWTH = 8  # a chunk is at most this many times the size of the last finished one
_OVERHEAD_RATIO = 8  # a chunk should take this many times its fixed cost
_MAX_SHRINKAGE = 16  # the last chunks of a run are at most this many times smaller


class RunState(NamedTuple):
    """The whole state of a job in progress: the tally of its first `done` hands."""

    done: int
    tally: Tally
    spreads: Mapping[int, list[float]] = {}  # see heavy_tails.py


class Chunk(NamedTuple):
    """The result of `size` consecutive hands, any log of them, and the time that they took."""

    size: int
    tally: Tally
    log: LogPiece | None
    seconds: float


class Pool(Protocol):
    """Where chunks run: local threads, a cluster or a GPU."""

    chunk_seconds: float  # long enough to hide the cost of handing a chunk out
    min_chunk: int  # hands

    def capacity(self) -> int:
        """Return how many chunks to keep in flight."""

    def starter(self, task: Callable[[int, int], Chunk]) -> Callable[[int, int], Any]:
        """Return a function that starts `task(first, count)` and returns its future."""

    def result(self, future: Any, timeout: float) -> Any:
        """Return the future's `Chunk`, or raise TimeoutError after `timeout` seconds."""


@dataclass(frozen=True)
class Task:
    """What a worker calls to play, log and time one chunk of a job."""

    job: Job
    log_writer: LogWriter | None
    log_grain: int = 1  # replaces the job's grain when there is a log

    def __call__(self, first: int, count: int) -> Chunk:
        """Play `count` hands from the number `first`, and return their tally, log and time."""
        # Wall time would include waiting for the GIL, and keep the chunks of Python code tiny.
        started = time.thread_time()
        log = None
        if self.log_writer:
            tally, log = self.log_writer(first, count)
        else:
            tally = self.job.run(first, count)
        return Chunk(count, tally, log, time.thread_time() - started)


def precision_checks(max_count: int) -> Iterator[int]:
    """Yield the counts at which precision is checked: whole thousands, about a quarter apart.

    They never depend on the results or on the chunks, so a seed always stops at the same count.
    """
    count = FIRST_PRECISION_CHECK
    while count <= max_count:
        yield count
        count += count // 4000 * 1000


def next_precision_check(count: int) -> int:
    """Return the first count, at or after this one, at which precision is checked."""
    checks = precision_checks(2 * max(count, FIRST_PRECISION_CHECK))
    return next(check for check in checks if check >= count)


def headline_errors(job: Job, state: RunState) -> list[Any]:
    """Return the standard error of each row's headline figure, or None where it has none yet.

    Where a row gives that figure a wider `NAME_margin`, return the error that the margin implies.
    """
    errors = []
    for row in job.rows(state.tally, state.done):
        figure = next(name for name in row if name.endswith("_se")).removesuffix("_se")
        margin = row.get(f"{figure}_margin")
        errors.append(margin / Z95 if margin else row[f"{figure}_se"])
    return errors


def half_width(job: Job, state: RunState) -> float:
    """Return half the width of the widest 95% confidence interval of a headline figure.

    It is never less than 3 / done (the rule of three): an event that rare may not have occurred
    yet, and would leave a standard error of 0.
    """
    errors = headline_errors(job, state)
    if not errors or None in errors:
        return float("inf")
    return max(Z95 * float(max(errors)), 3 / state.done)


class _ChunkSizer:
    """Grows chunks from the smallest size until they take as long as the pool wants."""

    def __init__(self, task: Task, pool: Pool) -> None:
        self._pool_seconds = pool.chunk_seconds
        self._min_size = task.log_grain if task.log_writer else max(task.job.grain, pool.min_chunk)
        self._size = self._min_size
        # The quickest chunk so far, which may be all fixed cost, as with hundreds of line-ups.
        self._overhead_seconds = MAX_CHUNK_SECONDS

    def next_size(self, remaining: int, capacity: int) -> int:
        """Return the size of the next chunk. The last ones shrink, so that all end together."""
        even_share = max(remaining // capacity, self._size // _MAX_SHRINKAGE, self._min_size)
        return min(self._size, even_share)

    def update(self, chunk: Chunk) -> None:
        """Learn from the time that a chunk took."""
        self._overhead_seconds = min(self._overhead_seconds, chunk.seconds)
        hiding_overhead = min(_OVERHEAD_RATIO * self._overhead_seconds, MAX_CHUNK_SECONDS)
        target_seconds = max(self._pool_seconds, hiding_overhead)
        target_size = int(chunk.size * target_seconds / max(chunk.seconds, 1e-6))
        if chunk.log is not None:
            target_size = min(target_size, chunk.size * MAX_LOG_BYTES // chunk.log.nbytes)
        self._size = max(self._min_size, min(target_size, _MAX_GROWTH * chunk.size))


def _is_finished(job: Job, state: RunState, count: int, precision: float | None) -> bool:
    if state.done >= count:
        return True
    if precision is None or state.done != next_precision_check(state.done):
        return False
    return half_width(job, state) <= precision


def advance(
    task: Task,
    state: RunState,
    count: int,
    precision: float | None,
    pool: Pool,
    marks: Sequence[int] = (),
) -> Generator[tuple[RunState, LogPiece | None], None, None]:
    """Run a task from `state` until it has `count` hands or reaches the precision.

    This yields the state and any new piece of log after each chunk, and also every POLL_SECONDS
    while it waits. A chunk ends at each of the counts in `marks`.
    """
    start = pool.starter(task)
    checks = precision_checks(count) if precision else ()
    boundaries = sorted({count, *marks, *checks})
    sizer = _ChunkSizer(task, pool)
    in_flight: deque[Any] = deque()
    handed_out = state.done
    capacity = 1  # the first chunk goes alone: it may compile, and it shows how long a hand takes
    try:
        while not _is_finished(task.job, state, count, precision):
            while handed_out < count and len(in_flight) < capacity:
                boundary = boundaries[bisect_right(boundaries, handed_out)]
                size = min(sizer.next_size(count - handed_out, capacity), boundary - handed_out)
                in_flight.append(start(handed_out, size))
                handed_out += size
            try:
                chunk: Chunk = pool.result(in_flight[0], POLL_SECONDS)
            except TimeoutError:
                yield state, None
                continue
            in_flight.popleft()
            state = RunState(state.done + chunk.size, merge_tallies(state.tally, chunk.tally))
            sizer.update(chunk)
            capacity = pool.capacity()
            yield state, chunk.log
    finally:
        for future in in_flight:
            future.cancel()


def awaited(future: Future[R], while_waiting: Callable[[], None]) -> R:
    """Return the future's result, and call `while_waiting` several times a second until then."""
    while not wait([future], POLL_SECONDS).done:
        while_waiting()
    return future.result()
