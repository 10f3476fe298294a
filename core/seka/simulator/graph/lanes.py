"""Dealing a block of hands at a time, and walking them through the betting graph."""

from typing import Any, NamedTuple

import numpy as np

from ....engine import dealing
from ....engine.arrays import Array
from ....engine.dealing import draw_address, draw_lanes, make_keys, random_bits, uniform_below
from ....engine.lanes import LANES, Block, block_type, copy_lanes, gather, select
from ....engine.numba_ext.jit import i64, kernel, kernel_helper, u8, u32, u64
from ...rules import seats
from ...rules.settings import HAND_SIZE, MAX_PLAYERS
from ...strategy.lineup import BUCKET_SHIFT, Lineup, alias_cells_start, mixed_strategy_of
from ..buffers import Batch, Setup
from ..cards import hand_number
from . import nodes
from .nodes import ASK, CELLS, DRAW, MIX, SHOW, TAG_BITS, TURN

BLOCK = block_type(
    cards=(np.uint8, HAND_SIZE * MAX_PLAYERS + 1),
    seen=(np.uint32, MAX_PLAYERS),
    # The hands that go on are packed to the front of these three, and of `key`.
    node=np.uint32,  # a reference
    lane=np.uint16,  # where it was dealt
    held=np.uint32,  # what the seat to move has seen
    listed=np.uint16,
    width=np.uint32,
    end=np.uint32,  # the last reference, by lane
    live=np.uint32,
    best=np.uint32,
    winners=np.uint32,  # a bit for each live seat, and no others
    bit=np.uint32,
)

_TAG = (1 << TAG_BITS) - 1


class Route(NamedTuple):
    """One deal of a batch, and where its walk starts."""

    words: Array
    roots: Array  # one for each place, or one for all
    keys: Array
    replay: int


@kernel
def deal(
    setup: Setup, replay: int, numbers: Array, keys: Array, hands: Array, blocks: Array
) -> None:
    """Fill in `hands[seat, place]`, and the `keys` unless that is empty."""
    block, gap = blocks[0], u8(setup.gap)
    for first in range(0, len(numbers), LANES):
        make_keys(setup.seed, numbers[first:], block.key)
        copy_lanes(block.key, keys[first:])
        dealing.deal_lanes(block, replay, setup.deck, HAND_SIZE * len(hands), block.cards)
        for seat in range(len(hands)):
            cards, dealt = block.cards[HAND_SIZE * seat :], hands[seat][first:]
            for i in range(min(LANES, len(dealt))):
                dealt[i] = hand_number(gap, cards[0, i], cards[1, i], cards[2, i])


@kernel
def walk(lineup: Lineup, branches: bool | None, route: Route, batch: Batch, blocks: Array) -> None:
    """Fill in the batch's `results`. Unless the graph `branches`, it has only turns and ends."""
    block, players = blocks[0], len(batch.hands)
    for first in range(0, len(batch.numbers), LANES):
        for seat in range(players):
            _look(
                lineup.seen, batch.seated, seat, first, batch.hands[seat][first:], block.seen[seat]
            )
        _start(block, route, first, len(batch.numbers) - first)
        _bet_out(block, route, branches, lineup, players)
        _show_down(block, route.words, players)
        copy_lanes(block.cell, batch.results[first:])


@kernel_helper
def _look(seen: Array, seated: Array, seat: int, first: int, hands: Array, sights: Array) -> None:
    if len(seated) == 1:
        its_own = seen[seated[0, seat]]
        for i in range(min(LANES, len(hands))):
            sights[i] = its_own[hands[i]]
    else:
        for i in range(min(LANES, len(hands))):
            sights[i] = seen[u64(seated[u64(first + i), seat]), hands[i]]


@kernel_helper
def _start(block: Block, route: Route, first: int, lanes: int) -> None:
    """Lanes beyond the end of the batch start nowhere."""
    for_all = route.words[route.roots[0]]
    for i in range(LANES):
        block.node[i], block.lane[i] = select(i < lanes, for_all, u32(0)), i
    for i in range(min(LANES, len(route.roots) - first)):
        block.node[i] = route.words[route.roots[u64(first + i)]]
    for i in range(min(LANES, len(route.keys) - first)):
        block.key[i] = route.keys[u64(first + i)]


@kernel_helper
def _bet_out(
    block: Block, route: Route, branches: bool | None, lineup: Lineup, players: int
) -> None:
    """The turn goes round the table, and a hand waits until it comes to the seat that is to move."""
    hands, seat, words = u64(LANES), 0, route.words
    if branches is not None:
        _draw_blinds(block, words, route.replay)
    while hands:
        going, tags = _move(block, words, hands, seat)
        if branches is not None:
            if tags & MIX:
                _draw_mixes(block, words, _list(block, hands, MIX), route.replay)
            if tags & ASK:
                _ask(block, words, _list(block, hands, ASK), lineup, route.replay)
            if tags & SHOW:
                _compare(block, words, _list(block, hands, SHOW))
        if u64(3) * going < hands:
            hands = _pack(block, hands)
        seat = (seat + 1) * (seat + 1 < players)


@kernel_helper
def _draw_blinds(block: Block, words: Array, replay: int) -> None:
    """Their mixes come first, and each blind leads to the next. All the lanes are at the first, so vectors pay."""
    node = block.node[0]
    while node & MIX:
        mix, comes_further = i64(node >> TAG_BITS), u32(0)
        draw_lanes(block, draw_address(replay, 0, i64(words[mix + DRAW])))
        cut, blind, look = words[mix + CELLS], words[mix + CELLS + 1], words[mix + CELLS + 2]
        for i in range(LANES):
            goes_blind, is_here = u32(block.bits[i] >> u64(32)) < cut, block.node[i] == node
            block.node[i] = select(is_here, select(goes_blind, blind, look), block.node[i])
            comes_further = u32(comes_further | u32(is_here & goes_blind))
        node = select(comes_further != 0, blind, u32(0))


@kernel_helper
def _move(block: Block, words: Array, hands: int, seat: int) -> tuple[int, int]:
    """Move on the hands in which it is a seat's turn. Returns how many hands go on, and the bits of all their tags."""
    seen = block.seen[seat]
    if hands < LANES:
        for each in range(hands):
            block.held[each] = seen[block.lane[each]]
        seen = block.held[:]
    for each in range(hands):
        node = block.node[each]
        word = u32(u32(node >> u32(TAG_BITS)) + u32(1) + u32(seen[each] >> u32(BUCKET_SHIFT)))
        block.index[each] = select(u32(node & u32(TURN)) == u32(seat + 1), word, u32(0))
    for each in range(hands):
        block.cell[each] = words[block.index[each]]
    tags = going = u32(0)
    for each in range(hands):
        block.node[each] = node = select(block.index[each] != 0, block.cell[each], block.node[each])
        tags, going = u32(tags | node), u32(going + u32(node & u32(_TAG) != 0))
    return u64(going), tags


@kernel_helper
def _place(block: Block, each: int) -> Any:
    """Of the node of a listed hand."""
    return u64(block.node[block.listed[each]] >> u32(TAG_BITS))


@kernel_helper
def _draw_mixes(block: Block, words: Array, listed: int, replay: int) -> None:
    """Short loops let the processor overlap more hands than one long one, and one of them is in vectors."""
    for each in range(listed):
        block.index[each] = mix = _place(block, each)
        block.cell[each], block.width[each] = words[mix + u64(DRAW)], words[mix + u64(nodes.WIDTH)]
    _draw_columns(block, listed, replay)
    for each in range(listed):
        cell = u64(block.index[each]) + u64(CELLS)
        block.node[block.listed[each]] = words[cell + u64(1) + u64(block.coin[each] >= words[cell])]


@kernel_helper
def _draw_columns(block: Block, listed: int, replay: int) -> None:
    """Make the draws in `cell`. Each moves its `index` on to one of `width` columns, and tosses a `coin`."""
    for each in range(listed):
        block.bits[each] = block.key[block.listed[each]]
    for each in range(listed):
        bits = random_bits(block.bits[each], draw_address(replay, 0, i64(block.cell[each])))
        block.index[each] += u32(3) * uniform_below(bits, block.width[each])
        block.coin[each] = bits >> u64(32)


@kernel_helper
def _ask(block: Block, words: Array, listed: int, lineup: Lineup, replay: int) -> None:
    """These words are seldom in the cache. Each loop waits for just one, so that it waits for many hands at once."""
    for each in range(listed):
        block.cell[each] = words[_place(block, each) + u64(DRAW)]
    for each in range(listed):
        turn, lane = _place(block, each), block.lane[block.listed[each]]
        player, seen = (
            lineup.players[words[turn + u64(nodes.STRATEGY)]],
            block.seen[words[turn + u64(nodes.SEAT)], lane],
        )
        block.index[each] = alias_cells_start(
            player,
            mixed_strategy_of(
                lineup, player, i64(words[turn + u64(nodes.ROW)]), seen >> BUCKET_SHIFT
            ),
        )
    for each in range(listed):
        block.width[each] = lineup.cells[block.index[each]]
    _draw_columns(block, listed, replay)
    for each in range(listed):
        cell = u64(block.index[each]) + u64(1)
        block.cell[each] = lineup.cells[
            cell + u64(1) + u64(block.coin[each] >> u32(1) >= lineup.cells[cell])
        ]
        block.index[each] = words[_place(block, each)]
    while listed:  # each hand goes down its links, to that of the choice in `cell` or to the end
        for each in range(listed):
            link = u64(block.index[each])
            is_found = words[link + u64(nodes.KEY)] == block.cell[each]
            block.node[block.listed[each]] = words[link + u64(nodes.CHILD)] * is_found
            block.index[each] = words[link] * ((link != 0) & (not is_found))
        listed, before = u64(0), listed
        for each in range(before):
            hand, choice, link = block.listed[each], block.cell[each], block.index[each]
            block.listed[listed], block.cell[listed], block.index[listed] = hand, choice, link
            listed += u64(link != 0)


@kernel_helper
def _compare(block: Block, words: Array, listed: int) -> None:
    for each in range(listed):
        show, lane = _place(block, each), block.lane[block.listed[each]]
        own, other = (
            u8(block.seen[words[show + u64(nodes.ASKER)], lane]),
            u8(block.seen[words[show + u64(nodes.RIVAL)], lane]),
        )
        block.node[block.listed[each]] = words[
            show + u64(nodes.IF_EQUAL) + u64(own > other) - u64(own < other)
        ]


@kernel_helper
def _pack(block: Block, hands: int) -> Any:
    """Set aside the hands that have ended, and return how many are left."""
    if hands == LANES:
        copy_lanes(block.node, block.end)
    else:
        for each in range(hands):
            block.end[block.lane[each]] = block.node[each]
    left = _list(block, hands, _TAG)
    for each in range(left):
        old = block.listed[each]
        block.node[each], block.lane[each], block.key[each] = (
            block.node[old],
            block.lane[old],
            block.key[old],
        )
    return left


@kernel_helper
def _list(block: Block, hands: int, tag: int) -> Any:
    """Put in `listed` the hands whose tags have any of some bits, and return how many they are."""
    found = u64(0)
    for first in range(u64(0), hands, u64(64)):  # a vector loop finds them, as the bits of a word
        bits = 0
        for each in range(64):
            bits |= i64(block.node[first + u64(each)] & u32(tag) != 0) << each
        bits &= -1 if hands - first >= 64 else (1 << i64(hands - first)) - 1
        while bits:
            block.listed[found] = first + u64(seats.lowest_bit(bits))
            found, bits = found + u64(1), bits & bits - 1
    return found


@kernel_helper
def _show_down(block: Block, words: Array, players: int) -> None:
    """Leave each lane's result in `cell`."""
    for i in range(LANES):
        block.index[i] = block.end[i] >> u32(TAG_BITS)
        block.best[i], block.winners[i], block.bit[i] = 0, 0, 1
    gather(words, block.index, block.live)
    for seat in range(players):
        _show(block, block.seen[seat], u32(1 << seat))
    for i in range(LANES):
        block.index[i] = u32(block.index[i] + u32(1) + block.winners[i])
    gather(words, block.index, block.cell)


@kernel_helper
def _show(block: Block, seen: Array, seat_bit: Any) -> None:
    for i in range(LANES):
        is_in, best = block.live[i] & seat_bit != 0, block.best[i]
        strength, bit = select(is_in, u32(u8(seen[i])), u32(0)), select(is_in, block.bit[i], u32(0))
        block.winners[i] = select(strength > best, u32(0), block.winners[i]) | select(
            strength >= best, bit, u32(0)
        )
        block.best[i], block.bit[i] = max(best, strength), block.bit[i] + bit
