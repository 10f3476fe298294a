"""Runs the `console` blocks of the README and the manual.

As a script, it rewrites the outputs in the pages that are named, or else in all of them.
"""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?<=```console\n).*?(?=```)", re.DOTALL)
EXAMPLE = re.compile(
    r"^\$ .*?(?=\n\$ |\n```)", re.DOTALL | re.MULTILINE
)  # a command and its output
COMMAND = re.compile(r"^\$ (.*)", re.MULTILINE)
SPEED = re.compile(r"\s+Speed:\s.*?(?:second|compiling)\)\.", re.DOTALL)
SCHEDULER_PORT = "8786"  # as the manual shows it; the tests use a free one

# The examples that take minutes, and how the tests shorten them.
_SHORTER = {
    r"--all --by holding --players 2-6": r"\g<0> --samples 1k",
}


def _shortened(command):
    for long, short in _SHORTER.items():
        command = re.sub(long, short, command)
    return command


def without_long_figures(text):
    """Return the text with only the words of each example that the tests shorten."""

    def comparable(match):
        example = match[0]
        if _shortened(example) == example:
            return example
        return " ".join(re.findall("[A-Za-z]+", example))

    return EXAMPLE.sub(comparable, text)


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


def _stop(child):
    with suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGKILL)
    child.wait()


def _environment():
    """Return an environment in which `cardodds` is this Python's, with its default width."""
    environment = os.environ.copy()
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment["PYTHONUTF8"] = "1"
    environment.pop("COLUMNS", None)
    return environment


def with_fresh_output(page, in_haste=False):
    """Return a page's text with the output that its commands give now.

    The commands run in order, in a folder of their own. `in_haste` shortens the longest.
    """
    port = _free_port()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as background:
        shutil.copytree(ROOT / "docs" / "examples", Path(folder, "docs", "examples"))
        options = {"cwd": folder, "env": _environment(), "encoding": "utf-8"}

        def output_of(command):
            if in_haste:
                command = _shortened(command)
            words = ["bash", "-c", command.removesuffix("&").replace(SCHEDULER_PORT, port)]
            if command.endswith("&"):
                child = subprocess.Popen(
                    words, stderr=subprocess.DEVNULL, start_new_session=True, **options
                )
                background.callback(_stop, child)
                return ""
            finished = subprocess.run(words, stdout=subprocess.PIPE, check=True, **options)
            return SPEED.sub("", finished.stdout)

        def fresh_block(match):
            text = ""
            output = ""
            for command in COMMAND.findall(match[0]):
                if output:  # a blank line ends the previous command's output
                    text += "\n"
                output = output_of(command)
                text += f"$ {command}\n{output}"
            return text

        return BLOCK.sub(fresh_block, page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in map(Path, sys.argv[1:] or PAGES):
        page.write_text(with_fresh_output(page), encoding="utf-8")
