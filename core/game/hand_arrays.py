"""Keeping a log's columns in memory, as NumPy arrays, and refusing what would not fit."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from ..engine.arrays import Array
from ..errors import InputError
from ..runs.jobs import LogConsumer, LogProgress
from .hand_columns import LogColumns

_MIN_ROW_BYTES = 72  # in any game; enough to refuse a run before its columns are known
_MIN_SAMPLE = 30  # matches or sessions; fewer say too little about the length of the others
_SPARE = 1.25  # times the expected rows are allocated, which costs nothing until they are written

# A container's limit on memory, under versions 2 and 1 of Linux's control groups.
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def free_memory() -> int:
    """Return how many more bytes this process can use."""
    import psutil

    free: int = psutil.virtual_memory().available
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # there is no such file, or it says "max"
            free = min(free, int(Path(path).read_text()) - psutil.Process().memory_info().rss)
    return max(free, 0)


class HandArrays:
    """The `LogDestination` of `outcomes`: an array for each column."""

    path = None

    def __init__(self) -> None:
        self._arrays: dict[str, Array] = {}
        self._rows = 0  # that have been filled
        self._capacity = 0  # rows
        self._free_bytes = free_memory()

    def check_fits(self, rows: int, row_bytes: int = _MIN_ROW_BYTES) -> None:
        """Raise InputError if so many rows would not fit in the memory that was free."""
        if rows * row_bytes > self._free_bytes:
            raise _too_large(rows, row_bytes, f"{self._free_bytes / 1e9:,.1f} GB is free")

    @contextmanager
    def open(self, is_complete: Callable[[], bool]) -> Iterator[LogConsumer]:
        """Yield the function that takes each chunk's columns."""
        yield self._add

    def arrays(self) -> dict[str, Array]:
        """Return the rows so far."""
        return {name: array[: self._rows] for name, array in self._arrays.items()}

    def _add(self, columns: LogColumns, progress: LogProgress) -> None:
        end = self._rows + columns.rows
        expected_rows = end
        if progress.done >= _MIN_SAMPLE:
            expected_rows = end * progress.expected // progress.done
        row_bytes = sum(column.dtype.itemsize for column in columns.values())
        self.check_fits(expected_rows, row_bytes)
        if end > self._capacity:
            capacity = min(int(_SPARE * expected_rows), self._free_bytes // row_bytes)
            try:
                self._grow(columns, capacity)
            except MemoryError:
                raise _too_large(expected_rows, row_bytes, "the system refuses it") from None
        for name, column in columns.items():
            column.write_to(self._arrays[name][self._rows : end])
        self._rows = end

    def _grow(self, columns: LogColumns, capacity: int) -> None:
        """Move the rows to longer arrays. One column moves at a time, to need little memory."""
        for name, column in columns.items():
            longer = np.empty(capacity, column.dtype)
            if self._rows:
                longer[: self._rows] = self._arrays[name][: self._rows]
            self._arrays[name] = longer
        self._capacity = capacity


def _too_large(rows: int, row_bytes: int, obstacle: str) -> InputError:
    return InputError(
        f"the outcomes need {rows * row_bytes / 1e9:,.1f} GB of memory or more, and {obstacle}; "
        'ask for fewer, or use simulate(log="FILE.parquet")'
    )
