"""The Golf kernel against the twin and against known values."""

from collections import Counter

import pytest

from cardodds import InputError, golf
from helpers import csv_rows, read_log, twin_rules
from twins import golf as twin


@pytest.mark.parametrize(
    ("players", "settings"),
    [
        (2, {}),
        (3, {"peek": 0}),
        (4, {"peek": 4, "forget": 0.4}),
        (12, {"decks": 1, "triples": "pair"}),
        (5, {"decks": 8, "values": {"K": -5, "2": -2}}),
        (28, {}),
        (2, {"jokers": 1}),
        (13, {"jokers": 2, "decks": 1, "peek": 4, "forget": 0.4}),
        (9, {"jokers": 4, "triples": "pair", "values": {"joker": -5}}),
        (5, {"jokers": 3, "decks": 8}),
    ],
)
def test_the_twin_replays_the_log_and_reaches_the_summary(tmp_path, players, settings):
    rules, log = golf.Rules(**settings), tmp_path / "hands.jsonl"
    report = golf.simulate(
        ["random", "lookahead"],
        players=players,
        hands=200,
        rules=rules,
        log=log,
        seed=3,
        rotate=True,
    )
    scores, wins = Counter(), Counter()
    for record in read_log(log):
        played = twin.replay(record, twin_rules(rules)).scores
        for player, score in zip(record["players"], played):
            scores[player] += score
            wins[player] += (score == min(played)) / played.count(min(played))
    for row in report.rows:
        assert row["mean_score"] == scores[row["player"]] / 200
        assert row["win_share"] == pytest.approx(wins[row["player"]] / 200)


def always_draw(view):
    return ("reject", view.targets[0]) if view.drawn else "draw"


def test_a_reshuffle_brings_back_each_buried_card_as_often(tmp_path):
    golf.simulate(
        always_draw,
        players=12,
        hands=6000,
        rules=golf.Rules(decks=1),
        log=tmp_path / "log.jsonl",
        seed=1,
    )
    firsts = Counter()
    for record in read_log(tmp_path / "log.jsonl"):
        drawn = [move["drawn"] for move in record["moves"]]
        # The stock held three cards, and the third is now on top of the pile.
        buried = [record["top"], *drawn[:2]]
        if len(set(buried)) == 3:
            firsts[buried.index(drawn[3])] += 1
    assert twin.replay(record, {"decks": 1}).reshuffles == 15
    assert all(abs(count / firsts.total() - 1 / 3) < 0.025 for count in firsts.values())


def test_cards_are_forgotten_at_the_stated_rate(tmp_path):
    def reveal_how_many_are_known(view):
        if view.turn > 1 or len(view.known) == 2:
            return ("reject" if view.drawn else "flip", view.targets[0])
        return ("keep" if view.drawn else "take", "unknown") if view.known or view.drawn else "draw"

    golf.simulate(
        reveal_how_many_are_known,
        hands=8000,
        rules=golf.Rules(forget=0.3),
        log=tmp_path / "log.jsonl",
        seed=2,
    )
    moves = Counter(record["moves"][1]["move"] for record in read_log(tmp_path / "log.jsonl"))
    assert [moves[move] / 8000 for move in ("flip", "take", "keep")] == pytest.approx(
        [0.49, 0.42, 0.09], abs=0.02
    )


def test_scores_by_frequency_and_the_csv_log_agree_with_the_summary(tmp_path):
    summary = golf.simulate(hands=3000, seed=8, log=tmp_path / "log.csv").rows[0]
    scores = {
        row["score"]: row["hands"]
        for row in golf.simulate(hands=3000, seed=8, by="score").rows
        if row["player"] == 1
    }
    logged = [row for row in csv_rows((tmp_path / "log.csv").read_text()) if row["player"] == "1"]
    assert (
        scores
        == Counter(twin.score(row["final"].split(), {}) for row in logged)
        == Counter(int(row["score"]) for row in logged)
    )
    assert summary["mean_score"] == sum(score * hands for score, hands in scores.items()) / 3000


def test_too_few_cards_for_the_table():
    with pytest.raises(InputError, match="--decks 2"):
        golf.simulate(players=13, rules=golf.Rules(decks=1))
