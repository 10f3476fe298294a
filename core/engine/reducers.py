"""Reducing the outcomes of a batch of hands to exact integer totals, for tally.py.

Outcomes have a row for each seat and a column for each hand. A sum of squares can exceed 64 bits,
so kernels sum it in pieces, and Python integers put the pieces together.
"""

import numpy as np

from .arrays import Array
from .numba_ext.jit import i32, i64, kernel, kernel_helper, u8, u32, u64

_LOW_BITS = 22  # `moments` splits a value into `high * 2**_LOW_BITS + low`
_LOW_MASK = (1 << _LOW_BITS) - 1
_BYTE_RUN = 128  # few enough matches to count in a byte, which keeps the vector lanes narrow


def moments(values: Array) -> Array:
    """Return the sum and the sum of squares of each row, as [row, 2] Python integers.

    A row holds at most 2^18 integers, each of a magnitude below 2^44.
    """
    pieces = np.empty((len(values), 4), np.int64)
    _sum_pieces(values, pieces)
    rows = []
    for total, high_squares, cross, low_squares in pieces.tolist():
        squares = (high_squares << (2 * _LOW_BITS)) + (2 * cross << _LOW_BITS) + low_squares
        rows.append((total, squares))
    return np.array(rows, dtype=object)


@kernel
def _sum_pieces(values: Array, pieces: Array) -> None:
    for row in range(len(values)):
        total = high_squares = cross = low_squares = 0
        row_values = values[row]
        for i in range(len(row_values)):
            # Going through int32 lets the compiler use 32-bit multiplications with 64-bit results.
            high = i64(i32(row_values[i] >> _LOW_BITS))
            low = i64(i32(row_values[i] & _LOW_MASK))
            total += row_values[i]
            high_squares += high * high
            cross += high * low
            low_squares += low * low
        pieces[row, 0] = total
        pieces[row, 1] = high_squares
        pieces[row, 2] = cross
        pieces[row, 3] = low_squares


def frequencies(codes: Array, largest: int) -> Array:
    """Return how often each byte code from 0 to `largest` occurs in each row, as [row, code].

    It makes one vectorised pass for each code until all are counted, so it suits small codes.
    """
    counts = np.zeros((len(codes), largest + 1), np.int64)
    _frequencies(codes, counts)
    return counts


@kernel
def _frequencies(codes: Array, counts: Array) -> None:
    for row in range(len(codes)):
        uncounted = codes.shape[1]
        code = u8(0)
        while uncounted:
            counts[row, code] = _count_equal(codes[row], code)
            uncounted -= counts[row, code]
            code = u8(code + 1)


@kernel_helper
def _count_equal(codes: Array, code: int) -> int:
    """Return how many of `codes` equal `code`. It adds comparisons, to stay branch-free."""
    count = 0
    in_whole_runs = len(codes) // _BYTE_RUN * _BYTE_RUN
    for first in range(0, in_whole_runs, _BYTE_RUN):
        run = codes[first:]
        in_run = u8(0)
        for i in range(_BYTE_RUN):
            in_run = u8(in_run + u8(run[i] == code))
        count += in_run
    for i in range(in_whole_runs, len(codes)):
        count += codes[i] == code
    return count


def histogram(values: Array, least: int, most: int) -> Array:
    """Return how often each integer from `least` to `most` occurs, as [row, value - least]."""
    counts = np.zeros((len(values), most - least + 1), np.int64)
    _histogram(values, least, counts)
    return counts


@kernel
def _histogram(values: Array, least: int, counts: Array) -> None:
    for row in range(len(values)):
        row_values = values[row]
        row_counts = counts[row]
        for i in range(len(row_values)):
            row_counts[u32(row_values[i] - least)] += 1


def moments_by_group(values: Array, items: Array, group_of: Array) -> Array:
    """Return the count, sum and sum of squares of each row's values, as [row, group, 3].

    `values[row, i]` belongs to the group `group_of[items[row, i]]`. Its square must fit in 63 bits.
    """
    pieces = np.zeros((len(values), int(group_of.max()) + 1, 4), np.int64)
    _grouped_moments(values, items, group_of, pieces)
    count, total, high, low = np.moveaxis(pieces.astype(object), -1, 0)
    return np.stack([count, total, (high << 32) + low], axis=-1)


@kernel
def _grouped_moments(values: Array, items: Array, group_of: Array, pieces: Array) -> None:
    for row in range(len(values)):
        for i in range(values.shape[1]):
            value = i64(values[row, i])
            sums = pieces[row, u64(group_of[items[row, i]])]
            sums[0] += 1
            sums[1] += value
            sums[2] += (value * value) >> 32
            sums[3] += (value * value) & 0xFFFFFFFF
