"""Solving Seka from the deal, or from any position."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...engine.arrays import Array
from ...errors import InputError
from ...runs.run import Run
from ...runs.signals import deferred_signals
from ..rules.hand import ENDLESS, PAIRWISE
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.seats import count
from ..strategy.expert import rule
from ..strategy.tabulated import Tabulated
from .checkpoint import SolverCheckpoint
from .plan import Plan
from .playing import as_play
from .sampled.cfr import Solver
from .sampled.removal import groups_of
from .sampled.table import Table
from .sampled.vectors import WIDTH
from .sizes import Sizes

# Effort is counted in the decisions that the solver visits, so that it takes about as long under any rules.
USUAL_VISITS = 45_000_000
BRIEF_VISITS = 800_000
USUAL_ITERATIONS = 2_000  # a small game stops here
MOST_SIZES = 8


@dataclass(frozen=True, eq=False)
class Solution:
    start: Position
    plan: Plan
    roots: Sequence[int]  # each seat's node at `start`
    group: Array  # [hand]
    fallback: Tabulated  # plays wherever the plan ends

    @classmethod
    def of(cls, start: Position, *solvers: Solver) -> "Solution":
        """From one solver, or from one for each seat."""
        plan, roots = Plan.joined([Plan.of(solver) for solver in solvers])
        players, group = start.hand.players, groups_of(ranking_of(start.rules)).of_hand
        return cls(start, plan, np.resize(roots, players).tolist(), group, rule(start.rules, players))

    @cached_property
    def play(self) -> Tabulated:
        return as_play(self.plan, self.roots, self.group, self.fallback, self.start)


def can_solve(position: Position) -> bool:
    """A private show tells two players something of each other's cards, which a public tree cannot hold."""
    return position.stakes.showdown != PAIRWISE or count(position.hand.live) == 2


def check_table(start: Position, sizes: Sizes) -> None:
    if not can_solve(start):
        raise InputError(
            "with showdown = pairwise only two players can be solved or exploited, since shows are private"
        )
    if len(sizes) > MOST_SIZES:
        raise InputError(f"sizes: with three players or more the limit is {MOST_SIZES}, and there are {len(sizes)}")
    if start.rules.max_bet is None and "max" in sizes:
        raise InputError(
            "with no max_bet, the largest bets swamp all others; set --max-bet, or give --sizes without max"
        )


def new_solver(start: Position, sizes: Sequence[Sizes], seed: int = 0, reach: Array | None = None) -> Solver:
    """`sizes` are by seat."""
    groups, fallback = groups_of(ranking_of(start.rules)), rule(start.rules, start.hand.players)
    return Solver(Table.of(start, sizes, fallback), groups.deals, fallback.group[groups.example], seed, reach)


def share_done(solver: Solver, iterations: int | None = None, visits: int = USUAL_VISITS) -> float:
    """1 or more once the solver has run so many `iterations` or, if that is None, has made so many `visits`."""
    if iterations is None:
        return max(solver.visits / visits, solver.iterations / USUAL_ITERATIONS)
    return float((solver.iterations / iterations) ** 1.5)  # later ones have more particles


def improve(solver: Solver, iterations: int | None, run: Run, checkpoint: SolverCheckpoint) -> None:
    """Ctrl-C waits for the end of an iteration, so that the checkpoint can hold all that was done."""

    def on_threads(function: Callable[[int], int], items: Sequence[int]) -> list[int]:
        return [future.result() for future in list(map(run.threads.starter(function), items))]

    if share_done(solver, iterations) < 1:
        run.call(solver.iterate, share_done(solver, iterations))  # it may compile
    try:
        with deferred_signals() as deliver_signals:
            while (done := share_done(solver, iterations)) < 1:
                run.progress(done)
                checkpoint.save_if_due()
                deliver_signals()
                solver.iterate(on_threads, run.threads.count)
    except KeyboardInterrupt:
        checkpoint.save()
        raise
    checkpoint.save()


def solve_from(position: Position, reach: Array, sizes: Sizes, visits: int = BRIEF_VISITS) -> Tabulated:
    """A quick solution of the rest of a deal, as if there were no stacks. It plays from `position` on, in any seat.

    `reach[seat, hand]` is in proportion to the chance that the seat would have played so far with that hand.
    """
    hand, ranking = position.hand.copy(), ranking_of(position.rules)
    hand.chips, hand.funded = [ENDLESS] * hand.players, hand.live
    start, dealt = position._replace(hand=hand), ranking.deck.dealt
    group = groups_of(ranking).of_hand[dealt]
    sums = np.array([np.bincount(group, each[dealt], WIDTH) for each in reach])
    solver = new_solver(start, [sizes] * hand.players, 0, sums / np.maximum(np.bincount(group, minlength=WIDTH), 1))
    while share_done(solver, None, visits) < 1:
        solver.iterate()
    return Solution.of(start, solver).play
