"""An interrupted run keeps its results, and never replaces a finished file."""

import os
import signal
import sys
from itertools import count
from pathlib import Path

import pytest

from helpers import csv_rows, read_log

SOLVE = "seka solve --max-bet 20 --rounds 1 --sizes min,max"


@pytest.fixture(autouse=True)
def exit_without_leaving(monkeypatch):
    monkeypatch.setattr("os._exit", sys.exit)
    monkeypatch.setattr("cardodds.cli.main._last_signal", signal.SIGINT)


@pytest.fixture
def ctrl_c_past(monkeypatch):
    """Interrupt the `cli` fixture once its progress has passed a share so many times."""

    def arm(limit, times=1):
        passes = count(1)

        def progress(status, share):
            if share > limit and next(passes) >= times:
                raise KeyboardInterrupt

        monkeypatch.setattr("cardodds.cli.progress.Status.progress", progress)

    return arm


def write_finished(*names):
    for name in names:
        Path(name).write_text("finished")


def are_untouched(*names):
    return all(Path(name).read_text() == "finished" for name in names)


def complete_column(name):
    return [row["complete"] for row in csv_rows(Path(name).read_text())]


@pytest.mark.parametrize("game", ["golf", "seka"])
def test_results_log_and_chart_go_beside_the_finished_ones(cli, ctrl_c_past, game):
    write_finished("out.csv", "log.jsonl", "chart.svg")
    ctrl_c_past(0)
    result = cli(f"{game} simulate --hands 1B -o out.csv --log log.jsonl --plot chart.svg")
    assert result.code == 130
    assert are_untouched("out.csv", "log.jsonl", "chart.svg")
    assert complete_column("out.partial.csv") == ["false", "false"]
    hands = int(csv_rows(Path("out.partial.csv").read_text())[0]["hands"])
    assert len(read_log("log.partial.jsonl")) == hands
    assert "Partial results" in Path("chart.partial.svg").read_text(encoding="utf-8")
    for name in ("out.partial.csv", "log.partial.jsonl", "chart.partial.svg"):
        assert name in result.err


def test_so_do_results_with_no_complete_column(cli, ctrl_c_past):
    Path("plan.toml").write_text('command = "golf odds"\nby = "kind"\n[sweep]\ndecks = [1, 2]')
    write_finished("old.csv")
    ctrl_c_past(0.4, times=2)  # the first time is while the plan is checked
    assert cli("batch plan.toml -o old.csv").code == 130
    assert len(csv_rows(Path("old.partial.csv").read_text())) == 5
    assert are_untouched("old.csv")


def test_streamed_results_say_so_in_their_last_row(cli, ctrl_c_past):
    Path("hands.txt").write_text("AhKh7d\n" * 10)
    write_finished("out.csv")
    ctrl_c_past(0.15)
    assert cli("seka equity --file hands.txt -o out.csv").code == 130
    assert complete_column("out.partial.csv") == ["true", "true", "true", "false"]
    assert are_untouched("out.csv")


def test_a_partial_name_may_not_be_another_of_the_commands_files(cli):
    Path("out.partial.csv").write_text("AhKh7d\n")
    message = cli("seka equity --file out.partial.csv -o out.csv").error
    assert "both the input and the partial output" in message


def test_an_interrupted_solve_says_so_and_saves_no_strategy(cli, ctrl_c_past):
    ctrl_c_past(0)
    assert cli("seka solve --save a.json --max-bet 20 -o out.csv").code == 130
    assert os.listdir() == ["out.partial.csv"]
    assert complete_column("out.partial.csv") == ["false"]


@pytest.mark.parametrize("flag", ["--save a.json", "--plot a.svg"])
def test_ctrl_c_waits_for_the_files_of_a_finished_run(cli, monkeypatch, flag):
    command = f"{SOLVE} {flag} -o out.csv"
    assert cli(command).code == 0
    expected = {path: path.read_bytes() for path in Path().iterdir()}
    for path in expected:
        path.unlink()
    monkeypatch.setattr("os.fsync", lambda descriptor: signal.raise_signal(signal.SIGINT))
    assert cli(command).code == 130
    assert {path: path.read_bytes() for path in Path().iterdir()} == expected
