"""Tallies are Python integers, so they merge exactly in any order. Division comes last."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import reduce

from ..report import Row
from .arrays import Array

Tally = dict[str, Array]
TallyFunction = Callable[[int, int], Tally]  # is given the first number and a count


def merge_tallies(one: Tally, other: Tally) -> Tally:
    return one | {name: counts.astype(object) + one.get(name, 0) for name, counts in other.items()}


def sum_tallies(tallies: Iterable[Tally]) -> Tally:
    return reduce(merge_tallies, tallies, {})


def mean_with_error(name: str, sums: Sequence[int], count: int, scale: int = 1) -> Row:
    """The mean of `count` values, each divided by `scale`, and its standard error.

    `sums` is their sum and the sum of their squares.
    """
    spread = standard_deviation(sums, count)
    error = None if spread is None else spread / math.sqrt(count) / scale
    return {name: sums[0] / (count * scale), f"{name}_se": error}


def standard_deviation(sums: Sequence[int], count: int) -> float | None:
    """None for a single value, which shows nothing of the spread."""
    total, squares = sums
    if count * squares < total * total:
        raise ValueError("no values have these sums")
    return (
        math.sqrt((count * squares - total * total) / (count * (count - 1))) if count > 1 else None
    )


def rate_with_error(name: str, hits: int, count: int) -> Row:
    return mean_with_error(name, (hits, hits), count)


def share_unit(players: int) -> int:
    """A number of parts into which any of the players can split a win evenly."""
    return math.lcm(*range(1, players + 1))


def share_values(players: int) -> list[int]:
    """What a win is worth in `share_unit`s, by the number who share it; 0 stands for a loss."""
    return [0, *(share_unit(players) // sharers for sharers in range(1, players + 1))]


def win_share_with_error(wins: Sequence[int], count: int) -> Row:
    """`wins[k]` counts the wins shared among k players."""
    players = len(wins) - 1
    worth = share_values(players)
    total = sum(n * value for n, value in zip(wins, worth))
    squares = sum(n * value * value for n, value in zip(wins, worth))
    return mean_with_error("win_share", (total, squares), count, share_unit(players))
