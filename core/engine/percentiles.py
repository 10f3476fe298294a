"""Percentiles in flat memory, from counts that add up exactly."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .numba_ext.jit import kernel, shared_with_kernels


class Bins(NamedTuple):
    """For whole numbers from `least` to `most`. Each keeps its first `bits` bits, so small ones are exact."""

    least: int
    most: int
    bits: int

    @property
    def size(self) -> int:
        return bin_of(self, self.most) + 1

    def counts(self, values: Array) -> Array:
        """[row, bin]"""
        counts = np.zeros((len(values), self.size), np.int64)
        _count(self, values, counts)
        return counts

    def value(self, number: int) -> int:
        """What a bin stands for: its edge that is further from 0."""
        place = number + _signed_bin(self.least, self.bits)
        dropped = max((abs(place) >> self.bits - 1) - 1, 0)
        return (-1 if place < 0 else 1) * (
            (abs(place) - (dropped << self.bits - 1) + 1 << dropped) - 1
        )

    def percentiles(self, counts: Array, percents: Sequence[int]) -> list[int]:
        """For each, the least value that so many in a hundred do not exceed, rounded away from 0 to its bin's edge."""
        running = np.cumsum(counts)
        return [
            self.value(int(np.argmax(100 * running >= percent * running[-1])))
            for percent in percents
        ]


@shared_with_kernels
def bin_of(bins: Bins, value: int) -> int:
    return _signed_bin(value, bins.bits) - _signed_bin(bins.least, bins.bits)


@shared_with_kernels
def _signed_bin(value: int, bits: int) -> int:
    size, dropped = abs(value), 0
    while size >> dropped + bits:
        dropped += 1
    return ((dropped << bits - 1) + (size >> dropped)) * (-1 if value < 0 else 1)


@kernel
def _count(bins: Bins, values: Array, counts: Array) -> None:
    for row in range(len(values)):
        for i in range(values.shape[1]):
            counts[row, bin_of(bins, values[row, i])] += 1
