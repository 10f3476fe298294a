"""Reading a hand log, ours or another program's, and refereeing each hand in it.

A log has a JSON object on each line, called a record. Each game has a *referee*: a function that
replays a record with the game's `State`, and raises an `InputError` for the first fault. This
module runs a referee over a log for `check`, `audit`, `review` and `stats`, and holds the checks
that the referees of both games share.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ..errors import InputError, brief_repr
from ..files import file_suffix
from ..inputs.settings import Settings
from ..inputs.text import TextFile
from ..report import Report
from .faults import Fault
from .repeats import LogLine, mark_repeats

if TYPE_CHECKING:
    from ..runs.run import Run

R = TypeVar("R", bound=Settings)  # a game's Rules
S = TypeVar("S")  # a game's State

MAX_RECORD_LENGTH = 2_000_000  # characters
_HANDS_BETWEEN_PROGRESS = 1000

# The first line of a JSON array, or of an object that is spread over several lines.
_START_OF_DOCUMENT = re.compile(r"\s*(\[\s*(\{.*)?|\{)\s*")

Record = dict[str, Any]
Referee = Callable[[Record, R], list[Any]]  # returns the hand's states
SeatFigures = Sequence[int | None]  # a number for each seat; None where it is not known


class LoggedHand(NamedTuple):
    """One line of a log, and what the referee made of it."""

    line: int  # from 1
    record: Record  # empty if the line is not a JSON object
    states: list[Any]  # what the referee returned; empty if there is a fault
    fault: Fault | None = None
    rules: Any = None  # those that it was judged by; None if the fault came before they were read

    @property
    def problem(self) -> str | None:
        """The fault's message, if there is a fault."""
        return str(self.fault) if self.fault else None

    @property
    def is_repeat(self) -> bool:
        """Whether the line repeats an earlier one, and so must not be counted again."""
        return self.fault is not None and self.fault.kind == "repeat"

    @property
    def name(self) -> int | str | None:
        """The record's `hand`, in a form that fits a table's cell."""
        name: int | str | None = self.record.get("hand")
        if name is None or type(name) in (int, str):
            return name
        return brief_repr(name)


def players_of(hand: LoggedHand) -> list[str]:
    """Return the name of the player in each seat, or the seats' numbers if the log names none."""
    names = hand.record.get("players")
    if type(names) is not list:
        names = range(1, len(hand.record["dealt"]) + 1)
    return [str(name) for name in names]


def logged_hands(log: TextFile, referee: Referee[R], rules: R) -> Iterator[LoggedHand]:
    """Yield each line that is not blank, refereed. `rules` are for records that name none."""
    for line in mark_repeats(_log_lines(log)):
        yield _referee_line(line, referee, rules)


def hands_with_progress(
    log: TextFile, referee: Referee[R], rules: R, run: "Run"
) -> Iterator[LoggedHand]:
    """Yield `logged_hands` with progress, and record in the report which rules judged them."""
    meta = run.report.meta
    first_rules = None
    for count, hand in enumerate(logged_hands(log, referee, rules), 1):
        if count % _HANDS_BETWEEN_PROGRESS == 0:
            run.progress(log.share_read)
        if hand.rules and not first_rules:
            first_rules = hand.rules
            meta["rules"] = first_rules.describe()
            meta["settings"] = first_rules.to_dict()
        elif hand.rules and hand.rules is not first_rules and hand.rules != first_rules:
            meta["rules"] = "each hand's own"
        yield hand


class ValidHands:
    """The hands that have no fault. The others are counted in the report's `meta` and notes."""

    def __init__(self, hands: Iterable[LoggedHand], report: Report) -> None:
        self._hands = hands
        self._report = report
        self.first_fault = ""  # its line and its problem

    def __iter__(self) -> Iterator[LoggedHand]:
        meta = self._report.meta
        try:
            for hand in self._hands:
                if hand.is_repeat:
                    meta["repeats"] = meta.get("repeats", 0) + 1
                elif hand.problem:
                    self.first_fault = self.first_fault or f"line {hand.line}: {hand.problem}"
                    meta["faults"] = meta.get("faults", 0) + 1
                else:
                    yield hand
        finally:  # the caller may stop early
            self._add_notes()

    def _add_notes(self) -> None:
        report = self._report
        if repeats := report.meta.get("repeats"):
            report.note(f"Lines left out because they repeat an earlier hand: {repeats:,}.")
        if self.first_fault:
            report.note(
                f"Hands left out for breaking the rules: {report.meta['faults']:,}. "
                f"The first is on {self.first_fault}."
            )


def _log_lines(log: TextFile) -> Iterator[LogLine]:
    """Yield each line that is not blank, parsed. A file that is not JSON lines is refused."""
    if file_suffix(log.name) == "csv":
        raise InputError(
            f"{log.name}: a CSV log holds no moves; "
            "give the log in JSON lines, as --log FILE.jsonl writes"
        )
    is_empty = True
    for number, text in enumerate(log.lines(MAX_RECORD_LENGTH), 1):
        if not text.strip():
            continue
        if is_empty and _START_OF_DOCUMENT.fullmatch(text[:1000]):
            raise InputError(
                f"{log.name} is a JSON array or is spread over lines, and a log has one hand on "
                "each line; convert it with jq -c 'arrays[], objects'"
            )
        is_empty = False
        yield _parse_line(number, text)
    if is_empty:
        raise InputError(f"{log.name} holds no hands")


def _parse_line(number: int, text: str) -> LogLine:
    try:
        return LogLine(number, read_record(text))
    except InputError as error:
        return LogLine(number, {}, error)
    except RecursionError:
        return LogLine(number, {}, _nesting_fault())


def _referee_line(line: LogLine, referee: Referee[R], default_rules: R) -> LoggedHand:
    if line.error:
        return LoggedHand(line.number, {}, [], Fault.of(line.error))
    if line.repeat_of:
        fault = Fault(f"this hand is a repeat of line {line.repeat_of}", "repeat")
        return LoggedHand(line.number, line.record, [], fault)
    rules = None
    try:
        rules = rules_of(line.record, default_rules)
        return LoggedHand(line.number, line.record, referee(line.record, rules), None, rules)
    except InputError as error:
        return LoggedHand(line.number, line.record, [], Fault.of(error), rules)
    except RecursionError:
        return LoggedHand(line.number, {}, [], _nesting_fault())


def _nesting_fault() -> Fault:
    return Fault("the line is nested too deeply")


def _parse_float(text: str) -> float:
    """Return a whole number as an int, since some languages write every number with a point."""
    number = float(text)
    return int(number) if number.is_integer() else number


_decode = json.JSONDecoder(parse_float=_parse_float).decode


def read_record(text: str) -> Record:
    """Return the JSON object on one line of a log."""
    if len(text) > MAX_RECORD_LENGTH + len("\n"):
        raise InputError(f"the line is longer than the limit of {MAX_RECORD_LENGTH:,} characters")
    try:
        record = _decode(text)
    except json.JSONDecodeError as error:
        raise InputError(f"the line is not JSON (column {error.pos + 1})") from None
    except ValueError:  # a number with more digits than Python reads
        raise InputError("the line is not JSON") from None
    if type(record) is not dict:
        raise InputError("the line is not a JSON object; write one hand to a line")
    return record


def rules_of(record: Record, default: R) -> R:
    """Return the rules that a record names, or `default` if it names none."""
    description = record.get("rules")
    if description is None:
        return default
    if type(description) is not str:
        raise Fault(
            f'rules must be text such as "{default.describe()}", not {brief_repr(description)}',
            "rules",
        )
    try:
        return default.described(description)
    except InputError as error:
        raise Fault.of(error, "rules", "rules: ") from None


def required_list(record: Any, key: str) -> list[Any]:
    """Return the list that a record must have under `key`."""
    if type(record) is not dict or key not in record:
        raise Fault(f"{key} is missing")
    value = record[key]
    if type(value) is not list:
        raise Fault(f"{key} must be a list, not {brief_repr(value)}")
    return value


def states_after(
    state: S,
    moves: list[Any],
    prefix: str = "",
    diagnose: Callable[[S, InputError], InputError] = lambda _, error: error,
) -> list[S]:
    """Return the state after each logged move.

    A fault's message starts with `prefix` and the move's number. `diagnose` is given the last good
    state and the error, and may return an error that names a deeper cause.
    """
    states: list[S] = []
    try:
        for move in moves:
            if type(move) is not dict:
                raise Fault(f'it must be an object with a "move", not {brief_repr(move)}')
            state = state.after(move)  # type: ignore[attr-defined]
            states.append(state)
    except InputError as error:
        location = f"{prefix}move {len(states) + 1}: "
        raise Fault.of(diagnose(state, error), "move", location) from None
    return states


def unfinished_fault(seat: int) -> Fault:
    """Return the fault of a hand whose moves stop when `seat`, counted from 1, is to play."""
    return Fault(f"the moves stop before the hand is over: seat {seat} is to play", "unfinished")


def check_players(record: Record, seats: int) -> None:
    """Raise a fault if the record lists `players`, but not a different one for each seat."""
    players = record.get("players")
    if type(players) is not list:
        return
    if len(players) != seats or len(set(map(str, players))) != seats:
        raise Fault(
            f"players must name a different player for each of {seats} seats, "
            f"not {brief_repr(players)}",
            "players",
        )


def wrong_seats(record: Record, key: str, expected: SeatFigures) -> list[int]:
    """Return the seats, from 0, whose figure under `key` differs from the expected one.

    The record need not have the key, and a seat whose expected figure is None is never wrong.
    """
    logged = record.get(key)
    if logged is None:
        return []
    if type(logged) is not list or len(logged) != len(expected):
        raise Fault(
            f"{key} must be a list with a number for each of {len(expected)} seats, "
            f"not {brief_repr(logged)}"
        )
    return [
        seat
        for seat, figure in enumerate(expected)
        if figure is not None and logged[seat] != figure
    ]
