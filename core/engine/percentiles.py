"""Percentiles in bounded memory, from histograms that merge exactly.

The bins are log-linear, as in HdrHistogram. A magnitude keeps only its leading `bits` bits, like a
floating-point number. So magnitudes below 2^bits have a bin each, and each doubling after that is
split into 2^(bits - 1) bins. Negative values mirror the positive ones.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .numba_ext.bit_instructions import compile_as_instructions, emit_bit_length
from .numba_ext.jit import kernel, shared_with_kernels


class Bins(NamedTuple):
    """The bins for the integers from `least` to `most`, numbered from 0 in increasing order."""

    least: int
    most: int
    bits: int  # how many leading bits of a value are kept

    @property
    def size(self) -> int:
        """The number of bins."""
        return bin_of(self, self.most) + 1

    def counts(self, values: Array) -> Array:
        """Return the histogram of each row of `values`, as [row, bin]."""
        counts = np.zeros((len(values), self.size), np.int64)
        _count(self, values, counts)
        return counts

    def value(self, number: int) -> int:
        """Return the value that bin `number` stands for: the one in it that is furthest from 0."""
        signed_bin = number + _signed_bin(self.least, self.bits)
        bins_per_doubling = 1 << (self.bits - 1)
        dropped_bits = max(abs(signed_bin) // bins_per_doubling - 1, 0)
        leading_bits = abs(signed_bin) - dropped_bits * bins_per_doubling
        magnitude = ((leading_bits + 1) << dropped_bits) - 1
        return -magnitude if signed_bin < 0 else magnitude

    def percentiles(self, counts: Array, percents: Sequence[int]) -> list[int]:
        """Return the nearest-rank percentiles of one histogram.

        Each is the least value that the given percentage of the values do not exceed, rounded away
        from 0 to the edge of its bin.
        """
        cumulative = np.cumsum(counts)
        total = cumulative[-1]
        numbers = [np.argmax(100 * cumulative >= percent * total) for percent in percents]
        return [self.value(int(number)) for number in numbers]


@shared_with_kernels
def bin_of(bins: Bins, value: int) -> int:
    """Return the number of the bin that holds `value`."""
    return _signed_bin(value, bins.bits) - _signed_bin(bins.least, bins.bits)


@shared_with_kernels
def _signed_bin(value: int, bits: int) -> int:
    """Return the bin of `value`, counted from the bin of 0 in either direction."""
    magnitude = abs(value)
    dropped_bits = _bit_length(magnitude >> bits)
    distance = (dropped_bits << (bits - 1)) + (magnitude >> dropped_bits)
    return -distance if value < 0 else distance


def _bit_length(magnitude: int) -> int:
    return magnitude.bit_length()


compile_as_instructions(_bit_length, emit_bit_length)


@kernel
def _count(bins: Bins, values: Array, counts: Array) -> None:
    for row in range(len(values)):
        for i in range(values.shape[1]):
            counts[row, bin_of(bins, values[row, i])] += 1
