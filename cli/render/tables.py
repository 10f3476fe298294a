"""Columns of text as a table that fits its width."""

import textwrap
from collections.abc import Iterator
from itertools import repeat, takewhile

import tabulate

from .cells import Cells
from .markdown import escaped

LONG_TABLE = 1000
TEXT_WIDTH = 100

_PADDING = "\ue000"


def in_text(columns: list[Cells]) -> str:
    is_long = len(columns[0].texts) >= LONG_TABLE and not any("\n" in "".join(each.texts) for each in columns)
    return _render_long(columns) if is_long else render(columns, "simple")


def in_markdown(columns: list[Cells]) -> str:
    titled = (each._replace(title=escaped(each.title)) for each in columns)
    return render(
        [each if each.is_number else each._replace(texts=[*map(escaped, each.texts)]) for each in titled], "pipe"
    )


def is_shared_count(each: Cells) -> bool:
    is_count = not each.column.is_key and each.is_number and each.texts[0].replace(",", "").isdigit()
    return is_count and len(each.texts) > 1 and len(set(each.texts)) == 1


def two_line_title(each: Cells) -> Cells:
    return each._replace(title=each.title.replace(" ", "\n", 1))


def render(columns: list[Cells], style: str, padding: int = 2) -> str:
    tabulate.MIN_PADDING = padding  # beside a title
    titles, sides = [each.title for each in columns], ["right" if each.is_number else "left" for each in columns]
    # tabulate would strip the padding that lines the figures up, so it is handed a stand-in.
    cells = [[cell.replace(" ", _PADDING) if each.is_number else cell for cell in each.texts] for each in columns]
    text = tabulate.tabulate(zip(*cells), titles, style, disable_numparse=True, colalign=sides)
    return "\n".join(line.rstrip() for line in text.replace(_PADDING, " ").split("\n"))


def _render_long(columns: list[Cells]) -> str:
    """tabulate takes 40 seconds for a million rows, so it lays out only the heading."""
    cells = [each.texts if each.is_number else list(map(str.strip, each.texts)) for each in columns]
    widest = [each._replace(texts=[max(texts, key=len)]) for each, texts in zip(columns, cells)]
    *heading, _ = render(widest, "simple").split("\n")
    padded = [
        map(str.rjust if each.is_number else str.ljust, texts, repeat(len(rule)))
        for each, texts, rule in zip(columns, cells, heading[-1].split())
    ]
    return "\n".join([*heading, *("  ".join(row).rstrip() for row in zip(*padded))])


def width_of(columns: list[Cells], padding: int = 2) -> int:
    lines = (
        [*(line + " " * padding for line in each.title.split("\n")), *"\n".join(each.texts).split("\n")]
        for each in columns
    )
    return sum(max(map(len, each)) + 2 for each in lines) - 2


def _wrapped(column: Cells, width: int) -> Cells:
    return column._replace(texts=[textwrap.fill(cell, max(width, 1)) for cell in column.texts])


def fitted(columns: list[Cells], width: int | None) -> Iterator[list[Cells]]:
    """Wrap a last column of prose. If it is still too wide, wrap the titles, then split it into tables."""
    last, spare = columns[-1], (width or TEXT_WIDTH) - width_of(columns[:-1]) - 2
    if last.column.wraps:
        columns = [*columns[:-1], _wrapped(last, max(spare, min(20, (width or TEXT_WIDTH) // 2)))]
    if width and width_of(columns) > width:
        columns = list(map(two_line_title, columns))
        columns = [_wrapped(each, width // 3) if each.column.wraps and each.column.is_key else each for each in columns]
    keys = columns[:1]
    for each in takewhile(lambda each: each.column.is_key, columns[1:]):
        if width_of([*keys, each]) > (width or 0) * 3 // 4:
            break
        keys = [*keys, each]
    part = keys
    for each in columns[len(keys) :]:
        if width and len(part) > len(keys) and width_of([*part, each]) > width:
            yield part
            part = keys
        part = [*part, each]
    yield part
