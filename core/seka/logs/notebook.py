"""Hands that a player wrote down: their seat, their own cards, and everyone's moves."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...errors import InputError
from ...inputs.sheets import ROWS_STUDIED, filled_rows, read_sheet
from ...inputs.text import TextFile
from ...inputs.validators import integer_between
from ..rules.history import History, first_position, read_history
from ..rules.own_hand import HOLDING_PATTERN, read_own_hand
from ..rules.scoring import ranking_of
from ..rules.settings import Rules
from ..rules.stacks import read_stacks

NEEDED, OPTIONAL = ("seat", "cards", "history"), ("players", "stacks", "net", "hand")
_NET = integer_between(-(10**15), 10**15)


class WrittenHand(NamedTuple):
    seat: int  # from 0
    history: History
    held: list[int | None]  # the player's hand in each deal
    net: int | None
    has_holdings: bool  # in place of cards


def written_hand(cells: Mapping[str, str], rules: Rules) -> WrittenHand:
    """`cells` are by heading."""
    if missing := [name for name in NEEDED if not cells.get(name)]:
        raise InputError(f"its {missing[0]} must be given")
    players, ranking = (
        rules.table_sizes.read("players", cells.get("players") or 2),
        ranking_of(rules),
    )
    seat = integer_between(1, players).read("seat", cells["seat"]) - 1
    stacks = read_stacks(cells.get("stacks") or None, players, rules.ante)
    history = read_history(cells["history"], first_position(rules, players, stacks))
    if not (own := [step for step in history.line[-1].steps if step.seat == seat]):
        raise InputError(f"seat {seat + 1} makes no move in this history")
    deals = {0: cells["cards"], **history.deals}
    held = [
        read_own_hand(ranking, deals[each]) if each in deals else None
        for each in range(own[-1].replay + 1)
    ]
    for at in history.line[:-1]:
        if at.seat == seat and not at.hand.invited and at.hand.replay not in deals:
            raise InputError(
                f"seat {seat + 1} plays in a replay, so give its new cards there, as in deal=AhKh7d"
            )
    net = (
        _NET.read("net", cells["net"].replace("\N{MINUS SIGN}", "-"))
        if cells.get("net")
        else history.net(seat)
    )
    return WrittenHand(
        seat, history, held, net, any(map(HOLDING_PATTERN.fullmatch, deals.values()))
    )


def read_notebook(
    file: TextFile, usual: Mapping[str, str], rules: Rules
) -> Iterator[tuple[int, str, WrittenHand | InputError]]:
    """Each row's line, its `hand` cell, and what it holds or why it cannot be read. `usual` fills empty cells."""
    rows, headings = filled_rows(file, read_sheet(file)[1]), list[str]()
    for _, row in zip(range(ROWS_STUDIED), rows):
        if {"cards", "history"} <= set(headings := [cell.strip().lower() for cell in row.cells]):
            break
    else:
        raise InputError(
            f"{file.name} needs the headings {', '.join(NEEDED)}. A CSV log holds no moves; give a log in JSON lines"
        )
    if repeated := [name for name in (*NEEDED, *OPTIONAL) if headings.count(name) > 1]:
        raise InputError(f"{file.name} has two columns with the heading {repeated[0]}")
    for row in rows:
        cells = {
            **usual,
            **{name: cell.strip() for name, cell in zip(headings, row.cells) if cell.strip()},
        }
        try:
            if len(row.cells) > len(headings):
                raise InputError(
                    "it has more cells than headings; put quotes round a cell with commas in it"
                )
            yield row.line, cells.get("hand", ""), written_hand(cells, rules)
        except InputError as fault:
            yield row.line, "", fault
