"""The strength and judgement of `winner`."""

import pytest

from cardodds import golf


@pytest.mark.slow
@pytest.mark.parametrize(("players", "least"), [(2, 0.53), (4, 0.28), (6, 0.205)])
def test_winner_wins_hands(players, least):
    row = golf.simulate(
        ["winner", "lookahead"], players=players, hands="100k", rotate=True, seed=15
    ).rows[0]
    assert row["win_share"] - 2 * row["win_share_se"] > least


@pytest.mark.slow
def test_winner_wins_more_matches_than_expert():
    def shares(players, matches):
        rows = golf.compare(
            ["winner", "expert"], field="lookahead", players=players, matches=matches, seed=16
        ).rows
        return [row["win_share"] for row in rows]

    (two, expert_two), (four, expert_four) = shares(2, 10_000), shares(4, 3_000)
    assert two > max(0.57, expert_two) and four > expert_four + 0.005


@pytest.mark.parametrize(
    "settings",
    [
        {"peek": 0},
        {"jokers": 1, "values": {"joker": -10}},
        {"peek": 4, "forget": 0.3},
        {"values": {"K": -20, "J": 20, "2": -7}, "triples": "pair", "decks": 3},
        {"values": dict.fromkeys("A23456789TJQ", 1)},
    ],
)
def test_winner_follows_house_rules(settings):
    row = golf.simulate(
        ["winner", "lookahead"], hands="40k", rotate=True, rules=golf.Rules(**settings), seed=17
    ).rows[0]
    assert row["win_share"] - 3 * row["win_share_se"] > 0.5


@pytest.mark.parametrize(
    ("totals", "move"),
    [(None, "draw"), ([40, 49], ("take", 1)), ([49, 49], "draw"), ([0, 0], ("take", 1))],
)
def test_winner_gambles_only_when_it_must(totals, move):
    """Seat 1 ended on 2. Seat 2 can take a sure 3, or draw for a worse mean and a chance to win."""
    state = golf.State.of(["AA2K", "477K"], "3", totals=totals and totals[::-1])
    for slot in (1, 4, 2, 3, 3, 2, 4):
        state = state.after(("flip", slot))
    assert golf.policy("winner", state) == {move: 1}


def test_winner_notices_that_a_high_card_was_chosen():
    """A player who kept a 9 has a pair and needs no third. One who turned up a 9 wants another."""

    def on_drawing_a_nine(opening):
        state = golf.State.of(["TK92", "A245"], "J", totals=[0, 0]).after(opening)
        return golf.policy("winner", state.after(("draw", "9")))

    assert on_drawing_a_nine({"move": "keep", "drawn": "9", "slot": 4}) == {("reject", 3): 1}
    assert on_drawing_a_nine(("flip", 3)) == {("keep", 3): 1}
