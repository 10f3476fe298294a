"""`winner`, and how rollouts guess at hidden cards."""

import numpy as np
import pytest

from cardodds import golf
from cardodds.engine.lanes import LANES
from cardodds.golf.rules.positions import multiset_index
from cardodds.golf.simulator.hands import DEALING, Stretch
from cardodds.golf.simulator.rollouts import Rollouts
from cardodds.golf.simulator.simulator import Simulator
from cardodds.golf.strategy import winner_tables
from cardodds.golf.strategy.move_values import KnownPosition
from cardodds.golf.strategy.registry import checked_table
from helpers import set_up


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


def test_winners_odds_of_each_score_are_those_of_real_hands():
    odds = winner_tables.build(golf.Rules(), 2).distributions
    rows = golf.simulate(hands="400k", by="score", rotate=True, seed=1).rows
    played = {row["score"]: row["probability"] for row in rows if row["player"] == 1}
    assert odds.others[0, 0, 2] == pytest.approx(
        [played.get(score, 0) for score in odds.scores], abs=0.015
    )
    assert odds.scores[odds.level[multiset_index(np.array([0, 0, 1, 12]))]] == 2


@pytest.mark.parametrize(
    ("totals", "move"),
    [(None, "draw"), ([40, 49], ("take", 1)), ([49, 49], "draw"), ([0, 0], ("take", 1))],
)
def test_winner_gambles_only_when_it_must(totals, move):
    """Seat 2 can take a sure 3 against a finished 2, or draw for a worse mean and a chance to be lower."""
    state = golf.State.of(["AA2K", "477K"], "3", totals=totals and totals[::-1])
    for slot in (1, 4, 2, 3, 3, 2, 4):
        state = state.after(("flip", slot))
    assert golf.policy("winner", state) == {move: 1}


def test_winner_notices_that_a_high_card_was_chosen():
    """A player who keeps a 9 has another, so a third is no gift. One who merely turned up a 9 would welcome it."""

    def on_drawing_a_nine(opening):
        state = golf.State.of(["TK92", "A245"], "J", totals=[0, 0]).after(opening)
        return golf.policy("winner", state.after(("draw", "9")))

    assert on_drawing_a_nine({"move": "keep", "drawn": "9", "slot": 4}) == {("reject", 3): 1}
    assert on_drawing_a_nine(("flip", 3)) == {("keep", 3): 1}


@pytest.mark.parametrize("against", ["lookahead", "random"])
def test_an_opponents_hidden_cards_are_guessed_as_often_as_they_are_held(against):
    """After two turns each, with an ace and a king showing: what is face down?"""
    table = set_up(Simulator, checked_table(["winner", "lookahead", against], golf.Rules(), 2), 1)
    blocks, held = table.blocks(LANES * 16), []
    for first in range(0, 600_000, LANES * 16):
        numbers = np.arange(first, first + LANES * 16)
        table._advance(
            np.array([2, 2]),
            Stretch(numbers, blocks, DEALING, 4),
            table.play(numbers[:1], np.array([1, 1])),
        )
        hands = blocks["hand"][:, 1].transpose(0, 2, 1).reshape(-1, 4) // 4
        held.append(hands[(hands[:, :2] == [0, 12]).all(axis=1), 2:])
    position = KnownPosition(golf.Rules(), 2, [5, 6], [13, 13], 7, None, [], [[0, 12]])
    guessed = Rollouts(table, position, [], None)._scene.guesses[1, :-1, :2]
    real, ours = (
        np.bincount(cards.ravel(), minlength=14) / cards.size
        for cards in (np.vstack(held), guessed)
    )
    assert ours == pytest.approx(real, abs=0.025) and real[:13].max() > 0.03
