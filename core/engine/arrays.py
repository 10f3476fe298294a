"""Array types, and working memory that each thread reuses."""

import math
import threading
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]

_CACHE_LINE = 64


class Scratch(threading.local):
    """Working memory of which each thread has its own. An array is valid until that thread asks for the next.

    Fresh memory costs a page fault every 4 KB, which is as slow as playing the hands that fill it.
    """

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype, self._buffer = np.dtype(dtype), np.zeros(0, np.uint8)

    def __call__(self, *shape: int) -> Array:
        """It holds whatever was left in it."""
        size = math.prod(shape) * self._dtype.itemsize
        if len(self._buffer) < size:
            raw = np.zeros(size + _CACHE_LINE, np.uint8)
            self._buffer = raw[-raw.ctypes.data % _CACHE_LINE :]
        return np.ndarray(shape, self._dtype, self._buffer)
