"""`golf compare`: shares of wins beside mean scores."""

import json
from statistics import mean, stdev

import pytest

from cardodds import golf, stored
from helpers import read_log

DEALS = 200


def test_the_lower_mean_score_need_not_win_more():
    report = golf.compare(["lookahead", "winner"], deals="10k", seed=1, threads=1)
    (row,) = report.rows
    assert row["edge"] > 0 and row["win_share"] < 0.48
    assert report.notes == [
        "lookahead has a lower mean score than winner, but winner wins more hands."
    ]


def test_a_verdict_on_matches_says_so():
    report = golf.compare(["flip", "threshold"], matches=1000, seed=1)
    assert report.notes == ["threshold wins more matches than flip."]


@pytest.mark.parametrize(
    ("players", "arguments"),
    [
        (2, {"strategies": ["threshold", "chart"]}),
        (3, {"strategies": ["threshold", "flip"], "field": "chart", "players": 3}),
    ],
)
def test_the_win_share_is_that_of_the_logged_hands(tmp_path, players, arguments):
    def shares_in(seat):
        lineup = ["threshold" if each == seat else "chart" for each in range(players)]
        golf.simulate(lineup, rotate=False, hands=DEALS, seed=4, log=tmp_path / "log.jsonl")
        for scores in (hand["scores"] for hand in read_log(tmp_path / "log.jsonl")):
            yield (scores[seat] == min(scores)) / scores.count(min(scores))

    by_deal = [mean(shares) for shares in zip(*map(shares_in, range(players)))]
    row = golf.compare(**arguments, deals=DEALS, seed=4).rows[0]
    assert row["win_share"] == pytest.approx(mean(by_deal))
    assert row["win_share_se"] == pytest.approx(stdev(by_deal) / DEALS**0.5)


def test_a_checkpoint_that_counted_no_wins_goes_on(tmp_path):
    def compared(deals, **options):
        return golf.compare(["threshold", "chart"], deals=deals, seed=1, **options).rows[0]

    path = tmp_path / "run.json"
    first = compared(300, checkpoint=path)
    saved = json.loads(path.read_text())
    tally = saved["jobs"]["run"]["tally"]
    del saved["checksum"], tally["wins"], tally["win_deals"]
    stored.save(path, "checkpoint", 1, saved)
    assert compared(300, checkpoint=path) == first | {"win_share": None, "win_share_se": None}
    resumed = compared(900, checkpoint=path)
    whole = compared(900)
    assert resumed["edge"] == whole["edge"]
    later_wins = 900 * whole["win_share"] - 300 * first["win_share"]
    assert resumed["win_share"] == pytest.approx(later_wins / 600)
