"""Files and results survive shells, signals, other runs and odd file systems."""

import errno
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cardodds import InputError, seka
from helpers import csv_rows, run, start, wait_until

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX system")

SCORE = ["golf", "score", "66KA", "--format", "csv"]
SCORED = "cards,score,kind\n6 6 K A,1,pair\n"
ENDLESS = ["seka", "simulate", "--hands", "1e12", "--threads", "1"]


def refusing(number):
    def refuse(*_):
        raise OSError(number, os.strerror(number))

    return refuse


def logging_run(folder, *more, **options):
    child = start(*ENDLESS, "--log", "h.jsonl", *more, cwd=folder, **options)
    wait_until(
        lambda: any(path.stat().st_size for path in folder.glob("h.jsonl.*.tmp") if path.exists())
    )
    return child


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/stderr", "/dev/fd/{}", "link.csv"])
def test_a_file_that_the_shell_opened_is_appended_to(tmp_path, name):
    (tmp_path / "link.csv").symlink_to("/dev/stdout")
    (tmp_path / "all.csv").write_text("old\n")
    with open(tmp_path / "all.csv", "a") as file:
        run(
            *SCORE,
            "-o",
            name.format(file.fileno()),
            stdout=file,
            stderr=file,
            pass_fds=[file.fileno()],
            cwd=tmp_path,
        )
    assert (tmp_path / "all.csv").read_text() == "old\n" + SCORED
    assert sorted(os.listdir(tmp_path)) == ["all.csv", "link.csv"]


def test_so_is_a_log_but_a_checkpoint_is_refused(cli):
    Path("all.jsonl").write_text("old\n")
    with open("all.jsonl", "a") as file:
        assert cli(f"seka simulate --hands 2 --log /dev/fd/{file.fileno()}").code == 0
        assert "ordinary file" in cli(f"seka simulate --checkpoint /dev/fd/{file.fileno()}").error
    assert [line[:9] for line in Path("all.jsonl").read_text().split()] == [
        "old",
        '{"hand":1',
        '{"hand":2',
    ]


@pytest.mark.parametrize("closed", [[1], [2], [0, 1, 2]])
def test_a_closed_stream_costs_no_file(tmp_path, closed):
    result = run(*SCORE, "-o", tmp_path / "out.csv", preexec_fn=lambda: list(map(os.close, closed)))
    assert (result.returncode, result.stderr, (tmp_path / "out.csv").read_text()) == (0, "", SCORED)


def test_results_with_nowhere_to_go_are_refused():
    result = run(*SCORE, preexec_fn=lambda: os.close(1))
    assert result.returncode == 2 and result.stderr.startswith("Error: standard output is closed")


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_live_runs_draft_is_spared_and_a_killed_ones_is_cleared(cli, tmp_path):
    child = logging_run(tmp_path, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    child.send_signal(signal.SIGHUP)  # as under nohup, it goes on
    assert "another run is writing h.jsonl" in cli("seka simulate --hands 5 --log h.jsonl").error
    child.kill()
    assert child.wait() == -signal.SIGKILL and list(tmp_path.glob("*.tmp"))
    assert cli("seka simulate --hands 5 --log h.jsonl").code == 0 and os.listdir() == ["h.jsonl"]


def test_a_checkpoint_serves_one_run_at_a_time(tmp_path):
    refusals = []

    def rival(share):
        with pytest.raises(
            InputError, match=r"another run is writing.*delete .*cardodds-lock"
        ) as refusal:
            seka.simulate(hands=9, checkpoint=tmp_path / "run.json")
        refusals.append(refusal)

    first = seka.simulate(hands=9, checkpoint=tmp_path / "run.json", progress=rival)
    assert refusals and seka.simulate(hands=9, checkpoint=tmp_path / "run.json").rows == first.rows
    assert os.listdir(tmp_path) == ["run.json"]


@pytest.mark.parametrize(
    ("call", "number"),
    [
        ("os.chmod", errno.EPERM),
        ("os.fsync", errno.EINVAL),
        ("filelock.FileLock.acquire", errno.ENOLCK),
    ],
)
def test_a_file_system_with_less_to_offer(cli, monkeypatch, call, number):
    Path("out.csv").write_text("old")
    monkeypatch.setattr(call, refusing(number))
    assert cli("seka simulate --hands 99 --checkpoint run.json -o out.csv") == (0, "", "")
    assert (
        '"done": 99' in Path("run.json").read_text()
        and csv_rows(Path("out.csv").read_text())[0]["hands"] == "99"
    )


def test_a_log_that_cannot_be_moved_into_place_spares_the_results(cli, monkeypatch):
    command = "seka simulate --hands 99 --seed 1 --format csv"
    whole = cli(command).out
    monkeypatch.setattr("os.replace", refusing(errno.EACCES))
    assert cli(f"{command} --log h.csv") == (
        2,
        whole,
        "Error: cannot write h.csv: Permission denied\n",
    )


def test_a_tests_child_has_default_signals_even_under_nohup():
    usual = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        assert subprocess.run(["sh", "-c", "kill -HUP $$"]).returncode == -signal.SIGHUP
        with ThreadPoolExecutor() as threads:
            assert threads.submit(subprocess.call, ["true"]).result() == 0
    finally:
        assert signal.signal(signal.SIGHUP, usual) == signal.SIG_IGN
