"""`compare` for Seka: by chips a hand."""

from collections.abc import Iterator
from typing import Unpack

from ...game.compare import Comparison, Contest, Measure, comparison_layout
from ...inputs.specs import StrategySpec, StrategySpecs
from ...inputs.values import Count
from ...report import Row
from ...runs.jobs import run_length
from ...runs.run import Run
from ...runs.work import Command, RunOptions, Work, checked, new_report
from ..kernels.simulator import Simulator
from ..rules.settings import Rules, RulesSource
from .columns import CHIPS_A_HAND
from .registry import REGISTRY


@Command
def compare(
    strategies: StrategySpecs,
    *,
    field: StrategySpec | None = None,
    players: int | str | None = None,
    deals: Count | None = None,
    rules: RulesSource = None,
    **running: Unpack[RunOptions],
) -> Work:
    """Each pair's edge heads-up or, with `field`, each strategy's edge at a table of that one."""
    rules, options = Rules.load(rules), checked(running)
    contest = Contest.of(strategies, field, players, rules.table_sizes)
    count = run_length("deals", deals, options)
    table = REGISTRY.table(contest.entrants, rules, contest.players)
    report = new_report("compare", comparison_layout(CHIPS_A_HAND), rules, **contest.options(table.labels), deals=count)

    def produce(run: Run) -> Iterator[Row]:
        measure = Measure(Simulator.of(table, run.seed, run.progress).measure, 1, gap_scale=2)
        return Comparison(measure, table.labels, contest.field_size).produce(run, count)

    return Work(report, produce, options, {**table.identity, "field": contest.has_field}, inputs=table.files)
