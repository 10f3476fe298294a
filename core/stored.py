"""The JSON files that cardodds writes to read back: each names its kind and format, and has a checksum."""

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

MAX_FILE_SIZE = 500_000_000
MAX_VALUES = 10_000_000  # the largest solved strategy has 7.5 million
KIND_WITHIN = 20_000_000  # characters; it is written first, but an editor may have sorted the keys


def json_digest(content: object) -> str:
    return hashlib.sha256(
        json.dumps(content, sort_keys=True, separators=(",", ":")).encode()
    ).hexdigest()


def save(path: FilePath, kind: str, format_version: int, content: dict[str, Any]) -> None:
    document = {"kind": f"cardodds {kind}", "format": format_version, "version": VERSION, **content}
    with atomic_write(path) as file:
        file.write(json.dumps({**document, "checksum": json_digest(document)}).encode() + b"\n")


@contextmanager
def reporting_malformed() -> Iterator[None]:
    """Guards the reading of a loaded file: one edited with a fresh checksum can still lack a part."""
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


def _text_within_limits(path: FilePath, kind: str, most_values: int) -> str:
    """Parsed JSON can take thirty times its size in memory, so a file is sized up as it is read."""
    blocks, size, values, nests, is_named = [], 0, 0, 0, False
    for block in TextFile(Path(path)).blocks():
        blocks.append(block)
        size, nests = size + len(block), nests + block.count("[") + block.count("{")
        values += block.count(",") + block.count('"')
        is_named = is_named or f'"cardodds {kind}"' in "".join(blocks[-2:])
        if size > KIND_WITHIN and not is_named:
            break
        for count, limit, what in [
            (size, MAX_FILE_SIZE, "characters"),
            (values + 4 * nests, most_values, "values"),
            (nests, 100_000 + size // 5, "lists and objects in so little text"),
        ]:
            if count > limit:
                raise InputError(
                    f"{path} is no {kind}: it has more than the limit of {limit:,} {what}"
                )
    if not is_named and size > 1_000_000:  # a small file is parsed, to say what is wrong with it
        raise InputError(f"{path} is not a cardodds {kind}")
    return "".join(blocks)


def load(
    path: FilePath, kind: str, format_version: int, most_values: int = MAX_VALUES
) -> dict[str, Any]:
    text = _text_within_limits(path, kind, most_values)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        raise InputError(f"{path} is damaged, or is not a {kind}: it is not valid JSON") from None
    if not isinstance(document, dict) or document.get("kind") != f"cardodds {kind}":
        raise InputError(f"{path} is not a cardodds {kind}")
    if document.get("format") not in range(1, format_version + 1):
        raise InputError(
            f"{path} is a {kind} in format {brief_repr(document.get('format'))}, and this release reads format "
            f"{format_version}{' and earlier' * (format_version > 1)}; upgrade cardodds"
        )
    with error_context(f"{path} is damaged"), reporting_malformed():
        if document.pop("checksum", None) != json_digest(document):
            raise InputError(f"the {kind} does not match its checksum")
    return document
