"""Dealing and playing Golf, a block of hands at a time: the rules of rules/state.py, made fast."""

from typing import Any, NamedTuple

from ...engine.arrays import Array
from ...engine.dealing import (
    bernoulli,
    deal_lanes,
    draw_address,
    draw_lanes,
    make_keys,
    random_bits,
    uniform_below,
)
from ...engine.lanes import LANES, Block, copy_lanes, fill_lanes, gather, select
from ...engine.move_sampling import sample_moves
from ...engine.numba_ext.jit import kernel, kernel_helper, u8, u16, u32
from ...engine.policy import PackedPolicies
from ..rules.positions import DOWN_COUNTS, DRAWN, FIRST_POSITION, TOP, UNKNOWN_RANK
from ..rules.settings import CHOICE_PURPOSE, DRAW, FORGET_PURPOSE, KEEP, RESHUFFLE_PURPOSE, SLOTS

DEALING = -1  # the step before the first
ASKED = -1  # in a line-up, a seat whose moves the caller puts in the blocks

_SLOTS = u8(SLOTS)
# Of a policy, by [turn, offer]. Read from a 32-bit array, it keeps the lanes 32 bits wide.
_FIRST_ENTRY = u32(
    [[(2 * first + offer) * UNKNOWN_RANK for offer in range(2)] for first in FIRST_POSITION]
)


class Setup(NamedTuple):
    seed: Any  # a uint64
    cards: int
    peek: int
    forget: float
    score_table: Array
    policies: PackedPolicies


class Stretch(NamedTuple):
    """Hands to play from the step `start` until the step `stop` is ready to be decided."""

    numbers: Array
    blocks: Array  # one serves for whole hands; hands that stop need a lane each
    start: int
    stop: int


class Outcome(NamedTuple):
    """Indexed [seat, hand]. Valid until this thread plays again."""

    scores: Array
    sharers: Array  # how many shared the win, or 0 for a loser


@kernel
def play(
    setup: Setup, short_stock: bool | None, lineup: Array, stretch: Stretch, outcome: Outcome
) -> None:
    """Fill `outcome` if the hands end. `short_stock` is None unless the stock could run out, to compile less."""
    numbers, blocks, start, stop = stretch
    scores, sharers = outcome
    players = len(lineup)
    stock = SLOTS * players + 1  # its first row in `ranks`
    for first in range(0, len(numbers), LANES):
        block = blocks[first // LANES % len(blocks)]
        if start == DEALING:
            make_keys(setup.seed, numbers[first:], block.key)
            _deal(block, setup, players)
        for step in range(max(start, 0), min(stop + 1, SLOTS * players)):
            turn, seat = divmod(step, players)
            _locate(block, seat, turn)
            if short_stock is None:
                # Nobody has seen the stock, so passing over the card of a step with no draw changes no odds.
                copy_lanes(block.ranks[stock + step], block.drawn)
            else:
                _pick_from_heap(block, block.ranks[stock : setup.cards], step)
            if step == stop:
                break
            if lineup[seat] != ASKED:
                _decide(block, setup.policies, lineup[seat], turn, step)
            if short_stock is not None:
                _draw_from_heap(block, block.ranks[stock : setup.cards], step)
            _move(block, seat, turn, step)
        if stop == SLOTS * players:
            _score(block, setup.score_table, players)
            for seat in range(players):
                mine, total, shared = (
                    block.score[seat],
                    scores[seat][first:],
                    sharers[seat][first : first + LANES],
                )
                for i in range(len(shared)):
                    total[i], shared[i] = (
                        mine[i],
                        select(mine[i] == block.best[i], block.winners[i], u8(0)),
                    )


@kernel_helper
def _deal(block: Block, setup: Setup, players: int) -> None:
    count = min(2 * SLOTS * players + 1, setup.cards)
    deal_lanes(block, 0, setup.cards, count, block.cards)
    for row in range(count):
        for i in range(LANES):
            block.ranks[row, i] = block.cards[row, i] % u16(UNKNOWN_RANK)
    for seat in range(players):
        _peek(block, setup, seat)
    copy_lanes(block.ranks[SLOTS * players], block.top[0])
    fill_lanes(block.stock_left, u16(0))


@kernel_helper
def _peek(block: Block, setup: Setup, seat: int) -> None:
    hand = block.hand[seat]
    for slot in range(SLOTS):
        card, unseen = block.ranks[SLOTS * seat + slot], u8(UNKNOWN_RANK * SLOTS + slot)
        for i in range(LANES):
            hand[slot, i] = select(slot < setup.peek, u8(card[i] * _SLOTS + slot), unseen)
        if slot < setup.peek and setup.forget > 0:
            draw_lanes(block, draw_address(0, FORGET_PURPOSE, SLOTS * seat + slot))
            for i in range(LANES):
                hand[slot, i] = select(
                    bernoulli(block.bits[i], setup.forget), unseen, hand[slot, i]
                )
    for i in range(LANES):
        a, b = _ordered(hand[0, i], hand[1, i])
        c, d = _ordered(hand[2, i], hand[3, i])
        hand[0, i], c = _ordered(a, c)
        b, hand[3, i] = _ordered(b, d)
        hand[1, i], hand[2, i] = _ordered(b, c)


@kernel_helper
def _ordered(one: Any, other: Any) -> tuple[Any, Any]:
    return min(one, other), max(one, other)


@kernel_helper
def _locate(block: Block, seat: int, turn: int) -> None:
    """Each lane's position within its turn, numbered as in positions.py. Each turn gets a loop of its own."""
    hand = block.hand[seat]
    if turn == 1:
        for i in range(LANES):
            down = _one(hand[1, i]) + _two(hand[2, i]) + _three(hand[3, i])
            block.position[i] = _one(hand[0, i]) * u16(DOWN_COUNTS[1]) + down
    elif turn == 2:
        for i in range(LANES):
            down = _one(hand[2, i]) + _two(hand[3, i])
            block.position[i] = (_one(hand[0, i]) + _two(hand[1, i])) * u16(DOWN_COUNTS[2]) + down
    elif turn == 3:
        for i in range(LANES):
            up = _one(hand[0, i]) + _two(hand[1, i]) + _three(hand[2, i])
            block.position[i] = up * u16(DOWN_COUNTS[3]) + _one(hand[3, i])
    else:
        for i in range(LANES):
            block.position[i] = (
                _one(hand[0, i]) + _two(hand[1, i]) + _three(hand[2, i]) + _four(hand[3, i])
            )


@kernel_helper
def _one(card: Any) -> Any:
    """How many multisets of one rank lie wholly below this card's; and so on. None leaves 16 bits."""
    return u16(u16(card) // u16(SLOTS))


@kernel_helper
def _two(card: Any) -> Any:
    return u16(u16(_one(card) * (_one(card) + u16(1))) // u16(2))


@kernel_helper
def _three(card: Any) -> Any:
    return u16(u16(_two(card) * (_one(card) + u16(2))) // u16(3))


@kernel_helper
def _four(card: Any) -> Any:
    return u16(u16(_three(card) * (_one(card) + u16(3))) // u16(4))


@kernel_helper
def _decide(block: Block, policies: PackedPolicies, strategy: int, turn: int, step: int) -> None:
    for offer in (TOP, DRAWN):
        start = _FIRST_ENTRY[turn, offer]
        card, moves = (
            (block.top[step], block.on_top[:])
            if offer == TOP
            else (block.drawn[:], block.on_drawn[:])
        )
        for i in range(LANES):
            block.index[i] = u32(start + u32(block.position[i] * u32(2 * UNKNOWN_RANK)) + card[i])
        sample_moves(
            block, policies, strategy, draw_address(0, CHOICE_PURPOSE, 2 * step + offer), moves
        )


@kernel_helper
def _pick_from_heap(block: Block, heap: Array, step: int) -> None:
    """Each draw buries one discard, so one heap holds both: first the stock, then the buried cards."""
    where = draw_address(0, RESHUFFLE_PURPOSE, step)
    for i in range(LANES):
        left = (
            block.stock_left[i] if block.stock_left[i] else len(heap)
        )  # the pile would become the stock
        block.stock_place[i] = uniform_below(random_bits(block.key[i], where), left)
        block.drawn[i] = heap[block.stock_place[i], i]


@kernel_helper
def _draw_from_heap(block: Block, heap: Array, step: int) -> None:
    for i in range(LANES):
        if block.on_top[i] == DRAW:
            last = (block.stock_left[i] if block.stock_left[i] else len(heap)) - 1
            heap[block.stock_place[i], i] = heap[last, i]
            heap[last, i], block.stock_left[i] = block.top[step, i], last


@kernel_helper
def _move(block: Block, seat: int, turn: int, step: int) -> None:
    hand, dealt, up = block.hand[seat], block.ranks[SLOTS * seat :], u8(turn)
    for i in range(LANES):
        draws = block.on_top[i] >= u8(DRAW)
        code = select(draws, block.on_drawn[i], block.on_top[i])
        offered = select(draws, block.drawn[i], block.top[step, i])
        place = u8(code % _SLOTS)
        move, at = u8(code - place), u8(up + place)
        slot = u8(_one_of(at, hand[0, i], hand[1, i], hand[2, i], hand[3, i]) % _SLOTS)
        old = _one_of(slot, dealt[0, i], dealt[1, i], dealt[2, i], dealt[3, i])
        swaps = move <= u8(KEEP)
        block.move[step, i], block.slot[step, i], block.leaving[i] = move, slot, at
        block.shown[step, i], block.top[step + 1, i] = (
            select(swaps, offered, old),
            select(swaps, old, offered),
        )
    _turn_up(hand, turn, block.leaving, block.shown[step], block.slot[step])


@kernel_helper
def _turn_up(hand: Array, turn: int, leaving: Array, rank: Array, slot: Array) -> None:
    """Take out the card at `leaving`, and sort the new one in among the face-up cards."""
    # A face-down card is masked to the largest byte, so that the new card never moves past it.
    a_down, b_down, c_down = u8(255 * (turn < 1)), u8(255 * (turn < 2)), u8(255 * (turn < 3))
    for i in range(LANES):
        new = u8(rank[i] * _SLOTS + slot[i])
        a = select(leaving[i] > u8(0), hand[0, i], hand[1, i])
        b = select(leaving[i] > u8(1), hand[1, i], hand[2, i])
        c = select(leaving[i] > u8(2), hand[2, i], hand[3, i])
        past_a, past_b, past_c = u8(a | a_down) < new, u8(b | b_down) < new, u8(c | c_down) < new
        hand[0, i] = select(past_a, a, new)
        hand[1, i] = select(past_b, b, select(past_a, new, a))
        hand[2, i] = select(past_c, c, select(past_b, new, b))
        hand[3, i] = select(past_c, new, c)


@kernel_helper
def _one_of(which: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    return select(which < u8(2), select(which == u8(0), a, b), select(which == u8(2), c, d))


@kernel_helper
def _score(block: Block, score_table: Array, players: int) -> None:
    for seat in range(players):
        _locate(block, seat, SLOTS)
        gather(score_table, block.position, block.score[seat])
    copy_lanes(block.score[0], block.best)
    fill_lanes(block.winners, u8(1))
    for seat in range(1, players):
        for i in range(LANES):
            score, best = block.score[seat, i], block.best[i]
            block.winners[i] = select(score < best, u8(1), u8(block.winners[i] + u8(score == best)))
            block.best[i] = min(score, best)
