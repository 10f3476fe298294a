"""Figures as people read them: percentages, sensible rounding, and 95% intervals."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..layout import SHARE, Column
from ..report import Z95, Row

_MAX_DECIMALS = 6


class TextColumn(NamedTuple):
    """A column as text."""

    column: Column
    title: str
    texts: list[str]
    is_number: bool


def format_value(value: object, grouped: bool = True) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int) and grouped:
        return f"{value:,}"
    text = "" if value is None else str(value)
    return (
        text
        if text.isprintable()
        else "".join(letter if letter.isprintable() else " " for letter in text)
    )


def _decimals(figures: list[tuple[float, float]], most_if_exact: int, digits: int) -> int:
    """Enough for `digits` of a typical error or, where all is exact, for two of the smallest figure."""
    if errors := sorted(error for _, error in figures if error):
        return min(
            _MAX_DECIMALS, max(0, digits - 1 - math.floor(math.log10(errors[len(errors) // 2])))
        )
    smallest = min((abs(value) for value, _ in figures if value), default=1)
    return min(most_if_exact, max(2, 1 - math.floor(math.log10(smallest))))


def format_column(
    column: Column, rows: Sequence[Row], plus_minus: str, digits: int = 2
) -> TextColumn:
    """With fewer `digits` than two, an interval also loses its spaces."""
    name, scales = column.name, [100 if column.unit_in(row) == SHARE else 1 for row in rows]
    figures = {
        index: (row[name] * scale, Z95 * scale * (row.get(f"{name}_se") or 0))
        for index, (row, scale) in enumerate(zip(rows, scales))
        if isinstance(row.get(name), float)
    }
    decimals = _decimals(
        list(figures.values()), column.decimals or (4 if max(scales) == 1 else 2), digits
    )
    sign = f" {plus_minus} " if digits == 2 else plus_minus
    errors = {
        index: f"{max(error, 10**-decimals * (digits < 2)):,.{decimals}f}"
        for index, (_, error) in figures.items()
        if error
    }
    room = max(map(len, errors.values()), default=0)
    cells = [format_value(row.get(name)) for row in rows]
    for index, (value, _) in figures.items():
        unit = "%" if scales[index] > 1 else " " * (max(scales) > 1)
        interval = (
            sign + (str.rjust if digits == 2 else str.ljust)(errors[index], room)
            if index in errors
            else ""
        )
        text = f"{value:z,.{decimals}f}"
        if (
            scales[index] > 1 and 0 < value < 100 and float(text) in (0, 100)
        ):  # unlikely is not impossible
            step = 10**-decimals
            text = f"<{step:.{decimals}f}" if value < 1 else f">{100 - step:.{decimals}f}"
        cells[index] = f"{text}{unit}{interval:{(room and room + len(sign)) or 0}}"
    is_number = any(isinstance(row.get(name), int | float) for row in rows)
    return TextColumn(column, column.title or name.replace("_", " "), cells, is_number)
