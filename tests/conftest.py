import signal
import sys
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from cardodds.cli.main import main
from cardodds.game import registry
from cardodds.runs.signals import STOPPING
from cardodds.seka.commands.policy import _built
from helpers import CHILDREN, HASTY_VISITS, csv_rows

pytest.register_assert_rewrite("twins")

# A shell starts a background job with Ctrl-C ignored, and the programs that the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

_COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=60, derandomize=True, **_COMMON)
settings.register_profile("long", max_examples=5000, **_COMMON)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def no_child_outlives_its_test():
    """An endless run left by a failed test would starve all the tests after it."""
    yield
    while CHILDREN:
        with CHILDREN.pop() as child:
            child.kill()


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
    usual = {number: signal.getsignal(number) for number in STOPPING}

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
