"""A command has two steps: check everything and describe the work, then do it."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import update_wrapper
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypedDict

from ..errors import InputError, RunAborted, unknown_name_error
from ..files import FilePath
from ..inputs.settings import Settings
from ..inputs.validators import SEED, Validator, integer_between, number_between, one_of_words
from ..layout import Column, Layout
from ..report import Interrupted, Progress, Report, Row, report_with_layout
from ..version import VERSION

if TYPE_CHECKING:
    from .run import Run

P = ParamSpec("P")

MAX_THREADS = 256
PRECISION = Validator("a number above 0, such as 0.01", number_between(1e-12, 1e12).convert)


class RunOptions(TypedDict, total=False):
    """The keyword arguments of every command that uses chance. `progress` is told the share done."""

    seed: int | str | None
    threads: int | str | None
    precision: float | str | None
    checkpoint: FilePath | None
    scheduler: str | None
    progress: Progress | None


def read_run_options(
    options: RunOptions, device: str = "cpu", **ruled_out: object
) -> dict[str, Any]:
    """The options that are set, with `device` if it is a GPU. That cannot be used with any flag that is `ruled_out`."""
    kinds = {"seed": SEED, "threads": integer_between(1, MAX_THREADS), "precision": PRECISION}
    for name in options:
        if name not in RunOptions.__annotations__:
            raise unknown_name_error("option", name, RunOptions.__annotations__)
    given = {name: value for name, value in options.items() if value is not None}
    read = {
        name: kinds[name].read(name, value) if name in kinds else value
        for name, value in given.items()
    }
    if one_of_words("cpu", "cuda").read("device", device) == "cpu":
        return read
    for flag, value in {"scheduler": read.get("scheduler"), **ruled_out}.items():
        if value not in (None, False):
            raise InputError(
                f"--{flag.replace('_', ' ')} needs the processor; leave it out, or --device {device}"
            )
    return read | {"device": "cuda"}


def new_report(
    command: str, layout: Layout | tuple[str | Column, ...], rules: Settings, **options: object
) -> Report:
    """An empty report. `options` are the arguments that repeat the command."""
    meta = {"command": f"{rules.game} {command}", "options": options, "rules": rules.describe()}
    layout = layout if isinstance(layout, Layout) else Layout(layout)
    return report_with_layout(layout, {**meta, "settings": rules.to_dict(), "version": VERSION})


class DirectRows:
    """A `produce` that needs no run, which spares a quick command the time to load one."""

    def __init__(self, rows: Callable[[], Iterable[Row]], in_order: bool = False) -> None:
        self.rows = rows
        self.in_order = in_order  # each row has the report's columns already, in their order

    def __call__(self, run: "Run") -> Iterable[Row]:
        return self.rows()


@dataclass
class Work:
    """`produce` makes the rows of `report`, and may add notes and details to it.

    `identity` is what decides the hands, apart from the command, the rules and the seed. A checkpoint
    must match it, but for its `editions`: they name what a release may change, and old tallies are only kept apart.
    """

    report: Report
    produce: Callable[["Run"], Iterable[Row]]
    options: dict[str, Any] = field(default_factory=dict)
    identity: dict[str, Any] = field(default_factory=dict)
    inputs: Collection[FilePath] = ()  # the files that it reads, which no output may replace
    throughput: dict[str, tuple[int, float]] = field(default_factory=dict)  # as in Run
    finish: Callable[[], None] = lambda: (
        None
    )  # writes a file of its own last, so that a failure spares the rows
    streams: bool = False  # the rows may be too many to hold, so they are written as they come
    exit_code: int = 0  # the program ends with it, after writing the rows
    failure: InputError | None = None  # what went wrong once there were rows worth having

    @property
    def has_complete_column(self) -> bool:
        return "complete" in self.report.columns

    @property
    def full_identity(self) -> dict[str, Any]:
        lasting = {name: value for name, value in self.identity.items() if name != "editions"}
        return {
            "command": self.report.meta["command"],
            "rules": self.report.meta.get("rules"),
            **lasting,
        }

    def rows(self, run: "Run") -> Iterator[Row]:
        return self._in_column_order(
            self.produce(replace(run, editions=self.identity.get("editions", {})))
        )

    def _in_column_order(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Rows that used chance carry the seed already. Keys that are not columns are dropped."""
        usual = {"rules": self.report.meta.get("rules"), "version": VERSION, "complete": True}
        blank = {column: usual.get(column) for column in self.report.columns}
        for row in rows:
            whole = blank | row
            yield whole if len(whole) == len(blank) else {column: whole[column] for column in blank}

    def stream(self) -> Iterator[Row]:
        """Do the work a row at a time, for results too long to hold. Ctrl-C ends it with `complete` false."""
        self.report.meta["complete"] = False
        if isinstance(self.produce, DirectRows):
            rows = self.produce.rows()
            yield from rows if self.produce.in_order else self._in_column_order(rows)
        else:
            from .run import open_run

            try:
                with open_run(self.report, self.full_identity, self.options) as run:
                    self.throughput = run.throughput
                    yield from self.rows(run)
                    self.failure = next(iter(run.failures), None)
            except (KeyboardInterrupt, RunAborted) as stop:
                self.failure = stop if isinstance(stop, RunAborted) else None
                return
        self.report.meta["complete"] = True
        try:
            self.finish()
        except InputError as error:
            self.failure = error

    def marked_stream(self) -> Iterator[Row]:
        """Rows that are written cannot be changed, so after Ctrl-C it is the last one that says so."""
        rows = self.stream()
        if self.has_complete_column and (held := next(rows, None)) is not None:
            for row in rows:
                yield held
                held = row
            yield held | {"complete": self.report.meta["complete"]}
        else:
            yield from rows
            if not self.report.meta["complete"]:
                raise (
                    self.failure or KeyboardInterrupt
                )  # there is nothing to replace an old file with

    def collect(self) -> None:
        """Put the rows in the report, or as many as there are when it is stopped."""
        with suppress(KeyboardInterrupt):
            for row in self.stream():
                self.report.rows.append(row)
        if not self.report.meta.setdefault("complete", False):
            for row in self.report.rows if self.has_complete_column else ():
                row["complete"] = False

    def run(self) -> Report:
        self.collect()
        if self.failure or not self.report.meta["complete"]:
            raise self.failure or Interrupted(self.report)
        return self.report


class Command(Generic[P]):
    """Decorates a function that prepares Work. Calling it does the work and returns the Report."""

    def __init__(self, prepare: Callable[P, Work]) -> None:
        self.prepare = prepare
        update_wrapper(self, prepare)

    def __call__(self, *arguments: P.args, **options: P.kwargs) -> Report:
        return self.prepare(*arguments, **options).run()
