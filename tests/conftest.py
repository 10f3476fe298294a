import gc
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

# As the program does, but before NumPy loads: BLAS's threads only spin, and beside another worker they crawl.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from cardodds.cli.main import main
from cardodds.game import registry
from cardodds.runs.signals import STOP_SIGNALS
from cardodds.seka.commands.policy import _built
from helpers import HASTY_VISITS, csv_rows

pytest.register_assert_rewrite("twins")

DEADLINE = 900  # seconds for a test, and of processor time for each program that it starts
MAX_FILE_SIZE = 2**31

# A shell starts a background job with Ctrl-C ignored, and the tests of Ctrl-C need it.
signal.signal(signal.SIGINT, signal.default_int_handler)

_COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=60, derandomize=True, **_COMMON)
settings.register_profile("long", max_examples=5000, **_COMMON)
settings.load_profile("quick")


def pytest_configure(config):
    """In pyproject.toml, this filter would load NumPy before its threads are set."""
    config.addinivalue_line("filterwarnings", "error::numba.NumbaWarning")
    gc.set_threshold(
        200_000
    )  # as the program does; compiling makes many objects and little garbage


def pytest_collection_modifyitems(items):
    """One worker starts on these while the other compiles the usual kernels. Otherwise both would compile them."""
    items.sort(key=lambda item: not item.get_closest_marker("own_kernels"))


@pytest.fixture(autouse=os.name == "posix")
def no_child_outlives_its_test(monkeypatch):
    """Each program that a test starts has default signals and a deadline, and is killed with all that it started."""
    children = []

    class Child(subprocess.Popen):
        def __init__(self, *arguments, **options):
            # An ignored signal is inherited, as SIGHUP would be under nohup. One that has a handler is not.
            # Only the main thread may set a handler, and Dask starts programs from another.
            is_main = threading.current_thread() is threading.main_thread()
            ignored = [
                number
                for number in STOP_SIGNALS
                if is_main and signal.getsignal(number) == signal.SIG_IGN
            ]
            for number in ignored:
                signal.signal(number, lambda *_: None)
            try:
                super().__init__(*arguments, **options | {"start_new_session": True})
            finally:
                for number in ignored:
                    signal.signal(number, signal.SIG_IGN)
            children.append(self)
            with suppress(
                ImportError, ProcessLookupError
            ):  # Linux holds it to these even if pytest is killed
                from resource import RLIMIT_CPU, RLIMIT_FSIZE, prlimit

                prlimit(self.pid, RLIMIT_CPU, (DEADLINE, DEADLINE))
                if "preexec_fn" not in options:  # which sets a lower one
                    prlimit(self.pid, RLIMIT_FSIZE, (MAX_FILE_SIZE, MAX_FILE_SIZE))

    monkeypatch.setattr(subprocess, "Popen", Child)
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail(f"no end after {DEADLINE} seconds"))
    signal.alarm(DEADLINE)
    yield
    signal.alarm(0)
    for child in children:
        with child, suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)


@pytest.fixture
def hasty_expert(monkeypatch):
    """Seka's expert, solved in a moment. A process keeps what it has built, so none is let in or out of the test."""

    def forget():
        registry._builder.cache_clear()
        _built.cache_clear()

    monkeypatch.setattr("cardodds.seka.solver.expert.VISITS", HASTY_VISITS)
    forget()
    yield
    forget()


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.code == 0, self.err
        return csv_rows(self.out)

    @property
    def error(self):
        """The message of a clean refusal."""
        assert (self.code, self.out) == (2, ""), self
        assert self.err.startswith("Error: ") and self.err.count("\n") == 1, self.err
        return self.err


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs the program in this process, in an empty folder. A first argument is split at spaces."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("COLUMNS", raising=False)
    usual = {number: signal.getsignal(number) for number in STOP_SIGNALS}

    def call(words, *more):
        monkeypatch.setattr(sys, "argv", ["cardodds", *words.split(), *map(str, more)])
        code = 0
        try:
            main()
        except SystemExit as stop:
            code = stop.code
        return Result(code, *capsys.readouterr())

    yield call
    for number, handler in usual.items():
        signal.signal(number, handler)
