"""Commands whose results a release has promised, and a digest of each that ignores later columns and keys.

With a release installed, `python tests/release.py > tests/released/results-VERSION.json` records it, once.
`CASES` holds what the latest release added. The records of earlier ones hold their own commands.
"""

import csv
import hashlib
import inspect
import io
import json
import os
import random
import shlex
import shutil
import sys
import tempfile
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from unittest.mock import patch

import cardodds
from cardodds.cli.main import main

RELEASED = Path(__file__).parent / "released"

SIGNATURES = {
    "golf hands": "e1a0173e005035d3",
    "golf reshuffle": "01995ef8e465fe46",
    "golf eight decks": "6ae153347e701117",
    "golf matches": "19af7ae50b9bd24f",
    "golf expert": "458cb8826276712c",
    "seka hands": "a26bc42c595a6da7",
    "seka chance moves": "b027000e26f88272",
    "seka house rules": "7bd30c5c57a907b2",
    "sampled equity": "eee73053cf87f3a3",
    "sampled ranges": "ad87c12bdc07cf84",
}

SMALL = "--max-bet 40 --rounds 2"
SOLVED = "--players 3 --rules russian --max-bet 20 --rounds 1"  # the table of solved-3.json

SEEDED = [
    *(
        f"seka simulate -s {name}:size={size} -s random --players 3 --rotate --hands 3k"
        for name, size in [("threshold", "max"), ("aggressive", 30), ("odds", 55)]
    ),
    *(
        f"seka simulate -s solved-3.json -s random --rotate --hands 3k {SOLVED} {more}"
        for more in ("", "--stack 35,90")
    ),
    f"seka simulate -s solved-3.json --stack 60 --sessions 99 --length 9 {SOLVED}",
    "seka simulate -s odds -s aggressive --players 3 --stack 100 --sessions 99 --length 20 --by net",
]
EXACT = [
    f"seka exploit aggressive --stack 70,200 --ties replay {SMALL}",
    f"seka advise 21 --history 'bet raise=20' --against aggressive {SMALL}",
    "seka check seka-faulty-log-1.jsonl",
    "seka audit seka-log-1.jsonl",
    "golf audit golf-log-1.jsonl",
]
CASES = [
    *(f"{command} --seed 1 --format {kind}" for command in SEEDED for kind in ("json", "csv")),
    *(f"{command} --format {kind}" for command in EXACT for kind in ("json", "csv")),
    *(f"seka export solved-3.json {SOLVED} {more} -o export.json" for more in ("", "--trim 0.01")),
]

# A lost show counted as a fold.
UNTRUSTED_WITH_SHOWS = ("fold_rate", "fold_rate_se", "showdown_rate", "showdown_rate_se")


def walk(game, rules, players):
    """What the Python API tells at each step of some hands."""
    package, chooser, steps = getattr(cardodds, game), random.Random(1), []
    strategies = ("random", "aggressive", "odds") if game == "seka" else ("random", "lookahead")
    for hand in range(1, 21):
        stacks = {"stacks": [45, 300, 90]} if game == "seka" and hand % 2 else {}
        state = package.State.deal(1, hand, players=players, rules=rules, **stacks)
        while not state.is_over:
            odds = package.policy(chooser.choice(strategies), state)
            moves = sorted(odds, key=str)
            mix = [[str(move), odds[move]] for move in moves]
            steps.append(
                {
                    "seat": state.seat,
                    "legal": str(state.legal),
                    "view": str(state.view()),
                    "odds": mix,
                }
            )
            state = state.after(*chooser.choices(moves, map(odds.get, moves)))
        steps.append({"history": state.history, "record": state.record, "result": state.result})
    return json.loads(json.dumps(steps))


def results(command):
    """What a program could read from a command: its CSV's rows, its JSON less the words for people, or its file."""
    if command.endswith("python"):
        game, _, rules, players, _ = command.split()
        return walk(game, rules, int(players))
    out, here = io.TextIOWrapper(io.BytesIO(), "utf-8"), os.getcwd()
    exits = [SystemExit] if "faulty" in command else []
    with (
        tempfile.TemporaryDirectory() as folder,
        redirect_stdout(out),
        redirect_stderr(io.StringIO()),
    ):
        os.chdir(shutil.copytree(RELEASED, Path(folder, "files")))
        try:
            with patch("sys.argv", ["cardodds", *shlex.split(command)]), suppress(*exits):
                main()
            out.seek(0)
            written = [*Path().glob("log.*"), *Path().glob("export.json")]
            text = written[0].read_text() if written else out.read()
        finally:
            os.chdir(here)
    if "log.jsonl" in command:
        return [json.loads(line) for line in text.splitlines()]
    if (
        "export.json" in command
    ):  # the keys inside its tables are positions, which may not come and go
        return {
            key: each if key == "rules" else json.dumps(each)
            for key, each in json.loads(text).items()
        }
    if "--format json" in command:
        document = json.loads(text)
        return document | {
            "meta": {
                key: x for key, x in document["meta"].items() if key not in ("notes", "details")
            }
        }
    return list(csv.DictReader(io.StringIO(text)))


def paths(value, path=""):
    """The keys of nested data, as in `rows.edge`."""
    for each in value if isinstance(value, list) else ():
        yield from paths(each, path)
    for key, each in value.items() if isinstance(value, dict) else ():
        if key != "version":
            yield path + key
            yield from paths(each, f"{path}{key}.")


def digest(value, known):
    """Of the known keys alone, in their order. Exact sums may differ in their last bits between processors."""

    def kept(value, path=""):
        if isinstance(value, dict):
            return [
                (key, kept(each, f"{path}{key}."))
                for key, each in value.items()
                if path + key in known
            ]
        if isinstance(value, list):
            return [kept(each, path) for each in value]
        return round(value, 10) + 0.0 if isinstance(value, float) else value

    return hashlib.sha256(repr(kept(value)).encode()).hexdigest()[:12]


def family(command):
    """Commands that share their keys."""
    return " ".join([*command.split()[:2], "log" if "--log" in command else command.split()[-1]])


def trusted(command, value):
    if " audit " in command:  # a later release may add tests, each with its own rows
        rows = value["rows"] if isinstance(value, dict) else value
        rows[:] = [row for row in rows if row["test"] not in ("shuffle-repeats", "peeking-later")]
    if "russian" in command and "simulate" in command and "--log" not in command:
        for row in value["rows"] if isinstance(value, dict) else value:
            row.update(dict.fromkeys(row.keys() & set(UNTRUSTED_WITH_SHOWS)))
    if (
        "check seka-sessions" in command and "json" in command.split()
    ):  # it named the default rules, not the log's
        value["meta"] |= {"rules": "classic", "settings": cardodds.seka.Rules().to_dict()}
    return value


def api():
    """Each public name's parameters, with their defaults."""

    def parameters(thing):
        found = inspect.signature(thing).parameters.values() if callable(thing) else ()
        return [
            f"{each.kind.name[0]} {each.name}"
            + f"={each.default!r}" * (each.default is not each.empty)
            for each in found
        ]

    found = {
        f"{package.__name__}.{name}": thing
        for package in (cardodds, cardodds.golf, cardodds.seka)
        for name in package.__all__
        if callable(thing := getattr(package, name)) and name != "InputError"
    }
    members = {
        f"{name}.{member}": getattr(thing, member, None)
        for name, thing in found.items()
        for member in dir(thing)
        if name.endswith((".State", ".View"))
        and not member.startswith("_")
        and not hasattr(tuple, member)
    }
    made_by_users = {
        name: thing for name, thing in found.items() if not name.endswith((".State", ".Rules"))
    }
    return {name: parameters(thing) for name, thing in (made_by_users | members).items()}


if __name__ == "__main__":
    found, keys = {command: trusted(command, results(command)) for command in CASES}, {}
    for command, value in found.items():
        keys.setdefault(family(command), {}).update(dict.fromkeys(paths(value)))
    digests = {command: digest(value, keys[family(command)]) for command, value in found.items()}
    joined = {name: " ".join(each) for name, each in keys.items()}
    signatures = {name: "; ".join(each) for name, each in api().items()}
    json.dump({"keys": joined, "digests": digests, "api": signatures}, sys.stdout, indent=0)
