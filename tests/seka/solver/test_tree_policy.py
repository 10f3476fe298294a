"""From the solver's working tree to a strategy that plays."""

import numpy as np
import pytest

from cardodds import seka
from cardodds.seka.rules.moves import BET, LOOK
from cardodds.seka.rules.position import Position
from cardodds.seka.rules.scoring import ranking_of
from cardodds.seka.solver import solved_tree
from cardodds.seka.solver.rounding import PERCENT
from cardodds.seka.strategy.bet_sizes import abstract_moves
from cardodds.seka.strategy.probabilities import move_probabilities
from cardodds.seka.strategy.tree import OFF_TREE
from small_solves import node_at, played, solution_of


def test_a_rare_line_is_dropped_unless_it_leads_to_one_that_the_others_have_learnt(monkeypatch):
    """Seat 1 always bets blind, but the others must still know what to do if it looks and bets."""
    start = Position.start(seka.Rules(rounds=1), 3)
    monkeypatch.setattr(solved_tree, "_MIN_FREQUENCY", 0)
    _, whole = solution_of(start, ("min", "max"), 60)
    monkeypatch.setattr(solved_tree, "_MIN_FREQUENCY", 0.03)
    _, policy = solution_of(start, ("min", "max"), 60)
    assert policy.blind[0] > 0.98 and policy.tree.size < whole.tree.size / 2
    assert node_at(policy, played(start, (LOOK,), (BET, 10))) != OFF_TREE


@pytest.mark.parametrize(
    ("settings", "stacks"),
    [({}, None), ({}, (35, 200, 60)), ({"showdown": "pairwise", "rounds": 2}, None)],
)
def test_the_policy_plays_every_node_as_the_solution_says(settings, stacks):
    rules = seka.Rules(**{"max_bet": 45, "rounds": 1} | settings)
    start = Position.start(rules, 3, stacks)
    sizes = ("min", "22", "max")
    solved, policy = solution_of(start, sizes, 10)
    tree = solved.tree
    hands = np.flatnonzero(ranking_of(rules).deck.dealt)[::97]

    def children(node):
        return tree.first[node] + np.arange(tree.arity[node])

    waiting = [(start, 0)]
    for position, node in waiting:
        if not tree.arity[node]:
            assert position.is_over or position.may_blind or node_at(policy, position) == OFF_TREE
            continue
        probabilities = move_probabilities(policy, position, hands)
        for move, child in zip(abstract_moves(position, sizes), children(node), strict=True):
            assert tree.move[child] == move.code
            expected = solved.weights[child, policy.bucket[hands]] / PERCENT
            assert np.allclose(probabilities.get(move, 0), expected)
            outcomes = position.successors(move)
            waiting += zip(outcomes, children(child) if len(outcomes) > 1 else [child])
    assert len(waiting) > 100


def test_other_amounts_are_translated_to_a_near_size_and_far_larger_ones_leave_the_tree():
    start = Position.start(seka.Rules(blinds=False), 3)
    _, policy = solution_of(start, ("min", "20", "30"), 10)
    nodes = {bet: node_at(policy, played(start, (BET, bet))) for bet in range(10, 101)}
    for size, amounts in [(10, range(10, 15)), (20, range(15, 26)), (30, range(26, 61))]:
        assert [bet for bet in nodes if nodes[bet] == nodes[size]] == list(amounts)
    assert {nodes[bet] for bet in range(61, 101)} == {OFF_TREE}
