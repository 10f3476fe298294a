"""Columns of text as a table that fits its width."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat, takewhile, zip_longest

from .cells import TextColumn
from .markdown import escaped

TEXT_WIDTH = 100

Lines = Iterable[Sequence[str]]  # each is its cells, padded to their columns' widths


def in_text(columns: list[TextColumn], padding: int = 2) -> str:
    """`padding` is the least room beside a title."""
    titles, widths, rows = _laid_out(columns, padding)
    return "\n".join(
        "  ".join(line).rstrip()
        for line in chain(titles, [["-" * width for width in widths]], rows)
    )


def in_markdown(columns: list[TextColumn]) -> str:
    safe = [
        each._replace(
            title=escaped(each.title),
            texts=each.texts if each.is_number else [*map(escaped, each.texts)],
        )
        for each in columns
    ]
    titles, widths, rows = _laid_out(safe, padding=2)
    heading, *lines = (f"| {' | '.join(line)} |" for line in chain(titles, rows))
    rule = (
        "-" * (width + 1) + ":" if each.is_number else ":" + "-" * (width + 1)
        for each, width in zip(safe, widths)
    )
    return "\n".join([heading, f"|{'|'.join(rule)}|", *lines])


def _laid_out(columns: list[TextColumn], padding: int) -> tuple[Lines, list[int], Lines]:
    """The lines of the titles, each column's width, and the lines of the rows."""
    columns = [
        each if each.is_number else each._replace(texts=[*map(str.strip, each.texts)])
        for each in columns
    ]
    widths = [width_of([each], padding) for each in columns]

    def lines(cells: Sequence[Sequence[str]]) -> Lines:
        if any("\n" in "".join(texts) for texts in cells):
            split = (
                zip_longest(*(cell.split("\n") for cell in row), fillvalue="")
                for row in zip(*cells)
            )
            cells = list(zip(*chain.from_iterable(split)))
        sides = (str.rjust if each.is_number else str.ljust for each in columns)
        return zip(
            *(map(side, texts, repeat(width)) for side, texts, width in zip(sides, cells, widths))
        )

    return (
        lines([[each.title] for each in columns]),
        widths,
        lines([each.texts for each in columns]),
    )


def is_shared_count(each: TextColumn) -> bool:
    is_count = (
        not each.column.is_key and each.is_number and each.texts[0].replace(",", "").isdigit()
    )
    return is_count and len(each.texts) > 1 and len(set(each.texts)) == 1


def two_line_title(each: TextColumn) -> TextColumn:
    return each._replace(title=each.title.replace(" ", "\n", 1))


def width_of(columns: list[TextColumn], padding: int = 2) -> int:
    lines = (
        [
            *(line + " " * padding for line in each.title.split("\n")),
            *"\n".join(each.texts).split("\n"),
        ]
        for each in columns
    )
    return sum(max(map(len, each)) + 2 for each in lines) - 2


def _wrapped(column: TextColumn, width: int) -> TextColumn:
    return column._replace(texts=[textwrap.fill(cell, max(width, 1)) for cell in column.texts])


def _is_prose(each: TextColumn) -> bool:
    return each.column.wraps and not each.column.is_key


def fitted(columns: list[TextColumn], width: int | None) -> Iterator[list[TextColumn]]:
    """Wrap a column of prose. If it is still too wide, wrap the titles, then split it into tables."""
    spare = (width or TEXT_WIDTH) - width_of([each for each in columns if not _is_prose(each)]) - 2
    room = max(spare, min(20, (width or TEXT_WIDTH) // 2))
    columns = [_wrapped(each, room) if _is_prose(each) else each for each in columns]
    if width and width_of(columns) > width:
        columns = list(map(two_line_title, columns))
        columns = [
            _wrapped(each, width // 3) if each.column.wraps and each.column.is_key else each
            for each in columns
        ]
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
