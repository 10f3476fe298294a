"""Sampled showdowns are unbiased, and independent of each other."""

import pytest

from cardodds import batch, seka
from helpers import near


def exact(hands, **options):
    rows = seka.equity(hands, method="exact", fractions=True, **options).rows
    return [(row["win"], row["tie"], row["equity"]) for row in rows]


@pytest.mark.parametrize(
    "hands", [["trips"] * 6, ["22", *["trips"] * 5], ["trips,32:5", "30+", "22", "trips"]]
)
def test_sampling_is_unbiased_where_few_deals_fit(hands):
    rows = seka.equity(hands, method="sample", samples="200k", seed=3).rows
    assert all(near(row, "equity", chances[2]) for row, chances in zip(rows, exact(hands)))


def test_a_sampled_table_is_not_changed_by_the_one_before_it(tmp_path):
    """The larger deck's cards must not stay in the rows where the next table has known ones."""
    plan, hands = tmp_path / "plan.toml", [["random"] * 3, ["random", "AhKhxx"]]
    sweep = f'[sweep]\nhands = {hands}\nlowest = ["2", "T"]'
    plan.write_text(f'command = "seka equity"\nmethod = "sample"\nsamples = 5000\n{sweep}')
    swept = batch(plan, seed=1, threads=1).rows[-2:]
    alone = seka.equity(
        hands[1], method="sample", samples=5000, seed=1, rules=seka.Rules(lowest="T")
    ).rows
    assert [row["equity"] for row in swept] == [row["equity"] for row in alone] == [0.2279, 0.7721]
