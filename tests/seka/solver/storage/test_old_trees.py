"""Naming the movers of an old tree, checked against trees that name their own."""

import numpy as np
import pytest

from cardodds import seka
from cardodds.seka.rules.hand import NOBODY
from cardodds.seka.rules.moves import BET, MAX_AMOUNT, RAISE, move_code
from cardodds.seka.rules.position import Position
from cardodds.seka.solver.storage.old_trees import converted_tree, name_working_movers
from cardodds.seka.solver.working_tree import WorkingTree
from cardodds.seka.strategy.tree import OFF_TREE, translate_action
from small_solves import solution_of, solver_after

SIZES = ("min", "max")


def without_movers(tree):
    nodes = tree.nodes.copy()
    nodes["mover"] = NOBODY
    return tree._replace(nodes=nodes)


@pytest.mark.parametrize("players", [2, 5])
def test_a_finished_tree_gets_its_movers_back(players):
    tree = solution_of(Position.start(seka.Rules(), players), SIZES, 10)[1].tree
    named = converted_tree(without_movers(tree))
    assert tree.size > 50
    assert (named.nodes["mover"][:-1] == tree.nodes["mover"][:-1]).all()


def test_a_working_tree_gets_its_movers_back():
    solver = solver_after(Position.start(seka.Rules(), 4), SIZES, 10)
    tree = WorkingTree(*(array[: solver.nodes] for array in solver.tree))
    named = tree._replace(mover=np.full(tree.size, NOBODY))
    name_working_movers(named, 4)
    is_visited = tree.arity > 0
    assert (named.mover[is_visited] == tree.mover[is_visited]).all()


def test_a_move_that_an_old_tree_lacks_leaves_it():
    tree = solution_of(Position.start(seka.Rules(blinds=False), 3), SIZES, 10)[1].tree
    old = converted_tree(without_movers(tree))
    bet = move_code(BET, 10)
    assert translate_action(old, 0, bet) == translate_action(tree, 0, bet) != OFF_TREE
    assert translate_action(tree, 0, move_code(RAISE, MAX_AMOUNT)) != OFF_TREE
    assert translate_action(old, 0, move_code(RAISE, MAX_AMOUNT)) == OFF_TREE
