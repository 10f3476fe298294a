"""`compare` for any game: every strategy plays the same deals from every seat.

This is the duplicate format of bridge, or common random numbers. One deal, played from all its
seats, is one observation, so the luck of the cards mostly cancels and the standard errors are over
whole deals. Either each pair of strategies meets heads-up, or each candidate takes every seat in
turn at a table of one strategy, the field.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import combinations
from typing import Any, NamedTuple, Self

import numpy as np

from ..engine import reducers
from ..engine.arrays import Array, Scratch
from ..engine.tally import (
    Tally,
    TallyFunction,
    mean_with_error,
    share_unit,
    share_values,
    sum_tallies,
)
from ..errors import InputError
from ..inputs.specs import StrategySpec, StrategySpecs, as_specs
from ..inputs.validators import Validator
from ..layout import Column, Layout, amount_column, subject_columns
from ..report import PROVENANCE, Report, Row, with_standard_errors
from ..runs.run import Run
from .leads import lead_columns, sampled_lead_cells
from .registry import BuiltTable
from .seating import hand_number_batches
from .verdicts import ONLY_FIGURE, Criterion, best_of_sweep, verdict

MAX_CANDIDATES = 30

_GAIN_SPACE = Scratch(np.int64)
_LEAD_SPACE = Scratch(np.int64)
_COUNTERS = {"gaps": "gap_deals", "wins": "win_deals", "leads": "lead_deals"}

# A result for each [seat, game]; how many games were cut short; and, where wins are counted, how
# many players shared each [seat, game]'s win, which is 0 for a loser.
Played = tuple[Array, int] | tuple[Array, int, Array]


def comparison_layout(
    unit: str, *later: str | Column, criterion: Criterion = ONLY_FIGURE, games: str = "hands"
) -> Layout:
    """Return the layout of a comparison of "hands" or "matches", whose edge is in `unit`.

    `later` are the game's own columns.
    """
    figure = criterion.qualifier("in")
    edge = amount_column("edge", unit, f"edge{figure} of the first strategy over the second")
    return Layout(
        subject_columns("strategy"),
        Column("opponent", "who", lead=" v "),
        "deals",
        with_standard_errors(edge._replace(title=f"edge{figure}")),
        PROVENANCE,
        later,
        lead_columns(games),
        details=[amount_column("mean_edge", unit)],
        chart="edge",
        summarize_sweep=partial(best_of_sweep, criterion=criterion),
    )


class SeatResults(NamedTuple):
    """How a game plays the deals of a comparison, and what its integer results mean."""

    table: BuiltTable[Any, Any]  # its strategies are the entrants
    play: Callable[[Array, Array], Played]  # takes the deals' numbers and the entrant in each seat
    start: Sequence[int] | None  # the stacks or totals by seat that `play` uses, for the GPU
    sign: int  # -1 where a lower result is better
    scale: int = 1  # a result is this many times the figure
    gap_scale: int = 1  # the gap between two players is this many times the edge
    grain: int = 2048  # as in `Job`, for one line-up
    counts_wins: bool = False  # `play` also returns who won, for the column `win_share`
    criterion: Criterion = ONLY_FIGURE
    lead_step: int = 1  # the gap between the values that a total of leads may have


class Entrants(NamedTuple):
    """The strategies that are compared, and the size of their table."""

    entrants: list[StrategySpec]  # the candidates, and after them the field if there is one
    players: int
    has_field: bool

    @classmethod
    def of(
        cls,
        strategies: StrategySpecs,
        field: StrategySpec | None,
        players: int | str | None,
        sizes: Validator,
    ) -> Self:
        """Check the arguments of `compare`. `sizes` validates the number of players."""
        size = sizes.read("players", 2 if players is None else players)
        candidates = as_specs(strategies)
        fewest = 2 if field is None else 1
        if not fewest <= len(candidates) <= MAX_CANDIDATES:
            raise InputError(
                f"name from {fewest} to {MAX_CANDIDATES} strategies to compare, "
                f"not {len(candidates)}"
            )
        if field is not None:
            return cls([*candidates, field], size, has_field=True)
        if size != 2:
            raise InputError(
                f"pairs meet heads-up; to compare at a table of {size}, name the rest with --field"
            )
        return cls(candidates, size, has_field=False)

    @property
    def field_size(self) -> int | None:
        """The number of players at the field's table, or None where pairs meet heads-up."""
        return self.players if self.has_field else None

    def options(self, labels: list[str]) -> dict[str, object]:
        """Return the arguments of `compare` that repeat it, given the entrants' labels."""
        if not self.has_field:
            return {"strategies": labels}
        return {"strategies": labels[:-1], "field": labels[-1], "players": self.players}


class _DealBatch:
    """A batch of deals, and the tally of the line-ups that have played it so far.

    An entrant's gain in a deal is its result less its rival's, summed over the seats. Its gain in
    wins is the same sum of shares of the win. Its lead (see leads.py) is multiplied by the number
    of its opponents, which keeps it whole, and is tallied for each seat and then for their sum.
    """

    def __init__(self, measure: SeatResults, numbers: Array) -> None:
        self._measure = measure
        self._numbers = numbers
        self._shares = np.array(share_values(measure.table.players), np.int64)
        self._moments: defaultdict[str, list[Array]] = defaultdict(list)
        self._unfinished = 0

    def play_pair(self, first: int, second: int) -> None:
        """Play two entrants heads-up, in both orders."""
        gain = _GAIN_SPACE(len(self._numbers))
        gain[:] = 0
        lead = _LEAD_SPACE(len(self._numbers))
        won: Array | int = 0
        for seat, lineup in enumerate(([first, second], [second, first])):
            results, shares = self._play(np.array(lineup), seat)
            np.subtract(results[seat], results[1 - seat], out=lead, dtype=np.int64)
            self._add("leads", lead)
            gain += lead
            won += shares
        self._add("gain", gain)
        self._moments["leads"].append(self._moments["gain"][-1])
        if self._measure.counts_wins:  # the rival has what is left of the two wins
            self._add("wins", np.asarray(2 * (won - share_unit(2))))

    def play_field(self, field: int, players: int) -> None:
        """Play the field alone, and then each entrant before it in every seat."""
        baseline = self._play(np.full(players, field), None)[0].sum(axis=0, dtype=np.int64)
        gains = []
        for candidate in range(field):
            gain = -baseline
            win_gain: Array | int = -share_unit(players)  # the field's seats share one win
            total_lead = np.zeros(len(self._numbers), np.int64)
            for seat in range(players):
                lineup = np.full(players, field)
                lineup[seat] = candidate
                results, shares = self._play(lineup, seat)
                gain += results[seat]
                win_gain += shares
                total_lead += self._add_lead(results, seat)
            # With 28 players' shares this can reach 2^46, which so small a batch has room for.
            self._add("leads", total_lead)
            gains.append(gain)
            self._add("gain", gain)
            if self._measure.counts_wins:
                self._add("wins", np.asarray(win_gain))
        for first, second in combinations(gains, 2):
            self._add("gaps", first - second)

    def tally(self) -> Tally:
        """Return the sums and sums of squares of all that has been played."""
        tally = {name: np.concatenate(rows) for name, rows in self._moments.items()}
        tally["unfinished"] = np.array([self._unfinished])
        # A checkpoint of an earlier release lacks these sums, so they count their own deals.
        for name, counter in _COUNTERS.items():
            if name in tally:
                tally[counter] = np.array([len(self._numbers)])
        return tally

    def _play(self, lineup: Array, seat: int | None) -> tuple[Array, Array | int]:
        """Return every seat's results, and the shares of wins of `seat` if they are counted."""
        results, cut_short, *sharers = self._measure.play(self._numbers, lineup)
        self._unfinished += cut_short
        if seat is None or not sharers:
            return results, 0
        return results, self._shares.take(sharers[0][seat])

    def _add_lead(self, results: Array, seat: int) -> Array:
        """Tally a seat's lead over the rest of the table in each deal, and return it."""
        lead = _LEAD_SPACE(len(self._numbers))
        np.multiply(results[seat], len(results), out=lead, dtype=np.int64)
        lead -= results.sum(axis=0, dtype=np.int64)
        self._add("leads", lead)
        return lead

    def _add(self, name: str, values: Array) -> None:
        self._moments[name].append(reducers.moments(values[None]))


@dataclass(frozen=True)
class Comparison:
    """The `Job` that plays a comparison. Its rows are in the order of `pairs_of`."""

    measure: SeatResults
    field_size: int | None  # None where each pair meets heads-up
    unit: str = "deals"

    @property
    def labels(self) -> list[str]:
        """The entrants' names, with the field's last."""
        return self.measure.table.labels

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """The two entrants of each row."""
        return pairs_of(len(self.labels), bool(self.field_size))

    @property
    def grain(self) -> int:
        """A number of deals that takes well under a second, when every line-up plays them."""
        return max(1, self.measure.grain // (len(self.pairs) * (self.field_size or 1)))

    def run(self, first: int, count: int) -> Tally:
        """Play `count` deals from number `first` with every line-up, and return their tally."""
        # A batch holds a gain for each candidate, so many candidates make it smaller too.
        seats = 2 * max(self.field_size or 2, len(self.labels) // 4)
        return sum_tallies(map(self._tally, hand_number_batches(first, count, seats)))

    def _tally(self, numbers: Array) -> Tally:
        batch = _DealBatch(self.measure, numbers)
        if self.field_size:
            batch.play_field(len(self.labels) - 1, self.field_size)
        else:
            for pair in self.pairs:
                batch.play_pair(*pair)
        return batch.tally()

    def on_gpu(self) -> TallyFunction:
        """Return the GPU's equivalent of `run`. Wins take a second pass over the deals there."""
        table = self.measure.table
        kernels = import_module(f"..{table.rules.game}.simulator.gpu", __package__)
        arguments = (table, self.measure.start, self.pairs, self.field_size)
        tally_results: TallyFunction = kernels.comparison(*arguments)
        if not self.measure.counts_wins:
            return tally_results
        tally_wins: TallyFunction = kernels.comparison(*arguments, by_wins=True)

        def run(first: int, count: int) -> Tally:
            wins = {"wins": tally_wins(first, count)["gain"], "win_deals": np.array([count])}
            return tally_results(first, count) | wins

        return run

    def rows(self, tally: Tally, count: int) -> list[Row]:
        """Return a row for each pair.

        Against a field, a row's `gaps` are rows too: its candidate against each later candidate.
        """
        rows: list[Row] = []
        for pair, sums in zip(self.pairs, tally["gain"]):
            row = self._edge_row(*pair, sums, count)
            rows.append(row | {"unfinished": tally["unfinished"][0], "gaps": []})
        for row, sums in zip(rows, tally.get("wins", ())):
            row.update(self._win_cells(sums, tally["win_deals"][0]))
        if "leads" in tally:
            measure = self.measure
            deals = tally["lead_deals"][0]
            for row, sums in zip(rows, tally["leads"].reshape(len(rows), -1, 2).tolist()):
                row.update(sampled_lead_cells(row, sums, deals, measure.sign, measure.lead_step))
        candidate_pairs = combinations(range(len(rows)), 2)
        for (first, second), sums in zip(candidate_pairs, tally.get("gaps", ())):
            rows[first]["gaps"].append(self._edge_row(first, second, sums, tally["gap_deals"][0]))
        return rows

    def _edge_row(self, first: int, second: int, sums: Sequence[int], deals: int) -> Row:
        total, squares = sums
        scale = self.measure.scale * (self.field_size or 2 * self.measure.gap_scale)
        row = {"strategy": self.labels[first], "opponent": self.labels[second], "deals": deals}
        return row | mean_with_error("edge", (self.measure.sign * total, squares), deals, scale)

    def _win_cells(self, sums: Sequence[int], deals: int) -> Row:
        players = self.field_size or 2
        cells = mean_with_error("win_edge", sums, deals, share_unit(players) * players)
        share = self.win_share(cells["win_edge"], cells["win_edge_se"])
        return cells | share | {"win_deals": deals}

    def win_share(self, edge: float, error: float | None) -> Row:
        """Return `win_share` and its standard error, given a strategy's edge in shares of wins."""
        # Heads-up, the edge is the gap between two shares that add up to 1.
        factor = 1 if self.field_size else 1 / 2
        fair_share = 1 / (self.field_size or 2)
        return {"win_share": fair_share + edge * factor, "win_share_se": error and error * factor}

    def produce(self, run: Run, count: int) -> Iterator[Row]:
        """Yield the rows of `count` deals. Then add the verdicts, even after an interruption."""
        rows = []
        try:
            for row in run.sample(self, count, watch_tails=True):
                rows.append(row)
                yield row
        finally:
            if rows and not run.in_sweep:
                has_field = bool(self.field_size)
                add_verdicts(rows, self.labels, has_field, run.report, self.measure.criterion)


def pairs_of(entrants: int, has_field: bool) -> list[tuple[int, int]]:
    """Return who is compared with whom: each candidate with the field, or else every pair."""
    if has_field:
        field = entrants - 1
        return [(candidate, field) for candidate in range(field)]
    return list(combinations(range(entrants), 2))


def add_verdicts(
    rows: list[Row],
    labels: Sequence[str],
    has_field: bool,
    report: Report,
    criterion: Criterion = ONLY_FIGURE,
) -> None:
    """Add the verdicts and the ranking to a report, given a row for each of `pairs_of`."""
    for row in rows:
        report.note(verdict(row, criterion))
    report.details["Ranking"] = _ranking(rows, labels, has_field)
    best = max(rows, key=lambda row: row["edge"])
    for row in rows:
        for gap in row.get("gaps", ()):
            if best["strategy"] in (gap["strategy"], gap["opponent"]):
                sentence = verdict(gap | {"seed": best["seed"]}, criterion)
                report.note(f"At a table of {best['opponent']}: {sentence}")


def _ranking(rows: list[Row], labels: Sequence[str], has_field: bool) -> list[Row]:
    """Return the entrants by their mean edge, the best first. The field's own edge is 0."""
    edges: list[list[float]] = [[] for _ in labels]
    for (first, second), row in zip(pairs_of(len(labels), has_field), rows):
        edges[first].append(row["edge"])
        edges[second].append(0.0 if has_field else 0.0 - row["edge"])  # never -0.0
    means = [sum(own) / len(own) for own in edges]
    ranked = sorted(zip(labels, means), key=lambda entry: -entry[1])
    return [
        {"rank": rank, "strategy": label, "mean_edge": edge}
        for rank, (label, edge) in enumerate(ranked, 1)
    ]
