"""Solving a table with the sampled algorithm, a part at a time: its replays, and then its first deals."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

import numpy as np

from ...engine.arrays import Array
from ...errors import InputError
from ...report import Progress
from ...runs.runner import PATIENCE
from ...runs.signals import deferred_signals
from ...runs.threads import Threads
from ..rules.hand import ENDLESS
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.settings import Rules
from ..strategy.heuristics import experts_rule
from ..strategy.tabulated import Tabulated
from .checkpoint import SolverCheckpoint
from .plan import Plan, root_at
from .playing import boundary, over
from .replays import SPLIT, knowing_replays, replay_starts, ties_among
from .sampled.cfr import Solver
from .sampled.removal import groups_of
from .sampled.table import Table
from .sampled.vectors import WIDTH
from .sizes import Sizes

T = TypeVar("T")

# Effort is counted in the decisions that the solver visits, so that it takes about as long under any rules.
USUAL_VISITS = 45_000_000
USUAL_ITERATIONS = 2_000  # a small game stops here
MOST_SIZES = 16
REPLAYS_SHARE = 0.25  # of the effort
_REPLAY_EFFORT = {2: 1, 3: 9, 4: 2, 5: 2, 6: 2}  # by players: most ties are of two, and one more may join
_CAUTION = 0.9  # a replay of three or more is solved only roughly, so a place in it counts for less than it seems


class Part(NamedTuple):
    """A deal to solve."""

    start: Position
    root: Array  # says which deals it stands for
    share: float  # of the effort
    is_main: bool = False  # it has all the threads, values its ties by the replays, and is checkpointed as it goes
    models: tuple[Tabulated | None, ...] = ()  # by seat, with None for the one that is solved for
    sizes: Sizes | None = None  # if not the solve's own


def replay_parts(start: Position) -> list[Part]:
    starts = list(replay_starts(start))
    whole = sum(_REPLAY_EFFORT[at.hand.players] for at, _ in starts)
    return [
        Part(at, root_at(at, pot=pot), REPLAYS_SHARE * _REPLAY_EFFORT[at.hand.players] / whole) for at, pot in starts
    ]


def check_table(start: Position, sizes: Sizes) -> None:
    if len(sizes) > MOST_SIZES:
        raise InputError(f"sizes: with three players or more the limit is {MOST_SIZES}, and there are {len(sizes)}")
    if start.rules.max_bet is None and "max" in sizes and max(start.hand.chips) > ENDLESS // 2:
        raise InputError(
            "with no max_bet, the largest bets swamp all others; set --max-bet, or give --sizes without max"
        )


def as_play(plans: Sequence[Plan], rules: Rules, sizes: Sizes, fallback: Tabulated) -> Tabulated:
    """Where the sizes stop short of the largest bet, one far above them leaves the tree."""
    group, limits = groups_of(ranking_of(rules)).of_hand, partial(boundary, rules.largest_bet)
    return over(Plan.joined(plans), group, fallback, limits, rules.largest_bet * ("max" not in sizes))


@dataclass
class Solve:
    """With `iterations`, each main part has just so many, and the others no more."""

    rules: Rules
    players: int
    sizes: Sizes
    parts: Sequence[Part]  # the main ones come last
    visits: int
    seed: int = 0
    iterations: int | None = None
    trust: float = 0
    effort: dict[str, int] = field(default_factory=dict)  # the iterations and nodes that the last part came to

    @cached_property
    def _rule(self) -> Tabulated:
        return experts_rule(self.rules, self.players)

    def run(self, threads: int | None, progress: Progress, checkpoint: SolverCheckpoint) -> Tabulated:
        """Ctrl-C waits for the end of an iteration, so that the checkpoint can hold all that was done."""
        plans, whole = checkpoint.plans, sum(part.share for part in self.parts)

        def tell(share_in_hand: float = 0) -> None:
            progress((sum(self.parts[each].share for each in plans) + share_in_hand) / whole)

        with closing(Threads(threads)) as pool:
            waiting = [each for each in range(len(self.parts)) if each not in plans]
            lesser = {
                each: pool.starter(self._solve_alone)(self.parts[each])
                for each in waiting
                if not self.parts[each].is_main
            }
            try:
                for each, future in lesser.items():
                    plans[each] = _awaited(future, tell)
                    checkpoint.save_if_due()
            except KeyboardInterrupt:
                checkpoint.save()
                raise
            for each in waiting[len(lesser) :]:
                plans[each] = self._solve_together(each, pool, tell, checkpoint)
            ordered = [plans.pop(each) for each in range(len(self.parts))]
            building: Future[Tabulated] = pool.starter(as_play)(ordered, self.rules, self.sizes, self._rule)
            return _awaited(building, lambda: progress(1))

    def _solver(self, part: Part, replays: Sequence[Plan] = ()) -> Solver:
        groups, models = groups_of(ranking_of(self.rules)), part.models or (None,) * part.start.hand.players
        own = knowing_replays(self._rule, *(plan.roots for plan in replays))
        ties = ties_among(self.rules, tuple(model or own for model in models)) if replays else SPLIT
        plays = [model or self._rule for model in models]
        table = Table.of(part.start, part.sizes or self.sizes, plays, groups.example, ties)
        modelled = sum(1 << seat for seat, model in enumerate(models) if model)
        return Solver(table, groups.deals, self.seed, modelled=modelled, trust=self.trust)

    def _share_done(self, solver: Solver, part: Part) -> float:
        by_visits = max(solver.visits / (part.share * self.visits), solver.iterations / USUAL_ITERATIONS)
        if self.iterations is None:
            return by_visits
        return float(max((solver.iterations / self.iterations) ** 1.5, by_visits * (not part.is_main)))

    def _solve_alone(self, part: Part) -> Plan:
        solver, root = self._solver(part), part.root.copy()
        while self._share_done(solver, part) < 1:
            solver.iterate()
        if part.start.hand.replay:
            caution = _CAUTION if len(solver.worth) > 2 and not part.models else 1
            root["worth"][0, : len(solver.worth)] = caution * solver.worth / part.start.hand.pot
        return Plan.of(solver, root)

    def _solve_together(self, number: int, pool: Threads, tell: Progress, checkpoint: SolverCheckpoint) -> Plan:
        def on_threads(function: Callable[[int], int], items: Sequence[int]) -> list[int]:
            return [future.result() for future in list(map(pool.starter(function), items))]

        part, plans = self.parts[number], checkpoint.plans
        solver = self._solver(part, [plans[each] for each in sorted(plans) if plans[each].roots["pot"].any()])
        checkpoint.restore(number, solver)
        if self.iterations and solver.iterations > self.iterations:
            raise InputError(
                f"the checkpoint already holds {solver.iterations:,} iterations, more than the "
                f"{self.iterations:,} asked for. Ask for at least that many, or name another checkpoint file"
            )
        if (done := self._share_done(solver, part)) < 1:
            _awaited(pool.starter(solver.iterate)(), lambda: tell(done * part.share))  # it may compile
        try:
            with deferred_signals() as deliver_signals:
                while (done := self._share_done(solver, part)) < 1:
                    tell(done * part.share)
                    checkpoint.save_if_due(number, solver)
                    deliver_signals()
                    solver.iterate(on_threads, pool.count)
        except KeyboardInterrupt:
            checkpoint.save(number, solver)
            raise
        if checkpoint.is_kept and number == len(self.parts) - 1:
            checkpoint.save(number, solver)
        self.effort = {"iterations": solver.iterations, "nodes": solver.nodes}
        return Plan.of(solver, part.root)


def _awaited(future: Future[T], tell: Callable[[], None]) -> T:
    while not wait([future], PATIENCE).done:
        tell()
    return future.result()


def solve_from(position: Position, reach: Array, sizes: Sizes, visits: int) -> Tabulated:
    """A quick solution of the rest of a deal. It plays from `position` on, in any seat.

    `reach[seat, hand]` is in proportion to the chance that the seat would have played so far with that hand.
    """
    ranking, fallback = ranking_of(position.rules), experts_rule(position.rules, position.hand.players)
    groups, dealt = groups_of(ranking), ranking.deck.dealt
    sums = np.array([np.bincount(groups.of_hand[dealt], each[dealt], WIDTH) for each in reach])
    table = Table.of(position, sizes, [fallback] * position.hand.players, groups.example)
    solver = Solver(
        table, groups.deals, reach=sums / np.maximum(np.bincount(groups.of_hand[dealt], minlength=WIDTH), 1)
    )
    while solver.visits < visits and solver.iterations < USUAL_ITERATIONS:
        solver.iterate()
    return as_play([Plan.of(solver, root_at(position))], position.rules, sizes, fallback)
