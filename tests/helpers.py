import csv
import io
import json
import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
GOLF_EXAMPLE = str(ROOT / "docs" / "examples" / "golf_strategy.py")
SEKA_EXAMPLE = str(ROOT / "docs" / "examples" / "seka_strategy.py")
SEKA_READER = str(ROOT / "docs" / "examples" / "seka_table_strategy.py")
HASTY_VISITS = 30_000  # with which Seka's expert is solved in a moment


def program(constants=None):
    """The command that runs it, with other values for some constants, as in {"runs.checkpoint.SAVE_EVERY": 0.1}."""
    if not constants:
        return [sys.executable, "-m", "cardodds.cli"]
    changes = [
        f"import cardodds.{name.rpartition('.')[0]}; cardodds.{name} = {to}"
        for name, to in constants.items()
    ]
    return [
        sys.executable,
        "-c",
        "; ".join([*changes, "from cardodds.cli.main import main; main()"]),
    ]


def start(*arguments, env=None, constants=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", **options}
    command = [*program(constants), *map(str, arguments)]
    return subprocess.Popen(command, env=os.environ | (env or {}), **options)


def run(*arguments, **options):
    """The real program in a process of its own."""
    child = start(*arguments, **options)
    out, err = child.communicate(timeout=300)
    return subprocess.CompletedProcess(child.args, child.returncode, out, err)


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
    """The product's rules as the twins take them."""
    return {
        name: dict(value) if hasattr(value, "items") else value
        for name, value in vars(rules).items()
    }


def set_up(simulator, table, seed):
    """A game's Simulator, without a run."""
    plays = tuple(strategy.build(lambda share: None) for strategy in table.strategies)
    return simulator(table.rules, table.players, table.labels, plays, seed)


def near(row, name, expected, errors=4, slack=0):
    return abs(row[name] - expected) <= errors * row[f"{name}_se"] + slack
