"""The distributions that `winner` reads, against simulated hands."""

import numpy as np
import pytest

from cardodds import golf
from cardodds.golf.rules.positions import multiset_index
from cardodds.golf.strategy import winner_tables


@pytest.mark.parametrize("rules", [golf.Rules(), golf.Rules(jokers=2)])
def test_the_score_distribution_is_that_of_real_hands(rules):
    winner = winner_tables.build(rules, 2)
    tables = winner.distributions
    rows = golf.simulate(hands="400k", by="score", rotate=True, seed=1, rules=rules).rows
    played = {row["score"]: row["probability"] for row in rows if row["player"] == 1}
    # Public row 2 has no card face up, no tell, and two cards remembered.
    assert tables.public[2] == pytest.approx(
        [played.get(score, 0) for score in tables.scores], abs=0.015
    )
    assert tables.scores[winner.level[multiset_index(np.array([0, 0, 1, 12]))]] == 2
