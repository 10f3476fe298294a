"""One turn of a hand in the kernel of hands.py: what the strategy chooses, and the move.

`hand` is a PLAYED_HAND record. If the seat has a callback policy whose answer is not known yet, the
turn makes no move, and leaves a question in `hand.question`.
"""

from typing import Any

from ...engine.dealing import draw_address, random_bits, uniform_below
from ...engine.lanes import select
from ...engine.numba_ext.jit import i64, kernel_helper, u64
from ...engine.random_stream import PURPOSE_SHIFT
from ..rules import betting
from ..rules.hand import NOBODY, BettingRules
from ..rules.moves import ANY_AMOUNT, BLIND, DECLINE, FOLD, JOIN, LOOK, SHOW, move_code
from ..rules.seats import bit_if, has_bit
from ..strategy.choices import legal_amount, legal_move
from ..strategy.lineup import (
    CELL_WORDS,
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
    hand: Any, setup: Setup, answers: CallbackCache | None, tree: BettingTree | None, trace: Trace
) -> None:
    """Make a move that comes before the cards are seen: blind or look, or else join or decline."""
    rules = setup.betting_rules
    seat = hand.seat
    player = setup.lineup.players[u64(hand.strategy[u64(seat)])]
    moves = betting.legal_moves(hand, rules)
    if answers is not None and player.is_callback:
        threshold = look_up_answer(answers, hand, moves, trace)
        if hand.question:
            return
    else:
        probability = blind_or_join_probability(tree, player, hand.node[u64(seat)], hand)
        threshold = i64(probability * CERTAIN)
    purpose = JOIN_PURPOSE if hand.invited else BLIND_PURPOSE
    accept = JOIN if hand.invited else BLIND
    refuse = DECLINE if hand.invited else LOOK
    bits = random_bits(u64(hand.key), draw_address(hand.replay, purpose, seat))
    refuses = i64(bits >> u64(32)) >= threshold
    move = accept if has_bit(moves, accept) and not refuses else refuse
    if trace.is_kept:
        step = trace.steps[u64(hand.step_count)]
        step.width = 1
        step.column = 0
        step.threshold = threshold
        step.side = refuses
        step.draw = FORCED
        if 0 < threshold < CERTAIN:
            step.draw = OFF_THE_GRAPH if hand.invited else BLIND_PURPOSE << PURPOSE_SHIFT | seat
    _make_move(hand, rules, tree, trace, move, 0)


@kernel_helper
def move_seen(
    hand: Any, setup: Setup, answers: CallbackCache | None, tree: BettingTree | None, trace: Trace
) -> None:
    """Make a betting move, drawn from the mixed strategy for the seat's cards."""
    rules = setup.betting_rules
    seat = u64(hand.seat)  # an unsigned index needs no test for a negative one
    player = setup.lineup.players[u64(hand.strategy[seat])]
    moves = betting.legal_moves(hand, rules)
    fits_graph = True
    if answers is not None and player.is_callback:
        row = NO_ROW
        cells = answers.cells
        start = look_up_answer(answers, hand, moves, trace)
        if hand.question:
            return
        fits_graph = not trace.endings[hand.ending].reads_cards
    else:
        row = policy_row(player, hand.node[seat], hand, rules)
        cells = setup.lineup.cells
        mixed_strategy = mixed_strategy_of(setup.lineup, player, row, hand.bucket[seat])
        start = alias_cells_start(player, mixed_strategy)

    # Sample the alias table at `start` (see `lineup.alias_rows`). The low half of the draw picks a
    # column, and the high half a side of its threshold.
    turn = (hand.round - 1) * hand.players + hand.seat
    bits = random_bits(u64(hand.key), draw_address(hand.replay, CHOICE_PURPOSE, turn))
    width = i64(cells[u64(start)])
    column = i64(uniform_below(bits, width))
    cell = u64(start + 1 + CELL_WORDS * column)
    threshold = 2 * i64(cells[cell])
    side = i64(bits >> u64(32)) >= threshold
    choice = i64(select(side, cells[cell + u64(2)], cells[cell + u64(1)]))

    move = legal_move(moves, choice)
    amount = legal_amount(hand, rules, move, choice)
    if player.picks_any_amount:
        # ANY_AMOUNT is above every limit, so for that choice `amount` is the largest legal one.
        is_any = choice == move_code(move, ANY_AMOUNT)
        least = betting.min_amount(hand, rules, move)
        bits = random_bits(u64(hand.key), draw_address(hand.replay, SIZE_PURPOSE, turn))
        amount = select(is_any, least + uniform_below(bits, amount - least + 1), amount)
        fits_graph &= not is_any
    hand.capped |= betting.is_past_raising(hand, rules) & (hand.replay == 0)
    if trace.is_kept:
        step = trace.steps[u64(hand.step_count)]
        step.strategy = hand.strategy[seat]
        step.row = row
        step.bucket = hand.bucket[seat]
        step.draw = CHOICE_PURPOSE << PURPOSE_SHIFT | turn if fits_graph else OFF_THE_GRAPH
        step.width = width
        step.column = column
        step.threshold = threshold
        step.side = side
        step.choice = choice
    _make_move(hand, rules, tree, trace, move, amount)


@kernel_helper
def _make_move(
    hand: Any, rules: BettingRules, tree: BettingTree | None, trace: Trace, move: int, amount: int
) -> None:
    """Make a legal move, follow it in every seat's tree, and finish its step in the trace."""
    seat = hand.seat
    is_first_deal = hand.replay == 0
    was_invited = hand.invited
    rival = betting.show_rival(hand) if move == SHOW else NOBODY
    if rival != NOBODY and is_first_deal:
        hand.compared |= 1 << seat | 1 << rival
    hand.moves += move != LOOK
    hand.folded |= bit_if(seat, (move == FOLD) & is_first_deal)
    paid = betting.apply_move(hand, rules, move, amount)
    if tree is not None and not was_invited:
        follow_move(tree, hand.node, hand, seat, move)
    if trace.is_kept:
        step = trace.steps[u64(hand.step_count)]
        step.replay = hand.replay
        step.seat = seat
        step.move = move
        step.paid = paid
        step.bet = hand.bet
        step.loser = NOBODY
        if rival != NOBODY:
            step.rival = rival
            step.loser = rival if has_bit(hand.live, seat) else seat
            lead = hand.strength[seat] - hand.strength[rival]
            step.comparison = i64(lead > 0) - i64(lead < 0)
        hand.step_count += 1
