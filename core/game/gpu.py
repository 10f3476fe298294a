"""The comparisons of compare.py on a GPU, where one thread plays every line-up of its deals.

An entrant is one of the strategies being compared, by its index. With `--field`, the field is
one more entrant, after the candidates.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ..engine.arrays import Array
from ..engine.cuda import add_moments, atomic_add, local_array, tally_on_gpu, upload
from ..engine.numba_ext.jit import i64, kernel_helper
from ..engine.tally import Tally, TallyFunction

_LOCAL_SIZE = 32  # a thread's arrays have a fixed size: enough for all the seats or entrants
_NO_SEAT = -1

EntrantPairs = Sequence[tuple[int, int]]
# Takes the game's data, a deal's number, the entrant in each seat, and an array to fill with
# each seat's result. Returns 1 if the deal was a match that was cut short, and otherwise 0.
PlayKernel = Callable[[Any, int, Array, Array], int]


class _Contest(NamedTuple):
    """The line-ups that one launch plays on each deal, and the differences that it tallies."""

    lineups: Array  # [line-up, seat]: the entrant
    is_scored: Array  # [line-up, seat]: whether the seat's result is added to its entrant's
    lead_seat: Array  # [line-up]: the seat whose lead is tallied, or _NO_SEAT
    pairs: Array  # [row, 2]: the two entrants whose difference is tallied in that row


def comparison(
    play: PlayKernel, game: Any, pairs: EntrantPairs, field_size: int | None
) -> TallyFunction:
    """Return a replacement for the comparison's `run` that plays on the GPU.

    `pairs` has the two entrants of each row of the report. `field_size` is the number of
    players with `--field`, or None if each pair plays heads-up.
    """
    if field_size:
        candidates = len(pairs)
        between_candidates = list(combinations(range(candidates), 2))
        contests = [_against_field(candidates, field_size, [*pairs, *between_candidates])]
    else:
        contests = [_heads_up(pair) for pair in pairs]
    rows_per_contest = len(contests[0].pairs)
    tallies = [
        ("gain", (rows_per_contest * len(contests), 2)),
        ("unfinished", (1,)),
        ("leads", (len(pairs) * ((field_size or 2) + 1), 2)),
    ]
    launches = [
        (game, upload(contest), rows_per_contest * index) for index, contest in enumerate(contests)
    ]

    def run(first: int, count: int) -> Tally:
        tally = tally_on_gpu(_compare_kernel(play), tallies, launches, first, count)
        # Any rows after the report's own are the differences between candidates.
        tally["gain"], gaps = np.split(tally["gain"], [len(pairs)])
        if len(gaps):
            tally |= {"gaps": gaps, "gap_deals": np.array([count])}
        return tally | {"lead_deals": np.array([count])}

    return run


def _heads_up(pair: tuple[int, int]) -> _Contest:
    """Return a contest in which two entrants play each deal from both seats."""
    return _Contest(
        np.array([pair, pair[::-1]]), np.ones((2, 2), bool), np.arange(2), np.array([pair])
    )


def _against_field(candidates: int, players: int, pairs: EntrantPairs) -> _Contest:
    """Return a contest in which the field plays alone, and then each candidate takes each seat."""
    field = candidates
    lineups = [np.full(players, field)]
    is_scored = [np.ones(players, bool)]
    for candidate in range(candidates):
        for is_own_seat in np.eye(players, dtype=bool):
            lineups.append(np.where(is_own_seat, candidate, field))
            is_scored.append(is_own_seat)
    lead_seat = [_NO_SEAT, *list(range(players)) * candidates]
    return _Contest(np.array(lineups), np.array(is_scored), np.array(lead_seat), np.array(pairs))


@cache
def _compare_kernel(play: PlayKernel) -> Callable[..., None]:
    """Return what each GPU thread runs, for one game's `play`."""

    @kernel_helper
    def compare(
        first: int, count: int, sums: Any, game: Any, contest: _Contest, first_row: int
    ) -> None:
        gain, unfinished, leads = sums
        players = contest.lineups.shape[1]
        results = local_array(_LOCAL_SIZE, i64)  # by seat
        totals = local_array(_LOCAL_SIZE, i64)  # by entrant, over the line-ups of one deal
        for number in range(first, first + count):
            for entrant in range(_LOCAL_SIZE):
                totals[entrant] = 0
            lead_row = first_row * (players + 1)
            total_lead = 0
            for index in range(len(contest.lineups)):
                lineup = contest.lineups[index]
                atomic_add(unfinished, (0,), play(game, number, lineup, results))
                for seat in range(len(lineup)):
                    # A product rather than a branch, so that the threads stay in step.
                    totals[lineup[seat]] += results[seat] * contest.is_scored[index, seat]
                lead_seat = contest.lead_seat[index]
                if lead_seat == _NO_SEAT:
                    continue
                lead = 0
                for seat in range(players):
                    lead += results[lead_seat] - results[seat]
                add_moments(leads, (lead_row + lead_seat,), lead)
                total_lead += lead
                if lead_seat == players - 1:  # the entrant has now had every seat
                    add_moments(leads, (lead_row + players,), total_lead)
                    lead_row += players + 1
                    total_lead = 0
            for row in range(len(contest.pairs)):
                difference = totals[contest.pairs[row, 0]] - totals[contest.pairs[row, 1]]
                add_moments(gain, (first_row + row,), difference)

    return compare
