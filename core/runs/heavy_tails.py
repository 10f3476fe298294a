"""Noticing when a few hands carry most of the variance, which makes an interval too narrow.

The sum of squared deviations is noted at fixed counts. It grows evenly unless single hands make it jump, and the
squares of its jumps add up to about the sum of those hands' fourth powers. So no kernel has to tally anything more.
"""

from itertools import pairwise

from .jobs import Job
from .runner import FIRST_PRECISION_CHECK, RunState, headline_errors, precision_checks

FEW = 10  # hands
MIN_MARKS = 5
SPAN = 8  # the marks that count are those past this fraction of the run
_EARLY_MARKS = [int(FIRST_PRECISION_CHECK * 0.8**step) for step in range(20, 0, -1)]


def marks(least: int, most: int) -> list[int]:
    """The counts at which to take note, in a run that will end between `least` and `most`."""
    return [
        mark for mark in (*_EARLY_MARKS, *precision_checks(most)) if least // SPAN <= mark <= most
    ]


def spread(job: Job, standing: RunState) -> dict[int, list[float]]:
    done = standing.done
    return {
        done: [(error or 0) ** 2 * done * (done - 1) for error in headline_errors(job, standing)]
    }


def is_heavy(job: Job, standing: RunState) -> bool:
    done, noted = standing.done, {**standing.spreads, **spread(job, standing)}
    spreads = {mark: squares for mark, squares in noted.items() if mark >= done // SPAN}
    if len(spreads) < MIN_MARKS:
        return False
    for row in zip(*spreads.values()):
        ahead = [0.0, *(squares - row[-1] * mark / done for mark, squares in zip(spreads, row))]
        if FEW * sum((after - before) ** 2 for before, after in pairwise(ahead)) > row[-1] ** 2:
            return True
    return False
