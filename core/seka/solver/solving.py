"""Running the solver until a strategy is good enough."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from .cfr import Assessment, Game, Solver, assess, normalised

PARTS = 10**9  # a solution's chances are whole numbers of these, so that a saved one plays the same
RARE = 1e-4  # moves played less often are dropped, where that costs no exploitability that matters
MOST_WORK = 2 * 10**10  # iterations times nodes times classes
MOST_ITERATIONS = 200_000


class Solution(NamedTuple):
    parts: Array  # [node, class]: the chance of the move that leads to the node, in PARTS
    assessment: Assessment
    iterations: int


def _rounded(game: Game, strategy: Array, smallest: float) -> tuple[Array, Assessment]:
    parts = np.rint(normalised(game, strategy * (strategy >= smallest)) * PARTS).astype(np.int32)
    return parts, assess(game, normalised(game, parts.astype(float)))


def improve(game: Game, tolerance: float) -> Iterator[Solution | None]:
    """Yield after every iteration: the solution so far at fixed counts, and None between them.

    It ends at the tolerance, or at a limit on work: a game with a rake need not converge.
    """
    solver, next_look = Solver(game), 10
    limit = min(MOST_ITERATIONS, MOST_WORK // (len(game.actor) * game.classes))
    while True:
        solver.iterate()
        if solver.iterations < min(next_look, limit):
            yield None
            continue
        next_look += max(10, next_look // 12)
        average = solver.average()
        solution = Solution(*_rounded(game, average, 0), solver.iterations)
        if solution.assessment.exploitability <= tolerance:
            tidy = Solution(*_rounded(game, average, RARE), solver.iterations)
            yield tidy if tidy.assessment.exploitability <= tolerance else solution
            return
        yield solution
        if solver.iterations >= limit:
            return


def solve_game(
    game: Game, tolerance: float, call: Callable[[Callable[[], Solution | None], float], Solution | None]
) -> Iterator[Solution]:
    """Each better solution in turn. `call(step, share_done)` runs a step, and may show progress meanwhile."""
    steps, share = improve(game, tolerance), 0.0
    finished = Solution(np.zeros(0), Assessment((), ()), 0)
    while (solution := call(lambda: next(steps, finished), share)) is not finished:
        if solution is not None:
            # Exploitability falls about as the iterations to the power -3/2.
            share = max(share, math.pow(tolerance / max(solution.assessment.exploitability, tolerance), 2 / 3))
            yield solution
