"""`review` for any game: what each of one player's decisions cost, against the best move.

A game grades the decisions. This module finds the player's hands in a log, turns costs into
verdicts, and adds them up.
"""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from .. import phrases
from ..errors import InputError, brief_repr, error_context
from ..files import FilePath
from ..inputs.text import TextFile
from ..inputs.validators import COUNT, Count
from ..layout import Layout, amount_column, prose_column
from ..report import PROVENANCE, Z95, Report, Row, with_standard_errors
from ..runs.jobs import refuse_together
from ..runs.run import Run
from ..runs.work import Work
from .checking import MAX_RECORD_LENGTH, LoggedHand, Referee, ValidHands, logged_hands, players_of

VERDICTS = ("best", "unclear", "slight", "mistake", "blunder")
ROWS_SHOWN = 20  # in a table for people; CSV and JSON have them all

_ROUNDING = 1e-9  # a cost no larger than this is only rounding error
# Hands before their mean cost gets a standard error, as much of it comes from a few rare blunders.
_MIN_HANDS = 200


class Ungradable(InputError):
    """A hand keeps the rules, but lacks something that grading it needs."""


class GradedDecision(NamedTuple):
    """One decision, as the cells of its row."""

    step: int  # the move's number in its hand, from 1
    move: str
    best: str
    cost: float  # how much more `best` is worth than `move`; never negative
    cost_se: float  # the standard error of that difference
    verdict: str  # one of VERDICTS
    position: str  # what the player knew, in a few words


class GradedHand(NamedTuple):
    """One player's decisions in one hand and, in a game for chips, how the hand went."""

    decisions: list[GradedDecision]
    net: int | None = None  # the chips won, if that is known
    luck: float | None = None  # how much more than the average the cards dealt were worth


GradeFunction = Callable[[LoggedHand, int, Run], GradedHand]  # takes the player's seat, from 1


class VerdictScale(NamedTuple):
    """The unit of a cost, and the costs from which a move is a mistake and a blunder."""

    unit: str
    mistake: float
    blunder: float

    def verdict(self, cost: float, error: float) -> str:
        """Return the verdict on a cost that has this standard error.

        A move is blamed only for the lower end of its 95% confidence interval. It is `best` only
        if the upper end rules out a mistake.
        """
        margin = Z95 * error
        lower_bound = cost - margin
        if lower_bound <= _ROUNDING:
            return "best" if cost <= _ROUNDING and margin < self.mistake else "unclear"
        if lower_bound >= self.blunder:
            return "blunder"
        return "mistake" if lower_bound >= self.mistake else "slight"

    def layout(self, in_words: Callable[[Row], str], method: str = "exact") -> Layout:
        """Return the layout of a review. `in_words` describes a row's decision for people."""
        mean_cost = amount_column("cost_a_hand", self.unit)._replace(title="cost per hand")
        return Layout(
            ("hand", "seat", "step", "move", "best"),
            with_standard_errors(amount_column("cost", self.unit)),
            ("verdict", "line", prose_column("position")),
            PROVENANCE,
            details=[mean_cost],
            method=method,
            arrange=partial(_rows_for_people, in_words=in_words),
        )


def _worth_showing(rows: list[Row]) -> list[Row]:
    """Return the moves that were clearly not the best or, if there are none, all the moves."""
    return [row for row in rows if row["verdict"] not in ("best", "unclear")] or rows


def _rows_for_people(rows: list[Row], in_words: Callable[[Row], str]) -> list[Row]:
    shown = _worth_showing(rows)[:ROWS_SHOWN]
    hidden: Row = {"move": None, "best": None}  # the words give both
    if all(row.get("line") == row["hand"] for row in shown):
        hidden["line"] = None
    return [row | hidden | {"position": in_words(row)} for row in shown]


def review_rows(hands: Iterable[tuple[Row, GradedHand]], report: Report) -> Iterator[Row]:
    """Yield a row for each decision, the costliest first, and add the summary to the report.

    Each hand comes with the cells that its rows share. After Ctrl-C, the hands so far are yielded
    before the interruption is raised again.
    """
    finished: list[tuple[Row, GradedHand]] = []
    try:
        finished.extend(hands)
    except KeyboardInterrupt:
        yield from _ranked_rows(finished, report)
        raise
    yield from _ranked_rows(finished, report)


def _ranked_rows(hands: list[tuple[Row, GradedHand]], report: Report) -> list[Row]:
    rows = [cells | decision._asdict() for cells, hand in hands for decision in hand.decisions]
    if hands:
        graded = [hand for _, hand in hands]
        report.details["Summary"] = [_summary(graded) | _luck_and_skill(graded, report)]
    if len(_worth_showing(rows)) > ROWS_SHOWN:
        report.note(f"A table shows the {ROWS_SHOWN} costliest decisions; CSV and JSON have all.")
    return sorted(rows, key=lambda row: -round(row["cost"] / _ROUNDING))


def _summary(hands: list[GradedHand]) -> Row:
    decisions = [decision for hand in hands for decision in hand.decisions]
    costs = [sum(decision.cost for decision in hand.decisions) for hand in hands]
    error = error_of_mean(costs)
    if error is not None:
        # Sampled costs may all err in the same direction, so their errors add up in full.
        error += sum(decision.cost_se for decision in decisions) / len(hands)
    verdicts = Counter(decision.verdict for decision in decisions)
    return {
        "hands": len(hands),
        "decisions": len(decisions),
        "cost_a_hand": sum(costs) / len(hands),
        "cost_a_hand_se": error,
        **{verdict: verdicts[verdict] for verdict in VERDICTS},
    }


def error_of_mean(costs: list[float]) -> float | None:
    """Return the standard error of the mean cost, or None where a 95% interval would not hold.

    Costs are skewed, so it is widened by the skewness term of the Cornish-Fisher expansion.
    """
    if len(costs) < _MIN_HANDS:
        return None
    deviations = np.array(costs) - np.mean(costs)
    variance = np.mean(deviations**2)
    third_moment = abs(np.mean(deviations**3))
    shift = third_moment / (variance or 1) / len(costs) * (2 * Z95**2 + 1) / 6
    return float(np.sqrt(variance / (len(costs) - 1)) + shift / Z95)


def _luck_and_skill(hands: list[GradedHand], report: Report) -> Row:
    """Return the summary's `net` and `luck`, for a game that has them.

    It also sets the report's answer, which splits the net into luck, mistakes and the rest.
    """
    if all(hand.luck is None for hand in hands):
        return {}
    with_net = [hand for hand in hands if hand.net is not None]
    counted = with_net or hands
    net = sum(hand.net or 0 for hand in counted)
    luck = _total_luck(counted)
    mistakes = -round(sum(map(_clear_cost, counted)))
    coverage = _coverage(len(counted), len(hands), report)
    if with_net:
        report.answer = (
            f"You {_net_in_words(net)}{coverage}. The cards that you were dealt account for "
            f"{luck:+,}, and your clear mistakes for {mistakes:+,}. "
            f"The rest, {net - luck - mistakes:+,}, is the run of play and the others' mistakes."
        )
    else:
        report.answer = (
            f"The cards that you were dealt{coverage} were worth {luck:+,} chips, "
            f"and clear mistakes {mistakes:+,}."
        )
    return {"net": net if with_net else None, "luck": _total_luck(hands)}


def _total_luck(hands: list[GradedHand]) -> int:
    return round(sum(hand.luck or 0 for hand in hands))


def _clear_cost(hand: GradedHand) -> float:
    """Return the least that a hand's decisions cost, by their 95% confidence intervals."""
    return sum(max(decision.cost - Z95 * decision.cost_se, 0) for decision in hand.decisions)


def _net_in_words(net: int) -> str:
    if not net:
        return "broke even"
    chips = phrases.counted(abs(net), "chip")
    return f"lost {chips}" if net < 0 else f"won {chips}"


def _coverage(counted: int, graded: int, report: Report) -> str:
    """Return words that say how many hands the answer covers, or nothing if it covers them all."""
    left_out = report.meta.get("faults", 0) + report.meta.get("ungraded", 0)
    missing = {"left out": left_out, "with no known result": graded - counted}
    causes = [f"{count:,} {cause}" for cause, count in missing.items() if count]
    if not causes:
        return ""
    return f" in {counted:,} of the {graded + left_out:,} hands ({', '.join(causes)})"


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
        """Check the arguments of `review`. If `is_needed`, a seat or a player must be named."""
        refuse_together(seat=seat, player=player)
        if is_needed and seat is None and player is None:
            raise InputError("say whose decisions to review, with --seat or --player")
        return cls(
            None if seat is None else COUNT.read("seat", seat),
            None if player is None else str(player),
            None if hands is None else COUNT.read("hands", hands),
        )

    def seat_in(self, hand: LoggedHand) -> int | None:
        """Return the subject's seat in a hand, from 1, or None if they did not play it.

        Spaces around a name count only where they distinguish two players.
        """
        players = players_of(hand)
        if self.player is None:
            return self.seat if self.seat and self.seat <= len(players) else None
        if self.player in players:
            return players.index(self.player) + 1
        for seat, name in enumerate(players, 1):
            if name.strip() == self.player.strip():
                return seat
        return None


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
    """Return the work of reviewing a log. `rules` apply to hands that name none of their own.

    Hands that break the rules, repeat another or cannot be graded are left out, with a note.
    """

    def hands_played() -> Iterator[tuple[LoggedHand, int]]:
        hands = logged_hands(log, referee, rules)
        return islice(_hands_of(subject, hands, log.name, report), subject.hands)

    def graded_hands(run: Run) -> Iterator[tuple[Row, GradedHand]]:
        expected = count_lines(log.name, subject.hands)
        rules_seen = set()
        ungraded = []
        for index, (hand, seat) in enumerate(hands_played()):
            with error_context(f"{log.name}, line {hand.line}"):
                try:
                    graded = grade(hand, seat, run.subrun(index, max(expected, index + 1)))
                except Ungradable as cause:
                    ungraded.append(f"line {hand.line}: {cause}")
                    report.meta["ungraded"] = len(ungraded)
                    continue
            own_rules = hand.states[0].rules
            description = own_rules.describe()
            rules_seen.add(description)
            if len(rules_seen) == 1:
                report.meta.update(rules=description, settings=own_rules.to_dict())
            else:
                report.meta.update(rules="each hand's own", settings=rules.to_dict())
            cells = {"hand": hand.name, "seat": seat, "line": hand.line, "rules": description}
            if "seed" in report.meta:  # something has been sampled
                cells["seed"] = run.seed
            yield cells, graded
        if ungraded and not rules_seen:
            raise InputError(f"{log.name}, {ungraded[0]}")
        if ungraded:
            report.note(
                f"Hands left out that could not be graded: {len(ungraded):,}. "
                f"The first is on {ungraded[0]}."
            )
        report.notes += log.notes
        report.needs_bom = log.needs_bom

    def produce(run: Run) -> Iterator[Row]:
        return review_rows(graded_hands(run), report)

    return Work(report, produce, options, inputs=[log.name, *inputs])


def _hands_of(
    subject: ReviewSubject, hands: Iterable[LoggedHand], log_name: str, report: Report
) -> Iterator[tuple[LoggedHand, int]]:
    """Yield the valid hands that the subject played, each with their seat, and note the invalid.

    Raise an InputError if there are none.
    """
    valid = ValidHands(hands, report)
    other_players: list[str] = []  # of the last valid hand that the subject did not play
    found = False
    for hand in valid:
        if seat := subject.seat_in(hand):
            found = True
            yield hand, seat
        else:
            other_players = players_of(hand)
    if found:
        return
    who = f"seat {subject.seat}" if subject.seat else f"player {brief_repr(subject.player)}"
    cause = valid.first_fault
    if other_players:
        cause = f"the last one has players {', '.join(map(brief_repr, other_players))}"
    raise InputError(f"{log_name} has no good hand with a {who}; {cause}")


def count_lines(path: str, limit: int | None) -> int:
    """Return the number of lines in a file, up to `limit`, for the progress bar.

    A pipe cannot be read twice, so for one this returns `limit`, or 1.
    """
    if not os.path.isfile(path):
        return limit or 1
    lines = TextFile(path, "latin-1", is_strict=False).lines(MAX_RECORD_LENGTH)
    return sum(1 for _ in islice(lines, limit))
