"""The JSON files that cardodds writes in order to read them back.

Each names its kind and its format version, and has a checksum.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .errors import InputError, brief_repr, error_context
from .files import FilePath, atomic_write
from .inputs.text import TextFile
from .version import VERSION

MAX_FILE_SIZE = 500_000_000  # characters
MAX_VALUES = 10_000_000  # the largest solved strategy has 7.5 million
# The kind must appear within this many characters. It is written first, but an editor may have
# sorted the keys.
KIND_WITHIN = 20_000_000

_SMALL_FILE = 1_000_000  # characters; such a file is always parsed, to say what is wrong with it
_VALUES_PER_CONTAINER = 4  # a list or an object takes about as much memory as four values


def json_digest(content: object) -> str:
    """Return the SHA-256 of the content as JSON, in hexadecimal. The order of keys is ignored."""
    text = json.dumps(content, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def save(path: FilePath, kind: str, format_version: int, content: dict[str, Any]) -> None:
    """Write the content atomically, with its kind, its format version and a checksum."""
    document = {"kind": f"cardodds {kind}", "format": format_version, "version": VERSION, **content}
    document["checksum"] = json_digest(document)
    with atomic_write(path) as file:
        file.write(json.dumps(document).encode() + b"\n")


def load(
    path: FilePath, kind: str, format_version: int, max_values: int = MAX_VALUES
) -> dict[str, Any]:
    """Return a file that `save` wrote, without its checksum.

    A file that is damaged, too large, of another kind or in a format later than
    `format_version` raises InputError.
    """
    text = _read_within_limits(path, kind, max_values)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        raise InputError(f"{path} is damaged, or is not a {kind}: it is not valid JSON") from None
    if not isinstance(document, dict) or document.get("kind") != f"cardodds {kind}":
        raise InputError(f"{path} is not a cardodds {kind}")
    if document.get("format") not in range(1, format_version + 1):
        readable = f"{format_version} and earlier" if format_version > 1 else "1"
        raise InputError(
            f"{path} is a {kind} in format {brief_repr(document.get('format'))}, "
            f"and this release reads format {readable}; upgrade cardodds"
        )
    with error_context(f"{path} is damaged"), reporting_malformed():
        checksum = document.pop("checksum", None)
        if checksum != json_digest(document):
            raise InputError(f"the {kind} does not match its checksum")
    return document


@contextmanager
def reporting_malformed() -> Iterator[None]:
    """Turn any error from reading a loaded document into an InputError.

    A valid checksum proves little: a file may have been edited and given a new one.
    """
    try:
        yield
    except InputError:
        raise
    except (
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        raise InputError(f"a part is missing or malformed ({brief_repr(error)})") from None


def _read_within_limits(path: FilePath, kind: str, max_values: int) -> str:
    """Return the file's text, or refuse it as soon as it is seen to be too large or not ours.

    Parsed JSON can take thirty times its size in memory, so the values are counted, roughly,
    before any is parsed.
    """
    blocks = []
    size = 0
    values = 0
    containers = 0
    names_kind = False
    for block in TextFile(Path(path)).blocks():
        blocks.append(block)
        size += len(block)
        values += block.count(",") + block.count('"')
        containers += block.count("[") + block.count("{")
        # The kind may straddle two blocks.
        names_kind = names_kind or f'"cardodds {kind}"' in "".join(blocks[-2:])
        if size > KIND_WITHIN and not names_kind:
            break
        for count, limit, what in [
            (size, MAX_FILE_SIZE, "characters"),
            (values + _VALUES_PER_CONTAINER * containers, max_values, "values"),
            (containers, 100_000 + size // 5, "lists and objects in so little text"),
        ]:
            if count > limit:
                raise InputError(
                    f"{path} is not a {kind}: it has more than the limit of {limit:,} {what}"
                )
    if not names_kind and size > _SMALL_FILE:
        raise InputError(f"{path} is not a cardodds {kind}")
    return "".join(blocks)
