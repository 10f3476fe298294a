"""Doing a command's work and writing its results, even if it is interrupted or fails late."""

import sys
import time
from collections.abc import Callable

from cardodds import InputError
from cardodds.files import check_distinct_paths, is_stream, partial_name
from cardodds.report import Progress
from cardodds.runs.work import Work

from .output import Destination
from .progress import showing_progress
from .stderr import say


def deliver(prepare: Callable[[Progress], Work], destination: Destination) -> None:
    """Prepare the work, do it and write the results. Then raise whatever stopped it, if anything.

    `prepare` is given the function to which it may report its progress.
    """
    started = time.perf_counter()
    with showing_progress() as status:
        work = prepare(status.progress)
        _check_destination(work, destination)
        work.options["progress"] = status.progress
        if destination.bom:
            work.options["bom"] = True
        if work.streams:
            destination.write_stream(work.report, work.marked_stream(), status.clear)
        else:
            work.collect()
    if status.has_compiled:
        speed = _describe_first_run(work, time.perf_counter() - started)
    else:
        speed = _describe_speed(work)
    if _is_partial(work):
        _write_partial_results(work, speed, destination)
        raise work.failure or KeyboardInterrupt
    if not work.streams:
        destination.write_report(work.report, speed)
    if work.failure:
        raise work.failure
    if work.was_interrupted:
        raise KeyboardInterrupt
    if work.exit_code:
        sys.exit(work.exit_code)


def _check_destination(work: Work, destination: Destination) -> None:
    """Refuse a file that would overwrite another, even under its partial name, or an empty plot."""
    written = dict(destination.written)
    for role in ("output", "log", "plot"):
        if path := written.get(role):
            written[f"partial {role}"] = partial_name(path)
    for input_path in (None, *work.inputs):
        check_distinct_paths(input=input_path, **written)
    layout = work.report.layout
    if destination.plot is not None and not (layout.chart or layout.bands or layout.cheat_sheet):
        raise InputError("--plot has no chart for these results; leave it out")


def _is_partial(work: Work) -> bool:
    """Return whether the work was stopped, or could give only some of the hands asked for."""
    if not work.report.meta["complete"]:
        return True
    return work.has_complete_column and any(row["complete"] is False for row in work.report.rows)


def _write_partial_results(work: Work, speed: str, destination: Destination) -> None:
    """Write the results beside the files that were named, which stay as they were."""
    partial = destination.for_partial_results()
    if work.report.rows:
        partial.write_report(work.report, speed)
        if partial.plot and not is_stream(partial.plot.path):
            say(f"The partial chart is in {partial.plot.path}.")
    if destination.path and not is_stream(destination.path):
        if work.report.rows or work.streams:
            say(f"The partial results are in {partial.path}.")
        else:
            say(f"{destination.path} was not written.")
    if destination.written.get("checkpoint") and not work.report.meta["complete"]:
        say("The same command resumes from the checkpoint.")


def _describe_speed(work: Work) -> str:
    """Return a text such as "10,000 hands in 0.02 s (500,000 per second)"."""
    phrases = []
    for unit, (count, seconds) in work.throughput.items():
        if count:
            rate = f"{count / seconds:,.0f} per second"
            phrases.append(f"{count:,} {unit} in {seconds:.2f} s ({rate})")
    return ", ".join(phrases)


def _describe_first_run(work: Work, seconds: float) -> str:
    """Like `_describe_speed`, but with the whole command's time.

    Kernels may be compiled before the first hand, so the time of the hands would leave that out.
    """
    counts = [f"{count:,} {unit}" for unit, (count, _) in work.throughput.items() if count]
    if not counts:
        return ""
    return f"{' and '.join(counts)} in {seconds:.2f} s (with compiling)"
