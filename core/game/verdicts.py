"""Verdicts in words on the rows of a comparison: who is better, and whether that is significant.

A row names a `strategy` and an `opponent`, and has the `edge` of the first over the second, its
standard error, and the number of `deals`. A row with no `seed` is exact.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..report import Z95, Row

MIN_DEALS = 100  # with fewer, a 95% interval misses far more often than 1 time in 20
# Deals before a standard error of 0 is believed: a rare deal that differs may not have come yet.
MIN_IDENTICAL_DEALS = 1000
MAX_RIVALS_NAMED = 3


class Criterion(NamedTuple):
    """What a comparison's edge measures, as the phrases of its verdicts."""

    beats: str = "is better than"  # goes between the better strategy and the worse
    figure: str = ""  # the figure that is compared; empty where a game has only one

    def qualifier(self, preposition: str) -> str:
        """Return a phrase such as ` in mean score`, or nothing if the figure needs no name."""
        return f" {preposition} {self.figure}" if self.figure else ""


ONLY_FIGURE = Criterion()


def too_few_deals(row: Row) -> bool:
    """Return whether a sampled row rests on too few deals for its interval to be trusted."""
    return row.get("seed") is not None and is_sample_too_small(row)


def is_sample_too_small(row: Row) -> bool:
    """Return what `too_few_deals` does, for a row that is sampled but has no `seed` yet."""
    all_identical = row["edge"] and not row["edge_se"]
    return bool(row["deals"] < (MIN_IDENTICAL_DEALS if all_identical else MIN_DEALS))


def verdict(row: Row, criterion: Criterion = ONLY_FIGURE) -> str:
    """Return a sentence that says which of a row's two strategies is better, and by what.

    If the row also has `win_edge`, the edge in hands won, the sentence gives its leader too.
    """
    first = row["strategy"]
    second = row["opponent"]
    if too_few_deals(row):
        return f"It takes more deals to tell {first} from {second}."
    if row.get("seed") is None and not row["edge"]:
        return f"{first} and {second} do exactly as well."
    leader = _significant_leader(row, "edge")
    if leader is None:
        difference = f"The difference{criterion.qualifier('in')}"
        sentence = f"{difference} between {first} and {second} is within the noise"
    else:
        other = second if row["edge"] > 0 else first
        sentence = f"{leader} {criterion.beats} {other}"
    return f"{sentence}{_wins_clause(row, leader)}."


def _significant_leader(row: Row, edge: str) -> str | None:
    """Return the strategy that is ahead in that column, or None if its 95% interval holds 0."""
    if abs(row[edge]) <= Z95 * row[f"{edge}_se"]:
        return None
    return str(row["strategy"] if row[edge] > 0 else row["opponent"])


def _wins_clause(row: Row, leader: str | None) -> str:
    if row.get("win_deals", 0) < MIN_DEALS:
        return ""
    winner = _significant_leader(row, "win_edge")
    if winner is None:
        return ""
    if winner == leader:
        return ", and wins more hands"
    return f", but {winner} wins more hands"


def best_of_sweep(rows: list[Row], criterion: Criterion = ONLY_FIGURE) -> Iterator[str]:
    """Yield the verdict on the cells of a sweep that differ only in their strategies.

    It names the strategy that does best against the opponent whom the most strategies met, and
    says so if even that strategy does not beat the opponent. Where there is no such ranking, each
    row gets its own verdict.
    """
    by_opponent: defaultdict[str, dict[str, Row]] = defaultdict(dict)
    for row in [*reversed(rows), *map(_from_the_other_side, rows)]:
        by_opponent[row["opponent"]].setdefault(row["strategy"], row)
    contenders = max(by_opponent.values(), key=len).values()
    best, *others = sorted(contenders, key=lambda row: -row["edge"])
    if not others or any(map(too_few_deals, contenders)):
        yield from (verdict(row, criterion) for row in rows)
        return
    strategy = best["strategy"]
    opponent = best["opponent"]
    is_clear = _significant_leader(best, "edge") is not None
    if is_clear and best["edge"] < 0:
        sentence = f"{opponent} {criterion.beats} all that it met; {strategy} comes closest"
    else:
        sentence = f"{strategy} does best against {opponent}{criterion.qualifier('by')}"
    rivals = [row["strategy"] for row in others if _within_noise(best, row)]
    if rivals:
        sentence += f", but within the noise of {', '.join(rivals[:MAX_RIVALS_NAMED])}"
    if len(rivals) > MAX_RIVALS_NAMED:
        sentence += " and others"
    if not is_clear:
        sentence += f". It is not clearly ahead of {opponent}"
    yield f"{sentence}."


def _from_the_other_side(row: Row) -> Row:
    return row | {"strategy": row["opponent"], "opponent": row["strategy"], "edge": -row["edge"]}


def _within_noise(best: Row, other: Row) -> bool:
    # This treats the cells as independent. They share their deals, so it is mostly conservative.
    error = math.hypot(best["edge_se"], other["edge_se"])
    return bool(best["edge"] - other["edge"] <= Z95 * error)
