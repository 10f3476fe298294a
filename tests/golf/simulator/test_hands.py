"""The Golf kernel against the twin and against known values."""

from collections import Counter
from itertools import groupby
from statistics import mean

import numpy as np
import pytest

from cardodds import InputError, golf
from cardodds.golf.simulator.matches import play_matches
from cardodds.golf.simulator.simulator import Simulator
from cardodds.golf.strategy.registry import checked_table
from helpers import GOLF_EXAMPLE, csv_rows, near, read_log, set_up, twin_rules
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
        buried = [
            record["top"],
            *drawn[:2],
        ]  # the stock held three cards, and the third is now on top
        if len(set(buried)) == 3:
            firsts[buried.index(drawn[3])] += 1
    assert twin.replay(record, {"decks": 1}).reshuffles == 15
    assert all(abs(count / firsts.total() - 1 / 3) < 0.025 for count in firsts.values())


def test_the_kernel_plays_a_function_move_for_move(tmp_path):
    """The function is asked again about what the twin says that each player knew."""
    from runpy import run_path

    strategy, rules = run_path(GOLF_EXAMPLE)["strategy"], golf.Rules(peek=3)
    golf.simulate(strategy, players=3, hands=300, rules=rules, log=tmp_path / "log.jsonl", seed=5)
    order = "A23456789TJQK".index
    for record in read_log(tmp_path / "log.jsonl"):
        for turn in twin.replay(record, twin_rules(rules)).turns:
            own = (
                tuple(sorted(turn.up, key=order)),
                tuple(sorted(turn.known.values(), key=order)),
                len(turn.unknown),
            )
            answer = strategy(golf.View(*own, turn.top, False, rules.values, 3, rules))
            if answer == "draw":
                answer = strategy(golf.View(*own, turn.move["drawn"], True, rules.values, 3, rules))
            assert answer == (turn.move["move"], turn.known.get(turn.move["slot"], "unknown"))


def test_cards_are_forgotten_at_the_stated_rate(tmp_path):
    def tell_how_many_are_known(view):
        if view.turn > 1 or len(view.known) == 2:
            return ("reject" if view.drawn else "flip", view.targets[0])
        return ("keep" if view.drawn else "take", "unknown") if view.known or view.drawn else "draw"

    golf.simulate(
        tell_how_many_are_known,
        hands=8000,
        rules=golf.Rules(forget=0.3),
        log=tmp_path / "log.jsonl",
        seed=2,
    )
    moves = Counter(record["moves"][1]["move"] for record in read_log(tmp_path / "log.jsonl"))
    assert [moves[move] / 8000 for move in ("flip", "take", "keep")] == pytest.approx(
        [0.49, 0.42, 0.09], abs=0.02
    )


@pytest.mark.parametrize("settings", [{}, {"target": 12}, {"holes": 3, "target": 1}])
def test_matches_follow_the_twin(tmp_path, settings):
    rules, log = golf.Rules(**settings), tmp_path / "log.jsonl"
    rows = golf.simulate(
        ["lookahead", "threshold", "flip"], matches=150, rules=rules, log=log, seed=4
    ).rows
    matches = [list(hands) for _, hands in groupby(read_log(log), lambda record: record["match"])]
    results = [twin.match(hands, twin_rules(rules)) for hands in matches]
    for player, row in enumerate(rows):
        assert row["mean_total"] == pytest.approx(mean(totals[player] for totals, _ in results))
        assert row["win_share"] == pytest.approx(
            float(mean(shares[player] for _, shares in results))
        )
        assert row["mean_hands"] == pytest.approx(mean(map(len, matches)))
    told = golf.deal(["lookahead", "threshold", "flip"], match=9, hand=1, rules=rules, seed=4)
    assert told.meta["record"] == matches[8][0]


def test_late_matches_do_not_overflow_32_bits():
    table, late = set_up(Simulator, checked_table(["random"] * 2, golf.Rules(), 2), 1), 2**22 + 5
    narrow, wide = (
        play_matches(table, np.array([late], kind), np.arange(2)).totals.tolist()
        for kind in ("i4", "i8")
    )
    assert narrow == wide
    record = golf.deal("random", match=late + 1, seed=1).meta["record"]
    assert record["dealt"] == golf.State.deal(1, late * 1024 + 1).record["dealt"]


def test_an_endless_match_is_cut_off_and_reported():
    report = golf.simulate(
        "flip", matches=5, rules=golf.Rules(values=dict.fromkeys("A23456789TJQK", 0)), seed=1
    )
    assert (
        report.rows[0]["mean_hands"],
        report.rows[0]["unfinished"],
        report.rows[0]["win_share"],
    ) == (1000, 5, 0.5)
    assert "5 matches" in report.notes[0]
    assert (
        "10 matches"
        in golf.compare(["chart"] * 2, matches=5, rules=golf.Rules(target=10_000)).notes[0]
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


def test_flip_averages_the_dealt_score():
    assert all(
        near(row, "mean_score", 207_552 / 10_829)
        for row in golf.simulate("flip", hands="2M", seed=1).rows
    )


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


def test_threshold_is_the_yardsticks_rule_of_thumb():
    assert mean(
        row["mean_score"] for row in golf.simulate("threshold", hands="3M", seed=1).rows
    ) == pytest.approx(7.54, abs=0.015)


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


def test_too_few_cards_for_the_table():
    with pytest.raises(InputError, match="--decks 2"):
        golf.simulate(players=13, rules=golf.Rules(decks=1))
