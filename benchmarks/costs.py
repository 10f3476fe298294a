"""Start-up, compiling, memory, and how time grows with the size of the job.

python benchmarks/costs.py
"""

import random
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from measuring import CARDODDS, QUICK, folder, in_turn, run, scaled, show, show_machine

ONE_CACHED_CALL = "import numba\n@numba.njit(cache=True)\ndef one(x):\n    return x + 1\none(1)\n"
DECK = [rank + suit for rank in "789TJQKA" for suit in "cdhs"]


def ours(words: str, *more: object, **environment: str) -> tuple[float, float]:
    return run(*CARDODDS, *words.split(), *more, **environment)


def seconds_of(*command: object) -> float:
    return run(*command)[0]


def start_up(scratch: Path) -> Iterator[list[object]]:
    (scratch / "one_call.py").write_text(ONE_CACHED_CALL)
    imports, cached = ["-c", "import click, numpy, tabulate"], [str(scratch / "one_call.py")]
    for command, name, baseline in [
        ("seka score AhKh7d", "importing click, numpy and tabulate", imports),
        ("golf simulate", "one cached numba call", cached),
        ("seka simulate", "one cached numba call", cached),
    ]:
        timings = (
            partial(seconds_of, *CARDODDS, *command.split()),
            partial(seconds_of, sys.executable, *baseline),
        )
        if not QUICK:
            in_turn(*timings, 1)  # fills the caches
        yield [command, name, in_turn(*timings, 15)[2]]


def first_runs() -> Iterator[list[object]]:
    commands = ["golf simulate", "seka simulate", "seka equity 9hTdJs --players 2-11", "seka solve"]
    for command in ["seka odds"] if QUICK else commands:
        with folder() as cache:
            first, second = (ours(command, CARDODDS_CACHE_DIR=str(cache)) for _ in range(2))
        yield [command, *first, *second]


def growth(scratch: Path) -> Iterator[list[object]]:
    def hand_list(cards: int, rows: int) -> list[object]:
        dealer = random.Random(1)
        with open(scratch / "hands.csv", "w") as file:
            file.write("id,cards\n")
            file.writelines(
                f"{row},{' '.join(dealer.sample(DECK, cards))}\n" for row in range(rows)
            )
        return ["--file", scratch / "hands.csv"]

    def plan(cells: int) -> list[object]:
        text = 'command = "golf simulate"\nhands = "10k"\nstrategy = ["threshold:take={take}", "lookahead"]\n'
        text += "rotate = false\n"
        sweep = f"[sweep]\ntake = [1, 2, 3, 4, 5]\nplayers = [2, 6]\nseed = {list(range(cells // 10))}\n"
        (scratch / "plan.toml").write_text(text + sweep)
        return [scratch / "plan.toml"]

    def log(game: str, players: int, hands: int) -> list[object]:
        ours(f"{game} simulate --players {players} --hands {hands} --log", scratch / "played.jsonl")
        return [scratch / "played.jsonl"]

    cases: list[tuple[str, str, int, Callable[[int], list[object]]]] = [
        ("golf simulate", "hands", scaled(10**8), lambda size: ["--hands", size]),
        ("seka simulate", "hands", scaled(10**8), lambda size: ["--hands", size]),
        (
            "seka simulate",
            "logged hands",
            scaled(10**5),
            lambda size: ["--hands", size, "--log", scratch / "log.jsonl"],
        ),
        (
            f"golf simulate --hands {scaled(30_000_000)}",
            "players",
            2,
            lambda size: ["--players", size],
        ),
        ("seka score", "file rows", scaled(10**5), partial(hand_list, 3)),
        ("golf score", "file rows", scaled(10**5), partial(hand_list, 4)),
        (
            "seka simulate --players 6 --stack 500",
            "sessions",
            scaled(10**4),
            lambda size: ["--sessions", size],
        ),
        (
            "seka simulate -s aggressive --players 8",
            "hands",
            scaled(10**7),
            lambda size: ["--hands", size],
        ),
        ("seka check", "six-handed hands", scaled(10**4), partial(log, "seka", 6)),
        ("golf check", "heads-up hands", scaled(10**4), partial(log, "golf", 2)),
        ("batch", "plan cells", scaled(100), plan),
    ]

    def timed(command: str, more: list[object]) -> tuple[float, float]:
        """The quicker of two runs, since the first may compile."""
        return min(
            ours(command, "-o", scratch / "out.csv", *more) for _ in range(1 if QUICK else 2)
        )

    for command, unit, size, arguments in cases:
        small = timed(command, arguments(size))
        yield [
            command,
            f"{size:,} {unit}",
            *small,
            *(small if QUICK else timed(command, arguments(10 * size))),
        ]


if __name__ == "__main__":
    show_machine()
    with folder() as place:
        show(["warm cache", "against", "times as long"], start_up(place))
        show(["empty cache", "first run, s", "MB", "second run, s", "MB"], first_runs())
        show(["command", "size", "s", "MB", "ten times that, s", "MB"], growth(place))
