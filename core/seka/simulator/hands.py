"""The kernel that plays whole hands by the rules, one at a time: any amounts, stacks and replays.

It follows the phases of rules/phases.py, and turns.py makes each move. Everywhere `hand` is a
PLAYED_HAND record. An argument that a run does not need is None, and its code is then not compiled.
"""

from typing import Any

from ...engine.arrays import Array
from ...engine.dealing import draw_address, hand_key, random_bits, uniform_below
from ...engine.lanes import select
from ...engine.numba_ext.jit import i64, kernel_helper, scalar_kernel, u8, u64
from ...engine.random_stream import DEAL_PURPOSE
from ..rules import betting, phases
from ..rules.hand import NOBODY
from ..rules.seats import bit_count, has_bit, several_bits
from ..rules.settings import HAND_SIZE
from ..strategy.lineup import BUCKET_SHIFT, STRENGTH_MASK, first_node
from ..strategy.tree import OFF_TREE, BettingTree
from .buffers import (
    DEALT,
    FATE_BITS,
    FOLDED,
    FORCED,
    MAX_HAND_STEPS,
    SHOWN,
    TABLE_FIGURES,
    UNCONTESTED,
    Batch,
    Setup,
    Trace,
)
from .callback_cache import CallbackCache
from .cards import hand_number
from .turns import move_seen, move_unseen

_FIGURES = len(TABLE_FIGURES)
_POT, _MOVES, _RAKE, _SHOWDOWN, _TIE, _CAPPED = range(_FIGURES)


@scalar_kernel
def play(
    setup: Setup,
    answers: CallbackCache | None,
    tree: BettingTree | None,
    batch: Batch,
    indices: Array,
    trace: Trace,
    workspace: Array,
) -> int:
    """Play the dealt hands at some indices until the trace is full, and return how many that was.

    A hand that reaches a question with no answer yet gets no outcome, and must be played again.
    `workspace` is an array of one PLAYED_HAND, which may hold anything.
    """
    hand = workspace[0]
    hand.step_count = hand.deal_count = 0
    for done in range(len(indices)):
        is_full = done == len(trace.endings) or hand.step_count + MAX_HAND_STEPS > len(trace.steps)
        if trace.is_kept and is_full:
            return done
        index = u64(indices[done])
        hand.index = index
        hand.key = hand_key(setup.seed, batch.numbers[index])
        hand.moves = hand.capped = hand.compared = hand.folded = hand.question = 0
        hand.first_step = hand.deal_start = hand.step_count
        hand.ending = done if trace.is_kept else 0
        ending = trace.endings[hand.ending]

        table = index if len(batch.stacks) > 1 else u64(0)
        seating = index if len(batch.seated) > 1 else u64(0)
        players = 0
        for seat in range(len(batch.hands)):
            hand.chips[seat] = stack = batch.stacks[table, seat]
            hand.strategy[seat] = batch.seated[seating, seat]
            hand.cards[seat] = batch.hands[seat, index]
            players += stack > 0
        hand.players = players

        _play_hand(hand, setup, answers, tree, batch, trace)
        if answers is not None and hand.question:
            trace.waiting[done] = hand
        else:
            batch.row_of[index] = batch.first_own_row + index
            _close_deal(hand, setup, batch, trace.is_kept, trace.deals)
        ending.index = index
        ending.question = hand.question
        ending.steps_end = hand.step_count
        ending.deals_end = hand.deal_count
    return len(indices)


@kernel_helper
def _play_hand(
    hand: Any,
    setup: Setup,
    answers: CallbackCache | None,
    tree: BettingTree | None,
    batch: Batch,
    trace: Trace,
) -> None:
    """Play a hand to its end, or to a question for a callback policy."""
    rules = setup.betting_rules
    betting.pay_antes(hand, rules)
    # Each pass is the betting of a deal, or the joining of a replay.
    while phases.advance_phase(hand, rules) != phases.END:
        if phases.next_phase(hand) == phases.DEAL:
            _deal_replay(hand, setup, setup.replays, batch, trace)
            _look_at_cards(hand, setup.lineup.seen)
            betting.start_betting(hand, rules)
            if tree is not None:
                for seat in range(hand.players):
                    player = setup.lineup.players[hand.strategy[seat]]
                    hand.node[seat] = first_node(tree, player, hand, seat)
        while hand.invited | hand.blind and not hand.question:
            move_unseen(hand, setup, answers, tree, trace)
        while hand.seat != NOBODY and not hand.question:
            # Both are 0 already. Saying so lets the compiler drop their rules from this loop.
            hand.invited = hand.blind = 0
            move_seen(hand, setup, answers, tree, trace)
        if hand.question:
            return
        if hand.replay == 0:
            hand.shown = hand.live
        if hand.is_dealt:
            has_one_pot = hand.funded == hand.live or not several_bits(hand.live)
            hand.contenders = hand.live if has_one_pot else 0


@kernel_helper
def _deal_replay(hand: Any, setup: Setup, replays: bool | None, batch: Batch, trace: Trace) -> None:
    """Deal a replay's cards, just as `deal_lanes` would. A first deal comes with the batch."""
    if replays is None or hand.replay == 0:
        return
    if trace.is_kept:
        _close_deal(hand, setup, batch, True, trace.deals)
    # Draw each card's index among the cards left. Two cards share the 64 bits of a draw.
    cards = hand.drawn
    count = HAND_SIZE * hand.players
    for card in range(count):
        half = card % 2
        bits = random_bits(u64(hand.key), draw_address(hand.replay, DEAL_PURPOSE, card - half))
        cards[card] = uniform_below(bits >> u64(32 * half), setup.deck_size - card)
    # Those indices are a Lehmer code. Decode it into indices in the whole deck.
    for card in range(count - 1, 0, -1):
        for later in range(card, count):
            cards[later] += cards[later] >= cards[card - 1]
    for seat in range(hand.players):
        first = HAND_SIZE * seat
        hand.cards[seat] = hand_number(
            u8(setup.gap), u8(cards[first]), u8(cards[first + 1]), u8(cards[first + 2])
        )
        if trace.is_kept and has_bit(hand.live, seat):
            step = trace.steps[hand.step_count]
            step.replay = hand.replay
            step.seat = seat
            step.move = DEALT
            step.paid = hand.cards[seat]
            step.draw = FORCED
            hand.step_count += 1


@kernel_helper
def _look_at_cards(hand: Any, seen: Array) -> None:
    """Set each seat's strength and bucket from its cards, and clear its node."""
    for seat in range(hand.players):
        packed = i64(seen[u64(hand.strategy[seat]), u64(hand.cards[seat])])
        hand.strength[seat] = packed & STRENGTH_MASK
        hand.bucket[seat] = packed >> BUCKET_SHIFT
        hand.node[seat] = OFF_TREE


@kernel_helper
def _close_deal(hand: Any, setup: Setup, batch: Batch, is_kept: bool, deals: Array | None) -> None:
    """Write the outcome of the hand so far, and trace the deal that has ended."""
    seats = len(batch.hands)
    outcome = batch.outcomes[u64(batch.first_own_row + hand.index)]
    _write_outcome(hand, seats, outcome)
    if deals is not None and is_kept:
        deal = deals[hand.deal_count]
        deal.index = hand.index
        deal.start = hand.deal_start
        deal.end = hand.step_count
        deal.contenders = hand.contenders
        deal.winners = hand.winners
        deal.is_replayed = hand.pot > 0
        deal.replay = hand.replay - deal.is_replayed  # a tie has already counted the next deal
        carried = phases.carried_over(hand, setup.betting_rules)
        for fact in range(phases.CARRIED_FACTS):
            deal.carried[fact] = carried[fact]
        for seat in range(seats):
            outcome[2 * seats + _FIGURES + seat] = hand.paid[seat]
        for column in range(len(outcome)):
            deal.outcome[column] = outcome[column]
        hand.deal_start = hand.step_count
        hand.deal_count += 1


@kernel_helper
def _write_outcome(hand: Any, seats: int, outcome: Array) -> None:
    """Write an outcome's nets, finishes and figures, in a row laid out for so many seats."""
    winners = hand.winners
    sharers = 0 if hand.pot else bit_count(winners)  # nobody has won a tie that is to be replayed
    has_showdown = several_bits(hand.shown)
    shown = hand.compared | hand.shown * has_showdown
    folded = hand.folded
    pot = 0
    for seat in range(hand.players):
        pot += hand.paid[seat]
        outcome[seat] = hand.won[seat] - hand.paid[seat]
        fate = select(has_bit(shown, seat), SHOWN, UNCONTESTED)
        fate = select(has_bit(folded, seat), FOLDED, fate)
        outcome[u64(seats + seat)] = sharers * has_bit(winners, seat) << FATE_BITS | fate
    figures = outcome[2 * seats :]
    figures[_POT] = pot
    figures[_MOVES] = hand.moves
    figures[_RAKE] = hand.rake
    figures[_SHOWDOWN] = has_showdown
    figures[_TIE] = hand.replay > 0 or several_bits(winners)
    figures[_CAPPED] = hand.capped
