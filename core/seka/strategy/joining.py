"""`join=auto`: how often a player who decides by the price joins a replay.

The *markup* is the buy-in divided by one tied player's share of the pot, after the rake. At a
markup of 1, joining breaks even among equal players, however many others join. The common buy-ins
cost exactly that after a tie of two, so a sharp limit there would let the smallest rake empty
every replay.
"""

import numpy as np

from ...engine.arrays import Array
from ..rules.hand import betting_rules_of
from ..rules.settings import SHARED_BUY_IN, Rules

JOINING_EDITION = 2

# A player always joins up to the first markup, never from the second, and by chance in between.
# The first covers a rake of 13%. That matters for speed too, because the betting graph cannot
# hold a replay that is joined by chance.
ACCEPTED_MARKUP = 1.15
REFUSED_MARKUP = 1.5


def share_after_rake(rules: Rules) -> float:
    """Return the share of a pot that the rake leaves. A capped rake is taken to be negligible."""
    if rules.rake_cap is not None:
        return 1.0
    return 1 - float(rules.rake_percent) / 100


def auto_joins(rules: Rules, players: int) -> Array:
    """Return the probability of joining, indexed by [players tied, players who have joined]."""
    probabilities = [_join_probability(rules, tied) for tied in range(players)]
    return np.repeat(probabilities, players).reshape(players, players)


def _join_probability(rules: Rules, tied: int) -> float:
    # Prices are in units of one tied player's share of the pot, before the rake.
    price = 1.0 if rules.buy_in == SHARED_BUY_IN else float(rules.buy_in) * tied
    accepted_price = ACCEPTED_MARKUP * share_after_rake(rules)
    refused_price = REFUSED_MARKUP * share_after_rake(rules)
    if price <= accepted_price:
        return 1.0
    if price >= refused_price:
        return 0.0
    return (refused_price - price) / (refused_price - accepted_price)


def first_edition_joins(rules: Rules, players: int) -> Array:
    """Return the table of `auto_joins` that the files of releases 1.0 to 1.2 were played with.

    A player joined only if an equal share of the raked pot was worth the buy-in.
    """
    betting = betting_rules_of(rules)
    tied, joined = np.indices((players, players), dtype=object)
    price = betting.buy_in.numerator
    tied_pot = betting.buy_in.denominator * (tied if betting.buy_in_is_shared else 1)
    pot = tied_pot + price * (joined + 1)
    raked_pot = pot * (betting.rake.denominator - betting.rake.numerator)
    return np.asarray(raked_pot >= price * (tied + joined + 1) * betting.rake.denominator, float)


def joining_edition(rules: Rules, players: int) -> str:
    """Return the edition of `join=auto` for checkpoints: empty where it plays as the first did."""
    if rules.ties != "replay":
        return ""
    tied, joined = np.indices((players, players))
    can_occur = (tied >= 2) & (tied + joined < players)
    differs = auto_joins(rules, players) != first_edition_joins(rules, players)
    return str(JOINING_EDITION) if differs[can_occur].any() else ""
