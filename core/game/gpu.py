"""The comparisons of compare.py on a GPU, where a thread plays every line-up of its deals."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ..engine.arrays import Array
from ..engine.cuda import add_moments, atomic_add, local_array, tally_on_gpu, upload
from ..engine.numba_ext.jit import i64, kernel_helper
from ..engine.tally import Tally, TallyFunction

_ROOM = 32  # for the seats of a table, or for the entrants

EntrantPairs = Sequence[tuple[int, int]]
PlayKernel = Callable[
    [Any, int, Array, Array], int
]  # (game, number, line-up, results by seat): whether it was cut short


class _Meeting(NamedTuple):
    lineups: Array  # [line-up, seat]: the entrant
    counts: Array  # likewise: whether that seat's result is the entrant's
    gaps: Array  # [row]: the two entrants whose difference is summed


def comparison(
    play: PlayKernel, game: Any, pairs: EntrantPairs, field_size: int | None
) -> TallyFunction:
    if field_size:
        between = list(combinations(range(len(pairs)), 2))
        meetings = [_against_field(len(pairs), field_size, [*pairs, *between])]
    else:
        meetings = [
            _Meeting(np.array([pair, pair[::-1]]), np.ones((2, 2), bool), np.array([pair]))
            for pair in pairs
        ]
    rows = len(meetings[0].gaps)
    tallies = [("gain", (rows * len(meetings), 2)), ("unfinished", (1,))]
    launches = [(game, upload(meeting), rows * index) for index, meeting in enumerate(meetings)]

    def run(first: int, count: int) -> Tally:
        sums = tally_on_gpu(_comparer(play), tallies, launches, first, count)
        sums["gain"], gaps = np.split(sums["gain"], [len(pairs)])
        return sums | ({"gaps": gaps, "gap_deals": np.array([count])} if len(gaps) else {})

    return run


def _against_field(field: int, players: int, gaps: list[tuple[int, int]]) -> _Meeting:
    """The field plays alone, and then each of the candidates before it takes each seat."""
    counts = np.vstack([np.ones(players, bool), *[np.eye(players, dtype=bool)] * field])
    entrant = np.array([field, *np.arange(field).repeat(players)])
    return _Meeting(np.where(counts, entrant[:, None], field), counts, np.array(gaps))


@cache
def _comparer(play: PlayKernel) -> Callable[..., None]:
    @kernel_helper
    def compare(first: int, count: int, sums: Any, game: Any, meeting: _Meeting, row: int) -> None:
        (gain, unfinished), results, won = sums, local_array(_ROOM, i64), local_array(_ROOM, i64)
        for number in range(first, first + count):
            for entrant in range(_ROOM):
                won[entrant] = 0
            for each in range(len(meeting.lineups)):
                lineup = meeting.lineups[each]
                atomic_add(unfinished, (0,), play(game, number, lineup, results))
                for seat in range(len(lineup)):
                    won[lineup[seat]] += results[seat] * meeting.counts[each, seat]
            for each in range(len(meeting.gaps)):
                add_moments(
                    gain, (row + each,), won[meeting.gaps[each, 0]] - won[meeting.gaps[each, 1]]
                )

    return compare
