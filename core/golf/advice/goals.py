"""The goals by which a move is judged, and the share of wins where it can be had exactly.

The goal `score` is the lowest expected score, `hand` is winning this hand, and `match` is winning
the match. Quick commands import this module, so it must not import numba.
"""

import numpy as np

from ...errors import InputError
from ...inputs.specs import StrategySpecs
from ...inputs.validators import Count, one_of_words
from ..rules.scoring import hand_scores, score_table
from ..rules.settings import SLOTS, match_is_over
from ..strategy.move_values import KnownPosition, TargetedMove, move_values

GOAL = one_of_words("score", "hand", "match")
ROUNDING = 1e-9  # two moves whose values differ by no more than this are equally good


def refuse_sampling(against: StrategySpecs, samples: Count | None) -> None:
    """Raise an InputError if an option is given that the goal `score` has no use for."""
    if against or samples is not None:
        flag = "--against" if against else "--samples"
        raise InputError(f"{flag} matters only to --goal hand or --goal match")


def exact_win_shares(
    position: KnownPosition, totals: tuple[int, ...] | None
) -> dict[TargetedMove, float] | None:
    """Return each move's share of wins with ties split, or None if that needs sampling.

    It is exact on the last turn of the hand, if no other hand can follow. The position must hold
    every opponent. `totals` are the match's, the player's own first; None judges the hand alone.
    """
    if any(len(cards) < SLOTS for cards in position.opponents):
        return None
    rules = position.rules
    own_total, *other_totals = totals or [0] * position.players
    others = hand_scores(np.array(position.opponents), rules) + other_totals
    if totals:
        endings = np.array([[*position.up, rank] for rank in range(len(rules.ranks))])
        own_lowest = own_total + hand_scores(endings, rules).min()
        if not match_is_over(rules, 1, max(own_lowest, others.max())):
            return None
    own = own_total + score_table(rules)  # for every hand that the player could end with
    winners = 1 + (own[:, None] == others).sum(axis=1)
    shares = np.where(own <= others.min(), 1 / winners, 0.0)
    losses = move_values(position, -shares)  # which minimises
    return {move: 0.0 - loss for move, loss in losses.items()}  # never -0.0
