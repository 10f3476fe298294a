"""Seka on a GPU. Each thread plays by the rules, with the kernels of hands.py and sessions.py, and has no graph."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.cuda import (
    THREADS,
    add_moments,
    atomic_add,
    device_array,
    local_array,
    tally_on_gpu,
    upload,
)
from ...engine.dealing import deal_lanes, hand_key
from ...engine.lanes import block_type
from ...engine.numba_ext.jit import i32, i64, kernel_helper, u8, u16
from ...engine.percentiles import Bins, bin_of
from ...engine.tally import TallyFunction
from ...game import gpu
from ..rules.hand import UNLIMITED_CHIPS
from ..rules.scoring import ranking_of
from ..rules.settings import HAND_SIZE, MAX_PLAYERS
from ..strategy.lineup import joined_trees
from ..strategy.tree import BettingTree
from .buffers import ENDING, FATE_BITS, SHOWN, STEP, TABLE_FIGURES, Batch, Setup, Trace
from .cards import hand_number
from .hands import play
from .sessions import (
    HAND_NUMBERS_PER_SESSION,
    Sessions,
    SessionTables,
    SessionTotals,
    advance_sessions,
)
from .simulator import Simulator

_HANDS_IN_A_LAUNCH = 200  # of each session
_NO_MARK = -1
_BLOCK = block_type(cards=(np.uint8, HAND_SIZE * MAX_PLAYERS + 1))
_FIGURES = len(TABLE_FIGURES)
_OUTCOME = 2 * MAX_PLAYERS + _FIGURES


class _Game(NamedTuple):
    setup: Setup
    tree: BettingTree
    stacks: Array  # by player


class _Evening(NamedTuple):
    """What sessions go by, and where they stand between launches."""

    strategy_at: Array
    marks: Array  # [hand]: the column of the chart that looks at the stacks after it
    bins: Bins
    chart_bins: Bins
    tables: SessionTables
    standing: SessionTotals


def _game(table: Simulator, stacks: tuple[int, ...] | None) -> Any:
    setup = table.setup._replace(replays=bool(table.setup.replays))  # a launch cannot take None
    return upload(
        _Game(
            setup,
            joined_trees(table.policies),
            np.array(stacks or [UNLIMITED_CHIPS] * table.players),
        )
    )


def hands(table: Simulator, stacks: tuple[int, ...] | None, rotate: bool, by: str) -> TallyFunction:
    holding, rows = ranking_of(table.rules).holding, table.players * (by == "player")
    tallies = [
        ("net", (rows, 2)),
        ("net", (table.players * (by == "hand"), int(holding.max()) + 1, 3)),
        ("wins", (rows, rows + 1)),
        ("fates", (rows, SHOWN + 1)),
        ("figures", (len(TABLE_FIGURES) * (by == "table"), 2)),
    ]
    return partial(tally_on_gpu, _hands, tallies, [(_game(table, stacks), rotate, upload(holding))])


def comparison(
    table: Simulator,
    stacks: tuple[int, ...] | None,
    pairs: gpu.EntrantPairs,
    field_size: int | None,
) -> TallyFunction:
    return gpu.comparison(_measure, _game(table, stacks), pairs, field_size)


def session_tallies(
    sessions: Sessions, marks: list[int], bins: Bins, chart_bins: Bins
) -> TallyFunction:
    rows, length, columns = (
        len(sessions.stacks),
        sessions.length,
        np.full(sessions.length, _NO_MARK),
    )
    columns[np.array(marks) - 1] = range(len(marks))
    tables = SessionTables(
        device_array(THREADS),
        device_array(THREADS),
        device_array(THREADS, rows),
        device_array(THREADS, rows),
    )
    standing = SessionTotals(device_array(rows, THREADS), device_array(rows, THREADS))
    evening = _Evening(
        upload(sessions.strategy_at), upload(columns), bins, chart_bins, tables, standing
    )
    game = _game(sessions.simulator, sessions.stacks)
    tallies = [("net", (rows, 2)), ("hands", (rows, 2)), ("bust", (rows,)), ("ahead", (rows,))]
    tallies += [("nets", (rows, bins.size)), ("spread", (rows, len(marks), chart_bins.size))]
    launches = [(game, evening, start) for start in range(0, length, _HANDS_IN_A_LAUNCH)]
    return partial(tally_on_gpu, _evening, tallies, launches, most=THREADS)


@kernel_helper
def _play(
    game: _Game, number: int, seated: Array, stacks: Array, dealt: Array, outcome: Array
) -> None:
    """The last four are those of a `Batch` of one hand."""
    setup, block, numbers, places = (
        game.setup,
        local_array(1, _BLOCK)[0],
        local_array(1, i64),
        local_array(1, i64),
    )
    numbers[0], places[0], block.key[0], cards = (
        number,
        0,
        hand_key(setup.seed, number),
        block.cards,
    )
    deal_lanes(block, 0, setup.deck, HAND_SIZE * len(game.stacks), cards)
    for seat in range(len(game.stacks)):
        at = HAND_SIZE * seat
        dealt[seat, 0] = hand_number(
            u8(setup.gap), cards[at, 0], cards[at + 1, 0], cards[at + 2, 0]
        )
    batch = Batch(
        numbers, seated, stacks, dealt[: len(game.stacks)], local_array(1, i64), outcome, 0
    )
    trail = Trace(
        False, local_array(1, STEP), local_array(1, ENDING), local_array((1, 1), i64), None
    )
    play(setup, None, game.tree, batch, places, trail)


@kernel_helper
def _hands(first: int, count: int, sums: Any, game: _Game, rotate: bool, holding: Array) -> None:
    net, by_holding, wins, fates, figures = sums
    seated, stacks, players = (
        local_array((1, MAX_PLAYERS), i64),
        local_array((1, MAX_PLAYERS), i64),
        len(game.stacks),
    )
    dealt, outcome = local_array((MAX_PLAYERS, 1), u16), local_array((1, _OUTCOME), i32)
    for number in range(first, first + count):
        moved = number % players if rotate else 0
        for seat in range(players):
            seated[0, seat] = seat + moved - players * (seat + moved >= players)
            stacks[0, seat] = game.stacks[seated[0, seat]]
        _play(game, number, seated, stacks, dealt, outcome)
        for seat in range(players):
            player, ending = seated[0, seat], outcome[0, players + seat]
            add_moments(net, (player,), outcome[0, seat])
            atomic_add(by_holding, (player, holding[dealt[seat, 0]], 0), 1)
            add_moments(by_holding, (player, holding[dealt[seat, 0]]), outcome[0, seat], 1)
            atomic_add(wins, (player, ending >> FATE_BITS), 1)
            atomic_add(fates, (player, ending & (1 << FATE_BITS) - 1), 1)
        for figure in range(_FIGURES):
            add_moments(figures, (figure,), outcome[0, 2 * players + figure])


@kernel_helper
def _measure(game: _Game, number: int, lineup: Array, results: Array) -> int:
    seated, stacks, outcome = (
        local_array((1, MAX_PLAYERS), i64),
        local_array((1, MAX_PLAYERS), i64),
        local_array((1, _OUTCOME), i32),
    )
    for seat in range(len(lineup)):
        seated[0, seat], stacks[0, seat] = lineup[seat], game.stacks[seat]
    _play(game, number, seated, stacks, local_array((MAX_PLAYERS, 1), u16), outcome)
    for seat in range(len(lineup)):
        results[seat] = outcome[0, seat]
    return 0


@kernel_helper
def _evening(session: int, _: int, sums: Any, game: _Game, evening: _Evening, start: int) -> None:
    """Play some hands of one session, from the hand `start`."""
    net_sums, hand_sums, bust, ahead, nets, spread = sums
    players, length, row = len(game.stacks), len(evening.marks), session % len(evening.tables.size)
    (chips, hands), every, own = evening.standing, evening.tables, slice(row, row + 1)
    table = SessionTables(every.session[own], every.size[own], every.seated[own], every.stacks[own])
    seated, outcome, net = (
        local_array((1, MAX_PLAYERS), i64),
        local_array((1, _OUTCOME), i32),
        local_array((MAX_PLAYERS, 1), i32),
    )
    if start == 0:
        table.session[0], table.size[0] = row, players
        for player in range(players):
            table.seated[0, player], hands[player, row] = player, 0
            table.stacks[0, player] = chips[player, row] = game.stacks[player]
    for hand in range(start, min(start + _HANDS_IN_A_LAUNCH, length)):
        if table.size[0] > 1:
            for seat in range(players):
                seated[0, seat] = evening.strategy_at[table.size[0], table.seated[0, seat]]
            number = session * HAND_NUMBERS_PER_SESSION + hand
            _play(game, number, seated, table.stacks, local_array((MAX_PLAYERS, 1), u16), outcome)
            for seat in range(table.size[0]):
                net[seat, 0] = outcome[0, seat]
            advance_sessions(net[:players], table, evening.standing)
        for player in range(players * (evening.marks[hand] != _NO_MARK)):
            gain = chips[player, row] - game.stacks[player]
            atomic_add(spread, (player, evening.marks[hand], bin_of(evening.chart_bins, gain)), 1)
            if hand == length - 1:
                add_moments(net_sums, (player,), gain)
                add_moments(hand_sums, (player,), hands[player, row])
                atomic_add(bust, (player,), chips[player, row] == 0)
                atomic_add(ahead, (player,), gain > 0)
                atomic_add(nets, (player, bin_of(evening.bins, gain)), 1)
