"""Reading a hand log back, ours or another program's, and refereeing each hand with its game's `State`."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ..errors import InputError, brief_repr
from ..files import FilePath, file_suffix
from ..inputs.settings import Settings
from ..inputs.text import TextFile
from ..layout import Layout, key_columns, prose_column
from ..report import Row
from ..runs.work import Work, new_report
from .faults import Fault
from .ledger import Ledger, SeatFigures

if TYPE_CHECKING:
    from ..runs.run import Run

R = TypeVar("R", bound=Settings)
S = TypeVar("S")  # a game's State

MAX_RECORD_LENGTH = 2_000_000  # characters
LAYOUT = Layout(key_columns("line", "hand"), prose_column("problem"), "kind", footer="{rules}")

_ONE_DOCUMENT = re.compile(
    r"\s*(\[\s*(\{.*)?|\{)\s*"
)  # how an array starts, or an object that is spread over lines

Record = dict[str, Any]
Referee = Callable[[Record, R], list[Any]]  # a hand's states, or an InputError for its first fault


class LoggedHand(NamedTuple):
    line: int
    record: Record  # empty if the line is no JSON object
    states: list[Any]  # what the referee gave; none if there is a fault
    fault: Fault | None = None
    rules: Any = None  # those that it was judged by, if it came to that

    @property
    def problem(self) -> str | None:
        return str(self.fault) if self.fault else None

    @property
    def name(self) -> int | str | None:
        """What the log calls the hand."""
        name: int | str | None = self.record.get("hand")
        return name if name is None or type(name) in (int, str) else brief_repr(name)


def _number(text: str) -> float:
    """Some languages write every number with a point."""
    number = float(text)
    return int(number) if number.is_integer() else number


_decode = json.JSONDecoder(parse_float=_number).decode


def logged_hands(log: TextFile, referee: Referee[R], rules: R) -> Iterator[LoggedHand]:
    """Each line that is not blank, played through. `rules` are for the records that name none of their own."""
    if file_suffix(log.name) == "csv":
        raise InputError(
            f"{log.name}: a CSV log holds no moves; give the log in JSON lines, as --log FILE.jsonl writes"
        )
    is_empty = True
    for line, text in enumerate(log.lines(MAX_RECORD_LENGTH), 1):
        if text.strip():
            if is_empty and _ONE_DOCUMENT.fullmatch(text[:1000]):
                raise InputError(
                    f"{log.name} is a JSON array or is spread over lines, and a log has one hand on each line; "
                    "jq -c 'arrays[], objects' rewrites it so"
                )
            is_empty = False
            yield _refereed(line, text, referee, rules)
    if is_empty:
        raise InputError(f"{log.name} holds no hands")


def _refereed(line: int, text: str, referee: Referee[R], usual: R) -> LoggedHand:
    record, rules = {}, None
    try:
        record = read_record(text)
        rules = rules_of(record, usual)
        return LoggedHand(line, record, referee(record, rules), None, rules)
    except InputError as error:
        return LoggedHand(line, record, [], Fault.of(error), rules)
    except RecursionError:
        return LoggedHand(line, {}, [], Fault("the line is nested too deeply"))


def read_record(text: str) -> Record:
    if len(text) > MAX_RECORD_LENGTH + 1:
        raise InputError(f"the line is longer than the limit of {MAX_RECORD_LENGTH:,} characters")
    try:
        record = _decode(text)
    except ValueError as error:
        where = f" (column {error.pos + 1})" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"the line is not JSON{where}") from None
    if type(record) is not dict:
        raise InputError("the line is not a JSON object; write one hand to a line")
    return record


def rules_of(record: Record, usual: R) -> R:
    if (named := record.get("rules")) is None:
        return usual
    if type(named) is not str:
        raise Fault(
            f'rules must be text such as "{usual.describe()}", not {brief_repr(named)}', "rules"
        )
    try:
        return usual.described(named)
    except InputError as error:
        raise Fault.of(error, "rules", "rules: ") from None


def hands_with_progress(
    log: TextFile, referee: Referee[R], rules: R, run: "Run"
) -> Iterator[LoggedHand]:
    """`logged_hands`, with progress. The report's `rules` are kept to those that the hands were judged by."""
    first, report = None, run.report
    for done, hand in enumerate(logged_hands(log, referee, rules), 1):
        if not done % 1000:
            run.progress(log.share_read)
        if hand.rules and not first:
            first = hand.rules
            report.meta |= {"rules": first.describe(), "settings": first.to_dict()}
        elif hand.rules and hand.rules is not first and hand.rules != first:
            report.meta["rules"] = "each hand's own"
        yield hand


def required_list(record: Any, key: str) -> list[Any]:
    if type(record) is not dict or key not in record:
        raise Fault(f"{key} is missing")
    if type(found := record[key]) is not list:
        raise Fault(f"{key} must be a list, not {brief_repr(found)}")
    return found


def states_after(
    state: S,
    moves: list[Any],
    place: str = "",
    cause: Callable[[S, InputError], InputError] = lambda _, error: error,
) -> list[S]:
    """The state after each logged move. A fault is told with the move's number, and with any deeper `cause`."""
    states: list[S] = []
    try:
        for move in moves:
            if type(move) is not dict:
                raise Fault(f'it must be an object with a "move", not {brief_repr(move)}')
            states.append(state := state.after(move))  # type: ignore[attr-defined]
    except InputError as error:
        raise Fault.of(cause(state, error), "move", f"{place}move {len(states) + 1}: ") from None
    return states


def unfinished_fault(seat: int) -> Fault:
    return Fault(f"the moves stop before the hand is over: seat {seat} is to play", "unfinished")


def check_players(record: Record, seats: int) -> None:
    if (
        type(players := record.get("players")) is list
        and not len(players) == len(set(map(str, players))) == seats
    ):
        raise Fault(
            f"players must name a different player for each of {seats} seats, not {brief_repr(players)}",
            "players",
        )


def wrong_seats(record: Record, key: str, right: SeatFigures) -> list[int]:
    """The seats, from 0, whose figure under `key` is not the right one. The record need not give any."""
    if (given := record.get(key)) is None:
        return []
    if type(given) is not list or len(given) != len(right):
        raise Fault(
            f"{key} must be a list with a number for each of {len(right)} seats, not {brief_repr(given)}"
        )
    return [
        seat for seat in range(len(right)) if right[seat] is not None and given[seat] != right[seat]
    ]


class LogChecks(NamedTuple):
    """How a game's log is checked."""

    referee: Referee[Any]
    result: str  # the key of what a hand came to
    series: str  # the key that joins hands, whose `carried` figures must follow on
    carried: str
    follow: Callable[[LoggedHand, Ledger], None]
    has_unseen_cards: Callable[[Any], bool]  # of a state


def checking_work(file: FilePath, checks: LogChecks, rules: Settings, encoding: str | None) -> Work:
    log = TextFile(file, encoding, is_strict=False)
    report = new_report("check", LAYOUT, rules, file=str(file), encoding=encoding)

    def produce(run: "Run") -> Iterator[Row]:
        ledger, kinds = Ledger(checks.series, checks.carried), Counter[str]()
        hands = with_rules = with_result = with_unseen = 0
        for hand in hands_with_progress(log, checks.referee, rules, run):
            hands += 1
            with_rules += hand.record.get("rules") is not None
            with_result += hand.record.get(checks.result) is not None or not hand.record
            with_unseen += not hand.fault and checks.has_unseen_cards(hand.states[-1])
            if fault := hand.fault or _broken_series(hand, checks, ledger):
                kinds[fault.kind] += 1
                work.exit_code = 1
                yield {
                    "line": hand.line,
                    "hand": hand.name,
                    "problem": str(fault),
                    "kind": fault.kind,
                }
        report.meta |= {"hands": hands, "faults": kinds.total(), "kinds": dict(kinds.most_common())}
        report.notes += [*log.notes, f"Hands checked: {hands:,}. With a fault: {kinds.total():,}."]
        if kinds:
            report.note(
                f"By kind: {', '.join(f'{kind} {count:,}' for kind, count in kinds.most_common())}."
            )
        if ledger.followed:
            report.note(
                f"Hands whose {checks.carried} were followed from the hand before: {ledger.followed:,}."
            )
        if with_result < hands:
            report.note(
                f'Hands with no "{checks.result}", whose result could not be checked: {hands - with_result:,}.'
            )
        if with_unseen:
            report.note(
                f"Hands with cards that are xx, which were checked as far as the rest allow: {with_unseen:,}."
            )
        if not with_rules and 2 * kinds.total() > hands:
            report.note(
                "If the log was played under other rules and does not name them, give them with --rules."
            )

    work = Work(report, produce, inputs=[file], streams=True)
    return work


def _broken_series(hand: LoggedHand, checks: LogChecks, ledger: Ledger) -> Fault | None:
    try:
        checks.follow(hand, ledger)
    except Fault as fault:
        return fault
    return None
