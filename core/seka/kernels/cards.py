"""From dealt cards to the hand's row in `Deck.hands`."""

from typing import Any

from ...engine.jit import helper, u8, u16

_ONE_THIRD = u16(pow(3, -1, 2**16))  # divides a multiple of 3 exactly, even one that has wrapped round


@helper
def hand_number(gap: Any, a: Any, b: Any, c: Any) -> Any:
    """C(high, 3) + C(middle, 2) + low, of three places in a deck that has no card numbered `gap`."""
    a, b, c = u8(a + u8(a >= gap)), u8(b + u8(b >= gap)), u8(c + u8(c >= gap))
    low, high = min(a, b, c), max(a, b, c)
    middle = u8(a ^ b ^ c ^ low ^ high)
    triples = u16(_pairs(high) * u16(u16(u16(high) - u16(2)) * _ONE_THIRD))
    return u16(triples + _pairs(middle) + low)


@helper
def _pairs(count: Any) -> Any:
    """Halving the even factor first keeps the lanes 16 bits wide."""
    return u16(u16(count >> u8(1)) * u16(u8(count - u8(1)) | u8(1)))
