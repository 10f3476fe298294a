"""A judge that shares none of the solver's model: it learns by playing out real deals.

At each of its turns it plays the rest of the hand after every move, including amounts that no
solver offers, and notes what each gained over the strategy's own move. It keeps a move where the
gain is clear. Then it plays fresh deals, with and without what it has learnt. The strategy is a
black box to it.
"""

from typing import NamedTuple

import numpy as np

from cardodds.engine.dealing import random_bits
from cardodds.engine.numba_ext.jit import kernel_helper, scalar_kernel
from cardodds.seka.rules import betting, phases
from cardodds.seka.rules.hand import NOBODY, UNLIMITED_CHIPS, betting_rules_of
from cardodds.seka.rules.moves import (
    BET,
    BLIND,
    DECLINE,
    JOIN,
    LOOK,
    OPEN,
    RAISE,
    amount_of,
    move_code,
    move_of,
)
from cardodds.seka.rules.scoring import ranking_of
from cardodds.seka.rules.seats import bit_count, has_bit
from cardodds.seka.strategy.choices import legal_amount, legal_move
from cardodds.seka.strategy.lineup import (
    BUCKET_SHIFT,
    Lineup,
    blind_or_join_probability,
    first_node,
    follow_move,
    joined_trees,
    mixed_strategy_of,
    policy_row,
)
from cardodds.seka.strategy.position_records import POSITION_RECORD

ANY_AMOUNT, MIN_OR_MOST = (
    (0, 14, 22, 30, 42, 50, 60, 85, 100),
    (0, 100),
)  # in hundredths of the largest bet
BANDS = (
    0.2,
    0.4,
    0.55,
    0.65,
    0.75,
    0.85,
    0.92,
    0.96,
    0.985,
)  # of the share of hands that its own beats
SLOTS, ROUNDS, OWN = 2**18, 8, -1
NO_CHOICE = np.int64(
    -1
)  # for a plain constant, or a plain True, numba would compile `played_out` again


class Table(NamedTuple):
    seat: int
    betting_rules: tuple
    stacks: np.ndarray  # [deal, seat], in turn
    lineup: tuple
    tree: tuple
    cards: np.ndarray
    band: np.ndarray
    moves: np.ndarray
    keys: np.ndarray  # a hash table of what it can tell apart
    sums: np.ndarray  # [slot, move]: tries, gains and their squares
    chosen: np.ndarray  # [slot]: the place of its move, or OWN
    places: np.ndarray
    held: np.ndarray  # [place, seat]


@kernel_helper
def luck(key):
    return (key >> np.uint64(11)) / 2.0**53


@kernel_helper
def roll(key, at, purpose):
    return random_bits(
        key,
        np.uint64(((at.replay * 99 + at.round) * 99 + at.seat) * 9 + purpose + 9999)
        * np.uint64(2**40 + 77),
    )


@kernel_helper
def to_next_turn(table, place, key):
    at, held = table.places[place], table.held[place]
    while phases.advance_phase(at, table.betting_rules) == phases.DEAL:
        dealt, tries = 0, at.replay * 1000
        for seat in range(at.players):
            before = dealt
            while bit_count(dealt ^ before) < 3:
                tries += 1
                dealt |= (
                    1
                    << table.cards[
                        int(
                            luck(random_bits(key, np.uint64(tries) * np.uint64(2**33 + 5)))
                            * len(table.cards)
                        )
                    ]
                )
            held[seat], chosen = 0, 0
            for card in range(53):
                if has_bit(dealt ^ before, card):
                    chosen += 1
                    held[seat] += (
                        card,
                        card * (card - 1) // 2,
                        card * (card - 1) * (card - 2) // 6,
                    )[chosen - 1]
            at.strength[seat] = table.lineup.seen[0, held[seat]] & (1 << BUCKET_SHIFT) - 1
        betting.start_betting(at, table.betting_rules)
        for seat in range(at.players):
            at.node[seat] = first_node(table.tree, table.lineup.players[0], at, seat)
    return at.seat != NOBODY and has_bit(
        at.live | at.invited | at.dealt_in * table.betting_rules.replays_ties, table.seat
    )


@kernel_helper
def strategys_move(table, place, key):
    at, player = table.places[place], table.lineup.players[0]
    chance, legal = (
        luck(roll(key, at, (at.blind > 0) + 2 * (at.invited > 0))),
        betting.legal_moves(at, table.betting_rules),
    )
    if at.invited or at.blind:
        yes, no = (JOIN, DECLINE) if at.invited else (BLIND, LOOK)
        return (
            yes
            if has_bit(legal, yes)
            and chance < blind_or_join_probability(table.tree, player, at.node[at.seat], at)
            else no
        )
    group = table.lineup.seen[0, table.held[place, at.seat]] >> BUCKET_SHIFT
    column = player.width * mixed_strategy_of(
        table.lineup, player, policy_row(player, at.node[at.seat], at, table.betting_rules), group
    )
    for _ in range(player.width - 1):
        if chance >= table.lineup.probabilities[column]:
            chance, column = chance - table.lineup.probabilities[column], column + 1
    return np.int64(table.lineup.choices[column])


@kernel_helper
def make(table, place, choice):
    at = table.places[place]
    seat, was_invited, move = (
        at.seat,
        at.invited,
        legal_move(betting.legal_moves(at, table.betting_rules), choice),
    )
    betting.apply_move(
        at, table.betting_rules, move, legal_amount(at, table.betting_rules, move, choice)
    )
    if not was_invited:
        follow_move(table.tree, at.node, at, seat, move)


@kernel_helper
def slot_of(table, place):
    at = table.places[place]
    seen = 0 if at.blind or at.invited else 1 + table.band[table.held[place, at.seat]]
    key = np.uint64(seen + 16 * (at.invited > 0) + 32 * (at.replay > 0))
    price, room = (
        min(at.bet, at.chips[at.seat]),
        min(at.chips[at.seat] // max(at.bet, table.betting_rules.ante), 3),
    )
    for fact in (
        at.round,
        bit_count(at.live),
        bit_count(at.funded),
        min(at.closer, 0),
        at.bet,
        room,
        12 * price // (at.pot + price),
    ):
        key = random_bits(key, np.uint64(fact) * np.uint64(2**35 + 9)) | np.uint64(1)
    slot = np.int64(key >> np.uint64(20)) % SLOTS
    if not table.keys[slot]:
        table.keys[slot] = key
    return slot if table.keys[slot] == key else SLOTS  # a spare, where nothing is chosen


@kernel_helper
def judges_move(table, place, key):
    chosen = table.chosen[slot_of(table, place)]
    return strategys_move(table, place, key) if chosen == OWN else table.moves[chosen]


@scalar_kernel
def played_out(table, choice, key, has_learnt):
    """The judge's net, from a copy of place 0, after a first choice unless that is negative."""
    table.places[1] = table.places[0]
    at = table.places[1]
    for seat in range(at.players):
        table.held[1, seat] = table.held[0, seat]
    if choice >= 0:
        make(table, 1, choice)
    while to_next_turn(table, 1, key):
        make(
            table,
            1,
            judges_move(table, 1, key)
            if has_learnt and at.seat == table.seat
            else strategys_move(table, 1, key),
        )
    return at.won[table.seat] - at.paid[table.seat]


@kernel_helper
def start(table, number):
    at = table.places[0]
    at.players = table.stacks.shape[1]
    for seat in range(at.players):
        at.chips[seat] = table.stacks[number % len(table.stacks), seat]
    betting.pay_antes(at, table.betting_rules)
    return random_bits(np.uint64(number) * np.uint64(2**31 + 11), np.uint64(number))


@kernel_helper
def is_distinct(at, stakes, choice):
    move, amount = move_of(choice), amount_of(choice)
    is_between = (
        betting.min_amount(at, stakes, move) < amount < betting.max_amount(at, stakes, move)
    )
    is_most = amount == stakes.max_bet and betting.min_amount(
        at, stakes, move
    ) < betting.max_amount(at, stakes, move)
    return has_bit(betting.legal_moves(at, stakes), move) and (amount == 0 or is_between or is_most)


@scalar_kernel
def learn(table, first, deals):
    at = table.places[0]
    for number in range(first, first + deals):
        key = start(table, number)
        while to_next_turn(table, 0, key):
            choice = strategys_move(table, 0, key)
            if at.seat == table.seat:
                own, slot, tried = played_out(table, choice, key, np.True_), slot_of(table, 0), 0
                choice, explores = judges_move(table, 0, key), luck(roll(key, at, 4)) < 0.3
                for move in range(len(table.moves)):
                    if is_distinct(at, table.betting_rules, table.moves[move]):
                        gain, sums, tried = (
                            played_out(table, table.moves[move], key, np.True_) - own,
                            table.sums[slot, move],
                            tried + 1,
                        )
                        sums[0], sums[1], sums[2] = (
                            sums[0] + 1,
                            sums[1] + gain,
                            sums[2] + gain * gain,
                        )
                        if (
                            explores
                            and luck(random_bits(roll(key, at, 5), np.uint64(tried))) * tried < 1
                        ):
                            choice = table.moves[move]
            make(table, 0, choice)


@scalar_kernel
def try_out(table, first, gains):
    for number in range(len(gains)):
        key = start(table, first + number)
        gains[number] = played_out(table, NO_CHOICE, key, np.True_) - played_out(
            table, NO_CHOICE, key, np.False_
        )


def gain(play, rules, players, seat, deals, amounts=ANY_AMOUNT, stacks=None):
    """Return the judge's gain per hand in a seat (from 0), and its standard error."""
    ranking = ranking_of(rules)
    moves = [move_code(move) for move in range(DECLINE + 1)]
    moves += [
        move_code(move, amount * rules.largest_bet // 100)
        for move in (BET, RAISE, OPEN)
        for amount in amounts[1:]
    ]
    table = Table(
        seat=seat,
        betting_rules=betting_rules_of(rules),
        stacks=np.array(stacks or [UNLIMITED_CHIPS] * players, ndmin=2),
        lineup=Lineup.of([play], ranking),
        tree=joined_trees([play]),
        cards=np.array(ranking.deck.cards),
        band=np.searchsorted(BANDS, [each.beats for each in ranking.holdings])[ranking.holding],
        moves=np.array(moves),
        keys=np.zeros(SLOTS, np.uint64),
        sums=np.zeros((SLOTS + 1, len(moves), 3), np.float32),
        chosen=np.full(SLOTS + 1, OWN),
        places=np.zeros(2, POSITION_RECORD),
        held=np.zeros((2, players), np.int64),
    )
    for round_ in range(ROUNDS):
        learn(table, round_ * deals, deals // ROUNDS)
        used = np.flatnonzero(table.keys)
        tries, total, squares = table.sums[used].transpose(2, 0, 1)
        clear = (total - 2 * np.sqrt(squares)) / np.maximum(tries, 1)
        table.chosen[used] = np.where(clear.max(axis=1) > 0, clear.argmax(axis=1), OWN)
        table.sums[used] *= [0.8, 0.8, 0.64]  # its later moves were worse when these were tried
    try_out(table, ROUNDS * deals, gains := np.zeros(deals))
    return gains.mean(), gains.std() / deals**0.5
