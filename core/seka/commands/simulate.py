"""`simulate`: chips won with full betting, by player, by holding, or for the table."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Unpack

import numpy as np

from ...engine import reducers
from ...engine.arrays import Array
from ...engine.tally import Tallier, Tally, deviation, mean, merge_all, rate, win_share
from ...errors import InputError
from ...files import FilePath
from ...game.logs import LogFile, Record, log_file, numbered_records
from ...game.registry import Table
from ...game.seating import line_up, player_rows, seatings
from ...inputs.specs import StrategySpec, StrategySpecs, as_specs
from ...inputs.values import BOOLEAN, Count, choice
from ...layout import PLAYER, SHARE, WIN_SHARE, Column, Grid, Layout, UnitBy, amount, share, who
from ...report import PROVENANCE, Row, with_errors
from ...runs.jobs import refuse_both, run_length
from ...runs.run import Run
from ...runs.work import Command, RunOptions, Work, checked, new_report
from ..kernels.layout import FOLDED, SHOWN
from ..kernels.outcomes import totals
from ..kernels.simulator import Simulator
from ..rules.scoring import ranking_of
from ..rules.settings import Rules, RulesSource
from ..rules.stacks import Stacks, read_stacks, stack_notes, stack_option
from ..solver.exact.results import check_exact
from ..strategy.heuristics import rake_deters_joining
from ..strategy.tabulated import Play
from . import exact
from .columns import CHIPS_A_HAND, HOLDING
from .logs import log_of
from .registry import REGISTRY, joins_by_the_price
from .sessions import sessions_work

# Each figure's unit, in the order of kernels/layout.py.
FIGURES = {"pot": "chips", "moves": "moves", "rake": "chips", "showdown": SHARE, "tie": SHARE, "capped": SHARE}
_NET = with_errors(amount("mean_net", CHIPS_A_HAND))
_SWING = Column("net_sd", title="usual swing")
_RATES = with_errors(WIN_SHARE, share("fold_rate"), share("showdown_rate"))
_VALUE = with_errors(Column("value", unit=UnitBy("figure", FIGURES), about="mean a hand"))
_BY_SEAT = Grid(("kind", "points"), "{player} {strategy}", "mean_net")
LAYOUTS = {
    "player": Layout(PLAYER, "hands", _NET, _SWING, _RATES, PROVENANCE, chart="mean_net"),
    "hand": Layout(PLAYER, HOLDING, "hands", _NET, PROVENANCE, chart="mean_net", grid=_BY_SEAT),
    "table": Layout(who("figure"), "hands", _VALUE, PROVENANCE, chart="value"),
}


@dataclass(frozen=True)
class Hands:
    table: Simulator
    stacks: tuple[int, ...] | None  # by player
    rotate: bool
    by: str = "player"
    unit = "hands"
    grain = 4096

    def run(self, first: int, count: int) -> Tally:
        seats = groupby(seatings(first, count, self.table.players, self.rotate), lambda each: tuple(each[1]))
        return merge_all(self._tally(np.array(seated), (numbers for numbers, _ in group)) for seated, group in seats)

    def on_gpu(self) -> Tallier:
        from ..kernels import gpu

        return gpu.hands(self.table, self.stacks, self.rotate, self.by)

    def _stacks_of(self, seated: Array) -> Array | None:
        return np.array(self.stacks)[seated] if self.stacks else None

    def _tally(self, seated: Array, batches: Iterator[Array]) -> Tally:
        played = (self.table.play(numbers, seated, self._stacks_of(seated)) for numbers in batches)
        if self.by == "table":
            return {"figures": totals(played, len(seated), with_figures=True).figures}
        if self.by == "hand":
            holding = ranking_of(self.table.rules).holding.astype(np.uint8)
            by_seat = merge_all({"net": reducers.grouped_moments(each.net(), each.hands, holding)} for each in played)
        else:
            net, _, wins, fates = totals(played, len(seated))
            by_seat = {"net": net, "wins": wins, "fates": fates}
        return {name: rows[np.argsort(seated)] for name, rows in by_seat.items()}

    def rows(self, tally: Tally, count: int) -> list[Row]:
        players = player_rows(self.table.labels)
        if self.by == "table":
            return [
                {"figure": name, "hands": count} | mean("value", sums, count)
                for name, sums in zip(FIGURES, tally["figures"])
            ]
        if self.by == "hand":
            return [
                player
                | {"kind": held.kind, "points": held.points, "hands": hands}
                | mean("mean_net", (total, squares), hands)
                for player, groups in zip(players, tally["net"])
                for held, (hands, total, squares) in zip(ranking_of(self.table.rules).holdings[::-1], groups[::-1])
                if hands
            ]
        return [
            player
            | {"hands": count, **mean("mean_net", net, count), "net_sd": deviation(net, count)}
            | win_share(wins, count)
            | rate("fold_rate", fates[FOLDED], count)
            | rate("showdown_rate", fates[SHOWN], count)
            for player, net, wins, fates in zip(players, tally["net"], tally["wins"], tally["fates"])
        ]

    def records(self, first: int, count: int) -> Iterator[Record]:
        def play(numbers: Array, seated: Array) -> list[Record]:
            return self.table.records(numbers, seated, self._stacks_of(seated))

        return numbered_records(first, count, self.table.players, self.rotate, play)


@Command
def simulate(
    strategies: StrategySpecs = (),
    *,
    players: int | str | None = None,
    hands: Count | None = None,
    by: str = "player",
    rotate: bool = False,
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
    """Play hands or sessions, and report the chips won. `decimal_comma` gives a CSV log semicolons."""
    rules, is_exact = Rules.load(rules), exact.METHOD.read("method", method) == "exact"
    options = checked(running, device, log=log, method_exact=is_exact)
    by, rotate = choice(*LAYOUTS, "net").read("by", by), BOOLEAN.read("rotate", rotate)
    file = log_file(log, decimal_comma, options)
    specs = line_up(strategies, players, rules.table_sizes, REGISTRY.usual)
    stacks = read_stacks(stack, len(specs), rules.ante)
    is_session = sessions is not None or length is not None
    if is_exact:
        check_exact(rules, len(specs))
        for name, value in {"sessions": is_session, "log": log}.items():
            refuse_both(**{"method exact": True, name: value})
    if by == "net" and not is_session:
        raise InputError("--by net tells how evenings end, so it needs --sessions and a --stack")
    if is_session:
        refuse_both(sessions=True, hands=hands)
        refuse_both(sessions=True, **{f"by {by}": by not in ("player", "net")})
        work = sessions_work(specs, rules, stacks, sessions=sessions, length=length, by=by, file=file, options=options)
    else:
        count = None if is_exact else run_length("hands", hands, options)
        table = REGISTRY.table(specs, rules, len(specs))
        work = _hands_work(table, stacks, count, by=by, rotate=rotate, file=file, options=options)
    if len(specs) > 2:
        work.report.notes += _full_table_notes(specs, rules, is_default=not as_specs(strategies))
    return work


def _full_table_notes(specs: list[StrategySpec], rules: Rules, is_default: bool) -> Iterator[str]:
    if is_default:
        yield "The default strategy, odds, plays a full table poorly. -s expert plays well, once it is solved."
    if rules.ties == "replay" and any(map(joins_by_the_price, specs)) and rake_deters_joining(rules):
        yield (
            "This rake makes a replay too dear for players who join by the price, so it changes the play too. "
            "To compare rakes on the same play, fix the joining, as in -s odds:join=1."
        )


def _hands_work(
    table: Table[Rules, Play],
    stacks: tuple[int, ...] | None,
    count: int | None,
    *,
    by: str,
    rotate: bool,
    file: LogFile | None,
    options: dict[str, Any],
) -> Work:
    """With no `count`, the figures are exact."""
    shape, size = {"by": by, "rotate": rotate, **stack_option(stacks)}, {"hands": count} if count else exact.EXACT
    report = new_report("simulate", LAYOUTS[by], table.rules, strategies=table.labels, **size, **shape)

    def produce(run: Run) -> Iterator[Row]:
        if not run.in_sweep:
            report.notes += stack_notes(stacks, "player")
        if count is None:
            return exact.simulated(table, stacks, rotate, by, run)
        job = Hands(Simulator.of(table, run), stacks, rotate, by)
        log = log_of(file, job.records, table.rules, *stack_option(stacks))
        return run.sample(job, count, log, watch_tails=by != "hand")

    work = table.work(report, produce, options, **shape)
    if table.rules.showdown == "pairwise" and table.players > 2 and "fold_rate" in report.columns:
        work.identity["editions"]["the fold and showdown rates"] = "2"  # a lost show once counted as a fold
    return work
