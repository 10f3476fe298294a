"""Sampled showdowns, as jobs for the runner.

Random hands are dealt directly. Ranges use sequential importance sampling: each picks in turn among
its hands that are still available, and the sample's weight corrects for that. So no deal is
rejected, and an estimate is a ratio of weighted sums, whose standard error is the delta method's.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np

from ...engine.arrays import Array, Scratch
from ...engine.lanes import LANES
from ...engine.tally import (
    Tally,
    TallyFunction,
    rate_with_error,
    share_unit,
    share_values,
    sum_tallies,
)
from ...errors import InputError
from ...report import Row
from .dealer import dealer_for
from .matchup import Matchup
from .sampling_kernel import BLOCK, MAX_WEIGHTED_SAMPLES, SEGMENT, Counts, Dealer, show_down

# A trial run goes on in batches until it has found enough deals, or its work is spent. Work is
# counted in hands of the ranges looked at, plus an overhead for each sample.
_TRIAL_BATCH = 2048
_TRIAL_DEALS = 100
_TRIAL_WORK = 10**9
_OVERHEAD_PER_SAMPLE = 2000
_HEAVIEST_TRIAL_WEIGHT = 2**10  # this leaves room below the kernel's MAX_WEIGHT for heavier ones

_SEGMENT_STARTS_SPACE = Scratch(np.int64)
_BLOCK_SPACE = Scratch(BLOCK)


def _has_ranges(dealer: Dealer) -> bool:
    return len(dealer.ranges.mask) > 0


def _play(dealer: Dealer, first: int, count: int, strengths: int = 0) -> Counts:
    """Play `count` samples, numbered from `first`.

    Given the number of `strengths`, count only how often each is the best at the table.
    """
    players = len(dealer.first_card)
    counts = Counts(
        weight=np.zeros((players, players + 1), np.int64),
        square=np.zeros((players, players + 1), np.int64),
        best=np.zeros(strengths, np.int64),
    )
    segment_starts = _SEGMENT_STARTS_SPACE(len(dealer.ranges.mask) // SEGMENT)
    show_down(dealer, first, count, _BLOCK_SPACE(1), segment_starts, counts)
    return counts


def _calibrated(dealer: Dealer, matchup: Matchup) -> Dealer:
    """Return the dealer with its weights scaled to suit integer tallies.

    A trial with a fixed seed shows how heavy the samples are, and whether any deal is possible.
    """
    if not _has_ranges(dealer):
        return dealer
    work_per_sample = len(dealer.ranges.mask) + _OVERHEAD_PER_SAMPLE
    heaviest = 0.0
    found = 0
    tried = 0
    while found < _TRIAL_DEALS and tried * work_per_sample < _TRIAL_WORK:
        for first in range(tried, tried + _TRIAL_BATCH, LANES):
            _play(dealer, first, LANES)
            weights = np.floor(_BLOCK_SPACE(1)["weight"])  # the kernel leaves them in its block
            heaviest = max(heaviest, weights.max())
            found += int(np.count_nonzero(weights))
        tried += _TRIAL_BATCH
    if not found:
        raise matchup.no_deal_error(f" (or too few deals do: none was found in {tried:,} tries)")
    return dealer._replace(scale=_HEAVIEST_TRIAL_WEIGHT / float(heaviest))


@dataclass(frozen=True)
class Sampler(ABC):
    """What the two jobs share: a dealer, and the splitting of samples into calls of the kernel."""

    dealer: Dealer
    unit = "samples"
    grain = 2048

    def seeded(self, seed: int) -> Self:
        """Return the same job with a run's seed."""
        return replace(self, dealer=self.dealer._replace(seed=np.uint64(seed)))

    def run(self, first: int, count: int) -> Tally:
        """Return the tally of `count` samples, numbered from `first`."""
        end = first + count
        step = MAX_WEIGHTED_SAMPLES if _has_ranges(self.dealer) else count
        starts = range(first, end, step)
        return sum_tallies(self.tally(start, min(step, end - start)) for start in starts)

    @abstractmethod
    def tally(self, first: int, count: int) -> Tally:
        """Return the tally of one call of the kernel."""


@dataclass(frozen=True)
class EquitySampler(Sampler):
    """Estimates each player's probabilities of winning, tying and losing, and their equity."""

    @classmethod
    @lru_cache(maxsize=16)  # a table is calibrated when it is checked, and is played soon after
    def of(cls, matchup: Matchup) -> Self:
        """Return the job for a table, or raise `NoDeal` if no deal for it can be found."""
        return cls(_calibrated(dealer_for(matchup, by_holding=False), matchup))

    def tally(self, first: int, count: int) -> Tally:
        """Return the sums of the weights and of their squares, indexed as in `Counts`."""
        weight, square, _ = _play(self.dealer, first, count)
        return {"weight": weight, "square": square if _has_ranges(self.dealer) else weight}

    def on_gpu(self) -> TallyFunction:
        """Return a function that does what `run` does, on a GPU."""
        from . import gpu

        return gpu.equity(self.dealer)

    def rows(self, tally: Tally, count: int) -> list[Row]:
        """Return a row for each player. Its `effective` is Kish's effective sample size."""
        if not tally["weight"].any():
            raise InputError(
                f"none of the {count:,} samples found a deal that fits the ranges; raise --samples"
            )
        players = len(tally["weight"])
        outcomes = range(players + 1)  # how many share the pot, or 0 for a loss
        # For each figure: what each outcome is worth, and the unit of those values.
        figures: dict[str, tuple[Sequence[int], int]] = {
            "equity": (share_values(players), share_unit(players)),
            "win": ([sharers == 1 for sharers in outcomes], 1),
            "tie": ([sharers > 1 for sharers in outcomes], 1),
            "lose": ([sharers == 0 for sharers in outcomes], 1),
        }
        rows = []
        for weights, squares in zip(tally["weight"], tally["square"]):
            row: Row = {}
            for name, (values, unit) in figures.items():
                row[name], row[f"{name}_se"] = _weighted_mean(values, unit, weights, squares, count)
            row["samples"] = count
            row["effective"] = sum(weights) ** 2 / sum(squares)
            rows.append(row)
        return rows


def _weighted_mean(
    values: Sequence[int], unit: int, weights: Array, squares: Array, count: int
) -> tuple[float, float | None]:
    """Return the weighted mean of `values / unit`, and its standard error.

    `weights` and `squares` sum, for each value, the weights of its samples and their squares. The
    arithmetic is in exact integers until the division.
    """
    total = sum(weights)
    weighted_sum = sum(weight * value for weight, value in zip(weights, values))
    mean = weighted_sum / (total * unit)
    if count == 1:
        return mean, None
    deviations = [value * total - weighted_sum for value in values]  # times `total`
    squared = sum(square * deviation**2 for square, deviation in zip(squares, deviations))
    return mean, math.sqrt(squared * count / ((count - 1) * total**4)) / unit


@dataclass(frozen=True)
class BestHoldingSampler(Sampler):
    """Estimates how often each holding is the best at a table of random hands."""

    holdings_by_row: tuple[tuple[int, ...], ...]  # together they are all the holdings

    @classmethod
    def of(cls, matchup: Matchup, holdings_by_row: tuple[tuple[int, ...], ...]) -> Self:
        """Return the job for a table. Each of its rows will count some holdings together."""
        return cls(dealer_for(matchup, by_holding=True), holdings_by_row)

    def tally(self, first: int, count: int) -> Tally:
        """Return how often each holding was the best."""
        holdings = sum(map(len, self.holdings_by_row))
        counts = _play(self.dealer, first, count, strengths=1 + holdings)
        return {"best": counts.best[1:]}  # strengths start at 1

    def rows(self, tally: Tally, count: int) -> list[Row]:
        """Return each row's probability, with its standard error."""
        rows = []
        for holdings in self.holdings_by_row:
            hits = tally["best"][list(holdings)].sum()
            rows.append(rate_with_error("probability", hits, count) | {"samples": count})
        return rows
