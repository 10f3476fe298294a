"""Dealing a block of hands at a time, and walking them through the betting graph."""

from typing import Any

import numpy as np

from ...engine.arrays import Array
from ...engine.bits import MASK_LANES, lanes_with, lowest_bit
from ...engine.dealing import address, below, deal, draw, make_keys
from ...engine.jit import helper, i64, kernel, u8, u32, u64
from ...engine.lanes import LANES, Block, block_type, copy, fill, look_up, pick
from ..rules.settings import HAND_SIZE, MOST_PLAYERS
from .cards import hand_number
from .graph import MIX, SEAT, TAG_BITS, WIDTH_BITS, Graph
from .layout import Batch, Setup
from .packing import GROUP_SHIFT

BLOCK = block_type(
    cards=(np.uint8, HAND_SIZE * MOST_PLAYERS + 1),
    hand=np.uint16,
    seen=(np.uint32, MOST_PLAYERS),
    node=np.uint32,  # a reference
    live=np.uint32,
    best=np.uint32,
    winners=np.uint32,  # a bit for each live seat, and no others
    bit=np.uint32,
)

_TAG = (1 << TAG_BITS) - 1


@kernel
def walk(setup: Setup, graph: Graph, batch: Batch, blocks: Array, missed: Array) -> int:
    """Fill the batch's `hands` and `results`. Returns how many places the graph has `missed`."""
    block, players, root, misses = blocks[0], len(batch.hands), graph.words[graph.root], u64(0)
    for first in range(0, len(batch.numbers), LANES):
        make_keys(setup.seed, batch.numbers[first:], block.key)
        deal(block, i64(0), setup.deck, HAND_SIZE * players, block.cards)
        for seat in range(players):
            cards, gap = block.cards[HAND_SIZE * seat :], u8(setup.gap)
            for i in range(LANES):
                block.hand[i] = hand_number(gap, cards[0, i], cards[1, i], cards[2, i])
            copy(block.hand, batch.hands[seat][first:])
            if root:
                look_up(setup.strategies.seen[batch.lineups[0, seat]], block.hand, block.seen[seat])
        fill(block.index, u32(1))
        if root:
            _bet_out(block, graph.words, root, players)
            _show_down(block, graph.words, players)
        results = batch.results[first : first + LANES]
        for i in range(len(results)):
            results[i] = graph.words[block.index[i]]
        known = u32(1)
        for i in range(len(results)):
            known = min(known, results[i])
        for i in range(0 if known else len(results)):
            missed[misses] = first + i
            misses += u64(results[i] == 0)
    return int(misses)


@helper
def _bet_out(block: Block, words: Array, root: Any, players: int) -> None:
    """In the first round nearly every lane has a move at each seat. Later, only those that have one are visited."""
    fill(block.node, root)
    for seat in range(players):
        _draw(block, words)
        tag, seen = u32(SEAT + seat), block.seen[seat]
        for i in range(LANES):
            block.index[i] = pick(block.node[i] & u32(_TAG) == tag, _word_for(block.node[i], seen[i]), u32(0))
        look_up(words, block.index, block.cell)
        for i in range(LANES):
            block.node[i] = pick(block.index[i] != 0, block.cell[i], block.node[i])
    moved = u64(1)
    while moved:
        _draw(block, words)
        moved = u64(0)
        for first in range(0, LANES, MASK_LANES):
            lanes = lanes_with(block.node, first, SEAT)
            moved |= lanes
            while lanes:
                i, lanes = u64(first) + lowest_bit(lanes), lanes & lanes - u64(1)
                block.node[i] = words[_word_for(block.node[i], block.seen[block.node[i] & u32(SEAT - 1), i])]


@helper
def _word_for(node: Any, seen: Any) -> Any:
    return u32(u32(node >> u32(TAG_BITS)) + u32(1) + u32(seen >> u32(GROUP_SHIFT)))


@helper
def _draw(block: Block, words: Array) -> None:
    """Take each lane that is at a mix through it. One that comes to another mix goes through that too."""
    for first in range(0, LANES, MASK_LANES):
        lanes = lanes_with(block.node, first, MIX)
        while lanes:
            while lanes:
                i, lanes = u64(first) + lowest_bit(lanes), lanes & lanes - u64(1)
                mix = u64(block.node[i] >> u32(TAG_BITS))
                head = words[mix + u64(1)]
                bits = draw(block.key[i], address(0, 0, i64(head >> u32(WIDTH_BITS))))
                cell = mix + u64(2) + u64(3) * below(bits, head & u32((1 << WIDTH_BITS) - 1))
                block.node[i] = words[cell + u64(1) + u64(bits >> u64(32) >= words[cell])]
            lanes = lanes_with(block.node, first, MIX)


@helper
def _show_down(block: Block, words: Array, players: int) -> None:
    """Leave in `index` the word that holds each lane's outcome."""
    for i in range(LANES):
        block.index[i] = block.node[i] >> u32(TAG_BITS)
        block.best[i], block.winners[i], block.bit[i] = 0, 0, 1
    look_up(words, block.index, block.live)
    for seat in range(players):
        _show(block, block.seen[seat], u32(1 << seat))
    for i in range(LANES):
        block.index[i] = u32(block.index[i] + u32(1) + block.winners[i])


@helper
def _show(block: Block, seen: Array, seat_bit: Any) -> None:
    for i in range(LANES):
        is_in, best = block.live[i] & seat_bit != 0, block.best[i]
        strength, bit = pick(is_in, u32(u8(seen[i])), u32(0)), pick(is_in, block.bit[i], u32(0))
        block.winners[i] = pick(strength > best, u32(0), block.winners[i]) | pick(strength >= best, bit, u32(0))
        block.best[i], block.bit[i] = max(best, strength), block.bit[i] + bit
