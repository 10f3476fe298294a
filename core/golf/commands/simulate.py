"""`simulate`: expected scores, their distribution, and matches."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

from ...engine import reducers
from ...engine.arrays import Array
from ...engine.tally import Tallier, Tally, mean, rate, win_share
from ...files import FilePath
from ...game.logs import LogFile, LogFormat, Record, log_file, numbered_records
from ...game.seating import line_up, player_rows, seatings, tally_players
from ...inputs.specs import StrategySpecs
from ...inputs.values import BOOLEAN, Count, choice
from ...layout import PLAYER, PROBABILITY, WIN_SHARE, Column, Layout, amount
from ...report import PROVENANCE, Row, with_errors
from ...runs.jobs import refuse_both, run_length
from ...runs.run import Log, Run
from ...runs.work import Command, RunOptions, Work, checked, new_report
from ..kernels import matches as match_play
from ..kernels.simulator import Simulator
from ..rules.settings import PLAYERS, Rules, RulesSource, Totals
from ..strategy.registry import REGISTRY, Table, checked_table

_MEANS = with_errors(amount("mean_score", "points a hand"), WIN_SHARE)
_SCORE = Column("score", "outcome")
LAYOUTS = {
    "player": Layout(PLAYER, "hands", _MEANS, PROVENANCE, chart="mean_score"),
    "score": Layout(PLAYER, _SCORE, "hands", with_errors(PROBABILITY), PROVENANCE, chart="probability"),
}


@dataclass(frozen=True)
class Hands:
    table: Simulator
    rotate: bool
    by: str
    unit = "hands"

    @property
    def grain(self) -> int:
        return self.table.grain

    @property
    def score_range(self) -> tuple[int, int]:
        scores = self.table.setup.score_table
        return int(scores.min()), int(scores.max())

    def run(self, first: int, count: int) -> Tally:
        return tally_players(seatings(first, count, self.table.players, self.rotate), self._tally)

    def on_gpu(self) -> Tallier:
        from ..kernels import gpu

        return gpu.hands(self.table, self.rotate, self.by, *self.score_range)

    def _tally(self, numbers: Array, seated: Array) -> Tally:
        scores, sharers = self.table.play(numbers, seated)
        if self.by == "score":
            return {"scores": reducers.histogram(scores, *self.score_range)}
        return {"score": reducers.moments(scores), "wins": reducers.frequencies(sharers, len(seated))}

    def rows(self, tally: Tally, count: int) -> list[Row]:
        players = player_rows(self.table.labels)
        if self.by == "score":
            return [
                player | {"score": score, "hands": hands} | rate("probability", hands, count)
                for player, counts in zip(players, tally["scores"])
                for score, hands in enumerate(counts, self.score_range[0])
                if hands
            ]
        return [
            player | {"hands": count} | mean("mean_score", score, count) | win_share(wins, count)
            for player, score, wins in zip(players, tally["score"], tally["wins"])
        ]

    def records(self, first: int, count: int, final: bool = False) -> Iterator[Record]:
        return numbered_records(first, count, self.table.players, self.rotate, partial(self.table.records, final=final))


class Matches(match_play.Matches):
    def on_gpu(self) -> Tallier:
        from ..kernels import gpu

        return gpu.matches(self.table, self.totals)


def _log(job: Hands | Matches, file: LogFile | None, *more: str) -> Log | None:
    records = partial(job.records, final=bool(file and file.delimiter))
    log = LogFormat(records, _log_cells, ("final", "score", *more)).log(file)
    return log._replace(grain=job.grain) if log and job.table.is_live else log


def _log_cells(record: Record) -> list[tuple[object, ...]]:
    match = [record["match"]] if "match" in record else []
    return [(" ".join(cards), score, *match) for cards, score in zip(record["final"], record["scores"])]


@Command
def simulate(
    strategies: StrategySpecs = (),
    *,
    players: int | str | None = None,
    hands: Count | None = None,
    matches: Count | None = None,
    totals: Totals | None = None,
    by: str = "player",
    rotate: bool = False,
    log: FilePath | None = None,
    decimal_comma: bool = False,
    device: str = "cpu",
    rules: RulesSource = None,
    **running: Unpack[RunOptions],
) -> Work:
    """Play hands or matches, and report each player's results. `decimal_comma` gives a CSV log semicolons."""
    rules, options = Rules.load(rules), checked(running, device, log=log)
    by, rotate = choice(*LAYOUTS).read("by", by), BOOLEAN.read("rotate", rotate)
    refuse_both(hands=hands, matches=matches)
    refuse_both(matches=matches, **{"by score": by == "score"})
    count = run_length("hands", hands, options) if matches is None else run_length("matches", matches, options)
    file = log_file(log, decimal_comma, options)
    specs = line_up(strategies, players, PLAYERS, REGISTRY.usual)
    start = match_play.match_totals(totals, matches, len(specs), rules)
    table = checked_table(specs, rules, len(specs))
    if matches is None:
        return _hands_work(table, count, by, rotate, file, options)
    return _matches_work(table, count, start, file, options)


def _hands_work(table: Table, count: int, by: str, rotate: bool, file: LogFile | None, options: dict[str, Any]) -> Work:
    shape = {"by": by, "rotate": rotate}
    report = new_report("simulate", LAYOUTS[by], table.rules, strategies=table.labels, hands=count, **shape)
    if table.rules != table.rules.for_strategies():
        report.note("target and holes apply only to --matches; these are single hands.")

    def produce(run: Run) -> Iterator[Row]:
        job = Hands(Simulator.of(table, run), rotate, by)
        return run.sample(job, count, _log(job, file))

    return table.work(report, produce, options, unit="hands", **shape)


def _matches_work(
    table: Table, count: int, start: dict[str, Any], file: LogFile | None, options: dict[str, Any]
) -> Work:
    report = new_report("simulate", match_play.LAYOUT, table.rules, strategies=table.labels, matches=count, **start)

    def produce(run: Run) -> Iterator[Row]:
        job = Matches(Simulator.of(table, run), **start)
        for row in run.sample(job, count, _log(job, file, "match")):
            match_play.note_unfinished(run.report, row)
            yield row

    return table.work(report, produce, options, unit="matches", **start)
