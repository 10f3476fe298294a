"""Dealing a block of hands at a time, and walking them through the betting graph."""

from typing import Any

import numpy as np

from ...engine.arrays import Array
from ...engine.dealing import address, below, deal, draw, make_keys
from ...engine.jit import helper, i64, kernel, u8, u32, u64
from ...engine.lanes import LANES, Block, block_type, copy, fill, look_up, pick
from ..rules.settings import HAND_SIZE, MOST_PLAYERS
from .cards import hand_number
from .graph import DRAW, END, FIRST_SEAT, GROUPS, TAG_BITS, Graph
from .layout import Batch, Setup
from .packing import GROUP_SHIFT

BLOCK = block_type(
    cards=(np.uint8, HAND_SIZE * MOST_PLAYERS + 1),
    hand=np.uint16,
    seen=(np.uint32, FIRST_SEAT + MOST_PLAYERS),  # by a reference's tag
    node=np.uint32,  # a reference
    going=np.uint32,  # the lanes that have reached no end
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
                look_up(setup.strategies.seen[batch.lineups[0, seat]], block.hand, block.seen[FIRST_SEAT + seat])
        fill(block.index, u32(1))
        if root:
            _bet_out(block, graph, root)
            _show_down(block, graph.words, players)
        results = batch.results[first : first + LANES]
        for i in range(len(results)):
            results[i] = result = graph.words[block.index[i]]
            missed[misses] = first + i
            misses += u64(result == 0)
    return int(misses)


@helper
def _bet_out(block: Block, graph: Graph, root: Any) -> None:
    """Each pass makes a move in every lane that has one, whoever's turn it is there."""
    words, going = graph.words, u64(LANES)
    for i in range(LANES):
        block.node[i], block.going[i] = root, i
    while going:
        kept = u64(0)
        if graph.has_chance:
            for j in range(going):
                i = block.going[j]
                bits = draw(block.key[i], address(0, 0, words[(block.node[i] >> u32(TAG_BITS)) + u32(DRAW)]))
                mix = _word_for_group(block, words, i)
                cell = mix + u32(1) + u32(3) * below(bits, words[mix])
                kept += _arrive(block, i, words[cell + u32(1) + u32(bits >> u64(32) >= words[cell])], kept)
        else:
            for j in range(going):
                i = block.going[j]
                kept += _arrive(block, i, _word_for_group(block, words, i), kept)
        going = kept


@helper
def _word_for_group(block: Block, words: Array, i: Any) -> Any:
    node = block.node[i]
    return words[(node >> u32(TAG_BITS)) + u32(GROUPS) + (block.seen[node & u32(_TAG), i] >> u32(GROUP_SHIFT))]


@helper
def _arrive(block: Block, i: Any, node: Any, kept: Any) -> Any:
    block.node[i], block.going[kept] = node, i
    return u64(node & u32(_TAG) > u32(END))


@helper
def _show_down(block: Block, words: Array, players: int) -> None:
    """Leave in `index` the word that holds each lane's outcome."""
    for i in range(LANES):
        block.index[i] = block.node[i] >> u32(TAG_BITS)
        block.best[i], block.winners[i], block.bit[i] = 0, 0, 1
    look_up(words, block.index, block.live)
    for seat in range(players):
        _show(block, block.seen[FIRST_SEAT + seat], u32(1 << seat))
    for i in range(LANES):
        block.index[i] = u32(block.index[i] + u32(1) + block.winners[i])


@helper
def _show(block: Block, seen: Array, seat_bit: Any) -> None:
    for i in range(LANES):
        is_in, best = block.live[i] & seat_bit != 0, block.best[i]
        strength, bit = pick(is_in, u32(u8(seen[i])), u32(0)), pick(is_in, block.bit[i], u32(0))
        block.winners[i] = pick(strength > best, u32(0), block.winners[i]) | pick(strength >= best, bit, u32(0))
        block.best[i], block.bit[i] = max(best, strength), block.bit[i] + bit
