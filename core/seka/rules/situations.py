"""The *situation*: the summary of the betting by which a strategy with no tree plays.

Exact amounts are too many to list, so a situation keeps only the round, the players left, whether
an open stands, the *room* (how often the bet can still double) and the band of the pot odds.
Kernels compile these functions too.
"""

from .betting import open_stands
from .hand import BettingRules, HandState
from .seats import bit_count

ROOMS = 4  # the bet can double no more, once, twice, or three times and more
PRICE_BANDS = 20
BANDS = PRICE_BANDS + 1  # band 0 is "no bet yet"


def doublings_left(bet: int, rules: BettingRules) -> int:
    """Return how often a bet can double within the limit, up to 3. The sum avoids branches."""
    least = max(bet, rules.ante)
    limit = rules.max_bet
    return (2 * least <= limit) + (4 * least <= limit) + (8 * least <= limit)


def price_band(hand: HandState, seat: int) -> int:
    """Return the band of a seat's pot odds, from 1 to PRICE_BANDS, or 0 if there is no bet.

    The pot odds are the price of a call, over the pot with that call in it.
    """
    if not hand.bet:
        return 0
    price = hand.bet - hand.stake[seat]
    return min(PRICE_BANDS * price // (hand.pot + price) + 1, PRICE_BANDS)


def situation_index(
    hand: HandState, rules: BettingRules, players: int, by_price: bool = True
) -> int:
    """Return the flat index, in a table of `situations_shape`, of the seat to move's situation.

    For a strategy that ignores the price, `by_price=False` saves the division: any bet is band 1.
    """
    index = min(hand.round - 1, rules.rounds)
    index = index * (players - 1) + bit_count(hand.live) - 2
    index = index * 2 + open_stands(hand, rules)
    index = index * ROOMS + doublings_left(hand.bet, rules)
    band = price_band(hand, hand.seat) if by_price else min(hand.bet, 1)
    return index * BANDS + band


def situations_shape(rounds: int, players: int) -> tuple[int, ...]:
    """Return the shape [round - 1, players left - 2, whether an open stands, room, band].

    All the rounds that are past raising share the last index.
    """
    return (rounds + 1, players - 1, 2, ROOMS, BANDS)
