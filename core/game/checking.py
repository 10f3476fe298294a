"""Reading a hand log back, ours or another program's, and refereeing each hand with its game's `State`."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ..errors import InputError, blaming, show
from ..files import FilePath, suffix
from ..inputs.settings import Settings
from ..inputs.text import TextFile
from ..layout import Layout, keys, prose
from ..report import Row
from ..runs.work import Work, new_report

if TYPE_CHECKING:
    from ..runs.run import Run

R = TypeVar("R", bound=Settings)
S = TypeVar("S")  # a game's State

LONGEST_RECORD = 2_000_000  # characters
LAYOUT = Layout(keys("line", "hand"), prose("problem"), footer="{rules}")
OWN_RULES = "Hands that name their own rules were judged by those, and not by the rules below."

Record = dict[str, Any]
Referee = Callable[[Record, R], list[Any]]  # a hand's states, or an InputError for its first fault


class LoggedHand(NamedTuple):
    line: int
    record: Record  # empty if the line is no JSON object
    states: list[Any]  # what the referee gave; none if there is a problem
    problem: str | None

    @property
    def name(self) -> int | str | None:
        """What the log calls the hand."""
        name: int | str | None = self.record.get("hand")
        return name if name is None or type(name) is int else show(name).strip("'")


def _number(text: str) -> float:
    """Some languages write every number with a point."""
    number = float(text)
    return int(number) if number.is_integer() else number


_decode = json.JSONDecoder(parse_float=_number).decode


def logged_hands(log: TextFile, referee: Referee[R], rules: R) -> Iterator[LoggedHand]:
    """Each line that is not blank, played through. `rules` are for the records that name none of their own."""
    if suffix(log.name) == "csv":
        raise InputError(
            f"{log.name}: a CSV log holds no moves; give the log in JSON lines, as --log FILE.jsonl writes"
        )
    is_empty = True
    for line, text in enumerate(log.lines(LONGEST_RECORD), 1):
        if text.strip():
            record, is_empty = {}, False
            try:
                record = _record(text)
                hand = LoggedHand(line, record, referee(record, _rules_of(record, rules)), None)
            except InputError as fault:
                hand = LoggedHand(line, record, [], str(fault))
            except RecursionError:
                hand = LoggedHand(line, {}, [], "the line is nested too deeply")
            yield hand
    if is_empty:
        raise InputError(f"{log.name} holds no hands")


def _record(text: str) -> Record:
    if len(text) > LONGEST_RECORD + 1:
        raise InputError(f"the line is longer than the limit of {LONGEST_RECORD:,} characters")
    try:
        record = _decode(text)
    except ValueError as error:
        where = f" (column {error.pos + 1})" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"the line is not JSON{where}") from None
    if type(record) is not dict:
        raise InputError("the line is not a JSON object; write one hand to a line")
    return record


def _rules_of(record: Record, usual: R) -> R:
    if (named := record.get("rules")) is None:
        return usual
    if type(named) is not str:
        raise InputError(f'rules must be text such as "{usual.describe()}", not {show(named)}')
    try:
        return usual.described(named)
    except InputError:
        with blaming("rules"):
            raise


def list_at(record: Any, key: str) -> list[Any]:
    if type(record) is not dict or key not in record:
        raise InputError(f"{key} is missing")
    if type(found := record[key]) is not list:
        raise InputError(f"{key} must be a list, not {show(found)}")
    return found


def states_after(state: S, moves: list[Any], place: str = "") -> list[S]:
    """The state after each logged move. A fault is told with the move's number."""
    states: list[S] = []
    try:
        for move in moves:
            if type(move) is not dict:
                raise InputError(f'it must be an object with a "move", not {show(move)}')
            states.append(state := state.after(move))  # type: ignore[attr-defined]
    except InputError as error:
        raise InputError(f"{place}move {len(states) + 1}: {error}") from None
    return states


def check_ending(record: Record, last: Any, key: str) -> None:
    """The hand must be over, with the result that the record gives under `key`, if it gives one."""
    if not last.is_over:
        raise InputError(f"the moves stop before the hand is over: seat {last.seat} is to play")
    result, players = list(last.result), record.get("players")
    check_figure(record, key, result)
    if type(players) is list and not len(players) == len(set(map(str, players))) == len(result):
        raise InputError(f"players must name a different player for each of {len(result)} seats, not {show(players)}")


def check_figure(record: Record, key: str, right: int | Sequence[int]) -> None:
    if (given := record.get(key)) is not None and given != right:
        if isinstance(right, list) and type(given) is list and len(given) == len(right):
            seat = next(seat for seat in range(len(right)) if given[seat] != right[seat])
            key, given, right = f"{key}: seat {seat + 1}'s", given[seat], right[seat]
        raise InputError(f"{key} should be {right}, not {show(given)}")


def checking_work(file: FilePath, referee: Referee[R], rules: R, encoding: str | None, result: str) -> Work:
    """`result` is the key of what a hand came to."""
    log = TextFile(file, encoding, is_strict=False)
    report = new_report("check", LAYOUT, rules, file=str(file), encoding=encoding)

    def produce(run: "Run") -> Iterator[Row]:
        hands = faults = with_rules = with_result = 0
        for hands, hand in enumerate(logged_hands(log, referee, rules), 1):
            if not hands % 1000:
                run.progress(log.share_read)
            with_rules += hand.record.get("rules") is not None
            with_result += hand.record.get(result) is not None or not hand.record
            if hand.problem:
                faults, work.exit_code = faults + 1, 1
                yield {"line": hand.line, "hand": hand.name, "problem": hand.problem}
        report.meta |= {"hands": hands, "faults": faults}
        report.notes += [*log.notes, f"Hands checked: {hands:,}. With a fault: {faults:,}."]
        if with_result < hands:
            report.note(f'Hands with no "{result}", whose result could not be checked: {hands - with_result:,}.')
        if with_rules:
            report.note(OWN_RULES)
        elif 2 * faults > hands:
            report.note("If the log was played under other rules and does not name them, give them with --rules.")

    work = Work(report, produce, inputs=[file], streams=True)
    return work
