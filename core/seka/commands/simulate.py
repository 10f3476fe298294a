"""`simulate`: chips won with full betting, by player, by holding, or for the table."""

from collections.abc import Iterator
from typing import Any, Unpack

from ...errors import InputError
from ...files import FilePath
from ...game.logs import LogFile, log_file
from ...game.registry import TableSetup
from ...game.rotation import passes_deal, rotation_notes
from ...game.seating import fill_lineup
from ...inputs.specs import StrategySpecs, as_specs
from ...inputs.validators import Count, one_of_words
from ...layout import (
    PLAYER_COLUMNS,
    WIN_SHARE,
    Column,
    Layout,
    Pivot,
    UnitBy,
    amount_column,
    share_column,
    subject_columns,
)
from ...report import PROVENANCE, Row, with_standard_errors
from ...runs.jobs import refuse_together, run_length
from ...runs.run import Run
from ...runs.work import Command, RunOptions, Work, new_report, read_run_options
from ..logs.csv_log import log_output
from ..reports import exact_results
from ..reports.columns import CHIPS_PER_HAND, HOLDING_COLUMNS
from ..reports.sessions import sessions_work
from ..rules.settings import Rules, RulesSource
from ..rules.stacks import Stacks, read_stacks, stack_notes, stack_option
from ..simulator.jobs import FIGURE_UNITS, HandsJob
from ..simulator.simulator import Simulator
from ..solver.heads_up.results import check_exact
from ..solver.registry import REGISTRY
from ..strategy.solved_stacks import check_solved_stacks
from ..strategy.tabular import AnyPolicy

_NET = with_standard_errors(amount_column("mean_net", CHIPS_PER_HAND))
_SWING = Column("net_sd", title="usual swing")
_RATES = with_standard_errors(WIN_SHARE, share_column("fold_rate"), share_column("showdown_rate"))
_VALUE = with_standard_errors(
    Column("value", unit=UnitBy("figure", FIGURE_UNITS), about="mean a hand")
)
_BY_SEAT = Pivot(("kind", "points"), "{player} {strategy}", "mean_net")
LAYOUTS = {
    "player": Layout(PLAYER_COLUMNS, "hands", _NET, _SWING, _RATES, PROVENANCE, chart="mean_net"),
    "hand": Layout(
        PLAYER_COLUMNS, HOLDING_COLUMNS, "hands", _NET, PROVENANCE, chart="mean_net", grid=_BY_SEAT
    ),
    "table": Layout(subject_columns("figure"), "hands", _VALUE, PROVENANCE, chart="value"),
}


@Command
def simulate(
    strategies: StrategySpecs = (),
    *,
    players: int | str | None = None,
    hands: Count | None = None,
    by: str = "player",
    rotate: bool | None = None,
    stack: Stacks = None,
    sessions: Count | None = None,
    length: Count | None = None,
    method: str = "sample",
    log: FilePath | None = None,
    decimal_comma: bool = False,
    device: str = "cpu",
    rules: RulesSource = None,
    **running: Unpack[RunOptions],
) -> Work:
    """Play hands or sessions, and report the chips won.

    The deal passes between single hands where the strategies differ, unless `rotate` says
    otherwise. `decimal_comma` separates the fields of a CSV log with semicolons.
    """
    rules, is_exact = Rules.load(rules), exact_results.METHOD.read("method", method) == "exact"
    options = read_run_options(running, device, log=log, method_exact=is_exact)
    by = one_of_words(*LAYOUTS, "net").read("by", by)
    file = log_file(log, decimal_comma, options)
    specs = fill_lineup(strategies, players, rules.table_sizes, REGISTRY.default)
    stacks = read_stacks(stack, len(specs), rules.ante)
    passes = passes_deal(rotate, specs, options.get("checkpoint"))
    is_session = sessions is not None or length is not None
    if is_exact:
        check_exact(rules, len(specs))
        for name, value in {"sessions": is_session, "log": log}.items():
            refuse_together(**{"method exact": True, name: value})
    if by == "net" and not is_session:
        raise InputError("--by net tells how evenings end, so it needs --sessions and a --stack")
    if is_session:
        refuse_together(sessions=True, hands=hands)
        refuse_together(sessions=True, **{f"by {by}": by not in ("player", "net")})
        work = sessions_work(
            specs,
            rules,
            stacks,
            sessions=sessions,
            length=length,
            by=by,
            file=file,
            options=options,
        )
    else:
        count = None if is_exact else run_length("hands", hands, options)
        table = REGISTRY.table(specs, rules, len(specs))
        check_solved_stacks(table.strategies, stacks)
        work = _hands_work(table, stacks, count, by=by, rotate=passes, file=file, options=options)
        work.report.notes += rotation_notes(rotate, specs, passes)
    if len(specs) > 2 and not as_specs(strategies):
        work.report.notes.append(
            "The default strategy, odds, plays a full table poorly. "
            "-s expert plays well, once it is solved."
        )
    return work


def _hands_work(
    table: TableSetup[Rules, AnyPolicy],
    stacks: tuple[int, ...] | None,
    count: int | None,
    *,
    by: str,
    rotate: bool,
    file: LogFile | None,
    options: dict[str, Any],
) -> Work:
    """With no `count`, the figures are exact."""
    shape, size = (
        {"by": by, "rotate": rotate, **stack_option(stacks)},
        {"hands": count} if count else exact_results.EXACT_OPTIONS,
    )
    report = new_report(
        "simulate", LAYOUTS[by], table.rules, strategies=table.labels, **size, **shape
    )

    def produce(run: Run) -> Iterator[Row]:
        if not run.in_sweep:
            report.notes += stack_notes(stacks, "player")
        if count is None:
            return exact_results.simulation_rows(table, stacks, rotate, by, run)
        job = HandsJob(Simulator.of(table, run), stacks, rotate, by)
        log = log_output(file, job.records, table.rules, *stack_option(stacks))
        return run.sample(job, count, log, watch_tails=by != "hand")

    work = table.work(report, produce, options, **shape)
    if table.rules.showdown == "pairwise" and table.players > 2 and "fold_rate" in report.columns:
        work.identity["editions"]["the fold and showdown rates"] = (
            "2"  # a lost show once counted as a fold
        )
    return work
