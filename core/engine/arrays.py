"""The array type, and working memory that each thread reuses."""

import math
import threading
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]

_CACHE_LINE = 64  # bytes


class Scratch(threading.local):
    """A source of working memory, with one buffer for each thread.

    An array is valid until the same thread asks this object for the next. Memory is reused because
    fresh memory costs a page fault every 4 KB, which is as slow as playing the hands that fill it.
    """

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype = np.dtype(dtype)
        self._buffer = np.zeros(0, np.uint8)

    def __call__(self, *shape: int) -> Array:
        """Return an array of this shape that starts on a cache line. It is not cleared."""
        size = math.prod(shape) * self._dtype.itemsize
        if len(self._buffer) < size:
            unaligned = np.zeros(size + _CACHE_LINE, np.uint8)
            padding = -unaligned.ctypes.data % _CACHE_LINE
            self._buffer = unaligned[padding:]
        return np.ndarray(shape, self._dtype, self._buffer)


def aligned(array: Array) -> Array:
    """Return a contiguous copy that starts on a cache line, so that no vector straddles two."""
    copy = Scratch(array.dtype)(*array.shape)
    copy[...] = array
    return copy
