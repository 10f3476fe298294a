"""Making a text table fit the width of a terminal."""

import textwrap
from itertools import takewhile

from .cells import TextColumn
from .markup import TEXT_WIDTH
from .tables import COLUMN_GAP, column_width, table_width

_MIN_PROSE_WIDTH = 20


def fit_to_width(columns: list[TextColumn], width: int | None) -> list[list[TextColumn]]:
    """Return one table that fits the width, or else several that share out its columns.

    Prose is always wrapped. If the table is still too wide, so are the titles and long keys, and
    only then is it split. A width of None sets no limit on anything but prose.
    """
    columns = _with_prose_wrapped(columns, width or TEXT_WIDTH)
    if not width or table_width(columns) <= width:
        return [columns]
    narrowed = []
    for column in map(with_two_line_title, columns):
        is_long_key = column.column.wraps and column.column.is_key
        narrowed.append(_wrapped(column, width // 3) if is_long_key else column)
    return _split(narrowed, width)


def fit_like(template: list[TextColumn], batch: list[TextColumn]) -> list[TextColumn]:
    """Return the columns of a batch of rows that a fitted table has, titled and wrapped alike."""
    texts = {column.column.name: column.texts for column in batch}
    fitted = []
    for model in template:
        column = model._replace(texts=texts[model.column.name])
        fitted.append(_wrapped(column, column_width(model)) if _is_wrapped(model) else column)
    return fitted


def is_constant_count(column: TextColumn) -> bool:
    """Return whether a column repeats one count in every row, so a sentence could replace it."""
    if column.column.is_key or not column.is_number or len(column.texts) < 2:
        return False
    return column.texts[0].replace(",", "").isdigit() and len(set(column.texts)) == 1


def with_two_line_title(column: TextColumn) -> TextColumn:
    """Return the column with its title broken at the first space."""
    return column._replace(title=column.title.replace(" ", "\n", 1))


def _with_prose_wrapped(columns: list[TextColumn], width: int) -> list[TextColumn]:
    others = [column for column in columns if not _is_prose(column)]
    spare = width - table_width(others) - COLUMN_GAP
    room = max(spare, min(_MIN_PROSE_WIDTH, width // 2))
    return [_wrapped(column, room) if _is_prose(column) else column for column in columns]


def _split(columns: list[TextColumn], width: int) -> list[list[TextColumn]]:
    """Return tables that each start with the key columns, or as many as leave room for others."""
    keys = columns[:1]
    for column in takewhile(lambda column: column.column.is_key, columns[1:]):
        if table_width([*keys, column]) > width * 3 // 4:
            break
        keys.append(column)
    tables = [list(keys)]
    for column in columns[len(keys) :]:
        current = tables[-1]
        if len(current) > len(keys) and table_width([*current, column]) > width:
            tables.append([*keys, column])
        else:
            current.append(column)
    return tables


def _wrapped(column: TextColumn, width: int) -> TextColumn:
    return column._replace(texts=[textwrap.fill(text, max(width, 1)) for text in column.texts])


def _is_wrapped(column: TextColumn) -> bool:
    return any("\n" in text for text in column.texts)


def _is_prose(column: TextColumn) -> bool:
    return column.column.wraps and not column.column.is_key
