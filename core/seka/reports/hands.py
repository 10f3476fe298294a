"""`simulate` for single hands: the chips won by each player, by each holding, or at the table."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ...game.logs import LogTarget, log_output
from ...game.registry import TableSetup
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
from ...runs.run import Run
from ...runs.work import Work, new_report
from ..logs.writing import HandsLog
from ..rules.settings import Rules
from ..rules.stacks import stack_option
from ..simulator.jobs import FIGURE_UNITS, HandsJob
from ..simulator.simulator import Simulator
from ..strategy.tabular import AnyPolicy
from . import exact_results
from .columns import CHIPS_PER_HAND, HOLDING_COLUMNS

_MEAN_NET = with_standard_errors(amount_column("mean_net", CHIPS_PER_HAND))
_TABLE_FIGURE = Column("value", unit=UnitBy("figure", FIGURE_UNITS), about="mean per hand")

# The keys are the values of `--by`.
LAYOUTS = {
    "player": Layout(
        PLAYER_COLUMNS,
        "hands",
        _MEAN_NET,
        Column("net_sd", title="standard deviation"),
        with_standard_errors(WIN_SHARE, share_column("fold_rate"), share_column("showdown_rate")),
        PROVENANCE,
        chart="mean_net",
    ),
    "hand": Layout(
        PLAYER_COLUMNS,
        HOLDING_COLUMNS,
        "hands",
        _MEAN_NET,
        PROVENANCE,
        chart="mean_net",
        grid=Pivot(("kind", "points"), "{player} {strategy}", "mean_net"),
    ),
    "table": Layout(
        subject_columns("figure"),
        "hands",
        with_standard_errors(_TABLE_FIGURE),
        PROVENANCE,
        chart="value",
    ),
}


def hands_work(
    table: TableSetup[Rules, AnyPolicy],
    stacks: tuple[int, ...] | None,
    count: int | None,
    *,
    by: str,
    rotate: bool,
    target: LogTarget | None,
    options: dict[str, Any],
) -> Work:
    """Return the work that plays `count` hands, and logs them to `target`.

    If `count` is None, the work computes the same figures exactly.
    """
    identity = {"by": by, "rotate": rotate, **stack_option(stacks)}
    size = exact_results.EXACT_OPTIONS if count is None else {"hands": count}
    settings = {"strategies": table.labels, **size, **identity}
    report = new_report("simulate", LAYOUTS[by], table.rules, **settings)

    def produce(run: Run) -> Iterator[Row]:
        if count is None:
            return exact_results.simulation_rows(table, stacks, rotate, by, run)
        job = HandsJob(Simulator.of(table, run), stacks, rotate, by)
        run.compile(partial(job.simulator.kernel_calls, is_one_table=True))
        log = log_output(target, HandsLog(job), run.bom)
        # Watching for heavy tails needs every hand to count in every row.
        return run.sample(job, count, log, watch_tails=by != "hand")

    work = table.work(report, produce, options, **identity)
    has_private_shows = table.rules.showdown == "pairwise" and table.players > 2
    if has_private_shows and "fold_rate" in report.columns:
        # Checkpoints of the first edition count a lost show as a fold, so they cannot be continued.
        work.identity["editions"]["the fold and showdown rates"] = "2"
    return work
