"""`simulate`: expected scores, their distribution, and matches."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

from ...engine import reducers
from ...engine.arrays import Array
from ...engine.tally import (
    Tally,
    TallyFunction,
    mean_with_error,
    rate_with_error,
    win_share_with_error,
)
from ...files import FilePath
from ...game.checking import Record
from ...game.logs import LogFile, LogFormat, log_file, numbered_records
from ...game.seating import fill_lineup, player_rows, seatings, tally_players
from ...inputs.specs import StrategySpecs
from ...inputs.validators import BOOLEAN, Count, one_of_words
from ...layout import PLAYER_COLUMNS, PROBABILITY, WIN_SHARE, Column, Layout, amount_column
from ...report import PROVENANCE, Row, with_standard_errors
from ...runs.jobs import refuse_together, run_length
from ...runs.run import LogOutput, Run
from ...runs.work import Command, RunOptions, Work, new_report, read_run_options
from ..rules.settings import PLAYERS, Rules, RulesSource, Totals
from ..simulator import matches as match_play
from ..simulator.simulator import Simulator
from ..strategy.registry import REGISTRY, GolfTable, checked_table

_MEANS = with_standard_errors(amount_column("mean_score", "points a hand"), WIN_SHARE)
_SCORE = Column("score", "outcome")
LAYOUTS = {
    "player": Layout(PLAYER_COLUMNS, "hands", _MEANS, PROVENANCE, chart="mean_score"),
    "score": Layout(
        PLAYER_COLUMNS,
        _SCORE,
        "hands",
        with_standard_errors(PROBABILITY),
        PROVENANCE,
        chart="probability",
    ),
}


@dataclass(frozen=True)
class HandsJob:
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

    def on_gpu(self) -> TallyFunction:
        from ..simulator import gpu

        return gpu.hands(self.table, self.rotate, self.by, *self.score_range)

    def _tally(self, numbers: Array, seated: Array) -> Tally:
        scores, sharers = self.table.play(numbers, seated)
        if self.by == "score":
            return {"scores": reducers.histogram(scores, *self.score_range)}
        return {
            "score": reducers.moments(scores),
            "wins": reducers.frequencies(sharers, len(seated)),
        }

    def rows(self, tally: Tally, count: int) -> list[Row]:
        players = player_rows(self.table.labels)
        if self.by == "score":
            return [
                player
                | {"score": score, "hands": hands}
                | rate_with_error("probability", hands, count)
                for player, counts in zip(players, tally["scores"])
                for score, hands in enumerate(counts, self.score_range[0])
                if hands
            ]
        return [
            player
            | {"hands": count}
            | mean_with_error("mean_score", score, count)
            | win_share_with_error(wins, count)
            for player, score, wins in zip(players, tally["score"], tally["wins"])
        ]

    def records(self, first: int, count: int, final: bool = False) -> Iterator[Record]:
        return numbered_records(
            first, count, self.table.players, self.rotate, partial(self.table.records, final=final)
        )


class MatchesJob(match_play.Matches):
    def on_gpu(self) -> TallyFunction:
        from ..simulator import gpu

        return gpu.matches(self.table, self.totals)


def _log(job: HandsJob | MatchesJob, file: LogFile | None, *more: str) -> LogOutput | None:
    records = partial(job.records, final=bool(file and file.delimiter))
    log = LogFormat(records, _log_cells, ("final", "score", *more)).log(file)
    return log._replace(grain=job.grain) if log and job.table.is_callback else log


def _log_cells(record: Record) -> list[tuple[object, ...]]:
    match = [record["match"]] if "match" in record else []
    return [
        (" ".join(cards), score, *match) for cards, score in zip(record["final"], record["scores"])
    ]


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
    rules, options = Rules.load(rules), read_run_options(running, device, log=log)
    by, rotate = one_of_words(*LAYOUTS).read("by", by), BOOLEAN.read("rotate", rotate)
    refuse_together(hands=hands, matches=matches)
    refuse_together(matches=matches, **{"by score": by == "score"})
    count = (
        run_length("hands", hands, options)
        if matches is None
        else run_length("matches", matches, options)
    )
    file = log_file(log, decimal_comma, options)
    specs = fill_lineup(strategies, players, PLAYERS, REGISTRY.default)
    start = match_play.match_totals(totals, matches, len(specs), rules)
    table = checked_table(specs, rules, len(specs))
    if matches is None:
        return _hands_work(table, count, by, rotate, file, options)
    return _matches_work(table, count, start, file, options)


def _hands_work(
    table: GolfTable,
    count: int,
    by: str,
    rotate: bool,
    file: LogFile | None,
    options: dict[str, Any],
) -> Work:
    shape = {"by": by, "rotate": rotate}
    report = new_report(
        "simulate", LAYOUTS[by], table.rules, strategies=table.labels, hands=count, **shape
    )
    if table.rules != table.rules.for_strategies():
        report.note("target and holes apply only to --matches; these are single hands.")

    def produce(run: Run) -> Iterator[Row]:
        job = HandsJob(Simulator.of(table, run), rotate, by)
        return run.sample(job, count, _log(job, file))

    return table.work(report, produce, options, unit="hands", **shape)


def _matches_work(
    table: GolfTable,
    count: int,
    start: dict[str, Any],
    file: LogFile | None,
    options: dict[str, Any],
) -> Work:
    report = new_report(
        "simulate", match_play.LAYOUT, table.rules, strategies=table.labels, matches=count, **start
    )

    def produce(run: Run) -> Iterator[Row]:
        job = MatchesJob(Simulator.of(table, run), **start)
        for row in run.sample(job, count, _log(job, file, "match")):
            match_play.note_unfinished(run.report, row)
            yield row

    return table.work(report, produce, options, unit="matches", **start)
