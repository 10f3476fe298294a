"""Compiled kernels on the disk.

This replaces numba's own cache, which runs a damaged file, leaves numba's settings out of its key,
and loads the whole compiler in order to read. A file is a SHA-256 checksum followed by the pickled
machine code. Its path holds everything that the code depends on:

    <digest of our source>/kernels-<processor>-<digest of the settings>/<function>-<key>.bin
"""

import hashlib
import logging
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from ... import cache
from ...errors import InputError
from ...files import atomic_write

COMPILING = logging.getLogger("cardodds.compiling")
_CHECKSUM_BYTES = 32

# The names in `numba.config` that may change the machine code.
_CODE_SETTING = re.compile(r"(?!.*(CACHE|THREAD|CUDA))[A-Z_0-9]+")


def digest(*values: object) -> str:
    """Return a short hash of the values' `repr`, for a file name."""
    return hashlib.sha256(repr(values).encode()).hexdigest()[:12]


class KernelCache(NullCache):  # type: ignore[misc]
    """The cache of one kernel. A damaged file or a full disk costs a compilation, not the run."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: object, context: Any) -> object:
        """Return the kernel compiled for `signature`, or None to make numba compile it."""
        path = self._path(signature, context)
        if path is None:
            COMPILING.info(
                "No cache folder can be written, so each run compiles. "
                "Set CARDODDS_CACHE_DIR to one."
            )
            return None
        with suppress(OSError):
            saved = path.read_bytes()
            code = saved[_CHECKSUM_BYTES:]
            if hashlib.sha256(code).digest() == saved[:_CHECKSUM_BYTES]:
                return self._deserialise(code, context)
        COMPILING.info("Compiling for this processor. It happens once, and can take 30 seconds.")
        return None

    def is_missing(self, signature: object, context: Any) -> bool:
        """Return whether the cache could hold the kernel for `signature`, but does not yet."""
        path = self._path(signature, context)
        return path is not None and not path.exists()

    def save_overload(self, signature: object, compiled: Any) -> None:
        """Store a kernel that numba has just compiled, if it can be stored."""
        path = self._path(signature, compiled.target_context)
        if path is None:
            return
        code = self._serialise(compiled)
        if code is None:
            return
        with suppress(OSError, InputError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(path) as file:
                file.write(hashlib.sha256(code).digest() + code)

    def _path(self, signature: object, context: Any) -> Path | None:
        """Return the file for `signature`, or None if no cache folder can be written."""
        folder = cache.kernel_folder()
        if folder is None:
            return None
        target = context.codegen().magic_tuple()
        _, processor, _ = target
        config = sorted(vars(numba.config).items())
        config = [(name, value) for name, value in config if _CODE_SETTING.fullmatch(name)]
        settings = digest(target, sys.version, numba.__version__, llvmlite.__version__, config)

        code = self._function.__code__
        source = Path(code.co_filename).read_bytes()
        captured = dumps([cell.cell_contents for cell in self._function.__closure__ or ()])
        key = digest(source, code.co_firstlineno, captured, str(signature))
        return folder / f"kernels-{processor}-{settings}" / self._file_name(key)

    def _file_name(self, key: str) -> str:
        return f"{self._function.__module__}.{self._function.__name__}-{key}.bin"

    def _serialise(self, compiled: Any) -> bytes | None:
        """Return the bytes of a kernel, or None if it holds addresses from this process."""
        return None if compiled.library.has_dynamic_globals else dumps(compiled._reduce())

    def _deserialise(self, code: bytes, context: Any) -> object:
        if b"NRT_" in code:  # the kernel calls numba's runtime, which only the compiler sets up
            context.refresh()
        return CompileResult._rebuild(context, *pickle.loads(code))
