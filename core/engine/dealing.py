"""The draws of chance.py, compiled, and dealing in every lane."""

from typing import Any

from .arrays import Array
from .chance import DEAL, GAMMA, MULTIPLIERS
from .jit import helper, kernel, u8, u16, u32, u64
from .lanes import LANES, Block

_GAMMA, _FIRST, _SECOND = map(u64, (GAMMA, *MULTIPLIERS))


@helper
def _mix(z: Any) -> Any:
    """The SplitMix64 finaliser."""
    z = (z ^ (z >> u64(30))) * _FIRST
    z = (z ^ (z >> u64(27))) * _SECOND
    return z ^ (z >> u64(31))


@kernel
def count_from(first: int, step: int, numbers: Array) -> None:
    number = first
    for i in range(len(numbers)):
        numbers[i] = number
        number += step


@helper
def key_of(seed: Any, number: int) -> Any:
    """A hand's key. The seed enters twice, so that no seed's keys are another's shifted along."""
    stream = _mix(u64(seed) * _GAMMA + u64(1))
    mask = _mix(stream - _GAMMA)  # as if for hand -1: a real hand's would make its key 0 under every seed
    return _mix(stream + u64(number) * _GAMMA) ^ mask


@helper
def make_keys(seed: int, numbers: Array, keys: Array) -> None:
    for i in range(min(LANES, len(numbers))):
        keys[i] = key_of(seed, numbers[i])


@helper
def address(replay: int, purpose: int, index: int) -> Any:
    return u64((replay << 24) + (purpose << 16) + index + 1) * _GAMMA


@helper
def draw(key: Any, where: Any) -> Any:
    """64 random bits, given a hand's key and an `address`."""
    return _mix(key + where)


@helper
def draw_all(block: Block, where: Any) -> None:
    """Each lane's draw, into `bits`. In a loop of its own it is a third quicker than beside narrower work."""
    for i in range(LANES):
        block.bits[i] = draw(block.key[i], where)


@helper
def below(bits: Any, limit: Any) -> Any:
    """The low 32 of `bits` as a number below `limit`."""
    return u32(u64(u32(bits)) * u64(u32(limit)) >> u64(32))


@helper
def happens(bits: Any, chance: float) -> Any:
    return bits >> u64(32) < u64(chance * 2.0**32)


@helper
def draw_codes(block: Block, replay: int, deck: int, first: int, count: int, cards: Array) -> None:
    """Row k gets a place among the `deck - k` cards left. Two rows share a draw, so keep one spare."""
    for k in range(first, count, 2):
        one, other = cards[k], cards[k + 1]
        left, then_left = u16(deck - k), u16(deck - k - 1)
        draw_all(block, address(replay, DEAL, k))
        for i in range(LANES):
            bits = block.bits[i]
            one[i] = below(bits, left)
            other[i] = below(bits >> u64(32), then_left)


@helper
def decode(count: int, cards: Array) -> None:
    """Turn places among the cards left (a Lehmer code) into places in the whole deck."""
    for m in range(count - 1, 0, -1):
        for k in range(m, 3, -4):
            _skip_four(cards[m], cards[k - 1], cards[k - 2], cards[k - 3], cards[k - 4])
        for k in range(m % 4, 0, -1):
            _skip_one(cards[m], cards[k - 1])


@helper
def _skip_four(card: Array, a: Array, b: Array, c: Array, d: Array) -> None:
    """Four steps to a pass, since loads and stores are most of the cost."""
    for i in range(LANES):
        card[i] = _skip(_skip(_skip(_skip(card[i], a[i]), b[i]), c[i]), d[i])


@helper
def _skip_one(card: Array, taken: Array) -> None:
    for i in range(LANES):
        card[i] = _skip(card[i], taken[i])


@helper
def _skip(place: Any, taken: Any) -> Any:
    return type(place)(place + u8(place >= taken))


@helper
def deal(block: Block, replay: int, deck: int, count: int, cards: Array) -> None:
    """Fill the first `count` rows of `cards` with distinct numbers below `deck`."""
    draw_codes(block, replay, deck, 0, count, cards)
    decode(count, cards)
