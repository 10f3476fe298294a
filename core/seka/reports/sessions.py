"""`simulate --sessions`: how whole evenings end."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from ...engine import reducers
from ...engine.arrays import Array
from ...engine.percentiles import Bins
from ...engine.tally import Tally, TallyFunction, mean_with_error, rate_with_error, sum_tallies
from ...errors import InputError
from ...game.callbacks import CallbackPolicy
from ...game.logs import LogFile
from ...game.registry import TableSetup
from ...game.seating import player_rows
from ...inputs.specs import StrategySpec
from ...inputs.validators import Count, integer_between
from ...layout import (
    PLAYER_COLUMNS,
    Column,
    Layout,
    PercentileBands,
    Pivot,
    amount_column,
    share_column,
    subject_columns,
)
from ...report import PROVENANCE, Row, with_standard_errors
from ...runs.run import LogOutput, Run
from ...runs.work import Work, new_report
from ..logs.csv_log import log_output
from ..rules.settings import Rules
from ..rules.stacks import stack_notes, stack_option
from ..simulator.sessions import MAX_SESSION_HANDS, MAX_SESSIONS, Sessions
from ..simulator.simulator import Simulator
from ..solver.registry import REGISTRY
from ..strategy.tabular import AnyPolicy

DEFAULT_SESSIONS, DEFAULT_LENGTH = 100_000, 100
PERCENTS, CHART_PERCENTS = (5, 50, 95), (5, 25, 50, 75, 95)
CHART_POINTS = 12
BITS, CHART_BITS = (
    12,
    7,
)  # nets are told apart to the chip up to 4,096, and above that to one part in 2,048
SESSIONS_IN_A_BATCH = 8192
_HANDS_LOGGED_AT_ONCE = 5000

SPREAD = PercentileBands(
    "Stack over the evening",
    "hand",
    tuple(f"p{p:02}" for p in CHART_PERCENTS),
    "player {player}: {strategy}",
    "stack",
    "chips",
)
LAYOUT = Layout(
    PLAYER_COLUMNS,
    "sessions",
    with_standard_errors(
        amount_column("mean_net", "chips a session"),
        share_column("bust_rate", "chance of going bust"),
        share_column("ahead_rate"),
    ),
    Column(
        "net_p05",
        title="bad night",
        explanation="One evening in 20 ends at the bad night's net or below, and one at the good night's or above.",
    ),
    Column("net_p50", title="middling"),
    Column("net_p95", title="good night"),
    with_standard_errors("mean_hands"),
    PROVENANCE,
    chart="bust_rate",
    bands=SPREAD,
)


def _at_round_figures(rows: list[Row]) -> Iterator[Row]:
    """About a dozen results for each player, with the chance of doing no better."""
    usual = [
        row["net"]
        for row in rows
        if row["cumulative"] - row["probability"] < 0.99 and row["cumulative"] > 0.01
    ]
    low, high = min(usual), max(usual)
    step = next(
        size * 10**power
        for power in range(20)
        for size in (1, 2, 5)
        if 15 * size * 10**power >= high - low
    )
    for _, (first, *rest) in groupby(
        rows, lambda row: {name: row[name] for name in row.keys() - _BY_RESULT}
    ):
        for net in range(-(-low // step) * step, high + 1, step):
            never = first | {"cumulative": 0.0, "cumulative_se": None}
            yield next((row for row in [*rest[::-1], first] if row["net"] <= net), never) | {
                "net": net
            }


_BY_RESULT = {"net", "probability", "probability_se", "cumulative", "cumulative_se"}
_NO_BETTER = share_column("cumulative", "chance of ending an evening at or below the net")
BY_NET = Layout(
    subject_columns("player"),
    Column("net", "outcome", unit="chips", about="an evening's net (chips)"),
    with_standard_errors(
        share_column("probability"), _NO_BETTER._replace(title="chance of doing no better")
    ),
    subject_columns("strategy"),
    "sessions",
    PROVENANCE,
    chart="cumulative",
    grid=Pivot(("net",), "{player} {strategy}", "cumulative"),
    arrange=_at_round_figures,
    footer="Each figure is the chance of ending an evening at that net or below. {rules} {method}",
)


def sessions_work(
    specs: list[StrategySpec],
    rules: Rules,
    stacks: tuple[int, ...] | None,
    *,
    sessions: Count | None,
    length: Count | None,
    by: str,
    file: LogFile | None,
    options: dict[str, Any],
) -> Work:
    if not stacks:
        raise InputError(
            "a session carries stacks from hand to hand; say what each player brings, as in --stack 500"
        )
    usual = MAX_SESSIONS if "precision" in options else DEFAULT_SESSIONS
    count = integer_between(1, MAX_SESSIONS).read(
        "sessions", usual if sessions is None else sessions
    )
    hands = integer_between(1, MAX_SESSION_HANDS).read(
        "length", DEFAULT_LENGTH if length is None else length
    )
    table, shape = (
        REGISTRY.table(specs, rules, len(specs)),
        {"length": hands, **stack_option(stacks)},
    )
    layout, asked = (BY_NET, {"by": by}) if by == "net" else (LAYOUT, {})
    report = new_report(
        "simulate", layout, rules, strategies=table.labels, sessions=count, **shape, **asked
    )

    def produce(run: Run) -> Iterator[Row]:
        if not run.in_sweep:
            report.notes += stack_notes(stacks, "player")
        played = _sessions_at(table, stacks, hands, run, options)
        log = log_output(file, played.records, rules, "stack", "session")
        log = log and log._replace(grain=1 + _HANDS_LOGGED_AT_ONCE // hands)
        return (
            run.sample(SessionNetsJob(played), count, log)
            if by == "net"
            else SessionsJob(played).produce(run, count, log)
        )

    return table.work(report, produce, options, **shape)


def _sessions_at(
    table: TableSetup[Rules, AnyPolicy],
    stacks: tuple[int, ...],
    length: int,
    run: Run,
    options: dict[str, Any],
) -> Sessions:
    """A function is told the size of its table, so it is tabulated again for each size that a session can shrink to."""
    strategies, strategy_at = (
        list(table.strategies),
        np.tile(np.arange(table.players), (table.players + 1, 1)),
    )
    functions = [player for player, strategy in enumerate(strategies) if strategy.is_function]
    for size in range(2, table.players if functions else 0):
        strategy_at[size, functions] = len(strategies) + np.arange(len(functions))
        strategies += [table.strategies[player].for_table_size(size) for player in functions]
    table = replace(table, strategies=tuple(strategies))
    table.check_device(options)  # a function may read only the smaller tables
    return Sessions(Simulator.of(table, run), strategy_at, stacks, length)


@dataclass(frozen=True)
class SessionsJob:
    sessions: Sessions
    unit = "sessions"

    @property
    def grain(self) -> int:
        """Sessions are played side by side, and few at a time are slow; but a live strategy is slower still."""
        is_callback = any(
            isinstance(play, CallbackPolicy) for play in self.sessions.simulator.policies
        )
        return (
            16
            if is_callback
            else min(max(800_000 // self.sessions.length, 64), SESSIONS_IN_A_BATCH)
        )

    @property
    def _marks(self) -> list[int]:
        """The hands after which the chart looks at the stacks: closer together at first, where they spread fastest."""
        return sorted(
            {
                max(1, round(self.sessions.length * (k / CHART_POINTS) ** 1.5))
                for k in range(1, CHART_POINTS + 1)
            }
        )

    def _bins(self, bits: int) -> Bins:
        stacks = self.sessions.stacks
        return Bins(-max(stacks), sum(stacks) - min(stacks), bits)

    def run(self, first: int, count: int) -> Tally:
        starts = range(first, first + count, SESSIONS_IN_A_BATCH)
        return sum_tallies(
            self._tally(start, min(SESSIONS_IN_A_BATCH, first + count - start)) for start in starts
        )

    def on_gpu(self) -> TallyFunction:
        from ..simulator import gpu

        return gpu.session_tallies(
            self.sessions, self._marks, self._bins(BITS), self._bins(CHART_BITS)
        )

    def _tally(self, first: int, count: int) -> Tally:
        standing, marks, bins = self.sessions.start(count), self._marks, self._bins(CHART_BITS)
        brought = standing.chips[:, :1].copy()
        spread = [
            bins.counts(standing.chips - brought)
            for hand, _ in enumerate(self.sessions.play(first, standing))
            if hand in marks
        ]
        net = standing.chips - brought
        return {
            "net": reducers.moments(net),
            "hands": reducers.moments(standing.hands),
            "bust": (standing.chips == 0).sum(axis=1),
            "ahead": (net > 0).sum(axis=1),
            "nets": self._bins(BITS).counts(net),
            "spread": np.stack(spread + [bins.counts(net)] * (len(marks) - len(spread)), axis=1),
        }

    def rows(self, tally: Tally, count: int) -> list[Row]:
        labels = self.sessions.simulator.labels[: len(self.sessions.stacks)]
        return [
            player_cells
            | {"sessions": count, **mean_with_error("mean_net", tally["net"][player], count)}
            | rate_with_error("bust_rate", tally["bust"][player], count)
            | rate_with_error("ahead_rate", tally["ahead"][player], count)
            | {
                f"net_p{percent:02}": net
                for percent, net in zip(
                    PERCENTS, self._nets(player, BITS, tally["nets"][player], PERCENTS)
                )
            }
            | mean_with_error("mean_hands", tally["hands"][player], count)
            | {"spread": tally["spread"][player]}
            for player, player_cells in enumerate(player_rows(labels))
        ]

    def _nets(self, player: int, bits: int, counts: Array, percents: tuple[int, ...]) -> list[int]:
        stack, total = self.sessions.stacks[player], sum(self.sessions.stacks)
        return [
            min(max(net, -stack), total - stack)
            for net in self._bins(bits).percentiles(counts, percents)
        ]

    def produce(self, run: Run, count: int, log: LogOutput | None) -> Iterator[Row]:
        for row in run.sample(self, count, log):
            player = row["player"] - 1
            stack, cells = (
                self.sessions.stacks[player],
                {"player": row["player"], "strategy": row["strategy"]},
            )
            nets = [
                [0] * len(CHART_PERCENTS),
                *(
                    self._nets(player, CHART_BITS, counts, CHART_PERCENTS)
                    for counts in row["spread"]
                ),
            ]
            run.report.details.setdefault(SPREAD.table, []).extend(
                cells
                | {"hand": hand}
                | {name: stack + net for name, net in zip(SPREAD.percentiles, each)}
                for hand, each in zip([0, *self._marks], nets)
            )
            yield row


class SessionNetsJob(SessionsJob):
    """The same evenings, with a row for each player and result."""

    def rows(self, tally: Tally, count: int) -> list[Row]:
        rows, stacks, bins = [], self.sessions.stacks, self._bins(BITS)
        for cells, stack, counts in zip(
            player_rows(self.sessions.simulator.labels), stacks, tally["nets"]
        ):
            running = np.cumsum(counts)
            rows += [
                cells
                | {
                    "net": min(max(bins.value(each), -stack), sum(stacks) - stack),
                    "sessions": count,
                }
                | rate_with_error("probability", counts[each], count)
                | rate_with_error("cumulative", running[each], count)
                for each in np.flatnonzero(counts).tolist()
            ]
        return rows
