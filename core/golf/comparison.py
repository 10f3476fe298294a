"""`compare` for Golf: by points a hand, or by share of matches won."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Unpack

from ..engine.tally import share_unit
from ..inputs.specs import StrategySpec, StrategySpecs
from ..inputs.values import Count
from ..report import Row, with_errors
from ..runs.compare import COLUMNS, Comparison, Measure, contest_options, entrants
from ..runs.jobs import refuse_both, run_length
from ..runs.session import Session
from ..runs.work import Command, RunOptions, Work, checked, new_report
from .matches import MATCH_GRAIN, note_unfinished, win_shares
from .rules import PLAYERS, Rules, RulesSource
from .table import Table


@Command
def compare(
    strategies: StrategySpecs,
    *,
    field: StrategySpec | None = None,
    players: int | str | None = None,
    deals: Count | None = None,
    matches: Count | None = None,
    rules: RulesSource = None,
    **run: Unpack[RunOptions],
) -> Work:
    """Each pair's edge heads-up or, with `field`, each strategy's edge at a table of that one."""
    rules, options, size = (Rules.load(rules), checked(run), PLAYERS.read("players", 2 if players is None else players))
    refuse_both(deals=deals, matches=matches)
    unit = "deals" if matches is None else "matches"
    count = run_length(unit, deals if matches is None else matches, options)
    table = Table.of(entrants(strategies, field, size), rules, size)
    field_size = None if field is None else size
    columns = COLUMNS if matches is None else (*COLUMNS, *with_errors("win_share"))
    report = new_report("compare", columns, rules, **contest_options(table.labels, field_size), **{unit: count})

    def produce(session: Session) -> Iterator[Row]:
        seeded = replace(table, seed=session.seed)
        if matches is None:
            yield from Comparison(Measure(seeded.measure, -1), table.labels, field_size).produce(session, count)
            return
        measure = Measure(partial(win_shares, seeded), 1, share_unit(size), grain=MATCH_GRAIN)
        part = 1 if field_size else 1 / 2  # heads-up, the edge is the gap between two shares that add up to 1
        for row in Comparison(measure, table.labels, field_size, unit).produce(session, count):
            note_unfinished(session.report, row)
            error = row["edge_se"] and row["edge_se"] * part
            yield row | {"win_share": 1 / size + row["edge"] * part, "win_share_se": error}

    return Work(report, produce, options, {**table.identity, "unit": unit, "field": field is not None})
