"""Whatever writes to standard output, a full disk is one line and a closed pipe is silent."""

import os
import subprocess

import pytest

from helpers import start

COMMANDS = [
    "golf bot flip",
    "golf play --against flip",
    "golf score 66KA",
    "completion zsh",
    "golf --help",
]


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
