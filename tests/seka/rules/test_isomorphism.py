"""Hands that no rule tells apart."""

import numpy as np
import pytest

from cardodds import seka
from cardodds.seka.rules.isomorphism import hand_classes
from cardodds.seka.rules.scoring import ranking_of


@pytest.mark.parametrize(
    "rules", [seka.Rules(), seka.Rules.load("svara"), seka.Rules(trips_points={"K": 31})]
)
def test_hands_of_a_class_meet_the_same_opponents(rules):
    ranking = ranking_of(rules)
    classes, masks, met = hand_classes(ranking), ranking.deck.masks, {}
    for hand in np.flatnonzero(ranking.deck.dealt):
        others = np.bincount(
            classes.of_hand[ranking.deck.dealt & (masks & masks[hand] == 0)]
        ).tolist()
        assert met.setdefault(classes.of_hand[hand], (ranking.holding[hand], others)) == (
            ranking.holding[hand],
            others,
        )
    assert (len(met) == 143) == (rules == seka.Rules())
