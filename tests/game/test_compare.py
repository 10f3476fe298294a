"""`compare` plays the same deals from every seat."""

from statistics import mean, stdev

import pytest

from cardodds import golf, seka
from helpers import read_log


@pytest.mark.parametrize(
    ("game", "one", "other", "key", "scale"),
    [(golf, "chart", "random", "scores", -2), (seka, "odds", "random", "net", 4)],
)
def test_compare_pairs_the_same_deals(tmp_path, game, one, other, key, scale):
    def results(*strategies):
        game.simulate(strategies, rotate=False, hands=500, seed=6, log=tmp_path / "log.jsonl")
        return [record[key] for record in read_log(tmp_path / "log.jsonl")]

    first, second, alone = results(one, other), results(other, one), results(other, other)
    gaps = [(a[0] - a[1] + b[1] - b[0]) / scale for a, b in zip(first, second)]
    gains = [
        (a[0] + b[1] - sum(c)) / (2 if scale > 0 else -2) for a, b, c in zip(first, second, alone)
    ]
    for rows, expected in (
        (game.compare([one, other], deals=500, seed=6).rows, gaps),
        (game.compare(one, field=other, deals=500, seed=6).rows, gains),
    ):
        assert (rows[0]["edge"], rows[0]["edge_se"]) == pytest.approx(
            (mean(expected), stdev(expected) / 500**0.5)
        )


def test_a_round_robin_is_ranked():
    report = golf.compare(["flip", "lookahead", "threshold"], deals=5000, seed=1)
    assert [row["strategy"] for row in report.details["Ranking"]] == [
        "lookahead",
        "threshold",
        "flip",
    ]
    assert report.rows[2] == golf.compare(["lookahead", "threshold"], deals=5000, seed=1).rows[0]


def test_compared_matches_are_the_simulated_ones():
    first, second = (
        golf.simulate(each, matches=900, seed=2).rows
        for each in (["chart", "threshold"], ["threshold", "chart"])
    )
    (row,) = golf.compare(["chart", "threshold"], matches=900, seed=2).rows
    assert row["win_share"] == pytest.approx((first[0]["win_share"] + second[1]["win_share"]) / 2)
