"""Tallies, and the means and standard errors that are reported from them.

A tally is a set of named arrays of counts and sums. They are merged as Python integers and divided
only at the end, so a result does not depend on how the hands were split between threads.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import reduce

from ..report import Row
from .arrays import Array

Tally = dict[str, Array]
TallyFunction = Callable[[int, int], Tally]  # takes the number of the first hand, and a count


def merge_tallies(one: Tally, other: Tally) -> Tally:
    """Return the sum of two tallies. An array that only one of them has is kept."""
    return one | {name: counts.astype(object) + one.get(name, 0) for name, counts in other.items()}


def sum_tallies(tallies: Iterable[Tally]) -> Tally:
    """Return the sum of any number of tallies."""
    return reduce(merge_tallies, tallies, {})


def mean_with_error(name: str, sums: Sequence[int], count: int, scale: int = 1) -> Row:
    """Return the columns `name` and `name_se`: a mean and its standard error.

    `sums` is the sum and the sum of squares of `count` values. Both results are divided by `scale`.
    """
    deviation = standard_deviation(sums, count)
    error = None if deviation is None else deviation / math.sqrt(count) / scale
    return {name: sums[0] / (count * scale), f"{name}_se": error}


def standard_deviation(sums: Sequence[int], count: int) -> float | None:
    """Return the sample standard deviation from a sum and a sum of squares; None for one value."""
    total, squares = sums
    if count * squares < total * total:
        raise ValueError("no values have these sums")
    if count <= 1:
        return None
    return math.sqrt((count * squares - total * total) / (count * (count - 1)))


def rate_with_error(name: str, hits: int, count: int) -> Row:
    """Return the columns `name` and `name_se` for an event that happened `hits` times."""
    return mean_with_error(name, (hits, hits), count)


def share_unit(players: int) -> int:
    """Return the units in a whole win, chosen so that any number of winners split it exactly."""
    return math.lcm(*range(1, players + 1))


def share_values(players: int) -> list[int]:
    """Return the units that each winner gets, by the number of winners. Index 0 is a loss."""
    return [0, *(share_unit(players) // winners for winners in range(1, players + 1))]


def win_share_with_error(wins: Sequence[int], count: int) -> Row:
    """Return `win_share` and its standard error. `wins[k]` counts the wins shared by k players."""
    players = len(wins) - 1
    shares = share_values(players)
    total = sum(times * share for times, share in zip(wins, shares))
    squares = sum(times * share * share for times, share in zip(wins, shares))
    return mean_with_error("win_share", (total, squares), count, share_unit(players))
