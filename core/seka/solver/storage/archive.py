"""Arrays in a zip, as `np.savez` writes them, with some JSON about them.

The zip's own checksums guard the contents.
"""

import json
import tokenize
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np

from ....engine.arrays import Array
from ....errors import InputError
from ....files import FilePath

ABOUT = "about.json"
MAX_UNPACKED_BYTES = 2 * 10**9

# What zipfile, NumPy and our own checks raise on a damaged file.
_DAMAGE = (
    OSError,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    ArithmeticError,
    RuntimeError,
    MemoryError,
    SyntaxError,
    zipfile.BadZipFile,
    zlib.error,
    tokenize.TokenError,
)


def write(
    file: BinaryIO, about: object, arrays: Mapping[str, Array], compressed: bool = False
) -> None:
    """Write the arrays, and `about` as JSON."""
    named: dict[str, Any] = {ABOUT: np.frombuffer(json.dumps(about).encode(), np.uint8), **arrays}
    if compressed:
        np.savez_compressed(file, **named)
    else:
        np.savez(file, **named)


@contextmanager
def open_archive(
    file: FilePath | BinaryIO, complaint: str
) -> Iterator[tuple[Any, Mapping[str, Any]]]:
    """Yield the JSON and the arrays.

    Whatever goes wrong in reading them, or in using them inside the `with`, becomes an
    InputError with the complaint.
    """
    try:
        with np.lib.npyio.NpzFile(file) as arrays:  # type: ignore[arg-type]
            members = arrays.zip.infolist() if arrays.zip else []
            require(sum(member.file_size for member in members) <= MAX_UNPACKED_BYTES)
            yield json.loads(bytes(arrays[ABOUT])), arrays
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(complaint) from None


def require(condition: object) -> None:
    """Raise ValueError unless a condition on a file's contents holds."""
    if not condition:
        raise ValueError("its parts do not fit together")
