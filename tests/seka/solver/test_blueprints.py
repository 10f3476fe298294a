"""A blueprint plays just as the policy that it was made from."""

import random

import numpy as np
import pytest

from cardodds import InputError, seka
from cardodds.seka.rules.isomorphism import hand_classes
from cardodds.seka.rules.position import Position
from cardodds.seka.rules.scoring import ranking_of
from cardodds.seka.solver.blueprints import Blueprint, policy_of_blueprints
from cardodds.seka.solver.recipes import first_use_subgames
from cardodds.seka.solver.replays import replay_starts
from cardodds.seka.solver.storage import blueprint_files
from cardodds.seka.solver.storage.checkpoint import SolverCheckpoint
from cardodds.seka.solver.subgames import SubgameSolver, sizes_by_root
from cardodds.seka.strategy.bet_sizes import abstract_moves
from cardodds.seka.strategy.heuristics import fallback_policy
from cardodds.seka.strategy.probabilities import move_probabilities, node_of
from cardodds.seka.strategy.tree import OFF_TREE
from small_solves import RULES

SHOWS_AND_REPLAYS = seka.Rules.load(RULES, showdown="pairwise", ties="replay")
ABOUT = {"name": "small"}


@pytest.fixture(scope="module")
def solved():
    """Return a policy with short stacks, replays and two sizes of table, and its blueprint."""
    subgames = first_use_subgames(SHOWS_AND_REPLAYS, range(2, 4), visits=60_000)
    solver = SubgameSolver(SHOWS_AND_REPLAYS, 3, subgames)
    policy = solver.run(1, lambda share: None, SolverCheckpoint(None, {}, len(subgames)))
    return policy, Blueprint.of(policy, sizes_by_root(subgames))


def random_positions():
    """Yield the positions of random lines from each kind of root, with bets on and off the tree."""
    generator = random.Random(1)
    tables = [(3, None), (2, None), (3, [50, 50, 50]), (3, [900, 50, 900]), (2, [60, 60])]
    starts = [Position.start(SHOWS_AND_REPLAYS, *table) for table in tables]
    starts += [position for position, _ in replay_starts(starts[0])]
    for position in starts * 8:
        while not position.is_over and not position.hand.invited:
            yield position
            move = generator.choice(abstract_moves(position, ("min", "13", "17", "max")))
            position = generator.choice(position.successors(move))


@pytest.mark.parametrize("is_stored", [False, True])
def test_it_makes_the_same_moves(solved, is_stored, tmp_path):
    policy, blueprint = solved
    if is_stored:
        blueprint_files.write(tmp_path / "small.npz", blueprint, ABOUT)
        blueprint = blueprint_files.read(tmp_path / "small.npz", ABOUT, "damaged")
    restored = policy_of_blueprints([blueprint], fallback_policy(SHOWS_AND_REPLAYS, 3))
    assert restored.tree.size == policy.tree.size
    assert sorted(restored.tree.roots["worth"].tolist()) == sorted(
        policy.tree.roots["worth"].tolist()
    )

    hands = hand_classes(ranking_of(SHOWS_AND_REPLAYS)).example
    on_tree = []
    for position in random_positions():
        expected = move_probabilities(policy, position, hands)
        actual = move_probabilities(restored, position, hands)
        for move in expected.keys() | actual.keys():
            assert np.allclose(actual.get(move, 0), expected.get(move, 0)), position.history_text
        turn = (position.hand, position.seat)
        assert restored.solved_sizes(*turn) == policy.solved_sizes(*turn)
        on_tree.append(node_of(policy, position, position.seat) != OFF_TREE)
    assert 0.3 < np.mean(on_tree) < 1


def test_a_file_for_another_table_is_refused(solved, tmp_path):
    blueprint_files.write(tmp_path / "small.npz", solved[1], ABOUT)
    with pytest.raises(InputError, match="not that one"):
        blueprint_files.read(tmp_path / "small.npz", {"name": "other"}, "not that one")
