"""Seka on a GPU.

Each thread plays its own hands by the rules, with the kernels of hands.py and sessions.py, and adds
them to the same tallies that the processor's jobs return. There is no graph.
"""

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
from ...engine.numba_ext.jit import i32, i64, kernel_helper, u8, u16
from ...engine.percentiles import Bins, bin_of
from ...engine.tally import TallyFunction
from ...game import gpu
from ..rules.hand import UNLIMITED_CHIPS
from ..rules.scoring import ranking_of
from ..rules.settings import HAND_SIZE, MAX_PLAYERS
from ..strategy.lineup import joined_trees
from ..strategy.tree import BettingTree
from .buffers import ENDING, FATE_BITS, PLAYED_HAND, SHOWN, STEP, TABLE_FIGURES, Batch, Setup, Trace
from .cards import hand_number
from .dealing import DEALING_BLOCK
from .hands import play
from .sessions import (
    HAND_NUMBERS_PER_SESSION,
    Sessions,
    SessionTables,
    SessionTotals,
    advance_sessions,
    make_rebuys,
    update_totals,
)
from .simulator import Simulator

_HANDS_IN_A_LAUNCH = 200  # of each session
_NOT_CHARTED = -1
_FIGURES = len(TABLE_FIGURES)
_OUTCOME_WIDTH = 2 * MAX_PLAYERS + _FIGURES  # only the graph needs the payments after these
_FATE_MASK = (1 << FATE_BITS) - 1


class _DeviceTable(NamedTuple):
    """A simulator's table, in the GPU's memory."""

    setup: Setup
    tree: BettingTree
    stacks: Array  # by player


class _DeviceSessions(NamedTuple):
    """What sessions go by, and where they stand between launches. A thread has one at a time."""

    strategy_at: Array  # as in `Sessions`
    max_rebuys: int
    chart_column: Array  # [hand]: the column that shows the stacks after it, or _NOT_CHARTED
    bins: Bins  # of the final nets
    chart_bins: Bins
    tables: SessionTables  # a row for each thread
    totals: SessionTotals  # a column for each thread


def _upload_table(simulator: Simulator, stacks: tuple[int, ...] | None) -> Any:
    # A launch cannot take None.
    setup = simulator.setup._replace(replays=bool(simulator.setup.replays))
    chips = np.array(stacks or [UNLIMITED_CHIPS] * simulator.players)
    return upload(_DeviceTable(setup, joined_trees(simulator.policies), chips))


def hands(
    simulator: Simulator, stacks: tuple[int, ...] | None, rotate: bool, by: str
) -> TallyFunction:
    """Return the function that tallies hands as `HandsJob.run` does."""
    holding = ranking_of(simulator.rules).holding
    # One kernel serves every `by`. The tallies that are not wanted have no rows.
    player_rows = simulator.players if by == "player" else 0
    holding_rows = simulator.players if by == "hand" else 0
    figure_rows = _FIGURES if by == "table" else 0
    tallies = [
        ("net", (player_rows, 2)),
        ("net", (holding_rows, int(holding.max()) + 1, 3)),
        ("wins", (player_rows, player_rows + 1)),
        ("fates", (player_rows, SHOWN + 1)),
        ("figures", (figure_rows, 2)),
    ]
    launch = (_upload_table(simulator, stacks), rotate, upload(holding))
    return partial(tally_on_gpu, _tally_hands, tallies, [launch])


def comparison(
    simulator: Simulator,
    stacks: tuple[int, ...] | None,
    pairs: gpu.EntrantPairs,
    field_size: int | None,
) -> TallyFunction:
    """Return the function that tallies the deals of `compare`."""
    return gpu.comparison(_measure, _upload_table(simulator, stacks), pairs, field_size)


def session_tallies(
    sessions: Sessions, marks: list[int], bins: Bins, chart_bins: Bins
) -> TallyFunction:
    """Return the function that tallies whole sessions.

    The chart shows the stacks after each count of hands in `marks`, the last of which must be the
    length of a session.
    """
    players = len(sessions.stacks)
    chart_column = np.full(sessions.length, _NOT_CHARTED)
    chart_column[np.array(marks) - 1] = range(len(marks))
    on_device = _DeviceSessions(
        strategy_at=upload(sessions.strategy_at),
        max_rebuys=sessions.max_rebuys,
        chart_column=upload(chart_column),
        bins=bins,
        chart_bins=chart_bins,
        tables=SessionTables(
            session=device_array(THREADS),
            size=device_array(THREADS),
            seated=device_array(THREADS, players),
            stacks=device_array(THREADS, players),
        ),
        totals=SessionTotals(*(device_array(players, THREADS) for _ in SessionTotals._fields)),
    )
    tallies = [
        ("net", (players, 2)),
        ("hands", (players, 2)),
        ("bust", (players,)),
        ("ahead", (players,)),
        ("nets", (players, bins.size)),
        ("spread", (players, len(marks), chart_bins.size)),
        ("rebuys", (players if sessions.max_rebuys else 0, 2)),
    ]
    table = _upload_table(sessions.simulator, sessions.stacks)
    starts = range(0, sessions.length, _HANDS_IN_A_LAUNCH)
    launches = [(table, on_device, start) for start in starts]
    return partial(tally_on_gpu, _continue_session, tallies, launches, most=THREADS)


@kernel_helper
def _play_one(
    table: _DeviceTable, number: int, seated: Array, stacks: Array, dealt: Array, outcome: Array
) -> None:
    """Deal and play one hand. The last four arguments are the arrays of its `Batch`."""
    setup = table.setup
    players = len(table.stacks)
    block = local_array(1, DEALING_BLOCK)[0]
    block.key[0] = hand_key(setup.seed, number)
    cards = block.cards
    deal_lanes(block, 0, setup.deck_size, HAND_SIZE * players, cards)
    for seat in range(players):
        first = HAND_SIZE * seat
        dealt[seat, 0] = hand_number(
            u8(setup.gap), cards[first, 0], cards[first + 1, 0], cards[first + 2, 0]
        )
    numbers = local_array(1, i64)
    numbers[0] = number
    indices = local_array(1, i64)
    indices[0] = 0
    workspace = local_array(1, PLAYED_HAND)
    batch = Batch(numbers, seated, stacks, dealt[:players], local_array(1, i64), outcome, 0)
    no_trace = Trace(False, local_array(1, STEP), local_array(1, ENDING), workspace, None)
    play(setup, None, table.tree, batch, indices, no_trace, workspace)


@kernel_helper
def _tally_hands(
    first: int, count: int, sums: Any, table: _DeviceTable, rotate: bool, holding: Array
) -> None:
    """Play one thread's hands, and add them to the tallies that `hands` lists."""
    net, by_holding, wins, fates, figures = sums
    players = len(table.stacks)
    seated = local_array((1, MAX_PLAYERS), i64)
    stacks = local_array((1, MAX_PLAYERS), i64)
    dealt = local_array((MAX_PLAYERS, 1), u16)
    outcome = local_array((1, _OUTCOME_WIDTH), i32)
    for number in range(first, first + count):
        shift = number % players if rotate else 0
        for seat in range(players):
            # This is `(seat + shift) % players`, without the division.
            seated[0, seat] = seat + shift - players * (seat + shift >= players)
            stacks[0, seat] = table.stacks[seated[0, seat]]
        _play_one(table, number, seated, stacks, dealt, outcome)
        for seat in range(players):
            player = seated[0, seat]
            finish = outcome[0, players + seat]
            add_moments(net, (player,), outcome[0, seat])
            atomic_add(by_holding, (player, holding[dealt[seat, 0]], 0), 1)
            add_moments(by_holding, (player, holding[dealt[seat, 0]]), outcome[0, seat], 1)
            atomic_add(wins, (player, finish >> FATE_BITS), 1)
            atomic_add(fates, (player, finish & _FATE_MASK), 1)
        for figure in range(_FIGURES):
            add_moments(figures, (figure,), outcome[0, 2 * players + figure])


@kernel_helper
def _measure(table: _DeviceTable, number: int, seating: Array, nets: Array) -> int:
    """Do what `Simulator.measure` does, for one hand: fill in `nets` by seat, and return 0."""
    seated = local_array((1, MAX_PLAYERS), i64)
    stacks = local_array((1, MAX_PLAYERS), i64)
    outcome = local_array((1, _OUTCOME_WIDTH), i32)
    for seat in range(len(seating)):
        seated[0, seat] = seating[seat]
        stacks[0, seat] = table.stacks[seat]
    _play_one(table, number, seated, stacks, local_array((MAX_PLAYERS, 1), u16), outcome)
    for seat in range(len(seating)):
        nets[seat] = outcome[0, seat]
    return 0


@kernel_helper
def _continue_session(
    session: int, _: int, sums: Any, table: _DeviceTable, sessions: _DeviceSessions, start: int
) -> None:
    """Play one launch's hands of a session, from the hand `start`, and tally what is due."""
    net_sums, hand_sums, bust, ahead, nets, spread, rebuy_sums = sums
    players = len(table.stacks)
    length = len(sessions.chart_column)
    chips = sessions.totals.chips
    hands_played = sessions.totals.hands
    rebuys = sessions.totals.rebuys
    tables = sessions.tables
    thread = session % len(tables.size)
    row = slice(thread, thread + 1)
    own = SessionTables(
        tables.session[row], tables.size[row], tables.seated[row], tables.stacks[row]
    )
    seated = local_array((1, MAX_PLAYERS), i64)
    dealt = local_array((MAX_PLAYERS, 1), u16)
    outcome = local_array((1, _OUTCOME_WIDTH), i32)
    row_of = local_array(1, i64)
    row_of[0] = 0
    if start == 0:
        own.session[0] = thread
        own.size[0] = players
        for player in range(players):
            own.seated[0, player] = player
            own.stacks[0, player] = chips[player, thread] = table.stacks[player]
            hands_played[player, thread] = 0
            rebuys[player, thread] = 0
    for hand in range(start, min(start + _HANDS_IN_A_LAUNCH, length)):
        if own.size[0] > 1:
            for seat in range(players):
                seated[0, seat] = sessions.strategy_at[own.size[0], own.seated[0, seat]]
            number = session * HAND_NUMBERS_PER_SESSION + hand
            _play_one(table, number, seated, own.stacks, dealt, outcome)
            if sessions.max_rebuys and hand + 1 < length:
                make_rebuys(
                    outcome, row_of, own, sessions.totals, table.stacks, sessions.max_rebuys
                )
            advance_sessions(outcome, row_of, own, sessions.totals, hand + 1)
            update_totals(own, sessions.totals, hand + 1)
        column = sessions.chart_column[hand]
        if column == _NOT_CHARTED:
            continue
        for player in range(players):
            gain = chips[player, thread] - table.stacks[player] * (1 + rebuys[player, thread])
            atomic_add(spread, (player, column, bin_of(sessions.chart_bins, gain)), 1)
            if hand == length - 1:
                add_moments(net_sums, (player,), gain)
                add_moments(hand_sums, (player,), hands_played[player, thread])
                add_moments(rebuy_sums, (player,), rebuys[player, thread])
                max_loss = table.stacks[player] * (1 + sessions.max_rebuys)
                atomic_add(bust, (player,), gain == -max_loss)
                atomic_add(ahead, (player,), gain > 0)
                atomic_add(nets, (player, bin_of(sessions.bins, gain)), 1)
