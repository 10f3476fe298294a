"""Whole hands by the rules, one at a time: any amounts, stacks and replays."""

from typing import Any

import numpy as np

from ...engine.arrays import Array
from ...engine.chance import DEAL
from ...engine.dealing import address, below, draw, key_of
from ...engine.jit import helper, i64, kernel, u8, u64
from ..rules import betting, pots
from ..rules.hand import NOBODY
from ..rules.moves import BLIND, DECLINE, JOIN, LOOK, SHOW
from ..rules.settings import HAND_SIZE, MOST_PLAYERS
from ..rules.situations import situation
from ..strategy.choices import ANY, code, follow, legal_amount, legal_move, skips_turns
from . import compiled  # noqa: F401 (it lets kernels call the rules)
from .answers import Answers, look_up_answer
from .cards import hand_number
from .layout import (
    BLINDING,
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
from .packing import GROUP_SHIFT

_CERTAIN = 2**32

SEATS = np.dtype(
    [
        *((name, np.int64, (MOST_PLAYERS,)) for name in ("strategy", "cards", "group", "row", "fate")),
        ("dealt", np.uint8, (HAND_SIZE * MOST_PLAYERS + 1,)),
        ("key", np.uint64),
        *((name, np.int64) for name in ("first_step", "steps", "moves", "showdown", "tie", "capped")),
    ],
    align=True,
)


@kernel
def play(setup: Setup, answers: Answers, batch: Batch, places: Array, trail: Trail, hands: Array, tables: Array) -> int:
    """Play the hands at some places until the trail is full, and return how many that was."""
    hand, table, done = hands[0], tables[0], 0
    table.steps = 0
    for place in places:
        table.first_step = table.steps = table.steps * trail.is_kept
        if trail.is_kept and (done == len(trail.endings) or table.steps + LONGEST_HAND > len(trail.steps)):
            break
        ending = trail.endings[done * trail.is_kept]
        ending.place, ending.question = place, 0
        _sit_down(hand, table, batch, place)
        table.key = key_of(setup.seed, batch.numbers[place])
        _play_hand(hand, table, setup, answers, trail.steps, ending)
        ending.end = table.steps
        if ending.question:
            trail.asking[done] = hand
        else:
            batch.results[place] = batch.first_own + place
            _write_outcome(hand, table, len(batch.hands), batch.outcomes[batch.first_own + place])
        done += 1
    return done


@helper
def _sit_down(hand: Any, table: Any, batch: Batch, place: int) -> None:
    own = place * (len(batch.lineups) > 1)
    hand.players = table.moves = table.capped = 0
    for seat in range(len(batch.hands)):
        hand.chips[seat], table.strategy[seat] = batch.stacks[own, seat], batch.lineups[own, seat]
        table.cards[seat] = batch.hands[seat, place]
        hand.players += hand.chips[seat] > 0


@helper
def _play_hand(hand: Any, table: Any, setup: Setup, answers: Answers, steps: Array, ending: Any) -> None:
    """To its end, or until a live strategy has to be asked."""
    betting.pay_antes(hand, setup.stakes)
    ending.live, is_betting = 0, False
    while True:
        if hand.seat != NOBODY:
            _take_turn(hand, table, setup, answers, steps, ending)
            if ending.question:
                return
        elif is_betting:
            is_plain = hand.funded == hand.live or not betting.several(hand.live)
            if not hand.replay:
                _note_first_deal(hand, table)
            is_betting, was_first = False, not hand.replay
            pots.settle(hand, setup.stakes)
            table.tie = betting.several(hand.winners) if was_first else table.tie
            if not pots.has_replay(hand):
                ending.live, ending.winners = hand.live * (is_plain and was_first), hand.winners
                return
        else:
            if hand.replay:
                _deal_again(hand, table, setup, steps)
            _look_at_cards(hand, table, setup)
            betting.start_betting(hand, setup.stakes)
            is_betting = True


@helper
def _deal_again(hand: Any, table: Any, setup: Setup, steps: Array) -> None:
    """What `dealing.deal` does in a lane."""
    cards = table.dealt
    for card in range(HAND_SIZE * hand.players):
        bits = draw(table.key, address(hand.replay, DEAL, card - card % 2))
        cards[card] = below(bits >> u64(32 * (card % 2)), setup.deck - card)
    for card in range(HAND_SIZE * hand.players - 1, 0, -1):
        for later in range(card, HAND_SIZE * hand.players):
            cards[later] += cards[later] >= cards[card - 1]
    for seat in range(hand.players):
        at = HAND_SIZE * seat
        table.cards[seat] = hand_number(u8(setup.gap), cards[at], cards[at + 1], cards[at + 2])
        if betting.has(hand.live, seat):
            step = steps[table.steps]
            step.replay, step.seat, step.move, step.paid = hand.replay, seat, DEALT, table.cards[seat]
            step.draw = OFF_THE_GRAPH
            table.steps += 1


@helper
def _look_at_cards(hand: Any, table: Any, setup: Setup) -> None:
    for seat in range(hand.players):
        seen = i64(setup.strategies.seen[table.strategy[seat], table.cards[seat]])
        hand.strength[seat], table.group[seat] = seen & (1 << GROUP_SHIFT) - 1, seen >> GROUP_SHIFT
        table.row[seat] = setup.strategies.players[table.strategy[seat]].roots[0 if hand.replay else hand.players, seat]


@helper
def _take_turn(hand: Any, table: Any, setup: Setup, answers: Answers, steps: Array, ending: Any) -> None:
    stakes, strategies, seat, step = setup.stakes, setup.strategies, hand.seat, steps[table.steps]
    player, moves, was_live = strategies.players[table.strategy[seat]], betting.legal(hand, stakes), hand.live
    turn, is_unseen = (hand.round - 1) * hand.players + seat, hand.invited != 0 or hand.blind != 0
    step.groups, step.group, step.draw = player.groups, table.group[seat], CHOOSING << 16 | turn
    if player.is_live:
        answer = look_up_answer(answers, hand, table, moves, is_unseen, steps, ending)
        if ending.question:
            return
    elif hand.invited:
        answer = player.join[betting.count(hand.winners), betting.count(hand.live ^ hand.winners)]
    elif hand.blind:
        answer = player.blind[seat]
    else:
        row = player.rows if skips_turns(hand) else table.row[seat]
        if row == player.rows and player.knows_situations:
            row += situation(hand, stakes, player.players)
        entry = u64(player.first_entry + (row * player.groups + step.group << player.is_wide))
        mix = i64(strategies.entries[entry]) | (i64(strategies.entries[entry + u64(1)]) << 16 if player.is_wide else 0)
        answer = player.first_mix + mix * player.mix_size

    if is_unseen:
        move, amount = _choose_unseen(hand, table.key, moves, answer, step), 0
    else:
        bits = draw(table.key, address(hand.replay, CHOOSING, turn))
        choice = _choose(answers.mixes if player.is_live else strategies.mixes, answer, bits, step)
        move = legal_move(moves, choice)
        amount = legal_amount(hand, stakes, move, choice)
        if choice == code(move, ANY):
            least, bits = betting.least(hand, stakes, move), draw(table.key, address(hand.replay, SIZING, turn))
            amount, step.draw = least + below(bits, amount - least + 1), OFF_THE_GRAPH
        table.capped |= betting.is_late(hand, stakes) and not hand.replay

    is_betting = not hand.invited
    step.paid = betting.play(hand, stakes, move, amount)
    step.replay, step.seat, step.move, step.bet, step.loser = hand.replay, seat, move, hand.bet, NOBODY
    if move == SHOW and hand.live != was_live:
        step.loser, step.draw = betting.first(hand.live ^ was_live), OFF_THE_GRAPH
    table.steps += 1
    table.moves += move != LOOK
    if is_betting and len(strategies.limit):
        _follow_trees(hand, table, setup, move)


@helper
def _choose_unseen(hand: Any, key: Any, moves: int, chance: int, step: Any) -> int:
    purpose, yes, no = (JOINING, JOIN, DECLINE) if hand.invited else (BLINDING, BLIND, LOOK)
    step.side = i64(draw(key, address(hand.replay, purpose, hand.seat)) >> u64(32)) >= chance
    step.width, step.column, step.cut = 1, 0, chance
    step.draw = OFF_THE_GRAPH if hand.invited else BLINDING << 16 | hand.seat if 0 < chance < _CERTAIN else FORCED
    return yes if betting.has(moves, yes) and not step.side else no


@helper
def _choose(mixes: Array, mix: int, bits: Any, step: Any) -> int:
    step.width = mixes[u64(mix)]
    step.column = below(bits, step.width)
    cell = u64(mix + 1 + 3 * step.column)
    step.cut = 2 * i64(mixes[cell])
    step.side = i64(bits >> u64(32)) >= step.cut
    return int(mixes[cell + u64(1 + step.side)])


@helper
def _follow_trees(hand: Any, table: Any, setup: Setup, move: int) -> None:
    strategies, strategy, row, following = setup.strategies, -1, 0, 0
    for seat in range(hand.players):
        if table.strategy[seat] != strategy or table.row[seat] != row:  # neighbours often share a place
            strategy, row = table.strategy[seat], table.row[seat]
            player = strategies.players[strategy]
            limit, next_row = strategies.limit[player.first_edge :], strategies.next_row[player.first_edge :]
            following = follow(limit, next_row, player.rows, player.sizes, row, move, hand.bet)
        table.row[seat] = following


@helper
def _note_first_deal(hand: Any, table: Any) -> None:
    table.showdown = betting.several(hand.live)
    for seat in range(hand.players):
        table.fate[seat] = (SHOWN if table.showdown else UNCONTESTED) if betting.has(hand.live, seat) else FOLDED


@helper
def _write_outcome(hand: Any, table: Any, seats: int, outcome: Array) -> None:
    sharers, pot = betting.count(hand.winners), 0
    for seat in range(hand.players):
        outcome[seat] = hand.won[seat] - hand.paid[seat]
        outcome[seats + seat] = sharers * betting.has(hand.winners, seat) << FATE_BITS | table.fate[seat]
        pot += hand.paid[seat]
    figures = outcome[2 * seats :]
    figures[0], figures[1], figures[2] = pot, table.moves, hand.rake
    figures[3], figures[4], figures[5] = table.showdown, table.tie, table.capped
