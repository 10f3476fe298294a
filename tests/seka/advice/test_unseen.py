"""The exact search before looking, heads-up."""

import numpy as np
import pytest
from advice_tools import SMALL, TWENTY_CARDS, bluffer, by_move, watcher

from cardodds import seka
from cardodds.seka.advice import values
from cardodds.seka.rules.isomorphism import hand_classes
from cardodds.seka.rules.scoring import ranking_of
from helpers import near


def test_a_sample_before_looking_comes_near_the_best_response(monkeypatch):
    options = {
        "against": "aggressive",
        "stack": "75,200",
        "rules": seka.Rules(**SMALL, ties="replay"),
        "seed": 1,
    }
    exact = by_move(seka.advise("unseen", **options))
    monkeypatch.setattr(values, "_HEADS_UP_WORK", 0)
    for move, row in by_move(seka.advise("unseen", **options)).items():
        assert (exact[move]["method"], row["method"]) == ("exact", "sample")
        assert near(row, "value", exact[move]["value"], slack=0.2)


@pytest.mark.parametrize(
    ("against", "stack", "settings"),
    [
        (bluffer, None, {"rake_percent": 10}),
        (watcher, "45,200", {"call": "difference", "max_bet": 20, "rounds": 1}),
        ("random", "200,35", {"showdown": "pairwise"}),
    ],
)
def test_it_agrees_with_the_best_response_and_with_the_search_after_looking(
    against, stack, settings
):
    table = {"stack": stack, "rules": seka.Rules(**TWENTY_CARDS | settings), "sizes": "min,max"}
    best = seka.advise("unseen", against=against, **table).rows[0]
    assert best["method"] == "exact"
    if not settings.get("rake_percent"):
        loss = seka.exploit(against, **table).rows[1]["loss"]
        assert best["value"] - 10 == pytest.approx(loss)
    look = by_move(seka.advise("unseen", history="blind", against=against, **table))["look"]
    ranking = ranking_of(table["rules"])
    classes = hand_classes(ranking)
    seen = [
        seka.advise(ranking.deck.write_hand(hand), history="blind", against=against, **table)
        for hand in classes.example
    ]
    values_seen = [report.rows[0]["value"] for report in seen]
    assert look["value"] == pytest.approx(np.average(values_seen, weights=classes.size))


def test_replayed_ties_are_exact_and_valued_as_after_looking(hasty_expert):
    rules = seka.Rules(lowest="T", joker=None, max_bet=20, rounds=1, ties="replay")
    table = {"rules": rules, "sizes": "min,max"}
    report = seka.advise("unseen", **table)
    look = by_move(report)["look"]
    assert look["method"] == "exact" and not report.meta["ties_split"]
    ranking = ranking_of(rules)
    classes = hand_classes(ranking)
    seen = [seka.advise(ranking.deck.write_hand(hand), **table) for hand in classes.example]
    assert not any(each.meta["re_solved"] for each in seen)
    values_seen = [each.rows[0]["value"] for each in seen]
    assert look["value"] == pytest.approx(np.average(values_seen, weights=classes.size))
