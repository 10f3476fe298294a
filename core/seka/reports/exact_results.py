"""The rows of `simulate` and `compare` with `--method exact`, which is for heads-up play.

They have the columns of the sampled rows, with standard errors of 0.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import combinations
from math import sqrt
from typing import Any

from ...game.compare import add_verdicts, pairs_of
from ...game.leads import exact_lead_cells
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

# This is added to a report's options, which do not mention the default method.
EXACT_OPTIONS: dict[str, Any] = {"method": "exact"}

StackPair = Sequence[int] | None  # None stands for unlimited chips


def simulation_rows(
    table: TableSetup[Rules, AnyPolicy], stacks: StackPair, rotate: bool, by: str, run: Run
) -> Iterator[Row]:
    """Yield the rows of `simulate`. With `rotate`, they average the two seatings."""
    results_for = _results_by_seating(table, run)
    by_player, figures, by_holding, _ = run.call(lambda: results_for(0, 1, stacks))
    if rotate:
        swapped = run.call(lambda: results_for(1, 0, stacks and stacks[::-1]), 0.5)
        by_player = (by_player + swapped.seats[::-1]) / 2
        figures = (figures + swapped.table) / 2
        by_holding = (by_holding + swapped.by_holding[::-1]) / 2
    players = player_rows(table.labels)
    if by == "table":
        for name, value in zip(TABLE_FIGURES, figures):
            yield {"figure": name} | _exact_cells("value", value)
    elif by == "hand":
        holdings = ranking_of(table.rules).holdings
        for player, nets in zip(players, by_holding):
            for holding, net in zip(holdings[::-1], nets[::-1]):
                cells = {"kind": holding.kind, "points": holding.points}
                yield player | cells | _exact_cells("mean_net", net)
    else:
        for player, (net, mean_square, *rates) in zip(players, by_player):
            row = player | _exact_cells("mean_net", net)
            row["net_sd"] = round(sqrt(max(mean_square - net * net, 0)), 10)
            for name, rate in zip(("win_share", "fold_rate", "showdown_rate"), rates):
                row |= _exact_cells(name, rate)
            yield row


def comparison_rows(
    table: TableSetup[Rules, AnyPolicy], has_field: bool, stacks: StackPair, run: Run
) -> Iterator[Row]:
    """Yield the rows of `compare`, and then add the verdicts to the run's report."""
    results_for = _results_by_seating(table, run)

    def mean_nets(strategy: int, opponent: int) -> tuple[float, float]:
        """Return the chips per hand of both strategies, averaged over the two seatings."""
        acting_first = results_for(strategy, opponent, stacks).seats[:, NET]
        acting_second = results_for(opponent, strategy, stacks).seats[::-1, NET]
        return tuple((acting_first + acting_second) / 2)

    def edge(pair: tuple[int, int]) -> float:
        strategy, opponent = pair
        net, opponent_net = mean_nets(strategy, opponent)
        if has_field:  # the gain over what the field's own strategy gets in that seat
            return net - mean_nets(opponent, opponent)[0]
        return (net - opponent_net) / 2

    def lead(strategy: int, opponent: int) -> tuple[float, float]:
        """Return the mean of the strategy's lead in chips, and its variance within a seat."""
        variance = 0.0
        for seating in ((strategy, opponent), (opponent, strategy)):
            results = results_for(*seating, stacks)
            gap = results.seats[0, NET] - results.seats[1, NET]
            variance += max(results.gap_square - gap**2, 0) / 2
        net, opponent_net = mean_nets(strategy, opponent)
        return round(net - opponent_net, 12), variance

    pairs = pairs_of(len(table.labels), has_field)
    rows = []
    for (strategy, opponent), value in zip(pairs, run.map(edge, pairs)):
        row = _edge_row(table.labels[strategy], table.labels[opponent], value)
        rows.append(row | exact_lead_cells(row["edge"], *lead(strategy, opponent)))
        yield rows[-1]
    if has_field:
        for first, later in combinations(rows, 2):
            gap = first["edge"] - later["edge"]
            first["gaps"].append(_edge_row(first["strategy"], later["strategy"], gap))
    if not run.in_sweep:
        add_verdicts(rows, table.labels, has_field, run.report)


def _results_by_seating(
    table: TableSetup[Rules, AnyPolicy], run: Run
) -> Callable[[int, int, StackPair], ExactResults]:
    """Return a cached function of the strategies in seats 1 and 2, and the stacks in those."""
    policies = table.build_policies(run)

    @cache
    def results_for(first: int, second: int, stacks: StackPair) -> ExactResults:
        labels = (table.labels[first], table.labels[second])
        return exact_results(table.rules, (policies[first], policies[second]), labels, stacks)

    return results_for


def _exact_cells(name: str, value: float) -> Row:
    """Return a figure and its standard error of 0.

    The figure is rounded because the last bits of a sum differ between processors. Adding 0.0
    turns -0.0 into 0.0.
    """
    return {name: round(float(value), 12) + 0.0, f"{name}_se": 0.0}


def _edge_row(strategy: str, opponent: str, edge: float) -> Row:
    """Return a row of `compare`. Its `gaps` will hold its lead over each later strategy."""
    cells: Row = {"strategy": strategy, "opponent": opponent, "seed": None, "gaps": []}
    return cells | _exact_cells("edge", edge)
