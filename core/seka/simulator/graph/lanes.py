"""The kernel that walks one deal of a batch through the graph, LANES hands at a time.

nodes.py has the graph's layout. Each hand of a block holds the reference of the node that it has
reached. The turn goes round the table, and at each seat the hands that wait for that seat take one
step. A hand stops at an END, or at a reference of 0, which reads as an END with no outcome. The
caller plays such a hand by the rules.

A hand's *lane* is its position in the block when it was dealt. As hands stop, the others are packed
to the front of `node`, `lane` and `key`, so that the loops get shorter. In the loops, `i` is such a
packed position, and `k` is a position in `listed`, the list of the hands at one type of node.

A mixed strategy is sampled from an alias table (engine/alias_method.py): a draw picks one of its
columns, and then a *coin* picks one of that column's two sides, by comparison with a threshold.

The loops are short and branch-free, so that they use vectors and overlap their cache misses. Some
multiply by a comparison in place of an `if`.
"""

from typing import Any, NamedTuple

import numpy as np

from ....engine.arrays import Array
from ....engine.dealing import draw_address, draw_lanes, random_bits, uniform_below
from ....engine.lanes import LANES, Block, block_type, copy_lanes, gather, select
from ....engine.numba_ext.jit import i64, kernel, kernel_helper, u8, u32, u64
from ....engine.numba_ext.prefetching import prefetch
from ...rules.seats import lowest_bit
from ...rules.settings import MAX_PLAYERS
from ...strategy.lineup import (
    BUCKET_SHIFT,
    CELL_WORDS,
    Lineup,
    alias_cells_start,
    mixed_strategy_of,
)
from ..buffers import Batch
from . import nodes
from .nodes import CHANCE, COLUMNS, DRAW, LOOKUP, SHOW, TAG_BITS, TAG_MASK, TURN_MASK

_WORDS_IN_A_LINE = 16  # of the processor's cache

# Every block also has `key`, which seeds the hand's random draws, and the working arrays `bits`,
# `index`, `cell` and `coin`, whose meaning each function gives.
BLOCK = block_type(
    seen=(np.uint32, MAX_PLAYERS),  # [seat, lane]: `bucket << BUCKET_SHIFT | strength`
    node=np.uint32,  # [i]: the reference that the hand has reached
    lane=np.uint16,  # [i]
    mover_seen=np.uint32,  # [i]: `seen`, for the seat to move
    listed=np.uint16,  # [k]: the hand's `i`
    width=np.uint32,  # [k]: of the alias table that the hand draws from
    end=np.uint32,  # [lane]: the reference at which the hand stopped
    live=np.uint32,  # [lane]: the seats still in there
    best=np.uint32,  # [lane]: the best strength among the seats shown so far
    winners=np.uint32,  # [lane]: the seats that have it, with one bit for each live seat
    next_bit=np.uint32,  # [lane]: the bit in `winners` of the next live seat
)


class Route(NamedTuple):
    """One deal of a batch, and where its walk starts."""

    words: Array  # of the graph
    roots: Array  # addresses: one for each hand, or one for all
    keys: Array  # of each hand's random stream; empty if the walk makes no draws
    replay: int  # 0 for a first deal; each deal has random draws of its own


@kernel
def walk(lineup: Lineup, branches: bool | None, route: Route, batch: Batch, blocks: Array) -> None:
    """Set `batch.row_of` to each hand's row of outcomes, or to NO_OUTCOME if it leaves the graph.

    `branches` is None if the graph can have only TURN and END nodes, and the code for the others
    is then not compiled. `blocks` is working memory: an array of one BLOCK.
    """
    block = blocks[0]
    players = len(batch.hands)
    for first in range(0, len(batch.numbers), LANES):
        for seat in range(players):
            hands = batch.hands[seat][first:]
            _look_at_cards(lineup.seen, batch.seated, seat, first, hands, block.seen[seat])
        _start_at_roots(block, route, first, len(batch.numbers) - first)
        _walk_to_ends(block, route, branches, lineup, players)
        _find_outcomes(block, route.words, players)
        copy_lanes(block.cell, batch.row_of[first:])


@kernel_helper
def _look_at_cards(
    seen: Array, seated: Array, seat: int, first: int, hands: Array, out: Array
) -> None:
    """Write one seat's bucket and strength to `out`, for the block that starts at index `first`.

    `seen` is [strategy, hand]. `seated` is the strategy by [index, seat], or has one row for all.
    """
    if len(seated) == 1:
        seen_by_seat = seen[seated[0, seat]]
        for lane in range(min(LANES, len(hands))):
            out[lane] = seen_by_seat[hands[lane]]
    else:
        for lane in range(min(LANES, len(hands))):
            out[lane] = seen[u64(seated[u64(first + lane), seat]), hands[lane]]


@kernel_helper
def _start_at_roots(block: Block, route: Route, first: int, count: int) -> None:
    """Put each hand at its first node. The lanes from `count` on have no hand, and start at 0."""
    shared_start = route.words[route.roots[0]]
    for i in range(LANES):
        block.node[i] = select(i < count, shared_start, u32(0))
        block.lane[i] = i
    # With one root for all, this loop does no more than repeat the first lane's start.
    for i in range(min(LANES, len(route.roots) - first)):
        block.node[i] = route.words[route.roots[u64(first + i)]]
    for i in range(min(LANES, len(route.keys) - first)):
        block.key[i] = route.keys[u64(first + i)]


@kernel_helper
def _walk_to_ends(
    block: Block, route: Route, branches: bool | None, lineup: Lineup, players: int
) -> None:
    """Move every hand on until it stops, and leave its last reference in `end`."""
    words = route.words
    packed = u64(LANES)  # how many hands are at the front of the block
    seat = 0
    if branches is not None:
        _pass_blinds(block, words, route.replay)
    while packed:
        moving, tags = _take_turns(block, words, packed, seat)
        if branches is not None:
            if tags & CHANCE:
                count = _list_hands(block, words, packed, CHANCE)
                _pass_chance_nodes(block, words, count, route.replay)
            if tags & LOOKUP:
                count = _list_hands(block, words, packed, LOOKUP)
                _pass_lookup_nodes(block, words, count, lineup, route.replay)
            if tags & SHOW:
                count = _list_hands(block, words, packed, SHOW)
                _pass_show_nodes(block, words, count)
        if u64(3) * moving < packed:  # packing is slow, so it waits until most have stopped
            packed = _pack(block, words, packed)
        seat = seat + 1 if seat + 1 < players else 0


@kernel_helper
def _pass_blinds(block: Block, words: Array, replay: int) -> None:
    """Pass the chain of blinds at the start of a deal, for the hands that start where lane 0 does.

    Most lanes are at the same CHANCE node here, so one draw in vectors serves them all. Hands that
    start elsewhere are left for `_pass_chance_nodes`.
    """
    node = block.node[0]
    while node & CHANCE:
        chance = i64(node >> TAG_BITS)
        # A DRAW word holds the draw's purpose as well as its index.
        draw_lanes(block, draw_address(replay, 0, i64(words[chance + DRAW])))
        threshold = words[chance + COLUMNS]
        after_blind = words[chance + COLUMNS + 1]
        after_look = words[chance + COLUMNS + 2]
        any_blind = u32(0)
        for i in range(LANES):
            is_blind = u32(block.bits[i] >> u64(32)) < threshold
            is_here = block.node[i] == node
            next_node = select(is_blind, after_blind, after_look)
            block.node[i] = select(is_here, next_node, block.node[i])
            any_blind = u32(any_blind | u32(is_here & is_blind))
        # Only a blind lets the next seat bet blind too.
        node = select(any_blind != 0, after_blind, u32(0))


@kernel_helper
def _take_turns(block: Block, words: Array, packed: int, seat: int) -> tuple[int, int]:
    """Move on the hands that are at a TURN of one seat.

    Return how many of the `packed` hands have not stopped, and the OR of their references, whose
    tag bits show which types of node they are at.
    """
    seen = block.seen[seat]
    if packed < LANES:
        for i in range(packed):
            block.mover_seen[i] = seen[block.lane[i]]
        seen = block.mover_seen[:]
    # `index` gets the slot to read, or 0 for a hand that is not at such a turn.
    for i in range(packed):
        node = block.node[i]
        bucket = u32(seen[i] >> u32(BUCKET_SHIFT))
        slot = u32(u32(node >> u32(TAG_BITS)) + u32(nodes.BUCKET_SLOTS) + bucket)
        block.index[i] = select(u32(node & u32(TURN_MASK)) == u32(seat + 1), slot, u32(0))
    for i in range(packed):
        block.cell[i] = words[block.index[i]]
    tags = moving = u32(0)
    for i in range(packed):
        node = select(block.index[i] != 0, block.cell[i], block.node[i])
        block.node[i] = node
        tags = u32(tags | node)
        moving = u32(moving + u32(node & u32(TAG_MASK) != 0))
    return u64(moving), tags


@kernel_helper
def _listed_address(block: Block, k: int) -> Any:
    """Return the address of the node that a listed hand is at."""
    return u64(block.node[block.listed[k]] >> u32(TAG_BITS))


@kernel_helper
def _move_to(block: Block, words: Array, k: int, node: Any) -> None:
    """Move a listed hand to the node with this reference, and start to load that node."""
    block.node[block.listed[k]] = node
    prefetch(words, node >> u32(TAG_BITS))


@kernel_helper
def _pass_chance_nodes(block: Block, words: Array, count: int, replay: int) -> None:
    """Move on the `count` listed hands, which are at CHANCE nodes."""
    for k in range(count):
        chance = _listed_address(block, k)
        prefetch(words, chance + u64(_WORDS_IN_A_LINE))
        block.index[k] = chance
        block.cell[k] = words[chance + u64(DRAW)]
        block.width[k] = words[chance + u64(nodes.WIDTH)]
    _draw_columns(block, count, replay)
    for k in range(count):
        cell = u64(block.index[k]) + u64(COLUMNS)
        side = u64(block.coin[k] >= words[cell])
        _move_to(block, words, k, words[cell + u64(1) + side])


@kernel_helper
def _draw_columns(block: Block, count: int, replay: int) -> None:
    """Draw a column and a coin from each listed hand's alias table.

    On entry `cell[k]` is the node's DRAW word, `width[k]` the number of columns, and `index[k]` an
    address. The column's offset is added to `index[k]`, and `coin[k]` gets 32 random bits.
    """
    for k in range(count):
        block.bits[k] = block.key[block.listed[k]]
    for k in range(count):
        bits = random_bits(block.bits[k], draw_address(replay, 0, i64(block.cell[k])))
        block.index[k] += u32(CELL_WORDS) * uniform_below(bits, block.width[k])
        block.coin[k] = bits >> u64(32)


@kernel_helper
def _pass_lookup_nodes(block: Block, words: Array, count: int, lineup: Lineup, replay: int) -> None:
    """Move on the `count` listed hands, which are at LOOKUP nodes.

    These words are seldom in the processor's cache. Each loop waits for just one load from memory
    for each hand, so that the loads of many hands overlap.
    """
    # Find each hand's alias table in the line-up.
    for k in range(count):
        block.cell[k] = words[_listed_address(block, k) + u64(DRAW)]
    for k in range(count):
        turn = _listed_address(block, k)
        player = lineup.players[words[turn + u64(nodes.STRATEGY)]]
        seen = block.seen[words[turn + u64(nodes.SEAT)], block.lane[block.listed[k]]]
        row = i64(words[turn + u64(nodes.ROW)])
        mixed_strategy = mixed_strategy_of(lineup, player, row, seen >> BUCKET_SHIFT)
        block.index[k] = alias_cells_start(player, mixed_strategy)
    for k in range(count):
        block.width[k] = lineup.cells[block.index[k]]

    # Draw its choice into `cell`, and put the node's first link in `index`.
    _draw_columns(block, count, replay)
    for k in range(count):
        cell = u64(block.index[k]) + u64(1)  # the table's first word is its width
        side = u64(block.coin[k] >> u32(1) >= lineup.cells[cell])  # these thresholds have 31 bits
        block.cell[k] = lineup.cells[cell + u64(1) + side]
        block.index[k] = words[_listed_address(block, k)]

    # Each pass tries one link for each hand, and keeps the hands that must try another. A hand
    # whose choice has no link is left with the reference 0.
    while count:
        for k in range(count):
            link = u64(block.index[k])
            is_found = words[link + u64(nodes.KEY)] == block.cell[k]
            block.node[block.listed[k]] = words[link + u64(nodes.CHILD)] * is_found
            block.index[k] = words[link] * ((link != 0) & (not is_found))
        kept = u64(0)
        for k in range(count):
            next_link = block.index[k]
            block.listed[kept] = block.listed[k]
            block.cell[kept] = block.cell[k]
            block.index[kept] = next_link
            kept += u64(next_link != 0)
        count = kept


@kernel_helper
def _pass_show_nodes(block: Block, words: Array, count: int) -> None:
    """Move on the `count` listed hands, which are at SHOW nodes."""
    for k in range(count):
        show = _listed_address(block, k)
        lane = block.lane[block.listed[k]]
        # The low byte of `seen` is the strength.
        asker = u8(block.seen[words[show + u64(nodes.ASKER)], lane])
        rival = u8(block.seen[words[show + u64(nodes.RIVAL)], lane])
        slot = show + u64(nodes.EQUAL_SLOT) + u64(asker > rival) - u64(asker < rival)
        _move_to(block, words, k, words[slot])


@kernel_helper
def _pack(block: Block, words: Array, packed: int) -> Any:
    """Save every hand's reference in `end`, drop those that have stopped, and count the rest."""
    if packed == LANES:
        copy_lanes(block.node, block.end)
    else:
        for i in range(packed):
            block.end[block.lane[i]] = block.node[i]
    count = _list_hands(block, words, packed, TAG_MASK)
    for k in range(count):
        i = block.listed[k]
        block.node[k] = block.node[i]
        block.lane[k] = block.lane[i]
        block.key[k] = block.key[i]
    return count


@kernel_helper
def _list_hands(block: Block, words: Array, packed: int, tag_bits: int) -> Any:
    """Put in `listed` the hands whose tags have any of the `tag_bits`, and return their number.

    Their nodes start to load meanwhile, as a large graph is not in the processor's cache.
    """
    count = u64(0)
    for first in range(u64(0), packed, u64(64)):
        # A vector loop tests 64 hands, and leaves the results as the bits of one word.
        matches = 0
        for bit in range(64):
            matches |= i64(block.node[first + u64(bit)] & u32(tag_bits) != 0) << bit
        # The bits beyond the last packed hand are cleared.
        matches &= -1 if packed - first >= 64 else (1 << i64(packed - first)) - 1
        while matches:
            i = first + u64(lowest_bit(matches))
            block.listed[count] = i
            prefetch(words, block.node[i] >> u32(TAG_BITS))
            count += u64(1)
            matches &= matches - 1
    return count


@kernel_helper
def _find_outcomes(block: Block, words: Array, players: int) -> None:
    """Find the winners at each lane's END, and leave the row of their outcome in `cell`."""
    for lane in range(LANES):
        block.index[lane] = block.end[lane] >> u32(TAG_BITS)
        block.best[lane] = 0
        block.winners[lane] = 0
        block.next_bit[lane] = 1
    gather(words, block.index, block.live)
    for seat in range(players):
        _show_seat(block, block.seen[seat], u32(1 << seat))
    for lane in range(LANES):
        block.index[lane] = u32(block.index[lane] + u32(nodes.OUTCOME_ROWS) + block.winners[lane])
    gather(words, block.index, block.cell)


@kernel_helper
def _show_seat(block: Block, seen: Array, seat_bit: Any) -> None:
    """Update each lane's `best` and `winners` with one seat's hand, where that seat is still in."""
    for lane in range(LANES):
        is_in = block.live[lane] & seat_bit != 0
        best = block.best[lane]
        strength = select(is_in, u32(u8(seen[lane])), u32(0))
        bit = select(is_in, block.next_bit[lane], u32(0))
        earlier_winners = select(strength > best, u32(0), block.winners[lane])
        block.winners[lane] = earlier_winners | select(strength >= best, bit, u32(0))
        block.best[lane] = max(best, strength)
        block.next_bit[lane] += bit
