"""Whole hands by the rules, one at a time: any amounts, stacks and replays."""

from typing import Any

from ...engine.arrays import Array
from ...engine.chance import DEAL
from ...engine.dealing import address, below, draw, key_of
from ...engine.jit import helper, i64, scalar_kernel, u8, u64
from ...engine.lanes import pick
from ...engine.registers import registers, write_out
from ..rules import betting, pots
from ..rules.hand import NOBODY, Stakes
from ..rules.moves import BLIND, DECLINE, JOIN, LOOK, SHOW
from ..rules.seats import count, first, has, several
from ..rules.settings import HAND_SIZE, MOST_PLAYERS
from ..rules.situations import situation
from ..strategy.choices import ANY, code, follow, legal_amount, legal_move, skips_turns
from .answers import Answers, look_up_answer
from .cards import hand_number
from .compiled import new_hand
from .layout import (
    BLINDING,
    CHOICE,
    CHOOSING,
    DEALT,
    FATE_BITS,
    FOLDED,
    FORCED,
    JOINING,
    LONGEST_HAND,
    OFF_THE_GRAPH,
    SHOWN,
    SIZING,
    UNCONTESTED,
    Batch,
    Setup,
    Trail,
)
from .packing import GROUP_SHIFT, Packed

_CERTAIN = 2**32

# What the kernel knows of a hand beyond its rules.
_new_table = registers(
    "Table",
    dict.fromkeys(("strategy", "cards", "group", "row"), MOST_PLAYERS)
    | dict.fromkeys(("key", "first_step", "steps", "moves", "shown", "tie", "capped", "question"), 0)
    | dict.fromkeys(CHOICE, 0)
    | {"dealt": HAND_SIZE * MOST_PLAYERS},
)


@scalar_kernel
def play(setup: Setup, answers: Answers | None, batch: Batch, places: Array, trail: Trail) -> int:
    """Play the hands at some places until the trail is full, and return how many that was."""
    hand, table, stakes, strategies, seats = new_hand(), _new_table(), setup.stakes, setup.strategies, len(batch.hands)
    for done in range(len(places)):
        if trail.is_kept and (done == len(trail.endings) or table.steps + LONGEST_HAND > len(trail.steps)):
            return done
        place, ending = u64(places[done]), trail.endings[done * trail.is_kept]
        own = place * u64(len(batch.lineups) > 1)
        hand.players = table.moves = table.capped = table.question = 0
        table.first_step, table.key = table.steps, key_of(setup.seed, batch.numbers[place])
        for seat in range(seats):
            hand.chips[seat], table.strategy[seat] = batch.stacks[own, seat], batch.lineups[own, seat]
            table.cards[seat] = batch.hands[seat, place]
            hand.players += hand.chips[seat] > 0
        betting.pay_antes(hand, stakes)
        is_betting = is_plain = False
        while not table.question:
            if hand.seat != NOBODY:
                _take_turn(hand, table, stakes, strategies, answers, trail, ending)
            elif not is_betting:
                if hand.replay:
                    _deal_again(hand, table, setup.deck, setup.gap, trail)
                _look_at_cards(hand, table, strategies.seen, strategies.players)
                betting.start_betting(hand, stakes)
                is_betting = True
            else:
                is_betting, is_first, live = False, hand.replay == 0, hand.live
                is_plain = is_first and (hand.funded == live or not several(live))
                pots.settle(hand, stakes)
                if is_first:
                    table.shown, table.tie = live, several(hand.winners)
                if not pots.has_replay(hand):
                    break
        ending.place, ending.end, ending.question = place, table.steps, table.question
        ending.live, ending.winners = hand.live * is_plain, hand.winners
        if answers is not None and table.question:
            write_out(hand, trail.asking[done])
        else:
            batch.results[place] = batch.first_own + place
            _write_outcome(hand, table, seats, batch.outcomes[batch.results[place]])
    return len(places)


@helper
def _deal_again(hand: Any, table: Any, deck: int, gap: int, trail: Trail) -> None:
    """What `dealing.deal` does in a lane."""
    cards = table.dealt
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
def _look_at_cards(hand: Any, table: Any, seen: Array, players: Array) -> None:
    for seat in range(hand.players):
        strategy = u64(table.strategy[seat])
        sight = i64(seen[strategy, u64(table.cards[seat])])
        hand.strength[seat], table.group[seat] = sight & (1 << GROUP_SHIFT) - 1, sight >> GROUP_SHIFT
        table.row[seat] = players[strategy].roots[u64(0 if hand.replay else hand.players), seat]


@helper
def _take_turn(hand: Any, table: Any, stakes: Stakes, strategies: Packed, answers: Answers | None, trail: Trail, ending: Any) -> None:
    seat, was_live, is_betting = hand.seat, hand.live, hand.invited == 0
    player, moves = strategies.players[u64(table.strategy[seat])], betting.legal(hand, stakes)
    turn, is_unseen, mixes = (hand.round - 1) * hand.players + seat, hand.invited | hand.blind != 0, strategies.mixes
    table.draw, table.amounts = CHOOSING << 16 | turn, 1
    if answers is not None and player.is_live:
        answer, mixes = look_up_answer(answers, hand, table, moves, is_unseen, trail.steps, ending), answers.mixes
        if table.question:
            return
    elif is_unseen:
        answer = player.blind[seat] if is_betting else player.join[count(hand.winners), count(hand.live ^ hand.winners)]
    else:
        answer = _mix_of(hand, table, stakes, player, strategies.entries)

    if is_unseen:
        move, amount = _choose_unseen(hand, table, moves, answer), 0
    else:
        choice = _choose(table, mixes, answer, draw(u64(table.key), address(hand.replay, CHOOSING, turn)))
        move = legal_move(moves, choice)
        amount = legal_amount(hand, stakes, move, choice)
        if player.picks_any_amount:
            least, bits = betting.least(hand, stakes, move), draw(u64(table.key), address(hand.replay, SIZING, turn))
            table.amounts = pick(choice == code(move, ANY), amount - least + 1, 1)
            table.amount = below(bits, table.amounts)
            amount += table.amount + 1 - table.amounts
        table.capped |= betting.is_late(hand, stakes) & (hand.replay == 0)

    paid = betting.play(hand, stakes, move, amount)
    table.moves += move != LOOK
    if trail.is_kept:
        step, loser = trail.steps[table.steps], first(hand.live ^ was_live) if move == SHOW else NOBODY
        step.replay, step.seat, step.move, step.paid, step.bet, step.loser = hand.replay, seat, move, paid, hand.bet, loser
        step.draw, step.groups, step.group = table.draw if loser == NOBODY else OFF_THE_GRAPH, player.groups, table.group[seat]
        step.width, step.column, step.cut, step.side = table.width, table.column, table.cut, table.side
        step.amounts, step.amount = table.amounts, table.amount
        table.steps += 1
    if len(strategies.limit) and is_betting:
        _follow_trees(hand, table, strategies.players, strategies.limit, strategies.next_row, move)


@helper
def _mix_of(hand: Any, table: Any, stakes: Stakes, player: Any, entries: Array) -> int:
    row = player.rows if skips_turns(hand) else table.row[hand.seat]
    if row == player.rows and player.knows_situations:
        row += situation(hand, stakes, player.players)
    entry = u64(player.first_entry + (row * player.groups + table.group[hand.seat] << player.is_wide))
    mix = i64(entries[entry]) | (i64(entries[entry + u64(1)]) << 16 if player.is_wide else 0)
    return int(player.first_mix + mix * player.mix_size)


@helper
def _choose_unseen(hand: Any, table: Any, moves: int, chance: int) -> int:
    purpose, yes, no = (JOINING, JOIN, DECLINE) if hand.invited else (BLINDING, BLIND, LOOK)
    table.side = i64(draw(u64(table.key), address(hand.replay, purpose, hand.seat)) >> u64(32)) >= chance
    table.width, table.column, table.cut = 1, 0, chance
    table.draw = OFF_THE_GRAPH if hand.invited else BLINDING << 16 | hand.seat if 0 < chance < _CERTAIN else FORCED
    return yes if has(moves, yes) and not table.side else no


@helper
def _choose(table: Any, mixes: Array, mix: int, bits: Any) -> int:
    table.width = mixes[u64(mix)]
    table.column = below(bits, table.width)
    cell = u64(mix + 1 + 3 * table.column)
    table.cut = 2 * i64(mixes[cell])
    table.side = i64(bits >> u64(32)) >= table.cut
    return int(i64(mixes[cell + u64(1 + table.side)]))


@helper
def _follow_trees(hand: Any, table: Any, players: Array, limit: Array, next_row: Array, move: int) -> None:
    strategy, row, following = -1, 0, 0
    for seat in range(hand.players):
        if table.strategy[seat] != strategy or table.row[seat] != row:  # neighbours often share a place
            strategy, row = table.strategy[seat], table.row[seat]
            start, rows, sizes = players[strategy].first_edge, players[strategy].rows, players[strategy].sizes
            following = follow(limit[start:], next_row[start:], rows, sizes, row, move, hand.bet)
        table.row[seat] = following


@helper
def _write_outcome(hand: Any, table: Any, seats: int, outcome: Array) -> None:
    sharers, stayed, pot = count(hand.winners), SHOWN if several(table.shown) else UNCONTESTED, 0
    for seat in range(hand.players):
        outcome[seat] = hand.won[seat] - hand.paid[seat]
        outcome[u64(seats + seat)] = sharers * has(hand.winners, seat) << FATE_BITS | pick(has(table.shown, seat), stayed, FOLDED)
        pot += hand.paid[seat]
    figures = outcome[2 * seats :]
    figures[0], figures[1], figures[2] = pot, table.moves, hand.rake
    figures[3], figures[4], figures[5] = several(table.shown), table.tie, table.capped
