"""Margins of error: half the width of a 95% confidence interval round a sampled figure.

The normal interval, 1.96 standard errors, is too narrow where a few observations decide a mean, as
a few huge pots or a few occurrences of a rare event do. Such an interval is widened by the first
term of the Edgeworth expansion of the t statistic (Johnson, 1978). The expansion shifts the
interval; ours extends both sides by that shift, so that a figure keeps a single ±.
"""

import math

from .layout import SHARE, Column
from .report import Z95, Row, method_of

_SKEWNESS_FACTOR = (2 * Z95**2 + 1) / 6
_STUDENT_FACTOR = (Z95**3 + Z95) / 4  # the first term by which Student's quantile exceeds Z95
_RARE = 100  # occurrences; with more, the correction to a rate's margin is under 8%

# The cells that may hold a row's sample size. The first that the row has is used, because a row
# with `samples` may also have a `hands` that counts something else.
_SAMPLE_SIZES = ("samples", "sessions", "matches", "deals", "hands")


def skewed_margin(standard_error: float, count: int, skewness: float) -> float:
    """Return the margin of error for the mean of `count` values, of which there are two or more."""
    for_skewness = _SKEWNESS_FACTOR * abs(skewness) / math.sqrt(count)
    for_small_sample = _STUDENT_FACTOR / (count - 1)
    return standard_error * (Z95 + for_skewness + for_small_sample)


def unseen_event_bound(count: int) -> float:
    """Return the 95% upper bound on the probability of an event that `count` trials never gave.

    This is the exact binomial bound, which the "rule of three" approximates as 3 / count.
    """
    return -math.expm1(math.log(0.05) / count)


def rate_bound(row: Row, column: Column) -> float | None:
    """Return how far a rate may be from 0 or 1, if its sample gave exactly that; otherwise None."""
    count = _trials(row, column)
    if count and row[column.name] in (0, 1):
        return unseen_event_bound(count)
    return None


def margin_of_error(row: Row, column: Column) -> float:
    """Return the margin of error of a cell, or 0 if its value is exact or its error is unknown.

    A command that knows more than the standard error `NAME_se` gives the margin as `NAME_margin`.
    """
    if margin := row.get(f"{column.name}_margin"):
        return float(margin)
    if bound := rate_bound(row, column):
        return bound
    margin = Z95 * float(row.get(f"{column.name}_se") or 0)
    count = _trials(row, column)
    if margin and count:
        rate = float(row[column.name])
        if min(rate, 1 - rate) * count < _RARE:
            # This is the standard error times a binomial's skewness over the root of the count.
            margin += _SKEWNESS_FACTOR * abs(1 - 2 * rate) / count
    return margin


def _trials(row: Row, column: Column) -> int:
    """Return the size of the sample behind a cell, or 0 unless the cell is a sampled rate.

    If only this cell of the row is sampled, the row gives the size as `NAME_samples`.
    """
    is_rate = column.unit_in(row) == SHARE and not column.is_amount
    if not is_rate or f"{column.name}_se" not in row:
        return 0
    if method_of(row) != "sample":
        return int(row.get(f"{column.name}_samples") or 0)
    size = next((name for name in _SAMPLE_SIZES if isinstance(row.get(name), int)), None)
    if size == "hands" and column.name == "probability":
        # In a distribution, `hands` counts only the hands with that row's outcome.
        return round(float(row["hands"] / row["probability"]))
    return int(row[size]) if size else 0
