"""The summary of the betting that a tabulated strategy goes by: exact amounts are too many to list.

Kernels compile these functions too.
"""

import numpy as np

from .betting import open_stands
from .hand import BettingRules, HandState
from .seats import bit_count

ROOMS = 4  # no more doublings of the bet, one, two, or three and more
PRICE_BANDS = 20
BANDS = PRICE_BANDS + 1  # band 0 is "no bet yet"


def doublings_left(bet: int, stakes: BettingRules) -> int:
    least = max(bet, stakes.ante)
    return (
        (2 * least <= stakes.max_bet)
        + (4 * least <= stakes.max_bet)
        + (8 * least <= stakes.max_bet)
    )


def price_band(hand: HandState, seat: int) -> int:
    """Released strategies' moves depend on this division being in 32 bits."""
    price = hand.bet - hand.stake[seat]
    share = np.float32(PRICE_BANDS) * np.float32(price) / np.float32(hand.pot + price)
    return min(int(share) + 1, PRICE_BANDS) if hand.bet else 0


def situation_index(
    hand: HandState, stakes: BettingRules, players: int, by_price: bool = True
) -> int:
    """The place of the mover's situation in a table of `shape`. The first band serves one that ignores the price."""
    table = min(hand.round - 1, stakes.rounds) * (players - 1) + bit_count(hand.live) - 2
    stage = (2 * table + open_stands(hand, stakes)) * ROOMS + doublings_left(hand.bet, stakes)
    return stage * BANDS + (price_band(hand, hand.seat) if by_price else min(hand.bet, 1))


def situations_shape(rounds: int, players: int) -> tuple[int, ...]:
    """[round, players left - 2, whether an open stands, room, band]. All the late rounds share the last index."""
    return (rounds + 1, players - 1, 2, ROOMS, BANDS)
