"""Seka on a GPU. Each thread plays by the rules, with the kernels of hands.py and sessions.py, and has no graph."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.cuda import THREADS, add, add_moments, local, reserve, tally, upload
from ...engine.dealing import deal, key_of
from ...engine.jit import helper, i32, i64, u8, u16
from ...engine.lanes import block_type
from ...engine.percentiles import Bins, bin_of
from ...engine.tally import Tallier
from ...game import gpu
from ..rules.hand import ENDLESS
from ..rules.scoring import ranking_of
from ..rules.settings import HAND_SIZE, MOST_PLAYERS
from ..strategy.tree import Tree
from .cards import hand_number
from .hands import play
from .layout import ENDING, FATE_BITS, FIGURES, SHOWN, STEP, Batch, Setup, Trail
from .lineup import tree_of
from .sessions import NUMBERS_IN_A_SESSION, Sessions, Standing, Tables, carry_on
from .simulator import Simulator

_HANDS_IN_A_LAUNCH = 200  # of each session
_NO_MARK = -1
_BLOCK = block_type(cards=(np.uint8, HAND_SIZE * MOST_PLAYERS + 1))
_FIGURES = len(FIGURES)
_OUTCOME = 2 * MOST_PLAYERS + _FIGURES


class _Game(NamedTuple):
    setup: Setup
    tree: Tree
    stacks: Array  # by player


class _Evening(NamedTuple):
    """What sessions go by, and where they stand between launches."""

    strategy_at: Array
    marks: Array  # [hand]: the column of the chart that looks at the stacks after it
    bins: Bins
    chart_bins: Bins
    tables: Tables
    standing: Standing


def _game(table: Simulator, stacks: tuple[int, ...] | None) -> Any:
    setup = table.setup._replace(replays=bool(table.setup.replays))  # a launch cannot take None
    return upload(_Game(setup, tree_of(table.plays), np.array(stacks or [ENDLESS] * table.players)))


def hands(table: Simulator, stacks: tuple[int, ...] | None, rotate: bool, by: str) -> Tallier:
    holding, rows = ranking_of(table.rules).holding, table.players * (by == "player")
    tallies = [
        ("net", (rows, 2)),
        ("net", (table.players * (by == "hand"), int(holding.max()) + 1, 3)),
        ("wins", (rows, rows + 1)),
        ("fates", (rows, SHOWN + 1)),
        ("figures", (len(FIGURES) * (by == "table"), 2)),
    ]
    return partial(tally, _hands, tallies, [(_game(table, stacks), rotate, upload(holding))])


def comparison(table: Simulator, stacks: tuple[int, ...] | None, pairs: gpu.Pairs, field_size: int | None) -> Tallier:
    return gpu.comparison(_measure, _game(table, stacks), pairs, field_size)


def evenings(sessions: Sessions, marks: list[int], bins: Bins, chart_bins: Bins) -> Tallier:
    rows, length, columns = len(sessions.stacks), sessions.length, np.full(sessions.length, _NO_MARK)
    columns[np.array(marks) - 1] = range(len(marks))
    tables = Tables(reserve(THREADS), reserve(THREADS), reserve(THREADS, rows), reserve(THREADS, rows))
    standing = Standing(reserve(rows, THREADS), reserve(rows, THREADS))
    evening = _Evening(upload(sessions.strategy_at), upload(columns), bins, chart_bins, tables, standing)
    game = _game(sessions.simulator, sessions.stacks)
    tallies = [("net", (rows, 2)), ("hands", (rows, 2)), ("bust", (rows,)), ("ahead", (rows,))]
    tallies += [("nets", (rows, bins.size)), ("spread", (rows, len(marks), chart_bins.size))]
    launches = [(game, evening, start) for start in range(0, length, _HANDS_IN_A_LAUNCH)]
    return partial(tally, _evening, tallies, launches, most=THREADS)


@helper
def _play(game: _Game, number: int, seated: Array, stacks: Array, dealt: Array, outcome: Array) -> None:
    """The last four are those of a `Batch` of one hand."""
    setup, block, numbers, places = game.setup, local(1, _BLOCK)[0], local(1, i64), local(1, i64)
    numbers[0], places[0], block.key[0], cards = number, 0, key_of(setup.seed, number), block.cards
    deal(block, 0, setup.deck, HAND_SIZE * len(game.stacks), cards)
    for seat in range(len(game.stacks)):
        at = HAND_SIZE * seat
        dealt[seat, 0] = hand_number(u8(setup.gap), cards[at, 0], cards[at + 1, 0], cards[at + 2, 0])
    batch = Batch(numbers, seated, stacks, dealt[: len(game.stacks)], local(1, i64), outcome, 0)
    trail = Trail(False, local(1, STEP), local(1, ENDING), local((1, 1), i64), None)
    play(setup, None, game.tree, batch, places, trail)


@helper
def _hands(first: int, count: int, sums: Any, game: _Game, rotate: bool, holding: Array) -> None:
    net, by_holding, wins, fates, figures = sums
    seated, stacks, players = local((1, MOST_PLAYERS), i64), local((1, MOST_PLAYERS), i64), len(game.stacks)
    dealt, outcome = local((MOST_PLAYERS, 1), u16), local((1, _OUTCOME), i32)
    for number in range(first, first + count):
        moved = number % players if rotate else 0
        for seat in range(players):
            seated[0, seat] = seat + moved - players * (seat + moved >= players)
            stacks[0, seat] = game.stacks[seated[0, seat]]
        _play(game, number, seated, stacks, dealt, outcome)
        for seat in range(players):
            player, ending = seated[0, seat], outcome[0, players + seat]
            add_moments(net, (player,), outcome[0, seat])
            add(by_holding, (player, holding[dealt[seat, 0]], 0), 1)
            add_moments(by_holding, (player, holding[dealt[seat, 0]]), outcome[0, seat], 1)
            add(wins, (player, ending >> FATE_BITS), 1)
            add(fates, (player, ending & (1 << FATE_BITS) - 1), 1)
        for figure in range(_FIGURES):
            add_moments(figures, (figure,), outcome[0, 2 * players + figure])


@helper
def _measure(game: _Game, number: int, lineup: Array, results: Array) -> int:
    seated, stacks, outcome = local((1, MOST_PLAYERS), i64), local((1, MOST_PLAYERS), i64), local((1, _OUTCOME), i32)
    for seat in range(len(lineup)):
        seated[0, seat], stacks[0, seat] = lineup[seat], game.stacks[seat]
    _play(game, number, seated, stacks, local((MOST_PLAYERS, 1), u16), outcome)
    for seat in range(len(lineup)):
        results[seat] = outcome[0, seat]
    return 0


@helper
def _evening(session: int, _: int, sums: Any, game: _Game, evening: _Evening, start: int) -> None:
    """Play some hands of one session, from the hand `start`."""
    net_sums, hand_sums, bust, ahead, nets, spread = sums
    players, length, row = len(game.stacks), len(evening.marks), session % len(evening.tables.size)
    (chips, hands), every, own = evening.standing, evening.tables, slice(row, row + 1)
    table = Tables(every.session[own], every.size[own], every.seated[own], every.stacks[own])
    seated, outcome, net = local((1, MOST_PLAYERS), i64), local((1, _OUTCOME), i32), local((MOST_PLAYERS, 1), i32)
    if start == 0:
        table.session[0], table.size[0] = row, players
        for player in range(players):
            table.seated[0, player], hands[player, row] = player, 0
            table.stacks[0, player] = chips[player, row] = game.stacks[player]
    for hand in range(start, min(start + _HANDS_IN_A_LAUNCH, length)):
        if table.size[0] > 1:
            for seat in range(players):
                seated[0, seat] = evening.strategy_at[table.size[0], table.seated[0, seat]]
            number = session * NUMBERS_IN_A_SESSION + hand
            _play(game, number, seated, table.stacks, local((MOST_PLAYERS, 1), u16), outcome)
            for seat in range(table.size[0]):
                net[seat, 0] = outcome[0, seat]
            carry_on(net[:players], table, evening.standing)
        for player in range(players * (evening.marks[hand] != _NO_MARK)):
            gain = chips[player, row] - game.stacks[player]
            add(spread, (player, evening.marks[hand], bin_of(evening.chart_bins, gain)), 1)
            if hand == length - 1:
                add_moments(net_sums, (player,), gain)
                add_moments(hand_sums, (player,), hands[player, row])
                add(bust, (player,), chips[player, row] == 0)
                add(ahead, (player,), gain > 0)
                add(nets, (player, bin_of(evening.bins, gain)), 1)
