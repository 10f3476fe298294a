"""Whole hands by the rules, one at a time: any amounts, stacks and replays."""

from typing import Any

from ...engine.arrays import Array
from ...engine.dealing import draw_address, hand_key, random_bits, uniform_below
from ...engine.lanes import select
from ...engine.numba_ext.jit import i64, kernel_helper, scalar_kernel, u8, u64
from ...engine.numba_ext.registers import registers, write_out
from ...engine.random_stream import DEAL_PURPOSE
from ..rules import betting, phases
from ..rules.hand import NOBODY
from ..rules.seats import bit_count, has_bit, several_bits
from ..rules.settings import HAND_SIZE, MAX_PLAYERS
from ..strategy.compiled_rules import HAND_RECORD
from ..strategy.lineup import BUCKET_SHIFT, first_node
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

new_hand = registers(
    "Hand", {name: sum(HAND_RECORD[name].shape) for name in HAND_RECORD.names or ()}
)
# What the kernel knows of a hand beyond its rules.
_new_table = registers(
    "Table",
    dict.fromkeys(("strategy", "cards", "group", "node"), MAX_PLAYERS)
    | dict.fromkeys(
        (
            "place",
            "key",
            "moves",
            "shown",
            "compared",
            "folded",
            "capped",
            "question",
            "contenders",
        ),
        0,
    )
    | dict.fromkeys(
        ("ending", "first_step", "deal_start", "steps", "deals"), 0
    )  # its places in the trail
    | {"dealt": HAND_SIZE * MAX_PLAYERS},
)
_FIGURES = len(TABLE_FIGURES)


@scalar_kernel
def play(
    setup: Setup,
    answers: CallbackCache | None,
    tree: BettingTree | None,
    batch: Batch,
    places: Array,
    trail: Trace,
) -> int:
    """Play the hands at some places until the trail is full, and return how many that was.

    What the table has no use for is None, and is then not compiled.
    """
    hand, table, seats = new_hand(), _new_table(), len(batch.hands)
    for done in range(len(places)):
        if trail.is_kept and (
            done == len(trail.endings) or table.steps + MAX_HAND_STEPS > len(trail.steps)
        ):
            return done
        table.ending = done * trail.is_kept
        place, ending = u64(places[done]), trail.endings[table.ending]
        own = place * u64(len(batch.seated) > 1)
        hand.players = table.moves = table.capped = table.compared = table.folded = (
            table.question
        ) = 0
        table.first_step = table.deal_start = table.steps
        table.place, table.key = place, hand_key(setup.seed, batch.numbers[place])
        for seat in range(seats):
            hand.chips[seat], table.strategy[seat] = (
                batch.stacks[own, seat],
                batch.seated[own, seat],
            )
            table.cards[seat] = batch.hands[seat, place]
            hand.players += hand.chips[seat] > 0
        _play_hand(hand, table, setup, answers, tree, batch, trail)
        ending.place, ending.end, ending.question = place, table.steps, table.question
        if answers is not None and table.question:
            write_out(hand, trail.asking[done])
        else:
            batch.results[place] = batch.first_own + place
            _close_deal(hand, table, setup, batch, trail.is_kept, trail.deals)
        ending.deals = table.deals
    return len(places)


@kernel_helper
def _play_hand(
    hand: Any,
    table: Any,
    setup: Setup,
    answers: CallbackCache | None,
    tree: BettingTree | None,
    batch: Batch,
    trail: Trace,
) -> None:
    """To its end, or to a question for a live strategy."""
    stakes = setup.betting_rules
    betting.pay_antes(hand, stakes)
    while (
        phases.advance_phase(hand, stakes) != phases.END
    ):  # a deal's betting, or the joining of a replay
        if phases.next_phase(hand) == phases.DEAL:
            _deal_again(hand, table, setup, setup.replays, batch, trail)
            _look_at_cards(hand, table, setup.lineup.seen)
            betting.start_betting(hand, stakes)
            if tree is not None:
                for seat in range(hand.players):
                    table.node[seat] = first_node(
                        tree, setup.lineup.players[table.strategy[seat]], hand, seat
                    )
        while hand.invited | hand.blind and not table.question:
            move_unseen(hand, table, setup, answers, tree, trail)
        while hand.seat != NOBODY and not table.question:
            hand.invited = hand.blind = (
                0  # as they are; but told so, the compiler drops their rules from this loop
            )
            move_seen(hand, table, setup, answers, tree, trail)
        if table.question:
            return
        if hand.replay == 0:
            table.shown = hand.live
        if hand.is_dealt:
            table.contenders = hand.live * (
                hand.funded == hand.live or not several_bits(hand.live)
            )  # of one pot only


@kernel_helper
def _deal_again(
    hand: Any, table: Any, setup: Setup, replays: bool | None, batch: Batch, trail: Trace
) -> None:
    """For a replay, do what `dealing.deal` does in a lane."""
    if replays is None or hand.replay == 0:
        return
    if trail.is_kept:
        _close_deal(hand, table, setup, batch, True, trail.deals)
    cards, deck, gap = table.dealt, setup.deck, setup.gap
    for card in range(HAND_SIZE * hand.players):
        bits = random_bits(u64(table.key), draw_address(hand.replay, DEAL_PURPOSE, card - card % 2))
        cards[card] = uniform_below(bits >> u64(32 * (card % 2)), deck - card)
    for card in range(HAND_SIZE * hand.players - 1, 0, -1):
        for later in range(card, HAND_SIZE * hand.players):
            cards[later] += cards[later] >= cards[card - 1]
    for seat in range(hand.players):
        at = HAND_SIZE * seat
        table.cards[seat] = hand_number(
            u8(gap), u8(cards[at]), u8(cards[at + 1]), u8(cards[at + 2])
        )
        if trail.is_kept and has_bit(hand.live, seat):
            step = trail.steps[table.steps]
            step.replay, step.seat, step.move, step.paid = (
                hand.replay,
                seat,
                DEALT,
                table.cards[seat],
            )
            step.draw = FORCED
            table.steps += 1


@kernel_helper
def _look_at_cards(hand: Any, table: Any, seen: Array) -> None:
    for seat in range(hand.players):
        sight = i64(seen[u64(table.strategy[seat]), u64(table.cards[seat])])
        hand.strength[seat], table.group[seat] = (
            sight & (1 << BUCKET_SHIFT) - 1,
            sight >> BUCKET_SHIFT,
        )
        table.node[seat] = OFF_TREE


@kernel_helper
def _close_deal(
    hand: Any, table: Any, setup: Setup, batch: Batch, is_kept: bool, deals: Array | None
) -> None:
    """Write the outcome of the hand so far, and tell the graph of the deal that has ended."""
    seats, outcome = len(batch.hands), batch.outcomes[u64(batch.first_own + table.place)]
    _write_outcome(hand, table, seats, outcome)
    if deals is not None and is_kept:
        deal = deals[table.deals]
        deal.place, deal.start, deal.end = table.place, table.deal_start, table.steps
        deal.live, deal.winners, deal.is_replayed = table.contenders, hand.winners, hand.pot > 0
        deal.replay, table.deal_start, table.deals = (
            hand.replay - deal.is_replayed,
            table.steps,
            table.deals + 1,
        )
        carried = phases.carried_over(hand, setup.betting_rules)
        for fact in range(phases.CARRIED_FACTS):
            deal.carried[fact] = carried[fact]
        for seat in range(seats):
            outcome[2 * seats + _FIGURES + seat] = hand.paid[seat]
        for column in range(len(outcome)):
            deal.outcome[column] = outcome[column]


@kernel_helper
def _write_outcome(hand: Any, table: Any, seats: int, outcome: Array) -> None:
    sharers = bit_count(hand.winners) * (
        hand.pot == 0
    )  # nobody has won a tie that is to be replayed
    shown, pot = table.compared | table.shown * several_bits(table.shown), 0
    for seat in range(hand.players):
        outcome[seat] = hand.won[seat] - hand.paid[seat]
        fate = select(
            has_bit(table.folded, seat), FOLDED, select(has_bit(shown, seat), SHOWN, UNCONTESTED)
        )
        outcome[u64(seats + seat)] = sharers * has_bit(hand.winners, seat) << FATE_BITS | fate
        pot += hand.paid[seat]
    is_tied = hand.replay > 0 or several_bits(hand.winners)
    figures = outcome[2 * seats :]
    figures[0], figures[1], figures[2] = pot, table.moves, hand.rake
    figures[3], figures[4], figures[5] = several_bits(table.shown), is_tied, table.capped
