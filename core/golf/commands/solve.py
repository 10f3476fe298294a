"""`golf solve`: the `lookahead` strategy as a one-page chart, and what following it costs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Unpack

from ...inputs.cards import JOKER_RANK
from ...inputs.validators import Count
from ...layout import Column, Layout, hidden_columns
from ...report import PROVENANCE, Z95, Row, with_standard_errors
from ...runs.run import Run
from ...runs.work import Work, command, first_step, new_report
from ..rules.keywords import RunKeywords
from ..rules.settings import SLOTS, Rules, RulesSource
from ..strategy import chart
from .compare import compare

_TURNS = range(1, SLOTS + 1)
# These depend on the turn alone. CSV repeats them on every row, and people get a second table.
_TURN_LIMITS = ("give_up_from", "turn_up_to")
LAYOUT = Layout(
    "give_up",
    *(f"{move}_{turn}" for turn in _TURNS for move in ("take", "keep")),
    with_standard_errors(Column("loss", "noted", "points per hand")),
    PROVENANCE,
    hidden_columns(*(f"{name}_{turn}" for turn in _TURNS for name in _TURN_LIMITS)),
    chart="loss",
    chart_title="loss of the chart strategy to lookahead",
)
INSTRUCTIONS = (
    "A card costs what it adds to the cards you know: its value, or minus its value if it makes a "
    "pair. A third of a rank costs nothing, unless only pairs cancel. When you cost the card on "
    "offer, leave out the card that you would give up for it.",
    "1. Suppose you had the card on offer, and pick the face-down card to give up: your costliest "
    "remembered one if it costs at least 'give up from', or else an unknown one. That is your row.",
    "2. On turn N, take the pile's card if it costs at most 'take N'. If not, draw.",
    "3. Keep the drawn card if it costs at most 'keep N'. If not, reject it and turn up your "
    "cheapest remembered card if that costs at most 'turn up to', or else an unknown one.",
)


@command
def solve(
    *,
    players: int | str | None = None,
    deals: Count | None = None,
    rules: RulesSource = None,
    **running: Unpack[RunKeywords],
) -> Work:
    """Report `lookahead` as a chart that a person can follow.

    `loss` is the points per hand that the chart gives away to `lookahead`, measured over `deals`.
    """
    rules = Rules.load(rules)
    trial = first_step(compare)(
        "chart", field="lookahead", players=players, deals=deals, rules=rules, **running
    )
    arguments = {name: trial.report.meta["options"][name] for name in ("players", "deals")}
    report = new_report("solve", LAYOUT, rules, **arguments)

    def produce(run: Run) -> Iterator[Row]:
        fitted = chart.fit(rules.for_strategies(), arguments["players"])
        # The comparison has one row, which comes even if it is interrupted.
        for result in trial.produce(replace(run, report=trial.report)):
            loss = {"loss": -result["edge"], "loss_se": result["edge_se"], "seed": result["seed"]}
            report.meta["seed"] = run.seed
            report.details = {"Remembered or unknown?": _turn_rows(fitted)}
            loss_note = _loss_note(loss["loss"], loss["loss_se"])
            report.notes = [*INSTRUCTIONS, *_joker_notes(rules), loss_note]
            for row in _chart_rows(fitted):
                yield row | loss

    return Work(report, produce, trial.options, trial.identity)


def _chart_rows(fitted: chart.Chart) -> Iterator[Row]:
    """Yield a row for giving up an unknown card, and one for each cost from the highest down."""
    lowest, *higher = fitted.costs
    names = [f"{lowest} or less", *map(str, higher), "unknown"]
    for index in reversed(range(len(names))):
        row: Row = {"give_up": names[index]}
        for turn, column in zip(_TURNS, fitted.columns):
            row[f"take_{turn}"] = column.take[index]
            row[f"keep_{turn}"] = column.keep[index]
            row[f"give_up_from_{turn}"] = column.give_up_from
            row[f"turn_up_to_{turn}"] = column.turn_up_to
        yield row


def _turn_rows(fitted: chart.Chart) -> list[Row]:
    return [
        {"turn": turn, "give_up_from": column.give_up_from, "turn_up_to": column.turn_up_to}
        for turn, column in zip(_TURNS, fitted.columns)
    ]


def _joker_notes(rules: Rules) -> list[str]:
    if not rules.jokers:
        return rules.notes()
    value = rules.values[JOKER_RANK]
    return [f"A joker costs {value}, or {-value} if it makes a pair."]


def _loss_note(loss: float, error: float | None) -> str:
    margin = Z95 * (error or 0)
    return (
        f"Following the chart loses {loss:.3f} ± {margin:.3f} points per hand "
        "to the full lookahead strategy."
    )
