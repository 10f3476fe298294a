"""Runs the `console` blocks of the README and the manual. As a script, it rewrites the pages named, or all."""

import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from helpers import HASTY_VISITS, ROOT, program

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?<=```console\n).*?(?=```)", re.DOTALL)
EXAMPLE = re.compile(
    r"^\$ .*?(?=\n\$ |\n```)", re.DOTALL | re.MULTILINE
)  # a command and its output
SPEED = re.compile(r"\s+Speed:\s.*?(?:second|compiling)\)\.", re.DOTALL)

# The examples that take minutes, and how the tests shorten them.
_HASTY_EXPERT = shlex.join(program({"seka.solver.expert.VISITS": HASTY_VISITS}))
_SHORTER = {
    r"cardodds(?= batch \S*bankroll)": _HASTY_EXPERT,
    r"--all --by holding --players 2-6": r"\g<0> --samples 1k",
}


def _shortened(command):
    for long, short in _SHORTER.items():
        command = re.sub(long, short, command)
    return command


def without_long_figures(text):
    """Of a command that the tests shorten, only the words can be compared."""

    def example(match):
        return (
            match[0]
            if _shortened(match[0]) == match[0]
            else " ".join(re.findall("[A-Za-z]+", match[0]))
        )

    return EXAMPLE.sub(example, text)


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


def _stop(child):
    with suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGKILL)
    child.wait()


def with_fresh_output(page, in_haste=False):
    """The page's text as it would be now. Its commands run in order, in a folder of their own."""
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONUTF8": "1",
    }
    env.pop("COLUMNS", None)
    port = _free_port()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as background:
        shutil.copytree(ROOT / "docs" / "examples", Path(folder, "docs", "examples"))
        options = {"cwd": folder, "env": env, "encoding": "utf-8"}

        def output(command):
            command = _shortened(command) if in_haste else command
            words = ["bash", "-c", command.removesuffix("&").replace("8786", port)]
            if not command.endswith("&"):
                return SPEED.sub(
                    "", subprocess.run(words, stdout=subprocess.PIPE, check=True, **options).stdout
                )
            child = subprocess.Popen(
                words, stderr=subprocess.DEVNULL, start_new_session=True, **options
            )
            background.callback(_stop, child)
            return ""

        def block(match):
            commands = re.findall(r"^\$ (.*)", match[0], re.MULTILINE)
            shown = [f"$ {command}\n{output(command)}" for command in commands]
            return "".join(each + "\n" * (each.count("\n") > 1) for each in shown[:-1]) + shown[-1]

        return BLOCK.sub(block, page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for each in map(Path, sys.argv[1:] or PAGES):
        each.write_text(with_fresh_output(each), encoding="utf-8")
