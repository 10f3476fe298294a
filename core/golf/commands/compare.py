"""`compare` for Golf: by points a hand, or by share of matches won."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Unpack

from ...engine.tally import share_unit
from ...game.compare import Comparison, Entrants, SeatResults, comparison_layout
from ...inputs.specs import StrategySpec, StrategySpecs
from ...inputs.validators import Count
from ...layout import SHARE, WIN_SHARE
from ...report import Row, with_standard_errors
from ...runs.jobs import refuse_together, run_length
from ...runs.run import Run
from ...runs.work import Command, RunOptions, Work, new_report, read_run_options
from ..rules.settings import PLAYERS, Rules, RulesSource, Totals
from ..simulator.matches import Matches, match_totals, note_unfinished, win_shares
from ..simulator.simulator import Simulator
from ..strategy.registry import checked_table


@Command
def compare(
    strategies: StrategySpecs,
    *,
    field: StrategySpec | None = None,
    players: int | str | None = None,
    deals: Count | None = None,
    matches: Count | None = None,
    totals: Totals | None = None,
    device: str = "cpu",
    rules: RulesSource = None,
    **running: Unpack[RunOptions],
) -> Work:
    """Each pair's edge heads-up or, with `field`, each strategy's edge at a table of that one."""
    rules, options = Rules.load(rules), read_run_options(running, device)
    contest = Entrants.of(strategies, field, players, PLAYERS)
    refuse_together(deals=deals, matches=matches)
    start = match_totals(totals, matches, contest.players, rules)
    unit = "deals" if matches is None else "matches"
    layout = (
        comparison_layout("points a hand")
        if matches is None
        else comparison_layout(SHARE, *with_standard_errors(WIN_SHARE))
    )
    count = run_length(unit, deals if matches is None else matches, options)
    table = checked_table(contest.entrants, rules, contest.players)
    report = new_report(
        "compare", layout, rules, **contest.options(table.labels), **{unit: count}, **start
    )

    def produce(run: Run) -> Iterator[Row]:
        seated = Simulator.of(table, run)
        if matches is None:
            return _by_points(seated, contest, run, count)
        return _by_matches(seated, contest, run, count, **start)

    return table.work(report, produce, options, unit=unit, field=contest.has_field, **start)


def _by_points(table: Simulator, contest: Entrants, run: Run, deals: int) -> Iterator[Row]:
    measure = SeatResults(table, table.measure, None, -1, grain=table.grain)
    return Comparison(measure, contest.field_size).produce(run, deals)


def _by_matches(
    table: Simulator, contest: Entrants, run: Run, matches: int, totals: Sequence[int] = ()
) -> Iterator[Row]:
    play = partial(win_shares, table, totals)
    measure = SeatResults(
        table, play, totals, 1, share_unit(contest.players), grain=Matches(table).grain
    )
    part = (
        1 if contest.has_field else 1 / 2
    )  # heads-up, the edge is the gap between two shares that add up to 1
    for row in Comparison(measure, contest.field_size, "matches").produce(run, matches):
        note_unfinished(run.report, row)
        error = row["edge_se"] and row["edge_se"] * part
        yield row | {"win_share": 1 / contest.players + row["edge"] * part, "win_share_se": error}
