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
from ...strategy.tabulated import Tabulated
from ...strategy.tree import ANY_SIZE, OFF
from ..plan import Plan, root_at
from ..playing import boundary, calling_down, turns_of
from ..replays import replay_starts
from ..sizes import Sizes
from .cfr import normalised
from .convergence import Call, Estimate, solve_game
from .tree import GameTree, ReplayWorth, start, whole_tree

_REPLAY_TOLERANCE = 10  # times that of the game, in which they are rare


def as_plan(tree: GameTree, parts: Array, pot: int = ANY_SIZE) -> Plan:
    (first, end), nodes = tree.game.children.T, len(tree.nodes)
    moves = np.array([0, *(node.state.steps[-1].played.code for node in tree.nodes[1:])])
    chances, root = normalised(tree.game, parts.astype(float)), root_at(tree.nodes[0].state, pot=pot)
    return Plan(first * (end > first), end - first, moves, np.full(nodes, NOBODY), np.full(nodes, OFF), chances, root)


def as_play(plans: Sequence[Plan], rules: Rules) -> Tabulated:
    """The first plan is for the first deal. If there are no others, it plays replays too."""
    plan = Plan.joined(plans)
    if len(plans) == 1:
        plan = plan._replace(roots=plan.roots.repeat(2))
        plan.roots["pot"][1] = ANY_SIZE
    turns, after_look = turns_of(plan), plan.first[0] + 1
    turns = turns[np.argsort((turns != after_look) & (turns != 0), kind="stable")]  # as released digests have them
    return calling_down(plan, turns, hand_classes(ranking_of(rules)).of_hand, partial(boundary, rules.largest_bet))


def solve_replays(first: Position, sizes: Sizes, tolerance: float, call: Call) -> tuple[list[Plan], ReplayWorth]:
    """Their plans, and what they are worth. A tie in one is split."""
    plans, worth = [], {}
    for at, limit in replay_starts(first):
        tree = whole_tree(at, sizes)
        *_, solution = solve_game(tree.game, _REPLAY_TOLERANCE * tolerance, lambda step, _: call(step, 0))
        plans.append(as_plan(tree, solution.parts, limit))
        worth[at.hand.pot] = solution.assessment.values
        plans[-1].roots["worth"][0, :2] = np.divide(solution.assessment.values, at.hand.pot)
    return plans, worth


def equilibrium(rules: Rules, sizes: Sizes, tolerance: float, progress: Progress) -> Tabulated:
    def with_progress(step: Callable[[], Estimate | None], share: float) -> Estimate | None:
        progress(share)
        return step()

    tree, log = whole_tree(start(rules), sizes), logging.getLogger("cardodds")
    log.info("Solving the equilibrium of these rules (%s nodes). It happens once.", f"{len(tree.nodes):,}")
    for solution in solve_game(tree.game, tolerance, with_progress):
        reached = solution.assessment.exploitability
    if reached > tolerance:
        log.warning("The equilibrium stopped at an exploitability of %.3g chips a hand.", reached)
    return as_play([as_plan(tree, solution.parts)], rules)
