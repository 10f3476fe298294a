"""Writing a log's columns as CSV, with no Python object for any row.

Each cell is looked up as a fixed number of bytes, padded with zeros. The cells are laid side by
side in one array, and the padding is then dropped. No cell needs quotes or a guard against
formulas, since all are whole numbers, cards or kinds of holding.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from ..engine.arrays import Array
from .hand_columns import LogColumn, LogColumns

_GROUP_DIGITS = 4  # a number is written in groups of so many digits
_GROUP = 10**_GROUP_DIGITS
_PADDING = b"\0"
_ROWS_AT_A_TIME = 2**15  # so that the padded lines stay in the processor's cache


def csv_header(columns: LogColumns, delimiter: str, bom: bool) -> bytes:
    """Return the line that names the columns, after a byte-order mark if one is wanted."""
    return (delimiter.join(columns) + "\n").encode("utf-8-sig" if bom else "utf-8")


def csv_lines(columns: LogColumns, delimiter: str) -> bytes:
    """Return a line for each row."""
    starts = range(0, columns.rows, _ROWS_AT_A_TIME)
    parts = (columns.part(slice(start, start + _ROWS_AT_A_TIME)) for start in starts)
    return b"".join(_lines(part, delimiter) for part in parts)


def _lines(columns: LogColumns, delimiter: str) -> bytes:
    parts: list[Array] = []
    for column in columns.values():
        parts += [*_cell_parts(column), np.array(delimiter, "S1")]
    parts[-1] = np.array("\n", "S1")
    lines = np.empty(columns.rows, [(str(index), part.dtype) for index, part in enumerate(parts)])
    for index, part in enumerate(parts):
        lines[str(index)] = part
    return lines.tobytes().translate(None, _PADDING)


def _cell_parts(column: LogColumn) -> Iterator[Array]:
    """Yield arrays of padded bytes, with an element for each row, that together spell the cells."""
    values, table = column
    if table is None:
        return _numeral_parts(values)
    if table.dtype.kind != "U":
        return _numeral_parts(table.take(values))
    # The texts are ASCII, so narrowing each character encodes it. That is quicker than `astype`.
    encoded = table.view(np.uint32).astype(np.uint8).reshape(len(table), -1)
    return iter([encoded.view(f"S{encoded.shape[1]}").ravel().take(values)])


def _numeral_parts(numbers: Array) -> Iterator[Array]:
    """Yield the signs of some numbers, if any is negative, and then their groups of digits."""
    if numbers.min() < 0:
        yield np.where(numbers < 0, np.uint8(ord("-")), np.uint8(0))
        numbers = np.abs(numbers)
    groups = (len(str(numbers.max())) + _GROUP_DIGITS - 1) // _GROUP_DIGITS
    if groups == 1:
        yield _group_texts("0").take(numbers)
        return
    higher = np.zeros(len(numbers), np.int64)  # the value of the digits that have been yielded
    for power in reversed(range(groups)):
        leading = numbers // _GROUP**power
        group = leading - higher * _GROUP
        texts = _group_texts("" if power else "0")
        yield texts.take(np.where(higher > 0, group + _GROUP, group))
        higher = leading.astype(np.int64)


@cache
def _group_texts(zero: str) -> Array:
    """Return the text of each group of digits, and then of each again with its leading zeros.

    `zero` is the text of a group of 0 that has no digits before it.
    """
    plain = [zero, *map(str, range(1, _GROUP))]
    filled = [text.zfill(_GROUP_DIGITS) for text in plain]
    return np.array(plain + filled, f"S{_GROUP_DIGITS}")
