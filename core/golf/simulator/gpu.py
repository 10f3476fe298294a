"""Golf on a GPU, by the kernels of hands.py and matches.py. A single hand is played as a match of one."""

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
from .hands import DEALING, Outcome, Setup, Stretch, play
from .matches import NO_TARGET, Running, add_hand, match_state, share_win
from .simulator import Simulator


class _Game(NamedTuple):
    setup: Setup
    has_short_stock: bool
    start: Array  # each player's total
    worth: Array  # of a win, by the number who share it
    is_match: bool
    target: int
    most_hands: int


def _game(table: Simulator, totals: Sequence[int] | None) -> Any:
    """`totals` are None for single hands."""
    start, worth = np.array(totals or [0] * table.players), np.array(share_values(table.players))
    _, target, later_hands = match_state(table.rules, start, 0)
    length = (False, NO_TARGET, 1) if totals is None else (True, target, 1 + later_hands)
    return upload(_Game(table.setup, table.has_short_stock, start, worth, *length))


def hands(table: Simulator, rotate: bool, by: str, least: int, most: int) -> TallyFunction:
    rows, by_score = table.players * (by == "player"), table.players * (by == "score")
    tallies = [
        ("score", (rows, 2)),
        ("wins", (rows, rows + 1)),
        ("scores", (by_score, most - least + 1)),
    ]
    return partial(
        tally_on_gpu,
        _simulate,
        [*tallies, ("", (0, 2)), ("", (0,))],
        [(_game(table, None), rotate, least)],
    )


def matches(table: Simulator, totals: Sequence[int]) -> TallyFunction:
    rows = table.players
    tallies = [
        ("totals", (rows, 2)),
        ("wins", (rows, rows + 1)),
        ("", (0, 0)),
        ("hands", (1, 2)),
        ("unfinished", (1,)),
    ]
    return partial(tally_on_gpu, _simulate, tallies, [(_game(table, totals), False, 0)])


def comparison(
    table: Simulator, totals: Sequence[int] | None, pairs: gpu.EntrantPairs, field_size: int | None
) -> TallyFunction:
    return gpu.comparison(_measure, _game(table, totals), pairs, field_size)


@kernel_helper
def _simulate(first: int, count: int, sums: Any, game: _Game, rotate: bool, least: int) -> None:
    total_sums, wins, scores, hand_sums, unfinished = sums
    lineup, totals, sharers = (
        local_array(MAX_PLAYERS, i64),
        local_array(MAX_PLAYERS, i64),
        local_array(MAX_PLAYERS, i64),
    )
    players = len(game.start)
    for player in range(players):
        lineup[player] = player
    for number in range(first, first + count):
        played, is_unfinished = _play_match(
            game, number, lineup, number % players if rotate else 0, totals
        )
        share_win(totals, players, sharers)
        add_moments(hand_sums, (0,), played)
        atomic_add(unfinished, (0,), is_unfinished)
        for player in range(players):
            add_moments(total_sums, (player,), totals[player])
            atomic_add(wins, (player, sharers[player]), 1)
            atomic_add(scores, (player, totals[player] - least), 1)


@kernel_helper
def _measure(game: _Game, number: int, lineup: Array, results: Array) -> int:
    """Each player's points in a hand, or share of a match."""
    _, is_unfinished = _play_match(game, number, lineup, 0, results)
    if game.is_match:
        sharers = local_array(MAX_PLAYERS, i64)
        share_win(results, len(lineup), sharers)
        for player in range(len(lineup)):
            results[player] = game.worth[sharers[player]]
    return is_unfinished


@kernel_helper
def _play_match(
    game: _Game, number: int, lineup: Array, moved: int, totals: Array
) -> tuple[int, int]:
    """The deal has `moved` on so often before it. Returns how many hands it took, and whether it was cut off."""
    players, seated, strategies = (
        len(game.start),
        local_array(MAX_PLAYERS, i64),
        local_array(MAX_PLAYERS, i64),
    )
    outcome = Outcome(local_array((MAX_PLAYERS, 1), i32), local_array((MAX_PLAYERS, 1), u8))
    running = Running(
        local_array((MAX_PLAYERS, 1), i64),
        local_array(1, i64),
        local_array(1, i64),
        local_array(1, i64),
    )
    stretch = Stretch(running.numbers, local_array(1, WIDE_BLOCK), DEALING, SLOTS * players)
    running.going[0], running.numbers[0] = (
        0,
        number * (HAND_NUMBERS_PER_MATCH if game.is_match else 1),
    )
    for player in range(players):
        running.totals[player, 0] = game.start[player]
    played, goes_on = 0, 1
    while goes_on and played < game.most_hands:
        for seat in range(players):
            seated[seat] = i32(seat + moved + played) % i32(players)
            strategies[seat] = lineup[seated[seat]]
        if game.has_short_stock:
            play(game.setup, True, strategies[:players], stretch, outcome)
        else:
            play(game.setup, None, strategies[:players], stretch, outcome)
        played += 1
        goes_on = add_hand(outcome.scores, seated[:players], played, game.target, running)
    for player in range(players):
        totals[player] = running.totals[player, 0]
    return played, goes_on * (game.target != NO_TARGET)
