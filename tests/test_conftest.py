"""The tests' own fixtures."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX system")


@posix_only
def test_a_tests_child_has_default_signals_even_under_nohup():
    usual = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        assert subprocess.run(["sh", "-c", "kill -HUP $$"]).returncode == -signal.SIGHUP
        with ThreadPoolExecutor() as threads:
            assert threads.submit(subprocess.call, ["true"]).result() == 0
    finally:
        assert signal.signal(signal.SIGHUP, usual) == signal.SIG_IGN
