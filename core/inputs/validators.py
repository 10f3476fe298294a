"""The kinds of value that settings, options and parameters take. Each reads text or a Python value."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple

from ..errors import InputError, brief_repr

MAX_COUNT = 10**15
DECIMAL_PLACES = 6

Count = int | float | str

_NUMBER = re.compile(
    r"([+-]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+(?:_\d+)*|(?=\.\d))(?:\.\d+)?(?:e[+-]?\d{1,2})?)([kmbt]?)",
    re.ASCII,
)
DOTTED_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(?:\.\d{3})+", re.ASCII)  # 1.000, as in Europe
_POWERS = {"": 0, "k": 3, "m": 6, "b": 9, "t": 12}


class Validator(NamedTuple):
    """`convert` returns the tidy value, or raises ValueError for one that `accepts` does not describe."""

    accepts: str
    convert: Callable[[Any], Any]

    def read(self, name: str, value: object) -> Any:
        try:
            return self.convert(value)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        except ValueError:
            raise InputError(f"{name} must be {self.accepts}, not {brief_repr(value)}") from None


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


def integer_between(low: int, high: int) -> Validator:
    def convert(value: object) -> int:
        if type(value) is int and low <= value <= high:
            return value
        if DOTTED_THOUSANDS.fullmatch(str(value).strip()):
            raise InputError(
                f"{brief_repr(value)} is ambiguous; write a whole number without a dot"
            )
        number = _number(value, low, high)
        if number != int(number):
            raise ValueError
        return int(number)

    return Validator(f"a whole number from {low:,} to {high:,}", convert)


def number_between(low: float, high: float) -> Validator:
    return Validator(
        f"a number from {low:g} to {high:g}", lambda value: float(_number(value, low, high))
    )


def exact_decimal(low: float, high: int) -> Validator:
    def convert(value: object) -> Decimal:
        number = _number(value, low, high)
        if number != round(number, DECIMAL_PLACES):
            raise ValueError
        return Decimal(f"{abs(number).normalize():f}")

    return Validator(
        f"a number from {low:,} to {high:,} with at most {DECIMAL_PLACES} decimals", convert
    )


def one_of_words(*words: str) -> Validator:
    return Validator(
        " or ".join(words), lambda value: words[words.index(str(value).strip().lower())]
    )


def or_none(kind: Validator, word: str = "none") -> Validator:
    def convert(value: object) -> Any:
        return None if value is None or str(value).strip().lower() == word else kind.convert(value)

    return Validator(f"{kind.accepts} or {word}", convert)


BOOLEAN = Validator(
    "true or false", lambda value: one_of_words("true", "false").convert(value) == "true"
)
PROBABILITY_VALUE = number_between(0, 1)
COUNT = Validator(
    "a count from 1 to 10^15, such as 250000, 250k, 1e6 or 2B",
    integer_between(1, MAX_COUNT).convert,
)
SEED = integer_between(0, 2**64 - 1)
