"""Which amounts `advise` and `review` weigh, and against whom."""

import pytest

from cardodds import seka


def bets(report):
    return sorted(row["target"] for row in report.rows if row["move"] == "bet")


def test_the_amounts_between_the_least_and_the_most_are_weighed(cli):
    report = seka.advise("AhKh7d", against="odds", rules=seka.Rules(ante=1, max_bet=None))
    assert report.rows[0]["value"] == pytest.approx(10.3, abs=0.05)
    assert len(bets(report)) > 8 and bets(report)[-1] == 1_000_000
    table = cli("seka advise AhKh7d --against odds --ante 1 --max-bet none").out
    shown = [line.split()[1] for line in table.splitlines() if line.startswith("bet ")]
    assert shown == [str(report.rows[0]["target"]), "1", "1000000"]


@pytest.mark.parametrize(
    ("table", "amounts"),
    [
        ({"players": 5}, [10, 13, 18, 26, 36, 51, 71, 100]),
        ({"players": 5, "stack": 100}, [10, 26, 51, 90]),
        ({"players": 2}, [10, 12, 13, 18, 25, 26, 36, 50, 51, 71, 100]),
        ({"players": 2, "against": "equilibrium:sizes=min+30+max,exploitability=9"}, [10, 30, 100]),
    ],
)
def test_only_the_sizes_of_a_solved_opponent_are_weighed(table, amounts, hasty_expert):
    rules = seka.Rules(rounds=1, blinds=False)
    assert bets(seka.advise("31", rules=rules, samples=250, seed=1, **table)) == amounts


def test_of_many_solved_sizes_only_those_of_the_bet_abstraction_are_weighed():
    sizes = "min+11+12+15+18+21+25+30+36+42+50+60+84+max"
    options = {"against": f"equilibrium:sizes={sizes},exploitability=9"}
    options["rules"] = seka.Rules(rounds=1, blinds=False)
    assert bets(seka.advise("31", **options)) == [10, 12, 18, 25, 36, 50, 100]
    assert "not solved" not in str(seka.advise("31", sizes="min,42", **options).notes)


@pytest.mark.parametrize(
    ("ante", "amounts"),
    [
        (5, [5, 6, 7, 9, 12, 13, 18, 25, 26, 36, 50]),
        (20, [20, 24, 26, 36, 50, 52, 72, 100, 102, 142, 200]),
    ],
)
def test_at_other_stakes_the_sizes_of_the_scaled_solution_are_weighed(ante, amounts):
    report = seka.advise("31", rules=seka.Rules.load("russian", ante=ante, max_bet=10 * ante))
    assert bets(report) == amounts
    assert not report.meta["re_solved"]


def test_of_many_scaled_sizes_those_near_the_bet_abstraction_are_weighed():
    """At these stakes the abstraction has 25, 26, 36, 50, 51, 71, 100, 101 and 142."""
    sizes = "min+24+30+36+42+50+52+60+72+84+100+102+142+max"
    options = {"against": f"equilibrium:sizes={sizes},exploitability=99"}
    options["rules"] = seka.Rules(ante=20, max_bet=200, rounds=1, blinds=False)
    assert bets(seka.advise("31", **options)) == [20, 24, 36, 50, 52, 72, 100, 102, 142, 200]


def test_a_listed_amount_that_the_opponent_would_misread_is_named():
    options = {"against": "equilibrium", "rules": seka.Rules(max_bet=40, rounds=1)}
    assert "not solved for bets of 20" in str(seka.advise("31", sizes="min,20", **options).notes)
    assert "not solved" not in str(seka.advise("31", sizes="min,max", **options).notes)


@pytest.mark.slow
def test_the_default_opponent_knows_the_stacks_heads_up_too():
    """An opponent that plays as if the stacks were deep folds too often to an all-in bet."""
    report = seka.advise("19", rules="russian", stack="60,500")
    values = {row["target"]: row["value"] for row in report.rows}
    assert report.meta["options"]["against"] == "expert"
    assert report.rows[0]["target"] < 20 and values[50] < values[10] - 5 and 8 < values[10] < 11


@pytest.mark.slow
def test_solved_play_is_seldom_blamed(tmp_path):
    table = {"stack": 100}
    seka.solve(save=tmp_path / "s.json", **table)
    for strategy, worst in [("expert", {"mistake", "blunder"}), (tmp_path / "s.json", {"blunder"})]:
        log = tmp_path / "hands.jsonl"
        seka.simulate(strategy, hands=150, seed=1, log=log, **table)
        verdicts = [row["verdict"] for row in seka.review(log, seat=2, seed=1).rows]
        assert sum(verdict in worst for verdict in verdicts) <= 0.02 * len(verdicts)
