"""The rows of a long table, kept in a temporary file so that memory stays flat."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import IO

from ..report import Row
from .cells import format_value

BATCH_SIZE = 2000  # rows

_SAMPLE_STEP = 10


class RowSpool:
    """Rows that can be read again and again, a batch at a time.

    No line of a table can be drawn until its widest cells are known. `sample` has the rows that
    hold each column's extremes, and some ordinary ones. It decides the rounding and the widths.
    """

    def __init__(self, rows: Iterable[Row], names: Sequence[str], file: IO[bytes]) -> None:
        self._file = file
        self._batch_count = 0
        remaining = iter(rows)
        ordinary: list[Row] = []
        extreme: list[Row] = []
        while batch := list(islice(remaining, BATCH_SIZE)):
            pickle.dump(batch, file)
            self._batch_count += 1
            ordinary = ordinary or batch[::_SAMPLE_STEP]
            extreme = _extreme_rows(extreme + batch, names)
        self.sample = ordinary + extreme

    def batches(self) -> Iterator[list[Row]]:
        """Yield the rows in order, from the first."""
        self._file.seek(0)
        for _ in range(self._batch_count):
            yield pickle.load(self._file)


def _extreme_rows(rows: list[Row], names: Sequence[str]) -> list[Row]:
    """Return the rows with each column's lowest and highest number, or least and most text."""
    chosen: set[int] = set()
    for name in names:
        sizes = {
            index: _size(row[name]) for index, row in enumerate(rows) if row.get(name) is not None
        }
        if sizes:
            chosen.add(min(sizes, key=sizes.__getitem__))
            chosen.add(max(sizes, key=sizes.__getitem__))
    return [rows[index] for index in sorted(chosen)]


def _size(cell: object) -> float:
    return cell if isinstance(cell, int | float) else len(format_value(cell).strip())
