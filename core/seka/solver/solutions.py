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
from ...files import FilePath, exclusive_lock
from ...game.registry import TableSetup
from ...runs.run import Run
from ..rules.position import Position
from ..rules.settings import Rules
from ..rules.stacks import stack_option
from ..strategy.bet_sizes import BetSizes
from ..strategy.tabular import AnyPolicy, TabularPolicy
from . import exploitative
from .best_response.exploitability import EXACT, SeatExploitability, measure_exploitability
from .heads_up import efg
from .heads_up.convergence import solve_game
from .heads_up.equilibrium import heads_up_policy, heads_up_solved_tree, solve_replays
from .heads_up.tree import whole_tree
from .solved_tree import root_at
from .storage.checkpoint import SolverCheckpoint
from .storage.strategy_files import without_replay_settings
from .subgames import DEFAULT_VISITS, Subgame, SubgameSolver, replay_subgames

_SOLVING_SHARE = 0.7  # of the time; the rest goes on measuring the solution


class SolveRequest(NamedTuple):
    rules: Rules
    players: int
    stacks: tuple[int, ...] | None
    sizes: BetSizes
    tolerance: float
    iterations: int | None
    opponents: TableSetup[Rules, AnyPolicy]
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


class ChartSeating(NamedTuple):
    start: Position
    policies: Sequence[TabularPolicy]  # by seat
    charted: int  # a mask of the seats whose play is told


class Solution(NamedTuple):
    policy: Callable[[], TabularPolicy]
    effort: dict[str, int]
    findings: Sequence[SeatExploitability]  # by seat, with the solution in every seat
    seatings: Sequence[ChartSeating] = ()  # if not the solution in every seat
    winnings: Sequence[tuple[float, float]] = ()  # by seat, from named opponents, with the error
    seed: int | None = None

    def about(self, request: SolveRequest) -> dict[str, object]:
        told = {"sizes": list(request.sizes), **stack_option(request.stacks), **self.effort}
        if self.findings:
            told |= {
                "value": self.value[0],
                "exploitability": fmean(each.gain for each in self.findings),
            }
        return told | (
            {"against": request.opponents.labels, "trust": request.trust} if self.seatings else {}
        )

    @property
    def value(self) -> tuple[float, float]:
        """Seat 1's or, against named opponents, that of a whole round of deals. It comes with its error."""
        return (
            mean_of_estimates(self.winnings)
            if self.winnings
            else (self.findings[0].value, self.findings[0].value_se)
        )


def mean_of_estimates(figures: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """Of independent figures, each with its standard error."""
    values, errors = zip(*figures)
    return fmean(values), math.hypot(*errors) / len(errors)


def solve_heads_up(request: SolveRequest, run: Run) -> Iterator[Solution]:
    replays, worth = solve_replays(request.start, request.sizes, request.tolerance, run.call)
    tree = whole_tree(request.start, request.sizes, worth)
    if request.efg is not None:
        efg.export(request.efg, request.rules, tree, run.progress)

    def as_strategy(parts: Array) -> TabularPolicy:
        return heads_up_policy([heads_up_solved_tree(tree, parts), *replays], request.rules)

    for parts, (values, gains), iterations, _ in solve_game(
        tree.game, request.tolerance, run.call, request.iterations
    ):
        play = cache(partial(as_strategy, parts))
        findings = [SeatExploitability(EXACT, value, gain) for value, gain in zip(values, gains)]
        yield Solution(play, {"iterations": iterations, "nodes": len(tree.nodes)}, findings)


def solve_multiway(request: SolveRequest, run: Run) -> Iterator[Solution]:
    start = request.start
    yield _sampled(
        request, [*replay_subgames(start), Subgame(start, root_at(start), 1, is_main=True)], {}, run
    )


def solve_against(request: SolveRequest, run: Run) -> Iterator[Solution]:
    models = []
    for strategy in request.opponents.strategies:
        if not isinstance(model := strategy.build_policy(run), TabularPolicy):
            raise InputError(
                f"{strategy.label} reads the table; --against takes only strategies that a table can hold"
            )
        models.append(model)
    named = {
        "against": request.opponents.identity["strategies"],
        "trust": request.trust,
        "iterations": request.iterations,
    }
    solution = _sampled(
        request,
        list(exploitative.subgames_against(request.rules, models, request.stacks)),
        named,
        run,
    )
    plays, starts = (
        [solution.policy(), *models],
        exploitative.start_positions(request.rules, request.players, request.stacks),
    )
    seatings = [
        ChartSeating(
            start,
            [plays[each] for each in exploitative.seating_from(request.players, seat)],
            1 << seat,
        )
        for seat, start in enumerate(starts)
    ]
    winnings = (
        list(exploitative.winnings(plays, starts, _between(run, 1, 1)))
        if request.is_measured
        else []
    )
    yield solution._replace(seatings=seatings, winnings=winnings)


def _sampled(
    request: SolveRequest, parts: list[Subgame], named: dict[str, object], run: Run
) -> Solution:
    rules, path = request.rules, request.checkpoint
    identity = {
        "rules": without_replay_settings(rules).describe(),
        "players": request.players,
        "sizes": ",".join(request.sizes),
    }
    identity |= {"seed": run.seed, **stack_option(request.stacks), **named}
    identity |= {"replays": str(rules.buy_in)} if rules.ties == "replay" else {}
    job = SubgameSolver(
        rules,
        request.players,
        request.sizes,
        parts,
        DEFAULT_VISITS,
        seed=run.seed,
        iterations=request.iterations,
        trust=request.trust,
    )
    with nullcontext() if path is None else exclusive_lock(path):
        checkpoint = SolverCheckpoint(path, identity, len(parts))
        play = job.run(run.threads.count, _between(run, 0, _SOLVING_SHARE).progress, checkpoint)
    measuring = _between(run, _SOLVING_SHARE, 1)
    findings = (
        list(measure_exploitability(request.start, request.sizes, play, None, measuring))
        if request.is_measured
        else []
    )
    return Solution(lambda: play, job.effort, findings, seed=run.seed)


def _between(run: Run, start: float, end: float) -> Run:
    return replace(run, span=(run.span[0] + run.span[1] * start, run.span[1] * (end - start)))
