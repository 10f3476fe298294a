"""Compiled kernels on the disk.

numba's own cache runs a damaged file, leaves its own settings out of its key, and loads the whole compiler to read.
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
_MAY_CHANGE_CODE = re.compile(
    r"(?!.*(CACHE|THREAD|CUDA))[A-Z_0-9]+"
).fullmatch  # of numba's settings


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


class KernelCache(NullCache):  # type: ignore[misc]
    """A damaged file or a full disk costs a compilation, not the run."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def _path(self, signature: object, context: Any) -> Path | None:
        if (folder := cache.kernel_folder()) is None:
            return None
        _, processor, _ = target = context.codegen().magic_tuple()
        config = [each for each in sorted(vars(numba.config).items()) if _MAY_CHANGE_CODE(each[0])]
        settings = digest(target, sys.version, numba.__version__, llvmlite.__version__, config)
        function, code = self._function, self._function.__code__
        captured = dumps([cell.cell_contents for cell in function.__closure__ or ()])
        key = digest(
            Path(code.co_filename).read_bytes(), code.co_firstlineno, captured, str(signature)
        )
        return (
            folder
            / f"kernels-{processor}-{settings}"
            / f"{function.__module__}.{function.__name__}-{key}.bin"
        )

    def _stored(self, compiled: Any) -> bytes | None:
        return None if compiled.library.has_dynamic_globals else dumps(compiled._reduce())

    def _restored(self, code: bytes, context: Any) -> object:
        if b"NRT_" in code:  # it calls numba's runtime, which only the compiler sets up
            context.refresh()
        return CompileResult._rebuild(context, *pickle.loads(code))

    def load_overload(self, signature: object, context: Any) -> object:
        if (path := self._path(signature, context)) is None:
            COMPILING.info(
                "No cache folder can be written, so each run compiles. Set CARDODDS_CACHE_DIR to one."
            )
            return None
        with suppress(OSError):
            saved = path.read_bytes()
            checksum, code = saved[:_CHECKSUM_BYTES], saved[_CHECKSUM_BYTES:]
            if hashlib.sha256(code).digest() == checksum:
                return self._restored(code, context)
        COMPILING.info("Compiling for this processor. It takes a few seconds and happens once.")
        return None

    def save_overload(self, signature: object, compiled: Any) -> None:
        if (path := self._path(signature, compiled.target_context)) and (
            code := self._stored(compiled)
        ):
            with suppress(OSError, InputError):
                path.parent.mkdir(parents=True, exist_ok=True)
                with atomic_write(path) as file:
                    file.write(hashlib.sha256(code).digest() + code)
