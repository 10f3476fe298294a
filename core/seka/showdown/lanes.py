"""Kernel helpers that score a showdown in every lane.

They are branch-free, and cast after each step so that the lanes stay 8 or 16 bits wide.
"""

from typing import Any

from ...engine.arrays import Array
from ...engine.lanes import LANES, fill_lanes, select
from ...engine.numba_ext.jit import kernel_helper, u8, u16

# Multiplying by this modular inverse divides a multiple of 3 exactly, even after an overflow.
_ONE_THIRD = u16(pow(3, -1, 2**16))


@kernel_helper
def hand_number_of(a: Any, b: Any, c: Any) -> Any:
    """Return `Deck.number_of` for three cards as bytes: C(high, 3) + C(middle, 2) + low."""
    low = min(a, b, c)
    high = max(a, b, c)
    middle = u8(a ^ b ^ c ^ low ^ high)
    triples = u16(_pairs(high) * u16(u16(u16(high) - u16(2)) * _ONE_THIRD))
    return u16(triples + _pairs(middle) + low)


@kernel_helper
def _pairs(count: Any) -> Any:
    """Return C(count, 2). Halving the even factor first keeps the lanes 16 bits wide."""
    return u16(u16(count >> u8(1)) * u16(u8(count - u8(1)) | u8(1)))


@kernel_helper
def find_winners(strengths: Array, best: Array, winners: Array) -> None:
    """Write each lane's highest strength to `best`, and how many seats have it to `winners`.

    `strengths` is indexed [seat, lane].
    """
    fill_lanes(best, u8(0))
    fill_lanes(winners, u8(0))
    for seat in range(len(strengths)):
        for i in range(LANES):
            strength = strengths[seat, i]
            winners[i] = select(strength > best[i], u8(1), u8(winners[i] + u8(strength == best[i])))
            best[i] = max(best[i], strength)
