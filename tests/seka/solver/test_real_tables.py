"""`solve` and `exploit` against the simulator: stacks, shows, replays and named opponents."""

import re
from pathlib import Path

import numpy as np
import pytest

from cardodds import InputError, Interrupted, batch, seka
from cardodds.seka.solver import exploitative, subgames
from cardodds.seka.solver.best_response import exploitability
from cardodds.seka.strategy.bet_sizes import every_size
from helpers import SEKA_READER, near, read_log, twin_rules
from twins import seka as twin

SMALL = {"max_bet": 40, "rounds": 2}
FRIENDS = ["caller", "aggressive:bluff=0.6"]
SIZES = "min,max"  # a solution is held to its figures only at its own sizes
pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def brief(monkeypatch):
    for module in (exploitative, exploitability):
        monkeypatch.setattr(module, "DEFAULT_SAMPLES", 40_000)
    monkeypatch.setattr("cardodds.seka.solver.solutions.DEFAULT_VISITS", 600_000)


def mean(rows, name):
    return np.mean([row[name] for row in rows])


@pytest.mark.parametrize(
    ("preset", "stack"),
    [
        ("classic", "45,200,70"),
        ("svara", None),
        ("seka36", 60),
        ("bulgarian", "200,35"),
        ("russian", "90,200"),
    ],
)
def test_a_solved_table_wins_what_it_says_and_is_hard_to_exploit(preset, stack, tmp_path):
    path, log, rules = (
        tmp_path / "solved.json",
        tmp_path / "log.jsonl",
        seka.Rules.load(preset, **SMALL),
    )
    table = {"players": 3, "stack": stack, "rules": rules, "threads": 1}
    seats = seka.solve(sizes=SIZES, by="seat", save=path, **table).rows
    assert list(seats[0])[:5] == ["seat", "value", "value_se", "gain", "gain_se"]
    for seat, played in zip(
        seats, seka.simulate(path, hands="100k", seed=1, **table).rows, strict=True
    ):
        assert near(played, "mean_net", seat["value"], slack=4 * seat["value_se"])
    solved, simple = (
        mean(seka.exploit(each, sizes=SIZES, **table).rows, "loss") for each in (path, "odds")
    )
    assert solved == pytest.approx(mean(seats, "value") + mean(seats, "gain")) and solved < min(
        simple / 3, 1
    )
    seka.simulate([path, "random", path], hands=300, rotate=True, seed=1, log=log, **table)
    assert len([twin.replay(record, twin_rules(rules)) for record in read_log(log)]) == 300


@pytest.mark.parametrize("stack", ["35,200", "200,25", "12,30"])
def test_heads_up_stacks_are_exact(stack, tmp_path):
    path, table = tmp_path / "solved.json", {"stack": stack, "rules": seka.Rules(**SMALL)}
    seats = seka.solve(sizes=SIZES, by="seat", save=path, **table).rows
    played, losses = (
        seka.simulate(path, method="exact", **table).rows,
        seka.exploit(path, sizes=SIZES, **table).rows,
    )
    assert [row["mean_net"] for row in played] == pytest.approx(
        [row["value"] for row in seats], abs=1e-9
    )
    assert (
        mean(losses, "loss") == pytest.approx(mean(seats, "gain"), abs=1e-9)
        and mean(seats, "gain") <= 0.01
    )
    assert (
        mean(seka.exploit("equilibrium", sizes=SIZES, **table).rows, "loss")
        >= mean(losses, "loss") - 0.01
    )


@pytest.mark.parametrize(("preset", "stack"), [("svara", None), ("russian", "70,200")])
def test_heads_up_replays_are_solved(preset, stack, tmp_path):
    path, table = (
        tmp_path / "solved.json",
        {"stack": stack, "rules": seka.Rules.load(preset, max_bet=40, rounds=1)},
    )
    (row,) = seka.solve(sizes=SIZES, save=path, **table).rows
    assert near(
        seka.simulate(path, hands="1M", seed=1, threads=1, **table).rows[0],
        "mean_net",
        row["value"],
        slack=0.02,
    )
    assert (
        mean(seka.exploit(path, sizes=SIZES, **table).rows, "loss")
        < 0.03
        < mean(seka.exploit("odds", sizes=SIZES, **table).rows, "loss")
    )


def test_any_size_is_a_ladder_in_every_command(hasty_expert):
    rules = seka.Rules(max_bet=40, rounds=1, blinds=False)
    ladder = ",".join(every_size(rules))
    assert (
        ladder.startswith("min,")
        and ladder.endswith(",max")
        and {"20", "21"} <= set(ladder.split(","))
    )
    reports = [
        seka.solve(sizes="any", rules=rules),
        seka.solve(sizes="any", players=3, iterations=5, by="hand", rules=rules, threads=1),
        exploited := seka.exploit("equilibrium", sizes="any", rules=rules),
        seka.exploit("odds", sizes="any", players=3, samples=2000, rules=rules, threads=1),
        advice := seka.advise("AhKh7d", sizes="any", rules=rules),
        seka.review("AhKh7d", seat=1, history="bet=33 fold", sizes="any", rules=rules),
    ]
    assert {report.meta["options"]["sizes"] for report in reports} == {"any"}
    assert {",".join(report.meta["sizes"]) for report in reports[:2]} == {ladder}
    assert {20, 21} <= {row["target"] for row in advice.rows}
    assert mean(exploited.rows, "loss") > 1 and "best response bets the minimum, 11," in str(
        exploited.notes
    )


@pytest.mark.parametrize(("preset", "stack"), [("classic", None), ("russian", "200,90,120")])
def test_the_best_play_against_friends_wins_what_it_says(preset, stack, tmp_path):
    path, table = (
        tmp_path / "mine.json",
        {"stack": stack, "rules": seka.Rules.load(preset, **SMALL), "threads": 1},
    )
    bold, wary = (
        seka.solve(against=FRIENDS, trust=trust, save=file, **table).rows[0]
        for trust, file in [(1, path), (0.3, None)]
    )
    assert bold["value"] > wary["value"] and bold["exploitability"] > wary["exploitability"]
    mine, simple = (
        seka.simulate([each, *FRIENDS], rotate=True, hands="150k", seed=1, **table).rows[0]
        for each in (path, "odds")
    )
    assert (
        near(mine, "mean_net", bold["value"], slack=4 * bold["value_se"])
        and bold["value"] > simple["mean_net"] + 2
    )
    mine, simple = (
        seka.simulate(
            [each, *FRIENDS], sessions=500, length=20, seed=1, **table | {"stack": stack or 300}
        ).rows[0]
        for each in (path, "odds")
    )
    assert mine["mean_net"] > simple["mean_net"]


def test_full_trust_heads_up_comes_to_the_exact_best_response():
    rules = seka.Rules(**SMALL)
    best = seka.exploit("aggressive", rules=rules).rows[::-1]
    for seat, exact in zip(
        seka.solve(against="aggressive", trust=1, by="seat", rules=rules).rows, best, strict=True
    ):
        assert near(seat, "value", exact["loss"], slack=0.2)


def test_an_opponent_that_reads_the_table_is_refused():
    with pytest.raises(InputError, match="reads the table"):
        seka.solve(against=SEKA_READER)


@pytest.mark.parametrize(
    "words", ["", "--players 3 --by hand", "--against caller --against odds --stack 90"]
)
def test_the_chart_is_one_page_with_each_seats_moves(cli, words):
    command = (
        f"seka solve --max-bet 40 --rounds 1 --no-blinds --iterations 20 --threads 1 {words} --plot"
    )
    assert cli(command, "chart.svg").code == 0
    texts = re.findall(r">([^<>]+)</text>", Path("chart.svg").read_text(encoding="utf-8"))
    assert {"fold", "call", "21", "trips"} <= set(texts)
    assert any(text.startswith("Round 1, no bet") for text in texts)
    assert re.search(r"the sheet (costs|gains|wins|loses) [\d.]+ ± ", " ".join(texts))
    assert ("against caller, odds from your left" in " ".join(texts)) == ("against" in words)
    if not words:
        assert (
            cli(command, "chart.pdf").code == 0 and b"/Count 1 " in Path("chart.pdf").read_bytes()
        )


def test_a_batch_keeps_the_solves_that_it_has_finished(tmp_path, monkeypatch):
    def stop(share):
        if solves[1:]:
            raise KeyboardInterrupt

    plan, run, solves = tmp_path / "plan.toml", subgames.SubgameSolver.run, []
    plan.write_text(
        'command = "seka solve"\nplayers = 3\nrounds = 1\niterations = 5\n'
        "[sweep]\nmax_bet = [20, 25]"
    )
    straight = batch(plan, seed=1, threads=1)
    monkeypatch.setattr(
        subgames.SubgameSolver,
        "run",
        lambda job, *more: solves.append(job.rules.max_bet) or run(job, *more),
    )
    with pytest.raises(Interrupted):
        batch(plan, seed=1, threads=1, checkpoint=tmp_path / "run.json", progress=stop)
    for _ in range(2):
        resumed = batch(plan, seed=1, threads=1, checkpoint=tmp_path / "run.json")
        assert (resumed.rows, resumed.notes, solves) == (
            straight.rows,
            straight.notes,
            [20, 25, 25],
        )
