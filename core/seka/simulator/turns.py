"""One turn of a hand: what the strategy chooses, and the move. `table` is that of hands.py.

A turn makes no move if it has left a question for a live strategy.
"""

from typing import Any

from ...engine.arrays import Array
from ...engine.dealing import draw_address, random_bits, uniform_below
from ...engine.lanes import select
from ...engine.numba_ext.jit import i64, kernel_helper, u64
from ..rules import betting
from ..rules.hand import NOBODY, BettingRules
from ..rules.moves import (
    ANY_AMOUNT,
    BLIND,
    DECLINE,
    FOLD,
    JOIN,
    LOOK,
    SHOW,
    amount_of,
    move_code,
    move_of,
)
from ..rules.seats import bit_if, has_bit
from ..strategy.choices import legal_amount, legal_move
from ..strategy.lineup import (
    alias_cells_start,
    blind_or_join_probability,
    follow_move,
    mixed_strategy_of,
    policy_row,
)
from ..strategy.tree import BettingTree
from .buffers import (
    BLIND_PURPOSE,
    CERTAIN,
    CHOICE_PURPOSE,
    FORCED,
    JOIN_PURPOSE,
    NO_ROW,
    OFF_THE_GRAPH,
    SIZE_PURPOSE,
    Setup,
    Trace,
)
from .callback_cache import CallbackCache, look_up_answer


@kernel_helper
def move_unseen(
    hand: Any,
    table: Any,
    setup: Setup,
    answers: CallbackCache | None,
    tree: BettingTree | None,
    trail: Trace,
) -> None:
    """Bet blind or look; join or decline."""
    stakes, player = setup.betting_rules, setup.lineup.players[u64(table.strategy[hand.seat])]
    moves, step = betting.legal_moves(hand, stakes), trail.steps[u64(table.steps)]
    if answers is not None and player.is_callback:
        chance = look_up_answer(answers, hand, table, moves, trail)
        if table.question:
            return
    else:
        chance = i64(blind_or_join_probability(tree, player, table.node[hand.seat], hand) * CERTAIN)
    purpose, yes, no = (
        (JOIN_PURPOSE, JOIN, DECLINE) if hand.invited else (BLIND_PURPOSE, BLIND, LOOK)
    )
    step.side = (
        i64(random_bits(u64(table.key), draw_address(hand.replay, purpose, hand.seat)) >> u64(32))
        >= chance
    )
    step.width, step.column, step.cut, step.row = 1, 0, chance, NO_ROW
    step.draw = FORCED
    if 0 < chance < CERTAIN:
        step.draw = OFF_THE_GRAPH if hand.invited else BLIND_PURPOSE << 16 | hand.seat
    move = yes if has_bit(moves, yes) and not step.side else no
    _make_move(hand, table, stakes, tree, trail, move_code(move, 0))


@kernel_helper
def move_seen(
    hand: Any,
    table: Any,
    setup: Setup,
    answers: CallbackCache | None,
    tree: BettingTree | None,
    trail: Trace,
) -> None:
    stakes, player = setup.betting_rules, setup.lineup.players[u64(table.strategy[hand.seat])]
    moves, step = betting.legal_moves(hand, stakes), trail.steps[u64(table.steps)]
    turn = (hand.round - 1) * hand.players + hand.seat
    bits = random_bits(u64(table.key), draw_address(hand.replay, CHOICE_PURPOSE, turn))
    step.draw, step.strategy, step.group = (
        CHOICE_PURPOSE << 16 | turn,
        table.strategy[hand.seat],
        table.group[hand.seat],
    )
    if answers is not None and player.is_callback:
        step.row, mix = NO_ROW, look_up_answer(answers, hand, table, moves, trail)
        mixes = answers.mixes
        if table.question:
            return
    else:
        step.row = policy_row(player, table.node[hand.seat], hand, stakes)
        mix, mixes = (
            alias_cells_start(
                player, mixed_strategy_of(setup.lineup, player, step.row, step.group)
            ),
            setup.lineup.cells,
        )
    step.choice = choice = _choose(mixes, mix, bits, step)
    move = legal_move(moves, choice)
    amount = legal_amount(hand, stakes, move, choice)
    if player.picks_any_amount:
        least, bits = (
            betting.min_amount(hand, stakes, move),
            random_bits(u64(table.key), draw_address(hand.replay, SIZE_PURPOSE, turn)),
        )
        is_any = choice == move_code(move, ANY_AMOUNT)
        amount, step.draw = (
            select(is_any, least + uniform_below(bits, amount - least + 1), amount),
            select(is_any, OFF_THE_GRAPH, step.draw),
        )
    table.capped |= betting.is_past_raising(hand, stakes) & (hand.replay == 0)
    _make_move(hand, table, stakes, tree, trail, move_code(move, amount))


@kernel_helper
def _make_move(
    hand: Any, table: Any, stakes: BettingRules, tree: BettingTree | None, trail: Trace, made: int
) -> None:
    step, move, was_invited = trail.steps[u64(table.steps)], move_of(made), hand.invited
    step.seat, rival = hand.seat, betting.show_rival(hand) if move == SHOW else NOBODY
    if rival != NOBODY and hand.replay == 0:
        table.compared |= 1 << hand.seat | 1 << rival
    step.paid = betting.apply_move(hand, stakes, move, amount_of(made))
    if tree is not None and not was_invited:
        follow_move(tree, table.node, hand, step.seat, move)
    table.moves += move != LOOK
    table.folded |= bit_if(step.seat, (move == FOLD) & (hand.replay == 0))
    if trail.is_kept:
        step.replay, step.move, step.bet, step.loser = hand.replay, move, hand.bet, NOBODY
        if rival != NOBODY:
            step.rival, step.loser = rival, rival if has_bit(hand.live, step.seat) else step.seat
            own, other = hand.strength[step.seat], hand.strength[rival]
            step.order = i64(own > other) - i64(own < other)
        table.steps += 1


@kernel_helper
def _choose(mixes: Array, mix: int, bits: Any, step: Any) -> int:
    width = i64(mixes[u64(mix)])
    column = i64(uniform_below(bits, width))
    cell = u64(mix + 1 + 3 * column)
    cut = 2 * i64(mixes[cell])
    side = i64(bits >> u64(32)) >= cut
    choice = select(side, mixes[cell + u64(2)], mixes[cell + u64(1)])
    step.width, step.column, step.cut, step.side = width, column, cut, side
    return int(i64(choice))
