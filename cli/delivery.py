"""Doing a command's work, and getting its results out even when it is interrupted or fails at the end."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import click

from cardodds import InputError, Interrupted, Report
from cardodds.files import check_distinct
from cardodds.report import Progress, Row
from cardodds.runs.work import Work

from .output import Destination
from .progress import Status, watching


def deliver(prepare: Callable[[Progress], Work], destination: Destination) -> None:
    with watching() as status:
        work = _prepared(prepare, destination, status)
        started, failure = time.perf_counter(), None
        try:
            _do(work, destination, status)
        except InputError as error:
            if not work.report.meta.get("complete"):
                raise
            failure = error
    report, speed = work.report, _speed(work, time.perf_counter() - started, status.has_compiled)
    if not report.meta["complete"]:
        _deliver_partial(report, speed, destination)
        raise KeyboardInterrupt
    if report.rows:
        destination.write_report(report, speed)
    if failure:
        raise failure


def _prepared(prepare: Callable[[Progress], Work], destination: Destination, status: Status) -> Work:
    work = prepare(status.progress)
    for path in work.inputs:
        check_distinct(input=path, **destination.written)
    if destination.plot is not None:
        from .render.plots import check_drawable

        check_drawable(work.report)
    work.options["progress"] = status.progress
    return work


def _do(work: Work, destination: Destination, status: Status) -> None:
    if destination.streams:
        rows = _marking_an_early_end(work) if "complete" in work.report.columns else work.stream()
        destination.write_stream(work.report, rows, status.clear)
    else:
        with suppress(Interrupted):
            work.run()


def _marking_an_early_end(work: Work) -> Iterator[Row]:
    """Rows that are written cannot be changed, so after Ctrl-C it is the last one that says so."""
    rows = work.stream()
    if (held := next(rows, None)) is None:
        raise KeyboardInterrupt  # there is nothing to replace an old file with
    for row in rows:
        yield held
        held = row
    yield held | {"complete": work.report.meta["complete"]}


def _deliver_partial(report: Report, speed: str, destination: Destination) -> None:
    """Partial results replace a file only if they can say in it that they are partial."""
    can_say = "complete" in report.columns
    if report.rows:
        (destination if can_say else replace(destination, path=None)).write_report(report, speed)
    if destination.path:
        is_written = can_say and (report.rows or destination.streams)
        click.echo(f"{destination.path} {'holds partial results' if is_written else 'was not written'}.", err=True)
    if destination.written.get("checkpoint"):
        click.echo("The same command resumes from the checkpoint.", err=True)


def _speed(work: Work, seconds: float, has_compiled: bool) -> str:
    return ", ".join(
        f"{count:,} {unit} in {seconds:.2f} s "
        + ("(with compiling)" if has_compiled else f"({count / seconds:,.0f} a second)")
        for unit, count in work.played.items()
        if count
    )
