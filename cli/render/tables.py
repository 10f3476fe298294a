"""Tables for people, in a terminal or in Markdown."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice, repeat, takewhile
from typing import TextIO

from tabulate import tabulate

from cardodds import Report
from cardodds.report import PROVENANCE, Row

from .cells import Column, column, plain

ROWS_TO_A_TABLE = 5000  # longer lists come in several, so that memory stays flat
LONG_TABLE = 1000
TEXT_WIDTH = 100
BAR_WIDTH = 30

_FOR_PROGRAMS = {*PROVENANCE, "samples", "unfinished"}
_KEYS = ("player", "hand", "strategy", "opponent", "kind", "points", "score", "after")
_SAID_IN_A_NOTE = {"golf solve": {"loss"}}
_PADDING = "\ue000"
_EIGHTHS = " ▏▎▍▌▋▊▉█"


class Page:
    """`width` is the terminal's, or None where any width will do. With `plain`, our own signs are ASCII."""

    def __init__(self, out: TextIO, markdown: bool, width: int | None, plain: bool) -> None:
        self._out, self._markdown, self._width = out, markdown, None if markdown else width
        self._encoding = "ascii" if plain else out.encoding
        self._plus_minus = "±" if self._can_show("±") else "+/-"

    def _can_show(self, text: str) -> bool:
        return text.encode(self._encoding, "replace").decode(self._encoding) == text

    def write(self, report: Report, rows: Iterable[Row], speed: str) -> None:
        remaining, methods = iter(rows), set()
        while some := list(islice(remaining, ROWS_TO_A_TABLE)):
            methods |= {row.get("method") or ("exact" if row.get("seed") is None else "sample") for row in some}
            self._table(self._columns(report, some), [row.get("probability") for row in some])
        for title, detail in report.details.items():
            self._text(f"**{title}**\n" if self._markdown else title)
            self._table(
                [column(name, detail, self._plus_minus) for name in detail[0]],
                [row.get("probability") for row in detail],
            )
        for note in report.notes:
            self._text(note + "\n" * self._markdown)
        if report.notes and not self._markdown:
            self._out.write("\n")
        self._text(" ".join(self._footer(report, methods, speed)))

    def _columns(self, report: Report, rows: list[Row]) -> list[Column]:
        swept = report.meta.get("swept", ())
        if report.meta["options"].get("all"):
            return list(_by_table_size(rows, self._plus_minus))
        hidden = _FOR_PROGRAMS | _SAID_IN_A_NOTE.get(report.meta["command"], set())
        if len({row.get("method") for row in rows}) == 1:
            hidden = hidden | {"method"}
        if "equity" in report.columns:
            rows = list(_fold_random_players(rows))
        columns = []
        for name in report.columns:
            if name in swept or name in report.carried:
                cells = [plain(str(value) if name == "seed" else value) for value in (row.get(name) for row in rows)]
                columns.append(Column(plain(name), cells, False))
            elif name not in hidden and not name.endswith("_se") and any(row.get(name) is not None for row in rows):
                columns.append(column(name, rows, self._plus_minus))
        return columns

    def _table(self, columns: list[Column], shares: Sequence[float | None]) -> None:
        if self._markdown:
            escaped = [each._replace(cells=[cell.replace("|", "\\|") for cell in each.cells]) for each in columns]
            self._out.write(_render(escaped, "pipe") + "\n\n")
            return
        room = BAR_WIDTH if self._width is None else min(BAR_WIDTH, self._width - _width(columns) - 4)
        if room >= 5 and len(shares) == len(columns[0].cells) > 1 and all(isinstance(share, float) for share in shares):
            top = max(filter(None, shares), default=1)
            columns = [*columns, Column("", [self._bar((share or 0) / top * room) for share in shares], False)]
        for part in _fitted(columns, self._width):
            is_long = len(part[0].cells) >= LONG_TABLE and not any("\n" in "".join(each.cells) for each in part)
            self._out.write((_render_long(part) if is_long else _render(part, "simple")) + "\n\n")

    def _bar(self, length: float) -> str:
        if not self._can_show(_EIGHTHS):
            return "#" * round(length)
        whole, eighths = divmod(round(8 * length), 8)
        return (_EIGHTHS[-1] * whole + _EIGHTHS[eighths]).rstrip()

    def _text(self, text: str) -> None:
        text = text.replace("±", self._plus_minus)
        width = min(self._width or TEXT_WIDTH, TEXT_WIDTH)
        self._out.write((text if self._markdown else textwrap.fill(text, width, break_on_hyphens=False)) + "\n")

    def _footer(self, report: Report, methods: set[str], speed: str) -> Iterator[str]:
        meta = report.meta
        if meta["command"].endswith("strategies"):
            yield "Set parameters as in -s NAME:key=value,key=value."
            return
        if meta.get("complete") is False:
            yield "Partial results: the run was interrupted."
        yield (
            f"Rules: {meta['rules']}."
            if "rules" in meta
            else f"Plan: {meta['options']['plan']}, {meta['cells']:,} cell{'s' * (meta['cells'] > 1)}."
        )
        if meta["command"].endswith("deal"):
            yield f"Hand {meta['options']['hand']:,}."
        elif "cell" not in report.columns:
            usual = "discounted CFR" if meta.get("runs", meta["command"]) == "seka solve" else "exact"
            names = {"exact": usual, "sample": "sampled (± is a 95% interval)"}
            yield f"Method: {' and '.join(names.get(method, method) for method in sorted(methods))}."
        if "seed" in meta:
            yield f"Seed: {meta['seed']}."
        if speed:
            yield f"Speed: {speed}."


def _render(columns: list[Column], style: str) -> str:
    titles, sides = [each.title for each in columns], ["right" if each.is_number else "left" for each in columns]
    # tabulate would strip the padding that lines the figures up, so it is handed a stand-in.
    cells = [[cell.replace(" ", _PADDING) if each.is_number else cell for cell in each.cells] for each in columns]
    text = tabulate(zip(*cells), titles, style, disable_numparse=True, colalign=sides)
    return "\n".join(line.rstrip() for line in text.replace(_PADDING, " ").split("\n"))


def _render_long(columns: list[Column]) -> str:
    """tabulate takes 40 seconds for a million rows, so it lays out only the heading."""
    cells = [each.cells if each.is_number else list(map(str.strip, each.cells)) for each in columns]
    widest = [each._replace(cells=[max(texts, key=len)]) for each, texts in zip(columns, cells)]
    *heading, _ = _render(widest, "simple").split("\n")
    padded = [
        map(str.rjust if each.is_number else str.ljust, texts, repeat(len(rule)))
        for each, texts, rule in zip(columns, cells, heading[-1].split())
    ]
    return "\n".join([*heading, *("  ".join(row).rstrip() for row in zip(*padded))])


def _width(columns: list[Column]) -> int:
    lines = (
        [*(line + "  " for line in each.title.split("\n")), *"\n".join(each.cells).split("\n")] for each in columns
    )
    return sum(max(map(len, each)) + 2 for each in lines) - 2


def _wrapped(column: Column, width: int) -> Column:
    return column._replace(cells=[textwrap.fill(cell, max(width, 1)) for cell in column.cells])


def _fitted(columns: list[Column], width: int | None) -> Iterator[list[Column]]:
    """Wrap a last column of prose. If it is still too wide, wrap the titles, then split it into tables."""
    last, spare = columns[-1], (width or TEXT_WIDTH) - _width(columns[:-1]) - 2
    if last.title in ("description", "play"):
        columns = [*columns[:-1], _wrapped(last, max(spare, min(20, (width or TEXT_WIDTH) // 2)))]
    if width and _width(columns) > width:
        columns = [each._replace(title=each.title.replace(" ", "\n", 1)) for each in columns]
        columns = [_wrapped(each, width // 3) if each.title == "after" else each for each in columns]
    keys = columns[:1]
    for each in takewhile(lambda each: each.title in _KEYS, columns[1:]):
        if _width([*keys, each]) > (width or 0) * 3 // 4:
            break
        keys = [*keys, each]
    part = keys
    for each in columns[len(keys) :]:
        if width and len(part) > len(keys) and _width([*part, each]) > width:
            yield part
            part = keys
        part = [*part, each]
    yield part


def _fold_random_players(rows: list[Row]) -> Iterator[Row]:
    """Random players with the very same chances share a line."""

    def likeness(row: Row) -> object:
        return {**row, "player": None} if row["hand"] == "random" else id(row)

    for _, group in groupby(rows, likeness):
        first, *others = group
        yield (
            {**first, "player": f"{first['player']}-{others[-1]['player']}", "hand": "random, each"}
            if others
            else first
        )


def _by_table_size(rows: list[Row], plus_minus: str) -> Iterator[Column]:
    """A chart of equities, with a column for each table size."""
    sizes = list(dict.fromkeys(row["players"] for row in rows))
    for name in ("hand", "kind", "points", "hands") if rows[0]["kind"] not in rows[0]["hand"] else ("hand", "hands"):
        yield column(name, rows[:: len(sizes)], plus_minus)
    for size in sizes:
        yield column("equity", [row for row in rows if row["players"] == size], plus_minus, f"{size} players")
