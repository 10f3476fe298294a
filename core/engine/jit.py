"""How kernels are compiled and cached.

Kernels allocate nothing: callers hand them their memory. That lets numba drop reference counting, which
costs time both in hot loops and when compiling.
"""

import logging
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

from .. import cache

F = TypeVar("F", bound=Callable[..., Any])

# numba widens small integers to 64 bits. Casting each result back keeps 16 to 64 lanes in a vector.
u8: Any = np.uint8
u16: Any = np.uint16
u32: Any = np.uint32
u64: Any = np.uint64
i32: Any = np.int32
i64: Any = np.int64

COMPILING = logging.getLogger("cardodds.compiling")

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_redirecting = threading.Lock()


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """A damaged entry or a full disk costs a compilation, not the run."""

    def load_overload(self, signature: object, context: object) -> object:
        try:
            compiled = super().load_overload(signature, context)
        except Exception:
            compiled = None
            with suppress(OSError):
                self.flush()
        if compiled is None:
            COMPILING.info("Compiling for this processor. It takes a few seconds and happens once.")
        return compiled

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


def helper(function: F) -> F:
    """A function that only kernels call."""
    return numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)  # type: ignore[no-any-return]


def share(*modules: ModuleType) -> None:
    """Let kernels call the plain functions of some modules, which Python goes on calling as they are."""
    for module in modules:
        for function in vars(module).values():
            if isinstance(function, FunctionType) and function.__module__ == module.__name__:
                register_jitable(forceinline=True, **_OPTIONS)(function)


def kernel(function: F) -> F:
    """A function that Python calls, always with the same types, so that it compiles once."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    if folder := cache.folder():
        # Each processor setting gets a folder, because numba's own key leaves bounds checking out.
        variant = "-".join(os.environ.get(f"NUMBA_{name}", "") for name in ("CPU_NAME", "BOUNDSCHECK"))
        with _redirecting, suppress(RuntimeError):
            usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder / f"kernels-{variant}")
            try:
                dispatcher._cache = _ForgivingCache(function)
            finally:
                numba.config.CACHE_DIR = usual
    else:
        COMPILING.info("No cache folder can be written, so each run compiles. Set CARDODDS_CACHE_DIR to one.")
    return dispatcher  # type: ignore[no-any-return]
