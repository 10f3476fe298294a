"""A report for people, in a terminal or in Markdown: its tables, notes and footer."""

import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import TextIO

from ..layout import SHARE, Column, Pivot
from ..report import Report, Row, method_of
from .cells import TextColumn, format_column, format_value
from .markdown import escaped
from .tables import (
    TEXT_WIDTH,
    fitted,
    in_markdown,
    in_text,
    is_shared_count,
    two_line_title,
    width_of,
)

ROWS_TO_A_TABLE = 5000  # longer lists come in several, so that memory stays flat
LONG_TABLE = 1000  # rows; too many to try again with fewer digits
BAR_WIDTH = 30

_EIGHTHS = " ▏▎▍▌▋▊▉█"


class PageWriter:
    """`width` is the terminal's, or None where any width will do. With `plain`, our own signs are ASCII."""

    def __init__(self, out: TextIO, markdown: bool, width: int | None, plain: bool) -> None:
        self._out, self._markdown, self._width = out, markdown, None if markdown else width
        self._encoding = "ascii" if plain else out.encoding
        self._plus_minus = "±" if self._can_show("±") else "+/-"

    def _can_show(self, text: str) -> bool:
        return text.encode(self._encoding, "replace").decode(self._encoding) == text

    def write(self, report: Report, rows: Iterable[Row], speed: str) -> None:
        layout, remaining, methods = report.layout, iter(rows), set()
        if report.answer and not self._markdown:  # a Markdown page starts with its table
            self._text(report.answer)
            self._out.write("\n")
        while some := list(
            islice(remaining, None if layout.grid or layout.arrange else ROWS_TO_A_TABLE)
        ):
            methods |= set(map(method_of, some))
            some = list(layout.arrange(some)) if layout.arrange else some
            if grid := layout.grid:
                self._table(partial(_grid, report, grid, some, self._plus_minus), [])
                if (figure := layout[grid.value]).unit != SHARE:
                    self._text(
                        f"Each figure is the {figure.about or figure.name.replace('_', ' ')}, in {figure.unit}."
                    )
                    self._out.write("\n")
            else:
                self._table(partial(self._columns, report, report.columns, some), some)
        for title, detail in (report.details if report.brief is None else report.brief).items():
            if (
                detail
                and title != layout.cheat_sheet
                and not (layout.bands and layout.bands.table == title)
            ):
                if title:
                    self._out.write(f"**{escaped(title)}**\n\n") if self._markdown else self._text(
                        title
                    )
                self._table(
                    partial(
                        self._columns, report, {name: 0 for row in detail for name in row}, detail
                    ),
                    detail,
                )
        notes = [
            layout[name].explanation
            for name in report.columns
            if layout[name].explanation and methods
        ] + report.notes
        for note in [report.answer] * bool(report.answer and self._markdown) + notes:
            self._text(note)
            self._out.write("\n" * self._markdown)
        if notes and not self._markdown:
            self._out.write("\n")
        self._text(" ".join(self._footer(report, methods, speed)))

    def _columns(
        self, report: Report, names: Iterable[str], rows: list[Row], digits: int
    ) -> list[TextColumn]:
        """Swept settings and the user's own columns are shown as they were given."""
        given, shown = (
            (*report.meta.get("swept", ()), *report.carried),
            report.layout.visible_columns(names, rows),
        )
        return [
            TextColumn(
                column,
                format_value(name),
                [format_value(row.get(name), grouped=False) for row in rows],
                False,
            )
            if name in given
            else format_column(column, rows, self._plus_minus, digits)
            for name in names
            if (column := report.layout[name]) in shown or name in given
        ]

    def _table(self, with_digits: Callable[[int], list[TextColumn]], rows: list[Row]) -> None:
        columns = with_digits(2)
        if self._markdown:
            self._out.write(in_markdown(columns) + "\n\n")
            return
        room = (
            BAR_WIDTH
            if self._width is None
            else min(BAR_WIDTH, self._width - width_of(columns) - 4)
        )
        shares = next(
            ([row.get(each.column.name) for row in rows] for each in columns if each.column.bar), []
        )
        if room >= 5 and len(shares) > 1 and all(isinstance(share, float) for share in shares):
            top = max(filter(None, shares), default=1)
            bars = [self._bar((share or 0) / top * room) for share in shares]
            columns = [*columns, TextColumn(Column(""), "", bars, False)]
        parts = list(fitted(columns, self._width))
        if len(parts) > 1 and len(rows) < LONG_TABLE and self._squeeze(with_digits):
            return
        for part in parts:
            self._out.write(in_text(part) + "\n\n")

    def _squeeze(self, with_digits: Callable[[int], list[TextColumn]]) -> bool:
        """Write a table whole if it fits with a count that all its rows share said once, or with fewer digits too."""
        for digits in (2, 1, 0):
            columns = with_digits(digits)
            shared = [each for each in columns if is_shared_count(each)]
            columns = [two_line_title(each) for each in columns if each not in shared]
            if width_of(columns, padding=0) <= (self._width or 0):
                self._out.write(in_text(columns, padding=0) + "\n")
                for each in shared:
                    self._text(f"{each.title.capitalize()}: {each.texts[0]} in every row.")
                self._out.write("\n")
                return True
        return False

    def _bar(self, length: float) -> str:
        if not self._can_show(_EIGHTHS):
            return "#" * round(length)
        whole, eighths = divmod(round(8 * length), 8)
        return (_EIGHTHS[-1] * whole + _EIGHTHS[eighths]).rstrip()

    def _text(self, text: str) -> None:
        text = text.replace("±", self._plus_minus)
        width = min(self._width or TEXT_WIDTH, TEXT_WIDTH)
        self._out.write(
            (
                escaped(text)
                if self._markdown
                else textwrap.fill(text, width, break_on_hyphens=False)
            )
            + "\n"
        )

    def _footer(self, report: Report, methods: set[str], speed: str) -> Iterator[str]:
        meta = report.meta
        if meta.get("complete") is False:
            yield "Partial results: the run was interrupted."
        rules = (
            f"Rules: {meta['rules']}."
            if "rules" in meta
            else f"Plan: {meta['options']['plan']}, {meta['cells']:,} cell{'s' * (meta['cells'] > 1)}."
        )
        names = {"exact": report.layout.method, "sample": "sampled (± is a 95% interval)"}
        method = (
            f"Method: {' and '.join(names.get(each, each) for each in sorted(methods))}."
            if methods
            else ""
        )
        yield report.layout.footer.format(rules=rules, method=method).strip()
        if "seed" in meta:
            yield f"Seed: {meta['seed']}."
        if speed:
            yield f"Speed: {speed}."


def _grid(
    report: Report, grid: Pivot, rows: list[Row], plus_minus: str, digits: int
) -> list[TextColumn]:
    lines: dict[object, Row] = {}
    across: defaultdict[str, dict[object, Row]] = defaultdict(dict)
    for row in rows:
        lines.setdefault(line := tuple(row.get(name) for name in grid.down), row)
        across[format_value(grid.across.format_map(row))][line] = row
    figure = report.layout[grid.value]
    return [
        format_column(report.layout[name], list(lines.values()), plus_minus) for name in grid.down
    ] + [
        format_column(figure, [cells.get(line, {}) for line in lines], plus_minus, digits)._replace(
            title=title
        )
        for title, cells in across.items()
    ]
