"""Files survive shells, other runs, full disks and odd file systems."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from cardodds import InputError
from cardodds.files import STANDARD_OUTPUT, append_line, partial_name, reporting_write_errors
from helpers import csv_rows, run, start, wait_until

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX system")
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


def test_two_names_for_one_file_are_refused(cli):
    Path("Hands.csv").write_text("Ah Kh 7d\n")
    if not os.path.exists("hands.csv"):  # this file system tells the two apart
        os.link("Hands.csv", "hands.csv")
    message = cli("seka score --file Hands.csv -o hands.csv").error
    assert "both the input and the output" in message
    assert Path("hands.csv").read_text() == "Ah Kh 7d\n"


def test_two_new_files_may_not_differ_only_in_case(cli):
    assert "both the log and the output" in cli("seka simulate --log A.csv -o a.csv").error


def test_partial_names():
    assert partial_name("runs.v2/out.csv") == "runs.v2/out.partial.csv"
    assert partial_name("runs.v2/out") == "runs.v2/out.partial"
    assert partial_name(STANDARD_OUTPUT) == STANDARD_OUTPUT


def test_a_line_is_never_joined_to_the_last(tmp_path):
    path = tmp_path / "log"
    path.write_text("one")
    append_line(path, "two")
    append_line(path, "three")
    assert path.read_text() == "one\ntwo\nthree\n"


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_line_that_does_not_fit_leaves_no_trace(tmp_path):
    (tmp_path / "log").write_text("one\n")
    code = (
        "import resource; from cardodds.files import append_line;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10)); append_line('log', 'x' * 20)"
    )
    result = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
    assert b"InputError: cannot write log" in result.stderr
    assert (tmp_path / "log").read_text() == "one\n"


@pytest.mark.parametrize(
    ("path", "raised"), [(STANDARD_OUTPUT, BrokenPipeError), ("bad?name.csv", InputError)]
)
def test_windows_reports_a_closed_pipe_as_an_invalid_argument(monkeypatch, path, raised):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(raised), reporting_write_errors(path):
        raise OSError(errno.EINVAL, "Invalid argument")


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/stderr", "/dev/fd/{}", "link.csv"])
@posix_only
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


@posix_only
def test_a_log_may_be_an_open_file_but_a_checkpoint_is_refused(cli):
    Path("all.jsonl").write_text("old\n")
    with open("all.jsonl", "a") as file:
        assert cli(f"seka simulate --hands 2 --log /dev/fd/{file.fileno()}").code == 0
        assert "ordinary file" in cli(f"seka simulate --checkpoint /dev/fd/{file.fileno()}").error
    assert [line[:9] for line in Path("all.jsonl").read_text().split()] == [
        "old",
        '{"hand":1',
        '{"hand":2',
    ]


@pytest.mark.slow
@posix_only
def test_a_live_runs_temporary_file_is_spared_and_a_killed_ones_is_cleared(cli, tmp_path):
    child = logging_run(tmp_path, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    child.send_signal(signal.SIGHUP)  # as under nohup, it goes on
    assert "another run is writing h.jsonl" in cli("seka simulate --hands 5 --log h.jsonl").error
    child.kill()
    assert child.wait() == -signal.SIGKILL
    assert list(tmp_path.glob("*.tmp"))
    assert cli("seka simulate --hands 5 --log h.jsonl").code == 0
    assert os.listdir() == ["h.jsonl"]


@pytest.mark.parametrize(
    ("call", "number"),
    [
        ("os.chmod", errno.EPERM),
        ("os.fsync", errno.EINVAL),
        ("filelock.FileLock.acquire", errno.ENOLCK),
    ],
)
@posix_only
def test_a_file_system_with_less_to_offer(cli, monkeypatch, call, number):
    Path("out.csv").write_text("old")
    monkeypatch.setattr(call, refusing(number))
    assert cli("seka simulate --hands 99 --checkpoint run.json -o out.csv") == (0, "", "")
    assert '"done": 99' in Path("run.json").read_text()
    assert csv_rows(Path("out.csv").read_text())[0]["hands"] == "99"


@posix_only
def test_a_log_that_cannot_be_moved_into_place_spares_the_results(cli, monkeypatch):
    command = "seka simulate --hands 99 --seed 1 --format csv"
    whole = cli(command).out
    monkeypatch.setattr("os.replace", refusing(errno.EACCES))
    assert cli(f"{command} --log h.csv") == (
        2,
        whole,
        "Error: cannot write h.csv: Permission denied\n",
    )
