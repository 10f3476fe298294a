"""Settings and fixtures for all the tests."""

import gc
import os
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

# The program sets this too, but here it must come before NumPy loads. BLAS's threads only spin,
# and slow down every other test worker.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from cardodds import cache
from cardodds.cli.main import main
from cardodds.game import registry
from cardodds.runs.signals import STOP_SIGNALS
from cardodds.seka.commands.policy import _built
from cardodds.seka.sheet import observing, tables, tuning
from cardodds.seka.solver import expert
from cardodds.seka.solver.library.shipped import preset_serving
from cardodds.seka.solver.recipes import first_use_subgames
from helpers import HASTY_VISITS, csv_rows

pytest.register_assert_rewrite("twins")

DEADLINE = 900  # seconds for a test, and of processor time for each program that it starts
MAX_FILE_SIZE = 2**31
MAX_QUICK_VISITS = 1_000_000
HASTY_SHEET_HANDS = 3_000

# A shell starts a background job with Ctrl-C ignored, and the tests of Ctrl-C need it.
signal.signal(signal.SIGINT, signal.default_int_handler)

_COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=60, derandomize=True, **_COMMON)
settings.register_profile("long", max_examples=5000, **_COMMON)
settings.load_profile("quick")


def pytest_configure(config):
    # In pyproject.toml, this filter would load NumPy before its threads are set.
    config.addinivalue_line("filterwarnings", "error::numba.NumbaWarning")
    # The program does the same, because compiling makes many objects and little garbage.
    gc.set_threshold(200_000)


def pytest_collection_modifyitems(items):
    """Put the tests with their own kernels first.

    One worker then starts on those while another compiles the shared kernels. Otherwise both
    would compile the shared ones.
    """
    items.sort(key=lambda item: not item.get_closest_marker("own_kernels"))


@contextmanager
def _no_ignored_stop_signals():
    """Handle the stop signals that are ignored, as SIGHUP is under nohup, for the time being.

    A child process inherits an ignored signal, but gets the default for one that has a handler.
    Only the main thread may set a handler, and Dask starts programs from another.
    """
    ignored = []
    if threading.current_thread() is threading.main_thread():
        ignored = [number for number in STOP_SIGNALS if signal.getsignal(number) == signal.SIG_IGN]
    for number in ignored:
        signal.signal(number, lambda *_: None)
    try:
        yield
    finally:
        for number in ignored:
            signal.signal(number, signal.SIG_IGN)


def _limit_resources(pid, limits_file_size):
    """On Linux, set limits that hold for a process even if pytest is killed."""
    with suppress(ImportError, ProcessLookupError):
        from resource import RLIMIT_CPU, RLIMIT_FSIZE, prlimit

        prlimit(pid, RLIMIT_CPU, (DEADLINE, DEADLINE))
        if limits_file_size:
            prlimit(pid, RLIMIT_FSIZE, (MAX_FILE_SIZE, MAX_FILE_SIZE))


@pytest.fixture(autouse=os.name == "posix")
def no_child_outlives_its_test(monkeypatch):
    """Give each program that a test starts default signals and a deadline.

    When the test ends, each is killed along with any processes that it has started.
    """
    children = []

    class Child(subprocess.Popen):
        def __init__(self, *arguments, **options):
            with _no_ignored_stop_signals():
                super().__init__(*arguments, **options | {"start_new_session": True})
            children.append(self)
            # A test that passes `preexec_fn` does so to set a lower limit on files.
            _limit_resources(self.pid, limits_file_size="preexec_fn" not in options)

    monkeypatch.setattr(subprocess, "Popen", Child)
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail(f"no end after {DEADLINE} seconds"))
    signal.alarm(DEADLINE)
    yield
    signal.alarm(0)
    for child in children:
        with child, suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)


@pytest.fixture(autouse=True)
def no_quick_test_solves_expert_in_full(request, monkeypatch):
    """Such a solve would hide in the cache, and slow down only a fresh checkout."""
    if request.node.get_closest_marker("slow"):
        return

    def checked_subgames(rules, table_sizes, visits):
        assert visits <= MAX_QUICK_VISITS, "use a preset's rules, or the fixture hasty_expert"
        return first_use_subgames(rules, table_sizes, visits)

    monkeypatch.setattr(expert, "first_use_subgames", checked_subgames)


@pytest.fixture(autouse=True)
def hasty_sheet(request, monkeypatch):
    """Make the cheat sheet of each `seka solve` from few hands, unless a test has `whole_sheet`."""
    if "whole_sheet" not in request.fixturenames:
        monkeypatch.setattr(observing, "OBSERVED_HANDS", HASTY_SHEET_HANDS)
        monkeypatch.setattr(tuning, "TUNING_HANDS", HASTY_SHEET_HANDS // 10)
        monkeypatch.setattr(tables, "MEASURED_HANDS", HASTY_SHEET_HANDS)


@pytest.fixture
def whole_sheet():
    """Let `seka solve` spend on its cheat sheet what it does for users."""


@pytest.fixture
def nothing_built():
    """Make the process forget the strategies that it has built, before the test and after it."""

    def forget():
        registry._builder.cache_clear()
        _built.cache_clear()
        preset_serving.cache_clear()

    forget()
    yield
    forget()


@pytest.fixture
def hasty_expert(nothing_built, monkeypatch):
    """Make Seka's expert quick to solve, at a table that no shipped solution serves."""
    monkeypatch.setattr(expert, "VISITS", HASTY_VISITS)


@pytest.fixture
def cached_solutions(nothing_built, monkeypatch, tmp_path_factory):
    """Return an empty folder that is this test's own cache of solutions."""
    folder = tmp_path_factory.mktemp("solutions")
    monkeypatch.setattr(cache, "solution_path", folder.joinpath)
    return folder


class Result(NamedTuple):
    """The exit code, standard output and standard error of a command."""

    code: int
    out: str
    err: str

    @property
    def rows(self):
        """The CSV rows of a command that must have succeeded."""
        assert self.code == 0, self.err
        return csv_rows(self.out)

    @property
    def error(self):
        """The one-line message of a command that must have been refused."""
        assert (self.code, self.out) == (2, ""), self
        assert self.err.startswith("Error: ") and self.err.count("\n") == 1, self.err
        return self.err


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Yield a function that runs the program in this process, in an empty folder.

    Its first argument is split at spaces, and any others are passed whole.
    """
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("COLUMNS", raising=False)
    handlers = {number: signal.getsignal(number) for number in STOP_SIGNALS}

    def call(words, *more):
        monkeypatch.setattr(sys, "argv", ["cardodds", *words.split(), *map(str, more)])
        code = 0
        try:
            main()
        except SystemExit as stop:
            code = stop.code
        return Result(code, *capsys.readouterr())

    yield call
    for number, handler in handlers.items():
        signal.signal(number, handler)
