"""`compare` for Seka: by chips a hand."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Unpack

import numpy as np

from ...engine.tally import Tallier
from ...game.compare import Comparison, Contest, Measure, comparison_layout
from ...inputs.specs import StrategySpec, StrategySpecs
from ...inputs.values import Count
from ...report import Row
from ...runs.jobs import run_length
from ...runs.run import Run
from ...runs.work import Command, RunOptions, Work, checked, new_report, on_device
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
    rules, options = Rules.load(rules), checked(running)
    contest = Contest.of(strategies, field, players, rules.table_sizes)
    count = run_length("deals", deals, options)
    stacks = read_stacks(stack, contest.players)
    if is_exact := exact.METHOD.read("method", method) == "exact":
        check_exact(rules, contest.players)
    options = on_device(device, options, method_exact=is_exact)
    table = REGISTRY.table(contest.entrants, rules, contest.players)
    table.check_device(options)
    report = new_report(
        "compare",
        comparison_layout(CHIPS_A_HAND),
        rules,
        **contest.options(table.labels),
        **(exact.EXACT if is_exact else {"deals": count}),
        **stack_option(stacks),
    )

    def produce(run: Run) -> Iterator[Row]:
        report.notes += stack_notes(stacks, "seat", only_doubts=run.in_sweep)
        if is_exact:
            return exact.compared(table, contest.has_field, stacks, run)
        simulator = Simulator.of(table, run.seed, run.progress, run.threads.count)
        play = partial(simulator.measure, np.array(stacks) if stacks else None)
        measure = Measure(play, partial(_on_gpu, simulator, stacks), 1, gap_scale=2)
        return Comparison(measure, table.labels, contest.field_size).produce(run, count)

    return Work(
        report,
        produce,
        options,
        {**table.identity, "field": contest.has_field, **stack_option(stacks)},
        inputs=table.files,
    )


def _on_gpu(*arguments: Any) -> Tallier:
    from ..kernels import gpu

    return gpu.comparison(*arguments)
