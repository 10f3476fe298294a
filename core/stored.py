"""The JSON files that cardodds writes to read back: each names its kind and format, and has a checksum."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .errors import InputError, show
from .files import FilePath, replacing
from .inputs.text import read_text
from .version import VERSION

LARGEST_FILE = 500_000_000


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def save(path: FilePath, kind: str, format_version: int, content: dict[str, Any]) -> None:
    document = {"kind": f"cardodds {kind}", "format": format_version, "version": VERSION, **content}
    with replacing(path) as file:
        file.write(json.dumps({**document, "checksum": digest(document)}).encode() + b"\n")


@contextmanager
def well_formed() -> Iterator[None]:
    """Guards the reading of a loaded file: one edited with a fresh checksum can still lack a part."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise InputError(f"a part is missing or malformed ({show(error)})") from None


def load(path: FilePath, kind: str, format_version: int) -> dict[str, Any]:
    text = read_text(path, LARGEST_FILE)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        raise InputError(f"{path} is damaged, or is not a {kind}: it is not valid JSON") from None
    if not isinstance(document, dict) or document.get("kind") != f"cardodds {kind}":
        raise InputError(f"{path} is not a cardodds {kind}")
    if document.get("format") != format_version:
        raise InputError(
            f"{path} is a {kind} in format {show(document.get('format'))}, and this release reads format "
            f"{format_version}; upgrade cardodds"
        )
    if document.pop("checksum", None) != digest(document):
        raise InputError(f"{path} is damaged: the {kind} does not match its checksum")
    return document
