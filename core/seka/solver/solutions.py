"""The four kinds of `solve`: shipped, exact, sampled, and against named opponents."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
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
from .expert import expert
from .heads_up import efg
from .heads_up.convergence import solve_game
from .heads_up.equilibrium import (
    heads_up_policy,
    heads_up_solved_tree,
    replay_values,
    solve_replays,
)
from .heads_up.tree import whole_tree
from .library.measuring import measure_heads_up
from .library.shipped import shipped_figures
from .limits import StoppingRule
from .storage.checkpoint import SolverCheckpoint
from .storage.strategy_files import without_replay_settings
from .subgames import DEFAULT_VISITS, Subgame, SubgameSolver, table_subgames

_SOLVING_SHARE = 0.7  # of the time; the rest goes on measuring the solution

Figure = tuple[float, float]  # an estimate and its standard error


class SolveRequest(NamedTuple):
    """The checked options of `solve`."""

    rules: Rules
    players: int
    stacks: tuple[int, ...] | None
    sizes: BetSizes
    stopping: StoppingRule
    opponents: TableSetup[Rules, AnyPolicy]
    trust: float
    efg: FilePath | None
    checkpoint: FilePath | None
    is_shipped: bool  # the answer is a solution that comes with the package
    is_exact: bool  # the solution is from the heads-up solver, and nothing is sampled
    is_measured: bool  # the values and the exploitability are wanted

    @property
    def start(self) -> Position:
        """Return the position after the antes."""
        return Position.start(self.rules, self.players, self.stacks)


class ChartSeating(NamedTuple):
    """A table at which a strategy chart follows the play."""

    start: Position
    policies: Sequence[TabularPolicy]  # by seat
    charted: int  # a mask of the seats whose play is charted


class Solution(NamedTuple):
    """A solved strategy, and what was measured of it."""

    policy: Callable[[], TabularPolicy]  # it is built on the first call
    effort: dict[str, int]  # nodes and, unless the solution is shipped, iterations
    findings: Sequence[SeatExploitability]  # by seat, with the solution in every seat
    seatings: Sequence[ChartSeating] = ()  # among named opponents, with the solution in each seat
    winnings: Sequence[Figure] = ()  # by seat: chips per hand from the named opponents
    seed: int | None = None

    def about(self, request: SolveRequest) -> dict[str, object]:
        """Return what a saved strategy's file says of how it was solved."""
        about = {"sizes": list(request.sizes), **stack_option(request.stacks), **self.effort}
        if self.findings:
            about["value"] = self.value[0]
            about["exploitability"] = self.exploitability[0]
        if self.seatings:
            about["against"] = request.opponents.labels
            about["trust"] = request.trust
        return about

    @property
    def value(self) -> Figure:
        """Return seat 1's chips per hand or, against named opponents, the mean over the seats."""
        if self.winnings:
            return mean_of_estimates(self.winnings)
        return self.findings[0].value, self.findings[0].value_se

    @property
    def exploitability(self) -> Figure:
        """Return the mean over the seats of what a best response gains."""
        return mean_of_estimates([(seat.gain, seat.gain_se) for seat in self.findings])


def mean_of_estimates(figures: Sequence[Figure]) -> Figure:
    """Return the mean of independent estimates, with its standard error."""
    values, errors = zip(*figures)
    return fmean(values), math.hypot(*errors) / len(errors)


def solutions(request: SolveRequest, run: Run) -> Iterator[Solution]:
    """Yield better and better solutions where the solver is exact, and otherwise just one."""
    if request.is_shipped:
        yield _shipped_solution(request, run)
    elif request.is_exact:
        yield from _solve_exactly(request, run)
    elif request.opponents.strategies:
        yield _solve_against(request, run)
    else:
        subgames = table_subgames(request.start, request.sizes, DEFAULT_VISITS)
        yield _solve_by_sampling(request, subgames, {}, run)


def _shipped_solution(request: SolveRequest, run: Run) -> Solution:
    """Return `expert` for the table, with its figures under the rules that were asked for."""
    policy = expert(request.rules, request.players, run.progress)
    findings = _shipped_findings(request, policy, run) if request.is_measured else []
    seed = None if request.is_exact else run.seed
    return Solution(lambda: policy, {"nodes": policy.tree.size}, findings, seed=seed)


def _shipped_findings(
    request: SolveRequest, policy: TabularPolicy, run: Run
) -> list[SeatExploitability]:
    if figures := shipped_figures(request.rules, request.players):
        return figures
    if request.is_exact:
        return measure_heads_up(policy, request.start, request.sizes)
    return list(measure_exploitability(request.start, request.sizes, policy, None, run))


def _solve_exactly(request: SolveRequest, run: Run) -> Iterator[Solution]:
    start = request.start
    with _checkpoint(request, {"method": EXACT}, subgames=1) as checkpoint:
        finished = checkpoint.finished
        for replay in solve_replays(
            start, request.sizes, request.stopping, run.threads, run.progress, skip=len(finished)
        ):
            finished[len(finished)] = replay
            checkpoint.save()
        replays = list(finished.values())
        tree = whole_tree(start, request.sizes, replay_values(start, replays))
        if request.efg is not None:
            efg.export(request.efg, request.rules, tree, run.progress)

        def policy_of(weights: Array) -> TabularPolicy:
            trees = [heads_up_solved_tree(tree, weights), *replays]
            return heads_up_policy(trees, request.rules, request.sizes)

        estimates = solve_game(tree.game, request.stopping, run.threads, run.progress, checkpoint)
        for weights, assessment, iterations in estimates:
            findings = [SeatExploitability(EXACT, *seat) for seat in zip(*assessment)]
            effort = {"iterations": iterations, "nodes": len(tree.nodes)}
            yield Solution(cache(partial(policy_of, weights)), effort, findings)


def _solve_against(request: SolveRequest, run: Run) -> Solution:
    models = []
    for strategy in request.opponents.strategies:
        model = strategy.build_policy(run)
        if not isinstance(model, TabularPolicy):
            raise InputError(
                f"{strategy.label} reads the table; "
                "--against takes only strategies that a table can hold"
            )
        models.append(model)
    identity = {
        "against": request.opponents.identity["strategies"],
        "trust": request.trust,
        "iterations": request.stopping.iterations,
    }
    subgames = list(
        exploitative.subgames_against(
            request.rules, models, request.stacks, request.sizes, DEFAULT_VISITS
        )
    )
    solution = _solve_by_sampling(request, subgames, identity, run)

    policies = [solution.policy(), *models]
    starts = exploitative.start_positions(request.rules, request.players, request.stacks)
    seatings = []
    for seat, start in enumerate(starts):
        seated = [policies[player] for player in exploitative.seating_from(request.players, seat)]
        seatings.append(ChartSeating(start, seated, 1 << seat))
    winnings = []
    if request.is_measured:
        winnings = list(exploitative.winnings(policies, starts, _between(run, 1, 1)))
    return solution._replace(seatings=seatings, winnings=winnings)


def _solve_by_sampling(
    request: SolveRequest, subgames: list[Subgame], identity: dict[str, object], run: Run
) -> Solution:
    solver = SubgameSolver(
        request.rules,
        request.players,
        subgames,
        seed=run.seed,
        iterations=request.stopping.iterations,
        trust=request.trust,
    )
    with _checkpoint(request, {"seed": run.seed, **identity}, len(subgames)) as checkpoint:
        solving = _between(run, 0, _SOLVING_SHARE)
        policy = solver.run(run.threads.count, solving.progress, checkpoint)
    findings = []
    if request.is_measured:
        measuring = _between(run, _SOLVING_SHARE, 1)
        findings = list(
            measure_exploitability(request.start, request.sizes, policy, None, measuring)
        )
    return Solution(lambda: policy, solver.effort, findings, seed=run.seed)


@contextmanager
def _checkpoint(
    request: SolveRequest, identity: dict[str, object], subgames: int
) -> Iterator[SolverCheckpoint]:
    """Open and lock the checkpoint. `identity` is what else decides this kind of solution."""
    rules = request.rules
    identity = {
        "rules": without_replay_settings(rules).describe(),
        "players": request.players,
        "sizes": ",".join(request.sizes),
        **stack_option(request.stacks),
        **identity,
    }
    if rules.ties == "replay":
        identity["replays"] = str(rules.buy_in)
    path = request.checkpoint
    with nullcontext() if path is None else exclusive_lock(path):
        yield SolverCheckpoint(path, identity, subgames)


def _between(run: Run, start: float, end: float) -> Run:
    """Return the run whose progress fills that stretch of this one's."""
    offset, length = run.span
    return replace(run, span=(offset + length * start, length * (end - start)))
