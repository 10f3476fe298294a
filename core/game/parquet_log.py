"""Writing a log's columns as Parquet. Importing this module needs the extra `parquet`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from ..runs.jobs import LogConsumer
from .hand_columns import LogColumn, LogColumns

ROWS_PER_GROUP = 2**18


@contextmanager
def parquet_consumer(file: BinaryIO) -> Iterator[LogConsumer]:
    """Yield a function that takes each chunk's `LogColumns`, and afterwards complete the file."""
    with ExitStack() as stack:
        groups = _RowGroups(file, stack)
        yield lambda columns, _: groups.add(columns)
        groups.finish()


class _RowGroups:
    """Writes rows in groups of one size, so that the file does not depend on a run's chunks."""

    def __init__(self, file: BinaryIO, stack: ExitStack) -> None:
        self._file = file
        self._stack = stack  # closes the writer
        self._writer: Any = None  # made when the first rows show what the columns are
        self._waiting: Any = None  # a table of the rows that do not yet fill a group

    def add(self, columns: LogColumns) -> None:
        table = pa.table({name: _as_arrow(column) for name, column in columns.items()})
        if self._writer is None:
            # A hand's number seldom repeats, so a dictionary would only make that column larger.
            repeating = [name for name in columns if name != "hand"]
            writer = pq.ParquetWriter(
                self._file, table.schema, compression="zstd", use_dictionary=repeating
            )
            self._writer = self._stack.enter_context(writer)
        else:
            table = pa.concat_tables([self._waiting, table])
        while len(table) >= ROWS_PER_GROUP:
            self._write(table[:ROWS_PER_GROUP])
            table = table[ROWS_PER_GROUP:]
        self._waiting = table

    def finish(self) -> None:
        if self._waiting is not None and len(self._waiting):
            self._write(self._waiting)

    def _write(self, group: Any) -> None:
        self._writer.write_table(group.combine_chunks())


def _as_arrow(column: LogColumn) -> Any:
    values = pa.array(column.values)
    return values if column.table is None else pa.array(column.table).take(values)
