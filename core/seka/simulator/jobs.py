"""Simulated hands as a job for the runner."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ...engine import reducers
from ...engine.arrays import Array
from ...engine.tally import (
    Tally,
    TallyFunction,
    mean_with_error,
    rate_with_error,
    standard_deviation,
    sum_tallies,
    win_share_with_error,
)
from ...game.checking import Record
from ...game.logs import numbered_records
from ...game.seating import player_rows, seatings
from ...layout import SHARE
from ...report import Row
from ..rules.scoring import ranking_of
from .buffers import FOLDED, SHOWN
from .outcomes import total_outcomes
from .simulator import Simulator

# Each figure's unit, in the order of simulator/buffers.py.
FIGURE_UNITS = {
    "pot": "chips",
    "moves": "moves",
    "rake": "chips",
    "showdown": SHARE,
    "tie": SHARE,
    "capped": SHARE,
}


@dataclass(frozen=True)
class HandsJob:
    table: Simulator
    stacks: tuple[int, ...] | None  # by player
    rotate: bool
    by: str = "player"
    unit = "hands"
    grain = 4096

    def run(self, first: int, count: int) -> Tally:
        seats = groupby(
            seatings(first, count, self.table.players, self.rotate), lambda each: tuple(each[1])
        )
        return sum_tallies(
            self._tally(np.array(seated), (numbers for numbers, _ in group))
            for seated, group in seats
        )

    def on_gpu(self) -> TallyFunction:
        from . import gpu

        return gpu.hands(self.table, self.stacks, self.rotate, self.by)

    def _stacks_of(self, seated: Array) -> Array | None:
        return np.array(self.stacks)[seated] if self.stacks else None

    def _tally(self, seated: Array, batches: Iterator[Array]) -> Tally:
        played = (self.table.play(numbers, seated, self._stacks_of(seated)) for numbers in batches)
        if self.by == "table":
            return {"figures": total_outcomes(played, len(seated), with_figures=True).figures}
        if self.by == "hand":
            holding = ranking_of(self.table.rules).holding.astype(np.uint8)
            by_seat = sum_tallies(
                {"net": reducers.moments_by_group(each.net(), each.hands, holding)}
                for each in played
            )
        else:
            net, _, wins, fates = total_outcomes(played, len(seated))
            by_seat = {"net": net, "wins": wins, "fates": fates}
        return {name: rows[np.argsort(seated)] for name, rows in by_seat.items()}

    def rows(self, tally: Tally, count: int) -> list[Row]:
        players = player_rows(self.table.labels)
        if self.by == "table":
            return [
                {"figure": name, "hands": count} | mean_with_error("value", sums, count)
                for name, sums in zip(FIGURE_UNITS, tally["figures"])
            ]
        if self.by == "hand":
            return [
                player
                | {"kind": held.kind, "points": held.points, "hands": hands}
                | mean_with_error("mean_net", (total, squares), hands)
                for player, groups in zip(players, tally["net"])
                for held, (hands, total, squares) in zip(
                    ranking_of(self.table.rules).holdings[::-1], groups[::-1]
                )
                if hands
            ]
        return [
            player
            | {
                "hands": count,
                **mean_with_error("mean_net", net, count),
                "net_sd": standard_deviation(net, count),
            }
            | win_share_with_error(wins, count)
            | rate_with_error("fold_rate", fates[FOLDED], count)
            | rate_with_error("showdown_rate", fates[SHOWN], count)
            for player, net, wins, fates in zip(
                players, tally["net"], tally["wins"], tally["fates"]
            )
        ]

    def records(self, first: int, count: int) -> Iterator[Record]:
        def play(numbers: Array, seated: Array) -> list[Record]:
            return self.table.records(numbers, seated, self._stacks_of(seated))

        return numbered_records(first, count, self.table.players, self.rotate, play)
