"""Where a list of hands starts, and which of its columns hold the cards.

docs/files.md states the rules. Columns are numbered from 0 here, and `names` has each column's
heading, or an empty string where it has none.
"""

import re
from collections.abc import Callable

from ..errors import InputError, brief_repr, unknown_name_error
from .cell_reader import CellReader

# Patterns for headings, in lower case.
_CARD_WORD = r"(cards?|hands?|dealt|match-?ups?|c|slot|карт[аыи]?|рука)"
_CARDS_HEADING = rf"{_CARD_WORD}([ _#]*\d+|[ _][a-d])?|\d(st|nd|rd|th)?"
_ALWAYS_A_PLAYER = r"(range|hero|villain)[ _#]*\d*"
_KNOWN_HEADING = rf"{_CARDS_HEADING}|{_ALWAYS_A_PLAYER}|(player|opponent)[ _#]*\d*"
_NOT_A_PLAYER = (
    r"(dead|seen|discard|muck|burn|сброс|скид"
    r"|result|outcome|score|winn|результат|сч[её]т|рахунок).*"
)
_POINTS = r"\d+(-\d+)?"  # a cell such as 22 or 17-20

# The most columns that an error message lists.
_MAX_ACCEPTED_LISTED = 40
_MAX_COLUMNS_LISTED = 17

CellGrid = list[list[str]]  # rows of cells, or columns of them


def _matches(pattern: str, text: str) -> bool:
    return bool(re.fullmatch(pattern, text.strip().lower()))


def is_known_heading(heading: str) -> bool:
    """Return whether a heading says that its column holds cards or a player."""
    return _matches(_KNOWN_HEADING, heading)


def find_header(rows: CellGrid, reader: CellReader, wanted: list[str]) -> tuple[int, bool]:
    """Return how many rows come before the hands, and whether the last of them is a header.

    `wanted` has the columns that the user named, if any.
    """
    headings = {name for name in wanted if not name.isdigit()}
    for index, row in enumerate(rows):
        if headings and headings <= {cell.strip().lower() for cell in row}:
            return index + 1, True
    first_hand = next((index for index, row in enumerate(rows) if has_cards(row, reader)), None)
    if first_hand is None:
        if rows and _header_score(rows[0]):
            return 1, True
        return 0, False
    # Prefer a row as wide as the hands, then one with known headings, then the lowest.
    width = min(map(len, rows[first_hand:]))
    candidates = [
        (min(len(row), width), _header_score(row), index)
        for index, row in enumerate(rows[:first_hand])
    ]
    best_width, score, index = max(candidates, default=(0, 0, 0))
    if score or (width > 1 and best_width == width):
        return index + 1, True
    return first_hand, False


def _header_score(row: list[str]) -> int:
    """Return how surely a row is a header. `Hand 1` counts less, as it may only label a row."""
    known = [cell.strip() for cell in row if is_known_heading(cell)]
    return sum(1 if heading[-1].isdigit() else 2 for heading in known)


def has_cards(row: list[str], reader: CellReader) -> bool:
    """Return whether a row holds cards. A mistyped hand counts, so that it is reported."""
    digits = re.sub(r"\D", "", "".join(row))
    if digits.startswith("1234"[: reader.hand_size]):  # probably columns headed 1, 2, 3...
        return sum(map(reader.cards_in, row)) >= reader.hand_size
    return sum(map(reader.cards_meant, row)) > 1


def chosen_columns(wanted: list[str], names: list[str]) -> list[int]:
    """Return the columns that the user named. Numbers are positions, unless all are headings."""
    by_position = {str(column + 1): column for column in range(len(names))}
    by_heading = {name.lower(): column for column, name in enumerate(names) if name}
    if all(name in by_heading for name in wanted if name.isdigit()):
        known = by_position | by_heading
    else:
        known = by_heading | by_position
    for name in wanted:
        if name not in known:
            accepted = [brief_repr(choice).strip("'") for choice in known]
            raise unknown_name_error("column", name, accepted[:_MAX_ACCEPTED_LISTED])
    return [known[name] for name in wanted]


def card_columns(rows: CellGrid, names: list[str], reader: CellReader) -> list[int]:
    """Return the columns that hold cards, or an empty list if each whole line is cards."""
    if len(names) == 1 or (not any(names) and _are_plain_lines(rows, reader)):
        return []
    columns = [_filled_cells(rows, column) for column in range(len(names))]
    if reader.several:
        found = _player_columns(columns, names, reader)
    else:
        found = _hand_columns(columns, names, reader)
    if not found and any(names):
        raise InputError("no column holds cards; name one with --columns")
    return found


def _filled_cells(rows: CellGrid, column: int) -> list[str]:
    cells = (row[column].strip() for row in rows if column < len(row))
    return [cell for cell in cells if cell]


def _are_plain_lines(rows: CellGrid, reader: CellReader) -> bool:
    """Return whether most rows hold nothing but cards."""

    def is_plain(row: list[str]) -> bool:
        counts = [reader.cards_in(cell) for cell in row if cell.strip()]
        if reader.several:
            # If the first cell has several hands, spaces separate them, and commas are in ranges.
            return all(counts) or counts[0] > reader.hand_size
        return all(counts) and sum(counts) == reader.hand_size

    return 2 * sum(map(is_plain, rows)) > len(rows)


def _hand_columns(columns: CellGrid, names: list[str], reader: CellReader) -> list[int]:
    """Return one column of whole hands, or a column for each card. Headings decide first."""
    size = reader.hand_size
    every = range(len(columns))
    valid = _median_counts(columns, reader.cards_in)
    meant = _median_counts(columns, reader.cards_meant)
    headed = [column for column in every if _is_headed_as_cards(columns[column], names[column])]

    whole_hands = [column for column in headed if meant[column] > 1]
    single_cards = [column for column in headed if meant[column] == 1]
    if found := _only_reading(whole_hands, single_cards, size, names):
        return found
    if len(headed) == size and any(meant[column] for column in headed):
        return headed

    whole_hands = [column for column in every if valid[column] == size]
    single_cards = [column for column in every if valid[column] == 1]
    if found := _only_reading(whole_hands, single_cards, size, names):
        return found

    # No column holds valid hands. Read the likeliest, so that the error names a row and a cause.
    most = max(meant)
    return [column for column in every if meant[column] == most] if most else headed


def _median_counts(columns: CellGrid, count: Callable[[str], int]) -> list[int]:
    """Return the median number of cards in the cells of each column."""
    return [sorted(map(count, cells or [""]))[len(cells) // 2] for cells in columns]


def _is_headed_as_cards(cells: list[str], heading: str) -> bool:
    numbers_the_hands = "".join(cells).isdigit() and _matches("hands?", heading)
    return _matches(_CARDS_HEADING, heading) and not numbers_the_hands


def _only_reading(
    whole_hands: list[int], single_cards: list[int], hand_size: int, names: list[str]
) -> list[int]:
    """Return the columns if they make exactly one hand, or none. More than one is an error."""
    fitting = whole_hands
    if len(single_cards) >= hand_size:
        fitting = sorted(whole_hands + single_cards)
    expected = 1 if whole_hands else hand_size
    if fitting and len(fitting) != expected:
        raise ambiguous_columns_error(fitting, names)
    return fitting


def _player_columns(columns: CellGrid, names: list[str], reader: CellReader) -> list[int]:
    """Return every column with a hand or a range in it.

    Points, such as 22 or 17-20, may be either a range or a score. Any doubt is an error.
    """
    known = {column for column, name in enumerate(names) if is_known_heading(name)}
    found = set()
    only_points = set()
    for column, cells in enumerate(columns):
        if _matches(_ALWAYS_A_PLAYER, names[column]):
            found.add(column)
        elif cells and all(_matches(_POINTS, cell) for cell in cells):
            only_points.add(column)
        elif any(map(reader.is_player, cells)):
            found.add(column)

    # A span such as 17-20 is a player if its heading says so, or if there is no other opponent.
    spans = {column for column in only_points if "-" in "".join(columns[column])}
    found |= spans if len(found) < 2 else spans & known

    doubtful = spans - found
    for column in only_points - found:
        follows_a_player = bool(found) and column > min(found)
        if follows_a_player and (column in known or not any(names)):
            doubtful.add(column)
    is_partly_known = 0 < len(found & known) < len(found)
    has_other_heading = any(_matches(_NOT_A_PLAYER, names[column]) for column in found)
    if doubtful or is_partly_known or has_other_heading:
        raise ambiguous_columns_error(sorted(found | doubtful), names)
    return sorted(found)


def ambiguous_columns_error(columns: list[int], names: list[str]) -> InputError:
    """Return an error that asks the user to choose among some columns."""
    return InputError(
        f"it is ambiguous which of the columns {list_columns(columns, names)} to read; "
        "name them with --columns"
    )


def list_columns(columns: list[int], names: list[str]) -> str:
    """Return the columns for a message: each by its heading, or else by its position from 1."""
    shown = columns[:_MAX_COLUMNS_LISTED]
    return ", ".join(brief_repr(names[column] or column + 1) for column in shown)
