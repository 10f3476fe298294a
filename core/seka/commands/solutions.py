"""The three kinds of `solve`. Each yields better and better solutions, or just the one."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial
from statistics import fmean
from typing import NamedTuple

from ...engine.arrays import Array
from ...errors import InputError
from ...files import FilePath, claimed
from ...game.registry import Table
from ...runs.run import Run
from ..rules.position import Position
from ..rules.settings import Rules
from ..rules.stacks import stack_option
from ..solver import against
from ..solver.assessment import EXACT, Finding, assess
from ..solver.chart import Seating
from ..solver.checkpoint import SolverCheckpoint
from ..solver.exact import efg
from ..solver.exact.convergence import solve_game
from ..solver.exact.equilibrium import as_plan, as_play, solve_replays
from ..solver.exact.tree import whole_tree
from ..solver.files import same_game
from ..solver.plan import root_at
from ..solver.sizes import Sizes
from ..solver.solving import USUAL_VISITS, Part, Solve, replay_parts
from ..strategy.tabulated import Play, Tabulated

_SOLVING_SHARE = 0.7  # of the time; the rest goes on measuring the solution


class Request(NamedTuple):
    rules: Rules
    players: int
    stacks: tuple[int, ...] | None
    sizes: Sizes
    tolerance: float
    iterations: int | None
    opponents: Table[Rules, Play]
    trust: float
    efg: FilePath | None
    checkpoint: FilePath | None
    is_measured: bool

    @property
    def start(self) -> Position:
        return Position.start(self.rules, self.players, self.stacks)

    @property
    def is_exact(self) -> bool:
        """Whether the exact algorithm serves."""
        return self.players == 2 and not self.opponents.strategies


class Solution(NamedTuple):
    play: Callable[[], Tabulated]
    effort: dict[str, int]
    findings: Sequence[Finding]  # by seat, with the solution in every seat
    seatings: Sequence[Seating] = ()  # if not the solution in every seat
    winnings: Sequence[tuple[float, float]] = ()  # by seat, from named opponents, with the error
    seed: int | None = None

    def about(self, request: Request) -> dict[str, object]:
        told = {"sizes": list(request.sizes), **stack_option(request.stacks), **self.effort}
        if self.findings:
            told |= {"value": self.value[0], "exploitability": fmean(each.gain for each in self.findings)}
        return told | ({"against": request.opponents.labels, "trust": request.trust} if self.seatings else {})

    @property
    def value(self) -> tuple[float, float]:
        """Seat 1's or, against named opponents, that of a whole round of deals. It comes with its error."""
        return mean_of(self.winnings) if self.winnings else (self.findings[0].value, self.findings[0].value_se)


def mean_of(figures: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """Of independent figures, each with its standard error."""
    values, errors = zip(*figures)
    return fmean(values), math.hypot(*errors) / len(errors)


def heads_up(request: Request, run: Run) -> Iterator[Solution]:
    replays, worth = solve_replays(request.start, request.sizes, request.tolerance, run.call)
    tree = whole_tree(request.start, request.sizes, worth)
    if request.efg is not None:
        efg.export(request.efg, request.rules, tree, run.progress)

    def as_strategy(parts: Array) -> Tabulated:
        return as_play([as_plan(tree, parts), *replays], request.rules)

    for parts, (values, gains), iterations, _ in solve_game(tree.game, request.tolerance, run.call, request.iterations):
        play = cache(partial(as_strategy, parts))
        findings = [Finding(EXACT, value, gain) for value, gain in zip(values, gains)]
        yield Solution(play, {"iterations": iterations, "nodes": len(tree.nodes)}, findings)


def at_a_table(request: Request, run: Run) -> Iterator[Solution]:
    start = request.start
    yield _sampled(request, [*replay_parts(start), Part(start, root_at(start), 1, is_main=True)], {}, run)


def against_named(request: Request, run: Run) -> Iterator[Solution]:
    models = []
    for strategy in request.opponents.strategies:
        if not isinstance(model := strategy.built(run), Tabulated):
            raise InputError(f"{strategy.label} reads the table; --against takes only strategies that a table can hold")
        models.append(model)
    named = {
        "against": request.opponents.identity["strategies"],
        "trust": request.trust,
        "iterations": request.iterations,
    }
    solution = _sampled(request, list(against.parts_against(request.rules, models, request.stacks)), named, run)
    plays, starts = [solution.play(), *models], against.starts(request.rules, request.players, request.stacks)
    seatings = [
        Seating(start, [plays[each] for each in against.seated(request.players, seat)], 1 << seat)
        for seat, start in enumerate(starts)
    ]
    winnings = list(against.winnings(plays, starts, _between(run, 1, 1))) if request.is_measured else []
    yield solution._replace(seatings=seatings, winnings=winnings)


def _sampled(request: Request, parts: list[Part], named: dict[str, object], run: Run) -> Solution:
    rules, path = request.rules, request.checkpoint
    identity = {"rules": same_game(rules).describe(), "players": request.players, "sizes": ",".join(request.sizes)}
    identity |= {"seed": run.seed, **stack_option(request.stacks), **named}
    identity |= {"replays": str(rules.buy_in)} if rules.ties == "replay" else {}
    job = Solve(
        rules,
        request.players,
        request.sizes,
        parts,
        USUAL_VISITS,
        seed=run.seed,
        iterations=request.iterations,
        trust=request.trust,
    )
    with nullcontext() if path is None else claimed(path):
        checkpoint = SolverCheckpoint(path, identity, len(parts))
        play = job.run(run.threads.count, _between(run, 0, _SOLVING_SHARE).progress, checkpoint)
    measuring = _between(run, _SOLVING_SHARE, 1)
    findings = list(assess(request.start, request.sizes, play, None, measuring)) if request.is_measured else []
    return Solution(lambda: play, job.effort, findings, seed=run.seed)


def _between(run: Run, start: float, end: float) -> Run:
    return replace(run, span=(run.span[0] + run.span[1] * start, run.span[1] * (end - start)))
