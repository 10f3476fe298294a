"""Running the heads-up solver until its strategy is good enough."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from ....engine.arrays import Array
from ....report import Progress
from ....runs.runner import awaited
from ....runs.signals import deferred_signals
from ....runs.threads import Threads
from ..limits import StoppingRule
from ..parallel import map_on_threads
from .cfr import Assessment, HeadsUpGame, HeadsUpSolver, assess, normalised

# Probabilities are rounded to one part in so many. Coarse ones make a far smaller file, so they
# are used wherever they meet the target too.
_COARSE_UNITS = 1000
_FINE_UNITS = 10**9

# An assessment costs as much as several iterations, so the gaps between assessments grow.
_MIN_GAP = 20
_GAP_GROWTH = 0.25
_CONVERGENCE_RATE = 1.5  # exploitability falls about as the iterations to minus this power


class Estimate(NamedTuple):
    """The solver's strategy after some iterations."""

    weights: Array  # [node, class]: whole numbers, in proportion to each move's probability
    assessment: Assessment
    iterations: int


class Saver(Protocol):
    """The part of a checkpoint that keeps a solver's state."""

    def restore(self, solver: HeadsUpSolver, iterations: int | None) -> None:
        """Put a new solver in the saved state, which may not be past those `iterations`."""

    def save_if_due(self, solver: HeadsUpSolver) -> None:
        """Save the state if the last save is long enough ago."""

    def save(self, solver: HeadsUpSolver) -> None:
        """Save the state now."""


def solve_game(
    game: HeadsUpGame,
    rule: StoppingRule,
    pool: Threads,
    progress: Progress,
    saver: Saver | None = None,
) -> Iterator[Estimate]:
    """Yield better and better estimates. The last is the one at which `rule` stops.

    A solve that is interrupted and resumed ends with the same estimate as one that is not.
    """
    share_done = 0.0

    def report_progress() -> None:
        progress(share_done)

    solver = awaited(pool.starter(HeadsUpSolver)(game), report_progress)
    if saver:
        saver.restore(solver, rule.iterations)
    cells = len(game.actor) * game.classes
    limit = rule.max_iterations(cells)
    if solver.iterations < limit and not _is_assessed_at(solver.iterations):
        awaited(pool.starter(solver.iterate)(), report_progress)  # this one may compile
    try:
        while True:
            due = min(_next_assessment(solver.iterations), limit)
            _iterate_until(due, solver, pool, report_progress, saver)
            target = rule.target(solver.iterations * cells)
            estimate = _estimate(solver, target, pool)
            yield estimate
            exploitability = estimate.assessment.exploitability
            if exploitability <= target or solver.iterations >= limit:
                break
            share_done = max(share_done, _share_done(rule, solver, exploitability, limit))
            _iterate_until(due + 1, solver, pool, report_progress, saver)
    except KeyboardInterrupt:
        if saver:
            saver.save(solver)
        raise
    if saver:
        saver.save(solver)


def _next_assessment(iterations: int) -> int:
    """Return the first count of iterations, from this one on, at which the strategy is assessed."""
    due = _MIN_GAP
    while due < iterations:
        due += max(_MIN_GAP, int(due * _GAP_GROWTH))
    return due


def _is_assessed_at(iterations: int) -> bool:
    return _next_assessment(iterations) == iterations


def _iterate_until(
    iterations: int,
    solver: HeadsUpSolver,
    pool: Threads,
    report_progress: Callable[[], None],
    saver: Saver | None,
) -> None:
    """Ctrl-C waits for the end of an iteration, so that the solver's state is always whole."""
    with deferred_signals() as deliver_signals:
        while solver.iterations < iterations:
            report_progress()
            if saver:
                saver.save_if_due(solver)
            deliver_signals()
            solver.iterate(partial(map_on_threads, pool))


def _estimate(solver: HeadsUpSolver, target: float, pool: Threads) -> Estimate:
    """Round the average strategy, and assess it as it is after rounding."""
    game = solver.game
    average = solver.average()

    def rounded(units: int) -> Estimate:
        weights = np.rint(average * units).astype(np.int32)
        strategy = normalised(game, weights.astype(float))
        assessment = assess(game, strategy, partial(map_on_threads, pool))
        return Estimate(weights, assessment, solver.iterations)

    fine = rounded(_FINE_UNITS)
    if fine.assessment.exploitability > target:
        return fine
    coarse = rounded(_COARSE_UNITS)
    return coarse if coarse.assessment.exploitability <= target else fine


def _share_done(
    rule: StoppingRule, solver: HeadsUpSolver, exploitability: float, limit: int
) -> float:
    """Predict which share of its iterations the solver has done."""

    def towards(target: float) -> float:
        return float((target / exploitability) ** (1 / _CONVERGENCE_RATE))

    work = solver.iterations * len(solver.game.actor) * solver.game.classes
    towards_good_enough = min(towards(rule.good_enough), work / rule.quick_work)
    return max(towards(rule.tolerance), towards_good_enough, solver.iterations / limit)
