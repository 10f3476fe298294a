"""Whole hands by the rules, one at a time: any amounts, stacks and replays."""

from typing import Any

from ...engine.arrays import Array
from ...engine.chance import DEAL
from ...engine.dealing import address, below, draw, key_of
from ...engine.jit import helper, i64, scalar_kernel, u8, u64
from ...engine.lanes import pick
from ...engine.registers import registers, write_out
from ..rules import betting, course
from ..rules.hand import NOBODY
from ..rules.seats import count, has, several
from ..rules.settings import HAND_SIZE, MOST_PLAYERS
from ..strategy.tree import OFF, Tree
from .answers import Answers
from .cards import hand_number
from .compiled import new_hand
from .layout import (
    DEALT,
    FATE_BITS,
    FOLDED,
    LONGEST_HAND,
    OFF_THE_GRAPH,
    SHOWN,
    UNCONTESTED,
    Batch,
    Setup,
    Trail,
)
from .lineup import GROUP_SHIFT, first_node
from .turns import move_seen, move_unseen

# What the kernel knows of a hand beyond its rules.
_new_table = registers(
    "Table",
    dict.fromkeys(("strategy", "cards", "group", "node"), MOST_PLAYERS)
    | dict.fromkeys(
        ("key", "ending", "first_step", "steps", "moves", "shown", "compared", "folded", "capped", "question"), 0
    )
    | {"dealt": HAND_SIZE * MOST_PLAYERS},
)


@scalar_kernel
def play(setup: Setup, answers: Answers | None, tree: Tree | None, batch: Batch, places: Array, trail: Trail) -> int:
    """Play the hands at some places until the trail is full, and return how many that was.

    What the table has no use for is None, and is then not compiled.
    """
    hand, table, seats = new_hand(), _new_table(), len(batch.hands)
    for done in range(len(places)):
        if trail.is_kept and (done == len(trail.endings) or table.steps + LONGEST_HAND > len(trail.steps)):
            return done
        table.ending = done * trail.is_kept
        place, ending = u64(places[done]), trail.endings[table.ending]
        own = place * u64(len(batch.seated) > 1)
        hand.players = table.moves = table.capped = table.compared = table.folded = table.question = 0
        table.first_step, table.key = table.steps, key_of(setup.seed, batch.numbers[place])
        for seat in range(seats):
            hand.chips[seat], table.strategy[seat] = batch.stacks[own, seat], batch.seated[own, seat]
            table.cards[seat] = batch.hands[seat, place]
            hand.players += hand.chips[seat] > 0
        is_plain = _play_hand(hand, table, setup, answers, tree, trail)
        ending.place, ending.end, ending.question = place, table.steps, table.question
        ending.live, ending.winners = hand.live * is_plain, hand.winners
        if answers is not None and table.question:
            write_out(hand, trail.asking[done])
        else:
            batch.results[place] = batch.first_own + place
            _write_outcome(hand, table, seats, batch.outcomes[batch.results[place]])
    return len(places)


@helper
def _play_hand(hand: Any, table: Any, setup: Setup, answers: Answers | None, tree: Tree | None, trail: Trail) -> bool:
    """To its end, or to a question for a live strategy. Returns whether it was one deal with one pot."""
    stakes = setup.stakes
    betting.pay_antes(hand, stakes)
    is_plain = True
    while course.go_on(hand, stakes) != course.END:  # a deal's betting, or the joining of a replay
        if course.next_up(hand) == course.DEAL:
            _deal_again(hand, table, setup, setup.replays, trail)
            _look_at_cards(hand, table, setup.lineup.seen)
            betting.start_betting(hand, stakes)
            if tree is not None:
                for seat in range(hand.players):
                    table.node[seat] = first_node(tree, setup.lineup.players[table.strategy[seat]], hand, seat)
        while hand.invited | hand.blind and not table.question:
            move_unseen(hand, table, setup, answers, tree, trail)
        while hand.seat != NOBODY and not table.question:
            hand.invited = hand.blind = 0  # as they are; but told so, the compiler drops their rules from this loop
            move_seen(hand, table, setup, answers, tree, trail)
        if table.question:
            return False
        if hand.replay == 0:
            table.shown = hand.live
        is_plain = hand.replay == 0 and (hand.funded == hand.live or not several(hand.live))
    return is_plain


@helper
def _deal_again(hand: Any, table: Any, setup: Setup, replays: bool | None, trail: Trail) -> None:
    """For a replay, do what `dealing.deal` does in a lane."""
    if replays is None or hand.replay == 0:
        return
    cards, deck, gap = table.dealt, setup.deck, setup.gap
    for card in range(HAND_SIZE * hand.players):
        bits = draw(u64(table.key), address(hand.replay, DEAL, card - card % 2))
        cards[card] = below(bits >> u64(32 * (card % 2)), deck - card)
    for card in range(HAND_SIZE * hand.players - 1, 0, -1):
        for later in range(card, HAND_SIZE * hand.players):
            cards[later] += cards[later] >= cards[card - 1]
    for seat in range(hand.players):
        at = HAND_SIZE * seat
        table.cards[seat] = hand_number(u8(gap), u8(cards[at]), u8(cards[at + 1]), u8(cards[at + 2]))
        if trail.is_kept and has(hand.live, seat):
            step = trail.steps[table.steps]
            step.replay, step.seat, step.move, step.paid = hand.replay, seat, DEALT, table.cards[seat]
            step.draw = OFF_THE_GRAPH
            table.steps += 1


@helper
def _look_at_cards(hand: Any, table: Any, seen: Array) -> None:
    for seat in range(hand.players):
        sight = i64(seen[u64(table.strategy[seat]), u64(table.cards[seat])])
        hand.strength[seat], table.group[seat] = sight & (1 << GROUP_SHIFT) - 1, sight >> GROUP_SHIFT
        table.node[seat] = OFF


@helper
def _write_outcome(hand: Any, table: Any, seats: int, outcome: Array) -> None:
    sharers, shown, pot = count(hand.winners), table.compared | table.shown * several(table.shown), 0
    for seat in range(hand.players):
        outcome[seat] = hand.won[seat] - hand.paid[seat]
        fate = pick(has(table.folded, seat), FOLDED, pick(has(shown, seat), SHOWN, UNCONTESTED))
        outcome[u64(seats + seat)] = sharers * has(hand.winners, seat) << FATE_BITS | fate
        pot += hand.paid[seat]
    is_tied = hand.replay > 0 or several(hand.winners)
    figures = outcome[2 * seats :]
    figures[0], figures[1], figures[2] = pot, table.moves, hand.rake
    figures[3], figures[4], figures[5] = several(table.shown), is_tied, table.capped
