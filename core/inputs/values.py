"""The kinds of value that settings, options and parameters take. Each reads text or a Python value."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple

from ..errors import InputError, show

LARGEST_COUNT = 10**15
DECIMAL_PLACES = 6

Count = int | float | str

_NUMBER = re.compile(
    r"([+-]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+(?:_\d+)*|(?=\.\d))(?:\.\d+)?(?:e[+-]?\d{1,2})?)([kmbt]?)", re.ASCII
)
DOTTED_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(?:\.\d{3})+", re.ASCII)  # 1.000, as in Europe
_POWERS = {"": 0, "k": 3, "m": 6, "b": 9, "t": 12}


class Kind(NamedTuple):
    """`convert` returns the tidy value, or raises ValueError for one that `accepts` does not describe."""

    accepts: str
    convert: Callable[[Any], Any]

    def read(self, name: str, value: object) -> Any:
        try:
            return self.convert(value)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        except ValueError:
            raise InputError(f"{name} must be {self.accepts}, not {show(value)}") from None


def from_numpy(value: Any) -> Any:
    """A NumPy array as a list, and a NumPy number as Python's own. Anything else stays as it is."""
    return value.tolist() if hasattr(value, "tolist") else value


def _number(value: object, low: float, high: float) -> Decimal:
    text = str(value).strip().lower()
    match = _NUMBER.fullmatch(text) if len(text) <= 28 else None
    if not match:
        raise ValueError
    number = Decimal(match[1].replace(",", "")).scaleb(_POWERS[match[2]])
    if not Decimal(str(low)) <= number <= Decimal(str(high)):
        raise ValueError
    return number


def whole(low: int, high: int) -> Kind:
    def convert(value: object) -> int:
        if type(value) is int and low <= value <= high:
            return value
        if DOTTED_THOUSANDS.fullmatch(str(value).strip()):
            raise InputError(f"{show(value)} is ambiguous; write a whole number without a dot")
        number = _number(value, low, high)
        if number != int(number):
            raise ValueError
        return int(number)

    return Kind(f"a whole number from {low:,} to {high:,}", convert)


def real(low: float, high: float) -> Kind:
    return Kind(f"a number from {low:g} to {high:g}", lambda value: float(_number(value, low, high)))


def exact_decimal(low: float, high: int) -> Kind:
    def convert(value: object) -> Decimal:
        number = _number(value, low, high)
        if number != round(number, DECIMAL_PLACES):
            raise ValueError
        return Decimal(f"{abs(number).normalize():f}")

    return Kind(f"a number from {low:,} to {high:,} with at most {DECIMAL_PLACES} decimals", convert)


def choice(*words: str) -> Kind:
    return Kind(" or ".join(words), lambda value: words[words.index(str(value).strip().lower())])


def or_none(kind: Kind, word: str = "none") -> Kind:
    def convert(value: object) -> Any:
        return None if value is None or str(value).strip().lower() == word else kind.convert(value)

    return Kind(f"{kind.accepts} or {word}", convert)


BOOLEAN = Kind("true or false", lambda value: choice("true", "false").convert(value) == "true")
CHANCE = real(0, 1)
COUNT = Kind("a count from 1 to 10^15, such as 250000, 250k, 1e6 or 2B", whole(1, LARGEST_COUNT).convert)
SEED = whole(0, 2**64 - 1)
