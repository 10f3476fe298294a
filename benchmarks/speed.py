"""The kernels' speed against the C yardstick, how both scale to two cores, and Seka's full tables.

python benchmarks/speed.py        needs a C compiler
"""

import os
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from measuring import QUICK, folder, in_turn, scaled, seconds, show, show_machine

from cardodds import golf, seka

REPEATS = 5
YARDSTICK_SOURCE = Path(__file__).with_name("yardstick.c")


class Case(NamedTuple):
    """Work that both the yardstick and cardodds can do."""

    name: str
    yardstick: str  # the C program's first argument
    players: int
    hands: int  # for the yardstick; cardodds plays ten times as many
    simulate: Callable[[int, int, int], object]  # takes players, hands and threads


def _golf(players: int, hands: int, threads: int) -> object:
    return golf.simulate("lookahead", players=players, hands=hands, threads=threads)


def _seka(strategy: str, players: int, hands: int, threads: int) -> object:
    return seka.simulate(strategy, players=players, hands=hands, threads=threads)


def _equity(players: int, hands: int, threads: int) -> object:
    return seka.equity("AhKh7d", players=players, method="sample", samples=hands, threads=threads)


CASES = [
    Case("golf, lookahead", "golf", 2, 3_000_000, _golf),
    Case("golf, lookahead", "golf", 6, 1_000_000, _golf),
    Case("Seka, threshold", "seka", 2, 10_000_000, partial(_seka, "threshold")),
    Case("Seka, threshold", "seka", 6, 3_000_000, partial(_seka, "threshold")),
    Case("Seka, aggressive", "seka", 2, 6_000_000, partial(_seka, "aggressive")),
    Case("Seka, aggressive", "seka", 6, 2_000_000, partial(_seka, "aggressive")),
    Case("sampled equity", "equity", 6, 10_000_000, _equity),
]

# The options of `seka.simulate` for each six-player table.
TABLES: dict[str, dict[str, Any]] = {
    "odds": {"strategies": "odds"},
    "odds, bulgarian": {"strategies": "odds", "rules": "bulgarian"},
    "odds, sessions of 500 chips": {"strategies": "odds", "stack": 500, "length": 100},
    "aggressive, russian, 500 chips": {
        "strategies": "aggressive",
        "rules": "russian",
        "stack": 500,
    },
    "expert": {"strategies": "odds" if QUICK else "expert"},
    "random": {"strategies": "random"},
}


def table_speed(options: dict[str, Any]) -> float:
    """Return millions of hands per processor second at a six-player table, on one thread."""

    def simulate(hands: int, threads: int | None) -> object:
        size = {"sessions": hands // options["length"]} if "length" in options else {"hands": hands}
        return seka.simulate(players=6, threads=threads, **options, **size)

    hands = scaled(20_000_000)
    simulate(hands // 100, None)  # compiles and solves, on every core
    return hands / seconds(partial(simulate, hands, 1), time.process_time) / 1e6


def run_yardsticks(program: Path, case: Case, copies: int) -> list[float]:
    """Run copies of the C program at once, and return each one's hands per processor second."""
    command = [str(program), case.yardstick, str(case.players), str(case.hands)]
    children = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(copies)]
    outputs = [child.communicate()[0] for child in children]
    return [float(output.split()[0]) for output in outputs]


def against_yardstick(program: Path, case: Case) -> list[object]:
    """Return a row with both speeds, their ratio, and each side's speed-up on two cores."""
    hands = 10 * case.hands
    ours = partial(case.simulate, case.players, hands)
    theirs = partial(run_yardsticks, program, case)

    def our_speed() -> float:
        return hands / seconds(partial(ours, 1), time.process_time)

    def their_speed() -> float:
        return theirs(1)[0]

    def our_speed_up() -> float:
        return seconds(partial(ours, 1)) / seconds(partial(ours, 2))

    def their_speed_up() -> float:
        return 2 * seconds(partial(theirs, 1)) / seconds(partial(theirs, 2))  # twice the work

    case.simulate(case.players, 100_000, 1)  # compiles
    speed, baseline, ratio = in_turn(our_speed, their_speed, REPEATS)
    two_threads, two_copies, _ = in_turn(our_speed_up, their_speed_up, REPEATS)
    return [case.name, case.players, speed / 1e6, baseline / 1e6, ratio, two_threads, two_copies]


def main() -> None:
    """Print both tables."""
    show_machine()
    with folder() as scratch:
        program = scratch / "yardstick"
        compiler = [os.environ.get("CC", "cc"), "-O3", "-march=native"]
        subprocess.run([*compiler, YARDSTICK_SOURCE, "-o", program], check=True)
        cases = [case._replace(hands=scaled(case.hands)) for case in CASES]
        rows = [against_yardstick(program, case) for case in cases]
    figures = ["M hands/s", "C, M hands/s", "ratio", "2 threads", "2 copies of C"]
    show(["work", "players", *figures], rows)
    rows = [[name, table_speed(options)] for name, options in TABLES.items()]
    show(["Seka, six players", "M hands/s"], rows)


if __name__ == "__main__":
    main()
