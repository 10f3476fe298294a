"""Start-up, compiling, memory, and how time grows with the size of the job.

python benchmarks/costs.py
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from measuring import (
    CARDODDS,
    QUICK,
    Cost,
    folder,
    in_turn,
    run,
    scaled,
    show,
    show_machine,
    write_hand_list,
)

START_UP_REPEATS = 15

ONE_CACHED_CALL = """
import numba
@numba.njit(cache=True)
def one(x):
    return x + 1
one(1)
"""

# A plan with ten cells for each seed that is appended to it.
PLAN = """
command = "golf simulate"
hands = "10k"
strategy = ["threshold:take={take}", "lookahead"]
rotate = false
[sweep]
take = [1, 2, 3, 4, 5]
players = [2, 6]
"""

FIRST_RUNS = [
    "golf simulate",
    "seka simulate",
    "seka equity 9hTdJs --players 2-11",
    "seka solve --sizes min,max --exploitability 0.01",
]


class Job(NamedTuple):
    """A command that is timed at one size, and at ten times that."""

    command: str
    unit: str  # what the size counts
    size: int
    arguments: Callable[[int], list[object]]  # writes any input of a size, and returns arguments


def cardodds(words: str, *more: object, **environment: str) -> Cost:
    """Run a command of the installed program, and return its cost."""
    return run(*CARDODDS, *words.split(), *more, **environment)


def seconds_of(*command: object) -> float:
    """Run any command, and return its wall-clock time."""
    return run(*command).seconds


def start_up(scratch: Path) -> Iterator[list[object]]:
    """Yield rows that compare short commands with the start-up of the libraries that they use."""
    script = scratch / "one_call.py"
    script.write_text(ONE_CACHED_CALL)
    imports = ["-c", "import click, numpy, tabulate"]
    for command, baseline_name, baseline in [
        ("seka score AhKh7d", "importing click, numpy and tabulate", imports),
        ("golf simulate", "one cached numba call", [script]),
        ("seka simulate", "one cached numba call", [script]),
    ]:
        ours = partial(seconds_of, *CARDODDS, *command.split())
        theirs = partial(seconds_of, sys.executable, *baseline)
        if not QUICK:
            in_turn(ours, theirs, 1)  # fills the caches
        yield [command, baseline_name, in_turn(ours, theirs, START_UP_REPEATS).ratio]


def first_runs() -> Iterator[list[object]]:
    """Yield the cost of each command with an empty cache, and of running it again."""
    for command in ["seka odds"] if QUICK else FIRST_RUNS:
        with folder() as cache:
            first = cardodds(command, CARDODDS_CACHE_DIR=str(cache))
            second = cardodds(command, CARDODDS_CACHE_DIR=str(cache))
        yield [command, *first, *second]


def jobs(scratch: Path) -> list[Job]:
    """Return the jobs whose growth is measured. They keep their files in `scratch`."""

    def option(flag: str) -> Callable[[int], list[object]]:
        return lambda size: [flag, size]

    def logged_hands(suffix: str, hands: int) -> list[object]:
        return ["--hands", hands, "--log", scratch / f"log.{suffix}"]

    def hand_list(cards: int, rows: int) -> list[object]:
        return ["--file", write_hand_list(scratch / "hands.csv", cards, rows)]

    def played_log(game: str, players: int, hands: int) -> list[object]:
        path = scratch / "played.jsonl"
        cardodds(f"{game} simulate --players {players} --hands {hands} --log", path)
        return [path]

    def plan(cells: int) -> list[object]:
        path = scratch / "plan.toml"
        seeds = list(range(cells // 10))
        path.write_text(f"{PLAN}seed = {seeds}\n")
        return [path]

    hands = option("--hands")
    sessions = option("--sessions")
    return [
        Job("golf simulate", "hands", scaled(10**8), hands),
        Job("seka simulate", "hands", scaled(10**8), hands),
        Job("seka simulate", "hands as JSON", scaled(5 * 10**5), partial(logged_hands, "jsonl")),
        Job("seka simulate", "hands as CSV", scaled(2 * 10**6), partial(logged_hands, "csv")),
        Job("seka simulate", "hands as Parquet", scaled(10**7), partial(logged_hands, "parquet")),
        Job(f"golf simulate --hands {scaled(30_000_000)}", "players", 2, option("--players")),
        Job("seka score", "file rows", scaled(10**5), partial(hand_list, 3)),
        Job("golf score", "file rows", scaled(10**5), partial(hand_list, 4)),
        Job("seka simulate --players 6 --stack 500", "sessions", scaled(10**4), sessions),
        Job("seka simulate -s aggressive --players 8", "hands", scaled(10**7), hands),
        Job("seka check", "six-handed hands", scaled(10**4), partial(played_log, "seka", 6)),
        Job("golf check", "heads-up hands", scaled(10**4), partial(played_log, "golf", 2)),
        Job("batch", "plan cells", scaled(100), plan),
    ]


def growth(scratch: Path) -> Iterator[list[object]]:
    """Yield the cost of each job at its size, and at ten times that."""

    def cost(job: Job, size: int) -> Cost:
        """Return the quicker of two runs, since the first may compile."""
        arguments = ["-o", scratch / "out.csv", *job.arguments(size)]
        return min(cardodds(job.command, *arguments) for _ in range(1 if QUICK else 2))

    for job in jobs(scratch):
        small = cost(job, job.size)
        large = small if QUICK else cost(job, 10 * job.size)
        yield [job.command, f"{job.size:,} {job.unit}", *small, *large]


def main() -> None:
    """Print the three tables."""
    show_machine()
    with folder() as scratch:
        show(["warm cache", "against", "times as long"], start_up(scratch))
        show(["empty cache", "first run, s", "MB", "second run, s", "MB"], first_runs())
        show(["command", "size", "s", "MB", "ten times that, s", "MB"], growth(scratch))


if __name__ == "__main__":
    main()
