"""Reading rules files and plans, within limits that keep a refusal quick."""

import re
from decimal import Decimal
from typing import Any

from ..errors import InputError, brief_repr, error_context
from ..files import FilePath
from .text import read_text

MAX_TOML = 1_000_000
MAX_MARKS = 250_000  # enough to sweep the most cells that a plan may have over one list of decimals
DEEPEST = 20
MAX_NUMBER = 10**300

_TOO_DEEP = f"keys, tables and lists are nested deeper than the limit of {DEEPEST}"
_TOO_LARGE = "a number is larger than the limit of 1e300"
_LONG_KEY = rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{DEEPEST}}}"""


def read_toml(path: FilePath, format_version: int) -> dict[str, Any]:
    """A TOML file's keys, spelt with underscores, less its optional `format`."""
    text = read_text(path, MAX_TOML).replace("\xa0", " ")
    if not text.strip():
        raise InputError(f"{path} is empty")
    if sum(map(text.count, ",.=[{")) > MAX_MARKS:
        raise InputError(
            f"{path} has more than the limit of {MAX_MARKS:,} commas, dots, brackets and equals signs"
        )
    table = tidy_keys(_parse(text, path), path)
    with error_context(str(path)):
        _check_limits(list(table.values()))
    if not (written := str(table.pop("format", format_version))).isdigit():
        raise InputError(
            f"{path}: format is the file's own version, {format_version}; for results, use --format"
        )
    if written != str(format_version):
        raise InputError(f"{path}: this release reads format = {format_version}; upgrade cardodds")
    return table


def _parse(text: str, path: FilePath) -> dict[str, Any]:
    import tomllib

    try:
        if re.search(
            _LONG_KEY, text
        ):  # the parser's time and memory grow with the square of a key's parts
            raise RecursionError
        return tomllib.loads(text, parse_float=Decimal)
    except RecursionError:
        raise InputError(f"{path}: {_TOO_DEEP}") from None
    except tomllib.TOMLDecodeError as error:
        hint = (
            'Use straight quotes (")'
            if re.search("[“”‘’]", text)
            else 'Write lines such as key = "text"'
        )
        raise InputError(f"{path} is not valid TOML: {str(error)[-200:]}. {hint}") from None
    except (ValueError, ArithmeticError):
        raise InputError(f"{path}: {_TOO_LARGE}") from None


def _check_limits(values: list[Any]) -> None:
    for _ in range(DEEPEST):
        numbers = (
            each
            for each in values
            if type(each) is int or (type(each) is Decimal and each.is_finite())
        )
        if not all(-MAX_NUMBER <= number <= MAX_NUMBER for number in numbers):
            raise InputError(_TOO_LARGE)
        nests = (
            each.values() if type(each) is dict else each
            for each in values
            if type(each) in (dict, list)
        )
        values = [inner for nest in nests for inner in nest]
    if values:
        raise InputError(_TOO_DEEP)


def tidy_keys(table: dict[str, Any], path: FilePath) -> dict[str, Any]:
    tidy = {}
    for written, value in table.items():
        key = written.lower().replace("-", "_")
        if key in tidy:
            raise InputError(f"{path}: {brief_repr(key)} is set twice")
        tidy[key] = value
    return tidy
