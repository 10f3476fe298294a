"""The commands whose results a release has promised, and the means to record and compare them.

A record holds the keys that each command gave, a digest of their values, and the parameters of
the public API. The digest ignores the columns and keys that a later release adds.

With a release installed, run this once. It adds the release's files and record to released/:

    python tests/release.py

`STORING` and `CASES` hold only the commands that the latest release added. The records of earlier
releases hold their own commands.
"""

import csv
import hashlib
import inspect
import io
import json
import random
import shlex
import shutil
import subprocess
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from unittest.mock import patch

import cardodds
from cardodds.cli.main import main

RELEASED = Path(__file__).parent / "released"

# What benchmarks/signatures.py must print.
SIGNATURES = {
    "golf hands": "e1a0173e005035d3",
    "golf reshuffle": "01995ef8e465fe46",
    "golf eight decks": "6ae153347e701117",
    "golf matches": "19af7ae50b9bd24f",
    "golf expert": "458cb8826276712c",
    "seka hands": "a26bc42c595a6da7",
    "seka chance moves": "b027000e26f88272",
    "seka house rules": "0b74e7d5c996e366",
    "sampled equity": "eee73053cf87f3a3",
    "sampled ranges": "ad87c12bdc07cf84",
}

SOLVED = "--players 3 --rules russian --max-bet 20 --rounds 1"  # the table of solved-3 and -4.json
JOKERS = "--rules golf-jokers-rules-1.toml"
REBUYS = "seka simulate -s odds -s aggressive --players 3 --stack 60,200 --rebuys 2 --length 8"
HEADS_UP = "--max-bet 20 --rounds 1"  # the table of solved-4-heads-up.json

# The commands whose checkpoints are stored after 50 of their units.
CHECKPOINTS = {
    "seka-rebuys-checkpoint-1.json": f"{REBUYS} --sessions",
    "seka-compare-checkpoint-1.json": "seka compare odds threshold aggressive --deals",
    "golf-jokers-checkpoint-1.json": f"golf compare winner chart {JOKERS} --matches",
}

# The commands that store the release's files. Its rules, plans and notebooks are typed.
STORING = [
    *(f"{command} 50 --seed 1 --checkpoint {name}" for name, command in CHECKPOINTS.items()),
    "batch range-plan-1.toml --seed 1 --checkpoint range-plan-checkpoint-1.json",
    f"{REBUYS} --sessions 4 --seed 1 --log seka-rebuys-log-1.jsonl",
    f"golf simulate -s chart -s random {JOKERS} --hands 20 --seed 1 --log golf-jokers-log-1.jsonl",
    f"seka solve {SOLVED} --stack 45,200 --iterations 20 --save solved-4.json "
    "--checkpoint solver-checkpoint-2.0.0.npz",
    f"seka solve {HEADS_UP} --iterations 20 --save solved-4-heads-up.json "
    "--checkpoint solver-heads-up-checkpoint-2.0.0.npz",
    f"seka export solved-4.json {SOLVED} -o seka-export-2.json",
    "golf export threshold --jokers 2 --peek 0 -o golf-jokers-export-1.json",
]

COMMANDS = [
    *(
        f"{command} {n} --checkpoint {name}"
        for name, command in CHECKPOINTS.items()
        for n in (50, 90)
    ),
    "batch range-plan-1.toml --checkpoint range-plan-checkpoint-1.json",
    f"seka simulate -s solved-4.json -s random {SOLVED} --stack 45,200 --hands 3k --seed 1",
    f"seka simulate -s solved-4-heads-up.json -s random {HEADS_UP} --hands 3k --seed 1",
    f"golf simulate -s lookahead -s threshold {JOKERS} --hands 3k --seed 1",
    "golf odds --jokers 2",
    "seka check seka-rebuys-log-1.jsonl",
    "golf check golf-jokers-log-1.jsonl",
    "seka stats seka-rebuys-log-1.jsonl",
    "golf stats golf-jokers-log-1.jsonl",
    "seka stats seka-friends-1.csv",
    "seka stats seka-friends-1.xlsx",
]
CASES = [
    *(f"{command} --format {kind}" for command in COMMANDS for kind in ("json", "csv")),
    *(f"{REBUYS} --sessions 4 --seed 1 --log log.{kind}" for kind in ("jsonl", "csv")),
]

# Releases counted a lost private show as a fold.
UNTRUSTED_WITH_SHOWS = ("fold_rate", "fold_rate_se", "showdown_rate", "showdown_rate_se")
LATER_AUDIT_TESTS = ("shuffle-repeats", "peeking-later")
PROSE_KEYS = ("notes", "details")  # of JSON's `meta`: they are for people, and may be reworded


def walk(game, rules, players):
    """Play some hands through the Python API, and return what it gives at each step."""
    package = getattr(cardodds, game)
    chooser = random.Random(1)
    strategies = ("random", "aggressive", "odds") if game == "seka" else ("random", "lookahead")
    steps = []
    for hand in range(1, 21):
        stacks = {"stacks": [45, 300, 90]} if game == "seka" and hand % 2 else {}
        state = package.State.deal(1, hand, players=players, rules=rules, **stacks)
        while not state.is_over:
            probabilities = package.policy(chooser.choice(strategies), state)
            moves = sorted(probabilities, key=str)
            step = {"seat": state.seat, "legal": str(state.legal), "view": str(state.view())}
            step["odds"] = [[str(move), probabilities[move]] for move in moves]
            steps.append(step)
            (move,) = chooser.choices(moves, map(probabilities.get, moves))
            state = state.after(move)
        steps.append({"history": state.history, "record": state.record, "result": state.result})
    return json.loads(json.dumps(steps))


def output_of(command):
    """Run a command among copies of the released files, and return its log, export or output."""
    stdout = io.TextIOWrapper(io.BytesIO(), "utf-8")
    expected_exits = [SystemExit] if "faulty" in command else []
    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(shutil.copytree(RELEASED, Path(folder, "files"))),
        redirect_stdout(stdout),
        redirect_stderr(io.StringIO()),
        patch("sys.argv", ["cardodds", *shlex.split(command)]),
    ):
        with suppress(*expected_exits):
            main()
        written = [*Path().glob("log.*"), *Path().glob("export.json")]
        if written:
            return written[0].read_text()
    stdout.seek(0)
    return stdout.read()


def results(command):
    """Return what a program could read from a command, as lists and dictionaries."""
    if command.endswith("python"):
        game, _, rules, players, _ = command.split()
        return walk(game, rules, int(players))
    text = output_of(command)
    if "log.jsonl" in command:
        return [json.loads(line) for line in text.splitlines()]
    if "export.json" in command:
        # The keys inside its tables are positions, which must not come and go, so they are text.
        export = json.loads(text)
        return {key: part if key == "rules" else json.dumps(part) for key, part in export.items()}
    if "--format json" in command:
        document = json.loads(text)
        for key in PROSE_KEYS:
            document["meta"].pop(key, None)
        return document
    return list(csv.DictReader(io.StringIO(text)))


def rows_of(value):
    """Return the rows of a command's results, whether those were JSON or CSV."""
    return value["rows"] if isinstance(value, dict) else value


def paths(value, prefix=""):
    """Yield the keys of nested data, as in `rows.edge`."""
    if isinstance(value, list):
        for item in value:
            yield from paths(item, prefix)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key != "version":
                yield prefix + key
                yield from paths(item, f"{prefix}{key}.")


def digest(value, known):
    """Return a digest of the values at the known paths alone, in their order."""

    def kept(value, prefix=""):
        if isinstance(value, dict):
            keys = [key for key in value if prefix + key in known]
            return [(key, kept(value[key], f"{prefix}{key}.")) for key in keys]
        if isinstance(value, list):
            return [kept(item, prefix) for item in value]
        if isinstance(value, float):  # the last bits of a sum differ between processors
            return round(value, 10) + 0.0
        return value

    return hashlib.sha256(repr(kept(value)).encode()).hexdigest()[:12]


def family(command):
    """Return a name for the commands that give the same keys, such as `seka simulate csv`."""
    words = command.split()
    output = "log" if "--log" in command else words[-1]
    return " ".join([*words[:2], output])


def trusted(command, value):
    """Return the results without what a release got wrong, and without rows added since."""
    if " audit " in command:
        rows = rows_of(value)
        rows[:] = [row for row in rows if row["test"] not in LATER_AUDIT_TESTS]
    if "russian" in command and "simulate" in command and "--log" not in command:
        for row in rows_of(value):
            row.update({column: None for column in UNTRUSTED_WITH_SHOWS if column in row})
    if "check seka-sessions" in command and "json" in command.split():
        # The release named the default rules, and not those of the log.
        value["meta"] |= {"rules": "classic", "settings": cardodds.seka.Rules().to_dict()}
    return value


def parameters(function):
    """Return each parameter as the initial of its kind, its name and any default: `K seed=None`."""
    if not callable(function):
        return []
    described = []
    for parameter in inspect.signature(function).parameters.values():
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        described.append(f"{parameter.kind.name[0]} {parameter.name}{default}")
    return described


def api():
    """Return the parameters of each public name, and of the members of `State` and `View`."""
    found = {}
    for package in (cardodds, cardodds.golf, cardodds.seka):
        for name in package.__all__:
            public = getattr(package, name)
            if not callable(public) or name == "InputError":
                continue
            full_name = f"{package.__name__}.{name}"
            if name not in ("State", "Rules"):
                found[full_name] = parameters(public)
            if name in ("State", "View"):
                for member in dir(public):
                    if not member.startswith("_") and not hasattr(tuple, member):
                        found[f"{full_name}.{member}"] = parameters(getattr(public, member, None))
    return found


def record():
    """Return the record of the installed release."""
    values = {command: trusted(command, results(command)) for command in CASES}
    keys = {}  # by family, as dictionaries because those keep their order
    for command, value in values.items():
        keys.setdefault(family(command), {}).update(dict.fromkeys(paths(value)))
    return {
        "keys": {name: " ".join(known) for name, known in keys.items()},
        "digests": {command: digest(values[command], keys[family(command)]) for command in values},
        "api": {name: "; ".join(described) for name, described in api().items()},
    }


if __name__ == "__main__":
    for storing in STORING:
        subprocess.run(["cardodds", *shlex.split(storing)], cwd=RELEASED, check=True)
    text = json.dumps(record(), indent=0)
    (RELEASED / f"results-{cardodds.__version__}.json").write_text(text)
