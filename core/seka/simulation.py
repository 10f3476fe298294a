"""`simulate`: chips won with full betting, by player, by holding, or for the table."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np

from ..engine import reducers
from ..engine.arrays import Array
from ..engine.tally import Tally, deviation, mean, merge_all, rate, win_share
from ..files import FilePath
from ..inputs.specs import StrategySpecs
from ..inputs.values import BOOLEAN, Count, choice
from ..report import PROVENANCE, Row, with_errors
from ..runs.jobs import run_length
from ..runs.logs import LogFormat, Record, log_file, numbered_records
from ..runs.seating import line_up, player_rows, seatings, tally_players
from ..runs.session import Session
from ..runs.work import Command, RunOptions, Work, checked, new_report
from .block import FOLDED, SHOWN
from .players import ROSTER
from .rules import Rules, RulesSource
from .scoring import ranking_of
from .table import Table

FIGURES = ("pot", "moves", "rake", "showdown", "tie", "capped")  # in the order of block.py
COLUMNS = {
    "player": (
        *("player", "strategy", "hands", *with_errors("mean_net"), "net_sd"),
        *with_errors("win_share", "fold_rate", "showdown_rate"),
    ),
    "hand": ("player", "strategy", "kind", "points", "hands", *with_errors("mean_net")),
    "table": ("figure", "hands", *with_errors("value")),
}


@dataclass(frozen=True)
class Hands:
    table: Table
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
    **run: Unpack[RunOptions],
) -> Work:
    """Play hands with full betting, and report the chips won. `decimal_comma` gives a CSV log semicolons."""
    rules, options = Rules.load(rules), checked(run)
    by, rotate = choice(*COLUMNS).read("by", by), BOOLEAN.read("rotate", rotate)
    count = run_length("hands", hands, options)
    file = log_file(log, decimal_comma, options)
    specs = line_up(strategies, players, rules.table_sizes, ROSTER.usual)
    table = Table.of(specs, rules, len(specs))
    shape = {"by": by, "rotate": rotate}
    report = new_report("simulate", (*COLUMNS[by], *PROVENANCE), rules, strategies=table.labels, hands=count, **shape)

    def produce(session: Session) -> Iterator[Row]:
        job = Hands(replace(table, seed=session.seed), rotate, by)
        return session.sample(job, count, LogFormat(job.records, job.log_cells, ("kind", "points", "net")).log(file))

    return Work(report, produce, options, table.identity | shape)
