"""Writing hand logs: a line of JSON for each hand, or a row for each hand and player.

A game gives a `LogSource`. The workers call it to play a chunk, and turn the chunk into text where
the log is text. The main thread then passes the chunks, in order, to a file or to `HandArrays`.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..engine.arrays import Array
from ..engine.tally import Tally
from ..errors import InputError, missing_extra_error
from ..files import FilePath, atomic_write, check_writable, exclusive_lock, file_suffix, is_stream
from ..inputs.validators import BOOLEAN
from ..runs.jobs import LogConsumer, LogOutput, refuse_together
from .csv_log import csv_header, csv_lines
from .hand_arrays import HandArrays
from .hand_columns import LogColumns

_FORMATS = ("jsonl", "csv", "parquet")

compact_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class LogSource(Protocol):
    """A job that can tell what happened in each of its hands. It must be picklable.

    `columns` and `json_lines` play the chunk that `Job.run` would, and return its tally first.
    """

    def grain(self, is_json: bool) -> int:
        """Return the fewest hands, matches or sessions to log at a time."""

    def columns(self, first: int, count: int) -> tuple[Tally, LogColumns]:
        """Return the tally, and a row for each hand and player."""

    def json_lines(self, first: int, count: int) -> tuple[Tally, list[str]]:
        """Return the tally, and a line for each hand."""


class LogFile(NamedTuple):
    """The file of a log, and how it is written."""

    path: FilePath
    format: str  # one of _FORMATS
    delimiter: str  # of CSV

    @contextmanager
    def open(self, is_complete: Callable[[], bool]) -> Iterator[LogConsumer]:
        """Yield the function that writes each chunk. An incomplete log gets its partial name."""
        with exclusive_lock(self.path), atomic_write(self.path, is_complete) as file:
            if self.format == "parquet":
                from .parquet_log import parquet_consumer

                with parquet_consumer(file) as consumer:
                    yield consumer
            else:
                yield lambda text, _: file.write(text)


LogTarget = LogFile | HandArrays


def log_target(
    log: FilePath | HandArrays | None, decimal_comma: bool, options: dict[str, Any]
) -> LogTarget | None:
    """Check `--log` against the run's other options, and return where the hands go, if anywhere."""
    if log is None or isinstance(log, HandArrays):
        return log
    refuse_together(log=log, checkpoint=options.get("checkpoint"))
    log_format = file_suffix(log)
    if log_format not in _FORMATS:
        if not is_stream(log):
            raise InputError(f"the log {log} must end in .jsonl, .csv or .parquet")
        log_format = "jsonl"
    if log_format == "parquet":
        try:
            import_module("pyarrow.parquet")
        except ImportError:
            raise missing_extra_error("a Parquet log", "parquet") from None
    check_writable(log)
    delimiter = ";" if BOOLEAN.read("decimal_comma", decimal_comma) else ","
    return LogFile(log, log_format, delimiter)


def log_output(target: LogTarget | None, source: LogSource, bom: bool) -> LogOutput | None:
    """Return what the runner needs to log a job's hands, or None if they go nowhere.

    `bom` starts a CSV log with a byte-order mark.
    """
    if target is None:
        return None
    if isinstance(target, HandArrays) or target.format == "parquet":
        return LogOutput(source.columns, source.grain(is_json=False), target)
    if target.format == "csv":
        csv_chunk = partial(_csv_chunk, source, target.delimiter, bom)
        return LogOutput(csv_chunk, source.grain(is_json=False), target)
    return LogOutput(partial(_json_chunk, source), source.grain(is_json=True), target)


def _csv_chunk(
    source: LogSource, delimiter: str, bom: bool, first: int, count: int
) -> tuple[Tally, Array]:
    tally, columns = source.columns(first, count)
    header = b"" if first else csv_header(columns, delimiter, bom)
    return tally, np.frombuffer(header + csv_lines(columns, delimiter), np.uint8)


def _json_chunk(source: LogSource, first: int, count: int) -> tuple[Tally, Array]:
    tally, lines = source.json_lines(first, count)
    return tally, np.frombuffer("".join(lines).encode(), np.uint8)


def json_members(members: dict[str, Any]) -> str:
    """Return some members of a JSON object, each after a comma, to follow its earlier members."""
    return "".join(f',"{name}":{compact_json(value)}' for name, value in members.items())


def json_numbers(rows: Array, sizes: Array | None = None) -> list[str]:
    """Return a JSON list of the whole numbers in each row, or of only its first `sizes[row]`."""
    lists = rows.tolist()
    if sizes is not None and (sizes < rows.shape[1]).any():
        lists = [numbers[:size] for numbers, size in zip(lists, sizes.tolist())]
    # One call encodes them all, and its text is then cut between the lists.
    return compact_json(lists)[1:-1].replace("],", "] ").split()


class HandLines:
    """Collects the JSON lines of hands that are played in any order."""

    def __init__(self) -> None:
        self._numbers: list[Array] = []
        self._lines: list[str] = []

    def add(self, numbers: Array, lines: list[str]) -> None:
        """Keep the lines of the hands that have these numbers."""
        self._numbers.append(numbers.copy())
        self._lines += lines

    def in_order(self) -> list[str]:
        """Return the lines, in the order of their hands' numbers."""
        order = np.argsort(np.concatenate(self._numbers), kind="stable")
        return [self._lines[index] for index in order.tolist()]
