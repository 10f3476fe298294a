"""Simulated hands as a job for the runner."""

from collections.abc import Callable, Iterator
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
from ...game.seating import player_rows, seatings
from ...layout import SHARE
from ...report import Row
from ..rules.scoring import ranking_of
from .buffers import FOLDED, SHOWN
from .outcomes import Outcomes, total_outcomes
from .simulator import Simulator

# Each figure's unit, in the order of `buffers.TABLE_FIGURES`.
FIGURE_UNITS = {
    "pot": "chips",
    "moves": "moves",
    "rake": "chips",
    "showdown": SHARE,
    "tie": SHARE,
    "capped": SHARE,
}

# Is shown each batch once it is played: its hand numbers, its seating and its outcomes.
HandWatcher = Callable[[Array, Array, Outcomes], None]


@dataclass(frozen=True)
class HandsJob:
    """Independent hands at one table, reported by player, by holding or for the whole table."""

    simulator: Simulator
    stacks: tuple[int, ...] | None  # by player
    rotate: bool  # whether the deal passes from hand to hand
    by: str = "player"  # or "hand", for a row for each holding, or "table"
    unit = "hands"
    grain = 4096

    def run(self, first: int, count: int, watcher: HandWatcher | None = None) -> Tally:
        """Play `count` hands from the number `first`, and return their tally."""
        batches = seatings(first, count, self.simulator.players, self.rotate)
        by_seating = groupby(batches, key=lambda batch: tuple(batch[1]))
        return sum_tallies(
            self._tally(np.array(seated), (numbers for numbers, _ in its_batches), watcher)
            for seated, its_batches in by_seating
        )

    def on_gpu(self) -> TallyFunction:
        """Return a function that does what `run` does, on the GPU."""
        from . import gpu

        return gpu.hands(self.simulator, self.stacks, self.rotate, self.by)

    def rows(self, tally: Tally, count: int) -> list[Row]:
        """Return the report's rows for the tally of so many hands."""
        if self.by == "table":
            return [
                {"figure": name, "hands": count} | mean_with_error("value", sums, count)
                for name, sums in zip(FIGURE_UNITS, tally["figures"])
            ]
        if self.by == "hand":
            return self._rows_by_holding(tally)
        return self._rows_by_player(tally, count)

    def stacks_by_seat(self, seated: Array) -> Array | None:
        """Return the stack in each seat of a seating, or None if chips are unlimited."""
        return np.array(self.stacks)[seated] if self.stacks else None

    def _played(
        self, seated: Array, batches: Iterator[Array], watcher: HandWatcher | None
    ) -> Iterator[Outcomes]:
        stacks = self.stacks_by_seat(seated)
        for numbers in batches:
            outcomes = self.simulator.play(numbers, seated, stacks)
            if watcher:
                watcher(numbers, seated, outcomes)
            yield outcomes

    def _tally(self, seated: Array, batches: Iterator[Array], watcher: HandWatcher | None) -> Tally:
        """Return the tally, by player, of some batches of hand numbers with one seating."""
        played = self._played(seated, batches, watcher)
        if self.by == "table":
            return {"figures": total_outcomes(played, len(seated), with_figures=True).figures}
        if self.by == "hand":
            holding = ranking_of(self.simulator.rules).holding.astype(np.uint8)
            by_seat = sum_tallies(
                {"net": reducers.moments_by_group(outcomes.net(), outcomes.hands, holding)}
                for outcomes in played
            )
        else:
            totals = total_outcomes(played, len(seated))
            by_seat = {"net": totals.net, "wins": totals.sharers, "fates": totals.fates}
        seat_of_player = np.argsort(seated)
        return {name: sums[seat_of_player] for name, sums in by_seat.items()}

    def _rows_by_holding(self, tally: Tally) -> list[Row]:
        """Return a row for each player and each holding that they were dealt, strongest first."""
        holdings = ranking_of(self.simulator.rules).holdings
        rows = []
        for player, by_holding in zip(player_rows(self.simulator.labels), tally["net"]):
            for holding, (hands, total, squares) in zip(holdings[::-1], by_holding[::-1]):
                if hands:
                    row = player | {"kind": holding.kind, "points": holding.points, "hands": hands}
                    rows.append(row | mean_with_error("mean_net", (total, squares), hands))
        return rows

    def _rows_by_player(self, tally: Tally, count: int) -> list[Row]:
        players = player_rows(self.simulator.labels)
        return [
            {
                **player,
                "hands": count,
                **mean_with_error("mean_net", net, count),
                "net_sd": standard_deviation(net, count),
                **win_share_with_error(wins, count),
                **rate_with_error("fold_rate", fates[FOLDED], count),
                **rate_with_error("showdown_rate", fates[SHOWN], count),
            }
            for player, net, wins, fates in zip(
                players, tally["net"], tally["wins"], tally["fates"]
            )
        ]
