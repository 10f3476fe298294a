"""Telling files apart, and appending whole lines."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from cardodds import InputError
from cardodds.files import STANDARD_OUTPUT, append_line, partial_name, reporting_write_errors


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
