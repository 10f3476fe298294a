"""Running the solver until a strategy is good enough."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ....engine.arrays import Array
from ..limits import MAX_ITERATIONS
from .cfr import Assessment, HeadsUpGame, HeadsUpSolver, assess, normalised

PROBABILITY_UNITS = (
    10**9
)  # a solution's chances are whole numbers of these, so that a saved one plays the same
RARE = 1e-4  # moves played less often are dropped, where that costs no exploitability that matters
MAX_WORK = 2 * 10**10  # iterations times nodes times classes


class Estimate(NamedTuple):
    parts: Array  # [node, class]: the chance of the move that leads to the node, in PARTS
    assessment: Assessment
    iterations: int
    is_last: bool


StepRunner = Callable[
    [Callable[[], Estimate | None], float], Estimate | None
]  # runs a step, given the share done


def _rounded(game: HeadsUpGame, strategy: Array, smallest: float) -> tuple[Array, Assessment]:
    parts = np.rint(normalised(game, strategy * (strategy >= smallest)) * PROBABILITY_UNITS).astype(
        np.int32
    )
    return parts, assess(game, normalised(game, parts.astype(float)))


def improve(
    game: HeadsUpGame, tolerance: float, iterations: int | None = None
) -> Iterator[Estimate | None]:
    """Yield after every iteration: the solution so far at fixed counts, and None between them.

    It ends at the tolerance, or else after `iterations` or at a limit on work: a game with a rake need not converge.
    """
    solver, next_look = HeadsUpSolver(game), 10
    limit = iterations or min(MAX_ITERATIONS, MAX_WORK // (len(game.actor) * game.classes))
    is_last = False
    while not is_last:
        solver.iterate()
        if solver.iterations < min(next_look, limit):
            yield None
            continue
        next_look += max(10, next_look // 12)
        average = solver.average()
        parts, assessment = _rounded(game, average, 0)
        is_solved = assessment.exploitability <= tolerance
        if is_solved and (tidy := _rounded(game, average, RARE))[1].exploitability <= tolerance:
            parts, assessment = tidy
        is_last = is_solved or solver.iterations >= limit
        yield Estimate(parts, assessment, solver.iterations, is_last)


def solve_game(
    game: HeadsUpGame, tolerance: float, call: StepRunner, iterations: int | None = None
) -> Iterator[Estimate]:
    """Each better solution in turn."""
    steps, share, solution = improve(game, tolerance, iterations), 0.0, None
    while not (solution and solution.is_last):
        if solution := call(steps.__next__, share):
            # Exploitability falls about as the iterations to the power -3/2.
            share = max(
                share,
                math.pow(tolerance / max(solution.assessment.exploitability, tolerance), 2 / 3),
            )
            yield solution
