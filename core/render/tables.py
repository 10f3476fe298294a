"""Drawing columns of text as a table, with tabulate."""

from collections.abc import Iterable, Iterator

import tabulate

from .cells import TextColumn
from .markup import Markup, escape_markdown

TITLE_PADDING = 2  # the least space beside a title, which is tabulate's default
COLUMN_GAP = 2  # the space between the columns of a text table

_TABULATE_FORMATS = {"table": "simple", "markdown": "pipe", "html": "html"}
_HTML_CLOSING_LINES = 2  # </tbody> and </table>


def draw_table(columns: list[TextColumn], markup: Markup, padding: int = TITLE_PADDING) -> str:
    """Return a table as text, Markdown or HTML. `padding` is the least space beside a title."""
    return _tabulate([_prepared(column, markup) for column in columns], markup, padding)


def draw_in_batches(
    template: list[TextColumn], batches: Iterable[list[TextColumn]], markup: Markup
) -> Iterator[str]:
    """Yield one long table in pieces of whole lines. `template` must hold its widest cells.

    tabulate is slow on a very long table and holds all of it in memory, so it draws a batch of
    rows at a time. It fits the columns to the rows that it is given. Each batch therefore starts
    with a spacer row as wide as the template, which is cut from the result along with the titles.
    """
    spacers = ["x" * column_width(_prepared(column, markup)) for column in template]

    def lines_with_spacer(batch: list[TextColumn]) -> list[str]:
        prepared = (_prepared(column, markup) for column in batch)
        spaced = [
            column._replace(texts=[spacer, *column.texts])
            for column, spacer in zip(prepared, spacers)
        ]
        return _tabulate(spaced, markup, TITLE_PADDING).split("\n")

    frame = lines_with_spacer([column._replace(texts=[]) for column in template])
    closing_lines = _HTML_CLOSING_LINES if markup == "html" else 0
    spacer_line = len(frame) - closing_lines - 1
    yield "\n".join(frame[:spacer_line])
    for batch in batches:
        lines = lines_with_spacer(batch)
        yield "\n".join(lines[spacer_line + 1 : len(lines) - closing_lines])
    yield from frame[spacer_line + 1 :]


def column_width(column: TextColumn, padding: int = TITLE_PADDING) -> int:
    """Return how many characters wide a column is."""
    title_width = max(map(len, column.title.split("\n"))) + padding
    lines = set("\n".join(column.texts).split("\n"))
    return max(title_width, *map(len, lines))


def table_width(columns: list[TextColumn], padding: int = TITLE_PADDING) -> int:
    """Return how many characters wide a text table of these columns is."""
    return sum(column_width(column, padding) + COLUMN_GAP for column in columns) - COLUMN_GAP


def _prepared(column: TextColumn, markup: Markup) -> TextColumn:
    """Return a column with its words trimmed, and escaped for Markdown. tabulate escapes HTML."""
    title = column.title
    texts = column.texts
    if not column.is_number:
        texts = [text.strip() for text in texts]
    if markup == "markdown":
        title = escape_markdown(title)
        if not column.is_number:
            texts = [escape_markdown(text) for text in texts]
    return column._replace(title=title, texts=texts)


def _tabulate(columns: list[TextColumn], markup: Markup, padding: int) -> str:
    # tabulate takes this setting only as a module constant.
    default_padding = tabulate.MIN_PADDING
    tabulate.MIN_PADDING = padding
    try:
        return tabulate.tabulate(
            zip(*(column.texts for column in columns)),
            headers=[column.title for column in columns],
            tablefmt=_TABULATE_FORMATS[markup],
            colalign=["right" if column.is_number else "left" for column in columns],
            disable_numparse=True,  # or a user's 007 would become 7
            preserve_whitespace=True,  # figures are padded so that their decimal points line up
        )
    finally:
        tabulate.MIN_PADDING = default_padding
