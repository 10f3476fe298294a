"""The random stream of random_stream.py for kernels, and dealing in every lane.

A draw takes three steps: `hand_key` for the hand, `draw_address` for the draw within the hand, and
`random_bits` of the two. The functions over lanes give the same bits, in loops that vectorise.

Dealing is the shuffle of Fisher and Yates (1938) in its original form: take the k-th of the cards
that are left, for a random k. Those choices are a Lehmer code (Lehmer, 1960). A deck for each lane
would need scattered loads and stores, so we draw the whole code first and then decode it with
comparisons alone. That is quadratic in the number of cards dealt, but every step is a vector
instruction. `cards` is always [card dealt, lane].
"""

from typing import Any

from .arrays import Array
from .lanes import LANES, Block
from .numba_ext.jit import kernel, kernel_helper, u8, u16, u32, u64
from .random_stream import DEAL_PURPOSE, GAMMA, MULTIPLIERS, PURPOSE_SHIFT, REPLAY_SHIFT

_GAMMA = u64(GAMMA)
_FIRST_MULTIPLIER = u64(MULTIPLIERS[0])
_SECOND_MULTIPLIER = u64(MULTIPLIERS[1])


@kernel_helper
def _finalise(z: Any) -> Any:
    """Return the SplitMix64 finaliser of `z`.

    Loops over lanes apply its halves in two passes. Two short loops let the processor overlap more
    lanes than one long loop, or than a loop that also does narrower work.
    """
    return _second_half(_first_half(z))


@kernel_helper
def _first_half(z: Any) -> Any:
    return (z ^ (z >> u64(30))) * _FIRST_MULTIPLIER


@kernel_helper
def _second_half(z: Any) -> Any:
    z = (z ^ (z >> u64(27))) * _SECOND_MULTIPLIER
    return z ^ (z >> u64(31))


@kernel
def fill_range(first: int, step: int, numbers: Array) -> None:
    """Fill `numbers` with `first`, `first + step` and so on, as an `arange` into given memory."""
    number = first
    for i in range(len(numbers)):
        numbers[i] = number
        number += step


@kernel_helper
def _stream_and_mask(seed: Any) -> Any:
    """Return the two words by which a seed enters a hand's key; see `RandomStream`."""
    stream = _finalise(u64(seed) * _GAMMA + u64(1))
    return stream, _finalise(stream - _GAMMA)


@kernel_helper
def hand_key(seed: Any, number: int) -> Any:
    """Return the 64-bit key from which all the draws of one hand are made."""
    stream, mask = _stream_and_mask(seed)
    return _finalise(stream + u64(number) * _GAMMA) ^ mask


@kernel_helper
def make_keys(seed: int, numbers: Array, keys: Array) -> None:
    """Write the `hand_key` of each hand in `numbers` to `keys`, for at most `LANES` hands."""
    stream, mask = _stream_and_mask(seed)
    lanes = min(LANES, len(numbers))
    for i in range(lanes):
        keys[i] = _first_half(stream + u64(numbers[i]) * _GAMMA)
    for i in range(lanes):
        keys[i] = _second_half(keys[i]) ^ mask


@kernel_helper
def consecutive_keys(seed: int, first: int, keys: Array) -> None:
    """Write the keys of the `LANES` hands from `first` on. Counting saves a multiplication."""
    stream, mask = _stream_and_mask(seed)
    counter = stream + u64(first) * _GAMMA
    for i in range(LANES):
        keys[i] = _first_half(counter)
        counter += _GAMMA
    for i in range(LANES):
        keys[i] = _second_half(keys[i]) ^ mask


@kernel_helper
def draw_address(replay: int, purpose: int, index: int) -> Any:
    """Return the offset from a hand's key that identifies one of its draws."""
    return u64((replay << REPLAY_SHIFT) + (purpose << PURPOSE_SHIFT) + index + 1) * _GAMMA


@kernel_helper
def random_bits(key: Any, address: Any) -> Any:
    """Return 64 random bits, given a `hand_key` and a `draw_address`."""
    return _finalise(key + address)


@kernel_helper
def draw_lanes(block: Block, address: Any) -> None:
    """Write each lane's draw at `address` to `block.bits`."""
    draw_each(block.key, LANES, address, block.bits)


@kernel_helper
def draw_each(keys: Array, lanes: int, address: Any, bits: Array) -> None:
    """Write the draw at `address` of each of the first `lanes` keys to `bits`."""
    for i in range(lanes):
        bits[i] = _first_half(keys[i] + address)
    for i in range(lanes):
        bits[i] = _second_half(bits[i])


@kernel_helper
def uniform_below(bits: Any, limit: Any) -> Any:
    """Return a number below `limit`, from the low 32 of `bits`, by multiplying and shifting."""
    return u32((u64(u32(bits)) * u64(u32(limit))) >> u64(32))


@kernel_helper
def bernoulli(bits: Any, probability: float) -> Any:
    """Return True with the given probability, from the high 32 of `bits`."""
    return (bits >> u64(32)) < u64(probability * 2.0**32)


@kernel_helper
def draw_lehmer_codes(
    block: Block, replay: int, deck: int, first: int, count: int, cards: Array
) -> None:
    """Fill each row k of `cards`, from `first` up to `count`, with numbers below `deck - k`.

    Two rows share a draw, so `first` is even and `cards` needs one spare row.

    Narrowing 64-bit lanes is slow, so a row is written a 64-bit word at a time. A word has a slot
    for each of several neighbouring lanes. The keys are first put in order of slot, so that the
    loop over words reads each slot's draws consecutively.
    """
    slot_bits = 8 * cards.itemsize
    slots = 64 // slot_bits
    words = LANES // slots
    for word in range(words):
        for slot in range(slots):
            block.key_by_slot[words * slot + word] = block.key[slots * word + slot]
    for row in range(first, count, 2):
        even_row = cards[row].view(u64)
        odd_row = cards[row + 1].view(u64)
        even_limit = u16(deck - row)
        odd_limit = u16(deck - row - 1)
        draw_each(block.key_by_slot, LANES, draw_address(replay, DEAL_PURPOSE, row), block.bits)
        for word in range(words):
            even_word = odd_word = u64(0)
            for slot in range(slots):
                bits = block.bits[words * slot + word]
                even_word |= u64(uniform_below(bits, even_limit)) << u64(slot_bits * slot)
                odd_word |= u64(uniform_below(bits >> u64(32), odd_limit)) << u64(slot_bits * slot)
            even_row[word] = even_word
            odd_row[word] = odd_word


@kernel_helper
def decode_lehmer_codes(count: int, cards: Array) -> None:
    """Turn the first `count` rows from indices among the cards left into indices in the deck.

    An index steps over each card that was taken before it, latest first. The last row is decoded
    first, because that needs the earlier rows while they are still codes.
    """
    for row in range(count - 1, 0, -1):
        for k in range(row, 3, -4):
            _skip_four(cards[row], cards[k - 1], cards[k - 2], cards[k - 3], cards[k - 4])
        for k in range(row % 4, 0, -1):
            _skip_one(cards[row], cards[k - 1])


@kernel_helper
def _skip_four(card: Array, a: Array, b: Array, c: Array, d: Array) -> None:
    """Step over four taken cards in one pass, since loads and stores are most of the cost."""
    for i in range(LANES):
        card[i] = _skip(_skip(_skip(_skip(card[i], a[i]), b[i]), c[i]), d[i])


@kernel_helper
def _skip_one(card: Array, taken: Array) -> None:
    for i in range(LANES):
        card[i] = _skip(card[i], taken[i])


@kernel_helper
def _skip(index: Any, taken: Any) -> Any:
    """Return the index that a card had before the card at `taken` left. It is branch-free."""
    return type(index)(index + u8(index >= taken))


@kernel_helper
def deal_lanes(block: Block, replay: int, deck: int, count: int, cards: Array) -> None:
    """Fill the first `count` rows of `cards` with distinct numbers below `deck`, in every lane."""
    draw_lehmer_codes(block, replay, deck, 0, count, cards)
    decode_lehmer_codes(count, cards)
