"""Trimming a solved strategy, under every preset."""

from functools import cache

import numpy as np
import pytest

from cardodds import seka
from cardodds.seka.rules.moves import FOLD, SHOW, move_of
from cardodds.seka.rules.position import Position
from cardodds.seka.rules.scoring import ranking_of
from cardodds.seka.solver.trimming import edge_probabilities, trimmed
from cardodds.seka.solver.working_tree import children_of
from cardodds.seka.strategy.probabilities import move_probabilities, node_of
from cardodds.seka.strategy.tree import OFF_TREE
from small_solves import solution_of

# Sizes this close together make an edge of one node take amounts that are sizes at another.
SIZES = ("min", "13", "18", "26", "max")

each_preset = pytest.mark.parametrize("preset", seka.Rules.presets)


@cache
def solved(preset):
    """Return the first position of a small game, its solution, and the hands in each bucket."""
    rules = seka.Rules.load(preset, max_bet=50, rounds=2)
    start = Position.start(rules, 3)
    _, policy = solution_of(start, SIZES, 12)
    return start, policy, np.bincount(policy.bucket[ranking_of(rules).deck.dealt])


def decisions(start, policy):
    """Yield each position in the tree to which its own moves lead, with their probabilities."""
    dealt = np.flatnonzero(ranking_of(start.rules).deck.dealt)
    examples = dealt[np.unique(policy.bucket[dealt], return_index=True)[1]]
    waiting = [start]
    while waiting:
        position = waiting.pop()
        if position.is_over or node_of(policy, position, position.seat) == OFF_TREE:
            continue
        probabilities = move_probabilities(policy, position, examples)
        yield position, examples, probabilities
        for move, by_bucket in probabilities.items():
            if by_bucket.any():
                waiting += position.successors(move)


@each_preset
def test_a_trim_that_drops_nothing_changes_no_move(preset):
    start, whole, hands = solved(preset)
    kept = trimmed(whole, hands, 1e-60)
    made = set()
    for position, examples, before in decisions(start, whole):
        after = move_probabilities(kept, position, examples)
        assert after.keys() == before.keys(), position.history_text
        for move in before:
            assert np.allclose(after[move], before[move], atol=1e-9), position.history_text
            made.add(move.move)
    assert (SHOW in made) == (start.rules.showdown == "pairwise")


@each_preset
def test_a_trimmed_tree_is_smaller_and_makes_no_new_move(preset):
    start, whole, hands = solved(preset)
    short = trimmed(whole, hands, 1e-2)
    assert 10 < short.tree.size < whole.tree.size
    for position, examples, probabilities in decisions(start, short):
        assert probabilities.keys() <= move_probabilities(whole, position, examples).keys()


@each_preset
def test_the_edges_of_a_node_share_all_of_its_probability(preset):
    _, policy, _ = solved(preset)
    first = policy.tree.nodes["first_edge"]
    nodes, edges = children_of(first, np.diff(first))
    totals = np.zeros((policy.tree.size, policy.buckets))
    np.add.at(totals, nodes, edge_probabilities(policy, nodes, edges))
    is_fold = move_of(policy.tree.edges["limit"]) == FOLD
    has_looked = np.isin(np.arange(policy.tree.size), nodes[is_fold])
    np.testing.assert_allclose(totals[has_looked], 1)
