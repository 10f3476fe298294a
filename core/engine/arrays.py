"""Array types, and working memory that each thread reuses."""

import math
import threading
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]

_CACHE_LINE = 64
_buffers = threading.local()


def scratch(name: str, dtype: DTypeLike, *shape: int) -> Array:
    """An array that is this thread's until it asks for `name` again. It holds whatever was left in it.

    Fresh memory costs a page fault every 4 KB, which is as slow as playing the hands that fill it.
    """
    size = math.prod(shape) * np.dtype(dtype).itemsize
    buffer: Array | None = getattr(_buffers, name, None)
    if buffer is None or len(buffer) < size:
        raw = np.zeros(size + _CACHE_LINE, np.uint8)
        buffer = raw[-raw.ctypes.data % _CACHE_LINE :]
        setattr(_buffers, name, buffer)
    return np.ndarray(shape, dtype, buffer)
