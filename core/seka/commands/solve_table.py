"""`solve` for three players or more."""

import math
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any

from ...errors import InputError
from ...files import FilePath, claimed
from ...report import Report, Row
from ...runs.run import Run
from ...runs.work import Work
from ..rules.position import Position
from ..solver import files
from ..solver.assessment import EXACT, Finding, assess
from ..solver.chart import Chart
from ..solver.checkpoint import SolverCheckpoint
from ..solver.sampled.cfr import Solver
from ..solver.sizes import Sizes
from ..solver.solving import Solution, improve, new_solver
from ..solver.strategy_file import same_game

LOWER_BOUND = "It is a lower bound: the best responses that a search found, judged on fresh deals."
_SOLVING_SHARE = 0.8  # of the time; the rest goes on measuring the solution


def solve_table(
    report: Report,
    start: Position,
    sizes: Sizes,
    iterations: int | None,
    save: FilePath | None,
    options: dict[str, Any],
) -> Work:
    checkpoint_path, by_hand = options.pop("checkpoint", None), "reached" in report.columns
    options.setdefault("seed", 0)

    def solved(solver: Solver, run: Run) -> None:
        identity = {"rules": same_game(start.rules).describe(), "players": start.hand.players, "sizes": ",".join(sizes)}
        checkpoint = SolverCheckpoint(checkpoint_path, identity | {"seed": run.seed}, solver)
        if iterations and solver.iterations > iterations:
            raise InputError(
                f"checkpoint {checkpoint_path} already holds {solver.iterations:,} iterations, more than the "
                f"{iterations:,} asked for. Ask for at least that many, or name another checkpoint file"
            )
        improve(solver, iterations, replace(run, span=_share_of(run, 0, _SOLVING_SHARE)), checkpoint)

    def produce(run: Run) -> Iterator[Row]:
        solver = new_solver(start, [sizes] * start.hand.players, run.seed)
        try:
            with nullcontext() if checkpoint_path is None else claimed(checkpoint_path):
                solved(solver, run)
        except KeyboardInterrupt:
            if save is not None:
                report.note(f"The strategy is unfinished, so {save} was not written.")
            raise
        effort = {"iterations": solver.iterations, "nodes": solver.nodes}
        solution = run.call(partial(Solution.of, start, solver), _SOLVING_SHARE)
        del solver  # it is most of the memory
        chart, figures = run.call(partial(Chart, solution), _SOLVING_SHARE), {}
        if not by_hand:
            measuring = replace(run, span=_share_of(run, _SOLVING_SHARE, 1))
            findings = list(assess(start, sizes, solution.play, None, measuring))
            figures = _figures(findings)
            report.details["Seats"] = [_seat_row(seat, each) for seat, each in enumerate(findings, 1)]
            report.details["First move with cards seen"] = list(chart.lines())
            if findings[0].method != EXACT:
                report.meta["seed"] = run.seed
                report.note(f"The exploitability is sampled. {LOWER_BOUND}")
        report.note("With three players or more, even an equilibrium is no guarantee against losing.")
        if save is not None:
            work.finish = partial(files.save, save, solution, sizes=list(sizes), **effort)
        yield from chart.rows() if by_hand else [effort | figures]

    work = Work(report, produce, options)
    return work


def _share_of(run: Run, start: float, end: float) -> tuple[float, float]:
    return run.span[0] + run.span[1] * start, run.span[1] * (end - start)


def _figures(findings: list[Finding]) -> Row:
    return {
        "value": findings[0].value,
        "exploitability": fmean(each.gain for each in findings),
        "exploitability_se": math.hypot(*(each.gain_se for each in findings)) / len(findings),
        "value_seat2": findings[1].value,
        "gain_seat1": findings[0].gain,
        "gain_seat2": findings[1].gain,
        "method": findings[0].method,
    }


def _seat_row(seat: int, found: Finding) -> Row:
    return {
        "seat": seat,
        "value": found.value,
        "value_se": found.value_se,
        "gain": found.gain,
        "gain_se": found.gain_se,
    }
