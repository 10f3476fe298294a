"""What the benchmarks share. Machines are noisy, so things compared are timed in turn, and medians taken."""

import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tabulate import tabulate

CARDODDS = [str(Path(sys.executable).with_name("cardodds"))]
EXAMPLES = Path(__file__).parent.parent / "docs" / "examples"
QUICK = "--quick" in sys.argv  # only shows that a script works: its figures mean nothing


def scaled(count: int) -> int:
    return max(count // 1000, 10) if QUICK else count


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    started = clock()
    work()
    return clock() - started


def in_turn(
    one: Callable[[], float], other: Callable[[], float], repeats: int
) -> tuple[float, float, float]:
    return medians([(one(), other()) for _ in range(1 if QUICK else repeats)])


def medians(pairs: Sequence[tuple[float, float]]) -> tuple[float, float, float]:
    """The median of each measurement, and of the first over the second."""
    first, second = (statistics.median(column) for column in zip(*pairs))
    return first, second, statistics.median(a / b for a, b in pairs)


def run(*command: object, **environment: str) -> tuple[float, float]:
    """The seconds and the peak megabytes of a command."""
    started = time.perf_counter()
    child = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, env=os.environ | environment
    )
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - started, usage.ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


@contextmanager
def folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


def show(headers: Sequence[str], rows: Iterable[Sequence[object]], decimals: int = 2) -> None:
    print(
        tabulate(rows, headers, "github", floatfmt=f",.{decimals}f", intfmt=","),
        end="\n\n",
        flush=True,
    )


def show_machine() -> None:
    import numba
    from llvmlite.binding import get_host_cpu_name

    target = os.environ.get("NUMBA_CPU_NAME") or get_host_cpu_name()
    print(
        f"{os.cpu_count()} cores, {target}, Python {platform.python_version()}, numba {numba.__version__}\n"
    )
