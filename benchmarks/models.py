"""How closely the `model` of `seka stats` plays like a player whose parameters are hidden.

python benchmarks/models.py

Every seat gets `aggressive` or `threshold` with random parameters. The log keeps only the cards of
the final showdowns. The table is then played again by the models, and by the real strategies, and
each player's rates of staying in and of raising are compared.
"""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any, NamedTuple

from measuring import QUICK, folder, show

from cardodds import seka

TRIALS = 1 if QUICK else 2  # at each table
REPLAYED_HANDS = 100 if QUICK else 2000
HIDDEN = ["xx", "xx", "xx"]
TABLES: list[dict[str, Any]] = [
    {"players": 2},
    {"players": 3, "stack": 60},
    {"players": 6},
    {"players": 9},
    {"players": 4, "rules": "svara"},
    {"players": 3, "rules": "bulgarian"},
    {"players": 2, "rules": "russian"},
    {"players": 5, "rules": "russian", "stack": 300},
]


class Rates(NamedTuple):
    """Percentages of a player's first moves with cards seen."""

    stay: float
    raise_: float


def random_strategy(random: Random) -> str:
    """Return `threshold` or `aggressive`, with parameters from all over their useful ranges."""
    stay = random.randint(10, 24)
    size = random.choice(["min", "min", "25", "max"])
    shared = f"stay={stay},raise={random.randint(stay, 32)},size={size}"
    if random.random() < 1 / 3:
        return f"threshold:{shared}"
    return f"aggressive:bluff={random.uniform(0, 0.8):.2f},blind={random.random():.2f},{shared}"


def hide_unshown_cards(deal: dict[str, Any]) -> None:
    """Replace with xx every hand of a deal that is not turned up at its end."""
    folded = {move["seat"] for move in deal["moves"] if move["move"] == "fold"}
    out = folded | {move.get("loser") for move in deal["moves"]}
    dealt_in = {seat for seat, cards in enumerate(deal["dealt"], 1) if cards}
    shown = dealt_in - out if len(dealt_in - out) > 1 else set()
    for seat in dealt_in - shown:
        deal["dealt"][seat - 1] = HIDDEN


def played(log: Path, strategies: list[str], **options: Any) -> list[dict[str, Any]]:
    """Simulate a table, and return the records of its log."""
    seka.simulate(strategies, rotate=True, log=log, threads=1, **options)
    return list(map(json.loads, log.read_text().splitlines()))


def first_move_rates(records: list[dict[str, Any]]) -> list[Rates]:
    """Return each player's rates, counted straight from a log."""
    counts = [Counter[str]() for _ in records[0]["players"]]
    for record in records:
        first_moves: dict[int, str] = {}
        for move in record["moves"]:
            if move["move"] != "blind":
                first_moves.setdefault(record["players"][move["seat"] - 1], move["move"])
        for player, name in first_moves.items():
            counts[player - 1][name] += 1
    return [
        Rates(100 - 100 * moves["fold"] / moves.total(), 100 * moves["raise"] / moves.total())
        for moves in counts
    ]


def errors(log: Path, table: dict[str, Any], hands: int, seed: int) -> Iterator[float]:
    """Yield the larger error of the two rates, in percentage points, for each player at a table."""
    random = Random(seed)
    real = [random_strategy(random) for _ in range(table["players"])]
    records = played(log, real, hands=hands, seed=seed, **table)
    for record in records:
        for deal in (record, *record.get("replays", ())):
            hide_unshown_cards(deal)
    log.write_text("".join(json.dumps(record) + "\n" for record in records))
    models = [row["model"] for row in seka.stats(log).rows]

    options = {"hands": REPLAYED_HANDS, "seed": 0, **table}
    filled = [model or strategy for model, strategy in zip(models, real)]
    real_rates = first_move_rates(played(log, real, **options))
    model_rates = first_move_rates(played(log, filled, **options))
    for model, wanted, found in zip(models, real_rates, model_rates):
        if model:
            yield max(abs(found.stay - wanted.stay), abs(found.raise_ - wanted.raise_))


def main() -> None:
    """Print the errors for logs of each length."""
    rows = []
    tables = TABLES[:1] if QUICK else TABLES
    with folder() as scratch:
        for hands in (60, 200, 1000):
            found: list[float] = []
            for seed, table in enumerate(tables * TRIALS, 1):
                found += errors(scratch / "hands.jsonl", table, hands, seed)
            within = sum(error <= 5 for error in found)
            rows.append([hands, len(found), within, mean(found), max(found)])
    show(["hands", "players", "within 5 points", "mean error", "largest error"], rows, decimals=1)


if __name__ == "__main__":
    main()
