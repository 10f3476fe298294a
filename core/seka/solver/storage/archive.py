"""Arrays in a zip, as `np.savez` writes them, with some JSON about them. The zip's own checksums guard it."""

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
LARGEST = 2 * 10**9  # bytes, unpacked

_FAULTS = (
    OSError,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    ArithmeticError,
    RuntimeError,
    MemoryError,
    SyntaxError,
)


def write(
    file: BinaryIO, about: object, arrays: Mapping[str, Array], compressed: bool = False
) -> None:
    named: dict[str, Any] = {ABOUT: np.frombuffer(json.dumps(about).encode(), np.uint8), **arrays}
    (np.savez_compressed if compressed else np.savez)(file, **named)


@contextmanager
def open_archive(
    file: FilePath | BinaryIO, complaint: str
) -> Iterator[tuple[Any, Mapping[str, Any]]]:
    """The JSON and the arrays. Whatever goes wrong in reading or using them is an InputError with the complaint."""
    try:
        with np.lib.npyio.NpzFile(file) as arrays:  # type: ignore[arg-type]
            require(
                arrays.zip and sum([each.file_size for each in arrays.zip.infolist()]) <= LARGEST
            )
            yield json.loads(bytes(arrays[ABOUT])), arrays
    except InputError:
        raise
    except (*_FAULTS, zipfile.BadZipFile, zlib.error, tokenize.TokenError):
        raise InputError(complaint) from None


def require(holds: object) -> None:
    if not holds:
        raise ValueError("its parts do not fit together")
