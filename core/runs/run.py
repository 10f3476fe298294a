"""`Run`: what a command works with, such as its seed, its threads and its checkpoint."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

from ..errors import InputError, RunAborted
from ..files import check_writable, exclusive_lock, is_stream, partial_name
from ..inputs.validators import MAX_COUNT
from ..report import Progress, Report, Row
from . import heavy_tails
from .checkpoint import Checkpoint
from .jobs import Job, LogConsumer, LogOutput, LogProgress
from .runner import (
    FIRST_PRECISION_CHECK,
    Pool,
    RunState,
    Task,
    advance,
    awaited,
    half_width,
    next_precision_check,
)
from .signals import deferred_signals
from .threads import Threads

if TYPE_CHECKING:
    from ..engine.numba_ext.side_by_side import KernelCall

T = TypeVar("T")
R = TypeVar("R")

OUTDATED = "These figures are the checkpoint's, and come from an earlier edition of {}."


class _JobResult(NamedTuple):
    """How far a job got, and the Ctrl-C or RunAborted that stopped it, if any."""

    state: RunState
    stopped_by: BaseException | None


@dataclass(frozen=True)
class Run:
    """The resources of a running command. `open_run` makes one.

    `threads` are always local, and do the exact work. `pool` plays the sampled hands, and is
    the same threads, a cluster or a GPU.
    """

    report: Report
    seed: int
    precision: float | None
    threads: Threads
    pool: Pool
    checkpoint: Checkpoint
    on_progress: Progress
    bom: bool = False  # whether a CSV log starts with a byte-order mark
    in_sweep: bool = False  # whether the command is a cell of a batch
    editions: dict[str, str] = field(default_factory=dict)  # see `Work.identity`
    key: str = "run"  # this job's name in the checkpoint
    span: tuple[float, float] = (0.0, 1.0)  # this job's start and length on the progress bar
    # For each unit, such as "hands": how many were played, and in how many seconds.
    throughput: dict[str, tuple[int, float]] = field(default_factory=dict)
    # Errors that leave the rows valid. The first is raised after the rows are delivered.
    failures: list[InputError] = field(default_factory=list)

    def subrun(self, index: int, parts: int) -> Self:
        """Return the run for job `index` of `parts`, with its own checkpoint key and span."""
        start, length = self.span
        span = (start + length * index / parts, length / parts)
        subrun = replace(self, key=f"{self.key}/{index}", span=span)
        subrun.progress(0)
        return subrun

    def progress(self, share: float) -> None:
        """Report the fraction of this job that is done, and save the checkpoint if it is due."""
        start, length = self.span
        self.on_progress(start + length * min(share, 1))
        self.checkpoint.save_if_due()

    def sample(
        self, job: Job, count: int, log: LogOutput | None = None, watch_tails: bool = False
    ) -> Iterator[Row]:
        """Run a job for `count` hands, or until it reaches the precision, and yield its rows.

        After Ctrl-C, this yields the rows so far and then raises it again. `watch_tails` adds a
        note if a few hands carry most of the variance; every hand must then count in every row.
        """
        resumed = self._resumed_state(job, count)
        if changed := self.checkpoint.outdated(self.key, self.editions):
            yield from self._outdated_rows(job, resumed, count, changed)
            return
        marks: list[int] = []
        if watch_tails:
            earliest_end = min(FIRST_PRECISION_CHECK, count) if self.precision else count
            marks = heavy_tails.marks(earliest_end, count)
        started = time.perf_counter()
        if log:
            state, stopped_by = self._play_logged(job, resumed, count, marks, log)
        else:
            state, stopped_by = self._play(Task(job, None), resumed, count, marks, None)
        self._add_throughput(job.unit, state.done - resumed.done, time.perf_counter() - started)
        if self.precision and not stopped_by and half_width(job, state) > self.precision:
            self.report.note(
                f"The ceiling of {count:,} {job.unit} came before a precision of "
                f"{self.precision:g}."
            )
        if watch_tails and heavy_tails.is_heavy(job, state):
            self.report.note(
                f"A few {job.unit} carry most of the variance, so the intervals may be too narrow."
            )
        yield from self._rows(job, state, is_complete=not stopped_by)
        if stopped_by:
            raise stopped_by

    def _rows(self, job: Job, state: RunState, is_complete: bool) -> list[Row]:
        self.report.meta["seed"] = self.seed
        provenance = {"seed": self.seed, "complete": is_complete}
        return [row | provenance for row in job.rows(state.tally, state.done)]

    def _add_throughput(self, unit: str, count: int, seconds: float) -> None:
        earlier_count, earlier_seconds = self.throughput.get(unit, (0, 0.0))
        self.throughput[unit] = (earlier_count + count, earlier_seconds + seconds)

    def _outdated_rows(self, job: Job, state: RunState, count: int, changed: str) -> list[Row]:
        """Return the rows of a checkpoint from another edition, which new hands may not join."""
        self.report.note(OUTDATED.format(changed))
        is_complete = state.done == count or half_width(job, state) <= (self.precision or 0)
        if not is_complete:
            message = (
                f"checkpoint {self.checkpoint.path} cannot go on from its {state.done:,} "
                f"{job.unit}, as they come from an earlier edition of {changed}. "
                "Ask for that many, or name another file"
            )
            self.failures.append(InputError(message))
        return self._rows(job, state, is_complete)

    def _resumed_state(self, job: Job, count: int) -> RunState:
        """Return the job's state from the checkpoint, after checking that it fits the job."""
        state = self.checkpoint.saved_state(self.key)
        if state.done > count:
            raise InputError(
                f"checkpoint {self.checkpoint.path} already holds {state.done:,} {job.unit}, "
                f"more than the {count:,} asked for. Ask for at least that many, or name another "
                "checkpoint file"
            )
        if state.done:
            # A fresh tally may have more entries than an earlier release saved, so only the
            # saved ones are compared.
            fresh = self.call(lambda: job.run(0, 1))
            with self.checkpoint.guard():
                if any(counts.shape != fresh[name].shape for name, counts in state.tally.items()):
                    raise ValueError(self.key)
                job.rows(state.tally, state.done)
        return state

    def _play_logged(
        self, job: Job, state: RunState, count: int, marks: list[int], log: LogOutput
    ) -> _JobResult:
        """Like `_play`, but write the log too. An unfinished log gets its partial name."""
        is_complete = False
        with ExitStack() as stack:
            consumer = stack.enter_context(log.destination.open(lambda: is_complete))
            task = Task(job, log.log_writer, log.grain)
            outcome = self._play(task, state, count, marks, consumer)
            is_complete = outcome.stopped_by is None
            try:
                with deferred_signals():
                    stack.close()
            except InputError as error:
                self.failures.append(error)
                return outcome
            except KeyboardInterrupt as interrupt:
                outcome = _JobResult(outcome.state, outcome.stopped_by or interrupt)
        path = log.destination.path
        if not is_complete and path is not None and not is_stream(path):
            logging.getLogger("cardodds").warning("The hands so far are in %s.", partial_name(path))
        return outcome

    def _play(
        self, task: Task, state: RunState, count: int, marks: list[int], log: LogConsumer | None
    ) -> _JobResult:
        """Play chunks until the job ends or is stopped. If none was finished, raise the cause."""
        steps = advance(task, state, count, self.precision, self.pool, marks)
        spreads = dict(state.spreads)
        estimate = None if self.precision else count  # of the hands in the whole run
        try:
            # Signals wait for the end of a step, so the log, the tally and the checkpoint agree.
            with deferred_signals() as deliver_signals:
                for reached, piece in steps:
                    if self.precision and reached.done == next_precision_check(reached.done):
                        needed = _count_for_precision(task.job, reached, self.precision)
                        estimate = min(needed, count)
                    if log and piece is not None:
                        log(piece, LogProgress(reached.done, max(estimate or 0, reached.done)))
                    if reached.done in marks:
                        spreads |= heavy_tails.spread(task.job, reached)
                    state = reached._replace(spreads=spreads)
                    self.checkpoint.record(self.key, state, self.editions)
                    self.progress(state.done / (estimate or count))
                    deliver_signals()
        except (KeyboardInterrupt, RunAborted) as stop:
            if not state.done:
                raise
            return _JobResult(state, stop)
        finally:
            steps.close()
        return _JobResult(state, None)

    def map(self, function: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
        """Yield `function(item)` for each item in order, computed on the local threads."""
        start = self.threads.starter(function)
        in_flight: deque[Future[R]] = deque()
        for done in range(len(items)):
            while len(in_flight) < min(self.threads.capacity(), len(items) - done):
                in_flight.append(start(items[done + len(in_flight)]))
            yield self._wait(in_flight.popleft(), done / len(items))

    def call(self, function: Callable[[], R], share_done: float = 0.0) -> R:
        """Call a function on a worker thread, so that Ctrl-C need not wait while it compiles."""
        future: Future[R] = self.threads.starter(function)()
        return self._wait(future, share_done)

    def compile(self, calls: Callable[[], Sequence["KernelCall"]]) -> None:
        """Compile some kernels ahead of their use, if a second core can share that work."""
        from ..engine.numba_ext.side_by_side import compile_side_by_side  # it imports numba

        if self.pool is self.threads and self.threads.count > 1:
            self.call(lambda: compile_side_by_side(calls()))

    def _wait(self, future: Future[R], share_done: float) -> R:
        self.progress(share_done)
        return awaited(future, lambda: self.progress(share_done))


def _count_for_precision(job: Job, state: RunState, precision: float) -> int:
    """Estimate the count at which the job will reach the precision."""
    width = half_width(job, state)
    # An interval narrows with the root of the count, but the rule of three with the count itself.
    power = 1 if width == 3 / state.done else 2
    needed = state.done * (width / precision) ** power
    return next_precision_check(int(min(needed, MAX_COUNT)))


@contextmanager
def open_run(report: Report, identity: dict[str, Any], options: dict[str, Any]) -> Iterator[Run]:
    """Yield a `Run` for the options, and afterwards save its checkpoint and close its pools.

    `identity` is what an existing checkpoint must match.
    """
    with ExitStack() as stack:
        path = options.get("checkpoint")
        if path is not None:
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
        precision = options.get("precision")
        if precision:
            report.meta["options"]["precision"] = precision
        yield Run(
            report,
            checkpoint.seed,
            precision,
            threads,
            pool,
            checkpoint,
            on_progress=options.get("progress", lambda share: None),
            bom="bom" in options,
        )
