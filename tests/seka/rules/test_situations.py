"""The bands of the pot odds."""

import pytest

from cardodds.seka.rules.hand import HandState
from cardodds.seka.rules.situations import price_band


@pytest.mark.parametrize(
    ("bet", "pot", "band"),
    [
        (0, 20, 0),
        (10, 30, 6),
        (10, 31, 5),
        (10, 0, 20),
        (1_000_000, 19_000_000, 2),
        (1_000_000, 19_000_001, 1),  # a 32-bit float cannot tell this pot from the one above
    ],
)
def test_the_price_band_is_exact(bet, pot, band):
    hand = HandState.with_chips([100, 100])
    hand.bet = bet
    hand.pot = pot
    assert price_band(hand, 0) == band
