"""Figures as people read them: percentages, sensible rounding, and 95% confidence intervals."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..intervals import margin_of_error, rate_bound
from ..layout import SHARE, Column
from ..report import Row

FULL_DIGITS = 2  # significant digits of a typical margin of error, where there is room
_MAX_DECIMALS = 6


class TextColumn(NamedTuple):
    """A column whose cells have been turned into text. Numbers are aligned to the right."""

    column: Column
    title: str
    texts: list[str]
    is_number: bool


class _Figure(NamedTuple):
    """A cell that holds a float. A share has been scaled to a percentage."""

    value: float
    margin: float  # half of the 95% interval; 0 if the value is exact
    is_percentage: bool
    bound: float = 0  # for a rate that was sampled as 0% or 100%: how far from that it may be


def format_value(value: object, grouped: bool = True) -> str:
    """Return a value as printable text. If `grouped`, commas separate an integer's thousands."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int) and grouped:
        return f"{value:,}"
    text = "" if value is None else str(value)
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else " " for letter in text)


def format_column(
    column: Column,
    rows: Sequence[Row],
    plus_minus: str,
    digits: int = FULL_DIGITS,
    sample: Sequence[Row] | None = None,
) -> TextColumn:
    """Return a column of the rows as text, with all its figures rounded alike.

    `digits` is how many significant digits a typical margin of error gets. `sample` decides the
    rounding in place of `rows`, so that the batches of a long table match.
    """
    sample = sample or rows
    style = _FigureStyle(column, sample, plus_minus, digits)
    texts = []
    for row in rows:
        figure = _figure_in(row, column)
        texts.append(style.format(figure) if figure else format_value(row.get(column.name)))
    is_number = any(isinstance(row.get(column.name), int | float) for row in sample)
    title = column.title or column.name.replace("_", " ")
    return TextColumn(column, title, texts, is_number)


def _figure_in(row: Row, column: Column) -> _Figure | None:
    value = row.get(column.name)
    if not isinstance(value, float):
        return None
    is_percentage = column.unit_in(row) == SHARE
    scale = 100 if is_percentage else 1
    if bound := rate_bound(row, column):
        return _Figure(value * scale, 0, is_percentage, bound * scale)
    return _Figure(value * scale, margin_of_error(row, column) * scale, is_percentage)


class _FigureStyle:
    """The rounding and padding that line up the figures of one column."""

    def __init__(self, column: Column, rows: Sequence[Row], plus_minus: str, digits: int) -> None:
        figures = [figure for row in rows if (figure := _figure_in(row, column))]
        self._has_percentages = any(column.unit_in(row) == SHARE for row in rows)
        most_if_exact = column.decimals or (2 if self._has_percentages else 4)
        self._decimals = _decimals(figures, most_if_exact, digits)
        # With fewer digits, an interval also loses its spaces.
        self._is_compact = digits < FULL_DIGITS
        self._sign = plus_minus if self._is_compact else f" {plus_minus} "
        widest = max((figure.margin for figure in figures), default=0)
        self._margin_width = len(self._margin_text(widest)) if widest else 0

    def format(self, figure: _Figure) -> str:
        text = self._value_text(figure)
        if self._has_percentages:
            text += "%" if figure.is_percentage else " "
        if figure.margin:
            pad = str.ljust if self._is_compact else str.rjust
            return text + self._sign + pad(self._margin_text(figure.margin), self._margin_width)
        if self._margin_width:
            return text + " " * (len(self._sign) + self._margin_width)
        return text

    def _value_text(self, figure: _Figure) -> str:
        """Return the rounded value. An unlikely event is never rounded to an impossible one."""
        if figure.bound:
            return self._bound_text(figure)
        decimals = self._decimals
        text = f"{figure.value:z,.{decimals}f}"
        if figure.is_percentage and 0 < figure.value < 100 and float(text) in (0, 100):
            step = 10**-decimals
            return f"<{step:.{decimals}f}" if figure.value < 1 else f">{100 - step:.{decimals}f}"
        return text

    def _bound_text(self, figure: _Figure) -> str:
        """Return a bound such as `<1.5` or `>98.5`, rounded outward to two significant digits.

        Beside figures that have margins of error, it gets no more decimals than they do.
        """
        decimals = 1 - math.floor(math.log10(figure.bound))
        if self._margin_width:
            decimals = min(decimals, max(self._decimals, 1))
        bound = math.ceil(round(figure.bound * 10**decimals, 9)) / 10**decimals
        return f">{100 - bound:.{decimals}f}" if figure.value else f"<{bound:.{decimals}f}"

    def _margin_text(self, margin: float) -> str:
        if self._is_compact:  # so few digits would often round it to 0
            margin = max(margin, 10**-self._decimals)
        return f"{margin:,.{self._decimals}f}"


def _decimals(figures: list[_Figure], most_if_exact: int, digits: int) -> int:
    """Return enough decimals for `digits` of the median margin of error.

    Where every figure is exact, return enough for two digits of the smallest.
    """
    margins = sorted(figure.margin for figure in figures if figure.margin)
    if margins:
        magnitude = math.floor(math.log10(margins[len(margins) // 2]))
        return min(_MAX_DECIMALS, max(0, digits - 1 - magnitude))
    smallest = min((abs(figure.value) for figure in figures if figure.value), default=1)
    return min(most_if_exact, max(2, 1 - math.floor(math.log10(smallest))))
