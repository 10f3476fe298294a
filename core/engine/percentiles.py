"""Percentiles in flat memory, from counts that add up exactly."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Array


class Bins(NamedTuple):
    """For whole numbers from `least` to `most`. Each keeps its first `bits` bits, so small ones are exact."""

    least: int
    most: int
    bits: int

    def _signed_bin(self, values: Array) -> Array:
        dropped = np.maximum(np.frexp(values)[1] - self.bits, 0).astype(np.int64)
        return np.asarray(np.sign(values) * ((dropped << self.bits - 1) + (np.abs(values) >> dropped)))

    @property
    def size(self) -> int:
        return int(np.ptp(self._signed_bin(np.array([self.least, self.most])))) + 1

    def counts(self, values: Array) -> Array:
        """[row, bin]"""
        first, size = self._signed_bin(np.array(self.least)), self.size
        return np.array([np.bincount(row - first, minlength=size) for row in self._signed_bin(values)])

    def value(self, number: int) -> int:
        """What a bin stands for: its edge that is further from 0."""
        place = int(number + self._signed_bin(np.array(self.least)))
        dropped = max((abs(place) >> self.bits - 1) - 1, 0)
        return (-1 if place < 0 else 1) * ((abs(place) - (dropped << self.bits - 1) + 1 << dropped) - 1)

    def percentiles(self, counts: Array, percents: Sequence[int]) -> list[int]:
        """For each, the least value that so many in a hundred do not exceed, rounded away from 0 to its bin's edge."""
        running = np.cumsum(counts)
        return [self.value(int(np.argmax(100 * running >= percent * running[-1]))) for percent in percents]
