"""Whatever writes to standard output, a full disk is one line and a closed pipe is silent."""

import os
import subprocess

import pytest

from helpers import run, start

COMMANDS = [
    "golf bot flip",
    "golf play --against flip",
    "golf score 66KA",
    "completion zsh",
    "golf --help",
]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX system")
SCORE = ["golf", "score", "66KA", "--format", "csv"]


def outcome(command, stdout):
    child = start(*command.split(), stdin=subprocess.PIPE, stdout=stdout)
    _, err = child.communicate('{"ready": true}\n')
    return child.returncode, err


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("command", [*COMMANDS, "--version", ""])
def test_a_full_disk(command):
    message = "Error: cannot write to standard output: No space left on device\n"
    with open("/dev/full", "w") as full:
        assert outcome(command, full) == (2, message)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_closed_pipe(command):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        assert outcome(command, pipe) == (141, "")


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX system")
def test_a_pipe_that_closes_halfway_ends_quietly(tmp_path):
    (tmp_path / "hands.txt").write_text("Ah Kh 7d\n" * 50_000)
    child = start("seka", "score", "--file", tmp_path / "hands.txt", "--format", "csv")
    assert child.stdout.readline() == "cards,points,kind,beats\n"
    child.stdout.close()
    assert (child.stderr.read(), child.wait()) == ("", 141)


@posix_only
def test_results_with_nowhere_to_go_are_refused():
    result = run(*SCORE, preexec_fn=lambda: os.close(1))
    assert result.returncode == 2
    assert result.stderr.startswith("Error: standard output is closed")
