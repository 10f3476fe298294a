"""Skill against luck: how many hands it takes until the better strategy is ahead.

A strategy's *lead* in a hand is its result less the mean result of the others at its table. In
ordinary play every hand has new cards, so nothing cancels their luck as duplicate deals do. The
deal passes, so the differences between the seats do cancel. What counts is therefore the variance
of the lead within a seat, averaged over the seats. The total of many hands is taken to be normal.
"""

import math
from collections.abc import Sequence

from ..engine.tally import mean_with_error, standard_deviation
from ..layout import Column
from ..report import Z95, Row
from .verdicts import MIN_DEALS, is_sample_too_small

Z_AHEAD = 1.6448536269514722  # 95% of a normal distribution is below so many standard deviations
_ROUNDING_ERROR = math.sqrt(1 / 12)  # the standard deviation that rounding to a whole count adds

NO_LEADER: Row = {"hands_to_lead": None, "hands_to_lead_se": None}


def lead_columns(games: str) -> tuple[str | Column, ...]:
    """Return `hands_to_lead` and its standard error. `games` is "hands" or "matches"."""
    return Column("hands_to_lead", title=f"{games} to lead"), "hands_to_lead_se"


def games_to_lead(mean: float, variance: float, step: float) -> int:
    """Return after how many games the total lead is above 0 with a probability of 95%.

    `mean` and `variance` are those of one game's lead. A tie is not a lead, so the total must
    clear half of `step`, the gap between its possible values. That is the continuity correction.
    """
    # Solve `n * mean - step / 2 = Z_AHEAD * sqrt(n * variance)`, a quadratic in the root of n.
    spread = Z_AHEAD * math.sqrt(variance)
    root = (spread + math.sqrt(spread**2 + 2 * mean * step)) / (2 * mean)
    return math.ceil(round(root**2, 9))


def sampled_lead_cells(
    row: Row, sums: Sequence[Sequence[int]], deals: int, sign: int, step: int
) -> Row:
    """Return `hands_to_lead` for a row that has its edge, or empty cells if no leader is clear.

    `sums` has the sum and the sum of squares of the lead in each seat, and then of each deal's
    total over the seats. The totals give the mean far more precisely than single hands would.
    `sign` is -1 where a lower result is better.
    """
    *by_seat, by_deal = sums
    if deals < MIN_DEALS or is_sample_too_small(row):
        return NO_LEADER
    lead = mean_with_error("mean", by_deal, deals, len(by_seat))
    # Against a field, the edge and the lead are different figures, and both must show the leader.
    better_lead = math.copysign(1, row["edge"]) * sign * lead["mean"]
    if abs(row["edge"]) <= Z95 * row["edge_se"] or better_lead <= Z95 * lead["mean_se"]:
        return NO_LEADER
    variances = [(standard_deviation(seat, deals) or 0) ** 2 for seat in by_seat]
    games = games_to_lead(better_lead, sum(variances) / len(variances), step)
    # The count goes with the inverse square of the mean. The variance's own error is left out.
    error = math.hypot(2 * games * lead["mean_se"] / better_lead, _ROUNDING_ERROR)
    return {"hands_to_lead": games, "hands_to_lead_se": error}


def exact_lead_cells(edge: float, mean: float, variance: float) -> Row:
    """Return `hands_to_lead` from a row's exact edge, and the moments of its lead in chips."""
    if edge * mean <= 0:
        return NO_LEADER
    return {"hands_to_lead": games_to_lead(abs(mean), variance, step=1), "hands_to_lead_se": 0.0}
