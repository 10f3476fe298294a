"""From solved heads-up games to a policy that plays, and the built-in strategy `equilibrium`."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial

import numpy as np

from ....engine.arrays import Array
from ....report import Progress
from ....runs.threads import Threads
from ...rules.isomorphism import hand_classes
from ...rules.position import Position
from ...rules.scoring import ranking_of
from ...rules.settings import Rules
from ...strategy.bet_sizes import BetSizes
from ...strategy.heuristics import fallback_policy
from ...strategy.tabular import TabularPolicy
from ...strategy.tree import NO_LIMIT
from ..limits import StoppingRule
from ..replays import replay_starts
from ..solved_tree import SolvedTree, root_at
from ..tree_policy import policy_with_fallback, translation_threshold
from ..working_tree import WorkingTree
from .convergence import solve_game
from .tree import GameTree, ReplayValues, heads_up_start, whole_tree

REVISION = 2  # of the heads-up solver; raise it with any change that alters a solution


def heads_up_solved_tree(tree: GameTree, weights: Array, pot: int = NO_LIMIT) -> SolvedTree:
    """Return the tree with the weights of an `Estimate`. A replay's serves pots up to `pot`."""
    first, end = tree.game.children.T
    moves = [node.steps[-1].as_move.code for node in tree.nodes[1:]]
    working_tree = WorkingTree(
        first=np.where(end > first, first, 0),
        arity=end - first,
        move=np.array([0, *moves], np.int32),
        mover=tree.game.actor,
    )
    return SolvedTree.standalone(working_tree, weights, root_at(tree.nodes[0].state, pot=pot))


def heads_up_policy(trees: Sequence[SolvedTree], rules: Rules, sizes: BetSizes) -> TabularPolicy:
    """Return the policy that plays the first tree in a first deal, and the others in replays.

    If there are no others, it plays the first in replays too.
    """
    joined = SolvedTree.joined(trees)
    if len(trees) == 1:
        joined = joined._replace(roots=joined.roots.repeat(2))
        joined.roots["pot"][1] = NO_LIMIT
    return policy_with_fallback(
        joined,
        hand_classes(ranking_of(rules)).of_hand,
        fallback_policy(rules, 2),
        partial(translation_threshold, rules.largest_bet),
        0 if "max" in sizes else rules.largest_bet,
    )


def solve_replays(
    start: Position,
    sizes: BetSizes,
    rule: StoppingRule,
    pool: Threads,
    progress: Progress,
    skip: int = 0,
) -> Iterator[SolvedTree]:
    """Yield a solved replay for each size of pot after the first `skip`. A tie in one is split."""
    for position, largest_pot in list(replay_starts(start))[skip:]:
        tree = whole_tree(position, sizes)
        for estimate in solve_game(tree.game, rule.for_replays(), pool, lambda _: progress(0)):
            solved = heads_up_solved_tree(tree, estimate.weights, largest_pot)
            solved.roots["worth"][0, :2] = np.divide(estimate.assessment.values, position.hand.pot)
        yield solved


def replay_values(start: Position, replays: Sequence[SolvedTree]) -> ReplayValues:
    """Return what each seat wins in the replays that `solve_replays` gave."""
    pots = [position.hand.pot for position, _ in replay_starts(start)]
    return {
        pot: (pot * solved.roots["worth"][0, :2]).tolist() for pot, solved in zip(pots, replays)
    }


def equilibrium(
    rules: Rules, sizes: BetSizes, tolerance: float, progress: Progress, threads: int | None
) -> TabularPolicy:
    """Solve the heads-up game with unlimited stacks and split ties, and return its policy."""
    log = logging.getLogger("cardodds")
    tree = whole_tree(heads_up_start(rules), sizes)
    nodes = f"{len(tree.nodes):,}"
    log.info("Solving the equilibrium of these rules (%s nodes). It happens once.", nodes)
    with closing(Threads(threads)) as pool:
        for estimate in solve_game(tree.game, StoppingRule(tolerance), pool, progress):
            reached = estimate.assessment.exploitability
    if reached > tolerance:
        log.warning("The equilibrium stopped at an exploitability of %.3g chips per hand.", reached)
    return heads_up_policy([heads_up_solved_tree(tree, estimate.weights)], rules, sizes)
