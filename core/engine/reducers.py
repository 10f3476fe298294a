"""From outcomes, a row for each seat and a column for each hand, to exact integer totals."""

import numpy as np

from .arrays import Array
from .numba_ext.jit import i32, i64, kernel, kernel_helper, u8, u32, u64

_LOW_BITS = 22  # squares are summed in parts, as the largest overflow 64 bits
_STRETCH = 128  # few enough to count in a byte, which keeps the lanes narrow


def moments(values: Array) -> Array:
    """The sum and the sum of squares of each row: up to 2^18 integers below 2^44 in size."""
    parts = np.empty((len(values), 4), np.int64)
    _sum_parts(values, parts)
    return np.array(
        [
            (total, (high << 2 * _LOW_BITS) + (cross << _LOW_BITS + 1) + low)
            for total, high, cross, low in parts.tolist()
        ],
        dtype=object,
    )


@kernel
def _sum_parts(values: Array, parts: Array) -> None:
    for row in range(len(values)):
        total = high_squares = cross = low_squares = 0
        line = values[row]
        for i in range(len(line)):
            high, low = i64(i32(line[i] >> _LOW_BITS)), i64(i32(line[i] & (1 << _LOW_BITS) - 1))
            total += line[i]
            high_squares += high * high
            cross += high * low
            low_squares += low * low
        parts[row, 0], parts[row, 1], parts[row, 2], parts[row, 3] = (
            total,
            high_squares,
            cross,
            low_squares,
        )


def frequencies(codes: Array, largest: int) -> Array:
    """How often each of the byte codes 0 to `largest` occurs in each row. Quick when few of them do."""
    counts = np.zeros((len(codes), largest + 1), np.int64)
    _frequencies(codes, counts)
    return counts


@kernel
def _frequencies(codes: Array, counts: Array) -> None:
    for row in range(len(codes)):
        left, code = codes.shape[1], u8(0)
        while left:
            counts[row, code] = _count(codes[row], code)
            left -= counts[row, code]
            code = u8(code + 1)


@kernel_helper
def _count(line: Array, code: int) -> int:
    found, whole = 0, len(line) // _STRETCH * _STRETCH
    for first in range(0, whole, _STRETCH):
        stretch, here = line[first:], u8(0)
        for i in range(_STRETCH):
            here = u8(here + u8(stretch[i] == code))
        found += here
    for i in range(whole, len(line)):
        found += line[i] == code
    return found


def histogram(values: Array, least: int, most: int) -> Array:
    counts = np.zeros((len(values), most - least + 1), np.int64)
    _histogram(values, least, counts)
    return counts


@kernel
def _histogram(values: Array, least: int, counts: Array) -> None:
    for row in range(len(values)):
        line, bins = values[row], counts[row]
        for i in range(len(line)):
            bins[u32(line[i] - least)] += 1


def moments_by_group(values: Array, items: Array, group_of: Array) -> Array:
    """The count, sum and sum of squares of each row's values, by the group of the item beside each."""
    parts = np.zeros((len(values), int(group_of.max()) + 1, 4), np.int64)
    _grouped_moments(values, items, group_of, parts)
    count, total, high, low = np.moveaxis(parts.astype(object), -1, 0)
    return np.stack([count, total, (high << 32) + low], axis=-1)


@kernel
def _grouped_moments(values: Array, items: Array, group_of: Array, parts: Array) -> None:
    for row in range(len(values)):
        for i in range(values.shape[1]):
            value, sums = i64(values[row, i]), parts[row, u64(group_of[items[row, i]])]
            sums[0] += 1
            sums[1] += value
            sums[2] += value * value >> 32
            sums[3] += value * value & 0xFFFFFFFF
