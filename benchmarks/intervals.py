"""How often the ± of Seka's `advise` and `review`, at their default efforts, holds a far more costly reference.

The decisions are those of `odds` in simulated hands, and every move of each is valued and reviewed. Each sample has a
seed of its own: samples that share one err together, even for different decisions.
"""

import json
import random
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from measuring import QUICK, folder, show

from cardodds import seka
from cardodds.report import Z95, Report
from cardodds.runs.run import open_run
from cardodds.seka.advice.grading import SAMPLE_SIZES, Grader, SeatHistory, hands_held, positions_of
from cardodds.seka.advice.spots import Spot
from cardodds.seka.advice.values import MoveValues, move_values
from cardodds.seka.rules.moves import Move
from cardodds.seka.strategy.bet_sizes import ANY_SIZE, BetSizes, abstract_moves, read_sizes

SAMPLES, REFERENCE = (
    (1, 2_000) if QUICK else (4, 300_000)
)  # at the default effort, for each decision; deals
REPORT = Report((), {})
COLUMNS = [
    "command",
    "players",
    "intervals",
    "hold it",
    "given its own ±",
    "ranges",
    "these hold it",
    "median ±",
]


class Interval(NamedTuple):
    miss: float  # how far the figure is from the reference
    margin: float
    doubt: float  # the reference's own ±
    is_range: bool  # the sample is too thin, or the search is cut short


def run_with(dice: random.Random):
    return open_run(REPORT, {}, {"seed": dice.getrandbits(48), "threads": 1})


def decisions(
    players: int, opponents: Sequence[str], sizes: BetSizes | None, dice: random.Random, log: Path
) -> Iterator[Spot]:
    """One from each hand that the player does not simply fold. Half the hands have stacks."""
    for number in count():
        against, seat = opponents[number % len(opponents)], dice.randrange(players)
        table = ["odds" if each == seat else against for each in range(players)]
        stack = dice.choice([None, dice.randint(100, 1000)])
        seka.simulate(
            table, rotate=False, hands=1, stack=stack, seed=dice.getrandbits(48), log=log, threads=1
        )
        record = json.loads(log.read_text())
        states = [seka.State.of(record["dealt"], stacks=stack)]
        for move in record["moves"]:
            states.append(states[-1].after(move))
        if any(move["seat"] == seat + 1 and move["move"] != "fold" for move in record["moves"]):
            judge, line = Grader(against, sizes, SAMPLE_SIZES, REPORT), positions_of(states)
            told = SeatHistory(
                line,
                seat,
                hands_held(states[-1], seat),
                judge.opponent_indexes(range(1, players + 1), seat),
            )
            turns = [place for place, at in enumerate(line[:-1]) if at.seat == seat]
            with run_with(dice) as run:
                spot = judge.spot(told, dice.choice(turns), run)
            yield spot


def compared(
    values: MoveValues, moves: Sequence[Move], found: Sequence[float], right: Sequence[float]
) -> list[Interval]:
    """`found` and `right` are a figure for those moves, and its error. It is no interval if both are certain."""
    is_range = values.foresight is not None or any(map(values.is_undersampled, moves))
    return [Interval(abs(found[0] - right[0]), Z95 * found[1], Z95 * right[1], is_range)] * (
        found[1] + right[1] > 1e-9
    )


def measure(
    spots: Iterator[Spot], dice: random.Random
) -> Iterator[tuple[list[Interval], list[Interval]]]:
    """For each decision that has a ±: the intervals of `advise`, and those of `review`."""
    for spot in spots:
        moves, advised, reviewed = sorted(abstract_moves(spot.position, spot.sizes)), [], []
        with run_with(dice) as run:
            trial = move_values(spot, moves, run, 500)
            if all(trial.of(move)[1] < 1e-9 for move in moves):
                continue
            with patch(
                "cardodds.seka.advice.values._MAX_BRANCHES", 1000 * REFERENCE
            ):  # one sample, and not several
                reference = move_values(spot, moves, run, REFERENCE)
        for _ in range(SAMPLES):
            with run_with(dice) as run:
                values = move_values(spot, moves, run, None)
            for move in moves:
                advised += compared(values, [move], values.of(move), reference.of(move))
            judge = Grader((), spot.listed_sizes, SAMPLE_SIZES, REPORT)
            with run_with(dice) as run:
                for move in moves:
                    values = judge._values_of(spot, move, None, run)
                    best, *cost = values.cost(move)
                    reviewed += compared(values, [move, best], cost, reference.cost(move)[1:])
        yield advised, reviewed


def summary(by_decision: Sequence[list[Interval]]) -> list[object]:
    """The ± of a share comes from the spread between decisions, as the intervals of one tend to miss together."""
    owner = np.repeat(range(len(by_decision)), list(map(len, by_decision)))
    miss, margin, doubt, is_range = np.reshape(
        [each for part in by_decision for each in part], (-1, 4)
    ).T
    is_held, plain, ranges = miss <= np.hypot(margin, doubt), is_range == 0, is_range == 1

    def share(held: np.ndarray, among: np.ndarray) -> str:
        if not among.any():
            return ""
        mean = held[among].mean()
        error = np.linalg.norm(np.bincount(owner[among], held[among] - mean)) / among.sum()
        return f"{mean:.0%}" + f" ± {100 * Z95 * error:.0f}" * bool(error)

    plains = [plain.sum(), share(miss <= margin, plain), share(is_held, plain)]
    return [*plains, ranges.sum(), share(is_held, ranges), np.median(margin)]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("players", type=int, nargs="*", default=[6] if QUICK else [3, 6, 11])
    parser.add_argument("--decisions", type=int, default=2 if QUICK else 30, help="at each table")
    parser.add_argument(
        "--expert", action="store_true", help="meet the default opponents, which are solved first"
    )
    parser.add_argument("--sizes", default=ANY_SIZE, help="the amounts to weigh, as for advise")
    parser.add_argument("--quick", action="store_true", help="only show that the script works")
    options, rows = parser.parse_args(), []
    sizes = read_sizes(options.sizes, seka.Rules())
    with folder() as place:
        for players in options.players:
            opponents, dice = (
                ["expert"] if options.expert else ["aggressive", "odds"],
                random.Random(players),
            )
            spots = decisions(players, opponents, sizes, dice, place / "hand.jsonl")
            measured = measure(spots, dice)
            for name, parts in zip(("advise", "review"), zip(*islice(measured, options.decisions))):
                rows.append([name, players, *summary(parts)])
    show(COLUMNS, sorted(rows), 1)


if __name__ == "__main__":
    main()
