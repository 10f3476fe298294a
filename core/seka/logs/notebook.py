"""Notebooks: spreadsheets in which a player wrote down their seat, their cards and all the moves.

docs/review.md gives the format.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from ...errors import InputError, brief_repr
from ...files import file_suffix
from ...inputs.sheets import ROWS_STUDIED, SheetRow, filled_rows, read_sheet
from ...inputs.text import TextFile
from ...inputs.validators import DOTTED_THOUSANDS, MAX_COUNT, integer_between
from ...report import Report, Row
from ..rules.history import History, first_position, read_history
from ..rules.own_hand import HOLDING_PATTERN, read_own_hand
from ..rules.scoring import ranking_of
from ..rules.settings import Rules
from ..rules.stacks import read_stacks
from .nets import why_impossible

REQUIRED_HEADINGS = ("seat", "cards", "history")
HEADINGS = (*REQUIRED_HEADINGS, "players", "stacks", "net", "hand")
SYNONYMS = {"stack": "stacks", "result": "net"}
MAX_ROWS_NAMED = 20  # in notes, for each kind of problem

# The kinds of problem, by the key of the report's `meta` that counts them.
_PROBLEM_LABELS = {
    "faults": "Rows left out",
    "impossible_nets": "Impossible nets",
    "skipped_lines": "Lines with no hand",
}
_NET = integer_between(-MAX_COUNT, MAX_COUNT)
_JSON_LINE = re.compile(r"^[ \t\[]*+\{", re.MULTILINE)


class WrittenHand(NamedTuple):
    """One hand, as the player who wrote it down saw it."""

    seat: int  # from 0
    history: History
    held: list[int | None]  # the number of the player's hand in each deal, or None if not in it
    net: int | None  # None if it is not known
    has_holdings: bool  # whether a holding, such as 21, was written in place of cards


def is_notebook(file: TextFile) -> bool:
    """Return whether a file is a notebook rather than a log, by its suffix or else by its text."""
    suffix = file_suffix(file.name)
    if suffix in ("csv", "tsv"):
        return True
    if suffix in ("json", "jsonl"):
        return False
    return not _JSON_LINE.search(file.peek())


def written_hand(cells: Mapping[str, str], rules: Rules) -> WrittenHand:
    """Return the hand in a row's cells, which are keyed by heading."""
    for heading in REQUIRED_HEADINGS:
        if not cells.get(heading):
            raise InputError(f"its {heading} must be given")
    players = rules.table_sizes.read("players", cells.get("players") or 2)
    seat = integer_between(1, players).read("seat", cells["seat"]) - 1
    stacks = read_stacks(cells.get("stacks") or None, players, rules.ante)
    history = read_history(cells["history"], first_position(rules, players, stacks))
    deals = {0: cells["cards"], **history.deals}
    held = _hands_held(history, seat, deals, rules)
    net = _read_net(cells["net"]) if cells.get("net") else history.net(seat)
    has_holdings = any(map(HOLDING_PATTERN.fullmatch, deals.values()))
    return WrittenHand(seat, history, held, net, has_holdings)


def _hands_held(
    history: History, seat: int, deals: Mapping[int, str], rules: Rules
) -> list[int | None]:
    """Return the seat's hand in each deal up to its last move. `deals` has its cards by replay."""
    own_steps = [step for step in history.line[-1].steps if step.seat == seat]
    if not own_steps:
        raise InputError(f"seat {seat + 1} makes no move in this history")
    for position in history.line[:-1]:
        is_betting = position.seat == seat and not position.hand.invited
        if is_betting and position.hand.replay not in deals:
            raise InputError(
                f"seat {seat + 1} plays in a replay, so give its new cards there, as in deal=AhKh7d"
            )
    ranking = ranking_of(rules)
    return [
        read_own_hand(ranking, deals[replay]) if replay in deals else None
        for replay in range(own_steps[-1].replay + 1)
    ]


def _read_net(written: str) -> int:
    """Return the chips in a cell, however a spreadsheet has formatted them.

    Chips are whole, so a dot, comma or space before exactly three digits separates thousands.
    """
    text = re.sub("[\N{MINUS SIGN}\N{EN DASH}]", "-", written)
    text = re.sub(r"^\((\d.*)\)$|^(\d.*)-$", r"-\1\2", text)  # accounts write (20) or 20-
    text = re.sub(r"[.,]00?$", "", text)
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}([.,'’\s]\d{3})+", text):
        text = re.sub(r"[.,'’\s]", "", text)
    try:
        return int(_NET.convert(text))
    except ValueError:
        raise InputError(
            f"net must be a whole number of chips, not {brief_repr(written)}"
        ) from None


def read_notebook(
    file: TextFile, defaults: Mapping[str, str], rules: Rules, report: Report
) -> Iterator[tuple[Row, WrittenHand]]:
    """Yield each valid hand, after the cells that identify it in the report.

    `defaults` fills empty cells. A bad row is left out, and an impossible net is treated as
    unknown. The report's notes name both.
    """
    hands = 0
    first_fault = ""
    for row, cells, width in _hand_rows(file, report):
        hands += 1
        try:
            if len(row.cells) > width:
                raise InputError(
                    "it has more cells than headings; put quotes round a cell with commas in it"
                )
            hand = written_hand({**defaults, **cells}, rules)
        except InputError as fault:
            first_fault = first_fault or f"; line {row.line}: {fault}"
            _count_problem(report, "faults", f"Left out line {row.line}: {fault}.")
            continue
        identity = {"hand": cells.get("hand") or hands, "line": row.line}
        yield identity, _without_impossible_net(hand, row.line, report)
    if hands == report.meta.get("faults", 0):
        raise InputError(f"{file.name} has no good hand{first_fault}")
    for key, label in _PROBLEM_LABELS.items():
        if report.meta.get(key, 0) > MAX_ROWS_NAMED:
            report.note(f"{label} in all: {report.meta[key]:,}.")


def _hand_rows(file: TextFile, report: Report) -> Iterator[tuple[SheetRow, dict[str, str], int]]:
    """Yield each row that is meant as a hand, its cells by heading, and the header's width."""
    file.is_strict = True
    delimiter, batches = read_sheet(file)
    rows = filled_rows(file, batches)
    header = _find_header(file, rows)
    columns = _known_columns(file, header)
    report.notes += file.notes
    report.needs_bom = file.needs_bom
    _note_unused_columns(header, columns, report)
    for row in rows:
        if row.cells == header.cells:  # people repeat the header for each page or evening
            continue
        cells = _cells_by_heading(row, columns, delimiter)
        is_hand = "cards" in cells or "history" in cells or cells.get("seat", "").isdigit()
        if not is_hand:  # a total, say
            text = brief_repr(delimiter.join(row.cells))
            _count_problem(report, "skipped_lines", f"Line {row.line} holds no hand: {text}.")
            continue
        if "net" in cells and not re.search(r"\d", cells["net"]):
            del cells["net"]
            report.note("A net or result with no number in it, such as 'won', counts as empty.")
        yield row, cells, len(header.cells)


def _count_problem(report: Report, key: str, note: str) -> None:
    """Count a problem in the report's `meta`. Only the first few of each kind get their note."""
    report.meta[key] = report.meta.get(key, 0) + 1
    if report.meta[key] <= MAX_ROWS_NAMED:
        report.note(note)


def _without_impossible_net(hand: WrittenHand, line: int, report: Report) -> WrittenHand:
    """Return the hand, with its net unknown if the net and the history disagree."""
    if hand.net is None:
        return hand
    cause = why_impossible(hand.net, hand.history, hand.seat)
    if cause is None:
        return hand
    note = f"Line {line}: a net of {hand.net:,} is impossible, and is not counted; {cause}."
    _count_problem(report, "impossible_nets", note)
    return hand._replace(net=None)


def _headings(row: SheetRow) -> list[str]:
    return [cell.strip().lower() for cell in row.cells]


def _find_header(file: TextFile, rows: Iterator[SheetRow]) -> SheetRow:
    """Return the row of headings, and leave `rows` at the row after it."""
    for row in islice(rows, ROWS_STUDIED):
        if {"cards", "history"} <= set(_headings(row)):
            return row
    raise InputError(
        f"{file.name} needs the headings {', '.join(REQUIRED_HEADINGS)} to be a notebook. "
        "A log must be in JSON lines, as a CSV log holds no moves"
    )


def _known_columns(file: TextFile, header: SheetRow) -> dict[str, int]:
    """Return the column of each known heading. A synonym yields to the heading that it means."""
    headings = _headings(header)
    columns: dict[str, int] = {}
    for column, heading in enumerate(headings):
        name = SYNONYMS.get(heading, heading)
        is_spare_synonym = name != heading and name in headings
        if name not in HEADINGS or is_spare_synonym:
            continue
        if name in columns:
            raise InputError(f"{file.name} has two columns with the heading {heading}")
        columns[name] = column
    return columns


def _note_unused_columns(header: SheetRow, columns: Mapping[str, int], report: Report) -> None:
    unused = [
        brief_repr(heading.strip())
        for column, heading in enumerate(header.cells)
        if heading.strip() and column not in columns.values()
    ]
    if unused:
        report.note(
            f"Columns not used: {', '.join(unused)}. "
            f"A notebook's headings are {', '.join(HEADINGS)}."
        )


def _cells_by_heading(row: SheetRow, columns: Mapping[str, int], delimiter: str) -> dict[str, str]:
    """Return the cells of the known columns that are not empty."""
    cells = {
        name: row.cells[column].strip()
        for name, column in columns.items()
        if column < len(row.cells) and row.cells[column].strip()
    }
    if "stacks" in cells:
        cells["stacks"] = _without_thousands_separators(cells["stacks"], delimiter)
    return cells


def _without_thousands_separators(stacks: str, delimiter: str) -> str:
    """Remove the separators that a spreadsheet put in a number, where they cannot be a list's."""
    # A sheet with semicolons has a decimal comma, so its dots separate thousands.
    if delimiter == ";" and DOTTED_THOUSANDS.fullmatch(stacks):
        return stacks.replace(".", "")
    return re.sub(r"(?<=\d)[\xa0\u202f](?=\d{3}\b)", "", stacks)  # no-break spaces
