"""The speed of `outcomes` and of each kind of log, on one thread, in processor seconds.

python benchmarks/logs.py

`outcomes` is timed in turn with `simulate`. against.py compares the logs with an earlier commit's.
"""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from measuring import folder, in_turn, scaled, seconds, show, show_machine

from cardodds import golf, seka

REPEATS = 7
LOGS = {"log.parquet": 1, "log.csv": 1, "log.jsonl": 10}  # and how many times fewer hands each gets


class Table(NamedTuple):
    """A simulation of `count` hands, matches or sessions, as `unit` says."""

    game: ModuleType
    unit: str
    count: int
    options: dict[str, object]


TABLES = {
    "golf, 2 players": Table(golf, "hands", 10**6, {}),
    "golf, 6 players": Table(golf, "hands", 10**6, {"players": 6}),
    "golf, matches": Table(golf, "matches", 10**5, {}),
    "seka, 2 players": Table(seka, "hands", 10**6, {}),
    "seka, 6 players": Table(seka, "hands", 10**6, {"players": 6}),
    "seka, aggressive, 6 players": Table(
        seka, "hands", 10**6, {"players": 6, "strategies": "aggressive"}
    ),
    "seka, sessions of 6": Table(seka, "sessions", 10**4, {"players": 6, "stack": 500}),
}


def speeds(table: Table, scratch: Path) -> Iterator[float]:
    """Yield the millions of hands per second of `simulate` and `outcomes`, and then of each log.

    The share of `simulate`'s speed that `outcomes` reaches comes between them.
    """
    count = scaled(table.count)
    arguments = table.options | {table.unit: count, "seed": 1, "threads": 1}
    millions = (table.game.outcomes(**arguments)["seat"] == 1).sum() / 1e6
    simulate = partial(table.game.simulate, **arguments)
    outcomes = partial(table.game.outcomes, **arguments)
    timed = partial(seconds, clock=time.process_time)
    times = in_turn(partial(timed, simulate), partial(timed, outcomes), REPEATS)
    yield from (millions / times.first, millions / times.second, times.ratio)
    for name, divisor in LOGS.items():
        write = partial(simulate, log=scratch / name, **{table.unit: count // divisor})
        yield millions / divisor / min(timed(write), timed(write))  # the first may compile


def main() -> None:
    """Print the table."""
    show_machine()
    with folder() as scratch:
        rows = [[name, *speeds(table, scratch)] for name, table in TABLES.items()]
    show(["M hands/s", "simulate", "outcomes", "ratio", "Parquet", "CSV", "JSON"], rows)


if __name__ == "__main__":
    main()
