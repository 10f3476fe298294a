"""The program as a whole: its errors, its help, its start-up and its exit."""

import os
import re
import signal
import sys
from unittest.mock import Mock

import click
import pytest

import cardodds
from cardodds import golf, seka
from cardodds.cli.main import cardodds as program
from helpers import csv_rows, run, start, wait_until

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX system")
SCORE = ["golf", "score", "66KA", "--format", "csv"]
SCORED = "cards,score,kind\n6 6 K A,1,pair\n"
ENDLESS = ["seka", "simulate", "--hands", "1e12", "--threads", "1"]


def logging_run(folder, *more, **options):
    child = start(*ENDLESS, "--log", "h.jsonl", *more, cwd=folder, **options)
    wait_until(
        lambda: any(path.stat().st_size for path in folder.glob("h.jsonl.*.tmp") if path.exists())
    )
    return child


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("golf simulate --hands 0", "'0'"),
        ("golf simulate --hands 5 --matches 5", "--matches"),
        ("golf simulate --players 29", "2 to 28"),
        ("golf simulate -s flip -s flip -s flip --players 2", "3 strategies"),
        ("golf simulate -s lookahed", "Did you mean lookahead"),
        ("golf simulate -s flip,chart", "-s A -s B"),
        ("golf simulate -s threshold:tak=4", "Did you mean take"),
        ("golf simulate -s threshold:take", "key=value"),
        ("golf simulate --seed -1", "seed"),
        ("golf simulate --threads 0", "threads"),
        ("golf simulate --precision 0", "precision"),
        ("golf simulate --log hands.txt", ".jsonl"),
        ("golf simulate --log a.csv -o a.csv", "both"),
        ("golf simulate --log a.csv --checkpoint a.json", "--checkpoint"),
        ("golf simulate --hands 1e15 -o missing/out.csv", "does not exist"),
        ("golf simulate --hands 1e15 -o out.xlsx", "--format"),
        ("golf simulate --hands 1e15 --plot out.gif", ".png"),
        ("golf simulate --hnads 4", "--hands"),
        ("golf compare flip", "from 2"),
        ("golf compare flip chart --players 3", "--field"),
        ("golf score 6 6 K", "is 3"),
        ("seka simulate --players 11 --rules svara", "2 to 10"),
        ("seka simulate --rules svarra", "Did you mean svara"),
        ("seka simulate --rules missing.toml", "missing.toml"),
        ("seka simulate --ante 200", "max_bet"),
        ("seka equity AhKh7d --dead Kh", "Kh appears twice"),
        ("seka equity AhKh7d --players 6-2", "'6-2'"),
        ("seka equity AhKh7d --pot 5", "--to-call"),
        ("seka equity", "give the hands"),
        ("poker", "poker"),
    ],
)
def test_errors_name_the_cause_and_leave_nothing(cli, command, named):
    assert named in cli(command).error
    assert not os.listdir()


def test_every_command_has_help_with_an_example(cli):
    context = click.Context(program)
    for name in program.list_commands(context):
        for command in ["", *getattr(program.get_command(context, name), "commands", ())]:
            assert f"\n    cardodds {name} {command}" in cli(f"{name} {command} --help").out
    assert cli("--version").out == f"cardodds {cardodds.__version__}\n"


def test_the_public_api_is_all_there():
    for package in (cardodds, golf, seka):
        assert all(getattr(package, name) for name in package.__all__)
    assert all(callable(getattr(game, name)) for game in (golf, seka) for name in game.__all__)


@pytest.mark.parametrize(
    "command",
    [
        "--help",
        "golf simulate --help",
        "seka score AhKh7d",
        "golf odds",
        "seka odds --players 3",
        "seka equity AhKh7d 21+ random",
        "golf advise --top 5",
    ],
)
def test_quick_commands_never_load_numba(command):
    result = run(*command.split(), env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.returncode == 0
    assert "click" in result.stderr
    assert not re.search(r"\| +numba$", result.stderr, re.MULTILINE)


@pytest.mark.parametrize(
    ("module", "flag", "extra"),
    [("matplotlib", "--plot=a.png", "plot"), ("distributed", "--scheduler=127.0.0.1:1", "cluster")],
)
def test_a_missing_extra_is_named(cli, monkeypatch, module, flag, extra):
    monkeypatch.setitem(sys.modules, module, None)
    assert f"[{extra}]" in cli(f"golf simulate {flag}").error


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("can't start new thread")])
def test_running_out_of_memory_takes_one_line(cli, monkeypatch, error):
    monkeypatch.setattr("cardodds.runs.threads.Threads.starter", Mock(side_effect=error))
    assert "out of memory" in cli("golf simulate --hands 9").error


def test_windows_does_not_take_unknown_cards_for_a_file_pattern(cli, monkeypatch, tmp_path):
    (tmp_path / "README").touch()
    monkeypatch.setattr("click.core.os", Mock(wraps=os, environ=os.environ))
    click.core.os.name = "nt"
    assert len(cli("seka equity AhKh7d ?????? --format csv").rows) == 2


@pytest.mark.parametrize("closed", [[1], [2], [0, 1, 2]])
@posix_only
def test_a_closed_stream_costs_no_file(tmp_path, closed):
    result = run(*SCORE, "-o", tmp_path / "out.csv", preexec_fn=lambda: list(map(os.close, closed)))
    assert (result.returncode, result.stderr, (tmp_path / "out.csv").read_text()) == (0, "", SCORED)


@pytest.mark.slow
@posix_only
def test_a_hang_up_ends_a_run_in_good_order(tmp_path):
    finished = [tmp_path / "h.jsonl", tmp_path / "out.csv"]
    for path in finished:
        path.write_text("finished")
    child = logging_run(tmp_path, "-o", "out.csv")
    child.stderr.close()
    child.send_signal(signal.SIGHUP)
    child.send_signal(signal.SIGHUP)
    assert child.wait() == 129
    assert sorted(os.listdir(tmp_path)) == [
        "h.jsonl",
        "h.partial.jsonl",
        "out.csv",
        "out.partial.csv",
    ]
    assert [path.read_text() for path in finished] == ["finished", "finished"]
    row = csv_rows((tmp_path / "out.partial.csv").read_text())[0]
    assert row["complete"] == "false"
    assert int(row["hands"]) == len((tmp_path / "h.partial.jsonl").read_text().split())
