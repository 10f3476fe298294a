"""`odds` gives a cumulative probability only where its rows are ranked."""

import pytest

from cardodds import seka


@pytest.mark.parametrize("players", [None, 2])
def test_kinds_have_no_cumulative_probability(players):
    rows = seka.odds(by="kind", players=players).rows
    assert [row["cumulative"] for row in rows] == [None] * 5
    assert sum(row["probability"] for row in rows) == pytest.approx(1)


@pytest.mark.parametrize("game", ["seka", "golf"])
def test_the_table_of_kinds_leaves_the_column_out(cli, game):
    assert "cumulative" in cli(f"{game} odds").out
    assert "cumulative" not in cli(f"{game} odds --by kind").out


def test_a_pair_is_in_the_top_eighth_of_the_holdings():
    (pair,) = (row for row in seka.odds().rows if row["kind"] == "pair")
    assert pair["cumulative"] == pytest.approx(0.1224, abs=5e-5)
