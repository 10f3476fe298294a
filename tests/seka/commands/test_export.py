"""The manual's player, given an export, has our odds at every turn."""

import json
import random
import runpy

import numpy as np
import pytest

from cardodds import InputError, seka
from cardodds.seka.rules.moves import MOVE_NAMES, SIZED_MOVES
from cardodds.seka.rules.position import Position
from cardodds.seka.rules.scoring import ranking_of
from cardodds.seka.rules.state import position_of
from cardodds.seka.solver.registry import REGISTRY
from cardodds.seka.solver.trimming import trimmed
from cardodds.seka.strategy.probabilities import move_probabilities
from helpers import ROOT, SEKA_EXAMPLE, SEKA_READER
from twins.seka_strategies import PLAYER, Player, turn_of

ReleasedPlayer = runpy.run_path(str(ROOT / "tests/released/seka-player-1.py"))["Player"]
BLINDS = seka.Rules.load(
    **json.loads((ROOT / "tests/released/solved-2-blinds.json").read_text())["rules"]
)
SMALL = {"max_bet": 40, "rounds": 2}


def as_released(turn, players):
    """The turn that the player of release 1.1 took."""
    return turn | {
        "players": players,
        "replay": turn["carried"] > 0,
        "history": [(move.split()[0], bet) for _, move, bet in turn["history"]],
        "in": len(turn["in"]),
        "joined": len(turn["in"]) - turn["tied"],
    }


def built(spec, rules, players):
    return REGISTRY.resolve(spec, rules, players).build(lambda share: None)


def assert_plays_as_ours(path, ours, rules, players):
    """Half the moves are its own, so that it gets deep into its tree, and the others are any at all.

    The released player agrees too, or else plays legally where the tree has more than it can read.
    """
    player, released, is_new = (
        Player(path),
        ReleasedPlayer(path),
        (ours.tree.nodes["mover"] > 0).any(),
    )
    dice, deck, turns = random.Random(1), ranking_of(rules).deck, 0
    random.seed(1)
    for number in range(1, 241):
        size, stacks = (
            dice.choice([players, players, max(players - 1, 2)]),
            dice.choice([None, None, "35,90", "200,55"]),
        )
        state = seka.State.deal(5, number, players=size, stacks=stacks, rules=rules)
        while not state.is_over:
            cards = state.view().cards if state.view().holding else None
            turn, turns = turn_of(position_of(state), cards), turns + 1
            hand = np.array([deck.number_of(deck.read_hand(turn["cards"])) if turn["cards"] else 0])
            expected = {
                (MOVE_NAMES[move], amount if move in SIZED_MOVES else None): chance[0]
                for (move, amount), chance in move_probabilities(
                    ours, position_of(state), hand
                ).items()
            }
            assert player.odds(turn) == pytest.approx(expected, abs=1e-8), turn
            as_then = released.odds(as_released(turn, size))
            assert is_new or as_then == pytest.approx(expected, abs=1e-8), turn
            for (move, amount), chance in as_then.items():
                assert not chance or (
                    move in state.legal and amount in (state.amounts(move) or [None])
                )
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
        (str(ROOT / "tests/released/solved-2-blinds.json"), 3, BLINDS),
    ],
)
def test_the_example_player_agrees_with_ours(tmp_path, spec, players, rules):
    seka.export(spec, output=tmp_path / "out.json", players=players, rules=rules)
    assert_plays_as_ours(tmp_path / "out.json", built(spec, rules, players), rules, players)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("preset", "options"),
    [
        ("svara", {}),
        ("russian", {"stack": "200,55"}),
        ("classic", {"against": ["odds", "aggressive"]}),
    ],
)
def test_a_full_tables_solution(tmp_path, preset, options):
    rules, saved = seka.Rules.load(preset, **SMALL), str(tmp_path / "solved.json")
    seka.solve(players=3, iterations=10, save=saved, by="hand", rules=rules, threads=1, **options)
    seka.export(saved, output=tmp_path / "out.json", players=3, rules=rules)
    assert_plays_as_ours(tmp_path / "out.json", built(saved, rules, 3), rules, 3)


@pytest.mark.slow
def test_expert_whole_and_trimmed(tmp_path, hasty_expert, monkeypatch):
    monkeypatch.setattr("cardodds.seka.solver.expert.VISITS", 600_000)
    rules, sizes = seka.Rules.load("russian", **SMALL), []
    whole = built("expert", rules, 3)
    hands = np.bincount(whole.bucket[ranking_of(rules).deck.dealt])
    for trim in (None, 1e-4, 1e-2):
        seka.export(
            "expert", output=tmp_path / "out.json", players=3, rules=rules, trim=trim, threads=1
        )
        assert_plays_as_ours(
            tmp_path / "out.json", trimmed(whole, hands, trim) if trim else whole, rules, 3
        )
        sizes.append((tmp_path / "out.json").stat().st_size)
    assert sizes[0] > sizes[1] > sizes[2]

    # Among its like, it plays nearly as before.
    short, changes, dice = trimmed(whole, hands, 1e-4), [], random.Random(1)
    for _ in range(300):
        at, cards = (
            Position.start(rules, 3),
            np.array(dice.choices(np.flatnonzero(ranking_of(rules).deck.dealt), k=3)),
        )
        while not at.is_over:
            odds, kept = (move_probabilities(each, at, cards[[at.seat]]) for each in (whole, short))
            changes.append(
                sum(max(chance[0] - kept.get(move, [0])[0], 0) for move, chance in odds.items())
            )
            at = dice.choice(
                at.successors(*dice.choices(list(odds), [each[0] for each in odds.values()]))
            )
    assert np.mean(changes) < 0.03 and short.tree.size < whole.tree.size


def test_a_released_export_still_plays():
    rules, path = (
        seka.Rules(lowest="T", joker=None, max_bet=20, rounds=1),
        ROOT / "tests/released/seka-export-1.json",
    )
    assert_plays_as_ours(path, built("aggressive", rules, 2), rules, 2)


def test_code_is_refused(tmp_path):
    with pytest.raises(
        InputError, match=r"reads the table.* no table to export; the nearest .* is expert"
    ):
        seka.export(SEKA_READER, output=tmp_path / "out.json")
    assert not list(tmp_path.iterdir())


def test_the_example_player_is_short_and_stands_alone():
    lines = PLAYER.read_text().splitlines()
    assert len(lines) < 110 and {line for line in lines if "import" in line} == {
        "import json",
        "import random",
    }
