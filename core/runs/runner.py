"""The one loop behind every sampled command: run chunks anywhere, fold them in order."""

import time
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from ..engine.tally import Tally, merge_tallies
from ..report import Z95
from .jobs import Job, LogWriter

FIRST_PRECISION_CHECK = 10_000
MAX_CHUNK_SECONDS = 0.5  # seconds, unless the pool wants more
POLL_SECONDS = 0.1  # seconds between chances to notice Ctrl-C


class RunState(NamedTuple):
    """All that there is to know of a run in progress."""

    done: int
    tally: Tally
    spreads: Mapping[int, list[float]] = {}  # see heavy_tails.py


class Chunk(NamedTuple):
    size: int
    tally: Tally
    log: str
    seconds: float


class Pool(Protocol):
    chunk_seconds: float  # long enough to hide the cost of handing a chunk out
    min_chunk: int

    def capacity(self) -> int:
        """How many chunks to keep in flight."""

    def starter(self, task: Callable[[int, int], Chunk]) -> Callable[[int, int], Any]:
        """A function that starts `task(first, count)` and returns its future."""

    def result(self, future: Any, timeout: float) -> Any:
        """Raises TimeoutError if it is not ready in time."""


@dataclass(frozen=True)
class Task:
    job: Job
    log_writer: LogWriter | None
    log_grain: int = 1

    def __call__(self, first: int, count: int) -> Chunk:
        started = (
            time.thread_time()
        )  # not the clock: waiting for the GIL would keep the chunks of Python code tiny
        tally = self.job.run(first, count)
        log = self.log_writer(first, count) if self.log_writer else ""
        return Chunk(count, tally, log, time.thread_time() - started)


def precision_checks(most: int) -> Iterator[int]:
    """The counts at which precision is judged. These never depend on the results."""
    look = FIRST_PRECISION_CHECK
    while look <= most:
        yield look
        look += look // 4000 * 1000


def next_precision_check(count: int) -> int:
    return next(
        look for look in precision_checks(2 * max(count, FIRST_PRECISION_CHECK)) if look >= count
    )


def headline_errors(job: Job, standing: RunState) -> list[Any]:
    rows = job.rows(standing.tally, standing.done)
    return [next(value for name, value in row.items() if name.endswith("_se")) for row in rows]


def half_width(job: Job, standing: RunState) -> float:
    """The widest 95% half-width of the headline figure.

    It is never less than 3 / done: an event that rare may not have shown yet, and would leave an error of 0.
    """
    errors = headline_errors(job, standing)
    return (
        float("inf")
        if None in errors or not errors
        else max(Z95 * float(max(errors)), 3 / standing.done)
    )


def advance(
    task: Task,
    standing: RunState,
    count: int,
    precision: float | None,
    pool: Pool,
    marks: Sequence[int] = (),
) -> Generator[tuple[RunState, str], None, None]:
    """Yield the standing and any new log text after each chunk, and every PATIENCE while waiting.

    Chunks grow until they take the pool's time. Their size cannot change the result, as tallies add exactly.
    A chunk ends at each of `marks`.
    """

    def finished() -> bool:
        at_look = precision is not None and standing.done == next_precision_check(standing.done)
        return standing.done >= count or (
            at_look and half_width(task.job, standing) <= (precision or 0)
        )

    start, stops = (
        pool.starter(task),
        sorted({count, *marks, *(precision_checks(count) if precision else ())}),
    )
    flying: deque[Any] = deque()
    least = task.log_grain if task.log_writer else max(task.job.grain, pool.min_chunk)
    handed_out, size, quickest = standing.done, least, MAX_CHUNK_SECONDS
    capacity = 1  # the first chunk goes alone: it may compile, and it shows how long a hand takes
    try:
        while not finished():
            while handed_out < count and len(flying) < capacity:
                last_ones = max(
                    size // 16, least, (count - handed_out) // capacity
                )  # so that all end together
                end = min(handed_out + min(size, last_ones), stops[bisect_right(stops, handed_out)])
                flying.append(start(handed_out, end - handed_out))
                handed_out = end
            try:
                chunk: Chunk = pool.result(flying[0], POLL_SECONDS)
            except TimeoutError:
                yield standing, ""
                continue
            flying.popleft()
            standing = RunState(
                standing.done + chunk.size, merge_tallies(standing.tally, chunk.tally)
            )
            quickest = min(
                quickest, chunk.seconds
            )  # it may be all overhead, as with hundreds of line-ups
            aim = max(pool.chunk_seconds, min(8 * quickest, MAX_CHUNK_SECONDS))
            fitting = int(chunk.size * aim / max(chunk.seconds, 1e-6))
            size = max(least, min(fitting, 8 * chunk.size))
            capacity = pool.capacity()
            yield standing, chunk.log
    finally:
        for future in flying:
            future.cancel()
