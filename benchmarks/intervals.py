"""How often the ± of Seka's `advise` and `review`, at their default efforts, holds the true value.

The true value is taken from a far larger sample, the *reference*. The decisions are those of `odds`
in simulated hands, and every move of each is valued and reviewed. Each sample has a seed of its
own, because samples that share one err together, even for different decisions.

The reference has an error of its own, so a true 95% interval from 100,000 deals would hold it only
91% of the time. The column "given its own ±" allows for that.
"""

import json
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import chain, count, islice
from pathlib import Path
from random import Random
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from measuring import QUICK, folder, show

from cardodds import seka
from cardodds.report import Z95, Report
from cardodds.runs.run import Run, open_run
from cardodds.seka.advice.grading import SAMPLE_SIZES, Grader, SeatHistory, hands_held, positions_of
from cardodds.seka.advice.spots import Spot
from cardodds.seka.advice.values import MoveValues, move_values
from cardodds.seka.rules.moves import Move
from cardodds.seka.strategy.bet_sizes import ANY_SIZE, BetSizes, abstract_moves, read_sizes

SAMPLES = 1 if QUICK else 4  # at the default effort, for each decision
REFERENCE_DEALS = 2_000 if QUICK else 300_000
TRIAL_DEALS = 500  # enough to see whether a decision's values are exact
NO_ERROR = 1e-9  # a smaller standard error is that of an exact figure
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
    """One figure with its ±, compared with the reference."""

    miss: float  # how far the figure is from the reference
    margin: float
    reference_margin: float
    is_range: bool  # the sample is too thin, or the search is cut short


def new_run(random: Random) -> AbstractContextManager[Run]:
    """Open a run on one thread, with a new seed."""
    return open_run(REPORT, {}, {"seed": random.getrandbits(48), "threads": 1})


def decisions(
    players: int, opponents: Sequence[str], sizes: BetSizes | None, random: Random, log: Path
) -> Iterator[Spot]:
    """Yield one decision from each hand that the player does not simply fold.

    Half of the hands have stacks.
    """
    for number in count():
        against = opponents[number % len(opponents)]
        seat = random.randrange(players)
        table = [against] * players
        table[seat] = "odds"
        stack = random.choice([None, random.randint(100, 1000)])
        seed = random.getrandbits(48)
        seka.simulate(table, rotate=False, hands=1, stack=stack, seed=seed, log=log, threads=1)
        record = json.loads(log.read_text())
        if all(move["move"] == "fold" for move in record["moves"] if move["seat"] == seat + 1):
            continue

        states = [seka.State.of(record["dealt"], stacks=stack)]
        for move in record["moves"]:
            states.append(states[-1].after(move))
        line = positions_of(states)
        grader = Grader(against, sizes, SAMPLE_SIZES, REPORT)
        opponent_indexes = grader.opponent_indexes(range(1, players + 1), seat)
        history = SeatHistory(line, seat, hands_held(states[-1], seat), opponent_indexes)
        turns = [index for index, position in enumerate(line[:-1]) if position.seat == seat]
        with new_run(random) as run:
            spot = grader.spot(history, random.choice(turns), run)
        yield spot


def compared(
    values: MoveValues, moves: Sequence[Move], found: Sequence[float], reference: Sequence[float]
) -> list[Interval]:
    """Return the interval of a figure about some moves, or nothing if it is exact.

    `found` and `reference` are each that figure and its standard error.
    """
    figure, error = found
    reference_figure, reference_error = reference
    if error + reference_error <= NO_ERROR:
        return []
    is_range = values.foresight is not None or any(map(values.is_undersampled, moves))
    return [Interval(abs(figure - reference_figure), Z95 * error, Z95 * reference_error, is_range)]


def measure(
    spots: Iterator[Spot], random: Random
) -> Iterator[tuple[list[Interval], list[Interval]]]:
    """Yield the intervals of `advise` and those of `review`, for each decision that has a ±."""
    for spot in spots:
        moves = sorted(abstract_moves(spot.position, spot.sizes))
        with new_run(random) as run:
            trial = move_values(spot, moves, run, TRIAL_DEALS)
            if all(trial.of(move)[1] < NO_ERROR for move in moves):
                continue
            # With this much room, the reference is one sample and not several.
            with patch("cardodds.seka.advice.values._MAX_BRANCHES", 1000 * REFERENCE_DEALS):
                reference = move_values(spot, moves, run, REFERENCE_DEALS)
        advised = []
        reviewed = []
        for _ in range(SAMPLES):
            with new_run(random) as run:
                values = move_values(spot, moves, run, None)
            for move in moves:
                advised += compared(values, [move], values.of(move), reference.of(move))
            grader = Grader((), spot.listed_sizes, SAMPLE_SIZES, REPORT)
            with new_run(random) as run:
                for move in moves:
                    values = grader._values_of(spot, move, None, run)
                    best, *cost = values.cost(move)
                    reviewed += compared(values, [move, best], cost, reference.cost(move)[1:])
        yield advised, reviewed


def summary(by_decision: Sequence[list[Interval]]) -> list[object]:
    """Return the cells of a row, from `intervals` on.

    The ± of a share comes from the spread between decisions, because the intervals of one decision
    tend to miss together.
    """
    decision = np.repeat(range(len(by_decision)), list(map(len, by_decision)))
    intervals = np.reshape(list(chain(*by_decision)), (-1, len(Interval._fields)))
    miss, margin, reference_margin, range_flag = intervals.T
    is_held = miss <= np.hypot(margin, reference_margin)
    is_range = range_flag == 1

    def share(holds: np.ndarray, among: np.ndarray) -> str:
        if not among.any():
            return ""
        mean = holds[among].mean()
        error = np.linalg.norm(np.bincount(decision[among], holds[among] - mean)) / among.sum()
        return f"{mean:.0%} ± {100 * Z95 * error:.0f}" if error else f"{mean:.0%}"

    return [
        (~is_range).sum(),
        share(miss <= margin, ~is_range),
        share(is_held, ~is_range),
        is_range.sum(),
        share(is_held, is_range),
        np.median(margin),
    ]


def main() -> None:
    """Print a row for each command and number of players."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("players", type=int, nargs="*", default=[6] if QUICK else [3, 6, 11])
    parser.add_argument("--decisions", type=int, default=2 if QUICK else 30, help="at each table")
    parser.add_argument("--expert", action="store_true", help="meet the default opponents")
    parser.add_argument("--sizes", default=ANY_SIZE, help="the amounts to weigh, as for advise")
    parser.add_argument("--quick", action="store_true", help="only show that the script works")
    options = parser.parse_args()
    sizes = read_sizes(options.sizes, seka.Rules())
    opponents = ["expert"] if options.expert else ["aggressive", "odds"]
    rows = []
    with folder() as scratch:
        for players in options.players:
            random = Random(players)
            spots = decisions(players, opponents, sizes, random, scratch / "hand.jsonl")
            advised, reviewed = zip(*islice(measure(spots, random), options.decisions))
            rows.append(["advise", players, *summary(advised)])
            rows.append(["review", players, *summary(reviewed)])
    show(COLUMNS, sorted(rows), 1)


if __name__ == "__main__":
    main()
