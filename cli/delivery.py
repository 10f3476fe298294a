"""Doing a command's work, and getting its results out even when it is interrupted or fails at the end."""

import sys
from collections.abc import Callable
from dataclasses import replace

from cardodds import InputError
from cardodds.files import check_distinct_paths
from cardodds.report import Progress
from cardodds.runs.work import Work

from .output import Destination
from .progress import Status, showing_progress
from .stderr import say


def deliver(prepare: Callable[[Progress], Work], destination: Destination) -> None:
    with showing_progress() as status:
        work = _prepared(prepare, destination, status)
        if work.streams:
            destination.write_stream(work.report, work.marked_stream(), status.clear)
        else:
            work.collect()
    speed = _speed(work, status.has_compiled)
    if not work.report.meta["complete"]:
        _deliver_partial(work, speed, destination)
        raise work.failure or KeyboardInterrupt
    if not work.streams:
        destination.write_report(work.report, speed)
    if work.failure:
        raise work.failure
    if work.exit_code:
        sys.exit(work.exit_code)


def _prepared(
    prepare: Callable[[Progress], Work], destination: Destination, status: Status
) -> Work:
    work = prepare(status.progress)
    for path in work.inputs:
        check_distinct_paths(input=path, **destination.written)
    layout = work.report.layout
    if destination.plot is not None and not (layout.chart or layout.bands or layout.cheat_sheet):
        raise InputError("--plot has no chart for these results; leave it out")
    work.options["progress"] = status.progress
    if destination.bom:
        work.options["bom"] = True
    return work


def _deliver_partial(work: Work, speed: str, destination: Destination) -> None:
    """Partial results replace a file only if they can say in it that they are partial."""
    if work.report.rows:
        (destination if work.has_complete_column else replace(destination, path=None)).write_report(
            work.report, speed
        )
    if destination.path:
        is_written = work.has_complete_column and (work.report.rows or work.streams)
        say(f"{destination.path} {'holds partial results' if is_written else 'was not written'}.")
    if destination.written.get("checkpoint"):
        say("The same command resumes from the checkpoint.")


def _speed(work: Work, has_compiled: bool) -> str:
    return ", ".join(
        f"{count:,} {unit} in {seconds:.2f} s "
        + ("(with compiling)" if has_compiled else f"({count / seconds:,.0f} a second)")
        for unit, (count, seconds) in work.throughput.items()
        if count
    )
