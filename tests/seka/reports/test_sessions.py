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
from pyarrow import parquet

from cardodds import batch, seka
from cardodds.engine.percentiles import Bins
from cardodds.errors import InputError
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
    st.sampled_from([0, 0, 1, 3]),
)
def test_the_twin_replays_each_session_and_reaches_the_summary(tmp_path, rules, players, rebuys):
    (strategies, chips), log = map(list, zip(*players)), tmp_path / "log.jsonl"
    report = seka.simulate(
        strategies, stack=chips, sessions=21, length=9, rebuys=rebuys, rules=rules, seed=1, log=log
    )
    sessions = [
        list(hands) for _, hands in groupby(read_log(log), lambda record: record["session"])
    ]
    played = [twin.session(hands, twin_rules(rules), chips, 9, rebuys) for hands in sessions]
    (spread,) = report.details.values()
    for player, row in enumerate(report.rows):
        nets = [each.net[player] for each in played]
        expected = {
            "sessions": len(played),
            "mean_net": mean(nets),
            "bust_rate": mean(each.left[player] for each in played),
            "mean_rebuys": mean(each.rebuys[player] for each in played),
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


def test_the_columns_and_the_csv_log_of_rebuys(cli):
    command = "seka simulate -s caller -s random --stack 40,70 --length 12 --sessions 40 --seed 1"
    rows = cli(f"{command} --rebuys 2 --format csv --log log.csv --plot chart.svg").rows
    assert "mean_hands,mean_hands_se,mean_rebuys,mean_rebuys_se,seed" in ",".join(rows[0])
    logged = csv_rows(Path("log.csv").read_text())
    for row, stack in zip(rows, (40, 70)):
        bought = [int(line["rebuys"]) for line in logged if line["player"] == row["player"]]
        assert set(bought) == {0, stack}
        assert bought.count(stack) / 40 == float(row["mean_rebuys"])
    assert int(rows[0]["net_p05"]) == -120
    assert "less rebuys" in Path("chart.svg").read_text(encoding="utf-8")


def test_a_log_with_rebuys_is_checked_audited_and_reviewed(tmp_path):
    log = tmp_path / "log.jsonl"
    options = {"rules": seka.Rules(max_bet=40, rounds=2), "seed": 1, "threads": 1}
    seka.simulate("caller", stack=20, rebuys=2, sessions=3, length=6, log=log, **options)
    records = read_log(log)
    assert sum(any(record["rebuys"]) for record in records) >= 3
    checked = seka.check(log)
    assert (checked.rows, checked.meta["followed"]) == ([], len(records) - 3)
    assert "suspicious" not in [row["verdict"] for row in seka.audit(log).rows]
    assert seka.review(log, player=1, against="caller", seed=1, threads=1).rows


def test_every_form_of_log_has_the_same_rebuys(tmp_path):
    options = {"players": 3, "stack": "40,90", "rebuys": 2, "sessions": 9, "length": 9, "seed": 1}
    for name in ("log.jsonl", "log.csv", "log.parquet"):
        seka.simulate("caller", log=tmp_path / name, **options)
    expected = [
        chips
        for record in read_log(tmp_path / "log.jsonl")
        for _, chips in sorted(zip(record["players"], record["rebuys"]))
    ]
    assert set(expected) == {0, 40, 90}
    assert [int(row["rebuys"]) for row in csv_rows((tmp_path / "log.csv").read_text())] == expected
    assert parquet.read_table(tmp_path / "log.parquet")["rebuys"].to_pylist() == expected
    assert seka.outcomes("caller", **options)["rebuys"].tolist() == expected


def test_no_rebuys_give_the_same_sessions_logs_and_checkpoints(tmp_path):
    options = {"players": 3, "stack": 60, "length": 9, "sessions": 30, "seed": 1}
    plain = seka.simulate(log=tmp_path / "plain.csv", **options)
    seka.simulate(rebuys=0, log=tmp_path / "zero.csv", **options)
    assert (tmp_path / "plain.csv").read_text() == (tmp_path / "zero.csv").read_text()
    assert "rebuys" not in (tmp_path / "plain.csv").read_text()
    seka.simulate(checkpoint=tmp_path / "run.json", **options | {"sessions": 10})
    resumed = seka.simulate(rebuys=0, checkpoint=tmp_path / "run.json", **options)
    for plain_row, row in zip(plain.rows, resumed.rows, strict=True):
        assert row == plain_row | {
            "mean_rebuys": 0,
            "mean_rebuys_se": 0,
            "mean_rebuys_margin": None,
        }


def test_sessions_with_rebuys_resume_and_sweep(tmp_path):
    options = {"players": 3, "stack": 60, "length": 30, "seed": 1, "threads": 1}
    checkpoint = tmp_path / "run.json"
    seka.simulate(sessions=70, rebuys=2, checkpoint=checkpoint, **options)
    whole = seka.simulate(sessions=500, rebuys=2, **options)
    resumed = seka.simulate(sessions=500, rebuys=2, checkpoint=checkpoint, **options)
    assert (resumed.rows, resumed.details) == (whole.rows, whole.details)
    with pytest.raises(InputError, match="it has rebuys 2, not 1"):
        seka.simulate(sessions=500, rebuys=1, checkpoint=checkpoint, **options)
    text = """
        command = "seka simulate"
        players = 3
        stack = 60
        length = 30
        sessions = 500
        seed = 1
        [sweep]
        rebuys = [0, 2, 29]
    """
    (tmp_path / "plan.toml").write_text(text)
    rows = batch(tmp_path / "plan.toml").rows
    assert rows[3:6] == [{"rebuys": 2} | row for row in whole.rows]
    assert rows[0]["bust_rate"] > rows[3]["bust_rate"] > rows[6]["bust_rate"] == 0


def test_the_nets_of_rebuys_reach_down_to_every_stack_that_was_bought():
    options = {"stack": 30, "rebuys": 2, "length": 40, "sessions": 200, "seed": 1}
    summary = seka.simulate("caller", **options).rows[0]
    rows = [row for row in seka.simulate("caller", by="net", **options).rows if row["player"] == 1]
    assert (rows[0]["net"], rows[-1]["net"]) == (-90, 90)
    assert rows[0]["probability"] == summary["bust_rate"]
    assert sum(row["net"] * row["probability"] for row in rows) == pytest.approx(
        summary["mean_net"]
    )


def test_losing_the_last_hand_with_a_rebuy_left_is_neither_a_rebuy_nor_leaving():
    row = seka.simulate("caller", stack=10, rebuys=1, length=1, sessions=50, seed=1).rows[0]
    assert (row["net_p05"], row["bust_rate"], row["mean_rebuys"]) == (-10, 0, 0)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--rebuys 1", "--stack 500"),
        ("--rebuys -1 --stack 50", "from 0 to 1,000"),
        ("--rebuys 1001 --stack 50", "from 0 to 1,000"),
        ("--rebuys 1 --stack 50 --hands 9", "--rebuys applies to sessions"),
    ],
)
def test_bad_rebuys_are_refused(cli, words, cause):
    assert cause in cli(f"seka simulate {words}").error


def test_the_margin_of_the_mean_rebuys_holds_when_they_are_rare():
    table = {"strategies": "odds", "stack": 400, "length": 30, "rebuys": 3}
    assert coverage("mean_rebuys", players=3, slices=100, size=100, **table) >= 0.93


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
