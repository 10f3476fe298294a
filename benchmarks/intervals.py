"""How often the ± of Seka's `advise` and `review`, at their default efforts, holds a far more costly reference.

The decisions are those of `odds` in simulated hands. With `--expert` it meets the default opponents, which must be
solved first, in place of `aggressive` and `odds`.
"""

import json
import random
import sys
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import numpy as np
from measuring import QUICK, folder, show

from cardodds import seka
from cardodds.report import Z95
from cardodds.seka.advice import values
from cardodds.seka.rules.state import State

OPPONENTS = ["expert"] if "--expert" in sys.argv else ["aggressive", "odds"]
TABLES, DECISIONS, SEEDS, REFERENCE = ((6,), 3, 1, 2_000) if QUICK else ((3, 6, 11), 12, 3, 300_000)

Measured = tuple[float, float, float]  # how far a figure is from the reference, its ±, and the reference's


def decisions(players: int, log: Path) -> Iterator[tuple[str, State, str]]:
    """An opponent, a state and the move made in it, from a hand in which it did not fold. `log` holds that hand."""
    for seed in count():
        against = OPPONENTS[seed % len(OPPONENTS)]
        seat = random.Random(seed).randint(1, players)
        table = ["odds" if each == seat else against for each in range(1, players + 1)]
        seka.simulate(table, hands=1, seed=seed, log=log, threads=1)
        record, own = json.loads(log.read_text()), []
        state = State.of(record["dealt"])
        for move in record["moves"]:
            if state.seat == seat and "look" in state.legal:
                own.append((state, "look"))
                state = state.after("look")
            before, state = state, state.after(move)
            if before.seat == seat:
                own.append((before, str(state._position.steps[-1].played)))
        if any(move not in ("look", "fold") for _, move in own):
            yield against, *random.Random(seed).choice(own[:2])  # later ones are mostly exact


def advice(against: str, state: State, **effort: int) -> dict[str, tuple[float, float]]:
    view = state.view()
    question = {"history": state._position.told, "players": view.players, "against": against, "threads": 1}
    rows = seka.advise(view.cards if view.holding else "unseen", **question, **effort).rows
    return {
        row["move"] + f"={row['target']}" * bool(row["target"]): (row["value"], Z95 * row["value_se"]) for row in rows
    }


def measure(players: int, log: Path) -> Iterator[tuple[list[Measured], list[Measured]]]:
    """For each decision that is sampled: the intervals of `advise`, and those of `review`."""
    for against, state, played in decisions(players, log):
        if not any(error for _, error in advice(against, state, samples=500, seed=0).values()):
            continue
        reference, advised, reviewed = advice(against, state, samples=REFERENCE, seed=0), [], []
        best, doubt = max(reference.values())
        cost, doubt = best - reference[played][0], (doubt + reference[played][1]) * (best > reference[played][0])
        for seed in range(1, SEEDS + 1):
            found = advice(against, state, seed=seed).items()
            advised += [
                (abs(x - reference[move][0]), margin, reference[move][1]) for move, (x, margin) in found if margin
            ]
            rows = seka.review(log, seat=state.seat, against=against, seed=seed, threads=1).rows
            row = next(row for row in rows if (row["step"], row["move"]) == (len(state.history) + 1, played))
            reviewed += [(abs(row["cost"] - cost), Z95 * row["cost_se"], doubt)] * bool(cost or row["cost_se"])
        yield advised, reviewed


def main() -> None:
    values._MOST_BRANCHES = 100 * REFERENCE * (1 + 99 * QUICK)  # so that the reference is one sample, and not several
    rows = []
    with folder() as place:
        for players in TABLES:
            commands = zip(*islice(measure(players, place / "hand.jsonl"), DECISIONS))
            for name, parts in zip(("advise", "review"), commands):
                misses, margins, doubts = np.reshape([each for part in parts for each in part], (-1, 3)).T
                held = (f"{np.mean(misses <= room):.0%}" for room in (margins, np.hypot(margins, doubts)))
                rows.append((name, players, len(misses), *held, np.median(margins), np.median(doubts)))
    show(["command", "players", "intervals", "hold it", "given its own ±", "median ±", "its own ±"], sorted(rows), 1)


if __name__ == "__main__":
    main()
