"""`hands_to_lead`, against ordinary play in which nothing is paired."""

import json
from math import comb

import numpy as np
import pytest

from cardodds import golf, seka, stored
from cardodds.game.leads import games_to_lead
from helpers import read_log


def share_ahead(leads, length):
    """Return how often the total of so many hands in a row is above 0."""
    totals = np.concatenate([[0], np.cumsum(leads)])
    return np.mean(totals[length:] > totals[:-length])


def leads_in_play(game, strategies, column, path, **options):
    """Return player 1's result less the mean of the others', in each hand of a passing deal."""
    game.simulate(strategies, hands=12_000, seed=9, log=path, **options)
    leads = []
    for record in read_log(path):
        results = record[column]
        own = results[record["players"].index(1)]
        leads.append(own - (sum(results) - own) / (len(results) - 1))
    return np.array(leads)


@pytest.mark.parametrize(
    ("game", "better", "worse", "players", "rules"),
    [
        (golf, "lookahead", "random", 2, {"peek": 0}),
        (golf, "lookahead", "threshold:take=8", 3, {}),
        (seka, "odds", "caller", 2, {}),
        (seka, "odds", "caller", 3, {"rake_percent": 10}),
    ],
)
def test_the_better_strategy_is_then_ahead_95_times_in_100(
    tmp_path, game, better, worse, players, rules
):
    if players == 2:
        [row] = game.compare([worse, better], deals="50k", seed=1, **rules).rows
    else:
        [row] = game.compare(
            better, field=worse, players=players, deals="50k", seed=1, **rules
        ).rows
    column = "scores" if game is golf else "net"
    path = tmp_path / "log.jsonl"
    leads = leads_in_play(game, [better, worse], column, path, players=players, **rules)
    if game is golf:
        leads = -leads
    assert share_ahead(leads, row["hands_to_lead"]) == pytest.approx(0.95, abs=0.025)
    assert share_ahead(leads, row["hands_to_lead"] // 2) < 0.925


def binomial_share_ahead(win_rate, matches):
    wins = range(matches // 2 + 1, matches + 1)
    return sum(comb(matches, k) * win_rate**k * (1 - win_rate) ** (matches - k) for k in wins)


@pytest.mark.parametrize("win_rate", [0.55, 0.6, 0.7, 0.8, 0.9, 1])
def test_a_tie_in_matches_is_not_a_lead(win_rate):
    mean = 2 * win_rate - 1
    matches = games_to_lead(mean, 1 - mean**2, step=2)
    assert binomial_share_ahead(win_rate, matches) > 0.94
    assert binomial_share_ahead(win_rate, matches + 1) > 0.94
    assert binomial_share_ahead(win_rate, int(0.7 * matches) // 2 * 2) < 0.93


def test_matches_are_counted_in_matches():
    report = golf.compare(["lookahead", "threshold"], matches=4000, seed=1)
    [row] = report.rows
    assert binomial_share_ahead(row["win_share"], row["hands_to_lead"]) == pytest.approx(
        0.95, abs=0.02
    )
    assert "matches to lead" in str(report)


@pytest.mark.parametrize("options", [{}, {"rake_percent": 10, "stack": [40, 200]}])
def test_the_exact_figure_is_the_sampled_one(options):
    for entrants in ({"strategies": ["caller", "odds"]}, {"strategies": "odds", "field": "caller"}):
        [exact] = seka.compare(**entrants, method="exact", **options).rows
        [row] = seka.compare(**entrants, deals="200k", seed=1, **options).rows
        assert exact["hands_to_lead_se"] == 0 < row["hands_to_lead_se"]
        assert abs(row["hands_to_lead"] - exact["hands_to_lead"]) <= 1 + 3 * row["hands_to_lead_se"]


@pytest.mark.parametrize(
    "call",
    [
        lambda: golf.compare(["chart", "chart"], deals=2000, seed=1),
        lambda: golf.compare(["lookahead", "flip"], deals=99, seed=1),
        lambda: seka.compare(["odds", "threshold"], deals=2000, seed=1, max_bet=40),
        lambda: seka.compare("odds", field="odds", players=3, deals=2000, seed=1),
        lambda: seka.compare(["odds", "odds"], method="exact"),
    ],
)
def test_without_a_clear_leader_it_is_empty(call):
    [row] = call().rows
    assert row["hands_to_lead"] is row["hands_to_lead_se"] is None


def test_an_older_checkpoint_opens_and_counts_the_deals_that_follow(tmp_path):
    def compared(deals, **options):
        return seka.compare(["odds", "caller"], deals=deals, seed=1, **options).rows[0]

    path = tmp_path / "run.json"
    first = compared(20_000, checkpoint=path)
    saved = json.loads(path.read_text())
    tally = saved["jobs"]["run"]["tally"]
    del saved["checksum"], tally["leads"], tally["lead_deals"]
    stored.save(path, "checkpoint", 1, saved)
    empty = {"hands_to_lead": None, "hands_to_lead_se": None}
    assert compared(20_000, checkpoint=path) == first | empty
    resumed = compared(40_000, checkpoint=path)
    assert resumed["hands_to_lead"] == pytest.approx(first["hands_to_lead"], rel=0.1)
