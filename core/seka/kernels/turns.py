"""One turn of a hand: what the strategy chooses, and the move. `table` is that of hands.py.

Each kind of turn returns its move, or NOBODY if it has left a question for a live strategy.
"""

from typing import Any

from ...engine.arrays import Array
from ...engine.dealing import address, below, draw
from ...engine.jit import helper, i64, u64
from ...engine.lanes import pick
from ..rules import betting
from ..rules.hand import NOBODY, Stakes
from ..rules.moves import BLIND, DECLINE, FOLD, JOIN, LOOK, SHOW
from ..rules.seats import count, first, has, just
from ..rules.situations import situation
from ..strategy.choices import ANY, code, follow, legal_amount, legal_move, skips_turns
from .answers import Answers, look_up_answer
from .layout import (
    BLINDING,
    CHOOSING,
    FORCED,
    JOINING,
    NO_ROW,
    OFF_THE_GRAPH,
    SIZING,
    Trail,
)
from .packing import Packed, Trees

_CERTAIN = 2**32


@helper
def move_unseen(
    hand: Any, table: Any, stakes: Stakes, strategies: Packed, answers: Answers | None, trail: Trail, ending: Any
) -> int:
    """Bet blind or look; join or decline."""
    player, moves, step = (
        strategies.players[u64(table.strategy[hand.seat])],
        betting.legal(hand, stakes),
        trail.steps[u64(table.steps)],
    )
    if answers is not None and player.is_live:
        chance = look_up_answer(answers, hand, table, moves, trail.steps, ending)
        if table.question:
            return NOBODY
    else:
        chance = (
            player.join[count(hand.winners), count(hand.live ^ hand.winners)]
            if hand.invited
            else player.blind[hand.seat]
        )
    purpose, yes, no = (JOINING, JOIN, DECLINE) if hand.invited else (BLINDING, BLIND, LOOK)
    step.side = i64(draw(u64(table.key), address(hand.replay, purpose, hand.seat)) >> u64(32)) >= chance
    step.width, step.column, step.cut, step.row = 1, 0, chance, NO_ROW
    step.draw = OFF_THE_GRAPH if hand.invited else BLINDING << 16 | hand.seat if 0 < chance < _CERTAIN else FORCED
    move = yes if has(moves, yes) and not step.side else no
    _make_move(hand, table, stakes, trail.is_kept, step, move, 0)
    return move


@helper
def move_seen(
    hand: Any, table: Any, stakes: Stakes, strategies: Packed, answers: Answers | None, trail: Trail, ending: Any
) -> int:
    player, moves, step = (
        strategies.players[u64(table.strategy[hand.seat])],
        betting.legal(hand, stakes),
        trail.steps[u64(table.steps)],
    )
    turn = (hand.round - 1) * hand.players + hand.seat
    bits = draw(u64(table.key), address(hand.replay, CHOOSING, turn))
    step.draw, step.groups = CHOOSING << 16 | turn, player.groups
    step.group = table.group[hand.seat] + is_heads(bits, player.coin_column, player.coin_cut)
    if answers is not None and player.is_live:
        step.row, step.mix = NO_ROW, look_up_answer(answers, hand, table, moves, trail.steps, ending)
        mixes = answers.mixes
        if table.question:
            return NOBODY
    else:
        step.strategy, step.row = table.strategy[hand.seat], _row_of(hand, table, stakes, player)
        step.mix, mixes = mix_of(player, strategies.entries, step.row, step.group), strategies.mixes
    choice = _choose(mixes, step.mix, bits, step)
    move = legal_move(moves, choice)
    amount = legal_amount(hand, stakes, move, choice)
    if player.picks_any_amount:
        least, bits = betting.least(hand, stakes, move), draw(u64(table.key), address(hand.replay, SIZING, turn))
        is_any = choice == code(move, ANY)
        amount, step.draw = (
            pick(is_any, least + below(bits, amount - least + 1), amount),
            pick(is_any, OFF_THE_GRAPH, step.draw),
        )
    table.capped |= betting.is_late(hand, stakes) & (hand.replay == 0)
    _make_move(hand, table, stakes, trail.is_kept, step, move, amount)
    return move


@helper
def _make_move(hand: Any, table: Any, stakes: Stakes, is_told: bool, step: Any, move: int, amount: int) -> None:
    step.seat, was_live = hand.seat, hand.live
    if move == SHOW and hand.replay == 0 and betting.rival(hand) != NOBODY:
        table.compared |= 1 << hand.seat | 1 << betting.rival(hand)
    step.paid = betting.play(hand, stakes, move, amount)
    table.moves += move != LOOK
    table.folded |= just(step.seat, (move == FOLD) & (hand.replay == 0))
    if is_told:
        step.replay, step.move, step.bet, step.loser = hand.replay, move, hand.bet, NOBODY
        if move == SHOW and hand.live != was_live:
            step.loser, step.draw = first(hand.live ^ was_live), OFF_THE_GRAPH
        table.steps += 1


@helper
def _row_of(hand: Any, table: Any, stakes: Stakes, player: Any) -> int:
    row: int = player.rows if skips_turns(hand) else table.row[hand.seat]
    if row == player.rows and player.knows_situations:
        row += situation(hand, stakes, player.players, player.heeds_price != 0)
    return row


@helper
def mix_of(player: Any, entries: Array, row: int, group: int) -> Any:
    """Its place in the strategies' `mixes`."""
    entry = u64(player.first_entry + (row * player.groups + group << player.is_wide))
    mix = i64(entries[entry]) | (i64(entries[entry + u64(1)]) << 16 if player.is_wide else 0)
    return player.first_mix + mix * player.mix_size


@helper
def _choose(mixes: Array, mix: int, bits: Any, step: Any) -> int:
    width = i64(mixes[u64(mix)])
    column = i64(below(bits, width))
    cell = u64(mix + 1 + 3 * column)
    cut = 2 * i64(mixes[cell])
    side = i64(bits >> u64(32)) >= cut
    choice = pick(side, mixes[cell + u64(2)], mixes[cell + u64(1)])
    step.width, step.column, step.cut, step.side = width, column, cut, side
    return int(i64(choice))


@helper
def is_heads(bits: Any, column: int, cut: int) -> Any:
    """Whether a draw would fall below the cut of that column, in a mix of two."""
    return (u64(below(bits, 2)) == u64(column)) & (bits >> u64(32) < u64(cut))


@helper
def follow_trees(hand: Any, table: Any, players: Array, trees: Trees, move: int) -> None:
    (limit, next_row), strategy, row, following = trees, -1, 0, 0
    for seat in range(hand.players):
        if table.strategy[seat] != strategy or table.row[seat] != row:  # neighbours often share a place
            strategy, row = table.strategy[seat], table.row[seat]
            start, rows, sizes = players[strategy].first_edge, players[strategy].rows, players[strategy].sizes
            following = follow(limit[start:], next_row[start:], rows, sizes, row, move, hand.bet)
        table.row[seat] = following
