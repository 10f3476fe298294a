"""`solve`: the chart in words, and what following it costs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Unpack

from ...inputs.validators import Count
from ...layout import Column, Layout, hidden_columns
from ...report import PROVENANCE, Z95, Row, with_standard_errors
from ...runs.run import Run
from ...runs.work import Command, RunOptions, Work, new_report
from ..rules.settings import SLOTS, Rules, RulesSource
from ..strategy import chart
from .compare import compare

_TURNS = range(1, SLOTS + 1)
_LIMITS = ("give_up_from", "turn_up_to")  # people see them as a table of their own
LAYOUT = Layout(
    "give_up",
    *(f"{move}_{turn}" for turn in _TURNS for move in ("take", "keep")),
    with_standard_errors(Column("loss", "noted", "points a hand")),
    PROVENANCE,
    hidden_columns(*(f"{name}_{turn}" for turn in _TURNS for name in _LIMITS)),
    chart="loss",
)
INSTRUCTIONS = (
    "A card costs what it adds to the cards you know: its value, or minus its value if it makes a pair. "
    "A third alike costs nothing, unless only pairs cancel. When you cost the card on offer, leave out the "
    "card that you would give up for it.",
    "1. Suppose you had the card on offer, and pick the face-down card to give up: your costliest remembered "
    "one if it costs at least 'give up from', or else an unknown one. That is your row.",
    "2. On turn N, take the pile's card if it costs at most 'take N'. If not, draw.",
    "3. Keep the drawn card if it costs at most 'keep N'. If not, reject it and turn up your cheapest "
    "remembered card if that costs at most 'turn up to', or else an unknown one.",
)


@Command
def solve(
    *,
    players: int | str | None = None,
    deals: Count | None = None,
    rules: RulesSource = None,
    **running: Unpack[RunOptions],
) -> Work:
    """`lookahead` as a chart. `loss` is the points a hand that the chart gives away, measured over `deals`."""
    rules = Rules.load(rules)
    trial = compare.prepare(
        "chart", field="lookahead", players=players, deals=deals, rules=rules, **running
    )
    asked = {name: trial.report.meta["options"][name] for name in ("players", "deals")}
    report = new_report("solve", LAYOUT, rules, **asked)

    def produce(run: Run) -> Iterator[Row]:
        fitted = chart.fit(rules.for_strategies(), asked["players"])
        for result in trial.produce(replace(run, report=trial.report)):
            report.meta["seed"] = run.seed
            yield from tell(fitted, result)

    def tell(fitted: chart.Chart, result: Row) -> Iterator[Row]:
        loss = {"loss": -result["edge"], "loss_se": result["edge_se"], "seed": result["seed"]}
        report.details = {
            "Remembered or unknown?": [
                {"turn": turn, "give_up_from": column.give_up_from, "turn_up_to": column.turn_up_to}
                for turn, column in zip(_TURNS, fitted.columns)
            ]
        }
        report.notes = [
            *INSTRUCTIONS,
            f"Following the chart loses {loss['loss']:.3f} ± {Z95 * (loss['loss_se'] or 0):.3f} points a hand "
            "to the full lookahead strategy.",
        ]
        names = [f"{fitted.costs[0]} or less", *map(str, fitted.costs[1:]), "unknown"]
        for row, name in reversed(list(enumerate(names))):
            cells: Row = {"give_up": name}
            for turn, column in zip(_TURNS, fitted.columns):
                cells |= {f"take_{turn}": column.take[row], f"keep_{turn}": column.keep[row]}
                cells |= {f"{name}_{turn}": getattr(column, name) for name in _LIMITS}
            yield cells | loss

    return Work(report, produce, trial.options, trial.identity)
