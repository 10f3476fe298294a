"""Dealing a block of hands at a time, and walking them through the betting graph."""

from typing import Any

import numpy as np

from ...engine.arrays import Array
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
    at_seat=np.uint16,  # lists of lanes
    moving=np.uint16,
    head=np.uint32,
    live=np.uint32,
    best=np.uint32,
    winners=np.uint32,  # a bit for each live seat, and no others
    bit=np.uint32,
)

_TAG = (1 << TAG_BITS) - 1
_FEW = LANES // 3  # a listed lane's move costs as much as three in step


@kernel
def walk(setup: Setup, graph: Graph, batch: Batch, blocks: Array, missed: Array) -> int:
    """Fill the batch's `hands` and `results`. Returns how many places the graph has `missed`."""
    block, players, root, misses = blocks[0], len(batch.hands), graph.words[graph.root], u64(0)
    for first in range(0, len(batch.numbers), LANES):
        make_keys(setup.seed, batch.numbers[first:], block.key)
        deal(block, 0, setup.deck, HAND_SIZE * players, block.cards)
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
        look_up(graph.words, block.index, block.cell)
        copy(block.cell, batch.results[first:])
        known = u32(1)
        for i in range(LANES):
            known = min(known, block.cell[i])
        for i in range(0 if known else min(LANES, len(batch.numbers) - first)):
            missed[misses] = first + i
            misses += u64(block.cell[i] == 0)
    return int(misses)


@helper
def _bet_out(block: Block, words: Array, root: Any, players: int) -> None:
    """Lanes keep in step, a seat at a time, until chance comes in or few are left. Then they are listed."""
    fill(block.node, root)
    seat, moving, is_mixed = 0, LANES, root & MIX != 0
    while moving > _FEW and not is_mixed:
        moving, is_mixed = _move_every_lane(block, words, block.seen[seat], u32(SEAT + seat))
        seat = (seat + 1) % players
    at_seat = at_mix = u64(0)
    for i in range(LANES if moving else 0):
        at_seat, at_mix = _list(block, u64(i), block.node[i], at_seat, at_mix)
    while at_seat or at_mix:
        at_seat, at_mix = _move_listed_lanes(block, words, at_seat, at_mix)


@helper
def _move_listed_lanes(block: Block, words: Array, at_seat: Any, at_mix: Any) -> tuple[Any, Any]:
    """A step each. Short loops let the processor overlap more lanes than one long one."""
    _draw(block, words, at_mix)
    for each in range(at_seat):
        block.moving[at_mix + each] = i = block.at_seat[each]
        block.index[at_mix + each] = _word_for(block.node[i], block.seen[block.node[i] & u32(SEAT - 1), i])
    lengths = u64(0), u64(0)
    for each in range(at_mix + at_seat):
        i, node = block.moving[each], words[block.index[each]]
        block.node[i], lengths = node, _list(block, i, node, *lengths)
    return lengths


@helper
def _move_every_lane(block: Block, words: Array, seen: Array, tag: Any) -> tuple[int, bool]:
    """Of those at a node with this tag. Returns how many lanes go on, and whether any is at a mix."""
    for i in range(LANES):
        block.index[i] = pick(block.node[i] & u32(_TAG) == tag, _word_for(block.node[i], seen[i]), u32(0))
    look_up(words, block.index, block.cell)
    tags = moving = u32(0)
    for i in range(LANES):
        block.node[i] = node = pick(block.index[i] != 0, block.cell[i], block.node[i])
        tags, moving = u32(tags | node), u32(moving + u32(node & u32(SEAT | MIX) != 0))
    return i64(moving), tags & MIX != 0


@helper
def _list(block: Block, lane: Any, node: Any, at_seat: Any, at_mix: Any) -> tuple[Any, Any]:
    """Add a lane to the list that it belongs in, with no branch to guess. Returns their new lengths."""
    block.at_seat[at_seat] = block.moving[at_mix] = lane
    return at_seat + u64(node & u32(SEAT) != 0), at_mix + u64(node & u32(MIX) != 0)


@helper
def _word_for(node: Any, seen: Any) -> Any:
    return u32(u32(node >> u32(TAG_BITS)) + u32(1) + u32(seen >> u32(GROUP_SHIFT)))


@helper
def _draw(block: Block, words: Array, at_mix: Any) -> None:
    """Leave in `index` the word that chance leads each of the first `moving` lanes to."""
    for each in range(at_mix):
        i = block.moving[each]
        block.index[each] = mix = u32(block.node[i] >> u32(TAG_BITS))
        block.head[each], block.bits[each] = words[u64(mix) + u64(1)], block.key[i]
    for each in range(at_mix):
        head = block.head[each]
        bits = draw(block.bits[each], address(0, 0, i64(head >> u32(WIDTH_BITS))))
        block.index[each] += u32(2) + u32(3) * below(bits, head & u32((1 << WIDTH_BITS) - 1))
        block.coin[each] = bits >> u64(32)
    for each in range(at_mix):
        cell = block.index[each]
        block.index[each] = cell + u32(1) + u32(block.coin[each] >= words[cell])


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
