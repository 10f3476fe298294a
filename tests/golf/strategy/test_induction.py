"""The values and the strength of `lookahead`."""

from statistics import mean

import numpy as np
import pytest

from cardodds import golf
from cardodds.golf.rules.positions import multiset_index
from cardodds.golf.strategy.induction import lookahead, reach_of
from helpers import read_log, twin_rules
from twins import golf as twin


@pytest.mark.parametrize(
    ("strategy", "players", "most"), [("lookahead", 2, 5.89), ("lookahead", 6, 5.865)]
)
def test_lookahead_is_strong(strategy, players, most):
    assert (
        mean(
            row["mean_score"]
            for row in golf.simulate(strategy, players=players, hands="3M", seed=1).rows
        )
        <= most
    )


def test_lookahead_follows_the_rules_in_force(tmp_path):
    golf.simulate(
        hands=2000, rules=golf.Rules(values={"9": -9}), log=tmp_path / "log.jsonl", seed=1
    )
    offered = [
        record["moves"][0]["move"]
        for record in read_log(tmp_path / "log.jsonl")
        if record["top"] == "9"
    ]
    assert offered.count("take") > 0.7 * len(offered) > 0


@pytest.mark.parametrize(
    ("players", "settings", "positions"),
    [
        (2, {}, ["9/5K", "77/", "A/AA"]),
        (2, {"jokers": 1}, ["*/5K", "9/5*", "77/", "23K/*"]),
        (8, {"jokers": 3, "values": "joker=-7", "triples": "pair"}, ["*/**", "4/4*", "**/9"]),
    ],
)
def test_the_values_are_those_of_a_plain_search(players, settings, positions):
    rules = golf.Rules(**settings)
    solved = lookahead(rules, players)
    piles = [dict(zip(rules.ranks, pile)) for pile in solved.piles.tolist()]
    best_score = twin.best_scores(piles, twin_rules(rules), players)
    for position in positions:
        up, known = position.split("/")
        unknown = [len(rules.ranks)] * (4 - len(up + known))
        up_index = multiset_index(np.array([*map(rules.ranks.index, up)]))
        down_index = multiset_index(np.array([*map(rules.ranks.index, known), *unknown]))
        value = solved.values[len(up)].before[up_index, down_index]
        assert value == pytest.approx(best_score(up, known))


def test_the_model_deals_and_offers_a_joker_as_seldom_as_the_deck_does():
    rules = golf.Rules(jokers=1, peek=1)
    joker_and_three_unknown = multiset_index(np.array([13, 14, 14, 14]))
    assert reach_of(None, rules, 2)[0][0, joker_and_three_unknown] == pytest.approx(1 / 53)
    assert 0 < lookahead(rules, 2).piles[:, 13].max() < 1 / 53
