"""From three dealt cards to the hand's row in `Deck.hands`."""

from typing import Any

from ...engine.numba_ext.jit import kernel_helper, u8
from ..showdown.lanes import hand_number_of


@kernel_helper
def hand_number(gap: Any, a: Any, b: Any, c: Any) -> Any:
    """Return the hand of three cards, each given by its index among the cards that are dealt.

    No card has the number `gap`, so an index from there on is one less than its card's number.
    """
    return hand_number_of(u8(a + u8(a >= gap)), u8(b + u8(b >= gap)), u8(c + u8(c >= gap)))
