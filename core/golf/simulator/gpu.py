"""Golf on a GPU, with the kernels of hands.py and matches.py in one lane (see engine/cuda.py).

`hands`, `matches` and `comparison` each return a function that gives the same tally as the
processor's job. A single hand is played as a match of one hand.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.cuda import add_moments, atomic_add, local_array, tally_on_gpu, upload
from ...engine.numba_ext.jit import i32, i64, kernel_helper, u8
from ...engine.tally import TallyFunction, share_values
from ...game import gpu
from ..rules.settings import HAND_NUMBERS_PER_MATCH, MAX_PLAYERS, SLOTS
from .block import WIDE_BLOCK
from .hands import DEALING, Outcome, Segment, Setup, play
from .matches import NO_TARGET, RunningMatches, add_hand, match_state, share_win
from .simulator import Simulator


class _Game(NamedTuple):
    """What is the same for every match."""

    setup: Setup
    has_short_stock: bool
    start_totals: Array  # [player]
    share_values: Array  # the units that a winner gets, by the number of winners
    is_match: bool
    by_wins: bool  # whether `compare` measures shares of wins, as it always does in a match
    target: int
    max_hands: int


def _upload_game(table: Simulator, totals: Sequence[int] | None, by_wins: bool = False) -> Any:
    """Return a `_Game` on the GPU. `totals` is None for single hands."""
    start_totals = np.array(totals or [0] * table.players)
    is_match = totals is not None
    match = match_state(table.rules, start_totals, 0)
    game = _Game(
        setup=table.setup,
        has_short_stock=table.has_short_stock,
        start_totals=start_totals,
        share_values=np.array(share_values(table.players)),
        is_match=is_match,
        by_wins=by_wins or is_match,
        target=match.target if is_match else NO_TARGET,
        max_hands=1 + match.hands_left if is_match else 1,
    )
    return upload(game)


def hands(table: Simulator, rotate: bool, by: str, least: int, most: int) -> TallyFunction:
    """Return the tally function of `simulate`. Scores range from `least` to `most`."""
    mean_rows = table.players if by == "player" else 0
    histogram_rows = table.players if by == "score" else 0
    tallies = [  # in the order of `sums` in `_simulate`; those with no rows are not wanted
        ("score", (mean_rows, 2)),
        ("wins", (mean_rows, mean_rows + 1)),
        ("scores", (histogram_rows, most - least + 1)),
        ("hands", (0, 2)),
        ("unfinished", (0,)),
    ]
    return partial(tally_on_gpu, _simulate, tallies, [(_upload_game(table, None), rotate, least)])


def matches(table: Simulator, totals: Sequence[int]) -> TallyFunction:
    """Return the tally function of `simulate --matches`, starting from `totals` if any."""
    tallies = [
        ("totals", (table.players, 2)),
        ("wins", (table.players, table.players + 1)),
        ("scores", (0, 0)),
        ("hands", (1, 2)),
        ("unfinished", (1,)),
    ]
    return partial(tally_on_gpu, _simulate, tallies, [(_upload_game(table, totals), False, 0)])


def comparison(
    table: Simulator,
    totals: Sequence[int] | None,
    pairs: gpu.EntrantPairs,
    field_size: int | None,
    by_wins: bool = False,
) -> TallyFunction:
    """Return the tally function of `compare`, for single hands if `totals` is None.

    Single hands are measured in points unless `by_wins`.
    """
    return gpu.comparison(_measure, _upload_game(table, totals, by_wins), pairs, field_size)


@kernel_helper
def _simulate(first: int, count: int, sums: Any, game: _Game, rotate: bool, least: int) -> None:
    """Play one thread's matches, and add their results to `sums`."""
    total_sums, wins, histogram, hand_sums, unfinished = sums
    lineup = local_array(MAX_PLAYERS, i64)
    totals = local_array(MAX_PLAYERS, i64)
    sharers = local_array(MAX_PLAYERS, i64)
    players = len(game.start_totals)
    for player in range(players):
        lineup[player] = player
    for number in range(first, first + count):
        rotation = number % players if rotate else 0
        played, is_unfinished = _play_match(game, number, lineup, rotation, totals)
        share_win(totals, players, sharers)
        add_moments(hand_sums, (0,), played)
        atomic_add(unfinished, (0,), is_unfinished)
        for player in range(players):
            add_moments(total_sums, (player,), totals[player])
            atomic_add(wins, (player, sharers[player]), 1)
            atomic_add(histogram, (player, totals[player] - least), 1)


@kernel_helper
def _measure(game: _Game, number: int, lineup: Array, results: Array) -> int:
    """Write each player's points, or their share of the win. Return 1 if it was cut off."""
    _, is_unfinished = _play_match(game, number, lineup, 0, results)
    if game.by_wins:
        sharers = local_array(MAX_PLAYERS, i64)
        share_win(results, len(lineup), sharers)
        for player in range(len(lineup)):
            results[player] = game.share_values[sharers[player]]
    return is_unfinished


@kernel_helper
def _play_match(
    game: _Game, number: int, lineup: Array, rotation: int, totals: Array
) -> tuple[int, int]:
    """Play one match, in which player `rotation` has the first seat at first, and fill `totals`.

    Return the number of hands that it took, and 1 if it was cut off before reaching its target.
    """
    players = len(game.start_totals)
    seated = local_array(MAX_PLAYERS, i64)
    strategies = local_array(MAX_PLAYERS, i64)
    outcome = Outcome(local_array((MAX_PLAYERS, 1), i32), local_array((MAX_PLAYERS, 1), u8))
    running = RunningMatches(
        local_array((MAX_PLAYERS, 1), i64),
        local_array(1, i64),
        local_array(1, i64),
        local_array(1, i64),
    )
    segment = Segment(running.numbers, local_array(1, WIDE_BLOCK), DEALING, SLOTS * players)
    running.active[0] = 0
    running.numbers[0] = number * HAND_NUMBERS_PER_MATCH if game.is_match else number
    for player in range(players):
        running.totals[player, 0] = game.start_totals[player]
    played = 0
    active = 1
    while active and played < game.max_hands:
        for seat in range(players):
            seated[seat] = i32(seat + rotation + played) % i32(players)
            strategies[seat] = lineup[seated[seat]]
        # The two calls have different types, so that each compiles only its own way of drawing.
        if game.has_short_stock:
            play(game.setup, True, strategies[:players], segment, outcome, None)
        else:
            play(game.setup, None, strategies[:players], segment, outcome, None)
        played += 1
        active = add_hand(outcome.scores, seated[:players], played, game.target, running)
    for player in range(players):
        totals[player] = running.totals[player, 0]
    return played, active if game.target != NO_TARGET else 0
