"""`compare`: which Seka strategy wins more chips per hand, on the same deals."""

from collections.abc import Iterator
from functools import partial
from typing import Unpack

import numpy as np

from ...game.compare import Comparison, Entrants, SeatResults, comparison_layout
from ...inputs.specs import StrategySpec, StrategySpecs
from ...inputs.validators import Count
from ...report import Row
from ...runs.jobs import run_length
from ...runs.run import Run
from ...runs.work import Work, command, new_report, read_run_options
from ..reports import exact_results
from ..reports.columns import CHIPS_PER_HAND
from ..rules.keywords import RunKeywords
from ..rules.settings import Rules, RulesSource
from ..rules.stacks import Stacks, read_stacks, stack_option
from ..simulator.simulator import Simulator
from ..solver.heads_up.results import check_exact
from ..solver.registry import REGISTRY
from ..strategy.solved_stacks import check_solved_stacks


@command
def compare(
    strategies: StrategySpecs,
    *,
    field: StrategySpec | None = None,
    players: int | str | None = None,
    deals: Count | None = None,
    stack: Stacks = None,
    method: str = "sample",
    device: str = "cpu",
    rules: RulesSource = None,
    **running: Unpack[RunKeywords],
) -> Work:
    """Report the edge of each strategy over each other, heads-up, in chips per hand.

    With `field`, report each strategy's edge at a table where everybody else plays that strategy.
    Every deal is played from every seat, and `stack` goes by seat.
    """
    rules = Rules.load(rules)
    is_exact = exact_results.METHOD.read("method", method) == "exact"
    options = read_run_options(running, device, method_exact=is_exact)
    contest = Entrants.of(strategies, field, players, rules.table_sizes)
    count = run_length("deals", deals, options)
    stacks = read_stacks(stack, contest.players, rules.ante)
    if is_exact:
        check_exact(rules, contest.players)
    table = REGISTRY.table(contest.entrants, rules, contest.players)
    check_solved_stacks(table.strategies, stacks)
    report = new_report(
        "compare",
        comparison_layout(CHIPS_PER_HAND),
        rules,
        **contest.options(table.labels),
        **(exact_results.EXACT_OPTIONS if is_exact else {"deals": count}),
        **stack_option(stacks),
    )

    def produce(run: Run) -> Iterator[Row]:
        if is_exact:
            return exact_results.comparison_rows(table, contest.has_field, stacks, run)
        simulator = Simulator.of(table, run)
        run.compile(partial(simulator.kernel_calls, is_one_table=True))
        play = partial(simulator.measure, np.array(stacks) if stacks else None)
        results = SeatResults(simulator, play, stacks, sign=1, gap_scale=2)
        return Comparison(results, contest.field_size).produce(run, count)

    return table.work(report, produce, options, field=contest.has_field, **stack_option(stacks))
