"""The strength of `expert`."""

import pytest

from cardodds import golf


def test_expert_beats_lookahead_heads_up():
    (hands,) = golf.compare(["expert", "lookahead"], deals="100k", seed=11).rows
    (matches,) = golf.compare(["expert", "lookahead"], matches="20k", seed=12).rows
    assert hands["edge"] - 3 * hands["edge_se"] > 0.35
    assert matches["win_share"] - 3 * matches["win_share_se"] > 0.53


@pytest.mark.slow
@pytest.mark.parametrize("players", [3, 4, 7, 8, 28])
def test_expert_is_no_worse_at_larger_tables(players):
    (row,) = golf.compare(
        "expert", field="lookahead", players=players, deals=240_000 // players, seed=13
    ).rows
    assert row["edge"] > -row["edge_se"]


@pytest.mark.parametrize(
    "settings",
    [
        {"peek": 0},
        {"peek": 4, "forget": 0.3},
        {"values": {"K": -3}, "triples": "pair", "decks": 3},
        {"jokers": 2},
    ],
)
def test_expert_wins_under_house_rules(settings):
    (row,) = golf.compare(
        ["expert", "lookahead"], deals="40k", rules=golf.Rules(**settings), seed=14
    ).rows
    assert row["edge"] > 3 * row["edge_se"]
