"""Sampling in rounds, so that no more time goes on the moves that are clearly worse.

This is successive elimination (Even-Dar, Mannor and Mansour, 2006), with normal intervals and a
fixed budget. Each round doubles the samples. The rounds end at fixed counts, so a seed drops the
same moves on any number of threads.

The test ignores that all the moves are played on the same deals, which makes it stricter than it
need be. In return, a dropped move is behind by far more than the error of its own value, and so
stays below the best move in the report.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

from ...report import Row
from ...runs.run import Run
from ..simulator.rollouts import Rollouts

FIRST_ROUND = 10_000  # samples
_CLEAR_GAP = 3  # standard errors
_MIN_WINS = 30  # with fewer, a move's interval is not to be trusted, and so it is sampled further


def sample_in_rounds(job: Rollouts, run: Run, samples: int) -> Iterator[Row]:
    """After each round, yield the rows of the moves that it played. The best get all `samples`."""
    start, length = run.span
    while job.earlier_samples < samples:
        done = job.earlier_samples
        count = min(done or FIRST_ROUND, samples - done)
        span = (start + length * done / samples, length * count / samples)
        rows = []
        for row in replace(run, span=span).sample(job, count):
            rows.append(row)
            yield row
        leader = max(rows, key=lambda row: row["value"])
        job = job.continued([row for row in rows if not _is_clearly_worse(row, leader)])


def _is_clearly_worse(row: Row, leader: Row) -> bool:
    if row["value"] * row["samples"] < _MIN_WINS:
        return False
    error = math.hypot(row["value_se"], leader["value_se"])
    return bool(leader["value"] - row["value"] > _CLEAR_GAP * error)
