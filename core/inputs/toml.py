"""Reading rules files and plans, within limits that keep a refusal quick."""

import re
from decimal import Decimal
from typing import Any

from ..errors import InputError, brief_repr, error_context
from ..files import FilePath
from .text import read_text

MAX_CHARACTERS = 1_000_000
MAX_PUNCTUATION = 250_000  # enough to sweep a plan's greatest number of cells over decimals
MAX_DEPTH = 20
MAX_NUMBER = 10**300

_TOO_DEEP = f"keys, tables and lists are nested deeper than the limit of {MAX_DEPTH}"
_TOO_LARGE = "a number is larger than the limit of 1e300"
_KEY_PART = r"""[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'"""  # bare, or in either kind of quotes
_TOO_DEEP_KEY = rf"(?:\.[ \t]*+(?:{_KEY_PART})[ \t]*+){{{MAX_DEPTH}}}"


def read_toml(path: FilePath, format_version: int) -> dict[str, Any]:
    """Return a TOML file's table, with its top-level keys tidied and its `format` key removed.

    Decimals are read exactly, as Decimal.
    """
    text = read_text(path, MAX_CHARACTERS).replace("\N{NO-BREAK SPACE}", " ")
    if not text.strip():
        raise InputError(f"{path} is empty")
    return without_format(parse_toml(text, path), path, format_version)


def parse_toml(text: str, path: FilePath) -> dict[str, Any]:
    """Return the table in a text, with its top-level keys tidied. Errors name it as `path`."""
    if sum(map(text.count, ",.=[{")) > MAX_PUNCTUATION:
        raise InputError(
            f"{path} has more than the limit of {MAX_PUNCTUATION:,} "
            "commas, dots, brackets and equals signs"
        )
    table = tidy_keys(_parse(text, path), path)
    with error_context(str(path)):
        _check_limits(list(table.values()))
    return table


def without_format(table: dict[str, Any], path: FilePath, format_version: int) -> dict[str, Any]:
    """Check and remove a table's `format` key, which is optional, and return the table."""
    file_format = str(table.pop("format", format_version))
    if not file_format.isdigit():
        raise InputError(
            f"{path}: format is the file's own version, {format_version}; for results, use --format"
        )
    if file_format != str(format_version):
        raise InputError(f"{path}: this release reads format = {format_version}; upgrade cardodds")
    return table


def _parse(text: str, path: FilePath) -> dict[str, Any]:
    import tomllib

    # The parser's time and memory grow with the square of the number of parts in a dotted key.
    if re.search(_TOO_DEEP_KEY, text):
        raise InputError(f"{path}: {_TOO_DEEP}")
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except RecursionError:
        raise InputError(f"{path}: {_TOO_DEEP}") from None
    except tomllib.TOMLDecodeError as error:
        if re.search("[“”‘’]", text):
            hint = 'Use straight quotes (")'
        else:
            hint = 'Write lines such as key = "text"'
        raise InputError(f"{path} is not valid TOML: {str(error)[-200:]}. {hint}") from None
    except (ValueError, ArithmeticError):
        raise InputError(f"{path}: {_TOO_LARGE}") from None


def _check_limits(values: list[Any]) -> None:
    """Refuse numbers that are too large and nesting that is too deep, one level at a time."""
    for _ in range(MAX_DEPTH):
        next_level: list[Any] = []
        for value in values:
            if isinstance(value, dict):
                next_level.extend(value.values())
            elif isinstance(value, list):
                next_level.extend(value)
            elif _is_finite_number(value) and not -MAX_NUMBER <= value <= MAX_NUMBER:
                raise InputError(_TOO_LARGE)
        values = next_level
    if values:
        raise InputError(_TOO_DEEP)


def _is_finite_number(value: object) -> bool:
    return isinstance(value, int) or (isinstance(value, Decimal) and value.is_finite())


def tidy_keys(table: dict[str, Any], path: FilePath) -> dict[str, Any]:
    """Return a table with its keys in lower case, and with underscores for hyphens."""
    tidy = {}
    for written, value in table.items():
        key = written.lower().replace("-", "_")
        if key in tidy:
            raise InputError(f"{path}: {brief_repr(key)} is set twice")
        tidy[key] = value
    return tidy
