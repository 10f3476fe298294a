"""The manual's player, given an export, has our odds at every turn."""

import random
import runpy

import numpy as np
import pytest

from cardodds import InputError, seka
from cardodds.seka.commands.registry import REGISTRY
from cardodds.seka.rules.moves import NAMES, SIZED
from cardodds.seka.rules.scoring import ranking_of
from cardodds.seka.strategy.odds import move_odds
from helpers import ROOT, SEKA_EXAMPLE, SEKA_READER

PLAYER = ROOT / "docs" / "examples" / "seka_player.py"
Player = runpy.run_path(str(PLAYER))["Player"]
SMALL = {"max_bet": 40, "rounds": 2}


def turn_of(state):
    """What a game server would know."""
    view, position = state.view(), state._position
    hand, steps = position.hand, [step for step in position.steps if step.replay == position.hand.replay]
    return {
        "legal": {move: (span[0], span[-1]) if (span := state.amounts(move)) else None for move in state.legal},
        "cards": view.cards if view.holding else None,
        "seat": view.seat,
        "players": view.players,
        "replay": hand.replay > 0,
        "history": [(NAMES[s.move], s.bet) for s in steps if NAMES[s.move] not in ("look", "join", "decline")],
        "round": hand.round,
        "in": len(view.seats_in),
        "all_in": any(hand.chips[seat - 1] == 0 for seat in view.seats_in),
        "open": view.open_stands,
        "bet": view.bet,
        "pot": view.pot,
        "to_call": view.to_call,
        "tied": hand.winners.bit_count(),
        "joined": len(view.seats_in) - hand.winners.bit_count(),
    }


def assert_plays_as_ours(path, spec, rules, players):
    """Half the moves are its own, so that it gets deep into its tree, and the others are any at all."""
    player, ours = Player(path), REGISTRY.resolve(spec, rules, players).build(lambda share: None)
    dice, deck, turns = random.Random(1), ranking_of(rules).deck, 0
    random.seed(1)
    for number in range(1, 121):
        size, stacks = dice.choice([players, players, max(players - 1, 2)]), dice.choice([None, None, "35,90"])
        state = seka.State.deal(5, number, players=size, stacks=stacks, rules=rules)
        while not state.is_over:
            turn, turns = turn_of(state), turns + 1
            hand = np.array([deck.number_of(deck.read_hand(turn["cards"])) if turn["cards"] else 0])
            expected = {
                (NAMES[move], amount if move in SIZED else None): chance[0]
                for (move, amount), chance in move_odds(ours, state._position, hand).items()
            }
            assert player.odds(turn) == pytest.approx(expected, abs=1e-8), turn
            move, amount = player.choose(turn)
            if dice.random() < 0.5:
                move = dice.choice([each for each in state.legal if each != "fold"])
                amount = dice.choice(state.amounts(move) or [None])
            state = state.after(move if amount is None else (move, amount))
    assert turns > 400


@pytest.mark.parametrize(
    ("spec", "players", "rules"),
    [
        ("odds", 6, seka.Rules.load("svara")),
        ("random", 3, seka.Rules.load("russian", call="difference", max_bet=50)),
        ("aggressive", 4, seka.Rules.load("bulgarian", max_bet=None)),
        (SEKA_EXAMPLE, 2, seka.Rules()),
        ("equilibrium:sizes=min+25+max", 2, seka.Rules(**SMALL, ties="replay")),
    ],
)
def test_the_example_player_agrees_with_ours(tmp_path, spec, players, rules):
    seka.export(spec, output=tmp_path / "out.json", players=players, rules=rules)
    assert_plays_as_ours(tmp_path / "out.json", spec, rules, players)


@pytest.mark.slow
def test_a_full_tables_solution(tmp_path):
    rules, saved = seka.Rules(**SMALL, ties="replay"), str(tmp_path / "solved.json")
    seka.solve(players=3, iterations=10, save=saved, rules=rules, threads=1)
    seka.export(saved, output=tmp_path / "out.json", players=3, rules=rules)
    assert_plays_as_ours(tmp_path / "out.json", saved, rules, 3)


def test_a_released_export_still_plays():
    rules, path = seka.Rules(lowest="T", joker=None, max_bet=20, rounds=1), ROOT / "tests/released/seka-export-1.json"
    assert_plays_as_ours(path, "aggressive", rules, 2)


def test_code_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"reads the table.* no table to export; the nearest .* is expert"):
        seka.export(SEKA_READER, output=tmp_path / "out.json")
    assert not list(tmp_path.iterdir())


def test_the_example_player_is_short_and_stands_alone():
    lines = PLAYER.read_text().splitlines()
    assert len(lines) < 80 and {line for line in lines if "import" in line} == {"import json", "import random"}
