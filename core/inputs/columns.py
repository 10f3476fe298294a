"""Where a list of hands starts, and which of its columns hold the cards. docs/files.md states the rule."""

import re
from collections.abc import Callable

from ..errors import InputError, brief_repr, unknown_name_error
from .cell_reader import CellReader

_CARDS = r"((cards?|hands?|dealt|match-?ups?|c|slot|карт[аыи]?|рука)([ _#]*\d+|[ _][a-d])?|\d(st|nd|rd|th)?)"
_PLAYER = r"(range|hero|villain)[ _#]*\d*"
_NAMED = rf"{_CARDS}|{_PLAYER}|(player|opponent)[ _#]*\d*"
_NO_PLAYER = r"(dead|seen|discard|muck|burn|сброс|скид|result|outcome|score|winn|результат|сч[её]т|рахунок).*"

CellGrid = list[list[str]]  # rows of cells, or columns of them


def _is(pattern: str, text: str) -> bool:
    return bool(re.fullmatch(pattern, text.strip().lower()))


def find_header(rows: CellGrid, reader: CellReader, wanted: list[str]) -> tuple[int, bool]:
    """How many rows come before the hands, and whether the last of them is a header."""
    names = {name for name in wanted if not name.isdigit()}
    for index, row in enumerate(rows):
        if names and names <= {cell.strip().lower() for cell in row}:
            return index + 1, True
    first = next((index for index, row in enumerate(rows) if _has_cards(row, reader)), None)
    if first is None:
        return (1, True) if rows and naming(rows[0]) else (0, False)
    width = min(map(len, rows[first:]))
    candidates = [
        (min(len(row), width), naming(row), index) for index, row in enumerate(rows[:first])
    ]
    cells, is_named, index = max(candidates, default=(0, 0, 0))
    return (index + 1, True) if is_named or 1 < width == cells else (first, False)


def naming(row: list[str]) -> int:
    """How surely a row names columns of cards. `Hand 1` may be only the label of a row."""
    return sum(1 if cell.strip()[-1].isdigit() else 2 for cell in row if _is(_NAMED, cell))


def _has_cards(row: list[str], reader: CellReader) -> bool:
    """A mistyped hand counts, so that it is reported. Columns that are numbered 1, 2, 3... do not."""
    if re.sub(r"\D", "", "".join(row)).startswith("1234"[: reader.hand_size]):
        return sum(map(reader.cards_in, row)) >= reader.hand_size
    return sum(map(reader.cards_meant, row)) > 1


def chosen_columns(wanted: list[str], names: list[str]) -> list[int]:
    """Numbers are places, unless each of them is a heading."""
    by_place = {str(column + 1): column for column in range(len(names))}
    by_name = {name.lower(): column for column, name in enumerate(names) if name}
    known = (
        by_place | by_name
        if all(name in by_name for name in wanted if name.isdigit())
        else by_name | by_place
    )
    for name in wanted:
        if name not in known:
            raise unknown_name_error(
                "column", name, [brief_repr(name).strip("'") for name in known][:40]
            )
    return [known[name] for name in wanted]


def card_columns(rows: CellGrid, names: list[str], reader: CellReader) -> list[int]:
    """No column at all means that each whole line is cards."""
    if len(names) == 1 or (not any(names) and _are_plain(rows, reader)):
        return []
    columns = [
        [row[c].strip() for row in rows if c < len(row) and row[c].strip()]
        for c in range(len(names))
    ]
    found = (_players if reader.several else _one_hand)(columns, names, reader)
    if not found and any(names):
        raise InputError("no column holds cards; name one with --columns")
    return found


def _are_plain(rows: CellGrid, reader: CellReader) -> bool:
    counts = [[reader.cards_in(cell) for cell in row if cell.strip()] for row in rows]
    if reader.several:  # where spaces part the players, commas are in ranges
        return 2 * sum(all(row) or row[0] > reader.hand_size for row in counts) > len(rows)
    return 2 * sum(all(row) and sum(row) == reader.hand_size for row in counts) > len(rows)


def _one_hand(columns: CellGrid, names: list[str], reader: CellReader) -> list[int]:
    """One column of whole hands, or a column for each card. Headings settle a doubt."""

    def usual(count: Callable[[str], int]) -> list[int]:
        return [sorted(map(count, cells or [""]))[len(cells) // 2] for cells in columns]

    def reading(whole: list[int], single: list[int]) -> list[int]:
        fitting = sorted(whole + single) if len(single) >= size else whole
        if fitting and len(fitting) != (1 if whole else size):
            raise ambiguous(fitting, names)
        return fitting

    size, held, meant = reader.hand_size, usual(reader.cards_in), usual(reader.cards_meant)
    counting = [
        c for c, cells in enumerate(columns) if "".join(cells).isdigit() and _is("hands?", names[c])
    ]
    named = [c for c, name in enumerate(names) if _is(_CARDS, name) and c not in counting]
    return (
        reading([c for c in named if meant[c] > 1], [c for c in named if meant[c] == 1])
        or (named if len(named) == size and any(meant[c] for c in named) else [])
        or reading(
            *([c for c, count in enumerate(held) if count == wanted] for wanted in (size, 1))
        )
        or [
            c for c, count in enumerate(meant) if count == max(meant) > 0
        ]  # no hand, so that its row says why
        or named
    )


def _players(columns: CellGrid, names: list[str], reader: CellReader) -> list[int]:
    """Every column with a hand or a range in it. Points, such as 22 or 17-20, could be something else."""
    points = [
        c
        for c, cells in enumerate(columns)
        if cells and all(_is(r"\d+(-\d+)?", cell) for cell in cells)
    ]
    named = {c for c, name in enumerate(names) if _is(_NAMED, name)}
    sure = [c for c, name in enumerate(names) if _is(_PLAYER, name)]
    found = [
        c
        for c, cells in enumerate(columns)
        if c in sure or (c not in points and any(map(reader.is_player, cells)))
    ]
    spans = [c for c in points if c not in found and "-" in "".join(columns[c])]
    found = sorted(
        found + [c for c in spans if c in named or len(found) < 2]
    )  # the only opponent is no score
    spans = [c for c in spans if c not in found]
    numbers = [
        c
        for c in points
        if c not in found and (c in named or not any(names)) and found and c > found[0]
    ]
    is_partly_named = 0 < len(named.intersection(found)) < len(found)
    if spans or numbers or is_partly_named or any(_is(_NO_PLAYER, names[c]) for c in found):
        raise ambiguous(sorted({*found, *spans, *numbers}), names)
    return found


def ambiguous(columns: list[int], names: list[str]) -> InputError:
    return InputError(
        f"it is ambiguous which of the columns {listed(columns, names)} to read; name them with --columns"
    )


def listed(columns: list[int], names: list[str]) -> str:
    return ", ".join(brief_repr(names[column] or column + 1) for column in columns[:17])
