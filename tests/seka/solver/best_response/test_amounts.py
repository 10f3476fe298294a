"""`exploit` finds the amounts that a strategy misreads."""

import pytest

from cardodds import seka
from cardodds.seka.rules.position import Position
from cardodds.seka.solver.best_response.amounts import sizes_against
from cardodds.seka.solver.registry import REGISTRY

RULES = seka.Rules(max_bet=40, rounds=1)
COARSE = "equilibrium:sizes=min+18+max,exploitability=0.05"


def mean_loss(strategy, **options):
    return sum(row["loss"] for row in seka.exploit(strategy, rules=RULES, **options).rows) / 2


def test_the_default_wins_nearly_all_that_every_legal_amount_wins():
    every_amount = mean_loss(COARSE, sizes=["min", *range(11, 40), "max"])
    assert mean_loss(COARSE, sizes="min,18,max") <= 0.05
    assert every_amount > 0.5
    assert mean_loss(COARSE) == pytest.approx(every_amount, rel=0.03)


def test_both_sides_of_each_threshold_are_tried_as_far_as_the_limit_allows():
    """A bet up to 13 is read as 10, and one up to 26 as 18."""
    policy = REGISTRY.resolve(COARSE, RULES, 2).build(lambda share: None)
    start = Position.start(RULES, 2)
    assert {"13", "14", "26", "27"} <= set(sizes_against(policy, start, False, 32))
    few = sizes_against(policy, start, False, 7)
    assert len(few) == 7 and {"min", "14", "26", "max"} <= set(few)
    assert sizes_against(policy, start, False, 4) == ("min", "11", "21", "max")


def test_the_sizes_are_named():
    report = seka.exploit("odds", sizes="min,25", rules=RULES)
    assert "bets the minimum and 25." in str(report.notes)
