"""Each kernel's speed as a ratio to the C yardstick, how both scale to two cores, and Seka's real tables.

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


class Case(NamedTuple):
    name: str
    yardstick: str
    players: int
    hands: int  # for the yardstick; ours plays ten times as many
    play: Callable[..., Any]


def _golf(players: int, count: int, threads: int) -> object:
    return golf.simulate("lookahead", players=players, hands=count, threads=threads)


def _seka(strategy: str, players: int, count: int, threads: int) -> object:
    return seka.simulate(strategy, players=players, hands=count, threads=threads)


def _equity(players: int, count: int, threads: int) -> object:
    return seka.equity("AhKh7d", players=players, method="sample", samples=count, threads=threads)


CASES = [
    Case("golf, lookahead", "golf", 2, 3_000_000, _golf),
    Case("golf, lookahead", "golf", 6, 1_000_000, _golf),
    Case("Seka, threshold", "seka", 2, 10_000_000, partial(_seka, "threshold")),
    Case("Seka, threshold", "seka", 6, 3_000_000, partial(_seka, "threshold")),
    Case("Seka, aggressive", "seka", 2, 6_000_000, partial(_seka, "aggressive")),
    Case("Seka, aggressive", "seka", 6, 2_000_000, partial(_seka, "aggressive")),
    Case("sampled equity", "equity", 6, 10_000_000, _equity),
]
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


def _table_speed(table: dict[str, Any]) -> float:
    def play(hands: int, threads: int | None) -> object:
        size = {"sessions": hands // table["length"]} if "length" in table else {"hands": hands}
        return seka.simulate(players=6, threads=threads, **table, **size)

    hands = scaled(20_000_000)
    play(hands // 100, None)
    return hands / seconds(partial(play, hands, 1), time.process_time) / 1e6


def _yardsticks(program: Path, case: Case, copies: int) -> list[float]:
    """Hands a CPU second of each of some copies running at once."""
    command = [str(program), case.yardstick, str(case.players), str(case.hands)]
    running = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(copies)]
    return [float(each.communicate()[0].split()[0]) for each in running]


def _row(program: Path, case: Case) -> list[object]:
    def ours(threads: int) -> float:
        return seconds(partial(case.play, case.players, 10 * case.hands, threads))

    def theirs(copies: int) -> float:
        return seconds(partial(_yardsticks, program, case, copies))

    case.play(case.players, 100_000, 1)
    speed, baseline, ratio = in_turn(
        lambda: (
            10
            * case.hands
            / seconds(partial(case.play, case.players, 10 * case.hands, 1), time.process_time)
        ),
        lambda: _yardsticks(program, case, 1)[0],
        REPEATS,
    )
    scaling = in_turn(lambda: ours(1) / ours(2), lambda: 2 * theirs(1) / theirs(2), REPEATS)
    return [case.name, case.players, speed / 1e6, baseline / 1e6, ratio, *scaling[:2]]


def main() -> None:
    show_machine()
    with folder() as scratch:
        source, program = Path(__file__).with_name("yardstick.c"), scratch / "yardstick"
        subprocess.run(
            [os.environ.get("CC", "cc"), "-O3", "-march=native", source, "-o", program], check=True
        )
        headers = [
            "work",
            "players",
            "M hands/s",
            "C, M hands/s",
            "ratio",
            "2 threads",
            "2 copies of C",
        ]
        show(headers, [_row(program, case._replace(hands=scaled(case.hands))) for case in CASES])
    show(
        ["Seka, six players", "M hands/s"],
        [[name, _table_speed(table)] for name, table in TABLES.items()],
    )


if __name__ == "__main__":
    main()
