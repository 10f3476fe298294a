"""Sampled showdowns, a block at a time. Cards are numbered within the pool of unseen ones."""

from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.dealing import address, decode, draw, draw_codes, make_keys
from ...engine.jit import helper, i64, kernel, u8, u32, u64
from ...engine.lanes import LANES, Block, block_type, copy, fill, look_up, pick
from ..rules.settings import HAND_SIZE, MOST_PLAYERS
from .lanes import find_winners

RUN = 64  # a range's hands are padded to a multiple of this, and summed a run at a time
PICKING, ROUNDING = 1, 2  # purposes of random draws

BLOCK = block_type(
    cards=(np.uint8, HAND_SIZE * MOST_PLAYERS + HAND_SIZE),
    strength=(np.uint8, MOST_PLAYERS),
    best=np.uint8,
    winners=np.uint8,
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
    strides: Array  # [player, 3]: of the player's cards in their table; 0 where a card is known
    table_start: Array  # [player]
    tables: Array  # strengths, from 1
    ranges: Ranges
    scale: float  # of the weights


@kernel
def show_down(
    dealer: Dealer, numbers: Array, blocks: Array, run_totals: Array, sharers: Array, best: Array, weights: Array
) -> None:
    """`sharers[player, sample]` is how many share the pot, or 0 for a loser. Only ranges fill `weights`."""
    block, players, ranges = blocks[0], len(sharers), len(dealer.ranges.start) - 1
    for first in range(0, len(numbers), LANES):
        make_keys(dealer.seed, numbers[first:], block.key)
        if ranges:
            _deal_ranges(block, dealer.ranges, dealer.scale, run_totals)
            copy(block.weight, weights[first:])
        draw_codes(block, 0, dealer.pool, HAND_SIZE * ranges, dealer.cards, block.cards)
        decode(dealer.cards, block.cards)
        for player in range(players):
            cards, table = block.cards[dealer.first_card[player] :], dealer.tables[dealer.table_start[player] :]
            a, b, c = dealer.strides[player, 0], dealer.strides[player, 1], dealer.strides[player, 2]
            if not a:
                fill(block.strength[player], table[0])
                continue
            for i in range(LANES):
                block.index[i] = u32(cards[0, i] * a + cards[1, i] * b + cards[2, i] * c)
            look_up(table, block.index, block.strength[player])
        find_winners(block.strength[:players], block.best, block.winners)
        copy(block.best, best[first:])
        for player in range(players):
            shared, strength = sharers[player][first : first + LANES], block.strength[player]
            for i in range(len(shared)):
                shared[i] = pick(strength[i] == block.best[i], block.winners[i], u8(0))


@helper
def _deal_ranges(block: Block, ranges: Ranges, scale: float, run_totals: Array) -> None:
    """Each range picks among its hands that still fit, and the sample is weighted by how much did fit.

    That gives every deal the product of its weights, however few deals there are. The random part added to
    the weight lets it be rounded down to an integer without bias.
    """
    for i in range(LANES):
        used, weight = 0, scale
        for each in range(len(ranges.start) - 1):
            start, end = ranges.start[each], ranges.start[each + 1]
            chance = _uniform(block.key[i], address(0, PICKING, each))
            hand, total = _pick(ranges.mask[start:end], ranges.weight[start:end], used, chance, run_totals)
            weight *= total * ranges.correction[start + hand]
            for k in range(HAND_SIZE):
                card = i64(ranges.cards[start + hand, k])
                block.cards[HAND_SIZE * each + k, i] = card - _bit_count(used & (1 << card) - 1) if total else 0
                used |= 1 << card
        block.weight[i] = weight + _uniform(block.key[i], address(0, ROUNDING, 0))


@helper
def _uniform(key: Any, where: Any) -> float:
    return float(i64(draw(key, where) >> u64(11))) / 2.0**53


@helper
def _bit_count(bits: int) -> int:
    count = 0
    while bits:  # compiles to one instruction
        bits &= bits - 1
        count += 1
    return count


@helper
def _pick(masks: Array, weights: Array, used: int, chance: float, run_totals: Array) -> tuple[int, int]:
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
        passed += pick(masks[u64(each)] & used == 0, weights[u64(each)], 0)
        hand += passed <= target
    return hand, total


@helper
def _fitting(masks: Array, weights: Array, used: int) -> int:
    total = 0
    for i in range(len(masks)):
        total += pick(masks[i] & used == 0, weights[i], 0)
    return total
