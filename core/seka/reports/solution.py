"""The rows, tables and notes that `solve` reports."""

from collections.abc import Iterator
from functools import partial

from ...layout import (
    PROBABILITY,
    Column,
    Layout,
    amount_column,
    hidden_columns,
    key_columns,
    prose_column,
    share_column,
    subject_columns,
)
from ...phrases import listed
from ...report import PROVENANCE, Z95, Report, Row, with_standard_errors
from ..rules.stacks import stack_notes
from ..sheet.making import MeasuredSheet
from ..solver.best_response.exploitability import EXACT, SAMPLE
from ..solver.solutions import ChartSeating, Figure, Solution, SolveRequest, mean_of_estimates
from ..strategy.bet_sizes import BetSizes
from .cheat_sheet import reading_notes, sheet_grid, sheet_rows
from .columns import CHIPS_PER_HAND, HOLDING_COLUMNS
from .strategy_chart import StrategyChart

_CHART_TITLE = "value of the solved strategy"  # only a sweep draws this chart
CHEAT_SHEET_TITLE = "Cheat sheet"
_GRID_TITLE = "Cheat sheet by points"  # the same rows, as `--plot` draws them


def solution_layout(by: str, request: SolveRequest) -> Layout:
    """Return the layout of a solve's rows, which are by "game", "seat" or "hand"."""
    layout = partial(
        Layout,
        method="discounted CFR" if request.is_exact else "Monte Carlo CFR",
        cheat_sheet=_GRID_TITLE,
    )
    if by == "hand":
        where = key_columns("seat", "history")
        reached = share_column("reached")
        return layout(where, HOLDING_COLUMNS, "move", PROBABILITY, reached, PROVENANCE)
    details = [prose_column("play"), *map(share_column, ("blind", "often", "bluff"))]
    layout = partial(layout, details=details, chart="value", chart_title=_CHART_TITLE)
    if by == "seat":
        value = amount_column("value", CHIPS_PER_HAND)
        gain = amount_column(_gain_name(request), CHIPS_PER_HAND)
        figures = with_standard_errors(value, gain)
        return layout(subject_columns("seat"), figures, "method", PROVENANCE)
    whose = "your value" if request.opponents.strategies else "value for seat 1"
    figures = with_standard_errors(amount_column("value", CHIPS_PER_HAND, whose), "exploitability")
    by_seat = [f"{column}{end}" for column in _seat_columns(request) for end in ("", "_se")]
    sheet_names = ("sheet_loss", "sheet_value") if request.opponents.strategies else ("sheet_loss",)
    sheet = with_standard_errors(*(Column(name, "noted", CHIPS_PER_HAND) for name in sheet_names))
    hidden = hidden_columns(*by_seat)
    return layout(figures, "iterations", "nodes", "method", hidden, sheet, PROVENANCE)


def _gain_name(request: SolveRequest) -> str:
    """Return the name of what a best response gains where the solution fills the other seats.

    Beside a value against named opponents, plain `gain` would seem to be against them too.
    """
    return "self_play_gain" if request.opponents.strategies else "gain"


def _seat_columns(request: SolveRequest) -> dict[str, tuple[int, str]]:
    """Return the seat and the figure of each column that holds one, in the row of a whole game."""
    columns = {
        f"{figure}_seat{seat + 1}": (seat, figure)
        for figure in ("value", _gain_name(request))
        for seat in range(request.players)
    }
    if not request.opponents.strategies:
        del columns["value_seat1"]  # it is `value`
    return columns


def solution_rows(
    report: Report, request: SolveRequest, solution: Solution, sheet: MeasuredSheet | None
) -> Iterator[Row]:
    """Yield a solution's rows, and add its tables and notes to the report.

    `sheet` is None if the run was interrupted, or if nothing would show it.
    """
    policy = solution.policy()
    everyone = (1 << request.players) - 1
    self_play = ChartSeating(request.start, [policy] * request.players, everyone)
    chart = StrategyChart(policy, request.sizes, solution.seatings or [self_play])
    seats = list(_seat_rows(request, solution))
    by = report.meta["options"]["by"]
    if by == "game":
        report.details["Seats"] = seats
    if by != "hand" and request.is_exact:
        report.details |= chart.by_history()
    elif by != "hand":
        report.details["First move with cards seen"] = list(chart.by_seat())
    report.meta["sizes"] = list(request.sizes)
    report.meta["shipped"] = request.is_shipped
    if not request.is_exact:
        report.meta["seed"] = solution.seed
    shows_sheet = sheet is not None and by == "game"
    report.notes[:0] = _notes(request, solution, None if shows_sheet else chart)
    if sheet:
        _add_sheet(report, request, sheet, shows_sheet)

    common: Row = {"seed": solution.seed}
    if by == "hand":
        yield from (row | common for row in chart.rows())
        return
    common["method"] = SAMPLE if solution.winnings else solution.findings[0].method
    if by == "seat":
        yield from (row | common for row in seats)
        return
    row = common | solution.effort
    row["value"], row["value_se"] = solution.value
    row["exploitability"], row["exploitability_se"] = solution.exploitability
    for column, (seat, figure) in _seat_columns(request).items():
        row[column] = seats[seat][figure]
        row[f"{column}_se"] = seats[seat][f"{figure}_se"]
    if sheet and sheet.loss:
        row["sheet_loss"], row["sheet_loss_se"] = sheet.loss
    if sheet and sheet.against_named:
        row["sheet_value"], row["sheet_value_se"] = sheet.against_named.net
    yield row


def _add_sheet(
    report: Report, request: SolveRequest, measured: MeasuredSheet, is_printed: bool
) -> None:
    """Add the sheet to the details and the plot. Where it is printed, it replaces the chart."""
    table = f"a table of {request.players}"
    stacks_by = "seat"
    if request.opponents.strategies:
        table += f", against {', '.join(request.opponents.labels)} from your left"
        stacks_by = "player"
    notes = [*reading_notes(measured.sheet), *_sheet_results(measured)]
    rows = list(sheet_rows(measured.sheet))
    if is_printed:
        report.brief = {"Seats": report.details["Seats"], f"{CHEAT_SHEET_TITLE} for {table}": rows}
        report.notes[:0] = notes
    else:
        report.brief = dict(report.details)
    report.details[CHEAT_SHEET_TITLE] = rows
    report.details[_GRID_TITLE] = list(sheet_grid(measured.sheet))
    stacks = stack_notes(request.stacks, stacks_by)[:1]
    report.layout.subject = " ".join([f"For {table}.", *stacks, *notes])


def _sheet_results(measured: MeasuredSheet) -> Iterator[str]:
    if measured.against_named:
        net, loss = measured.against_named
        yield (
            f"Against these opponents the sheet {_signed(net, 'wins', 'loses')} chips per hand. "
            f"Following it in place of the full solution {_signed(loss, 'costs', 'gains')}."
        )
    if measured.loss:
        rival = "expert" if measured.has_expert else "the full solution"
        yield (
            f"At a table where the others play as {rival} does, following the sheet "
            f"{_signed(measured.loss, 'costs', 'gains')} chips per hand."
        )


def _signed(figure: Figure, verb: str, verb_if_negative: str) -> str:
    """Return text such as `wins 1.20 ± 0.05`, where the verb gives the sign."""
    chips, error = figure
    return f"{verb if chips >= 0 else verb_if_negative} {estimate_in_words(abs(chips), error)}"


def _seat_rows(request: SolveRequest, solution: Solution) -> Iterator[Row]:
    gain = _gain_name(request)
    values = solution.winnings or [(found.value, found.value_se) for found in solution.findings]
    for seat, (found, (value, error)) in enumerate(zip(solution.findings, values), 1):
        yield {
            "seat": seat,
            "value": value,
            "value_se": error,
            gain: found.gain,
            f"{gain}_se": found.gain_se,
        }


def _notes(request: SolveRequest, solution: Solution, chart: StrategyChart | None) -> Iterator[str]:
    """Yield the notes on the solution, and on its chart if that is printed."""
    if request.is_shipped:
        yield "This is expert's solution, which comes with cardodds. --fresh solves a new one."
    if request.is_exact and chart:
        who = ("Seat 1", "After that blind, seat 2")
        for seat, probability in chart.blinds.items():
            yield f"{who[seat]} bets blind {probability:.1%} of the time."
    if solution.winnings:
        loss = mean_of_estimates([(seat.best, seat.best_se) for seat in solution.findings])
        yield (
            f"The full solution wins {estimate_in_words(*solution.value)} chips per hand from "
            f"{', '.join(request.opponents.labels)}, if they play as modelled. A best response "
            f"wins {estimate_in_words(*loss)} at a table where everyone else plays it."
        )
    if not solution.findings:
        return
    is_sampled = solution.findings[0].method != EXACT
    measure = "is a sampled lower bound," if is_sampled else "is"
    bets = sizes_in_words(request.sizes)
    yield f"The exploitability {measure} for bets of {bets}; other amounts may win more."
    reached = solution.exploitability[0]
    target = max(request.stopping.tolerance, request.stopping.good_enough)
    if request.is_exact and not request.is_shipped and reached > target:
        iterations = solution.effort["iterations"]
        yield f"It stopped after {iterations:,} iterations, at an exploitability of {reached:.3g}."


def sizes_in_words(sizes: BetSizes) -> str:
    """Return the sizes as a list for people, such as "the minimum, 40 and the maximum"."""
    names = {"min": "the minimum", "max": "the maximum"}
    return listed([names.get(size, size) for size in sizes])


def estimate_in_words(figure: float, error: float) -> str:
    """Return a figure with the half-width of its 95% interval, unless it is exact."""
    return f"{figure:.2f} ± {Z95 * error:.2f}" if error else f"{figure:.2f}"
