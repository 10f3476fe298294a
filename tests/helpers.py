"""Small functions that many tests use."""

import csv
import io
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
GOLF_EXAMPLE = str(ROOT / "docs" / "examples" / "golf_strategy.py")
SEKA_EXAMPLE = str(ROOT / "docs" / "examples" / "seka_strategy.py")
SEKA_READER = str(ROOT / "docs" / "examples" / "seka_table_strategy.py")
HASTY_VISITS = 30_000  # an effort at which Seka's expert is solved in a moment


def program(constants=None):
    """Return the command line that runs cardodds.

    `constants` replaces some of the library's, as in {"runs.checkpoint.SAVE_EVERY": 0.1}.
    """
    if not constants:
        return [sys.executable, "-m", "cardodds.cli"]
    statements = []
    for name, value in constants.items():
        module = name.rpartition(".")[0]
        statements += [f"import cardodds.{module}", f"cardodds.{name} = {value}"]
    statements += ["from cardodds.cli.main import main", "main()"]
    return [sys.executable, "-c", "; ".join(statements)]


def start(*arguments, env=None, constants=None, **options):
    """Start the program in a process of its own, with its output piped."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", **options}
    command = [*program(constants), *map(str, arguments)]
    return subprocess.Popen(command, env=os.environ | (env or {}), **options)


def run(*arguments, **options):
    """Run the program to its end in a process of its own."""
    child = start(*arguments, **options)
    out, err = child.communicate(timeout=300)
    return subprocess.CompletedProcess(child.args, child.returncode, out, err)


def copy_from_checkout(names, target):
    """Copy some of the project's files and folders into the folder `target`."""
    target.mkdir(exist_ok=True)
    for name in names:
        if (ROOT / name).is_dir():
            shutil.copytree(
                ROOT / name, target / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        else:
            shutil.copy(ROOT / name, target)


def commit_everything(folder):
    """Make a folder into a git repository with one commit."""
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in ("init", "add .", "commit --no-gpg-sign -m test"):
        subprocess.run([*git, *words.split()], cwd=folder, check=True, capture_output=True)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def csv_rows(text, delimiter=","):
    return list(csv.DictReader(io.StringIO(text), delimiter=delimiter))


def read_log(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def twin_rules(rules):
    """Return a `Rules` as the plain dictionary that the twins take."""
    return {
        name: dict(value) if hasattr(value, "items") else value
        for name, value in vars(rules).items()
    }


def set_up(simulator, table, seed):
    """Return a game's `Simulator` for a checked table, outside any run."""
    policies = tuple(strategy.build(lambda share: None) for strategy in table.strategies)
    return simulator(table.rules, table.players, table.labels, policies, seed)


def near(row, name, expected, errors=4, slack=0):
    """Return whether a sampled figure is within so many standard errors of the expected one."""
    return abs(row[name] - expected) <= errors * row[f"{name}_se"] + slack
