"""What a comparison's figures allow us to say."""

import math
from collections import defaultdict
from collections.abc import Iterator

from ..report import Z95, Row

MIN_DEALS = 100  # with fewer, a 95% interval misses far more often than 1 time in 20
MIN_ALIKE = (
    1000  # deals, before an error of 0 is believed: a rare deal that differs may not have come yet
)


def too_few(row: Row) -> bool:
    if row.get("seed") is None:  # exact
        return False
    return bool(row["deals"] < (MIN_ALIKE if row["edge"] and not row["edge_se"] else MIN_DEALS))


def verdict(row: Row) -> str:
    one, other = row["strategy"], row["opponent"]
    if too_few(row):
        return f"It takes more deals to tell {one} from {other}."
    if row.get("seed") is None and not row["edge"]:
        return f"{one} and {other} do exactly as well."
    if abs(row["edge"]) <= Z95 * row["edge_se"]:
        return f"The difference between {one} and {other} is within the noise."
    return f"{one} is better than {other}." if row["edge"] > 0 else f"{other} is better than {one}."


def best_of_sweep(rows: list[Row]) -> Iterator[str]:
    """Of cells that differ only in their strategies: who does best against an opponent that they all met."""
    flipped = [
        row | {"strategy": row["opponent"], "opponent": row["strategy"], "edge": -row["edge"]}
        for row in rows
    ]
    against: defaultdict[str, dict[str, Row]] = defaultdict(dict)
    for row in [*reversed(rows), *flipped]:
        against[row["opponent"]].setdefault(row["strategy"], row)
    best, *others = sorted(max(against.values(), key=len).values(), key=lambda row: -row["edge"])
    if not others or any(map(too_few, [best, *others])):
        yield from map(verdict, rows)
        return
    # Cells share their deals, so the gaps are mostly surer than these errors, which take them as independent.
    close = [
        row["strategy"]
        for row in others
        if best["edge"] - row["edge"] <= Z95 * math.hypot(best["edge_se"], row["edge_se"])
    ]
    rest = (
        f", but within the noise of {', '.join(close[:3])}{' and others' * (len(close) > 3)}"
        if close
        else ""
    )
    yield f"{best['strategy']} does best against {best['opponent']}{rest}."
