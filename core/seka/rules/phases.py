"""The phases of a hand: what comes after any position. Everything that plays a hand follows this.

After `betting.pay_antes`, repeat until the END:

    TURN      `hand.seat` is to move: call `betting.apply_move`.
    SHOWDOWN  The betting is over. `advance_phase` pays out by `hand.strength`, and invites the
              other players to any replay.
    DEAL      The `live` seats need cards: set `hand.strength`, and call `betting.start_betting`.

Kernels compile these functions.
"""

from . import pots
from .hand import NOBODY, BettingRules, HandState

TURN, SHOWDOWN, DEAL, END = range(4)
CARRIED_FACTS = 6  # the length of what `carried_over` returns
CARRIED_POT = CARRIED_FACTS - 1  # the pot comes last there


def max_turns(players: int, rounds: int) -> int:
    """Return the most steps that a deal can take, with the answers to a replay before it.

    It sizes buffers whose bounds nothing checks, so it must never be too small.
    """
    answers = looks = 1
    turns = rounds + 2  # a hand ends within two rounds of the last in which players may raise
    show_outcomes = 1  # a private show may take a second step
    return players * (answers + looks + turns + show_outcomes)


def next_phase(hand: HandState) -> int:
    """Return TURN, SHOWDOWN, DEAL or END."""
    if hand.seat != NOBODY:
        return TURN
    if hand.is_dealt:
        return SHOWDOWN
    return DEAL if hand.pot else END


def carried_over(hand: HandState, rules: BettingRules) -> tuple[int, ...]:
    """Return all that a replay inherits from the deals before it, except each seat's chips.

    The simulator's graph treats replays that agree on these numbers as the same game.
    """
    is_raked = rules.rake.numerator > 0  # only the rake depends on who paid last
    last_payer = hand.last_payer if is_raked else 0
    last_payment = hand.last_payment if is_raked else 0
    return hand.replay, hand.live, hand.rake, last_payer, last_payment, hand.pot


def advance_phase(hand: HandState, rules: BettingRules) -> int:
    """Settle any showdown, and return the next phase. The caller must know the cards."""
    if next_phase(hand) == SHOWDOWN:
        pots.settle(hand, rules)
    return next_phase(hand)
