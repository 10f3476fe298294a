"""Reading a player's own hand, from its cards or from just its holding, as in `trips 24`."""

import re

import numpy as np

from ...errors import InputError
from ...inputs.cards import Cards, cards_text
from .isomorphism import hand_classes
from .scoring import KINDS, Ranking

# An optional kind, and the points.
HOLDING_PATTERN = re.compile(
    rf"\s*({'|'.join(KINDS)})?[ ,]*([0-9]{{1,3}})\s*", re.IGNORECASE | re.ASCII
)
TYPICAL_HAND_NOTE = "A holding stands for the commonest hand that makes it."


def read_own_hand(ranking: Ranking, cards: Cards) -> int:
    """Return the hand's number in the deck.

    Points alone stand for the commonest holding with those points, and a holding for a hand of its
    largest isomorphism class.
    """
    match = HOLDING_PATTERN.fullmatch(cards_text(cards))
    if not match:
        return ranking.deck.number_of(ranking.deck.read_hand(cards))
    kind = (match[1] or "").lower()
    points = int(match[2])
    of_kind = [holding for holding in ranking.holdings if kind in ("", holding.kind)]
    matching = [holding for holding in of_kind if holding.points == points]
    if not matching:
        possible = sorted({holding.points for holding in of_kind})
        raise InputError(
            f"no hand holds {match[0].strip()}; the points can be {', '.join(map(str, possible))}"
        )
    commonest = max(matching, key=lambda holding: holding.hands)
    classes = hand_classes(ranking)
    makes_it = ranking.holding[classes.example] == ranking.holdings.index(commonest)
    return int(classes.example[np.argmax(np.where(makes_it, classes.size, 0))])
