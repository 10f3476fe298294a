"""The kernel that deals and plays Golf, a block of hands at a time.

This is the game of rules/state.py made fast, and it is tested against `State` move for move. Every
hand has the same number of steps, so all lanes stay at the same seat and turn. A step has four
stages, in which the kernel:

1. numbers the position of the seat to move;
2. finds the card that a draw would bring;
3. looks up both the move on the pile's card and the reply to that drawn card;
4. makes the move, blending the cases without a branch.

It can stop before stage 3 and resume there, so that a compiled player (readers/) or a user's
function can choose the moves instead.

block.py lists the variables, whose last axis is the lane, `i`. The main ones are:

    ranks[row]        the deal: each seat's four slots, the first discard, and then the stock
    hand[seat, card]  what a seat knows of its cards, each as `rank * SLOTS + slot`: the face-up
                      ones in order, and then the face-down ones in order
    top[step]         the rank on the pile
    on_top, on_drawn  the codes of the moves chosen on seeing that rank, and the `drawn` one

A move's code is TAKE, KEEP, FLIP or REJECT plus a place, or else DRAW. Those are multiples of
SLOTS, rising in that order, so the two moves that swap a card come first.

Casts such as `u8(...)` keep the lanes narrow. In the loops that are to use vectors, `select`
replaces every `if` whose condition differs between lanes.
"""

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
from ..rules.positions import DRAWN, TOP, numbering
from ..rules.settings import (
    CHOICE_PURPOSE,
    DRAW,
    FORGET_PURPOSE,
    KEEP,
    RANKS,
    RESHUFFLE_PURPOSE,
    SLOTS,
    SUITED_RANKS,
)
from .card_codes import encode_block

DEALING = -1  # the step before the first
CALLER_DECIDES = -1  # in a line-up, a seat whose `on_top` and `on_drawn` the caller fills

_SLOTS = u8(SLOTS)
_SUIT_LENGTH = u16(len(SUITED_RANKS))
_JOKER = u8(len(SUITED_RANKS))  # its rank

# These are indexed by `_variant`. As constants they cost less in each call than fields of `Setup`.
_NUMBERINGS = (numbering(len(SUITED_RANKS)), numbering(len(RANKS)))
_RANK_COUNT = u8([positions.ranks for positions in _NUMBERINGS])
_DOWN_COUNTS = u16([positions.down_counts for positions in _NUMBERINGS])  # [variant, turn]
# [variant, turn]: the policy entry of the turn's first position, TOP and the first rank. It is read
# from a 32-bit array so that the lanes stay 32 bits wide.
_FIRST_ENTRY = u32(
    [2 * u32(positions.first_position) * positions.ranks for positions in _NUMBERINGS]
)


class Setup(NamedTuple):
    """What is the same for every hand at a table."""

    seed: Any  # a uint64
    deck_size: int  # the cards in all the decks together
    jokers: int  # how many of those are jokers
    peek: int  # how many of its cards each seat sees at the start
    forget: float  # the probability of forgetting each of those
    score_table: Array  # [final hand]
    policies: PackedPolicies


class Segment(NamedTuple):
    """Some hands, to play from the step `start` until the step `stop` is ready to be decided.

    Whole hands run from `DEALING` to `SLOTS * players`, and can all reuse one block. Hands that
    stop earlier need a lane each, to resume from.
    """

    numbers: Array  # [hand]: its number, which decides its random draws
    blocks: Array  # the variables of LANES hands each
    start: int
    stop: int


class Outcome(NamedTuple):
    """The results of some hands. The arrays are valid until this thread plays again."""

    scores: Array  # [seat, hand]
    sharers: Array  # [seat, hand]: how many seats shared the win, or 0 for a loser


@kernel
def play(
    setup: Setup,
    short_stock: bool | None,
    lineup: Array,
    segment: Segment,
    outcome: Outcome,
    cards: Array | None,
) -> None:
    """Play a segment, and fill `outcome` if the hands end. `lineup[seat]` is a policy's number.

    `short_stock` is True if the stock could run out. Otherwise it is None, so that numba leaves out
    the code for that case. `cards` is None too, unless a log needs them; see card_codes.py.
    """
    numbers, blocks, start, stop = segment
    scores, sharers = outcome
    players = len(lineup)
    stock_row = SLOTS * players + 1  # where the stock starts in `ranks`
    for first in range(0, len(numbers), LANES):
        block = blocks[first // LANES % len(blocks)]
        if start == DEALING:
            make_keys(setup.seed, numbers[first:], block.key)
            _deal(block, setup, players)
        for step in range(max(start, 0), min(stop + 1, SLOTS * players)):
            turn, seat = divmod(step, players)
            _number_position(block, seat, turn, _DOWN_COUNTS[_variant(setup), turn])
            if short_stock is None:
                # Each step has its own card. Nobody has seen the stock, so skipping the card of a
                # step with no draw changes no probability.
                copy_lanes(block.ranks[stock_row + step], block.drawn)
            else:
                _preview_draw(block, block.ranks[stock_row : setup.deck_size], step)
            if step == stop:
                break
            if lineup[seat] != CALLER_DECIDES:
                _look_up_moves(block, setup, lineup[seat], turn, step)
            if short_stock is not None:
                _commit_draw(block, block.ranks[stock_row : setup.deck_size], step)
            _make_move(block, seat, turn, step)
        if stop == SLOTS * players:
            if cards is not None:
                encode_block(block, cards, first)
            _score(block, setup.score_table, players)
            for seat in range(players):
                lane_scores = block.score[seat]
                seat_scores = scores[seat][first:]
                seat_sharers = sharers[seat][first : first + LANES]
                for i in range(len(seat_sharers)):
                    score = lane_scores[i]
                    winners = select(score == block.best[i], block.winners[i], u8(0))
                    seat_scores[i] = score
                    seat_sharers[i] = winners


@kernel_helper
def _variant(setup: Setup) -> int:
    """Return 1 if jokers are in play, and otherwise 0."""
    return min(setup.jokers, 1)


@kernel_helper
def _deal(block: Block, setup: Setup, players: int) -> None:
    """Deal as many cards as a hand can use, and set up what each seat knows."""
    # A card for each slot, the first discard, and a stock card for each step.
    count = min(2 * SLOTS * players + 1, setup.deck_size)
    deal_lanes(block, 0, setup.deck_size, count, block.cards)
    # A card is an index in `Rules.cards_in_play`, where whole suits come before the jokers.
    for row in range(count):
        for i in range(LANES):
            block.ranks[row, i] = block.cards[row, i] % _SUIT_LENGTH
    first_joker = u16(setup.deck_size - setup.jokers)
    for row in range(count if setup.jokers else 0):
        for i in range(LANES):
            is_joker = block.cards[row, i] >= first_joker
            block.ranks[row, i] = select(is_joker, _JOKER, block.ranks[row, i])
    for seat in range(players):
        _peek(block, setup, seat)
    copy_lanes(block.ranks[SLOTS * players], block.top[0])
    fill_lanes(block.stock_left, u16(0))


@kernel_helper
def _peek(block: Block, setup: Setup, seat: int) -> None:
    """Fill `block.hand[seat]` with the cards that the seat sees and remembers."""
    hand = block.hand[seat]
    for slot in range(SLOTS):
        rank = block.ranks[SLOTS * seat + slot]
        unknown = u8(_RANK_COUNT[_variant(setup)] * SLOTS + slot)
        for i in range(LANES):
            hand[slot, i] = select(slot < setup.peek, u8(rank[i] * _SLOTS + slot), unknown)
        if slot < setup.peek and setup.forget > 0:
            draw_lanes(block, draw_address(0, FORGET_PURPOSE, SLOTS * seat + slot))
            for i in range(LANES):
                forgets = bernoulli(block.bits[i], setup.forget)
                hand[slot, i] = select(forgets, unknown, hand[slot, i])
    # A sorting network for four items, with five comparators.
    for i in range(LANES):
        a, b = _in_order(hand[0, i], hand[1, i])
        c, d = _in_order(hand[2, i], hand[3, i])
        hand[0, i], c = _in_order(a, c)
        b, hand[3, i] = _in_order(b, d)
        hand[1, i], hand[2, i] = _in_order(b, c)


@kernel_helper
def _in_order(one: Any, other: Any) -> tuple[Any, Any]:
    return min(one, other), max(one, other)


@kernel_helper
def _number_position(block: Block, seat: int, turn: int, down_count: Any) -> None:
    """Set `block.position` to `up * down_count + down`, as rules/positions.py numbers them.

    `up` and `down` are the numbers of the multisets of face-up and of face-down ranks. Each turn
    has a loop of its own, so that no loop has a branch. With `turn = SLOTS` the result is the
    number of the final hand.
    """
    hand = block.hand[seat]
    if turn == 1:
        for i in range(LANES):
            down = _term1(hand[1, i]) + _term2(hand[2, i]) + _term3(hand[3, i])
            block.position[i] = _term1(hand[0, i]) * down_count + down
    elif turn == 2:
        for i in range(LANES):
            down = _term1(hand[2, i]) + _term2(hand[3, i])
            up = _term1(hand[0, i]) + _term2(hand[1, i])
            block.position[i] = up * down_count + down
    elif turn == 3:
        for i in range(LANES):
            up = _term1(hand[0, i]) + _term2(hand[1, i]) + _term3(hand[2, i])
            block.position[i] = up * down_count + _term1(hand[3, i])
    else:  # all four cards are face down, or all are face up
        for i in range(LANES):
            block.position[i] = (
                _term1(hand[0, i]) + _term2(hand[1, i]) + _term3(hand[2, i]) + _term4(hand[3, i])
            )


# `_termN(card)` is what the N-th card of a sorted multiset adds to `multiset_index`, which is
# C(rank + N - 1, N). It is computed because a lookup would not vectorise. No product exceeds 16
# bits.


@kernel_helper
def _term1(card: Any) -> Any:
    return u16(u16(card) // u16(SLOTS))


@kernel_helper
def _term2(card: Any) -> Any:
    return u16(u16(_term1(card) * (_term1(card) + u16(1))) // u16(2))


@kernel_helper
def _term3(card: Any) -> Any:
    return u16(u16(_term2(card) * (_term1(card) + u16(2))) // u16(3))


@kernel_helper
def _term4(card: Any) -> Any:
    return u16(u16(_term3(card) * (_term1(card) + u16(3))) // u16(4))


@kernel_helper
def _look_up_moves(block: Block, setup: Setup, strategy: int, turn: int, step: int) -> None:
    """Fill `on_top` and `on_drawn` from policy number `strategy`."""
    ranks = _RANK_COUNT[_variant(setup)]
    entries_per_position = u32(2 * ranks)
    for offer in (TOP, DRAWN):
        start = u32(_FIRST_ENTRY[_variant(setup), turn] + offer * ranks)
        # The slices give both branches the same numba type.
        if offer == TOP:
            rank = block.top[step]
            moves = block.on_top[:]
        else:
            rank = block.drawn[:]
            moves = block.on_drawn[:]
        for i in range(LANES):
            block.index[i] = u32(start + u32(block.position[i] * entries_per_position) + rank[i])
        address = draw_address(0, CHOICE_PURPOSE, 2 * step + offer)
        sample_moves(block, setup.policies, strategy, address, moves)


@kernel_helper
def _preview_draw(block: Block, stock: Array, step: int) -> None:
    """Pick the card that a draw from a short stock would bring, without removing it.

    Each draw removes one card from the stock and buries one discard, so `stock[row, lane]` has room
    for both: first the `stock_left` cards of the stock, and then the buried cards. When none are
    left, all the rows become the stock again. Drawing at random makes that a reshuffle.
    """
    address = draw_address(0, RESHUFFLE_PURPOSE, step)
    for i in range(LANES):
        left = block.stock_left[i] if block.stock_left[i] else len(stock)
        block.stock_index[i] = uniform_below(random_bits(block.key[i], address), left)
        block.drawn[i] = stock[block.stock_index[i], i]


@kernel_helper
def _commit_draw(block: Block, stock: Array, step: int) -> None:
    """In the lanes that draw, remove the previewed card from `stock` and bury the pile's card."""
    for i in range(LANES):
        if block.on_top[i] == DRAW:
            left = block.stock_left[i] if block.stock_left[i] else len(stock)
            last = left - 1
            stock[block.stock_index[i], i] = stock[last, i]
            stock[last, i] = block.top[step, i]
            block.stock_left[i] = last


@kernel_helper
def _make_move(block: Block, seat: int, turn: int, step: int) -> None:
    """Carry out `on_top`, or `on_drawn` after a draw, and record the step in the history."""
    hand = block.hand[seat]
    dealt = block.ranks[SLOTS * seat :]  # a face-down slot still holds the card dealt to it
    face_up = u8(turn)
    for i in range(LANES):
        draws = block.on_top[i] >= u8(DRAW)
        code = select(draws, block.on_drawn[i], block.on_top[i])
        offered = select(draws, block.drawn[i], block.top[step, i])
        place = u8(code % _SLOTS)
        move = u8(code - place)
        leaving = u8(face_up + place)  # the index in `hand` of the card to swap or turn up
        slot = u8(_select_of_four(leaving, hand[0, i], hand[1, i], hand[2, i], hand[3, i]) % _SLOTS)
        held = _select_of_four(slot, dealt[0, i], dealt[1, i], dealt[2, i], dealt[3, i])
        swaps = move <= u8(KEEP)
        block.move[step, i] = move
        block.slot[step, i] = slot
        block.leaving[i] = leaving
        block.shown[step, i] = select(swaps, offered, held)
        block.top[step + 1, i] = select(swaps, held, offered)
    _update_hand(hand, turn, block.leaving, block.shown[step], block.slot[step])


@kernel_helper
def _update_hand(hand: Array, turn: int, leaving: Array, rank: Array, slot: Array) -> None:
    """Remove the card at `leaving`, and insert the new card in order among the face-up cards.

    This is one branch-free step of insertion sort into a, b and c, the three cards that stay.
    """
    # The first `turn` of them are face up. The mask of a face-down card makes it the largest byte,
    # so that the new card never passes it.
    a_mask = u8(255 * (turn < 1))
    b_mask = u8(255 * (turn < 2))
    c_mask = u8(255 * (turn < 3))
    for i in range(LANES):
        new = u8(rank[i] * _SLOTS + slot[i])
        a = select(leaving[i] > u8(0), hand[0, i], hand[1, i])
        b = select(leaving[i] > u8(1), hand[1, i], hand[2, i])
        c = select(leaving[i] > u8(2), hand[2, i], hand[3, i])
        past_a = u8(a | a_mask) < new
        past_b = u8(b | b_mask) < new
        past_c = u8(c | c_mask) < new
        hand[0, i] = select(past_a, a, new)
        hand[1, i] = select(past_b, b, select(past_a, new, a))
        hand[2, i] = select(past_c, c, select(past_b, new, b))
        hand[3, i] = select(past_c, new, c)


@kernel_helper
def _select_of_four(index: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """Return `(a, b, c, d)[index]` by blends, where indexing would be a gather."""
    return select(index < u8(2), select(index == u8(0), a, b), select(index == u8(2), c, d))


@kernel_helper
def _score(block: Block, score_table: Array, players: int) -> None:
    """Fill `score`, `best` and `winners` at the end of the hands."""
    for seat in range(players):
        _number_position(block, seat, SLOTS, u16(1))
        gather(score_table, block.position, block.score[seat])
    copy_lanes(block.score[0], block.best)
    fill_lanes(block.winners, u8(1))
    for seat in range(1, players):
        for i in range(LANES):
            score = block.score[seat, i]
            best = block.best[i]
            block.winners[i] = select(score < best, u8(1), u8(block.winners[i] + u8(score == best)))
            block.best[i] = min(score, best)
