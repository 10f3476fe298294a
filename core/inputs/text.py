"""Opening text files as people really save them."""

import codecs
import io
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from ..errors import InputError
from ..files import FilePath

LONGEST_LINE = 100_000
LARGEST_TOML = 1_000_000

_UNREADABLE = re.compile("[\x00\ufffd]")


def _encoding(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    even, odd = start[0::2].count(0), start[1::2].count(0)  # with no mark, UTF-16 shows in its zero bytes
    if max(even, odd) > len(start) // 8:
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8-sig"


def read_lines(path: FilePath, longest: int = LONGEST_LINE) -> Iterator[str]:
    """The lines of a UTF-8 or UTF-16 file with any line ends, each ending in a plain newline."""
    try:
        with open(path, "rb") as raw:
            start = raw.peek(512)[:512]
            if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
                raise InputError(f"{path} is a workbook or an archive; save it as CSV or plain text")
            text = io.TextIOWrapper(raw, _encoding(start), errors="replace")
            for number, line in enumerate(iter(lambda: text.readline(longest + 1), ""), 1):
                if len(line) > longest and not line.endswith("\n"):
                    raise InputError(f"{path}, line {number}: longer than the limit of {longest:,} characters")
                if _UNREADABLE.search(line):
                    raise InputError(f"{path}, line {number}: not UTF-8 or UTF-16 text; save the file as UTF-8")
                yield line
    except InputError:
        raise
    except (OSError, ValueError) as error:  # ValueError: a name that no file can have
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def read_text(path: FilePath, largest: int) -> str:
    lines, size = [], 0
    for line in read_lines(path, largest):
        lines.append(line)
        size += len(line)
        if size > largest:
            raise InputError(f"{path} is larger than the limit of {largest:,} characters")
    return "".join(lines)


def read_toml(path: FilePath, format_version: int) -> dict[str, Any]:
    """A TOML file's keys, spelt with underscores, less its optional `format`."""
    import tomllib

    text = read_text(path, LARGEST_TOML).replace("\xa0", " ")
    if not text.strip():
        raise InputError(f"{path} is empty")
    try:
        table = tomllib.loads(text, parse_float=Decimal)
    except (ValueError, ArithmeticError, RecursionError) as error:
        hint = 'Use straight quotes (")' if re.search("[“”‘’]", text) else 'Write lines such as key = "text"'
        raise InputError(f"{path} is not valid TOML: {error}. {hint}") from None
    table = tidy_keys(table, path)
    if not (written := str(table.pop("format", format_version))).isdigit():
        raise InputError(f"{path}: format is the file's own version, {format_version}; for results, use --format")
    if written != str(format_version):
        raise InputError(f"{path}: this release reads format = {format_version}; upgrade cardodds")
    return table


def tidy_keys(table: dict[str, Any], path: FilePath) -> dict[str, Any]:
    tidy = {}
    for written, value in table.items():
        key = written.lower().replace("-", "_")
        if key in tidy:
            raise InputError(f"{path}: {key!r} is set twice")
        tidy[key] = value
    return tidy
