"""The manual's player, given an export, has our probabilities at every turn."""

import json
import random
import re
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
from release import RELEASED
from small_solves import solve
from twins.seka_strategies import PLAYER, Player, turn_of

ReleasedPlayer = runpy.run_path(str(RELEASED / "seka-player-1.py"))["Player"]
SMALL = {"max_bet": 40, "rounds": 2}
RUSSIAN = seka.Rules.load("russian", max_bet=20, rounds=1)
NEXT_MOVES = {"blind", "fold", "call", "all-in", "bet", "raise", "open"}
NEXT_MOVES |= {"show", "show lost", "show won"}


def as_released(turn):
    """Return the turn as the player of release 1.1 took it."""
    return turn | {
        "replay": turn["carried"] > 0,
        "history": [(move.split()[0], bet) for _, move, bet in turn["history"]],
        "in": len(turn["in"]),
        "joined": len(turn["in"]) - turn["tied"],
    }


def built(spec, rules, players):
    return REGISTRY.resolve(spec, rules, players).build(lambda share: None)


def expected_odds(ours, state, turn):
    deck = ranking_of(state.rules).deck
    hand = deck.number_of(deck.read_hand(turn["cards"])) if turn["cards"] else 0
    probabilities = move_probabilities(ours, position_of(state), np.array([hand]))
    return {
        (MOVE_NAMES[move], amount if move in SIZED_MOVES else None): probability[0]
        for (move, amount), probability in probabilities.items()
    }


def turns_played(choose, rules, players):
    """Yield states and their turns.

    Half the moves are the player's own, so that it gets deep into its tree. The others are any.
    """
    chooser = random.Random(1)
    random.seed(1)
    turns = 0
    for number in range(1, 241):
        size = chooser.choice([players, players, max(players - 1, 2)])
        stacks = chooser.choice([None, None, "35,90", "200,55"])
        state = seka.State.deal(5, number, players=size, stacks=stacks, rules=rules)
        while not state.is_over:
            cards = state.view().cards if state.view().holding else None
            turn = turn_of(position_of(state), cards) | {"players": size}
            yield state, turn
            turns += 1
            move, amount = choose(turn)
            if chooser.random() < 0.5:
                move = chooser.choice([each for each in state.legal if each != "fold"])
                amount = chooser.choice(state.amounts(move) or [None])
            state = state.after(move if amount is None else (move, amount))
    assert turns > 400


def assert_plays_as_ours(path, ours, rules, players):
    player = Player(path)
    assert_is_as_documented(player.table)
    for state, turn in turns_played(player.choose, rules, players):
        assert player.odds(turn) == pytest.approx(expected_odds(ours, state, turn), abs=1e-8), turn


def assert_is_as_documented(table):
    manual = (ROOT / "docs/export.md").read_text()
    assert [key for key in table if f"`{key}`" not in manual] == []
    plays = [*table["situations"].values(), *(node["play"] for node in table["tree"])]
    choices = {entry for play in plays for entry in play.values() if isinstance(entry, str)}
    for choice in choices.union(*table["mixes"]):
        assert re.fullmatch(r"fold|call|show|(bet|raise|open)=(min|max|any|\d+)", choice)
    for number, node in enumerate(table["tree"]):
        assert node["next"].keys() <= NEXT_MOVES
        assert number not in node["next"].values()
        assert 1 <= node["mover"] <= table["players"]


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
    assert_plays_as_ours(tmp_path / "out.json", built(spec, rules, players), rules, players)


@pytest.mark.parametrize("name", ["1", "2", "2-blinds", "3", "3-heads-up"])
def test_a_released_solution_exports_whole_and_trimmed(tmp_path, name):
    path = RELEASED / f"solved-{name}.json"
    content = json.loads(path.read_text())
    rules = seka.Rules.load(**content["rules"])
    players = content.get("players", 2)
    whole = built(str(path), rules, players)
    short = trimmed(whole, np.bincount(whole.bucket[ranking_of(rules).deck.dealt]), 0.05)
    for trim, ours in [(None, whole), (0.05, short)]:
        seka.export(
            str(path), output=tmp_path / "out.json", players=players, rules=rules, trim=trim
        )
        assert_plays_as_ours(tmp_path / "out.json", ours, rules, players)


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
    rules = seka.Rules.load(preset, **SMALL)
    saved = str(tmp_path / "solved.json")
    solve(players=3, iterations=10, save=saved, rules=rules, **options)
    seka.export(saved, output=tmp_path / "out.json", players=3, rules=rules)
    assert_plays_as_ours(tmp_path / "out.json", built(saved, rules, 3), rules, 3)


@pytest.mark.slow
def test_expert_whole_and_trimmed(tmp_path, hasty_expert, monkeypatch):
    monkeypatch.setattr("cardodds.seka.solver.expert.VISITS", 600_000)
    rules = seka.Rules.load("russian", **SMALL)
    dealt = np.flatnonzero(ranking_of(rules).deck.dealt)
    whole = built("expert", rules, 3)
    hands = np.bincount(whole.bucket[dealt])
    path = tmp_path / "out.json"
    sizes = []
    for trim in (None, 1e-4, 1e-2):
        seka.export("expert", output=path, players=3, rules=rules, trim=trim, threads=1)
        assert_plays_as_ours(path, trimmed(whole, hands, trim) if trim else whole, rules, 3)
        sizes.append(path.stat().st_size)
    assert sizes[0] > sizes[1] > sizes[2]

    # Against its like, it plays nearly as before.
    short = trimmed(whole, hands, 1e-4)
    chooser = random.Random(1)
    changes = []
    for _ in range(300):
        position = Position.start(rules, 3)
        cards = np.array(chooser.choices(dealt, k=3))
        while not position.is_over:
            before = move_probabilities(whole, position, cards[[position.seat]])
            after = move_probabilities(short, position, cards[[position.seat]])
            changes.append(sum(max(before[move] - after.get(move, 0), [0])[0] for move in before))
            (move,) = chooser.choices(list(before), [each[0] for each in before.values()])
            position = chooser.choice(position.successors(move))
    assert np.mean(changes) < 0.03 and short.tree.size < whole.tree.size


def test_a_released_export_plays_as_it_did_with_the_released_player():
    rules = seka.Rules(lowest="T", joker=None, max_bet=20, rounds=1)
    player = ReleasedPlayer(RELEASED / "seka-export-1.json")
    ours = built("aggressive", rules, 2)
    for state, turn in turns_played(lambda turn: player.choose(as_released(turn)), rules, 2):
        expected = expected_odds(ours, state, turn)
        assert player.odds(as_released(turn)) == pytest.approx(expected, abs=1e-8), turn


def test_a_released_export_of_a_solution_plays_legally_with_the_released_player():
    player = ReleasedPlayer(RELEASED / "seka-export-1-solved.json")
    for state, turn in turns_played(lambda turn: player.choose(as_released(turn)), RUSSIAN, 3):
        for (move, amount), chance in player.odds(as_released(turn)).items():
            assert not chance or (move in state.legal and amount in (state.amounts(move) or [None]))


def test_the_example_player_plays_a_released_export_as_it_was():
    rules = seka.Rules(lowest="T", joker=None, max_bet=20, rounds=1)
    player = Player(RELEASED / "seka-export-1.json")
    ours = built("aggressive", rules, 2)
    for state, turn in turns_played(player.choose, rules, 2):
        assert player.odds(turn) == pytest.approx(expected_odds(ours, state, turn), abs=1e-8), turn


@pytest.mark.parametrize(("export", "solved"), [("1-solved", "3"), ("2", "4")])
def test_the_example_player_plays_a_released_export_nearly_as_its_source(export, solved):
    """An export may be trimmed, so its probabilities are coarser."""
    player = Player(RELEASED / f"seka-export-{export}.json")
    source = built(str(RELEASED / f"solved-{solved}.json"), RUSSIAN, 3)
    changes = []
    for state, turn in turns_played(player.choose, RUSSIAN, 3):
        odds = player.odds(turn)
        expected = expected_odds(source, state, turn)
        changes.append(sum(max(odds[move] - expected.get(move, 0), 0) for move in odds))
    assert np.mean(changes) < 0.03


def test_the_released_player_refuses_format_2(tmp_path):
    seka.export("caller", output=tmp_path / "out.json")
    with pytest.raises(ValueError, match="format 1"):
        ReleasedPlayer(tmp_path / "out.json")


def test_an_export_names_the_stacks_that_its_file_was_solved_for(tmp_path):
    path = tmp_path / "out.json"
    seka.export(str(RELEASED / "solved-3.json"), output=path, players=3, rules=RUSSIAN)
    assert json.loads(path.read_text())["stacks"] == [45, 200, 200]


def test_code_is_refused(tmp_path):
    message = r"reads the table.* no table to export; the nearest .* is expert"
    with pytest.raises(InputError, match=message):
        seka.export(SEKA_READER, output=tmp_path / "out.json")
    assert not list(tmp_path.iterdir())


def test_the_example_player_stands_alone():
    lines = PLAYER.read_text().splitlines()
    assert {line for line in lines if "import" in line} == {"import json", "import random"}
