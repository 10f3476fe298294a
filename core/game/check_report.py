"""`check` for any game: a row for each hand of a log that breaks the rules."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from ..files import FilePath
from ..inputs.settings import Settings
from ..inputs.text import TextFile
from ..layout import Layout, key_columns, prose_column
from ..report import Report, Row
from ..runs.work import Work, new_report
from .checking import LoggedHand, Referee, hands_with_progress
from .ledger import Ledger, LedgerRules

if TYPE_CHECKING:
    from ..runs.run import Run

LAYOUT = Layout(key_columns("line", "hand"), prose_column("problem"), "kind", footer="{rules}")


class LogChecks(NamedTuple):
    """What `check` needs to know of a game."""

    referee: Referee[Any]
    result_key: str  # "net" or "scores"
    ledger_rules: LedgerRules
    has_unseen_cards: Callable[[Any], bool]  # whether a state has a card that is xx


@dataclass
class _HandCounts:
    """Numbers of hands, for the summary."""

    hands: int = 0
    naming_rules: int = 0
    without_result: int = 0
    with_unseen_cards: int = 0
    faults: Counter[str] = field(default_factory=Counter)  # by kind

    def add(self, hand: LoggedHand, checks: LogChecks) -> None:
        self.hands += 1
        if hand.record.get("rules") is not None:
            self.naming_rules += 1
        if hand.fault:
            return
        if hand.record.get(checks.result_key) is None:
            self.without_result += 1
        if checks.has_unseen_cards(hand.states[-1]):
            self.with_unseen_cards += 1


def checking_work(file: FilePath, checks: LogChecks, rules: Settings, encoding: str | None) -> Work:
    """Return the work of `check`. Its rows are streamed, and any row makes the exit code 1."""
    log = TextFile(file, encoding, is_strict=False)
    report = new_report("check", LAYOUT, rules, file=str(file), encoding=encoding)

    def produce(run: "Run") -> Iterator[Row]:
        ledger = Ledger(checks.ledger_rules)
        counts = _HandCounts()
        hands = hands_with_progress(log, checks.referee, rules, run)
        for hand in _faulty_hands(hands, checks, ledger, counts):
            assert hand.fault is not None
            counts.faults[hand.fault.kind] += 1
            work.exit_code = 1
            yield {
                "line": hand.line,
                "hand": hand.name,
                "problem": hand.problem,
                "kind": hand.fault.kind,
            }
        report.notes += log.notes
        _summarise(report, checks, ledger, counts)

    work = Work(report, produce, inputs=[file], streams=True)
    return work


def _faulty_hands(
    hands: Iterable[LoggedHand], checks: LogChecks, ledger: Ledger, counts: _HandCounts
) -> Iterator[LoggedHand]:
    """Yield the hands that the referee or the ledger faults, and count all of them."""
    for hand in hands:
        counts.add(hand, checks)
        if not hand.is_repeat:
            yield from ledger.add(hand)
        if hand.fault:
            yield hand
    yield from ledger.finish()


def _summarise(report: Report, checks: LogChecks, ledger: Ledger, counts: _HandCounts) -> None:
    """Add the counts to the report's `meta`, and a note on whatever could not be checked."""
    faults = counts.faults.total()
    kinds = dict(counts.faults.most_common())
    report.meta |= {
        "hands": counts.hands,
        "faults": faults,
        "kinds": kinds,
        "followed": ledger.followed,
        "not_followed": ledger.not_followed,
        "without_result": counts.without_result,
        "with_unseen_cards": counts.with_unseen_cards,
    }
    report.note(f"Hands checked: {counts.hands:,}. With a fault: {faults:,}.")
    if kinds:
        by_kind = ", ".join(f"{kind} {count:,}" for kind, count in kinds.items())
        report.note(f"By kind: {by_kind}.")
    if ledger.first_not_followed and counts.hands > 1:
        line, reason = ledger.first_not_followed
        report.note(
            f"Hands whose {checks.ledger_rules.balance_key} could not be followed from the hand "
            f"before: {ledger.not_followed:,}. The first is on line {line}: {reason}."
        )
    if counts.without_result:
        report.note(
            f'Hands with no "{checks.result_key}", whose result could not be checked: '
            f"{counts.without_result:,}."
        )
    repeats = counts.faults["repeat"]
    most_hands_fail = 2 * (faults - repeats) > counts.hands - repeats
    if most_hands_fail and not counts.naming_rules:
        report.note(
            "The log names no rules. If it was played under others, give them with --rules."
        )
