"""`review` for any game: what each of one player's decisions cost against the best move."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError, brief_repr, error_context
from ..files import FilePath
from ..inputs.text import TextFile
from ..inputs.validators import COUNT, Count
from ..layout import Layout, amount_column, prose_column
from ..report import PROVENANCE, Z95, Report, Row, with_standard_errors
from ..runs.jobs import refuse_together
from ..runs.run import Run
from ..runs.work import Work
from .checking import MAX_RECORD_LENGTH, LoggedHand, Referee, logged_hands

VERDICTS = ("best", "unclear", "slight", "mistake", "blunder")
ROWS_SHOWN = 20  # to people; CSV and JSON have them all

_NOTHING = 1e-9  # a cost that only rounding made
_MIN_HANDS = (
    200  # for an error bar on their mean cost, much of which comes from a few rare blunders
)


class Ungradable(InputError):
    """A good hand that cannot be graded."""


class GradedDecision(NamedTuple):
    step: int  # the move's number in its hand, from 1
    move: str
    best: str
    cost: float  # the value of `best` less that of `move`; never negative
    cost_se: float  # of that difference
    verdict: str
    position: str  # in a few words, what the player knew


class GradedHand(NamedTuple):
    """One hand. `luck` is what its cards were worth, above the average."""

    decisions: list[GradedDecision]
    net: int | None = None
    luck: float | None = None


GradeFunction = Callable[
    [LoggedHand, int, Run], GradedHand
]  # given a good hand and the player's seat in it


class VerdictScale(NamedTuple):
    """The unit of a cost, and where the verdicts change."""

    unit: str
    mistake: float
    blunder: float

    def verdict(self, cost: float, error: float) -> str:
        """A move is blamed only for the least that it may have cost, and is the best only if it is no mistake."""
        least = cost - Z95 * error
        if least <= _NOTHING:
            return "best" if cost <= _NOTHING and Z95 * error < self.mistake else "unclear"
        return (
            "blunder" if least >= self.blunder else "mistake" if least >= self.mistake else "slight"
        )

    def layout(self, in_words: Callable[[Row], str], method: str = "exact") -> Layout:
        """People see the costliest faults or, where there are none, the other decisions, each told `in_words`."""

        def arrange(rows: list[Row]) -> Iterable[Row]:
            faults = [row for row in rows if row["verdict"] not in ("best", "unclear")]
            shown = (faults or rows)[:ROWS_SHOWN]
            idle = {"line": None} if all(row.get("line") == row["hand"] for row in shown) else {}
            return (
                row | idle | {"position": in_words(row), "move": None, "best": None}
                for row in shown
            )

        return Layout(
            *(
                "hand",
                "seat",
                "step",
                "move",
                "best",
                with_standard_errors(amount_column("cost", self.unit)),
                "verdict",
            ),
            *("line", prose_column("position"), PROVENANCE),
            details=[amount_column("cost_a_hand", self.unit)],
            method=method,
            arrange=arrange,
        )


def review_rows(hands: Iterable[tuple[Row, GradedHand]], report: Report) -> Iterator[Row]:
    """The rows, worst first, from each hand's own cells and its decisions. It adds the summary to the report."""
    done: list[tuple[Row, GradedHand]] = []
    try:
        done.extend(hands)
    except KeyboardInterrupt:
        yield from _summed_up(done, report)
        raise
    yield from _summed_up(done, report)


def _summed_up(hands: list[tuple[Row, GradedHand]], report: Report) -> list[Row]:
    rows = [cells | each._asdict() for cells, hand in hands for each in hand.decisions]
    if costs := [sum(each.cost for each in hand.decisions) for _, hand in hands]:
        verdicts = Counter(row["verdict"] for row in rows)
        if (error := error_of_mean(costs)) is not None:
            error += sum(row["cost_se"] for row in rows) / len(
                costs
            )  # sampled costs may all err one way
        elif len(costs) > 1:
            report.note(
                f"It takes {_MIN_HANDS} hands to put a ± on the cost a hand in the long run."
            )
        counts = {"hands": len(costs), "decisions": len(rows)}
        report.details["Summary"] = [
            counts
            | {"cost_a_hand": sum(costs) / len(costs), "cost_a_hand_se": error}
            | {verdict: verdicts[verdict] for verdict in VERDICTS}
            | _luck_or_skill([hand for _, hand in hands], report)
        ]
    if len(rows) > ROWS_SHOWN:
        report.note(
            f"A table shows up to {ROWS_SHOWN} of the costliest decisions; CSV and JSON have them all."
        )
    return sorted(rows, key=lambda row: -round(row["cost"] / _NOTHING))


def _luck_or_skill(hands: list[GradedHand], report: Report) -> Row:
    """The summary's `net` and `luck`, for a game that has them. The report's answer parts the one into its causes."""
    if all(hand.luck is None for hand in hands):
        return {}
    known = [hand for hand in hands if hand.net is not None]
    told = known or hands
    net, luck = sum(hand.net or 0 for hand in told), round(sum(hand.luck or 0 for hand in told))
    mistakes = -round(
        sum(max(each.cost - Z95 * each.cost_se, 0) for hand in told for each in hand.decisions)
    )
    where = _coverage(len(told), len(hands), report)
    if known:
        chips = "1 chip" if abs(net) == 1 else f"{abs(net):,} chips"
        result = f"{'lost' if net < 0 else 'won'} {chips}" if net else "broke even"
        report.answer = (
            f"You {result}{where}. The cards that you were dealt account for "
            f"{luck:+,}, and your clear mistakes for {mistakes:+,}. "
            f"The rest, {net - luck - mistakes:+,}, is the run of play and the others' mistakes."
        )
    else:
        report.answer = (
            f"The cards that you were dealt{where} were worth {luck:+,} chips, "
            f"and clear mistakes {mistakes:+,}."
        )
    return {"net": net if known else None, "luck": round(sum(hand.luck or 0 for hand in hands))}


def _coverage(counted: int, graded: int, report: Report) -> str:
    """Return words that say how many hands the answer covers, or nothing if it covers them all."""
    left_out = report.meta.get("faults", 0) + report.meta.get("ungraded", 0)
    missing = {"left out": left_out, "with no known result": graded - counted}
    causes = [f"{count:,} {cause}" for cause, count in missing.items() if count]
    if not causes:
        return ""
    return f" in {counted:,} of the {graded + left_out:,} hands ({', '.join(causes)})"


def error_of_mean(costs: list[float]) -> float | None:
    """None where a 95% interval would not hold. It is widened for the costs' skew, by Cornish and Fisher's term."""
    if len(costs) < _MIN_HANDS:
        return None
    deviations = np.array(costs) - np.mean(costs)
    variance = np.mean(deviations**2)
    shift = abs(np.mean(deviations**3)) / (variance or 1) / len(costs) * (2 * Z95**2 + 1) / 6
    return float(np.sqrt(variance / (len(costs) - 1)) + shift / Z95)


class ReviewSubject(NamedTuple):
    """Whose decisions to review, and in how many hands at most."""

    seat: int | None
    player: str | None  # as the log's `players` names them; without that key, a seat's number
    hands: int | None

    @classmethod
    def of(
        cls,
        seat: int | str | None,
        player: int | str | None,
        hands: Count | None,
        is_needed: bool = True,
    ) -> "ReviewSubject":
        refuse_together(seat=seat, player=player)
        if is_needed and seat is None and player is None:
            raise InputError("say whose decisions to review, with --seat or --player")
        return cls(
            None if seat is None else COUNT.read("seat", seat),
            None if player is None else str(player),
            None if hands is None else COUNT.read("hands", hands),
        )

    def seat_in(self, hand: LoggedHand) -> int | None:
        """Spaces round a name count only where they tell two players apart."""
        players = players_of(hand)
        if self.player is None:
            return self.seat if self.seat and self.seat <= len(players) else None
        alike = (
            seat for seat, name in enumerate(players, 1) if name.strip() == self.player.strip()
        )
        return players.index(self.player) + 1 if self.player in players else next(alike, None)


def players_of(hand: LoggedHand) -> list[str]:
    named = hand.record.get("players")
    return list(map(str, named if type(named) is list else range(1, len(hand.record["dealt"]) + 1)))


def review_work(
    report: Report,
    log: TextFile,
    referee: Referee[Any],
    rules: Any,
    *,
    subject: ReviewSubject,
    grade: GradeFunction,
    options: dict[str, Any],
    inputs: Iterable[FilePath] = (),
) -> Work:
    """Review a log. Hands that break the rules are left out, and counted in a note."""

    def hands_played() -> Iterator[tuple[LoggedHand, int]]:
        faults: list[LoggedHand] = []
        found, others = 0, list[str]()
        try:
            for hand in logged_hands(log, referee, rules):
                if hand.is_repeat:
                    report.meta["repeats"] = report.meta.get("repeats", 0) + 1
                elif hand.problem:
                    faults = [*faults[:1], hand]
                    report.meta["faults"] = report.meta.get("faults", 0) + 1
                elif seat := subject.seat_in(hand):
                    found += 1
                    yield hand, seat
                else:
                    others = players_of(hand)
        finally:
            if repeats := report.meta.get("repeats"):
                report.note(f"Lines left out because they repeat an earlier hand: {repeats:,}.")
            first = faults and f"line {faults[0].line}: {faults[0].problem}"
            if first:
                report.note(
                    f"Hands left out for breaking the rules: {report.meta['faults']:,}. The first is on {first}."
                )
        if not found:
            who = f"seat {subject.seat}" if subject.seat else f"player {brief_repr(subject.player)}"
            cause = (
                f"the last one has players {', '.join(map(brief_repr, others))}"
                if others
                else first
            )
            raise InputError(f"{log.name} has no good hand with a {who}; {cause}")

    def graded(run: Run) -> Iterator[tuple[Row, GradedHand]]:
        expected, played_by, left_out = count_lines(log.name, subject.hands), set(), []
        for done, (hand, seat) in enumerate(islice(hands_played(), subject.hands)):
            with error_context(f"{log.name}, line {hand.line}"):
                try:
                    result = grade(hand, seat, run.subrun(done, max(expected, done + 1)))
                except Ungradable as cause:
                    left_out.append(f"line {hand.line}: {cause}")
                    report.meta["ungraded"] = len(left_out)
                    continue
            own = hand.states[0].rules
            played_by.add(described := own.describe())
            report.meta["rules"] = described if len(played_by) == 1 else "each hand's own"
            report.meta["settings"] = (own if len(played_by) == 1 else rules).to_dict()
            sampled = {"seed": run.seed} if "seed" in report.meta else {}
            yield (
                {"hand": hand.name, "seat": seat, "line": hand.line, "rules": described, **sampled},
                result,
            )
        if left_out and not played_by:
            raise InputError(f"{log.name}, {left_out[0]}")
        if left_out:
            report.note(
                f"Hands left out that could not be graded: {len(left_out):,}. The first is on {left_out[0]}."
            )
        report.notes += log.notes
        report.needs_bom = log.needs_bom

    return Work(
        report, lambda run: review_rows(graded(run), report), options, inputs=[log.name, *inputs]
    )


def count_lines(path: str, most: int | None) -> int:
    """For the progress bar. A pipe cannot be read twice."""
    if not os.path.isfile(path):
        return most or 1
    return sum(
        1 for _ in islice(TextFile(path, "latin-1", is_strict=False).lines(MAX_RECORD_LENGTH), most)
    )
