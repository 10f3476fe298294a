"""`compare` for Seka: by chips a hand."""

from collections.abc import Iterator
from functools import partial
from typing import Unpack

import numpy as np

from ...game.compare import Comparison, Contest, Measure, comparison_layout
from ...inputs.specs import StrategySpec, StrategySpecs
from ...inputs.values import Count
from ...report import Row
from ...runs.jobs import run_length
from ...runs.run import Run
from ...runs.work import Command, RunOptions, Work, checked, new_report
from ..kernels.simulator import Simulator
from ..rules.settings import Rules, RulesSource
from ..rules.stacks import Stacks, read_stacks, stack_notes, stack_option
from ..solver.exact.results import check_exact
from . import exact
from .columns import CHIPS_A_HAND
from .registry import REGISTRY


@Command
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
    **running: Unpack[RunOptions],
) -> Work:
    """Each pair's edge heads-up or, with `field`, each strategy's edge at a table of that one."""
    rules, is_exact = Rules.load(rules), exact.METHOD.read("method", method) == "exact"
    options = checked(running, device, method_exact=is_exact)
    contest = Contest.of(strategies, field, players, rules.table_sizes)
    count = run_length("deals", deals, options)
    stacks = read_stacks(stack, contest.players, rules.ante)
    if is_exact:
        check_exact(rules, contest.players)
    table = REGISTRY.table(contest.entrants, rules, contest.players)
    report = new_report(
        "compare",
        comparison_layout(CHIPS_A_HAND),
        rules,
        **contest.options(table.labels),
        **(exact.EXACT if is_exact else {"deals": count}),
        **stack_option(stacks),
    )

    def produce(run: Run) -> Iterator[Row]:
        if not run.in_sweep:
            report.notes += stack_notes(stacks, "seat")
        if is_exact:
            return exact.compared(table, contest.has_field, stacks, run)
        simulator = Simulator.of(table, run)
        play = partial(simulator.measure, np.array(stacks) if stacks else None)
        return Comparison(Measure(simulator, play, stacks, 1, gap_scale=2), contest.field_size).produce(run, count)

    return table.work(report, produce, options, field=contest.has_field, **stack_option(stacks))
