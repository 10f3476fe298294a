"""Commands whose results a release has promised, and a digest of each that ignores later columns and keys.

With a release installed, `python tests/release.py > tests/released/results-VERSION.json` records it, once.
"""

import csv
import hashlib
import inspect
import io
import json
import os
import shlex
import shutil
import sys
import tempfile
from contextlib import redirect_stderr, redirect_stdout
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
    "seka equilibrium": "4d665051ea2f285c",
    "sampled equity": "eee73053cf87f3a3",
    "sampled ranges": "ad87c12bdc07cf84",
    "solver": "fb15c1d0cdd42850",
}

SMALL = "--max-bet 40 --rounds 2"
GOLF_STRATEGIES = ["flip", "random", "threshold", "threshold:take=5,unknown=4,pairs=false", "chart", "lookahead"]
GOLF_STRATEGIES += ["expert", "expert:spite=0.5", "golf-strategy-1.py:take=2"]
GOLF_RULES = ["--decks 8", "--values K=-2,J=20", "--triples pair", "--peek 0", "--peek 4 --forget 0.3"]
GOLF_RULES += ["--players 12 --decks 1", "--players 28", "--rules golf-rules-1.toml"]
SEKA_STRATEGIES = ["caller", "random", "random:blind=0.9,join=0.1", "threshold", "threshold:stay=21,raise=22"]
SEKA_STRATEGIES += ["aggressive", "aggressive:bluff=0.6,blind=1,stay=20,raise=30", "odds"]
SEKA_STRATEGIES += ["odds:respect=0.4,margin=0.7,raise=0.5", "seka-strategy-1.py:bluff=0.1"]
SEKA_RULES = ["--rules svara", "--rules seka36", "--lowest 2 --joker none", "--joker Qh --joker-in-trips eleven"]
SEKA_RULES += ["--trips tiebreak --trips-points 7=34 --pair-points A=22,K=21", "--ante 7 --max-bet 333"]
SEKA_RULES += ["--max-bet none --rounds 10", "--no-blinds --rounds 1", "--call difference --rake-percent 10"]
SEKA_RULES += ["--ties replay --buy-in 0.29 --rake-percent 2.5 --rake-cap 7", "--rules seka-rules-1.toml"]
SEKA_RULES += ["--ties replay --buy-in 0 --call difference --rake-percent 29"]

SEEDED = [
    *(f"golf simulate -s {name} -s random --players 3 --rotate --hands 3k" for name in GOLF_STRATEGIES),
    *(f"golf simulate -s expert -s random -s lookahead --hands 1k {rules}" for rules in GOLF_RULES),
    *(f"golf simulate --players 3 --matches 300 {rules}" for rules in ("", "--target 20", "--holes 4")),
    "golf simulate --hands 5k --by score",
    "golf simulate --precision 0.05",
    "golf compare expert chart flip --deals 2k",
    "golf compare expert chart --field lookahead --players 4 --deals 1k",
    "golf compare chart threshold --matches 300",
    "golf deal -s expert -s random --players 3 --hand 7 --rotate",
    "golf deal --match 3 --hand 2",
    "golf solve --deals 2k",
    *(f"seka simulate -s {name} --players {n} --hands 30k" for name in SEKA_STRATEGIES for n in (2, 6)),
    *(f"seka simulate -s random -s aggressive -s caller -s odds --rotate --hands 9k {rules}" for rules in SEKA_RULES),
    *(f"seka simulate -s aggressive -s odds --players 3 --by table --hands 9k {rules}" for rules in SEKA_RULES),
    *(f"seka simulate -s equilibrium -s {name} --rotate --hands 30k {SMALL}" for name in ("equilibrium", "random")),
    f"seka simulate -s equilibrium:sizes=max -s random --rotate --hands 9k {SMALL} --ties replay --call difference",
    "seka simulate -s solved-1.json -s aggressive --rotate --hands 9k --max-bet 20 --rounds 1",
    "seka simulate -s aggressive --players 11 --hands 9k --by hand",
    "seka simulate -s random -s caller --players 17 --lowest 2 --ties replay --hands 2k",
    "seka simulate --precision 0.2",
    "seka compare odds threshold aggressive --deals 9k",
    "seka compare aggressive random --field odds --players 5 --deals 3k --rules svara",
    "seka deal -s aggressive --players 4 --hand 7 --rotate",
    "seka deal -s caller --players 9 --rules svara --rake-percent 5 --hand 4",
    "seka equity AhKhxx --players 2-6 --method sample --samples 9k",
    "seka equity 21+,15-20:0.5 22 trips --method sample --samples 9k --pot 60 --to-call 20",
    "seka odds --players 7 --method sample --samples 9k",
]
LOGGED = [
    "golf simulate -s expert -s random --players 3 --rotate --hands 200 --forget 0.2",
    "golf simulate -s random --players 12 --decks 1 --hands 20",
    "golf simulate --matches 9",
    "seka simulate -s random -s aggressive --players 4 --hands 600",
    "seka simulate -s random -s caller --players 6 --rotate --hands 600 --rules svara --rake-percent 5",
]
EXACT = [
    "golf score 6 6 K A",
    "golf score JJJ6 --triples pair",
    "golf odds --decks 2",
    "golf odds --by kind",
    "golf advise --up 7 --known 9 --top 4 --opponent 3 --seen A,A",
    "golf advise --up 7,7,K --top 9 --drawn 3",
    "seka score 10c 9c joker",
    "seka odds --rules svara",
    "seka odds --players 2-3 --by kind",
    "seka equity AhKh7d --players 2-4 --fractions",
    "seka equity AhKhxx 21+,15-20:0.5 random --dead 6c --pot 60 --to-call 20 --rake-percent 5",
    "seka equity --all --by holding",
    "seka equity AhKh7d As9s9d,QsJs8s",
    *(f"seka solve {SMALL} {more}" for more in ("", "--by hand --sizes min,25", "--call difference --rake-percent 5")),
    *(f"seka exploit {name} {SMALL}" for name in ("random", "aggressive", "equilibrium", "seka-strategy-1.py")),
    f"seka advise unseen {SMALL}",
    f"seka advise AhKh7d --history 'blind raise=20' {SMALL}",
    "seka advise 9h8h7d --history 'bet=33 raise=70' --against random --rake-percent 5",
    "batch plan-1.toml",
]
CASES = [
    *(f"{command} --seed 1 --format json" for command in SEEDED),
    *(f"{command} --seed 1 --log log.{ending} -o out.csv" for command in LOGGED for ending in ("jsonl", "csv")),
    *(f"{command} --format json" for command in EXACT),
    *(f"{command} --format csv" for command in [*EXACT[:13], *(f"{each} --seed 1" for each in SEEDED[::9])]),
]


def results(command):
    """What a program could read from a command: its CSV's rows, its JSON less the words for people, or its log."""
    out, here = io.TextIOWrapper(io.BytesIO(), "utf-8"), os.getcwd()
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(out), redirect_stderr(io.StringIO()):
        os.chdir(shutil.copytree(RELEASED, Path(folder, "files")))
        try:
            with patch("sys.argv", ["cardodds", *shlex.split(command)]):
                main()
            out.seek(0)
            text = next(Path().glob("log.*")).read_text() if "--log" in command else out.read()
        finally:
            os.chdir(here)
    if "log.jsonl" in command:
        return [json.loads(line) for line in text.splitlines()]
    if "--format json" in command:
        document = json.loads(text)
        return document | {"meta": {key: x for key, x in document["meta"].items() if key not in ("notes", "details")}}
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
            return [(key, kept(each, f"{path}{key}.")) for key, each in value.items() if path + key in known]
        if isinstance(value, list):
            return [kept(each, path) for each in value]
        return round(value, 10) + 0.0 if isinstance(value, float) else value

    return hashlib.sha256(repr(kept(value)).encode()).hexdigest()[:12]


def family(command):
    """Commands that share their keys."""
    return " ".join([*command.split()[:2], "log" if "--log" in command else command.split()[-1]])


def api():
    """Each public name's parameters, with their defaults."""

    def parameters(thing):
        found = inspect.signature(thing).parameters.values()
        return [
            f"{each.kind.name[0]} {each.name}" + f"={each.default!r}" * (each.default is not each.empty)
            for each in found
        ]

    return {
        f"{package.__name__}.{name}": parameters(thing)
        for package in (cardodds, cardodds.golf, cardodds.seka)
        for name in package.__all__
        if callable(thing := getattr(package, name)) and name not in ("InputError", "Rules")
    }


if __name__ == "__main__":
    found, keys = {command: results(command) for command in CASES}, {}
    for command, value in found.items():
        keys.setdefault(family(command), {}).update(dict.fromkeys(paths(value)))
    digests = {command: digest(value, keys[family(command)]) for command, value in found.items()}
    joined = {name: " ".join(each) for name, each in keys.items()}
    signatures = {name: "; ".join(each) for name, each in api().items()}
    json.dump({"keys": joined, "digests": digests, "api": signatures}, sys.stdout, indent=0)
