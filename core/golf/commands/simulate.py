"""`golf simulate`: mean scores, the distribution of scores, and the results of matches."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

from ...engine import reducers
from ...engine.arrays import Array
from ...engine.lanes import LANES
from ...engine.tally import (
    Tally,
    TallyFunction,
    mean_with_error,
    rate_with_error,
    win_share_with_error,
)
from ...files import FilePath
from ...game.logs import LogTarget, log_output, log_target
from ...game.rotation import passes_deal, rotation_notes
from ...game.seating import fill_lineup, player_rows, seatings, tally_players
from ...inputs.specs import StrategySpecs
from ...inputs.validators import Count, one_of_words
from ...layout import PLAYER_COLUMNS, PROBABILITY, WIN_SHARE, Column, Layout, amount_column
from ...report import PROVENANCE, Row, with_standard_errors
from ...runs.jobs import refuse_together, run_length
from ...runs.run import Run
from ...runs.work import Work, command, new_report, read_run_options
from ..logs.writing import HandsLog, MatchesLog
from ..rules.keywords import RunKeywords
from ..rules.settings import PLAYERS, Rules, RulesSource, Totals
from ..simulator import matches as match_play
from ..simulator.simulator import NO_MATCH, HandPlayer, Simulator
from ..strategy.registry import REGISTRY, GolfTable, checked_table

LAYOUTS = {  # by the value of `by`
    "player": Layout(
        PLAYER_COLUMNS,
        "hands",
        with_standard_errors(amount_column("mean_score", "points per hand"), WIN_SHARE),
        PROVENANCE,
        chart="mean_score",
    ),
    "score": Layout(
        PLAYER_COLUMNS,
        Column("score", "outcome"),
        "hands",
        with_standard_errors(PROBABILITY),
        PROVENANCE,
        chart="probability",
        chart_title="probability of the final hand",
    ),
}


@command
def simulate(
    strategies: StrategySpecs = (),
    *,
    players: int | str | None = None,
    hands: Count | None = None,
    matches: Count | None = None,
    totals: Totals | None = None,
    by: str = "player",
    rotate: bool | None = None,
    log: FilePath | None = None,
    decimal_comma: bool = False,
    device: str = "cpu",
    rules: RulesSource = None,
    **running: Unpack[RunKeywords],
) -> Work:
    """Play hands or matches, and report each player's results.

    The deal passes between single hands where the strategies differ, unless `rotate` says
    otherwise. `decimal_comma` separates the fields of a CSV log with semicolons.
    """
    rules = Rules.load(rules)
    options = read_run_options(running, device, log=log)
    by = one_of_words(*LAYOUTS).read("by", by)
    refuse_together(hands=hands, matches=matches)
    refuse_together(matches=matches, **{"by score": by == "score"})
    if matches is None:
        count = run_length("hands", hands, options)
    else:
        count = run_length("matches", matches, options)
    target = log_target(log, decimal_comma, options)
    specs = fill_lineup(strategies, players, PLAYERS, REGISTRY.default)
    totals_option = match_play.match_totals(totals, matches, len(specs), rules)
    table = checked_table(specs, rules, len(specs))
    passes = passes_deal(rotate, specs, options.get("checkpoint"))
    if matches is not None:
        return _matches_work(table, count, totals_option, target, options)
    work = _hands_work(table, count, by, passes, target, options)
    work.report.notes += rotation_notes(rotate, specs, passes)
    return work


@dataclass(frozen=True)
class HandsJob:
    """The `Job` that plays single hands. `by` is a key of `LAYOUTS`."""

    table: Simulator
    rotate: bool
    by: str
    unit = "hands"

    @property
    def grain(self) -> int:
        """The fewest hands worth playing at once. Each seating must fill the lanes by itself."""
        if self.rotate and not self.table.is_callback:
            return max(self.table.grain, LANES * self.table.players)
        return self.table.grain

    @property
    def score_range(self) -> tuple[int, int]:
        """The lowest and the highest score that the rules allow."""
        scores = self.table.setup.score_table
        return int(scores.min()), int(scores.max())

    def run(self, first: int, count: int, play: HandPlayer | None = None) -> Tally:
        """Play `count` hands from number `first`, and return a tally with a row for each player."""
        batches = seatings(first, count, self.table.players, self.rotate)
        return tally_players(batches, partial(self._tally_seats, play or self.table.play))

    def on_gpu(self) -> TallyFunction:
        """Return the GPU's equivalent of `run`."""
        from ..simulator import gpu

        return gpu.hands(self.table, self.rotate, self.by, *self.score_range)

    def _tally_seats(self, play: HandPlayer, numbers: Array, seating: Array) -> Tally:
        scores, sharers = play(numbers, seating, NO_MATCH)
        if self.by == "score":
            return {"scores": reducers.histogram(scores, *self.score_range)}
        return {
            "score": reducers.moments(scores),
            "wins": reducers.frequencies(sharers, len(seating)),
        }

    def rows(self, tally: Tally, count: int) -> list[Row]:
        """Return a row for each player or, by score, for each score that each player made."""
        if self.by == "score":
            return list(self._score_rows(tally, count))
        rows = player_rows(self.table.labels)
        for row, score_sums, wins in zip(rows, tally["score"], tally["wins"]):
            row["hands"] = count
            row.update(mean_with_error("mean_score", score_sums, count))
            row.update(win_share_with_error(wins, count))
        return rows

    def _score_rows(self, tally: Tally, count: int) -> Iterator[Row]:
        lowest, _ = self.score_range
        for player, histogram in zip(player_rows(self.table.labels), tally["scores"]):
            for score, hands in enumerate(histogram, lowest):
                if hands:
                    probability = rate_with_error("probability", hands, count)
                    yield player | {"score": score, "hands": hands} | probability


class MatchesJob(match_play.Matches):
    """The `Job` that plays matches, on the processor or on a GPU."""

    def on_gpu(self) -> TallyFunction:
        """Return the GPU's equivalent of `run`."""
        from ..simulator import gpu

        return gpu.matches(self.table, self.totals)


def _hands_work(
    table: GolfTable,
    count: int,
    by: str,
    rotate: bool,
    target: LogTarget | None,
    options: dict[str, Any],
) -> Work:
    shape = {"by": by, "rotate": rotate}
    report = new_report(
        "simulate", LAYOUTS[by], table.rules, strategies=table.labels, hands=count, **shape
    )
    if table.rules != table.rules.for_strategies():
        report.note("target and holes apply only to --matches; these are single hands.")

    def produce(run: Run) -> Iterator[Row]:
        simulator = Simulator.of(table, run)
        run.compile(simulator.kernel_calls)
        job = HandsJob(simulator, rotate, by)
        return run.sample(job, count, log_output(target, HandsLog(job, rotate), run.bom))

    return table.work(report, produce, options, unit="hands", **shape)


def _matches_work(
    table: GolfTable,
    count: int,
    totals_option: dict[str, Any],
    target: LogTarget | None,
    options: dict[str, Any],
) -> Work:
    arguments = {"strategies": table.labels, "matches": count, **totals_option}
    report = new_report("simulate", match_play.LAYOUT, table.rules, **arguments)

    def produce(run: Run) -> Iterator[Row]:
        simulator = Simulator.of(table, run)
        run.compile(partial(match_play.match_calls, simulator))
        job = MatchesJob(simulator, **totals_option)
        log = log_output(target, MatchesLog(job), run.bom)
        for row in run.sample(job, count, log):
            match_play.note_unfinished(run.report, row)
            yield row

    return table.work(report, produce, options, unit="matches", **totals_option)
