"""Validators for the values of settings, options and parameters.

Each accepts both text, as it is typed after a flag, and the equivalent Python value.
"""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

from ..errors import InputError, brief_repr

MAX_COUNT = 10**15
DECIMAL_PLACES = 6

Count = int | float | str

DOTTED_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(?:\.\d{3})+", re.ASCII)  # 1.000, as in Europe

_WHOLE_PART = r"[1-9]\d{0,2}(?:,\d{3})+|\d+(?:_\d+)*|(?=\.\d)"  # 1,000 or 1_000, or none as in .5
_NUMBER = re.compile(
    rf"(?P<number>[+-]?(?:{_WHOLE_PART})(?:\.\d+)?(?:e[+-]?\d{{1,2}})?)(?P<suffix>[kmbt]?)",
    re.ASCII,
)
_SUFFIX_EXPONENTS = {"": 0, "k": 3, "m": 6, "b": 9, "t": 12}
_MAX_NUMBER_LENGTH = 28  # Decimal's default precision, so that nothing is rounded


class Validator(NamedTuple):
    """Checks a value and converts it to its standard form.

    `accepts` describes the valid values, for messages and help. `convert` returns the standard
    form. It raises InputError with a cause of its own, or else a bare ValueError.
    """

    accepts: str
    convert: Callable[[Any], Any]

    def read(self, name: str, value: object) -> Any:
        """Return the converted value, or raise an InputError that gives its name."""
        try:
            return self.convert(value)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        except ValueError:
            raise InputError(f"{name} must be {self.accepts}, not {brief_repr(value)}") from None


def from_numpy(value: Any) -> Any:
    """Return a NumPy array as a list, a NumPy number as a Python one, and anything else as is."""
    return value.tolist() if hasattr(value, "tolist") else value


def _read_number(value: object, low: float, high: float) -> Decimal:
    text = str(value).strip().lower()
    match = _NUMBER.fullmatch(text) if len(text) <= _MAX_NUMBER_LENGTH else None
    if not match:
        raise ValueError
    number = Decimal(match["number"].replace(",", "")).scaleb(_SUFFIX_EXPONENTS[match["suffix"]])
    if not Decimal(str(low)) <= number <= Decimal(str(high)):
        raise ValueError
    return number


def integer_between(low: int, high: int) -> Validator:
    """Return a validator of integers, bounds included. It reads `1,000`, `1e3` and `1k` too."""

    def convert(value: object) -> int:
        if type(value) is int and low <= value <= high:
            return value
        if DOTTED_THOUSANDS.fullmatch(str(value).strip()):
            raise InputError(
                f"{brief_repr(value)} is ambiguous; write a whole number without a dot"
            )
        number = _read_number(value, low, high)
        if number != int(number):
            raise ValueError
        return int(number)

    return Validator(f"a whole number from {low:,} to {high:,}", convert)


def number_between(low: float, high: float) -> Validator:
    """Return a validator of floats, bounds included."""

    def convert(value: object) -> float:
        return float(_read_number(value, low, high))

    return Validator(f"a number from {low:g} to {high:g}", convert)


def any_decimal(low: int, high: int) -> Validator:
    """Return a validator of Decimals, with all the digits that were written."""
    return Validator(
        f"a number from {low:g} to {high:g}", partial(_read_number, low=low, high=high)
    )


def exact_decimal(low: float, high: int) -> Validator:
    """Return a validator of non-negative Decimals, for rules that must not suffer rounding."""

    def convert(value: object) -> Decimal:
        number = _read_number(value, low, high)
        if number != round(number, DECIMAL_PLACES):
            raise ValueError
        # Equal numbers get one spelling: no -0, no trailing zeros and no exponent.
        return Decimal(f"{abs(number).normalize():f}")

    accepts = f"a number from {low:,} to {high:,} with at most {DECIMAL_PLACES} decimals"
    return Validator(accepts, convert)


def one_of_words(*words: str) -> Validator:
    """Return a validator of some lower-case words, which may be typed in any case."""

    def convert(value: object) -> str:
        word = str(value).strip().lower()
        if word not in words:
            raise ValueError
        return word

    return Validator(" or ".join(words), convert)


def or_none(validator: Validator, word: str = "none") -> Validator:
    """Return a validator that also accepts None, or the word that stands for it."""

    def convert(value: object) -> Any:
        if value is None or str(value).strip().lower() == word:
            return None
        return validator.convert(value)

    return Validator(f"{validator.accepts} or {word}", convert)


def _read_boolean(value: object) -> bool:
    return bool(one_of_words("true", "false").convert(value) == "true")


BOOLEAN = Validator("true or false", _read_boolean)
PROBABILITY_VALUE = number_between(0, 1)
COUNT = Validator(
    "a count from 1 to 10^15, such as 250000, 250k, 1e6 or 2B",
    integer_between(1, MAX_COUNT).convert,
)
SEED = integer_between(0, 2**64 - 1)
