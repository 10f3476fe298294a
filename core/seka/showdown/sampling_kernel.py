"""The kernel that samples showdowns, a block of lanes at a time.

Cards are numbered within the *pool* of unseen cards. Loops over lanes, and over the hands of a
range, are branch-free so that they vectorise, which is why some add booleans.
"""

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

SEGMENT = 64  # a range's hands are padded to a multiple of this, and summed a segment at a time

# Together these keep one call's sums of squared weights within 64 bits.
MAX_WEIGHT = 2**22
MAX_WEIGHTED_SAMPLES = 2**18

# The purposes of random draws, for `draw_address`.
_PICKING = 1
_ROUNDING = 2

BLOCK = block_type(
    cards=(np.uint8, HAND_SIZE * MAX_PLAYERS + HAND_SIZE),  # the dealt cards, and spare rows
    strength=(np.uint8, MAX_PLAYERS),
    hand=np.uint16,  # the number of the hand that is being scored
    best=np.uint8,  # the highest strength
    winners=np.uint8,  # how many players have it
    winning=np.uint8,  # `best` in the lanes with the size of tie that is being counted, else 0
    weight=np.float64,  # of the sample, if there are ranges
)


class Ranges(NamedTuple):
    """The hands of all the ranges, end to end. A hand that is padding has a weight of 0."""

    start: Array  # [range]: the index of its first hand; one more element marks the end
    mask: Array  # [hand]: its cards
    cards: Array  # [hand, 3], in ascending order
    weight: Array  # [hand]: the proposal weight, with which it is picked
    correction: Array  # [hand]: its true weight divided by the proposal weight


class Dealer(NamedTuple):
    """All that the kernel needs in order to deal and score one table.

    In a player's table of strengths, their known cards are numbered from `pool` upward.
    """

    seed: Any  # a uint64
    pool: int  # how many cards are unseen
    cards: int  # how many are dealt
    first_card: Array  # [player]: their first row of `block.cards`; the ranges come first
    stand_ins: Array  # [player, 3]: a 0 for each unknown card, then the known cards' numbers
    table_start: Array  # [player]: where their table begins in `tables`
    tables: Array  # strengths, from 1, indexed by `hand_number_of`
    ranges: Ranges
    scale: float  # multiplies every sample's weight


class Counts(NamedTuple):
    """The sums that the kernel adds to. A sample weighs 1 unless there are ranges."""

    weight: Array  # [player, how many share the pot], where 0 sharers stands for a loss
    square: Array  # the same for squared weights; only filled if there are ranges
    best: Array  # [strength]: how often it is the best; unless this is empty, only it is filled


@kernel
def show_down(
    dealer: Dealer, first: int, count: int, blocks: Array, segment_starts: Array, counts: Counts
) -> None:
    """Play `count` samples, numbered from `first`, and add their outcomes to `counts`.

    The scratch memory is `blocks`, which holds one BLOCK, and `segment_starts`, which has an
    element for each segment of a range.
    """
    block = blocks[0]
    players = len(dealer.first_card)
    ranges = len(dealer.ranges.start) - 1
    for start in range(first, first + count, LANES):
        lanes = min(LANES, first + count - start)
        consecutive_keys(dealer.seed, start, block.key)
        if ranges:
            _deal_ranges(block, dealer.ranges, dealer.scale, segment_starts)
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
    """Count unweighted outcomes, in a pass over the lanes for each player and size of tie."""
    for i in range(lanes, LANES):
        block.winners[i] = 0
    most_winners = u8(0)
    for i in range(LANES):
        most_winners = max(most_winners, block.winners[i])
    for player in range(len(counts)):
        counts[player, 0] += lanes
    for sharers in range(1, most_winners + 1):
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
    """Add each sample's weight, rounded down, and its square to every player's outcome."""
    for i in range(lanes):
        weight = i64(min(block.weight[i], MAX_WEIGHT))
        for player in range(len(counts.weight)):
            sharers = select(block.strength[player, i] == block.best[i], block.winners[i], u8(0))
            counts.weight[player, sharers] += weight
            counts.square[player, sharers] += weight * weight


@kernel_helper
def _score(block: Block, dealer: Dealer, player: int) -> None:
    """Look up a player's strength in every lane.

    Indexing by the sorted cards makes the table six times smaller, so it stays in the L1 cache.
    """
    cards = block.cards[dealer.first_card[player] :]
    table = dealer.tables[dealer.table_start[player] :]
    first = dealer.stand_ins[player, 0]
    second = dealer.stand_ins[player, 1]
    third = dealer.stand_ins[player, 2]
    if second > dealer.pool:  # all three are known
        fill_lanes(block.strength[player], table[hand_number_of(first, second, third)])
        return
    for i in range(LANES):
        second_card = select(second > 0, second, cards[1, i])
        third_card = select(third > 0, third, cards[2, i])
        block.hand[i] = hand_number_of(cards[0, i], second_card, third_card)
    gather(table, block.hand, block.strength[player])


@kernel_helper
def _deal_ranges(block: Block, ranges: Ranges, scale: float, segment_starts: Array) -> None:
    """Pick a hand for each range, write its cards as Lehmer codes, and weigh the sample.

    Each range picks among its available hands, and the sample's weight is multiplied by their
    total. That gives every deal the product of its hands' true weights, however few deals there
    are. A sample in which some range has no hand left weighs 0.
    """
    for i in range(LANES):
        used = 0
        weight = scale
        for index in range(len(ranges.start) - 1):
            start = ranges.start[index]
            end = ranges.start[index + 1]
            uniform = _uniform(block.key[i], draw_address(0, _PICKING, index))
            hand, total = _pick(
                ranges.mask[start:end], ranges.weight[start:end], used, uniform, segment_starts
            )
            weight *= total * ranges.correction[start + hand]
            for k in range(HAND_SIZE):
                card = i64(ranges.cards[start + hand, k])
                used_below = _bit_count(used & ((1 << card) - 1))
                block.cards[HAND_SIZE * index + k, i] = card - used_below if total else 0
                used |= 1 << card
        # The random fraction lets the weight be rounded down to an integer without bias.
        block.weight[i] = weight + _uniform(block.key[i], draw_address(0, _ROUNDING, 0))


@kernel_helper
def _uniform(key: Any, address: Any) -> float:
    """Return a random number in [0, 1), from the top 53 bits of a draw."""
    return float(i64(random_bits(key, address) >> u64(11))) / 2.0**53


@kernel_helper
def _bit_count(bits: int) -> int:
    count = 0
    while bits:  # this loop compiles to one instruction
        bits &= bits - 1
        count += 1
    return count


@kernel_helper
def _pick(
    masks: Array, weights: Array, used: int, uniform: float, segment_starts: Array
) -> tuple[int, int]:
    """Pick by weight among the hands that avoid `used`. Return its index and their total weight.

    It inverts the cumulative weight in two steps: it finds the segment, and then the hand in it.
    """
    total = 0
    for segment in range(len(masks) // SEGMENT):
        segment_starts[segment] = total
        start = SEGMENT * segment
        total += _available_weight(masks[start : start + SEGMENT], weights[start:], used)
    if not total:
        return 0, 0
    target = min(int(uniform * total), total - 1)
    segment = 0
    for later in range(1, len(masks) // SEGMENT):
        segment += segment_starts[later] <= target
    picked = SEGMENT * segment
    cumulative = segment_starts[segment]
    for hand in range(SEGMENT * segment, SEGMENT * segment + SEGMENT):
        cumulative += select(masks[u64(hand)] & used == 0, weights[u64(hand)], 0)
        picked += cumulative <= target
    return picked, total


@kernel_helper
def _available_weight(masks: Array, weights: Array, used: int) -> int:
    total = 0
    for i in range(len(masks)):
        total += select(masks[i] & used == 0, weights[i], 0)
    return total
