"""Dealing a block of hands at a time, and walking them through the betting graph."""

from typing import Any

import numpy as np

from ...engine.arrays import Array
from ...engine.dealing import address, below, deal, draw, draw_all, draw_each, make_keys
from ...engine.jit import helper, i64, kernel, u8, u32, u64
from ...engine.lanes import LANES, Block, block_type, copy, fill, look_up, pick
from ..rules.settings import HAND_SIZE, MOST_PLAYERS
from .cards import hand_number
from .graph import MIX, TAG_BITS, TURN, WIDTH_BITS, Graph, tag_of
from .layout import CHOOSING, Batch, Setup
from .lineup import GROUP_SHIFT
from .turns import is_heads

BLOCK = block_type(
    cards=(np.uint8, HAND_SIZE * MOST_PLAYERS + 1),
    hand=np.uint16,
    seen=(np.uint32, MOST_PLAYERS),
    # The hands that go on are packed to the front of these three, and of `key`.
    node=np.uint32,  # a reference
    lane=np.uint16,  # where it was dealt
    held=np.uint32,  # what the seat to move has seen
    listed=np.uint16,
    head=np.uint32,
    end=np.uint32,  # the last reference, by lane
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
        deal(block, 0, setup.deck, HAND_SIZE * players, block.cards)
        for seat in range(players):
            cards, gap = block.cards[HAND_SIZE * seat :], u8(setup.gap)
            for i in range(LANES):
                block.hand[i] = hand_number(gap, cards[0, i], cards[1, i], cards[2, i])
            copy(block.hand, batch.hands[seat][first:])
            if root:
                look_up(setup.lineup.seen[batch.seated[0, seat]], block.hand, block.seen[seat])
        fill(block.index, u32(1))
        if root:
            _bet_out(block, graph.words, root, setup.lineup.players, batch.seated[0])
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
def _bet_out(block: Block, words: Array, root: Any, players: Array, seated: Array) -> None:
    """All the hands keep to the same turn. One whose node is for a later turn waits."""
    for i in range(LANES):
        block.node[i], block.lane[i] = root, i
    _draw_blinds(block, words, root)
    hands, turn = u64(LANES), 0
    while hands:
        seat = turn % len(seated)
        _find_words(block, hands, players[seated[seat]], seat, turn)
        going, has_mixes = _move(block, words, hands)
        if has_mixes:
            _draw_mixes(block, words, hands)
        if u64(3) * going < hands:
            hands = _pack(block, hands)
        turn += 1


@helper
def _draw_blinds(block: Block, words: Array, node: Any) -> None:
    """Their mixes come first, and each blind leads to the next."""
    while node & MIX:
        mix, comes_further = i64(node >> TAG_BITS), u32(0)
        draw_all(block, address(0, 0, i64(words[mix + 1] >> WIDTH_BITS)))
        cut, blind, look = words[mix + 2], words[mix + 3], words[mix + 4]
        for i in range(LANES):
            goes_blind, is_here = u32(block.bits[i] >> u64(32)) < cut, block.node[i] == node
            block.node[i] = pick(is_here, pick(goes_blind, blind, look), block.node[i])
            comes_further = u32(comes_further | u32(is_here & goes_blind))
        node = pick(comes_further != 0, blind, u32(0))


@helper
def _find_words(block: Block, hands: int, player: Any, seat: int, turn: int) -> None:
    """Leave in `index` the word that each hand's move is in, or 0 if it has none."""
    seen, tag = block.seen[seat], u32(tag_of(turn))
    if hands < LANES:
        for each in range(hands):
            block.held[each] = seen[block.lane[each]]
        seen = block.held[:]
    column, cut = player.coin_column, player.coin_cut
    if cut:
        draw_each(block.key, hands, address(0, CHOOSING, turn), block.bits)
    for each in range(hands):
        node, group = block.node[each], u32(seen[each] >> u32(GROUP_SHIFT))
        if cut:
            group = u32(group + group + u32(is_heads(block.bits[each], column, cut)))
        word = u32(u32(node >> u32(TAG_BITS)) + u32(1) + group)
        block.index[each] = pick(u32(node & u32(_TAG)) == tag, word, u32(0))


@helper
def _move(block: Block, words: Array, hands: int) -> tuple[int, bool]:
    """Returns how many hands go on, and whether any has come to a mix."""
    for each in range(hands):
        block.cell[each] = words[block.index[each]]
    tags = going = u32(0)
    for each in range(hands):
        block.node[each] = node = pick(block.index[each] != 0, block.cell[each], block.node[each])
        tags, going = u32(tags | node), u32(going + u32(node & u32(TURN | MIX) != 0))
    return u64(going), tags & MIX != 0


@helper
def _draw_mixes(block: Block, words: Array, hands: int) -> None:
    """Short loops let the processor overlap more hands than one long one, and one of them is in vectors."""
    mixes = _list(block, hands, MIX)
    for each in range(mixes):
        block.index[each] = mix = u32(block.node[block.listed[each]] >> u32(TAG_BITS))
        block.head[each], block.bits[each] = words[u64(mix) + u64(1)], block.key[block.listed[each]]
    for each in range(mixes):
        head = block.head[each]
        bits = draw(block.bits[each], address(0, 0, i64(head >> u32(WIDTH_BITS))))
        block.index[each] += u32(2) + u32(3) * below(bits, head & u32((1 << WIDTH_BITS) - 1))
        block.coin[each] = bits >> u64(32)
    for each in range(mixes):
        cell = u64(block.index[each])
        block.node[block.listed[each]] = words[cell + u64(1) + u64(block.coin[each] >= words[cell])]


@helper
def _pack(block: Block, hands: int) -> Any:
    """Set aside the hands that have ended, and return how many are left."""
    if hands == LANES:
        copy(block.node, block.end)
    else:
        for each in range(hands):
            block.end[block.lane[each]] = block.node[each]
    left = _list(block, hands, TURN)
    for each in range(left):
        old = block.listed[each]
        block.node[each], block.lane[each], block.key[each] = block.node[old], block.lane[old], block.key[old]
    return left


@helper
def _list(block: Block, hands: int, tag: int) -> Any:
    """Put in `listed` the hands that are at a turn, or at a mix, and return how many they are."""
    found = u64(0)
    for each in range(hands):
        block.listed[found] = each
        found += u64(block.node[each] & u32(tag) != 0)
    return found


@helper
def _show_down(block: Block, words: Array, players: int) -> None:
    """Leave in `index` the word that holds each lane's outcome."""
    for i in range(LANES):
        block.index[i] = block.end[i] >> u32(TAG_BITS)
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
