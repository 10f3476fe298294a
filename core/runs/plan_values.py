"""The values of a plan that its file does not list: ranges, `--set`, and Python objects."""

import os
import re
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from numbers import Number
from typing import Any

from ..errors import InputError, brief_repr, unknown_name_error
from ..inputs.settings import Settings
from ..inputs.toml import MAX_DEPTH, MAX_NUMBER, parse_toml
from ..inputs.validators import MAX_COUNT, any_decimal, from_numpy

MAX_CELLS = 100_000
SWEEP_PREFIX = "sweep."

Changes = str | Iterable[str] | Mapping[str, Any]  # texts such as "hands=10k", or a value by key

_LIST_EXAMPLE = 'strategy=["expert", "odds"]'
_RANGE_EXAMPLE = "players={from=2,to=6}"
_RANGE_KEYS = ("from", "to", "step")
_RANGE_NUMBER = any_decimal(-MAX_COUNT, MAX_COUNT)
_LIST_OR_TABLE = re.compile(r"\[|\{(?!\w+\})")  # but not a placeholder, such as {take}
_PIECE_OF_A_RANGE = re.compile(r"(from|to|step)\s*=")  # a shell splits {from=1,to=6} at its commas
_NUMBER = r"\s*[+-]?\d+(?:\.\d+)?[kmbt]?\s*"
_SEVERAL_NUMBERS = re.compile(rf"{_NUMBER}(?:(?:,|:|\.\.){_NUMBER})+", re.IGNORECASE)


def range_values(written: Mapping[str, Any]) -> list[int] | list[Decimal]:
    """Return the values of a range such as `{ from = 1, to = 6, step = 0.5 }`, with both ends.

    The arithmetic is exact, so each value is the one that a person would have typed.
    """
    for key in written:
        if key not in _RANGE_KEYS:
            raise unknown_name_error("key of a range", key, _RANGE_KEYS)
    if "from" not in written or "to" not in written:
        raise InputError("a range needs both ends, as in { from = 1, to = 6, step = 0.5 }")
    first = _RANGE_NUMBER.read("from", written["from"])
    last = _RANGE_NUMBER.read("to", written["to"])
    step = _RANGE_NUMBER.read("step", written.get("step", -1 if last < first else 1))
    if not step or (last - first) * step < 0:
        raise InputError(f"steps of {step:f} never lead from {first:f} to {last:f}")
    steps = (Fraction(last) - Fraction(first)) / Fraction(step)
    if steps >= MAX_CELLS:
        raise InputError(f"the range has more values than the limit of {MAX_CELLS:,} cells")
    values = [first + index * step for index in range(int(steps) + 1)]
    if steps.denominator != 1:
        raise InputError(
            f"steps of {step:f} from {first:f} miss {last:f}; "
            f"end the range at {values[-1]:f} or {values[-1] + step:f}"
        )
    if all(value == int(value) for value in values):
        return list(map(int, values))
    return values


def read_changes(changes: Changes) -> dict[str, Any]:
    """Return the value for each key that `--set` changes. The last of a repeated key counts."""
    if isinstance(changes, Mapping):
        return _with_sweep_flattened(as_plan_value(changes))
    values = {}
    for change in changes if isinstance(changes, list | tuple) else [changes]:
        key, _, text = (part.strip() for part in str(change).partition("="))
        if not key or not text:
            raise InputError(f"--set takes KEY=VALUE, such as hands=10k, not {brief_repr(change)}")
        values[key] = _typed_value(key, text)
    return _with_sweep_flattened(values)


def _with_sweep_flattened(changes: dict[str, Any]) -> dict[str, Any]:
    """Return the changes with `sweep.KEY` for each key of a table `sweep`, as TOML has it."""
    flat: dict[str, Any] = {}
    for key, value in changes.items():
        if key == "sweep" and isinstance(value, dict):
            flat |= {SWEEP_PREFIX + name: values for name, values in value.items()}
        else:
            flat[key] = value
    return flat


def check_one_value(key: str, value: object) -> None:
    """Refuse a swept key's only value if it is text such as 500,700 or 0..5.

    Several values were meant, and 500,700 would otherwise be read as one number.
    """
    if isinstance(value, str) and _SEVERAL_NUMBERS.fullmatch(value):
        raise InputError(
            f"{key} is swept, so write {brief_repr(value)} as a list or a range, such as "
            f"--set 'sweep.{key}=[1,2,5]' or --set 'sweep.{key}={{from=1,to=6}}'"
        )


def _typed_value(key: str, text: str) -> Any:
    """Return a value as TOML reads it. Text needs no quotes, unless it is in a list or a table."""
    try:
        [value] = parse_toml(f"value = {text}", "--set").values()
    except ValueError:
        if not (_LIST_OR_TABLE.match(text) or _PIECE_OF_A_RANGE.match(text)):
            return text
        example = _LIST_EXAMPLE if text.startswith("[") else _RANGE_EXAMPLE
        raise InputError(
            f"--set {brief_repr(key)}: cannot read {brief_repr(text)}. Write it as in a plan, "
            f"and quote it for the shell: --set '{example}'"
        ) from None
    return value


def as_plan_value(value: Any, depth: int = 0) -> Any:
    """Return a Python value with the types that a plan's file would give it.

    Any sequence, array or iterator becomes a list. Functions, rules and None stay as they are.
    """
    if depth > MAX_DEPTH:
        raise InputError(f"the plan is nested deeper than the limit of {MAX_DEPTH}")
    value = from_numpy(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, float):
        return Decimal(f"{value:.15g}") if value % 1 else Decimal(repr(value))  # 0.1 * 3 is 0.3
    if isinstance(value, Mapping):
        return {str(key): as_plan_value(item, depth + 1) for key, item in value.items()}
    if isinstance(value, str | bytes | Set) or not isinstance(value, Iterable):
        _check_single_value(value)
        return value  # a set has no order, so it is refused where a list is needed
    items = list(islice(value, MAX_CELLS + 1))
    if len(items) > MAX_CELLS:
        raise InputError(f"a list in the plan has more values than the limit of {MAX_CELLS:,}")
    return [as_plan_value(item, depth + 1) for item in items]


def _check_single_value(value: object) -> None:
    """Refuse what no key takes and later checks cannot compare or print, such as pandas' NA."""
    if isinstance(value, int) and abs(value) > MAX_NUMBER:
        raise InputError("a number in the plan is larger than the limit of 1e300")
    is_known = value is None or isinstance(value, str | Number | Set | Settings) or callable(value)
    if not is_known:
        raise InputError(f"a plan cannot hold {brief_repr(value)}; give a number, a text or None")
