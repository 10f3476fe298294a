"""Heads-up equilibria as strategies, and the built-in `equilibrium`."""

import logging
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ....engine.arrays import Array
from ....report import Progress
from ...rules.hand import NOBODY
from ...rules.isomorphism import hand_classes
from ...rules.position import Position
from ...rules.scoring import ranking_of
from ...rules.settings import Rules
from ...strategy.bet_sizes import BetSizes
from ...strategy.tabular import TabularPolicy
from ...strategy.tree import NO_LIMIT, OFF_TREE
from ..replays import replay_starts
from ..solved_tree import SolvedTree, root_at
from ..tree_policy import decision_nodes, policy_calling_down, translation_threshold
from .cfr import normalised
from .convergence import Estimate, StepRunner, solve_game
from .tree import GameTree, ReplayValues, heads_up_start, whole_tree

_REPLAY_TOLERANCE = 10  # times that of the game, in which they are rare


def heads_up_solved_tree(tree: GameTree, parts: Array, pot: int = NO_LIMIT) -> SolvedTree:
    (first, end), nodes = tree.game.children.T, len(tree.nodes)
    moves = np.array([0, *(node.state.steps[-1].as_move.code for node in tree.nodes[1:])])
    chances, root = (
        normalised(tree.game, parts.astype(float)),
        root_at(tree.nodes[0].state, pot=pot),
    )
    return SolvedTree(
        first * (end > first),
        end - first,
        moves,
        np.full(nodes, NOBODY),
        np.full(nodes, OFF_TREE),
        chances,
        root,
    )


def heads_up_policy(plans: Sequence[SolvedTree], rules: Rules) -> TabularPolicy:
    """The first plan is for the first deal. If there are no others, it plays replays too."""
    plan = SolvedTree.joined(plans)
    if len(plans) == 1:
        plan = plan._replace(roots=plan.roots.repeat(2))
        plan.roots["pot"][1] = NO_LIMIT
    turns, after_look = decision_nodes(plan), plan.first[0] + 1
    turns = turns[
        np.argsort((turns != after_look) & (turns != 0), kind="stable")
    ]  # as released digests have them
    return policy_calling_down(
        plan,
        turns,
        hand_classes(ranking_of(rules)).of_hand,
        partial(translation_threshold, rules.largest_bet),
    )


def solve_replays(
    first: Position, sizes: BetSizes, tolerance: float, call: StepRunner
) -> tuple[list[SolvedTree], ReplayValues]:
    """Their plans, and what they are worth. A tie in one is split."""
    plans, worth = [], {}
    for at, limit in replay_starts(first):
        tree = whole_tree(at, sizes)
        *_, solution = solve_game(
            tree.game, _REPLAY_TOLERANCE * tolerance, lambda step, _: call(step, 0)
        )
        plans.append(heads_up_solved_tree(tree, solution.parts, limit))
        worth[at.hand.pot] = solution.assessment.values
        plans[-1].roots["worth"][0, :2] = np.divide(solution.assessment.values, at.hand.pot)
    return plans, worth


def equilibrium(
    rules: Rules, sizes: BetSizes, tolerance: float, progress: Progress
) -> TabularPolicy:
    def with_progress(step: Callable[[], Estimate | None], share: float) -> Estimate | None:
        progress(share)
        return step()

    tree, log = whole_tree(heads_up_start(rules), sizes), logging.getLogger("cardodds")
    log.info(
        "Solving the equilibrium of these rules (%s nodes). It happens once.",
        f"{len(tree.nodes):,}",
    )
    for solution in solve_game(tree.game, tolerance, with_progress):
        reached = solution.assessment.exploitability
    if reached > tolerance:
        log.warning("The equilibrium stopped at an exploitability of %.3g chips a hand.", reached)
    return heads_up_policy([heads_up_solved_tree(tree, solution.parts)], rules)
