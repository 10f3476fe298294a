"""Records of hands, and ways to damage and check them, for the tests of logs."""

import json
from copy import deepcopy
from random import Random

from cardodds import seka
from helpers import ROOT, read_log

RELEASED = ROOT / "tests" / "released"


GOLF = read_log(RELEASED / "golf-log-1.jsonl")[0]


SEKA = {
    "hand": 7,
    "dealt": [["Ah", "Ad", "Jd"], ["Qs", "Js", "8d"]],
    "moves": [
        {"seat": 1, "move": "bet", "paid": 10},
        {"seat": 2, "move": "raise", "paid": 25},
        {"seat": 1, "move": "open", "paid": 25},
        {"seat": 2, "move": "call", "paid": 25},
    ],
    "net": [60, -60],
}


TABLES = [
    (seka.Rules(), 2, None),
    (seka.Rules.load("svara", rake_percent=5, call="difference"), 8, None),
    (seka.Rules.load("russian"), 5, [500, 30, 200, 7, 90]),
    (seka.Rules.load("bulgarian", rake_percent=3, rake_cap=9), 9, [150] * 9),
]


def write_log(folder, records):
    path = folder / "log.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def faults(folder, game, records):
    """Return the line, kind and problem of each row that `check` gives."""
    rows = game.check(write_log(folder, records)).rows
    return [(row["line"], row["kind"], row["problem"]) for row in rows]


def problems(folder, game, records):
    """Return the problem of each record, or None.

    Each record is given its own `hand`, so that two equal ones are not a repeat.
    """
    named = [record | {"hand": f"case {line}."} for line, record in enumerate(records)]
    found = {line: problem for line, _, problem in faults(folder, game, named)}
    return [found.get(line) for line in range(1, len(records) + 1)]


def played(state, random):
    """Return the end of a hand, after random moves."""
    while not state.is_over:
        move = random.choice(state.legal)
        amounts = state.amounts(move) if isinstance(state, seka.State) else ()
        state = state.after((move, random.choice(amounts)) if amounts else move)
    return state


def seka_records(table, count):
    rules, players, stacks = table
    deals = (
        seka.State.deal(1, hand, players=players, stacks=stacks, rules=rules)
        for hand in range(1, count + 1)
    )
    return [played(state, Random(hand)).record for hand, state in enumerate(deals)]


def paths_in(value, path=()):
    """Yield the path to everything in a record."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from paths_in(value[key], (*path, key))


def changed(record, path, change):
    """Return a copy with `change` applied at the path, or that entry deleted if it is None."""
    record = parent = deepcopy(record)
    for key in path[:-1]:
        parent = parent[key]
    if change is None:
        del parent[path[-1]]
    else:
        parent[path[-1]] = change(parent[path[-1]])
    return record
