"""Sampled showdowns, a block at a time. Cards are numbered within the pool of unseen ones."""

from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.dealing import (
    consecutive_keys,
    decode_lehmer_codes,
    draw_address,
    draw_lehmer_codes,
    random_bits,
)
from ...engine.lanes import LANES, Block, block_type, fill_lanes, gather, select
from ...engine.numba_ext.jit import i64, kernel, kernel_helper, u8, u16, u64
from ..rules.settings import HAND_SIZE, MAX_PLAYERS
from .lanes import find_winners, hand_number_of

RUN = 64  # a range's hands are padded to a multiple of this, and summed a run at a time
MAX_WEIGHT, MAX_WEIGHED = 2**22, 2**18  # what 64-bit sums of squares allow in one call
PICKING, ROUNDING = 1, 2  # purposes of random draws

BLOCK = block_type(
    cards=(np.uint8, HAND_SIZE * MAX_PLAYERS + HAND_SIZE),
    strength=(np.uint8, MAX_PLAYERS),
    hand=np.uint16,
    best=np.uint8,
    winners=np.uint8,
    winning=np.uint8,
    weight=np.float64,
)


class Ranges(NamedTuple):
    """The hands of all the ranges, end to end."""

    start: Array
    mask: Array
    cards: Array  # [hand, 3]
    weight: Array  # with which the hand is picked
    correction: Array  # its true weight over that one


class Dealer(NamedTuple):
    seed: Any  # a uint64
    pool: int
    cards: int  # to be dealt
    first_card: Array  # [player]: the ranges take the first rows, three each
    stand_ins: (
        Array  # [player, 3]: numbers from `pool` up, which the player's known cards go by; else 0
    )
    table_start: Array  # [player]
    tables: Array  # strengths, from 1, by `hand_number_of`
    ranges: Ranges
    scale: float  # of the weights


class Counts(NamedTuple):
    """What the kernel adds to. A sample weighs 1 unless there are ranges."""

    weight: Array  # [player, how many share the pot]; 0 stands for losing
    square: Array  # the same, of squared weights
    best: Array  # [strength]: how often it is the best at the table; may be empty


@kernel
def show_down(
    dealer: Dealer, first: int, count: int, blocks: Array, run_totals: Array, counts: Counts
) -> None:
    block, players, ranges = blocks[0], len(dealer.first_card), len(dealer.ranges.start) - 1
    for start in range(first, first + count, LANES):
        lanes = min(LANES, first + count - start)
        consecutive_keys(dealer.seed, start, block.key)
        if ranges:
            _deal_ranges(block, dealer.ranges, dealer.scale, run_totals)
        draw_lehmer_codes(block, 0, dealer.pool, HAND_SIZE * ranges, dealer.cards, block.cards)
        decode_lehmer_codes(dealer.cards, block.cards)
        for player in range(players):
            _score(block, dealer, player)
        find_winners(block.strength[:players], block.best, block.winners)
        if len(counts.best):
            for i in range(lanes):
                counts.best[block.best[i]] += 1
        elif ranges:
            _weigh_outcomes(block, lanes, counts)
        else:
            _count_outcomes(block, lanes, counts.weight)


@kernel_helper
def _count_outcomes(block: Block, lanes: int, counts: Array) -> None:
    """A pass over the lanes for each player and each size of tie that occurs."""
    most = u8(0)
    for i in range(lanes, LANES):
        block.winners[i] = 0
    for i in range(LANES):
        most = max(most, block.winners[i])
    for player in range(len(counts)):
        counts[player, 0] += lanes
    for sharers in range(1, most + 1):
        for i in range(LANES):
            block.winning[i] = select(block.winners[i] == u8(sharers), block.best[i], u8(0))
        for player in range(len(counts)):
            won = u16(0)
            for i in range(LANES):
                won = u16(won + u16(block.strength[player, i] == block.winning[i]))
            counts[player, sharers] += won
            counts[player, 0] -= won


@kernel_helper
def _weigh_outcomes(block: Block, lanes: int, counts: Counts) -> None:
    for i in range(lanes):
        weight = i64(min(block.weight[i], MAX_WEIGHT))
        for player in range(len(counts.weight)):
            sharers = select(block.strength[player, i] == block.best[i], block.winners[i], u8(0))
            counts.weight[player, sharers] += weight
            counts.square[player, sharers] += weight * weight


@kernel_helper
def _score(block: Block, dealer: Dealer, player: int) -> None:
    """Sorting the cards makes the table six times smaller, so that it stays in the nearest cache."""
    cards, table = (
        block.cards[dealer.first_card[player] :],
        dealer.tables[dealer.table_start[player] :],
    )
    a, b, c = dealer.stand_ins[player, 0], dealer.stand_ins[player, 1], dealer.stand_ins[player, 2]
    if b > dealer.pool:  # all three are known
        fill_lanes(block.strength[player], table[hand_number_of(a, b, c)])
        return
    for i in range(LANES):
        block.hand[i] = hand_number_of(
            cards[0, i], select(b > 0, b, cards[1, i]), select(c > 0, c, cards[2, i])
        )
    gather(table, block.hand, block.strength[player])


@kernel_helper
def _deal_ranges(block: Block, ranges: Ranges, scale: float, run_totals: Array) -> None:
    """Each range picks among its hands that still fit, and the sample is weighted by how much did fit.

    That gives every deal the product of its weights, however few deals there are. The random part added to
    the weight lets it be rounded down to an integer without bias.
    """
    for i in range(LANES):
        used, weight = 0, scale
        for each in range(len(ranges.start) - 1):
            start, end = ranges.start[each], ranges.start[each + 1]
            chance = _uniform(block.key[i], draw_address(0, PICKING, each))
            hand, total = _pick(
                ranges.mask[start:end], ranges.weight[start:end], used, chance, run_totals
            )
            weight *= total * ranges.correction[start + hand]
            for k in range(HAND_SIZE):
                card = i64(ranges.cards[start + hand, k])
                block.cards[HAND_SIZE * each + k, i] = (
                    card - _bit_count(used & (1 << card) - 1) if total else 0
                )
                used |= 1 << card
        block.weight[i] = weight + _uniform(block.key[i], draw_address(0, ROUNDING, 0))


@kernel_helper
def _uniform(key: Any, where: Any) -> float:
    return float(i64(random_bits(key, where) >> u64(11))) / 2.0**53


@kernel_helper
def _bit_count(bits: int) -> int:
    count = 0
    while bits:  # compiles to one instruction
        bits &= bits - 1
        count += 1
    return count


@kernel_helper
def _pick(
    masks: Array, weights: Array, used: int, chance: float, run_totals: Array
) -> tuple[int, int]:
    """A hand that avoids the cards `used`, and the total weight of those that do."""
    total = 0
    for run in range(len(masks) // RUN):
        run_totals[run] = total
        total += _fitting(masks[RUN * run : RUN * run + RUN], weights[RUN * run :], used)
    if not total:
        return 0, 0
    target, run = min(int(chance * total), total - 1), 0
    for later in range(1, len(masks) // RUN):
        run += run_totals[later] <= target
    hand, passed = RUN * run, run_totals[run]
    for each in range(RUN * run, RUN * run + RUN):
        passed += select(masks[u64(each)] & used == 0, weights[u64(each)], 0)
        hand += passed <= target
    return hand, total


@kernel_helper
def _fitting(masks: Array, weights: Array, used: int) -> int:
    total = 0
    for i in range(len(masks)):
        total += select(masks[i] & used == 0, weights[i], 0)
    return total
