"""`simulate --sessions`: the distribution of each player's result over a whole session.

A player's *net* is their stack minus all the chips that they have bought, rebuys included. Nets are
tallied in histograms, which give the percentiles in bounded memory.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...engine import reducers
from ...engine.arrays import Array
from ...engine.percentiles import Bins
from ...engine.tally import Tally, TallyFunction, mean_with_error, rate_with_error, sum_tallies
from ...errors import InputError
from ...game.callbacks import CallbackPolicy
from ...game.logs import LogTarget, log_output
from ...game.registry import TableSetup
from ...game.seating import player_rows
from ...inputs.specs import StrategySpec
from ...inputs.validators import Count, integer_between
from ...intervals import skewed_margin, unseen_event_bound
from ...report import Z95, Row
from ...runs.run import Run
from ...runs.work import Work, new_report
from ..logs.writing import SessionsLog
from ..rules.settings import Rules
from ..rules.stacks import REBUYS, stack_option
from ..simulator.sessions import MAX_SESSION_HANDS, MAX_SESSIONS, Sessions, SessionWatcher
from ..simulator.simulator import Simulator
from ..solver.registry import REGISTRY
from ..strategy.solved_stacks import check_solved_stacks
from ..strategy.tabular import AnyPolicy
from .session_layouts import (
    BY_NET,
    BY_PLAYER,
    BY_PLAYER_WITH_REBUYS,
    CHART_PERCENTILES,
    STACK_BANDS,
)

DEFAULT_SESSIONS = 100_000
DEFAULT_LENGTH = 100  # hands

_PERCENTILES = (5, 50, 95)
_CHART_POINTS = 12

# The leading bits of a net that a histogram keeps. Final nets are exact up to 4,096 chips, and to
# one part in 2,048 above that. The chart needs a histogram for each point, so it keeps fewer.
_NET_BITS = 12
_CHART_BITS = 7

_BATCH_SIZE = 25_000  # the most sessions side by side; their seats must fit in SEATS_IN_A_BATCH
_MIN_CHUNK = 64  # sessions; fewer side by side are slow
_CALLBACK_CHUNK = 16  # sessions; a callback policy is slower still, and Ctrl-C waits for a chunk
_HANDS_PER_CHUNK = 800_000


def sessions_work(
    specs: list[StrategySpec],
    rules: Rules,
    stacks: tuple[int, ...] | None,
    *,
    sessions: Count | None,
    length: Count | None,
    rebuys: Count | None,
    by: str,
    target: LogTarget | None,
    options: dict[str, Any],
) -> Work:
    """Check a request for sessions, and return the work that plays them.

    `by` is "player" or "net", and `target` is where the hands are logged. Unless `rebuys` is None,
    the rows by player have `mean_rebuys`, so that a sweep from 0 has it in every row.
    """
    if not stacks:
        raise InputError(
            "a session carries stacks from hand to hand; "
            "say what each player brings, as in --stack 500"
        )
    if sessions is None:
        sessions = MAX_SESSIONS if "precision" in options else DEFAULT_SESSIONS
    if length is None:
        length = DEFAULT_LENGTH
    count = integer_between(1, MAX_SESSIONS).read("sessions", sessions)
    hands = integer_between(1, MAX_SESSION_HANDS).read("length", length)
    max_rebuys = 0 if rebuys is None else REBUYS.read("rebuys", rebuys)
    table = REGISTRY.table(specs, rules, len(specs))
    check_solved_stacks(table.strategies, stacks)
    identity = {"length": hands, **stack_option(stacks)}
    if max_rebuys:
        identity["rebuys"] = max_rebuys
    settings = {"strategies": table.labels, "sessions": count, **identity}
    if by == "net":
        report = new_report("simulate", BY_NET, rules, **settings, by=by)
    else:
        layout = BY_PLAYER if rebuys is None else BY_PLAYER_WITH_REBUYS
        report = new_report("simulate", layout, rules, **settings)

    def produce(run: Run) -> Iterator[Row]:
        played = _build_sessions(table, stacks, hands, max_rebuys, run, options)
        run.compile(played.kernel_calls)
        job = SessionNetsJob(played) if by == "net" else SessionsJob(played)
        log = log_output(target, SessionsLog(job), run.bom)
        if by == "net":
            yield from run.sample(job, count, log)
            return
        for row in run.sample(job, count, log):
            run.report.details.setdefault(STACK_BANDS.table, []).extend(job.chart_rows(row))
            yield row

    return table.work(report, produce, options, **identity)


def _build_sessions(
    table: TableSetup[Rules, AnyPolicy],
    stacks: tuple[int, ...],
    length: int,
    max_rebuys: int,
    run: Run,
    options: dict[str, Any],
) -> Sessions:
    """Build the strategies, and return the object that plays their sessions.

    A user's function can see the size of its table, so it is tabulated again for each size that a
    session can shrink to.
    """
    strategies = list(table.strategies)
    strategy_at = np.tile(np.arange(table.players), (table.players + 1, 1))  # [size, player]
    for size in range(2, table.players):
        for player, strategy in enumerate(table.strategies):
            if strategy.is_function:
                strategy_at[size, player] = len(strategies)
                strategies.append(strategy.for_table_size(size))
    table = replace(table, strategies=tuple(strategies))
    table.check_device(options)  # a function may need to be a callback only at the smaller sizes
    return Sessions(Simulator.of(table, run), strategy_at, stacks, length, max_rebuys)


@dataclass(frozen=True)
class SessionsJob:
    """Plays sessions for the runner, and gives a row for each player.

    Each array of its tally is indexed by player first. `net`, `hands` and `rebuys` hold a sum and a
    sum of squares, `bust` and `ahead` count sessions, `nets` is a histogram of the final nets, and
    `spread` is a histogram of the nets at each point of the chart. `rebuys` is there only if the
    players may make any.
    """

    sessions: Sessions
    unit = "sessions"

    @property
    def grain(self) -> int:
        """The number of sessions in the smallest chunk of work."""
        policies = self.sessions.simulator.policies
        if any(isinstance(policy, CallbackPolicy) for policy in policies):
            return _CALLBACK_CHUNK
        return min(max(_HANDS_PER_CHUNK // self.sessions.length, _MIN_CHUNK), _BATCH_SIZE)

    def run(self, first: int, count: int, watcher: SessionWatcher | None = None) -> Tally:
        """Return the tally of `count` sessions, numbered from `first`."""
        end = first + count
        return sum_tallies(
            self._tally(start, min(_BATCH_SIZE, end - start), watcher)
            for start in range(first, end, _BATCH_SIZE)
        )

    def on_gpu(self) -> TallyFunction:
        """Return a function that does what `run` does, on a GPU."""
        from ..simulator import gpu

        return gpu.session_tallies(
            self.sessions, self._chart_hands, self._bins(_NET_BITS), self._bins(_CHART_BITS)
        )

    def rows(self, tally: Tally, count: int) -> list[Row]:
        """Return each player's summary. Its `spread` is no column, but is for `chart_rows`."""
        # The simulator may also hold strategies for smaller tables, after the players' own.
        rows = player_rows(self.sessions.simulator.labels[: len(self.sessions.stacks)])
        # One player's sample often lacks the huge win that would show its skewness. All the
        # players contest the same pots, so every margin allows for the largest at the table.
        skewness = _largest_skewness(self._bins(_NET_BITS), tally["nets"])
        length = self.sessions.length
        for player, row in enumerate(rows):
            row["sessions"] = count
            row |= mean_with_error("mean_net", tally["net"][player], count)
            row |= rate_with_error("bust_rate", tally["bust"][player], count)
            row |= rate_with_error("ahead_rate", tally["ahead"][player], count)
            nets = self._percentiles(player, _NET_BITS, tally["nets"][player], _PERCENTILES)
            row |= {f"net_p{percent:02}": net for percent, net in zip(_PERCENTILES, nets)}
            row |= mean_with_error("mean_hands", tally["hands"][player], count)
            row |= _mean_rebuys(tally, player, count)
            row["spread"] = tally["spread"][player]
            if count > 1:
                row["mean_net_margin"] = skewed_margin(row["mean_net_se"], count, skewness)
                row["mean_hands_margin"] = _mean_hands_margin(row["mean_hands_se"], count, length)
        return rows

    def chart_rows(self, summary: Row) -> Iterator[Row]:
        """Yield the percentiles of one player's stack at the start and at each point of the chart.

        `summary` is that player's row from `rows`. Rebuys are taken off the stack, which may then
        be negative.
        """
        player = summary["player"] - 1
        stack = self.sessions.stacks[player]
        cells = {"player": summary["player"], "strategy": summary["strategy"]}
        yield cells | {"hand": 0} | dict.fromkeys(STACK_BANDS.percentiles, stack)
        for hand, histogram in zip(self._chart_hands, summary["spread"]):
            nets = self._percentiles(player, _CHART_BITS, histogram, CHART_PERCENTILES)
            stacks = {name: stack + net for name, net in zip(STACK_BANDS.percentiles, nets)}
            yield cells | {"hand": hand} | stacks

    @property
    def _chart_hands(self) -> list[int]:
        """The hands after which the chart has a point: closer at first, as stacks diverge fast."""
        shares = [(point / _CHART_POINTS) ** 1.5 for point in range(1, _CHART_POINTS + 1)]
        return sorted({max(1, round(self.sessions.length * share)) for share in shares})

    def _bins(self, bits: int) -> Bins:
        """Return bins that cover every net that any player can have."""
        losses = self.sessions.max_losses
        return Bins(-max(losses), sum(losses) - min(losses), bits)

    def _tally(self, first: int, count: int, watcher: SessionWatcher | None) -> Tally:
        totals = self.sessions.start(count)
        chart_bins = self._bins(_CHART_BITS)
        points = self.sessions.play(first, totals, self._chart_hands, watcher)
        histograms = [chart_bins.counts(self.sessions.nets(point)) for point in points]
        net = self.sessions.nets(totals)  # the chart's last point is the end of the session
        has_left = net == -np.array(self.sessions.max_losses)[:, None]
        tally = {
            "net": reducers.moments(net),
            "hands": reducers.moments(totals.hands),
            "bust": has_left.sum(axis=1),
            "ahead": (net > 0).sum(axis=1),
            "nets": self._bins(_NET_BITS).counts(net),
            "spread": np.stack(histograms, axis=1),
        }
        if self.sessions.max_rebuys:
            tally["rebuys"] = reducers.moments(totals.rebuys)
        return tally

    def _percentiles(
        self, player: int, bits: int, histogram: Array, percents: tuple[int, ...]
    ) -> list[int]:
        nets = self._bins(bits).percentiles(histogram, percents)
        return [self._clamped(player, net) for net in nets]

    def _clamped(self, player: int, net: int) -> int:
        """Limit a net, which its bin may have rounded outward, to what the player can reach."""
        losses = self.sessions.max_losses
        return min(max(net, -losses[player]), sum(losses) - losses[player])


class SessionNetsJob(SessionsJob):
    """Plays the same sessions, and gives a row for each player and each net that occurred."""

    def rows(self, tally: Tally, count: int) -> list[Row]:
        """Return the probability and the cumulative probability of each net, lowest first."""
        bins = self._bins(_NET_BITS)
        players = player_rows(self.sessions.simulator.labels)
        rows = []
        for player, histogram in enumerate(tally["nets"]):
            cumulative = np.cumsum(histogram)
            for number in np.flatnonzero(histogram).tolist():
                net = self._clamped(player, bins.value(number))
                row = players[player] | {"net": net, "sessions": count}
                row |= rate_with_error("probability", histogram[number], count)
                row |= rate_with_error("cumulative", cumulative[number], count)
                rows.append(row)
        return rows


def _largest_skewness(bins: Bins, histograms: Array) -> float:
    """Return the largest absolute skewness among histograms, which are indexed [player, bin]."""
    counts = histograms.astype(float)
    occupied = np.flatnonzero(counts.any(axis=0))
    values = np.array([bins.value(number) for number in occupied.tolist()], float)
    largest = 0.0
    for weights in counts[:, occupied]:
        if np.count_nonzero(weights) > 1:
            deviations = values - np.average(values, weights=weights)
            squares = deviations * deviations
            variance = np.average(squares, weights=weights)
            third_moment = np.average(squares * deviations, weights=weights)
            largest = max(largest, float(abs(third_moment) / variance**1.5))
    return round(largest, 6)  # the last bits may differ between processors


def _mean_rebuys(tally: Tally, player: int, count: int) -> Row:
    """Return a player's `mean_rebuys`, with its standard error and its margin of error.

    Where rebuys are rare, their count is skewed and its standard error may be 0. So the margin adds
    the bound on an event that the sample lacks.
    """
    if "rebuys" not in tally:
        return mean_with_error("mean_rebuys", (0, 0), count)
    cells = mean_with_error("mean_rebuys", tally["rebuys"][player], count)
    if count > 1:
        cells["mean_rebuys_margin"] = Z95 * cells["mean_rebuys_se"] + unseen_event_bound(count)
    return cells


def _mean_hands_margin(standard_error: float, count: int, length: int) -> float:
    """Return the margin of error of `mean_hands`.

    Where few sessions end early, the standard error says little, and may be 0. So the margin also
    allows for a kind of session that the sample lacks, which ends after its first hand.
    """
    return math.hypot(Z95 * standard_error, unseen_event_bound(count) * (length - 1))
