"""A report for people, as text, Markdown or HTML: its answer, tables, notes and footer."""

import html
import io
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import partial
from itertools import chain, islice
from typing import Any, TextIO

from ..layout import SHARE, Column, Pivot
from ..phrases import counted
from ..report import Report, Row, method_of
from .cells import FULL_DIGITS, TextColumn, format_column, format_value
from .fitting import fit_like, fit_to_width, is_constant_count, with_two_line_title
from .markup import TEXT_WIDTH, Markup, escape_markdown
from .spool import BATCH_SIZE, RowSpool
from .tables import COLUMN_GAP, TITLE_PADDING, draw_in_batches, draw_table, table_width

MAX_BAR_WIDTH = 30
MIN_BAR_WIDTH = 5
MAX_NOTEBOOK_ROWS = 1000  # more would make a notebook slow to show and to save

_EIGHTHS = " ▏▎▍▌▋▊▉█"
_HTML_START = '<!DOCTYPE html>\n<meta charset="utf-8">\n<title>cardodds {command}</title>\n'
_HTML_STYLE = """<style>
body { font-family: sans-serif }
table { border-collapse: collapse }
th, td { padding: 0.1em 0.7em; border-bottom: 1px solid #ccc }
@page { margin: 12mm }
@media print { body { font-size: 8.5pt } p, h3 { margin: 0.5em 0 } }
</style>
"""

# Gives a table's columns, with so many significant digits of a typical margin of error.
ColumnsByDigits = Callable[[int], list[TextColumn]]


class PageWriter:
    """Writes reports to a stream.

    `width` is the terminal's, or None where any width will do. If `plain`, the plus-minus sign
    and the bars are ASCII.
    """

    def __init__(self, out: TextIO, markup: Markup, width: int | None, plain: bool) -> None:
        self._out = out
        self._markup = markup
        self._is_text = markup == "table"
        self._width = width if self._is_text else None
        self._encoding = "ascii" if plain else out.encoding or "utf-8"
        self._plus_minus = "±" if self._can_show("±") else "+/-"

    def write(self, report: Report, rows: Iterable[Row], speed: str) -> None:
        """Write a whole page. `rows` may be a stream, which finishes the report as it is read."""
        if self._markup == "html":
            self._out.write(_HTML_START.format(command=report.meta.get("command", "")))
            self._out.write(_HTML_STYLE)
        self.write_body(report, rows, speed)

    def write_body(self, report: Report, rows: Iterable[Row], speed: str) -> None:
        """Write the page without the lines that start an HTML document."""
        answer_leads = self._markup != "markdown"  # a Markdown page starts with its table
        if report.answer and answer_leads:
            self._paragraphs([report.answer])
        methods: set[str] = set()
        self._main_table(report, _recording_methods(rows, methods))
        self._details(report)
        notes = [report.answer] if report.answer and not answer_leads else []
        if methods:  # with no rows, there are no columns to explain
            notes += filter(None, (report.layout[name].explanation for name in report.columns))
        self._paragraphs(notes + report.notes)
        self._sentences(" ".join(_footer(report, methods, speed)))

    def _main_table(self, report: Report, rows: Iterable[Row]) -> None:
        layout = report.layout
        if layout.arrange or layout.grid:
            rows = list(rows)
            if not rows:
                return
            if layout.arrange:
                rows = layout.arrange(rows)
        if not layout.grid:
            self._table(report, report.columns, rows)
            return
        columns_by_digits = partial(_pivot, report, layout.grid, list(rows), self._plus_minus)
        self._short_table(columns_by_digits, [])
        figure = layout[layout.grid.value]
        if figure.unit != SHARE:
            meaning = figure.about or figure.name.replace("_", " ")
            self._paragraphs([f"Each figure is the {meaning}, in {figure.unit}."])

    def _details(self, report: Report) -> None:
        layout = report.layout
        only_charted = (layout.cheat_sheet, layout.bands.table if layout.bands else None)
        tables = report.details if report.brief is None else report.brief
        for title, rows in tables.items():
            if not rows or title in only_charted:
                continue
            if title:
                self._heading(title)
            names = list(dict.fromkeys(chain.from_iterable(rows)))
            self._table(report, names, rows)

    def _table(self, report: Report, names: Sequence[str], rows: Iterable[Row]) -> None:
        remaining = iter(rows)
        first = list(islice(remaining, BATCH_SIZE))
        if len(first) == BATCH_SIZE:
            self._long_table(report, names, chain(first, remaining))
        elif first:
            self._short_table(partial(self._columns, report, names, first, first), first)

    def _short_table(self, columns_by_digits: ColumnsByDigits, rows: list[Row]) -> None:
        columns = columns_by_digits(FULL_DIGITS)
        tables = self._fitted(columns + self._bars(columns, rows, rows))
        if len(tables) > 1 and self._write_if_compact_fits(columns_by_digits):
            return
        for table in tables:
            self._out.write(draw_table(table, self._markup) + "\n\n")

    def _long_table(self, report: Report, names: Sequence[str], rows: Iterable[Row]) -> None:
        from tempfile import TemporaryFile

        with TemporaryFile() as file:
            spool = RowSpool(rows, names, file)
            sample = spool.sample
            model = self._columns(report, names, sample, sample, FULL_DIGITS)

            def columns_of(batch: list[Row]) -> list[TextColumn]:
                columns = self._columns(report, names, batch, sample, FULL_DIGITS)
                return columns + self._bars(model, batch, sample)

            for template in self._fitted(columns_of(sample)):
                batches = (fit_like(template, columns_of(batch)) for batch in spool.batches())
                for lines in draw_in_batches(template, batches, self._markup):
                    self._out.write(lines + "\n")
                self._out.write("\n")

    def _fitted(self, columns: list[TextColumn]) -> list[list[TextColumn]]:
        return fit_to_width(columns, self._width) if self._is_text else [columns]

    def _columns(
        self, report: Report, names: Sequence[str], rows: list[Row], sample: list[Row], digits: int
    ) -> list[TextColumn]:
        """Return the rows as text. `sample` decides which columns appear, and their rounding."""
        verbatim = (*report.meta.get("swept", ()), *report.carried)
        visible = report.layout.visible_columns(names, sample)
        columns = []
        for name in names:
            column = report.layout[name]
            if name in verbatim:  # swept settings and the user's own columns stay as given
                texts = [format_value(row.get(name), grouped=False) for row in rows]
                columns.append(TextColumn(column, format_value(name), texts, is_number=False))
            elif column in visible:
                columns.append(format_column(column, rows, self._plus_minus, digits, sample))
        return columns

    def _write_if_compact_fits(self, columns_by_digits: ColumnsByDigits) -> bool:
        """Try to avoid splitting a table, and return whether it was written.

        The compact table has no padding, and states once any count that all its rows share. If
        that is not enough, it also gives up digits.
        """
        for digits in range(FULL_DIGITS, -1, -1):
            columns = columns_by_digits(digits)
            constants = [column for column in columns if is_constant_count(column)]
            kept = [with_two_line_title(column) for column in columns if column not in constants]
            if table_width(kept, padding=0) <= (self._width or 0):
                self._out.write(draw_table(kept, self._markup, padding=0) + "\n")
                for column in constants:
                    self._sentences(f"{column.title.capitalize()}: {column.texts[0]} in every row.")
                self._out.write("\n")
                return True
        return False

    def _bars(
        self, columns: list[TextColumn], rows: list[Row], sample: list[Row]
    ) -> list[TextColumn]:
        """Return a column of bars, or nothing if no column asks for one or there is no room.

        The largest value in `sample` gets the longest bar.
        """
        name = next((column.column.name for column in columns if column.column.bar), None)
        if name is None or not self._is_text or len(sample) < 2:
            return []
        room = MAX_BAR_WIDTH
        if self._width is not None:
            room = min(room, self._width - table_width(columns) - COLUMN_GAP - TITLE_PADDING)
        if room < MIN_BAR_WIDTH or not all(isinstance(row.get(name), float) for row in sample):
            return []
        largest = max(row[name] for row in sample) or 1
        bars = [self._bar((row.get(name) or 0) / largest * room) for row in rows]
        return [TextColumn(Column(""), "", bars, is_number=False)]

    def _bar(self, length: float) -> str:
        if not self._can_show(_EIGHTHS):
            return "#" * round(length)
        whole, eighths = divmod(round(8 * length), 8)
        return (_EIGHTHS[-1] * whole + _EIGHTHS[eighths]).rstrip()

    def _can_show(self, text: str) -> bool:
        return text.encode(self._encoding, "replace").decode(self._encoding) == text

    def _heading(self, title: str) -> None:
        if self._markup == "markdown":
            self._out.write(f"**{escape_markdown(title)}**\n\n")
        elif self._markup == "html":
            self._out.write(f"<h3>{html.escape(title)}</h3>\n")
        else:
            self._sentences(title)

    def _paragraphs(self, texts: list[str]) -> None:
        """Write each text on lines of its own. In plain text only the last gets a blank line."""
        for number, text in enumerate(texts, 1):
            self._sentences(text)
            if number == len(texts) or not self._is_text:
                self._out.write("\n")

    def _sentences(self, text: str) -> None:
        text = text.replace("±", self._plus_minus)
        if self._markup == "markdown":
            text = escape_markdown(text)
        elif self._markup == "html":
            text = f"<p>{html.escape(text)}</p>"
        else:
            width = min(self._width or TEXT_WIDTH, TEXT_WIDTH)
            text = textwrap.fill(text, width, break_on_hyphens=False)
        self._out.write(text + "\n")


def as_text(report: Report) -> str:
    """Return what the command prints into a pipe, without its speed and the last line break."""
    out = io.StringIO()
    PageWriter(out, "table", width=None, plain=False).write_body(report, report.rows, speed="")
    return out.getvalue().rstrip("\n")


def as_notebook_html(report: Report) -> str:
    """Return the page as one HTML element. A very long table is cut short, with a note."""
    shown = copy(report)
    if len(report.rows) > MAX_NOTEBOOK_ROWS and not report.layout.grid:
        shown.rows = report.rows[:MAX_NOTEBOOK_ROWS]
        note = f"These are the first {MAX_NOTEBOOK_ROWS:,} of {len(report.rows):,} rows."
        shown.notes = [note, *report.notes]
    out = io.StringIO()
    PageWriter(out, "html", width=None, plain=False).write_body(shown, shown.rows, speed="")
    # These classes keep Jupyter from reading a user's dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">\n{out.getvalue()}</div>'


def _recording_methods(rows: Iterable[Row], methods: set[str]) -> Iterator[Row]:
    """Yield the rows, and add the method of each to `methods`."""
    for row in rows:
        methods.add(method_of(row))
        yield row


def _footer(report: Report, methods: set[str], speed: str) -> Iterator[str]:
    """Yield the sentences that say how the results were obtained."""
    meta = report.meta
    if meta.get("complete") is False:
        yield "Partial results: the run was interrupted."
    rules = ""
    if "rules" in meta:
        rules = f"Rules: {meta['rules']}."
    elif "cells" in meta:
        rules = _plan_in_words(meta["options"], meta["cells"])
    wording = {"exact": report.layout.method, "sample": "sampled (± is a 95% interval)"}
    described = " and ".join(wording.get(method, method) for method in sorted(methods))
    method = f"Method: {described}." if methods else ""
    yield report.layout.footer.format(rules=rules, method=method).strip()
    if "seed" in meta:
        yield f"Seed: {meta['seed']}."
    if speed:
        yield f"Speed: {speed}."


def _plan_in_words(options: dict[str, Any], cell_count: int) -> str:
    """Return a sentence that names a sweep's file, if it has one, and the keys that were set."""
    changes = [f"{key}={value}" for key, value in options.get("set", {}).items()]
    phrases = filter(None, [options["plan"], *changes, counted(cell_count, "cell")])
    return f"Plan: {', '.join(phrases)}."


def _pivot(
    report: Report, pivot: Pivot, rows: list[Row], plus_minus: str, digits: int
) -> list[TextColumn]:
    """Return the columns of a pivot table: its keys, and then one for each `across` title."""
    first_rows: dict[object, Row] = {}
    rows_by_title: defaultdict[str, dict[object, Row]] = defaultdict(dict)
    for row in rows:
        key = tuple(row.get(name) for name in pivot.down)
        first_rows.setdefault(key, row)
        rows_by_title[format_value(pivot.across.format_map(row))][key] = row
    columns = [
        format_column(report.layout[name], list(first_rows.values()), plus_minus)
        for name in pivot.down
    ]
    for title, rows_by_key in rows_by_title.items():
        cells = [rows_by_key.get(key, {}) for key in first_rows]
        column = format_column(report.layout[pivot.value], cells, plus_minus, digits)
        columns.append(column._replace(title=title))
    return columns
