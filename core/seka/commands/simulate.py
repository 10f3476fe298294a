"""`simulate`: chips won with full betting, by player, by holding, or for the table."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from ...engine import reducers
from ...engine.arrays import Array
from ...engine.tally import Tally, deviation, mean, merge_all, rate, win_share
from ...files import FilePath
from ...game.logs import LogFormat, Record, log_file, numbered_records
from ...game.seating import line_up, player_rows, seatings, tally_players
from ...inputs.specs import StrategySpecs
from ...inputs.values import BOOLEAN, Count, choice
from ...layout import PLAYER, SHARE, WIN_SHARE, Column, Grid, Layout, UnitBy, amount, share, who
from ...report import PROVENANCE, Row, with_errors
from ...runs.jobs import run_length
from ...runs.run import Run
from ...runs.work import Command, RunOptions, Work, checked, new_report
from ..kernels.block import FOLDED, SHOWN
from ..kernels.simulator import Simulator
from ..rules.scoring import ranking_of
from ..rules.settings import Rules, RulesSource
from .columns import CHIPS_A_HAND, HOLDING
from .registry import REGISTRY

# Each figure's unit, in the order of block.py.
FIGURES = {"pot": "chips", "moves": "moves", "rake": "chips", "showdown": SHARE, "tie": SHARE, "capped": SHARE}
_NET = with_errors(amount("mean_net", CHIPS_A_HAND))
_RATES = with_errors(WIN_SHARE, share("fold_rate"), share("showdown_rate"))
_VALUE = with_errors(Column("value", unit=UnitBy("figure", FIGURES), about="mean a hand"))
_BY_SEAT = Grid(("kind", "points"), "{player} {strategy}", "mean_net")
LAYOUTS = {
    "player": Layout(PLAYER, "hands", _NET, "net_sd", _RATES, PROVENANCE, chart="mean_net"),
    "hand": Layout(PLAYER, HOLDING, "hands", _NET, PROVENANCE, chart="mean_net", grid=_BY_SEAT),
    "table": Layout(who("figure"), "hands", _VALUE, PROVENANCE, chart="value"),
}


@dataclass(frozen=True)
class Hands:
    table: Simulator
    rotate: bool
    by: str
    unit = "hands"
    grain = 4096

    def run(self, first: int, count: int) -> Tally:
        seats = seatings(first, count, self.table.players, self.rotate)
        if self.by == "table":
            return merge_all({"figures": reducers.moments(self.table.play(*each, self.by).figures)} for each in seats)
        return tally_players(seats, self._tally)

    def _tally(self, numbers: Array, seated: Array) -> Tally:
        outcome = self.table.play(numbers, seated, self.by)
        if self.by == "hand":
            holding = ranking_of(self.table.rules).holding.astype(np.uint8)
            return {"net": reducers.grouped_moments(outcome.net, outcome.hands, holding)}
        return {
            "net": reducers.moments(outcome.net),
            "wins": reducers.frequencies(outcome.sharers, len(seated)),
            "fates": reducers.frequencies(outcome.fate, SHOWN),
        }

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
        return numbered_records(first, count, self.table.players, self.rotate, self.table.records)

    def log_cells(self, record: Record) -> list[tuple[object, ...]]:
        ranking = ranking_of(self.table.rules)
        return [(*ranking.holding_named(cards)[:2], net) for cards, net in zip(record["dealt"], record["net"])]


@Command
def simulate(
    strategies: StrategySpecs = (),
    *,
    players: int | str | None = None,
    hands: Count | None = None,
    by: str = "player",
    rotate: bool = False,
    log: FilePath | None = None,
    decimal_comma: bool = False,
    rules: RulesSource = None,
    **running: Unpack[RunOptions],
) -> Work:
    """Play hands with full betting, and report the chips won. `decimal_comma` gives a CSV log semicolons."""
    rules, options = Rules.load(rules), checked(running)
    by, rotate = choice(*LAYOUTS).read("by", by), BOOLEAN.read("rotate", rotate)
    count = run_length("hands", hands, options)
    file = log_file(log, decimal_comma, options)
    specs = line_up(strategies, players, rules.table_sizes, REGISTRY.usual)
    table = REGISTRY.table(specs, rules, len(specs))
    shape = {"by": by, "rotate": rotate}
    report = new_report("simulate", LAYOUTS[by], rules, strategies=table.labels, hands=count, **shape)

    def produce(run: Run) -> Iterator[Row]:
        job = Hands(Simulator.of(table, run.seed, run.progress), rotate, by)
        return run.sample(job, count, LogFormat(job.records, job.log_cells, ("kind", "points", "net")).log(file))

    return Work(report, produce, options, table.identity | shape, inputs=table.files)
