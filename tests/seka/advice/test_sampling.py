"""Sampled deals against deals drawn by rejection."""

import numpy as np
from advice_tools import by_move

from cardodds import seka
from cardodds.seka.rules.scoring import ranking_of
from helpers import near


def test_a_sample_at_a_crowded_table_gives_the_showdown_equity():
    """`threshold` folds under 19 and raises from 27. The last call makes the pot 140."""
    history, options = (
        "bet fold call fold call call open call call",
        {"players": 6, "against": "threshold", "seed": 1},
    )
    report = seka.advise("AhKh7d", history=history, threads=1, **options)
    assert report.rows == seka.advise("AhKh7d", history=history, threads=3, **options).rows
    ranking, generator = ranking_of(seka.Rules()), np.random.default_rng(1)
    deck, own = ranking.deck, ranking.deck.read_hand("AhKh7d")
    grade = np.add(ranking.at_least(19), ranking.at_least(27), dtype=int)[ranking.holding]
    free = deck.masks & sum(1 << card for card in own) == 0
    hands = np.array(
        [
            generator.choice(np.flatnonzero(free & (grade == each)), 500_000)
            for each in (1, 1, 1, 0, 0)
        ]
    )
    hands = hands[:, deck.masks[hands].sum(axis=0) == np.bitwise_or.reduce(deck.masks[hands])]
    lead = ranking.level[hands[:3]] - ranking.level[deck.number_of(own)]
    wins = 140 * (lead <= 0).all(axis=0) / (1 + (lead == 0).sum(axis=0)) - 10
    assert near(
        by_move(report)["call"], "value", wins.mean(), slack=3 * wins.std() / len(wins) ** 0.5 + 0.1
    )
