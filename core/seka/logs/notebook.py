"""Notebooks: spreadsheets in which a player wrote down their seat, their cards and all the moves.

docs/friends.md gives the format. headings.py finds the columns, and written_hands.py reads a row.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice, tee
from typing import NamedTuple

from ...errors import InputError, brief_repr, error_context
from ...files import file_suffix
from ...inputs.sheets import ROWS_STUDIED, SheetRow, filled_rows, is_workbook, read_sheets
from ...inputs.text import TextFile
from ...inputs.validators import DOTTED_THOUSANDS
from ...report import Report, Row
from ..rules.settings import Rules
from ..rules.words import WRITER, word_key
from .headings import FIELDS, ColumnChoice, NotebookHeader, find_header, read_column_choice
from .written_hands import WrittenHand, written_hand

MAX_ROWS_NAMED = 20  # in notes, for each kind of problem
COUNTED_PLAYERS_NOTE = (
    "Where the turn did not go round the table, the players were counted from the history; "
    "--players sets their number."
)

# The kinds of problem, by the key of the report's `meta` that counts them.
_PROBLEM_LABELS = {
    "faults": "Rows left out",
    "impossible_nets": "Impossible nets",
    "unused_cells": "Cells not used",
    "skipped_lines": "Lines with no hand",
}
_JSON_LINE = re.compile(r"^[ \t\[]*+\{", re.MULTILINE)
_BLANK = " \t\n\xa0-–—?"  # a cell with nothing else is empty


class _HandRow(NamedTuple):
    """A row that is meant as a hand."""

    line: int
    sheet: str  # its title, if the workbook has hands on several sheets
    cells: dict[str, str]  # by field
    is_too_wide: bool
    dispensable: list[str]  # as `NotebookHeader` has them

    @property
    def place(self) -> str:
        """Where the row is, in words that can follow `line`."""
        return f"{self.line} of {brief_repr(self.sheet)}" if self.sheet else str(self.line)


def is_notebook(file: TextFile) -> bool:
    """Return whether a file is a notebook rather than a log, by its suffix or else by its text."""
    suffix = file_suffix(file.name)
    if suffix in ("csv", "tsv") or is_workbook(file):
        return True
    if suffix in ("json", "jsonl"):
        return False
    return not _JSON_LINE.search(file.peek())


def read_notebook(
    file: TextFile,
    defaults: Mapping[str, str],
    rules: Rules,
    report: Report,
    columns: ColumnChoice = None,
    needs_cards: bool = True,
) -> Iterator[tuple[Row, WrittenHand]]:
    """Yield each valid hand, after the cells that identify it in the report.

    `defaults` fills empty cells, and `columns` is the user's `--columns`. Unless `needs_cards`, a
    row needs only its history. A bad row is left out, and an impossible net is treated as unknown.
    The report's notes name both.
    """
    required = ("cards", "history") if needs_cards else ("history",)
    rows, lookahead = tee(_hand_rows(file, read_column_choice(columns), required, report))
    reader = _RowReader(defaults, rules, needs_cards, report)
    reader.study(islice(lookahead, ROWS_STUDIED))
    del lookahead  # which would keep every row in memory
    hands = 0
    first_fault = ""
    for hands, row in enumerate(rows, 1):
        try:
            hand = reader.read(row)
        except InputError as fault:
            first_fault = first_fault or f"; line {row.place}: {fault}"
            _count_problem(report, "faults", f"Left out line {row.place}: {_clause(fault)}")
            continue
        name = row.cells.get("hand") or hands
        yield {"hand": f"{row.sheet} {name}" if row.sheet else name, "line": row.line}, hand
    if hands == report.meta.get("faults", 0):
        raise InputError(f"{file.name} has no good hand{first_fault}")
    for key, label in _PROBLEM_LABELS.items():
        if report.meta.get(key, 0) > MAX_ROWS_NAMED:
            report.note(f"{label} in all: {report.meta[key]:,}.")


def _clause(fault: object) -> str:
    """Return a message with the mark that ends a note."""
    return str(fault) if str(fault).endswith("?") else f"{fault}."


class _RowReader:
    """Reads rows in turn, and remembers who played the last hand that named its players."""

    def __init__(
        self, defaults: Mapping[str, str], rules: Rules, needs_cards: bool, report: Report
    ) -> None:
        self._defaults = defaults
        self._rules = rules
        self._needs_cards = needs_cards
        self._report = report
        self._previous: Sequence[str | None] = ()
        self._spellings: dict[str, str] = {}  # of each name, by its key

    def study(self, first_rows: Iterable[_HandRow]) -> None:
        """Take the first table that is certain to stand for the hand before the first."""
        for row in first_rows:
            with suppress(InputError):
                hand = self._hand({**row.cells, "shown": ""})
                if not hand.is_size_counted and None not in hand.players:
                    self._previous = hand.players
                    return

    def _hand(self, cells: Mapping[str, str]) -> WrittenHand:
        filled = {**self._defaults, **cells}
        return written_hand(filled, self._rules, self._previous, self._needs_cards)

    def read(self, row: _HandRow) -> WrittenHand:
        """Return a row's hand, and note what is not counted in it."""
        if row.is_too_wide:
            raise InputError(
                "it has more cells than headings; put quotes round a cell with commas in it"
            )
        try:
            hand = self._hand(row.cells)
        except InputError as fault:
            hand = self._hand_without_a_cell(row, fault)
        if hand.net_problem:
            note = f"Line {row.place}: {hand.net_problem}."
            _count_problem(self._report, "impossible_nets", note)
        if hand.is_size_counted and len(hand.players) != len(self._previous):
            self._report.note(COUNTED_PLAYERS_NOTE)
        hand = hand._replace(players=[name and self._spelling(name) for name in hand.players])
        if set(hand.players) - {None, WRITER}:
            self._previous = hand.players
        return hand

    def _hand_without_a_cell(self, row: _HandRow, fault: InputError) -> WrittenHand:
        """Return the hand that a row holds without one dispensable cell, or raise its fault."""
        for field in row.dispensable:
            if field not in row.cells:
                continue
            with suppress(InputError):
                hand = self._hand({**row.cells, field: ""})
                cell = brief_repr(row.cells[field])
                note = f"Line {row.place}: the cell {cell} is not used; {_clause(fault)}"
                _count_problem(self._report, "unused_cells", note)
                return hand
        raise fault

    def _spelling(self, name: str) -> str:
        """Return a name as it was first written, with a capital letter."""
        if name == WRITER:
            return name
        return self._spellings.setdefault(word_key(name), name.title() if name.islower() else name)


def _count_problem(report: Report, key: str, note: str) -> None:
    """Count a problem in the report's `meta`. Only the first few of each kind get their note."""
    report.meta[key] = report.meta.get(key, 0) + 1
    if report.meta[key] <= MAX_ROWS_NAMED:
        report.note(note)


def _hand_rows(
    file: TextFile, choice: Mapping[str, str], required: Sequence[str], report: Report
) -> Iterator[_HandRow]:
    """Yield the rows that are meant as hands, from every sheet that has a notebook's headings."""
    file.is_strict = True
    pages = []
    for sheet in read_sheets(file):
        rows = filled_rows(file, sheet.batches)
        start = list(islice(rows, ROWS_STUDIED))
        with error_context(file.name):
            header = find_header(start, choice, required)
        if header:
            below = start[start.index(header.row) + 1 :] if header.row else start
            pages.append((sheet, header, chain(below, rows)))
        elif start and sheet.title:
            report.note(f"The sheet {brief_repr(sheet.title)} lacks the headings, and is not read.")
    if not pages:
        raise _no_header_error(file, choice, required)
    report.notes += file.notes
    report.needs_bom = file.needs_bom
    for sheet, header, below_header in pages:
        _note_unused_columns(header, report)
        title = sheet.title if len(pages) > 1 else ""
        yield from _rows_of_page(below_header, header, title, sheet.delimiter, report)


def _no_header_error(
    file: TextFile, choice: Mapping[str, str], required: Sequence[str]
) -> InputError:
    if choice:
        headings = [brief_repr(name) for name in choice.values()]
        headings += [field for field in required if field not in choice]
        return InputError(f"{file.name} has no row with the columns {', '.join(headings)}")
    noun = "headings" if len(required) > 1 else "heading"
    return InputError(
        f"{file.name} needs the {noun} {' and '.join(required)} to be a notebook; "
        "--columns names others. A log must be in JSON lines, as a CSV log holds no moves"
    )


def _rows_of_page(
    rows: Iterable[SheetRow], header: NotebookHeader, title: str, delimiter: str, report: Report
) -> Iterator[_HandRow]:
    dispensable = header.dispensable
    for row in rows:
        if header.row and row.cells == header.row.cells:  # repeated for each page or evening
            continue
        cells = _cells_by_field(row, header.columns, delimiter)
        is_too_wide = header.row is not None and len(row.cells) > len(header.row.cells)
        hand_row = _HandRow(row.line, title, cells, is_too_wide, dispensable)
        is_hand = "cards" in cells or "history" in cells or cells.get("seat", "").isdigit()
        if not is_hand:  # a total, say
            text = brief_repr(delimiter.join(row.cells))
            _count_problem(report, "skipped_lines", f"Line {hand_row.place} holds no hand: {text}.")
            continue
        if "net" in cells and not re.search(r"\d", cells["net"]):
            del cells["net"]
            report.note("A net or result with no number in it, such as 'won', counts as empty.")
        yield hand_row


def _note_unused_columns(header: NotebookHeader, report: Report) -> None:
    unused = [
        brief_repr(heading.strip())
        for column, heading in enumerate(header.row.cells if header.row else ())
        if heading.strip() and column not in header.columns.values()
    ]
    if unused:
        report.note(
            f"Columns not used: {', '.join(unused)}. "
            f"--columns can name one as {', '.join(FIELDS[:-1])} or {FIELDS[-1]}."
        )


def _cells_by_field(row: SheetRow, columns: Mapping[str, int], delimiter: str) -> dict[str, str]:
    """Return the cells of the known columns that are not empty."""
    cells = {
        field: row.cells[column].strip()
        for field, column in columns.items()
        if column < len(row.cells) and row.cells[column].strip(_BLANK).strip()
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
