"""This tree's speed against an earlier commit's, timed in turn on one thread, in processor seconds.

python benchmarks/against.py COMMIT                     every row; a quarter of an hour
python benchmarks/against.py COMMIT golf "first run"    only the rows that these names select

A row's whole name selects that row alone, and any other text selects the rows that contain it.
Rows run in the order given, so naming one twice times it twice.

First runs alone use every core, and are timed by the wall clock.

Both sides use your cache, so a release that has to solve `expert` does so only the first time,
which takes some minutes more. Options whose defaults differ between releases are given explicitly,
so that both sides do the same work.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import NamedTuple

from measuring import (
    QUICK,
    Medians,
    folder,
    medians,
    run,
    scaled,
    show,
    show_machine,
    write_hand_list,
)

from cardodds.cache import solution_path

ROOT = Path(__file__).parent.parent
PROGRAM = [sys.executable, "-m", "cardodds.cli"]
SECONDS_PER_ROW = 8  # a row is repeated until it has used this much
MIN_REPEATS = 3
MAX_REPEATS = 25

# This program evaluates each line of its input, and prints the processor seconds that it took.
TIMER = """
import sys, time
from cardodds import golf
from cardodds import seka
for line in sys.stdin:
    started = time.process_time()
    eval(line)
    print(time.process_time() - started, flush=True)
"""


class Build:
    """A copy of the program in the folder `home`, and a process that has it loaded."""

    def __init__(self, source: Path, home: Path, stack: ExitStack) -> None:
        shutil.copytree(source / "core", home / "cardodds")
        shutil.copytree(source / "cli", home / "cardodds" / "cli")
        self.has_parquet = any(source.glob("core/**/parquet*.py"))
        self._home = home
        self._environment = {
            "PYTHONPATH": str(home),
            "OPENBLAS_NUM_THREADS": "1",
            # Every module gets its bytecode, as it has after `pip install`.
            "PYTHONPYCACHEPREFIX": str(home.parent / "bytecode"),
            "PYTHONDONTWRITEBYTECODE": "",
        }
        run(sys.executable, "-m", "compileall", "-q", home, **self._environment)
        timer = subprocess.Popen(
            [sys.executable, "-c", TIMER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | self._environment,
        )
        self._timer = stack.enter_context(timer)

    def time_call(self, expression: str) -> float:
        """Return the seconds of a Python expression in the loaded process."""
        assert self._timer.stdin and self._timer.stdout
        print(expression, file=self._timer.stdin, flush=True)
        answer = self._timer.stdout.readline()
        if not answer:
            sys.exit(f"failed: {expression}")
        return float(answer)

    def time_command(self, words: str, *more: object) -> float:
        """Return the seconds of a command in a new process, start-up included."""
        before = _children_seconds()
        run(*PROGRAM, *words.split(), *more, **self._environment)
        return _children_seconds() - before

    def time_first_run(self, words: str, keeps_solutions: bool) -> float:
        """Return the wall-clock seconds of a command on all cores, with an empty cache."""
        empty = Path(tempfile.mkdtemp(dir=self._home))
        if keeps_solutions:
            solution = solution_path("any")
            assert solution, "the cache cannot be written"
            (empty / "solutions").symlink_to(solution.parent)
        environment = self._environment | {"CARDODDS_CACHE_DIR": str(empty)}
        return run(*PROGRAM, *words.split(), **environment).seconds


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Case(NamedTuple):
    """One row: the work that is timed, and any that is done once beforehand."""

    timed: Callable[[Build], float]
    warm_up: Callable[[Build], float] | None = None


def library_call(function: str, first: object, size: str, count: int, **options: object) -> Case:
    """Return a case that calls a function with the keyword `size`, such as hands, at `count`."""

    def expression(count: int, threads: int | None) -> str:
        keywords = options | {size: scaled(count), "seed": 1, "threads": threads}
        return f"{function}({first!r}, **{keywords})"

    return Case(
        timed=lambda build: build.time_call(expression(count, 1)),
        warm_up=lambda build: build.time_call(expression(count // 100, None)),
    )


def table(game: str, strategies: object, players: int, millions: int, **options: object) -> Case:
    """Return a case that simulates so many million hands, with every player keeping their seat."""
    options |= {"players": players, "rotate": False}
    return library_call(f"{game}.simulate", strategies, "hands", millions * 10**6, **options)


def command(words: str, warm_up: str | None = None) -> Case:
    """Return a case that runs a command. By default the same command warms the cache."""
    return Case(
        timed=lambda build: build.time_command(words),
        warm_up=lambda build: build.time_command(warm_up or words),
    )


def first_run(words: str, keeps_solutions: bool = False) -> Case:
    """Return a case that runs a command with no compiled code in its cache.

    The warm-up writes the bytecode of the libraries, and any solution that the command needs.
    """
    return Case(
        timed=lambda build: build.time_first_run(words, keeps_solutions),
        warm_up=lambda build: build.time_command(words),
    )


def scoring(game: str, cards: int, scratch: Path) -> Case:
    """Return a case that scores a file of a million hands, which is written on first use."""

    @cache
    def hands() -> Path:
        return write_hand_list(scratch / f"{game}.csv", cards, scaled(10**6))

    output = scratch / "out.csv"
    return Case(lambda build: build.time_command(f"{game} score --file", hands(), "-o", output))


def logging_case(
    game: str, extension: str, size: str, count: int, scratch: Path, **options: object
) -> Case:
    """Return a case that logs every hand. A commit with no Parquet log writes CSV in its place."""

    def case_for(build: Build) -> Case:
        is_lacking = extension == "parquet" and not build.has_parquet
        log = str(scratch / f"log.{'csv' if is_lacking else extension}")
        return library_call(f"{game}.simulate", (), size, count, log=log, **options)

    def warm_up(build: Build) -> float:
        return case_for(build).warm_up(build)

    return Case(lambda build: case_for(build).timed(build), warm_up)


def logging_cases(scratch: Path) -> dict[str, Case]:
    """Return the cases for each kind of log, by the name of their row."""
    runs = {
        "golf, 2 players": ("golf", "hands", 200_000, {}),
        "seka, 2 players": ("seka", "hands", 200_000, {}),
        "seka, sessions": ("seka", "sessions", 1000, {"players": 6, "stack": 500}),
    }
    forms = {
        "CSV log": "csv",
        "Parquet log": "parquet",
        "JSON log": "jsonl",
    }
    return {
        f"{title}, {name}": logging_case(game, form, size, count, scratch, **options)
        for title, form in forms.items()
        for name, (game, size, count, options) in runs.items()
    }


def all_cases(scratch: Path) -> dict[str, Case]:
    """Return every case, by the name of its row."""
    mixed = ["random", "aggressive", "caller", "odds"]
    equilibrium = "equilibrium:sizes=min+max,exploitability=0.01"
    exact_equity = "seka equity 9hTdJs --method exact --threads 1"
    opponents = "--opponent A --opponent 5 --opponent K,3"
    advice = f"golf advise --goal match --up 7 --known 9,2 --top 4 {opponents}"
    solve = "seka solve --sizes min,max --exploitability 0.01"
    return {
        "first run, golf": first_run("golf simulate"),
        "first run, seka": first_run("seka simulate"),
        "first run, seka, sessions": first_run(
            "seka simulate --players 6 --stack 500 --sessions 10k"
        ),
        "first run, golf, winner": first_run("golf simulate -s winner -s lookahead --players 4"),
        "first run, golf, advice for a match": first_run(f"{advice} --totals 20,14,31,25"),
        "first run, seka, advice": first_run(
            "seka advise 31 --rules russian --players 6 --stack 500 --sizes any",
            keeps_solutions=True,
        ),
        "golf, lookahead, 2 players": table("golf", "lookahead", 2, 30),
        "golf, lookahead, 6 players": table("golf", "lookahead", 6, 10),
        "golf, winner against lookahead": table("golf", ["winner", "lookahead"], 4, 1),
        "golf, advice for a match": command(f"{advice} --totals 20,14,31,25 --seed 1 --threads 1"),
        "seka, threshold, 2 players": table("seka", "threshold", 2, 100),
        "seka, threshold, 6 players": table("seka", "threshold", 6, 30),
        "seka, odds, 6 players": table("seka", "odds", 6, 30),
        "seka, aggressive, 2 players": table("seka", "aggressive", 2, 50),
        "seka, aggressive, 6 players": table("seka", "aggressive", 6, 20),
        "seka, equilibrium": table("seka", equilibrium, 2, 30),
        "seka, random, 2 players": table("seka", "random", 2, 3),
        "seka, random, 11 players": table("seka", "random", 11, 1),
        "seka, aggressive, 11 players": table("seka", "aggressive", 11, 2),
        "seka, odds, 11 players": table("seka", "odds", 11, 10),
        "seka, mixed, svara, 6 players": table("seka", mixed, 6, 1, rules="svara"),
        "seka, odds, bulgarian, 6 players": table("seka", "odds", 6, 20, rules="bulgarian"),
        "seka, aggressive, russian, 500 chips": table(
            "seka", "aggressive", 6, 20, rules="russian", stack=500
        ),
        "seka, odds, sessions of 500 chips": library_call(
            "seka.simulate", "odds", "sessions", 10**5, players=6, stack=500
        ),
        "seka, expert, 6 players": table("seka", "odds" if QUICK else "expert", 6, 20),
        "sampled equity, 6 players": library_call(
            "seka.equity", "AhKh7d", "samples", 10**8, players=6, method="sample"
        ),
        "exact equity, 2 to 11 players": command(f"{exact_equity} --players 2-11"),
        "exact equity, 3 players": command(f"{exact_equity} --players 3"),
        "heads-up solve": command(f"{solve} --threads 1", warm_up=f"{solve} --max-bet 10"),
        **logging_cases(scratch),
        "score --file, golf": scoring("golf", 4, scratch),
        "score --file, seka": scoring("seka", 3, scratch),
        "a million hands, golf": command("golf simulate --threads 1"),
        "a million hands, seka": command("seka simulate --threads 1"),
        "a million hands, seka, 6 players": command("seka simulate --players 6 --threads 1"),
        "a million hands, seka, random": command("seka simulate -s random --threads 1"),
        "start-up": command("seka score AhKh7d"),
    }


def select_rows(names: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """Return the names of the rows to time. Exit if one of the wanted texts selects none."""
    if not wanted:
        return list(names)
    selected = []
    for text in wanted:
        matches = [text] if text in names else [name for name in names if text in name]
        if not matches:
            sys.exit(f"no row's name contains {text!r}; the rows are: {'; '.join(names)}")
        selected += matches
    return selected


def measure(case: Case, earlier: Build, current: Build) -> Medians:
    """Time a case on both builds alternately, and return the medians."""
    if case.warm_up:
        case.warm_up(earlier)
        case.warm_up(current)
    pairs = []
    for _ in range(1 if QUICK else MAX_REPEATS):
        pairs.append((case.timed(earlier), case.timed(current)))
        if len(pairs) >= MIN_REPEATS and sum(map(sum, pairs)) >= SECONDS_PER_ROW:
            break
    return medians(pairs)


def export_commit(commit: str, scratch: Path) -> Path:
    """Unpack a commit's source under `scratch`, and return its folder."""
    archive = scratch / "source.zip"
    if subprocess.call(["git", "-C", ROOT, "archive", "-o", archive, commit, "core", "cli"]):
        sys.exit(f"cannot get commit {commit}")
    shutil.unpack_archive(archive, scratch / "source")
    return scratch / "source"


def main() -> None:
    """Print the table for the commit and the rows on the command line."""
    arguments = [argument for argument in sys.argv[1:] if argument != "--quick"]
    if not arguments:
        sys.exit(__doc__)
    commit, *wanted = arguments
    with folder() as scratch, ExitStack() as stack:
        cases = all_cases(scratch)
        names = select_rows(list(cases), wanted)
        earlier = Build(export_commit(commit, scratch), scratch / "earlier", stack)
        current = Build(ROOT, scratch / "current", stack)
        show_machine()
        rows = [[name, *measure(cases[name], earlier, current)] for name in names]
        show(["work", f"{commit}, s", "this tree, s", "times as fast"], rows)


if __name__ == "__main__":
    main()
