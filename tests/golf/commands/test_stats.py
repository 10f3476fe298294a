"""`golf stats`: each player's figures against the simulator's, and against the log's own."""

import pytest
from logged_hands import write_log

from cardodds import golf
from helpers import read_log


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "all.jsonl"
    report = golf.simulate(["threshold", "random"], players=3, hands=90, seed=1, log=path)
    return path, report.rows


def test_the_figures_are_the_simulators(log, cli):
    path, simulated = log
    for row, expected in zip(golf.stats(path).rows, simulated, strict=True):
        for name in ("player", "hands", "mean_score", "mean_score_se", "win_share", "win_share_se"):
            assert row[name] == pytest.approx(expected[name])
        moves = [
            move["move"]
            for record in read_log(path)
            for move in record["moves"]
            if record["players"][move["seat"] - 1] == row["player"]
        ]
        assert row["take_rate"] == moves.count("take") / len(moves)
        assert row["keep_rate"] == moves.count("keep") / (
            moves.count("keep") + moves.count("reject")
        )
    header = "player,hands,mean_score,mean_score_se,win_share,"
    assert cli(f"golf stats {path} --format csv").out.startswith(header)


def test_a_score_of_unseen_cards_comes_from_the_log_or_is_left_out(log, tmp_path):
    path, _ = log
    record = read_log(path)[0]
    record["dealt"][0] = ["xx"] * 4
    for move in record["moves"]:
        move |= {"move": "reject", "drawn": "xx"}
    record |= {"players": ["b", "A", 10], "scores": None}
    report = golf.stats(write_log(tmp_path, [record]))
    assert [row["player"] for row in report.rows] == [10, "A", "b"]
    assert [row["mean_score"] is None for row in report.rows] == [False, False, True]
    assert {row["win_share"] for row in report.rows} == {None}
    assert "not known" in str(report.notes)

    record["scores"] = [-9, report.rows[1]["mean_score"], report.rows[0]["mean_score"]]
    last = golf.stats(write_log(tmp_path, [record])).rows[-1]
    assert (last["mean_score"], last["win_share"]) == (-9, 1)


def test_players_that_are_no_list_are_noted(log, tmp_path):
    path, _ = log
    record = read_log(path)[0]
    assert not golf.stats(write_log(tmp_path, [record])).notes
    report = golf.stats(write_log(tmp_path, [record | {"players": {"1": "Ann"}}]))
    assert [row["player"] for row in report.rows] == [1, 2, 3]
    assert '"players" is not a list' in str(report.notes)
