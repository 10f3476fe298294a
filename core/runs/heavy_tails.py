"""Detecting that a few hands carry most of the variance, which makes an interval too narrow.

The sum of squared deviations is recorded at fixed counts, called marks. It grows evenly unless
single hands make it jump, and the squares of its jumps add up to about the sum of those hands'
fourth powers. The squared total over that sum is the effective number of hands behind the
variance. So no kernel has to tally a fourth moment.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from .jobs import Job
from .runner import FIRST_PRECISION_CHECK, RunState, headline_errors, precision_checks

FEW_HANDS = 10  # with fewer effective hands than this, the tail is heavy
MIN_MARKS = 5  # with fewer marks than this, no verdict is given
SPAN = 8  # only the marks past 1 / SPAN of the run are used

_EARLY_MARKS = [int(FIRST_PRECISION_CHECK * 0.8**step) for step in range(20, 0, -1)]


def marks(min_count: int, max_count: int) -> list[int]:
    """Return the marks for a run that will end between these two counts."""
    candidates = (*_EARLY_MARKS, *precision_checks(max_count))
    return [mark for mark in candidates if min_count // SPAN <= mark <= max_count]


def spread(job: Job, state: RunState) -> dict[int, list[float]]:
    """Return an entry for `RunState.spreads`: at this count, each row's squared deviations."""
    done = state.done
    errors = headline_errors(job, state)
    return {done: [(error or 0) ** 2 * done * (done - 1) for error in errors]}


def is_heavy(job: Job, state: RunState) -> bool:
    """Return whether a few hands carry most of the variance of any row's headline figure."""
    recorded = {**state.spreads, **spread(job, state)}
    spreads = {mark: sums for mark, sums in recorded.items() if mark >= state.done // SPAN}
    if len(spreads) < MIN_MARKS:
        return False
    return any(_is_jumpy(spreads, sums, state.done) for sums in zip(*spreads.values()))


def _is_jumpy(counts: Iterable[int], sums: Sequence[float], done: int) -> bool:
    """Judge one row, from its sum of squared deviations at each of the counts."""
    total = sums[-1]
    excess_over_even_growth = [0.0]
    for count, so_far in zip(counts, sums):
        excess_over_even_growth.append(so_far - total * count / done)
    jumps = [after - before for before, after in pairwise(excess_over_even_growth)]
    return FEW_HANDS * sum(jump**2 for jump in jumps) > total**2
