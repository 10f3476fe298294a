"""What a command has to work with while it runs: a seed, threads or a cluster, a checkpoint, progress."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, BinaryIO, NamedTuple, Self, TypeVar

from ..errors import InputError
from ..files import FilePath, replacing
from ..inputs.values import LARGEST_COUNT
from ..report import Progress, Report, Row
from .checkpoint import Checkpoint
from .jobs import Job, Narrator
from .runner import PATIENCE, Pool, Standing, Task, advance, half_width, next_look
from .signals import deferred_signals
from .threads import Threads

T = TypeVar("T")
R = TypeVar("R")


class Log(NamedTuple):
    path: FilePath
    header: str
    narrator: Narrator


@dataclass(frozen=True)
class Run:
    report: Report
    seed: int
    precision: float | None
    threads: Threads
    pool: Pool
    checkpoint: Checkpoint
    on_progress: Progress
    key: str = "run"  # this part's name in the checkpoint
    span: tuple[float, float] = (0.0, 1.0)  # this part's start and length on the progress bar
    played: dict[str, tuple[int, float]] = field(default_factory=dict)  # by unit: how many, and in how many seconds

    def part(self, index: int, parts: int) -> Self:
        """The run for one of several jobs."""
        start, length = self.span
        part = replace(self, key=f"{self.key}/{index}", span=(start + length * index / parts, length / parts))
        part.progress(0)
        return part

    def progress(self, share: float) -> None:
        self.on_progress(self.span[0] + self.span[1] * min(share, 1))
        self.checkpoint.save_if_due()

    def sample(self, job: Job, count: int, log: Log | None = None) -> Iterator[Row]:
        """Run a job and yield its rows. After Ctrl-C, yield the rows so far and then raise it again."""
        standing = self.checkpoint.standing(self.key)
        if standing.done > count:
            raise InputError(
                f"checkpoint {self.checkpoint.path} already holds {standing.done:,} {job.unit}, more than the "
                f"{count:,} asked for. Ask for at least that many, or name another checkpoint file"
            )
        if standing.done:
            shapes = {name: counts.shape for name, counts in self.call(lambda: job.run(0, 1)).items()}
            with self.checkpoint.guard():
                if shapes != {name: counts.shape for name, counts in standing.tally.items()}:
                    raise ValueError(self.key)
                job.rows(standing.tally, standing.done)
        resumed, stopped, started = standing.done, None, time.perf_counter()
        with ExitStack() as stack:
            file = stack.enter_context(replacing(log.path)) if log else None
            if log and file:
                file.write(log.header.encode())
            standing, stopped = self._run(Task(job, log.narrator if log else None), standing, count, file)
            if stopped and not standing.done:
                raise stopped
        so_far, seconds = self.played.get(job.unit, (0, 0.0))
        self.played[job.unit] = (so_far + standing.done - resumed, seconds + time.perf_counter() - started)
        self.report.meta["seed"] = self.seed
        if self.precision and not stopped and half_width(job, standing) > self.precision:
            self.report.note(f"The ceiling of {count:,} {job.unit} came before a precision of {self.precision:g}.")
        for row in job.rows(standing.tally, standing.done):
            yield {**row, "seed": self.seed, "complete": not stopped}
        if stopped:
            raise stopped

    def _run(
        self, task: Task, standing: Standing, count: int, log: BinaryIO | None
    ) -> tuple[Standing, KeyboardInterrupt | None]:
        steps = advance(task, standing, count, self.precision, self.pool)
        expected = LARGEST_COUNT if self.precision else count
        try:
            with deferred_signals() as deliver_signals:
                for standing, text in steps:
                    if log:
                        log.write(text.encode())
                    self.checkpoint.record(self.key, standing)
                    if self.precision and standing.done == next_look(standing.done):
                        needed = standing.done * (half_width(task.job, standing) / self.precision) ** 2
                        expected = next_look(int(min(needed, LARGEST_COUNT)))
                    self.progress(standing.done / min(expected, count))
                    deliver_signals()
        except KeyboardInterrupt as stopped:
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
                return future.result(PATIENCE)
            except TimeoutError:
                continue


@contextmanager
def open_run(report: Report, identity: dict[str, Any], options: dict[str, Any]) -> Iterator[Run]:
    with ExitStack() as stack:
        threads = stack.enter_context(closing(Threads(options.get("threads"))))
        pool: Pool = threads
        if "scheduler" in options:
            from .cluster import Cluster

            pool = stack.enter_context(closing(Cluster(options["scheduler"])))
        checkpoint = Checkpoint(options.get("checkpoint"), identity, options.get("seed"))
        stack.callback(checkpoint.save)
        progress = options.get("progress", lambda share: None)
        run = Run(report, checkpoint.seed, options.get("precision"), threads, pool, checkpoint, progress)
        if run.precision:
            report.meta["options"]["precision"] = run.precision
        yield run
