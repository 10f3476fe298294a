"""Fair comparisons: every strategy plays the same deals from every seat, and errors are over whole deals."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import combinations
from typing import Any, NamedTuple, Self, cast

import numpy as np

from ..engine import reducers
from ..engine.arrays import Array, Scratch
from ..engine.tally import Tally, TallyFunction, mean_with_error, sum_tallies
from ..errors import InputError
from ..inputs.specs import StrategySpec, StrategySpecs, as_specs
from ..inputs.validators import Validator
from ..layout import Column, Layout, amount_column, subject_columns
from ..report import PROVENANCE, Report, Row, with_standard_errors
from ..runs.run import Run
from .registry import BuiltTable
from .seating import hand_number_batches
from .verdicts import best_of_sweep, verdict

MAX_CANDIDATES = 30

_GAIN_SPACE = Scratch(np.int64)


def comparison_layout(unit: str, *later: str | Column) -> Layout:
    """`unit` is the edge's."""
    return Layout(
        *(subject_columns("strategy"), Column("opponent", "who", lead=" v "), "deals"),
        with_standard_errors(
            amount_column("edge", unit, "edge of the first named over the second")
        ),
        *(PROVENANCE, later),
        details=[amount_column("mean_edge", unit)],
        chart="edge",
        summarize_sweep=best_of_sweep,
    )


class SeatResults(NamedTuple):
    """`play(numbers, lineup)` returns whole numbers, a row for each seat, and how many games were cut short."""

    table: BuiltTable[Any, Any]  # of the entrants
    play: Callable[[Array, Array], tuple[Array, int]]
    start: (
        Sequence[int] | None
    )  # the stacks or totals by seat, which the game's GPU kernel needs as `play` does
    sign: int  # -1 where less is better
    scale: int = 1  # the numbers are this many times the figure
    gap_scale: int = 1  # the gap between two players is this many times the edge
    grain: int = 2048


class Entrants(NamedTuple):
    """Who is compared, and at what size of table."""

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
        size, candidates = (
            sizes.read("players", 2 if players is None else players),
            as_specs(strategies),
        )
        least = 2 if field is None else 1
        if not least <= len(candidates) <= MAX_CANDIDATES:
            raise InputError(
                f"name from {least} to {MAX_CANDIDATES} strategies to compare, not {len(candidates)}"
            )
        if field is None and size != 2:
            raise InputError(
                f"pairs meet heads-up; to compare at a table of {size}, name the rest with --field"
            )
        return cls(candidates if field is None else [*candidates, field], size, field is not None)

    @property
    def field_size(self) -> int | None:
        return self.players if self.has_field else None

    def options(self, labels: list[str]) -> dict[str, object]:
        """The arguments of `compare` that repeat it, given the entrants' labels."""
        if not self.has_field:
            return {"strategies": labels}
        return {"strategies": labels[:-1], "field": labels[-1], "players": self.players}


@dataclass(frozen=True)
class Comparison:
    measure: SeatResults
    field_size: int | None  # None for a round robin
    unit: str = "deals"

    @property
    def labels(self) -> list[str]:
        return self.measure.table.labels

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return pairs_of(len(self.labels), bool(self.field_size))

    @property
    def grain(self) -> int:
        return max(1, self.measure.grain // (len(self.pairs) * (self.field_size or 1)))

    def run(self, first: int, count: int) -> Tally:
        return sum_tallies(
            map(
                self._tally,
                hand_number_batches(
                    first, count, 2 * max(self.field_size or 2, len(self.labels) // 4)
                ),
            )
        )

    def on_gpu(self) -> TallyFunction:
        kernels = import_module(f"..{self.measure.table.rules.game}.simulator.gpu", __package__)
        return cast(
            TallyFunction,
            kernels.comparison(self.measure.table, self.measure.start, self.pairs, self.field_size),
        )

    def _tally(self, numbers: Array) -> Tally:
        unfinished = np.zeros(1, np.int64)

        def play(lineup: Array) -> Array:
            results, cut_off = self.measure.play(numbers, lineup)
            unfinished[0] += cut_off
            return results

        if not self.field_size:
            return {"gain": _moments(self._heads_up(play, len(numbers))), "unfinished": unfinished}
        gains = list(self._against_field(play))
        tally = {"gain": _moments(gains), "unfinished": unfinished}
        if len(gains) > 1:  # counted apart, because a checkpoint of release 1.0.0 has none of them
            gaps = _moments(one - other for one, other in combinations(gains, 2))
            tally |= {"gaps": gaps, "gap_deals": np.array([len(numbers)])}
        return tally

    def _heads_up(self, play: Callable[[Array], Array], deals: int) -> Iterator[Array]:
        gain = _GAIN_SPACE(deals)
        for one, other in self.pairs:
            gain[:] = 0
            for seat, lineup in enumerate(([one, other], [other, one])):
                results = play(np.array(lineup))
                gain += results[seat]
                gain -= results[1 - seat]
            yield gain

    def _against_field(self, play: Callable[[Array], Array]) -> Iterator[Array]:
        field = np.full(self.field_size or 0, len(self.labels) - 1)
        in_its_place = play(field).sum(axis=0, dtype=np.int64)
        for candidate, _ in self.pairs:
            gain = -in_its_place
            for seat in range(len(field)):
                gain += play(np.where(np.arange(len(field)) == seat, candidate, field))[seat]
            yield gain

    def rows(self, tally: Tally, count: int) -> list[Row]:
        """Against a field, each row's `gaps` are like rows, for its candidate against each later one."""
        scale = self.measure.scale * (self.field_size or 2 * self.measure.gap_scale)

        def row(one: int, other: int, sums: Sequence[int], deals: int) -> Row:
            names = {"strategy": self.labels[one], "opponent": self.labels[other], "deals": deals}
            return names | mean_with_error(
                "edge", (self.measure.sign * sums[0], sums[1]), deals, scale
            )

        rows: list[Row] = [
            row(*pair, sums, count) | {"unfinished": tally["unfinished"][0], "gaps": []}
            for pair, sums in zip(self.pairs, tally["gain"])
        ]
        for (one, other), sums in zip(combinations(range(len(rows)), 2), tally.get("gaps", ())):
            rows[one]["gaps"].append(row(one, other, sums, tally["gap_deals"][0]))
        return rows

    def produce(self, run: Run, count: int) -> Iterator[Row]:
        rows = []
        try:
            for row in run.sample(self, count, watch_tails=True):
                rows.append(row)
                yield row
        finally:
            if rows and not run.in_sweep:
                add_verdicts(rows, self.labels, bool(self.field_size), run.report)


def pairs_of(entrants: int, has_field: bool) -> list[tuple[int, int]]:
    last = entrants - 1
    return (
        [(each, last) for each in range(last)]
        if has_field
        else list(combinations(range(entrants), 2))
    )


def add_verdicts(rows: list[Row], labels: Sequence[str], has_field: bool, report: Report) -> None:
    """Add the verdicts and the ranking, given a row for each of `pairs_of`."""
    edges: list[list[float]] = [[] for _ in labels]
    for (one, other), row in zip(pairs_of(len(labels), has_field), rows):
        edges[one].append(row["edge"])
        edges[other].append(0.0 if has_field else 0.0 - row["edge"])
        report.note(verdict(row))
    ranking = sorted(
        zip(labels, (sum(each) / len(each) for each in edges)), key=lambda pair: -pair[1]
    )
    report.details["Ranking"] = [
        {"rank": rank, "strategy": label, "mean_edge": edge}
        for rank, (label, edge) in enumerate(ranking, 1)
    ]
    best = max(rows, key=lambda row: row["edge"])
    for gap in (gap for row in rows for gap in row.get("gaps", ())):
        if best["strategy"] in (gap["strategy"], gap["opponent"]):
            report.note(
                f"At a table of {best['opponent']}: {verdict(gap | {'seed': best['seed']})}"
            )


def _moments(rows: Iterable[Array]) -> Array:
    return np.concatenate([reducers.moments(row[None]) for row in rows])
