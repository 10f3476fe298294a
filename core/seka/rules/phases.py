"""The course of a hand: what comes after any position. Whatever plays a hand goes by this.

After `betting.pay_antes`, repeat until the END:

    TURN      `hand.seat` is to move: `betting.play`
    SHOWDOWN  the betting is over: `advance_phase` pays out by `hand.strength`, and invites the others to any replay
    DEAL      the `live` seats need cards: set `hand.strength`, and `betting.start_betting`
"""

from . import pots
from .hand import NOBODY, BettingRules, HandState

TURN, SHOWDOWN, DEAL, END = range(4)
CARRIED_FACTS = 6


def max_turns(players: int, rounds: int) -> int:
    """The most steps in a deal, with the answers to a replay before it. It sizes buffers that nothing checks.

    A seat answers once, looks once, and has a turn in each round and in two late ones. A show may take a second step.
    """
    return players * (1 + 1 + rounds + 2 + 1)


def next_phase(hand: HandState) -> int:
    if hand.seat != NOBODY:
        return TURN
    if hand.is_dealt:
        return SHOWDOWN
    return DEAL if hand.pot else END


def carried_over(hand: HandState, stakes: BettingRules) -> tuple[int, ...]:
    """All that a replay's DEAL takes from the deals before it, but for the chips that each seat has."""
    is_raked = stakes.rake.numerator > 0  # only the rake asks who paid last
    return (
        hand.replay,
        hand.live,
        hand.rake,
        hand.last_payer * is_raked,
        hand.last_payment * is_raked,
        hand.pot,
    )


def advance_phase(hand: HandState, stakes: BettingRules) -> int:
    """Get past any showdown, and return what comes next. It is for those who know the cards."""
    if next_phase(hand) == SHOWDOWN:
        pots.settle(hand, stakes)
    return next_phase(hand)
