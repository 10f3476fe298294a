"""What a command has to work with while it runs: a seed, threads, a cluster or a GPU, a checkpoint, progress."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, BinaryIO, NamedTuple, Self, TypeVar

from ..errors import InputError, RunAborted
from ..files import FilePath, atomic_write, check_writable, exclusive_lock, is_stream
from ..inputs.validators import MAX_COUNT
from ..report import Progress, Report, Row
from . import heavy_tails
from .checkpoint import Checkpoint
from .jobs import Job, LogWriter
from .runner import (
    FIRST_PRECISION_CHECK,
    POLL_SECONDS,
    Pool,
    RunState,
    Task,
    advance,
    half_width,
    next_precision_check,
)
from .signals import deferred_signals
from .threads import Threads

T = TypeVar("T")
R = TypeVar("R")

OUTDATED = "These figures are the checkpoint's, and come from an earlier edition of {}."


class LogOutput(NamedTuple):
    path: FilePath
    header: str
    log_writer: LogWriter
    grain: int = 1  # the fewest to log at a time


@dataclass(frozen=True)
class Run:
    report: Report
    seed: int
    precision: float | None
    threads: Threads
    pool: Pool
    checkpoint: Checkpoint
    on_progress: Progress
    bom: bool = False  # a CSV log starts with a byte-order mark
    in_sweep: bool = False
    editions: dict[str, str] = field(default_factory=dict)  # see Work
    key: str = "run"  # this part's name in the checkpoint
    span: tuple[float, float] = (0.0, 1.0)  # this part's start and length on the progress bar
    throughput: dict[str, tuple[int, float]] = field(
        default_factory=dict
    )  # by unit: how many, and in how many seconds
    failures: list[InputError] = field(
        default_factory=list
    )  # those that spare the rows, to be raised after them

    def subrun(self, index: int, parts: int) -> Self:
        """The run for one of several jobs."""
        start, length = self.span
        part = replace(
            self, key=f"{self.key}/{index}", span=(start + length * index / parts, length / parts)
        )
        part.progress(0)
        return part

    def progress(self, share: float) -> None:
        self.on_progress(self.span[0] + self.span[1] * min(share, 1))
        self.checkpoint.save_if_due()

    def sample(
        self, job: Job, count: int, log: LogOutput | None = None, watch_tails: bool = False
    ) -> Iterator[Row]:
        """Run a job and yield its rows. After Ctrl-C, yield the rows so far and then raise it again.

        `watch_tails` adds a note if a few hands carry most of the variance. Every hand must count in every row.
        """
        standing = self._resumed(job, count)
        if changed := self.checkpoint.outdated(self.key, self.editions):
            yield from self._held(job, standing, count, changed)
            return
        resumed, started = standing.done, time.perf_counter()
        marks = (
            heavy_tails.marks(min(FIRST_PRECISION_CHECK, count) if self.precision else count, count)
            if watch_tails
            else []
        )
        with ExitStack() as stack:
            file = None
            if log:
                stack.enter_context(exclusive_lock(log.path))
                file = stack.enter_context(atomic_write(log.path))
                file.write(log.header.encode("utf-8-sig" if self.bom and log.header else "utf-8"))
            standing, stopped = self._run(
                Task(job, log.log_writer, log.grain) if log else Task(job, None),
                standing,
                count,
                marks,
                file,
            )
            if stopped and not standing.done:
                raise stopped
            try:
                stack.close()
            except InputError as error:
                self.failures.append(error)
        so_far, seconds = self.throughput.get(job.unit, (0, 0.0))
        self.throughput[job.unit] = (
            so_far + standing.done - resumed,
            seconds + time.perf_counter() - started,
        )
        self.report.meta["seed"] = self.seed
        if self.precision and not stopped and half_width(job, standing) > self.precision:
            self.report.note(
                f"The ceiling of {count:,} {job.unit} came before a precision of {self.precision:g}."
            )
        if watch_tails and heavy_tails.is_heavy(job, standing):
            self.report.note(
                f"A few {job.unit} carry most of the variance, so the intervals may be too narrow."
            )
        for row in job.rows(standing.tally, standing.done):
            yield {**row, "seed": self.seed, "complete": not stopped}
        if stopped:
            raise stopped

    def _held(self, job: Job, standing: RunState, count: int, changed: str) -> list[Row]:
        """The rows of a tally that new hands may not join."""
        self.report.meta["seed"] = self.seed
        self.report.note(OUTDATED.format(changed))
        is_complete = standing.done == count or half_width(job, standing) <= (self.precision or 0)
        if not is_complete:
            self.failures.append(
                InputError(
                    f"checkpoint {self.checkpoint.path} cannot go on from its {standing.done:,} {job.unit}, "
                    f"as they come from an earlier edition of {changed}. Ask for that many, or name another file"
                )
            )
        return [
            {**row, "seed": self.seed, "complete": is_complete}
            for row in job.rows(standing.tally, standing.done)
        ]

    def _resumed(self, job: Job, count: int) -> RunState:
        standing = self.checkpoint.saved_state(self.key)
        if standing.done > count:
            raise InputError(
                f"checkpoint {self.checkpoint.path} already holds {standing.done:,} {job.unit}, more than the "
                f"{count:,} asked for. Ask for at least that many, or name another checkpoint file"
            )
        if standing.done:
            fresh = self.call(
                lambda: job.run(0, 1)
            )  # it may have tallies that an earlier release did not keep
            with self.checkpoint.guard():
                if any(
                    counts.shape != fresh[name].shape for name, counts in standing.tally.items()
                ):
                    raise ValueError(self.key)
                job.rows(standing.tally, standing.done)
        return standing

    def _run(
        self, task: Task, standing: RunState, count: int, marks: list[int], log: BinaryIO | None
    ) -> tuple[RunState, BaseException | None]:
        steps, spreads = (
            advance(task, standing, count, self.precision, self.pool, marks),
            dict(standing.spreads),
        )
        expected = MAX_COUNT if self.precision else count
        try:
            with deferred_signals() as deliver_signals:
                for reached, text in steps:
                    if log:
                        log.write(text.encode())
                    if reached.done in marks:
                        spreads |= heavy_tails.spread(task.job, reached)
                    standing = reached._replace(spreads=spreads)
                    self.checkpoint.record(self.key, standing, self.editions)
                    if self.precision and standing.done == next_precision_check(standing.done):
                        needed = (
                            standing.done * (half_width(task.job, standing) / self.precision) ** 2
                        )
                        expected = next_precision_check(int(min(needed, MAX_COUNT)))
                    self.progress(standing.done / min(expected, count))
                    deliver_signals()
        except (KeyboardInterrupt, RunAborted) as stopped:
            return standing, stopped
        finally:
            steps.close()
        return standing, None

    def map(self, function: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
        """Exact work, spread over the local threads, with the results in order."""
        start = self.threads.starter(function)
        flying: deque[Future[R]] = deque()
        for done in range(len(items)):
            while len(flying) < min(self.threads.capacity(), len(items) - done):
                flying.append(start(items[done + len(flying)]))
            yield self._wait(flying.popleft(), done / len(items))

    def call(self, function: Callable[[], R], share_done: float = 0.0) -> R:
        """Run something that may compile, without keeping Ctrl-C waiting."""
        future: Future[R] = self.threads.starter(function)()
        return self._wait(future, share_done)

    def _wait(self, future: Future[R], share_done: float) -> R:
        while True:
            self.progress(share_done)
            try:
                return future.result(POLL_SECONDS)
            except TimeoutError:
                continue


@contextmanager
def open_run(report: Report, identity: dict[str, Any], options: dict[str, Any]) -> Iterator[Run]:
    with ExitStack() as stack:
        if (path := options.get("checkpoint")) is not None:
            check_writable(path)
            if is_stream(path):
                raise InputError(
                    f"the checkpoint {path} must be an ordinary file, as it is read back"
                )
            stack.enter_context(exclusive_lock(path))
        threads = stack.enter_context(closing(Threads(options.get("threads"))))
        pool: Pool = threads
        if "scheduler" in options:
            from .cluster import Cluster

            pool = stack.enter_context(closing(Cluster(options["scheduler"])))
        if "device" in options:
            from .gpu import Gpu

            pool = stack.enter_context(closing(Gpu()))
        checkpoint = Checkpoint(path, identity, options.get("seed"))
        stack.callback(checkpoint.save)
        progress = options.get("progress", lambda share: None)
        precision, bom = options.get("precision"), "bom" in options
        run = Run(
            report,
            checkpoint.seed,
            precision,
            threads,
            pool,
            checkpoint,
            on_progress=progress,
            bom=bom,
        )
        if run.precision:
            report.meta["options"]["precision"] = run.precision
        yield run
