"""`compare` for Seka: by chips a hand."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Unpack

from ..inputs.specs import StrategySpec, StrategySpecs
from ..inputs.values import Count
from ..report import Row
from ..runs.compare import COLUMNS, Comparison, Contest, Measure
from ..runs.jobs import run_length
from ..runs.session import Session
from ..runs.work import Command, RunOptions, Work, checked, new_report
from .rules import Rules, RulesSource
from .table import Table


@Command
def compare(
    strategies: StrategySpecs,
    *,
    field: StrategySpec | None = None,
    players: int | str | None = None,
    deals: Count | None = None,
    rules: RulesSource = None,
    **run: Unpack[RunOptions],
) -> Work:
    """Each pair's edge heads-up or, with `field`, each strategy's edge at a table of that one."""
    rules, options = Rules.load(rules), checked(run)
    contest = Contest.of(strategies, field, players, rules.table_sizes)
    count = run_length("deals", deals, options)
    table = Table.of(contest.entrants, rules, contest.players)
    report = new_report("compare", COLUMNS, rules, **contest.options(table.labels), deals=count)

    def produce(session: Session) -> Iterator[Row]:
        measure = Measure(replace(table, seed=session.seed).measure, 1, gap_scale=2)
        return Comparison(measure, table.labels, contest.field_size).produce(session, count)

    return Work(report, produce, options, {**table.identity, "field": contest.has_field})
