"""What a terminal shows during a run: the progress bar, and messages about compiling."""

import os
import signal
import sys
from types import SimpleNamespace

import pytest

from cardodds.cli import delivery, progress
from cardodds.engine.numba_ext.kernel_cache import COMPILING
from cardodds.runs.run import Run
from helpers import csv_rows, run, start

pty = pytest.importorskip("pty", reason="needs a POSIX system")
SMALL_KERNEL = [
    "seka",
    "equity",
    "AhKh7d",
    "--method",
    "sample",
    "--samples",
    "999",
    "--seed",
    "1",
    "--format",
    "csv",
]


def on_a_terminal(*arguments, env=None, cue=None, action=None):
    """The exit code, stdout, and what a terminal on stderr showed.

    `action(child)` runs when `cue` first shows.
    """
    ours, theirs = pty.openpty()
    child, shown = start(*arguments, stderr=theirs, env=env), b""
    os.close(theirs)
    try:
        while text := os.read(ours, 1000):
            shown += text
            if cue and cue in shown:
                cue = None
                action(child)
    except OSError:
        pass  # how Linux says that the other end has closed
    os.close(ours)
    out = child.communicate()[0]
    return child.returncode, out, shown.decode()


def test_progress_shows_on_a_terminal_and_ctrl_c_reports_the_hands_so_far():
    command = ["golf", "simulate", "--seed", "1", "--format", "csv", "--hands"]
    code, out, shown = on_a_terminal(
        *command, "1e15", cue=b" left", action=lambda child: child.send_signal(signal.SIGINT)
    )
    assert code == -signal.SIGINT
    assert "Interrupted" in shown
    partial = csv_rows(out)
    whole = run(*command, partial[0]["hands"])
    assert partial == [row | {"complete": "false"} for row in csv_rows(whole.stdout)]
    assert whole.stderr == ""


def test_erasing_the_bar_erases_the_echo_of_ctrl_c(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    status = progress.Status()
    status.progress(0.5)
    status.clear()
    _, bar, blank, _ = capsys.readouterr().err.split("\r")
    assert blank == " " * len(bar + "^C")


def test_a_first_runs_time_includes_compiling_before_the_first_hand(cli, monkeypatch):
    clock = iter([100.0, 135.0])
    monkeypatch.setattr(delivery, "time", SimpleNamespace(perf_counter=lambda: next(clock)))
    monkeypatch.setattr(Run, "compile", lambda *_: COMPILING.info("Compiling"))
    words = cli("seka simulate --hands 10").out.split()
    assert " ".join(words).endswith("10 hands in 35.00 s (with compiling).")


@pytest.mark.slow
@pytest.mark.own_kernels
def test_two_first_runs_at_once_compile_for_the_third(tmp_path):
    env, rivals = {"CARDODDS_CACHE_DIR": str(tmp_path)}, []
    table = [*SMALL_KERNEL, "--format", "table"]
    code, first, shown = on_a_terminal(
        *table,
        env=env,
        cue=b"Compiling",
        action=lambda _: rivals.append(start(*SMALL_KERNEL, env=env)),
    )
    out, err = rivals[0].communicate()
    assert (code, shown.count("Compiling"), err) == (0, 1, "")
    assert first.endswith("compiling).\n")
    code, _, shown = on_a_terminal(*SMALL_KERNEL, "--rules", "svara", "--players", "5", env=env)
    assert code == 0
    assert "Compiling" not in shown
    code, again, shown = on_a_terminal(*SMALL_KERNEL, env=env)
    assert (code, again) == (0, out)
    assert "Compiling" not in shown
    assert not any("golf" in str(path) for path in tmp_path.rglob("*.bin"))
    later = run(*table, env=env).stdout
    assert later.endswith("second).\n")
    assert later.splitlines()[:4] == first.splitlines()[:4]


@pytest.mark.slow
@pytest.mark.own_kernels
def test_it_runs_where_nothing_can_be_written(tmp_path):
    (tmp_path / "file").touch()  # even root cannot make a folder inside a file
    env = dict.fromkeys(
        ["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR", "CARDODDS_CACHE_DIR"], str(tmp_path / "file")
    )
    code, out, shown = on_a_terminal(*SMALL_KERNEL, env=env)
    assert (code, out) == (0, run(*SMALL_KERNEL).stdout)
    assert "CARDODDS_CACHE_DIR" in shown
