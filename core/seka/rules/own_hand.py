"""A player's own hand, from its cards or from just what it holds, as in `21` or `trips 24`."""

import re

import numpy as np

from ...errors import InputError
from ...inputs.cards import Cards, cards_text
from .isomorphism import hand_classes
from .scoring import KINDS, Ranking

HOLDING_PATTERN = re.compile(
    rf"\s*({'|'.join(KINDS)})?[ ,]*([0-9]{{1,3}})\s*", re.IGNORECASE | re.ASCII
)
TYPICAL_HAND_NOTE = "A holding stands for the commonest hand that makes it."


def read_own_hand(ranking: Ranking, cards: Cards) -> int:
    """The hand's number in the deck."""
    if not (found := HOLDING_PATTERN.fullmatch(cards_text(cards))):
        return ranking.deck.number_of(ranking.deck.read_hand(cards))
    kind, points = (found[1] or "").lower(), int(found[2])
    fitting = [
        each for each in ranking.holdings if each.points == points and kind in ("", each.kind)
    ]
    if not fitting:
        possible = sorted({each.points for each in ranking.holdings if kind in ("", each.kind)})
        raise InputError(
            f"no hand holds {found[0].strip()}; the points can be {', '.join(map(str, possible))}"
        )
    classes, holding = (
        hand_classes(ranking),
        ranking.holdings.index(max(fitting, key=lambda each: each.hands)),
    )
    return int(
        classes.example[np.argmax(classes.size * (ranking.holding[classes.example] == holding))]
    )
