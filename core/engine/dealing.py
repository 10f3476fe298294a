"""The draws of random_stream.py, compiled, and dealing in every lane."""

from typing import Any

from .arrays import Array
from .lanes import LANES, Block
from .numba_ext.jit import kernel, kernel_helper, u8, u16, u32, u64
from .random_stream import DEAL_PURPOSE, GAMMA, MULTIPLIERS

_GAMMA, _FIRST, _SECOND = map(u64, (GAMMA, *MULTIPLIERS))


@kernel_helper
def _mix(z: Any) -> Any:
    """The SplitMix64 finaliser."""
    return _second_half(_first_half(z))


@kernel_helper
def _first_half(z: Any) -> Any:
    return (z ^ (z >> u64(30))) * _FIRST


@kernel_helper
def _second_half(z: Any) -> Any:
    z = (z ^ (z >> u64(27))) * _SECOND
    return z ^ (z >> u64(31))


@kernel
def fill_range(first: int, step: int, numbers: Array) -> None:
    number = first
    for i in range(len(numbers)):
        numbers[i] = number
        number += step


@kernel_helper
def _stream_and_mask(seed: Any) -> Any:
    """The seed enters a hand's key twice, so that no seed's keys are another's shifted along."""
    stream = _mix(u64(seed) * _GAMMA + u64(1))
    return stream, _mix(
        stream - _GAMMA
    )  # as if for hand -1: a real hand's would make its key 0 under every seed


@kernel_helper
def hand_key(seed: Any, number: int) -> Any:
    stream, mask = _stream_and_mask(seed)
    return _mix(stream + u64(number) * _GAMMA) ^ mask


@kernel_helper
def make_keys(seed: int, numbers: Array, keys: Array) -> None:
    """`hand_key` in every lane."""
    (stream, mask), lanes = _stream_and_mask(seed), min(LANES, len(numbers))
    for i in range(lanes):
        keys[i] = _first_half(stream + u64(numbers[i]) * _GAMMA)
    for i in range(lanes):
        keys[i] = _second_half(keys[i]) ^ mask


@kernel_helper
def consecutive_keys(seed: int, first: int, keys: Array) -> None:
    """The keys of the hands from `first` on. Counting saves a multiplication."""
    stream, mask = _stream_and_mask(seed)
    place = stream + u64(first) * _GAMMA
    for i in range(LANES):
        keys[i] = _first_half(place)
        place += _GAMMA
    for i in range(LANES):
        keys[i] = _second_half(keys[i]) ^ mask


@kernel_helper
def draw_address(replay: int, purpose: int, index: int) -> Any:
    return u64((replay << 24) + (purpose << 16) + index + 1) * _GAMMA


@kernel_helper
def random_bits(key: Any, where: Any) -> Any:
    """64 random bits, given a hand's key and an `address`."""
    return _mix(key + where)


@kernel_helper
def draw_lanes(block: Block, where: Any) -> None:
    """Each lane's draw, into `bits`."""
    draw_each(block.key, LANES, where, block.bits)


@kernel_helper
def draw_each(keys: Array, lanes: int, where: Any, bits: Array) -> None:
    """Two short loops let the processor overlap more lanes than one long one, or one beside narrower work."""
    for i in range(lanes):
        bits[i] = _first_half(keys[i] + where)
    for i in range(lanes):
        bits[i] = _second_half(bits[i])


@kernel_helper
def uniform_below(bits: Any, limit: Any) -> Any:
    """The low 32 of `bits` as a number below `limit`."""
    return u32(u64(u32(bits)) * u64(u32(limit)) >> u64(32))


@kernel_helper
def bernoulli(bits: Any, chance: float) -> Any:
    return bits >> u64(32) < u64(chance * 2.0**32)


@kernel_helper
def draw_lehmer_codes(
    block: Block, replay: int, deck: int, first: int, count: int, cards: Array
) -> None:
    """Row k gets a place among the `deck - k` cards left. Two rows share a draw, so keep one spare.

    Narrowing 64-bit lanes is slow, so a row is filled a word at a time. For that the keys are first put in order
    of their lane's place in its word.
    """
    width = 8 * cards.itemsize
    places = 64 // width
    words = LANES // places
    for word in range(words):
        for place in range(places):
            block.key_by_place[words * place + word] = block.key[places * word + place]
    for k in range(first, count, 2):
        one, other = cards[k].view(u64), cards[k + 1].view(u64)
        left, then_left = u16(deck - k), u16(deck - k - 1)
        draw_each(block.key_by_place, LANES, draw_address(replay, DEAL_PURPOSE, k), block.bits)
        for word in range(words):
            ones = others = u64(0)
            for place in range(places):
                bits = block.bits[words * place + word]
                ones |= u64(uniform_below(bits, left)) << u64(width * place)
                others |= u64(uniform_below(bits >> u64(32), then_left)) << u64(width * place)
            one[word], other[word] = ones, others


@kernel_helper
def decode_lehmer_codes(count: int, cards: Array) -> None:
    """Turn places among the cards left (a Lehmer code) into places in the whole deck."""
    for m in range(count - 1, 0, -1):
        for k in range(m, 3, -4):
            _skip_four(cards[m], cards[k - 1], cards[k - 2], cards[k - 3], cards[k - 4])
        for k in range(m % 4, 0, -1):
            _skip_one(cards[m], cards[k - 1])


@kernel_helper
def _skip_four(card: Array, a: Array, b: Array, c: Array, d: Array) -> None:
    """Four steps to a pass, since loads and stores are most of the cost."""
    for i in range(LANES):
        card[i] = _skip(_skip(_skip(_skip(card[i], a[i]), b[i]), c[i]), d[i])


@kernel_helper
def _skip_one(card: Array, taken: Array) -> None:
    for i in range(LANES):
        card[i] = _skip(card[i], taken[i])


@kernel_helper
def _skip(place: Any, taken: Any) -> Any:
    return type(place)(place + u8(place >= taken))


@kernel_helper
def deal_lanes(block: Block, replay: int, deck: int, count: int, cards: Array) -> None:
    """Fill the first `count` rows of `cards` with distinct numbers below `deck`."""
    draw_lehmer_codes(block, replay, deck, 0, count, cards)
    decode_lehmer_codes(count, cards)
