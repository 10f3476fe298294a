"""`expert`: solved on first use, for the table and rules at hand, and then kept."""

import logging
import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from ... import cache, stored
from ...errors import InputError
from ...report import Progress
from ...runs.threads import usable_cores
from ..rules.position import Position
from ..rules.settings import Rules
from ..strategy.expert import rule
from ..strategy.heuristics import fair_joins
from ..strategy.tabulated import Tabulated
from . import files
from .sizes import Sizes
from .solving import USUAL_VISITS, Solution, can_solve, new_solver, share_done
from .strategy_file import KIND, same_game

VISITS = USUAL_VISITS
_LARGEST_SIZE = 20  # antes; larger bets are left to the rule
_STEPS = 13  # from the smallest bet that a heads-up opponent is expected to make to the largest


def expert(rules: Rules, players: int, progress: Progress, threads: int | None = None) -> Tabulated:
    start = Position.start(same_game(rules), players)
    if not can_solve(start):
        return rule(rules, players)
    key = stored.digest([start.rules.to_dict(), players, VISITS])
    path, solution = cache.solution(f"expert-{key[:16]}.json"), None
    if path:
        with suppress(InputError), stored.well_formed():  # missing or damaged: solve it again
            solution = files.read(stored.load(path, KIND, files.FORMAT))
    if solution is None:
        logging.getLogger("cardodds").info("Solving these rules for expert. It takes about a minute and happens once.")
        solution = _solve(start, progress, threads or usable_cores())
        if path:
            with suppress(InputError):
                files.save(path, solution)
    return replace(solution.play, join=fair_joins(rules, players))


def _solve(start: Position, progress: Progress, threads: int) -> Solution:
    """Heads-up each seat has its own tree, in which it has two sizes and its opponent many."""
    many = _many_sizes(start.rules)
    own = (many[0], many[-1])
    trees = [[own, many], [many, own]] if start.hand.players == 2 else [[own] * start.hand.players]
    solvers = [new_solver(start, sizes) for sizes in trees]
    visits = VISITS * 9 // max(start.hand.players, 9)  # a visit takes longer at a very large table
    with ThreadPoolExecutor(threads) as pool:
        for number, solver in enumerate(solvers):
            while (done := share_done(solver, None, visits // len(solvers))) < 1:
                progress((number + done) / len(solvers))
                solver.iterate(pool.map, threads)
    return Solution.of(start, *solvers)


def _many_sizes(rules: Rules) -> Sizes:
    """Evenly spaced in their square roots: a misread amount costs by the chips as well as by the ratio."""
    largest = min(rules.largest_bet, _LARGEST_SIZE * rules.ante)
    low, high = math.sqrt(rules.ante), math.sqrt(largest)
    between = sorted({round((low + (high - low) * step / _STEPS) ** 2) for step in range(1, _STEPS)})
    return ("min", *map(str, between), "max" if largest == rules.largest_bet else str(largest))
