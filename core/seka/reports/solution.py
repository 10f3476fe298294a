"""What `solve` reports of a solution."""

from collections.abc import Iterator
from functools import partial

from ...layout import (
    PROBABILITY,
    Layout,
    amount_column,
    hidden_columns,
    key_columns,
    prose_column,
    share_column,
    subject_columns,
)
from ...report import PROVENANCE, Z95, Report, Row, with_standard_errors
from ..rules.settings import Rules
from ..rules.stacks import stack_notes
from ..solver.best_response.exploitability import EXACT
from ..solver.solutions import ChartSeating, Solution, SolveRequest, mean_of_estimates
from .columns import CHIPS_PER_HAND, HOLDING_COLUMNS
from .strategy_chart import StrategyChart

LOWER_BOUND_NOTE = (
    "It is a lower bound: the best responses that a search found, judged on fresh deals."
)
CHEAT_SHEET_TITLE = "The usual move with each holding"
_HOW_TO_READ = (
    "A seat's lines are for its first move with cards seen, and a round's for later moves. A gap is a holding that "
    "never comes there. This is a summary: the strategy mixes its moves, and goes by the whole history."
)


def solution_layout(by: str, request: SolveRequest) -> Layout:
    method = "discounted CFR" if request.is_exact else "Monte Carlo CFR"
    laid_out = partial(
        Layout, method=method, cheat_sheet=CHEAT_SHEET_TITLE, subject=_table_in_words(request)
    )
    if by == "hand":
        return laid_out(
            key_columns("seat", "history"),
            HOLDING_COLUMNS,
            "move",
            PROBABILITY,
            share_column("reached"),
            PROVENANCE,
        )
    details = [prose_column("play"), *map(share_column, ("blind", "often", "bluff"))]
    if by == "seat":
        figures = with_standard_errors(
            amount_column("value", CHIPS_PER_HAND), amount_column("gain", CHIPS_PER_HAND)
        )
        return laid_out(
            subject_columns("seat"), figures, "method", PROVENANCE, details=details, chart="value"
        )
    by_seat = [
        f"{figure}_seat{seat + 1}"
        for figure in ("value", "gain")
        for seat in range(request.players)
    ]
    released = ("value_seat2", "gain_seat1", "gain_seat2")
    return laid_out(
        amount_column(
            "value",
            CHIPS_PER_HAND,
            "your value" if request.opponents.strategies else "value for seat 1",
        ),
        *(
            "exploitability",
            "iterations",
            "nodes",
            released if request.is_exact else hidden_columns(*released),
        ),
        *("exploitability_se", "method", "value_se"),
        hidden_columns(
            *(name + end for name in by_seat for end in ("", "_se") if name + end not in released)
        ),
        PROVENANCE,
        details=details,
        chart="value",
    )


def _table_in_words(request: SolveRequest) -> str:
    """It goes under the crib."""
    others = f", against {', '.join(request.opponents.labels)} from your left" * bool(
        request.opponents.strategies
    )
    stacks = stack_notes(request.stacks, "player" if others else "seat")[:1]
    return " ".join([f"For a table of {request.players}{others}.", *stacks, _HOW_TO_READ])


def note_replays(report: Report, rules: Rules) -> None:
    if rules.ties == "replay":
        report.note("Replays are solved at five sizes of pot, which stand for all the others.")


def solution_rows(report: Report, request: SolveRequest, solution: Solution) -> Iterator[Row]:
    play, everyone = solution.policy(), (1 << request.players) - 1
    chart = StrategyChart(
        play,
        request.sizes,
        solution.seatings or [ChartSeating(request.start, [play] * request.players, everyone)],
    )
    seats, by = list(_seats(solution)), report.meta["options"]["by"]
    if by == "game" and not request.is_exact:
        report.details["Seats"] = seats
    if by != "hand":
        report.details |= (
            chart.by_history()
            if request.is_exact
            else {"First move with cards seen": list(chart.by_seat())}
        )
    report.details[CHEAT_SHEET_TITLE] = list(chart.cheat_sheet())
    (_note_heads_up if request.is_exact else _note_sampled)(report, request, solution, chart)
    common: Row = {"seed": solution.seed}
    if by == "hand":
        yield from (row | common for row in chart.rows())
        return
    common["method"] = "sample" if solution.winnings else solution.findings[0].method
    if by == "seat":
        yield from (row | common for row in seats)
        return
    for row in seats:
        for figure in ("value", "gain"):
            common |= {f"{figure}_seat{row['seat']}{end}": row[figure + end] for end in ("", "_se")}
    gain = mean_of_estimates([(each.gain, each.gain_se) for each in solution.findings])
    yield (
        common
        | solution.effort
        | dict(
            zip(
                ("value", "value_se", "exploitability", "exploitability_se"),
                (*solution.value, *gain),
            )
        )
    )


def _seats(solution: Solution) -> Iterator[Row]:
    for seat, found in enumerate(solution.findings):
        value, error = (
            solution.winnings[seat] if solution.winnings else (found.value, found.value_se)
        )
        yield {
            "seat": seat + 1,
            "value": value,
            "value_se": error,
            "gain": found.gain,
            "gain_se": found.gain_se,
        }


def _note_heads_up(
    report: Report, request: SolveRequest, solution: Solution, chart: StrategyChart
) -> None:
    who = ("Seat 1", "After that blind, seat 2")
    report.notes[:0] = [
        f"{who[seat]} bets blind {chance:.1%} of the time." for seat, chance in chart.blinds.items()
    ]
    if (reached := sum(each.gain for each in solution.findings) / 2) > request.tolerance:
        report.note(
            f"It stopped after {solution.effort['iterations']:,} iterations, at an exploitability of {reached:.3g}."
        )


def _note_sampled(
    report: Report, request: SolveRequest, solution: Solution, chart: StrategyChart
) -> None:
    report.meta["seed"] = solution.seed
    if solution.winnings:
        loss = mean_of_estimates([(each.best, each.best_se) for each in solution.findings])
        report.note(
            f"You win {estimate_in_words(*solution.value)} chips a "
            f"hand from {', '.join(request.opponents.labels)}, if they "
            f"play just so. A perfect opponent wins {estimate_in_words(*loss)} at a table that all plays as you do."
        )
    if solution.findings and solution.findings[0].method != EXACT:
        report.note(f"The exploitability is sampled. {LOWER_BOUND_NOTE}")
    if not solution.seatings:
        report.note(
            "With three players or more, even an equilibrium is no guarantee against losing."
        )


def estimate_in_words(figure: float, error: float) -> str:
    return f"{figure:.2f}" + f" ± {Z95 * error:.2f}" * (error > 0)
