"""`simulate` and `compare` with `--method exact`."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import combinations
from math import sqrt
from typing import Any

import numpy as np

from ...game.compare import add_verdicts, pairs_of
from ...game.registry import TableSetup
from ...game.seating import player_rows
from ...inputs.validators import one_of_words
from ...report import Row
from ...runs.run import Run
from ..rules.scoring import ranking_of
from ..rules.settings import Rules
from ..simulator.buffers import TABLE_FIGURES
from ..solver.heads_up.results import NET, ExactResults, exact_results
from ..strategy.tabular import AnyPolicy

METHOD = one_of_words("sample", "exact")
EXACT_OPTIONS: dict[str, Any] = {
    "method": "exact"
}  # among a report's options, which say nothing of the usual method

SeatStacks = Sequence[int] | None


def _figure(name: str, value: float) -> Row:
    """The last bits of a sum differ between processors."""
    return {name: round(float(value), 12) + 0.0, f"{name}_se": 0.0}


def _results_at(
    table: TableSetup[Rules, AnyPolicy], run: Run
) -> Callable[[int, int, SeatStacks], ExactResults]:
    """For the strategies in seats 1 and 2."""
    plays = table.build_policies(run)

    @cache
    def results(one: int, other: int, stacks: SeatStacks) -> ExactResults:
        labels = table.labels[one], table.labels[other]
        return exact_results(table.rules, (plays[one], plays[other]), labels, stacks)

    return results


def simulation_rows(
    table: TableSetup[Rules, AnyPolicy], stacks: SeatStacks, rotate: bool, by: str, run: Run
) -> Iterator[Row]:
    results = _results_at(table, run)
    seats, figures, by_holding = run.call(lambda: results(0, 1, stacks))
    if rotate:
        other = run.call(lambda: results(1, 0, stacks and stacks[::-1]), 0.5)
        seats, figures = (seats + other.seats[::-1]) / 2, (figures + other.table) / 2
        by_holding = (by_holding + other.by_holding[::-1]) / 2
    if by == "table":
        yield from (
            {"figure": name} | _figure("value", value)
            for name, value in zip(TABLE_FIGURES, figures)
        )
    elif by == "hand":
        for player, nets in zip(player_rows(table.labels), by_holding):
            for held, net in zip(ranking_of(table.rules).holdings[::-1], nets[::-1]):
                yield player | {"kind": held.kind, "points": held.points} | _figure("mean_net", net)
    else:
        for player, (net, square, *rates) in zip(player_rows(table.labels), seats):
            row = (
                player
                | _figure("mean_net", net)
                | {"net_sd": round(sqrt(max(square - net * net, 0)), 10)}
            )
            for name, rate in zip(("win_share", "fold_rate", "showdown_rate"), rates):
                row |= _figure(name, rate)
            yield row


def comparison_rows(
    table: TableSetup[Rules, AnyPolicy], has_field: bool, stacks: SeatStacks, run: Run
) -> Iterator[Row]:
    results, pairs, rows = (
        _results_at(table, run),
        pairs_of(len(table.labels), has_field),
        list[Row](),
    )

    def nets(one: int, other: int) -> tuple[float, float]:
        """Of each, a hand, over both seatings."""
        first, second = (
            results(one, other, stacks).seats[:, NET],
            results(other, one, stacks).seats[::-1, NET],
        )
        return tuple(np.mean([first, second], axis=0))

    def edge(one: int, other: int) -> float:
        own, theirs = nets(one, other)
        return own - nets(other, other)[0] if has_field else (own - theirs) / 2

    def row(one: str, other: str, value: float) -> Row:
        return {"strategy": one, "opponent": other, "seed": None, "gaps": []} | _figure(
            "edge", value
        )

    for (one, other), value in zip(pairs, run.map(lambda pair: edge(*pair), pairs)):
        rows.append(row(table.labels[one], table.labels[other], value))
        yield rows[-1]
    for first, later in combinations(rows if has_field else (), 2):
        first["gaps"].append(
            row(first["strategy"], later["strategy"], first["edge"] - later["edge"])
        )
    if not run.in_sweep:
        add_verdicts(rows, table.labels, has_field, run.report)
