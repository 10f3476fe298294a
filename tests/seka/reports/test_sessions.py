"""Sessions: their summaries, percentiles, logs and margins of error."""

from itertools import groupby
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import numpy as np
import pytest
from generated import house_rules
from hypothesis import given, settings
from hypothesis import strategies as st

from cardodds import batch, seka
from cardodds.engine.percentiles import Bins
from cardodds.report import Z95
from cardodds.runs.run import Run
from helpers import SEKA_READER, csv_rows, read_log, twin_rules
from twins import seka as twin


def percentile(values, percent):
    return sorted(values)[-(-percent * len(values) // 100) - 1]


def coverage(figure, players, slices, size, **options):
    """Return the share of intervals, from slices of one run, that hold the whole run's mean."""
    jobs = []
    with patch.object(Run, "sample", lambda run, job, *_: jobs.append(job) or ()):
        seka.simulate(players=players, sessions=1, seed=1, threads=1, **options)
    (job,) = jobs
    tallies = [job.run(number * size, size) for number in range(slices)]
    rows = [job.rows(tally, size) for tally in tallies]
    means = np.array([[row[figure] for row in table] for table in rows])
    margins = np.array([[row[f"{figure}_margin"] for row in table] for table in rows])
    return (abs(means - means.mean(axis=0)) <= margins).mean()


@settings(max_examples=25)
@given(
    house_rules(antes=[1, 5, 10]),
    st.lists(
        st.tuples(st.sampled_from(["random", "caller", "odds", SEKA_READER]), st.integers(1, 300)),
        min_size=2,
        max_size=6,
    ),
)
def test_the_twin_replays_each_session_and_reaches_the_summary(tmp_path, rules, players):
    (strategies, chips), log = map(list, zip(*players)), tmp_path / "log.jsonl"
    report = seka.simulate(
        strategies, stack=chips, sessions=21, length=9, rules=rules, seed=1, log=log
    )
    sessions = [
        list(hands) for _, hands in groupby(read_log(log), lambda record: record["session"])
    ]
    played = [twin.session(hands, twin_rules(rules), chips, 9) for hands in sessions]
    (spread,) = report.details.values()
    for player, row in enumerate(report.rows):
        nets = [each.net[player] for each in played]
        expected = {
            "sessions": len(played),
            "mean_net": mean(nets),
            "bust_rate": mean(net == -chips[player] for net in nets),
            "ahead_rate": mean(net > 0 for net in nets),
            "mean_hands": mean(each.hands[player] for each in played),
            **{f"net_p{percent:02}": percentile(nets, percent) for percent in (5, 50, 95)},
        }
        assert {name: row[name] for name in expected} == pytest.approx(expected)
        for point in (point for point in spread if point["player"] == player + 1):
            hands = [
                [each for each in hands[: point["hand"]] if player + 1 in each["players"]]
                for hands in sessions
            ]
            so_far = [
                sum(each["net"][each["players"].index(player + 1)] for each in session)
                for session in hands
            ]
            assert point["p50"] - chips[player] == pytest.approx(percentile(so_far, 50), rel=1 / 64)


@given(
    st.lists(st.integers(-(10**9), 10**10) | st.integers(-5000, 5000), min_size=1),
    st.integers(1, 100),
)
def test_a_percentile_is_exact_when_small_and_close_when_large(values, percent):
    bins, true = Bins(-(10**9), 10**10, 12), percentile(values, percent)
    (found,) = bins.percentiles(bins.counts(np.array([values]))[0], [percent])
    assert found == (true if abs(true) < 4096 else pytest.approx(true, rel=1 / 2048))


def test_a_function_is_told_the_size_of_a_shrinking_table(tmp_path):
    def bets_the_size(view):
        return ("bet", 10 + view.players) if "bet" in view.legal else "stay"

    seka.simulate(
        bets_the_size,
        players=4,
        stack=150,
        sessions=20,
        length=20,
        seed=1,
        log=tmp_path / "log.jsonl",
    )
    bets = {
        (len(each["players"]), each["moves"][0]["paid"])
        for each in read_log(tmp_path / "log.jsonl")
        if min(each["stacks"]) > 30
    }
    assert bets == {(2, 12), (3, 13), (4, 14)}


def test_sessions_resume_stop_at_a_precision_and_sweep(tmp_path):
    options = {"players": 3, "stack": 100, "length": 20, "seed": 1}
    seka.simulate(sessions=700, checkpoint=tmp_path / "run.json", **options)
    whole = seka.simulate(sessions=10_000, threads=3, **options)
    resumed = seka.simulate(precision=50, checkpoint=tmp_path / "run.json", threads=1, **options)
    assert (resumed.rows, resumed.details) == (whole.rows, whole.details)
    text = """
        command = "seka simulate"
        players = 3
        length = 20
        sessions = 10000
        seed = 1
        [sweep]
        stack = [100, 400]
    """
    (tmp_path / "plan.toml").write_text(text)
    rows = batch(tmp_path / "plan.toml").rows
    assert (
        rows[:3] == [{"stack": 100} | row for row in whole.rows]
        and rows[3]["bust_rate"] < rows[0]["bust_rate"]
    )


def test_the_columns_the_csv_log_and_the_chart(cli):
    command = "seka simulate --stack 90 --length 5 --sessions 40"
    rows = cli(f"{command} --format csv --log log.csv --plot chart.svg").rows
    assert ",".join(rows[0]).startswith(
        "player,strategy,sessions,mean_net,mean_net_se,bust_rate,bust_rate_se,"
        "ahead_rate,ahead_rate_se,net_p05,net_p50,net_p95,mean_hands,mean_hands_se,seed"
    )
    logged = csv_rows(Path("log.csv").read_text())
    assert sum(int(line["net"]) for line in logged if line["player"] == "1") / 40 == float(
        rows[0]["mean_net"]
    )
    assert (logged[0]["stack"], logged[-1]["session"]) == ("90", "40")
    assert "player 2" in Path("chart.svg").read_text(encoding="utf-8")


def test_a_full_table_that_falls_back_on_the_default_mentions_expert():
    for options in ({"hands": 9}, {"stack": 50, "sessions": 2}):
        assert "-s expert" in seka.simulate(players=3, **options).notes[0]
        assert "expert" not in str(
            [seka.simulate("odds", players=3, **options).notes, seka.simulate(**options).notes]
        )


def test_the_chance_of_each_net_is_that_of_the_logged_sessions(cli, tmp_path):
    words = "seka simulate -s threshold -s odds --stack 100 --length 10"
    words += " --sessions 200 --seed 1 --by net"
    rows = cli(f"{words} --log log.jsonl --format csv").rows
    nets = [0] * 200
    for hand in read_log(tmp_path / "log.jsonl"):
        nets[hand["session"] - 1] += hand["net"][hand["players"].index(1)]
    found = {
        int(row["net"]): (float(row["probability"]), float(row["cumulative"]))
        for row in rows
        if row["player"] == "1"
    }
    assert list(rows[0])[:5] == ["player", "net", "probability", "probability_se", "cumulative"]
    assert found == {
        net: (nets.count(net) / 200, sum(each <= net for each in nets) / 200) for net in nets
    }
    even = next(line for line in cli(words).out.splitlines() if line.split()[:1] == ["0"])
    assert even.split()[1] == f"{sum(net <= 0 for net in nets) / 200:.1%}"
    assert "needs --sessions" in cli("seka simulate --by net").error


@pytest.mark.slow
def test_the_margin_of_the_mean_net_holds_when_replays_make_huge_pots():
    table = {"strategies": ["odds", "caller"], "rules": "svara", "stack": 100_000}
    assert coverage("mean_net", players=10, slices=100, size=100, **table) >= 0.93


def test_the_margin_of_the_mean_hands_holds_when_few_players_go_bust():
    table = {"strategies": "odds", "stack": 500, "length": 40}
    assert coverage("mean_hands", players=3, slices=100, size=100, **table) >= 0.93


def test_a_precision_applies_to_the_margin_that_is_shown():
    options = {"players": 3, "stack": 100, "length": 10, "seed": 1, "threads": 1}
    rows = seka.simulate(sessions=10_000, **options).rows
    normal_margin = Z95 * max(row["mean_net_se"] for row in rows)
    precision = (normal_margin + max(row["mean_net_margin"] for row in rows)) / 2
    rows = seka.simulate(precision=precision, **options).rows
    assert rows[0]["sessions"] > 10_000
    assert max(row["mean_net_margin"] for row in rows) <= precision
