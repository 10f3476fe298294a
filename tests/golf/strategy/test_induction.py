"""The strength of `lookahead`."""

from statistics import mean

import pytest

from cardodds import golf
from helpers import read_log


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
