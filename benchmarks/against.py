"""This tree's speed against an earlier commit's, timed in turn on one thread, in processor seconds.

python benchmarks/against.py COMMIT                     every row; a few minutes
python benchmarks/against.py COMMIT golf "first run"    only rows whose names hold one of those texts

Both sides use your cache, so each solves `expert` only the first time, which takes some minutes more.
"""

import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from measuring import QUICK, folder, medians, run, scaled, show, show_machine

ROOT = Path(__file__).parent.parent
SECONDS_A_ROW = 5  # a row is repeated while this lasts
MAX_REPEATS = 15
DECK = [rank + suit for rank in "789TJQKA" for suit in "cdhs"]
TIMER = """
import sys, time
from cardodds import golf
from cardodds import seka
for line in sys.stdin:
    started = time.process_time()
    eval(line)
    print(time.process_time() - started, flush=True)
"""


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Build:
    """A copy of the program and a process that has it loaded."""

    def __init__(self, source: Path, home: Path, stack: ExitStack) -> None:
        shutil.copytree(source / "core", home / "cardodds")
        shutil.copytree(source / "cli", home / "cardodds" / "cli")
        self._home = home
        self._env = {"PYTHONPATH": str(home), "OPENBLAS_NUM_THREADS": "1"}
        # Every module gets its bytecode, as it has after `pip install`.
        self._env |= {
            "PYTHONPYCACHEPREFIX": str(home.parent / "bytecode"),
            "PYTHONDONTWRITEBYTECODE": "",
        }
        run(sys.executable, "-m", "compileall", "-q", home, **self._env)
        command, pipe = [sys.executable, "-c", TIMER], subprocess.PIPE
        self._timer = stack.enter_context(
            subprocess.Popen(
                command, stdin=pipe, stdout=pipe, text=True, env=os.environ | self._env
            )
        )

    def call(self, expression: str) -> float:
        assert self._timer.stdin and self._timer.stdout
        print(expression, file=self._timer.stdin, flush=True)
        return float(self._timer.stdout.readline() or sys.exit(f"failed: {expression}"))

    def command(self, words: str, *more: object, **env: str) -> float:
        """With start-up."""
        before = _children_seconds()
        run(sys.executable, "-m", "cardodds.cli", *words.split(), *more, **self._env | env)
        return _children_seconds() - before

    def first_run(self, words: str) -> float:
        return self.command(words, CARDODDS_CACHE_DIR=tempfile.mkdtemp(dir=self._home))


Timing = Callable[[Build], float]
Case = tuple[Timing, Timing | None]  # what is timed, and what warms it up


def playing(call: str, count: int) -> Case:
    def timing(count: int, threads: int | None) -> Timing:
        return lambda build: build.call(f"{call}={scaled(count)}, seed=1, threads={threads})")

    return timing(count, 1), timing(count // 100, None)


def command(words: str, warm_up: str | None = None) -> Case:
    return (lambda build: build.command(words)), lambda build: build.command(warm_up or words)


def first_run(game: str) -> Case:
    """The warm-up compiles one small kernel, so that numba's own bytecode is written."""
    small = "__import__('numba').njit(lambda: 1)()"
    return (
        lambda build: build.first_run(f"{game} simulate --threads 1")
    ), lambda build: build.call(small)


def scoring(game: str, cards: int, scratch: Path) -> Case:
    @cache
    def hands() -> Path:
        dealer, path = random.Random(1), scratch / f"{game}.csv"
        rows = (f"{row},{' '.join(dealer.sample(DECK, cards))}\n" for row in range(scaled(10**6)))
        path.write_text("id,cards\n" + "".join(rows))
        return path

    return (
        lambda build: build.command(f"{game} score --file", hands(), "-o", scratch / "out.csv")
    ), None


def cases(scratch: Path) -> dict[str, Case]:
    def table(game: str, strategies: object, players: int, millions: int, **more: object) -> Case:
        options = {"players": players, "rotate": False, **more}  # the default differs by release
        return playing(f"{game}.simulate({strategies!r}, **{options}, hands", millions * 10**6)

    mixed, exact = (
        ["random", "aggressive", "caller", "odds"],
        "seka equity 9hTdJs --method exact --threads 1 --players",
    )
    return {
        "first run, golf": first_run("golf"),
        "first run, seka": first_run("seka"),
        "golf, lookahead, 2 players": table("golf", "lookahead", 2, 30),
        "golf, lookahead, 6 players": table("golf", "lookahead", 6, 10),
        "seka, threshold, 2 players": table("seka", "threshold", 2, 100),
        "seka, threshold, 6 players": table("seka", "threshold", 6, 30),
        "seka, odds, 6 players": table("seka", "odds", 6, 30),
        "seka, aggressive, 2 players": table("seka", "aggressive", 2, 50),
        "seka, aggressive, 6 players": table("seka", "aggressive", 6, 20),
        "seka, equilibrium": table("seka", "equilibrium", 2, 30),
        "seka, random, 2 players": table("seka", "random", 2, 3),
        "seka, random, 11 players": table("seka", "random", 11, 1),
        "seka, aggressive, 11 players": table("seka", "aggressive", 11, 2),
        "seka, odds, 11 players": table("seka", "odds", 11, 10),
        "seka, mixed, svara, 6 players": table("seka", mixed, 6, 1, rules="svara"),
        "seka, odds, bulgarian, 6 players": table("seka", "odds", 6, 20, rules="bulgarian"),
        "seka, aggressive, russian, 500 chips": table(
            "seka", "aggressive", 6, 20, rules="russian", stack=500
        ),
        "seka, odds, sessions of 500 chips": playing(
            "seka.simulate('odds', players=6, stack=500, sessions", 10**5
        ),
        "seka, expert, 6 players": table("seka", "odds" if QUICK else "expert", 6, 20),
        "sampled equity, 6 players": playing(
            "seka.equity('AhKh7d', players=6, method='sample', samples", 10**8
        ),
        "exact equity, 2 to 11 players": command(f"{exact} 2-11"),
        "exact equity, 3 players": command(f"{exact} 3"),
        "heads-up solve": command("seka solve --threads 1", "seka solve --max-bet 10"),
        "score --file, golf": scoring("golf", 4, scratch),
        "score --file, seka": scoring("seka", 3, scratch),
        "a million hands, golf": command("golf simulate --threads 1"),
        "a million hands, seka": command("seka simulate --threads 1"),
        "a million hands, seka, 6 players": command("seka simulate --players 6 --threads 1"),
        "a million hands, seka, random": command("seka simulate -s random --threads 1"),
        "start-up": command("seka score AhKh7d"),
    }


def measure(case: Case, then: Build, now: Build) -> tuple[float, float, float]:
    timing, warm_up = case
    if warm_up:
        warm_up(then), warm_up(now)
    pairs, spent = [], 0.0
    while not pairs or (spent < SECONDS_A_ROW and len(pairs) < MAX_REPEATS and not QUICK):
        pairs.append((timing(then), timing(now)))
        spent += sum(pairs[-1])
    return medians(pairs)


def main(commit: str, *wanted: str) -> None:
    with folder() as scratch, ExitStack() as stack:
        if not (
            chosen := {
                n: case for n, case in cases(scratch).items() if any(w in n for w in wanted or [""])
            }
        ):
            sys.exit(f"no row has such a name; they are: {'; '.join(cases(scratch))}")
        if subprocess.call(
            ["git", "-C", ROOT, "archive", "-o", scratch / "then.zip", commit, "core", "cli"]
        ):
            sys.exit(f"cannot get commit {commit}")
        shutil.unpack_archive(scratch / "then.zip", scratch / "source")
        then, now = (
            Build(scratch / "source", scratch / "then", stack),
            Build(ROOT, scratch / "now", stack),
        )
        show_machine()
        rows = [[name, *measure(case, then, now)] for name, case in chosen.items()]
        show(["one thread", f"{commit}, s", "this tree, s", "times as fast"], rows)


if __name__ == "__main__":
    arguments = [each for each in sys.argv[1:] if each != "--quick"]
    main(*arguments) if arguments else sys.exit(__doc__)
