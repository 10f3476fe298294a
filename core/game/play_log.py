"""The log of `play`, to which each evening is appended."""

import codecs
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ..errors import InputError
from ..files import FilePath, append_line, exclusive_lock, is_stream, reporting_write_errors
from ..runs.signals import deferred_signals
from .checking import Record

_SERIES_KEYS = ("match", "session")  # the hands of a series are numbered within it


class PlayLog:
    """Appends hands to a log, numbered so that they follow those already there.

    A new match or session gets the next free number, so that `check` does not expect it to carry
    on from the last one's totals or stacks. Hands that belong to neither continue the log's own
    hand numbers.
    """

    def __init__(self, path: FilePath) -> None:
        self._path = path
        self._highest = dict.fromkeys(("hand", *_SERIES_KEYS), 0)  # in the earlier evenings
        if os.path.exists(path) and not is_stream(path):
            for record in _earlier_records(path):
                key = _numbering_key(record)
                if type(record.get(key)) is int:
                    self._highest[key] = max(self._highest[key], record[key])

    def append(self, record: Record) -> None:
        """Append a hand, whose numbers count from 1 within this evening."""
        key = _numbering_key(record)
        renumbered = record | {key: self._highest[key] + record[key]}
        with deferred_signals():
            append_line(self._path, json.dumps(renumbered, separators=(",", ":")))


@contextmanager
def open_play_log(path: FilePath | None) -> Iterator[PlayLog | None]:
    """Yield the log, locked against other runs, or None if there is no path."""
    if path is None:
        yield None
        return
    with exclusive_lock(path):
        yield PlayLog(path)


def _numbering_key(record: Record) -> str:
    """Return the key whose number sets this record apart from those of other evenings."""
    return next((key for key in _SERIES_KEYS if record.get(key) is not None), "hand")


def _earlier_records(path: FilePath) -> Iterator[Record]:
    """Yield the log's records. A damaged line is skipped, and left for `check` to report."""
    with reporting_write_errors(path), open(path, "rb") as file:
        start = file.read(1024).removeprefix(codecs.BOM_UTF8).lstrip()
        if start and (not start.startswith(b"{") or b"\0" in start):
            raise InputError(f"cannot append to {path}: it is not a log of JSON lines in UTF-8")
        file.seek(0)
        for line in file:
            with suppress(ValueError, RecursionError):
                record = json.loads(line)
                if isinstance(record, dict):
                    yield record
