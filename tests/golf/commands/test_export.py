"""`export`, and the example player that reads it."""

import random
from runpy import run_path

import pytest

from cardodds import InputError, golf
from helpers import GOLF_EXAMPLE, ROOT

EXAMPLE = ROOT / "docs" / "examples" / "golf_player.py"


def agree(path, strategy, rules, players, hands):
    player, dice = run_path(str(EXAMPLE))["Player"](path), random.Random(1)
    for hand in range(1, hands + 1):
        state = golf.State.deal(1, hand, players=players, rules=rules)
        while not state.is_over:
            view, seat = state.view(), state.seat
            known = {slot: state.cards[seat - 1][slot - 1] for slot in state.remembered(seat)}
            down = {slot: known.get(slot) for slot in state.face_down(seat)}
            ours = {}
            for move, chance in golf.policy(strategy, state).items():
                if (
                    strategy == "random" and move != "draw"
                ):  # it alone tells apart slots that look alike
                    move = (move[0], min(slot for slot in down if down[slot] == down[move[1]]))
                ours[move] = ours.get(move, 0) + chance
            assert player.odds(view.up, down, view.card, view.drawn) == pytest.approx(ours)
            state = state.after(
                player.choose(view.up, down, view.card, view.drawn)
                if hand % 2
                else dice.choice(state.legal)
            )
    return player


@pytest.mark.parametrize(
    ("strategy", "settings", "players"),
    [
        ("lookahead", {}, 2),
        ("chart", {"peek": 3, "forget": 0.3}, 8),
        ("random", {"peek": 1}, 2),
        (GOLF_EXAMPLE, {"peek": 1}, 3),
        ("lookahead", {"jokers": 4, "peek": 1, "values": "joker=-5"}, 2),
    ],
)
def test_the_example_player_agrees_move_for_move(tmp_path, strategy, settings, players, capsys):
    rules, path = golf.Rules(**settings), tmp_path / "table.json"
    golf.export(strategy, output=path, players=players, rules=rules)
    player = agree(path, strategy, rules, players, 120 // players)
    assert golf.Rules.load(**player.rules) == rules
    run_path(str(EXAMPLE))["play_alone"](player)
    assert capsys.readouterr().out.count("Face up") == 4


@pytest.mark.parametrize(("name", "jokers"), [("golf", 0), ("golf-jokers", 2)])
def test_the_released_format_is_still_written(name, jokers):
    path = ROOT / "tests" / "released" / f"{name}-export-1.json"
    agree(path, "threshold", golf.Rules(peek=0, jokers=jokers), 2, 20)


def test_the_example_player_is_short_and_needs_nothing():
    lines = EXAMPLE.read_text().splitlines()
    assert len(lines) < 80 and {line for line in lines if "import " in line} == {
        f"import {x}" for x in ("json", "random", "sys")
    }


@pytest.mark.parametrize("strategy", ["expert", "winner", lambda view: view.seat])
def test_code_is_refused_with_the_nearest_table(tmp_path, strategy):
    (path := tmp_path / "old.json").write_text("old")
    with pytest.raises(InputError, match=r"nearest .* is lookahead"):
        golf.export(strategy, output=path)
    assert path.read_text() == "old"
