"""What the benchmarks share: timing, running commands and printing tables.

Machines are noisy, so two things that are compared are timed alternately, and medians are taken.
"""

import os
import platform
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from tabulate import tabulate

CARDODDS = [str(Path(sys.executable).with_name("cardodds"))]
EXAMPLES = Path(__file__).parent.parent / "docs" / "examples"
QUICK = "--quick" in sys.argv  # only shows that a script works: its figures mean nothing

_COMMON_CARDS = [rank + suit for rank in "789TJQKA" for suit in "cdhs"]  # in both games' decks


class Medians(NamedTuple):
    """The medians of two measurements, and of the first divided by the second."""

    first: float
    second: float
    ratio: float


class Cost(NamedTuple):
    """The wall-clock time and the peak memory of a command."""

    seconds: float
    megabytes: float


def scaled(count: int) -> int:
    """Return the size of a job, which `--quick` cuts to a thousandth."""
    return max(count // 1000, 10) if QUICK else count


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    """Call `work`, and return how long it took."""
    started = clock()
    work()
    return clock() - started


def in_turn(first: Callable[[], float], second: Callable[[], float], repeats: int) -> Medians:
    """Take two measurements alternately, and return their medians."""
    return medians([(first(), second()) for _ in range(1 if QUICK else repeats)])


def medians(pairs: Sequence[tuple[float, float]]) -> Medians:
    """Return the medians of pairs of measurements that were taken together."""
    firsts, seconds = zip(*pairs)
    ratios = [first / second for first, second in pairs]
    return Medians(statistics.median(firsts), statistics.median(seconds), statistics.median(ratios))


def run(*command: object, **environment: str) -> Cost:
    """Run a command with its output discarded, and return its cost. Exit if it fails."""
    words = list(map(str, command))
    started = time.perf_counter()
    child = subprocess.Popen(words, stdout=subprocess.DEVNULL, env=os.environ | environment)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return Cost(time.perf_counter() - started, peak_megabytes(usage))


def peak_megabytes(usage: Any) -> float:
    """Return the peak memory in a resource usage, which macOS gives in bytes and Linux in KiB."""
    units_per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
    return usage.ru_maxrss / units_per_megabyte


@contextmanager
def folder() -> Iterator[Path]:
    """Yield a temporary folder."""
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


def write_hand_list(path: Path, cards: int, rows: int) -> Path:
    """Write a CSV file of random hands for `score --file`, and return its path."""
    dealer = random.Random(1)
    with open(path, "w") as file:
        file.write("id,cards\n")
        for row in range(rows):
            hand = " ".join(dealer.sample(_COMMON_CARDS, cards))
            file.write(f"{row},{hand}\n")
    return path


def show(headers: Sequence[str], rows: Iterable[Sequence[object]], decimals: int = 2) -> None:
    """Print a Markdown table, as the manual shows it."""
    table = tabulate(rows, headers, "github", floatfmt=f",.{decimals}f", intfmt=",")
    print(table, end="\n\n", flush=True)


def show_machine() -> None:
    """Print the processor and the versions that the figures depend on."""
    import numba
    from llvmlite.binding import get_host_cpu_name

    processor = os.environ.get("NUMBA_CPU_NAME") or get_host_cpu_name()
    versions = f"Python {platform.python_version()}, numba {numba.__version__}"
    print(f"{os.cpu_count()} cores, {processor}, {versions}\n")
