"""Solving a table with the sampled algorithm, a part at a time: its replays, and then its first deals."""

from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.numba_ext.vectors import VECTOR_WIDTH
from ...errors import InputError
from ...report import Progress
from ...runs.signals import deferred_signals
from ...runs.threads import Threads
from ..rules.hand import UNLIMITED_CHIPS
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.settings import Rules
from ..strategy.bet_sizes import BetSizes
from ..strategy.heuristics import fallback_policy
from ..strategy.tabular import TabularPolicy
from .multiway.card_removal import buckets_of
from .multiway.cfr import MultiwaySolver
from .multiway.seka_game import SekaGame
from .parallel import awaited, map_on_threads
from .replays import SPLIT_TIES, replay_starts, tie_values_among, with_replay_values
from .solved_tree import SolvedTree, root_at
from .storage.checkpoint import SolverCheckpoint
from .tree_policy import policy_with_fallback, translation_threshold

# Effort is counted in the decisions that the solver visits, so that it takes about as long under any rules.
DEFAULT_VISITS = 45_000_000
DEFAULT_ITERATIONS = 2_000  # a small game stops here
MAX_SIZES = 16
REPLAYS_SHARE = 0.25  # of the effort
_REPLAY_EFFORT = {
    2: 1,
    3: 9,
    4: 2,
    5: 2,
    6: 2,
}  # by players: most ties are of two, and one more may join
_CAUTION = 0.9  # a replay of three or more is solved only roughly, so a place in it counts for less than it seems


class Subgame(NamedTuple):
    """A deal to solve."""

    start: Position
    root: Array  # says which deals it stands for
    share: float  # of the effort
    is_main: bool = False  # it has all the threads, values its ties by the replays, and is checkpointed as it goes
    models: tuple[
        TabularPolicy | None, ...
    ] = ()  # by seat, with None for the one that is solved for
    sizes: BetSizes | None = None  # if not the solve's own


def replay_subgames(start: Position) -> list[Subgame]:
    starts = list(replay_starts(start))
    whole = sum(_REPLAY_EFFORT[at.hand.players] for at, _ in starts)
    return [
        Subgame(at, root_at(at, pot=pot), REPLAYS_SHARE * _REPLAY_EFFORT[at.hand.players] / whole)
        for at, pot in starts
    ]


def check_solvable(start: Position, sizes: BetSizes) -> None:
    if len(sizes) > MAX_SIZES:
        raise InputError(
            f"sizes: with three players or more the limit is {MAX_SIZES}, and there are {len(sizes)}"
        )
    if (
        start.rules.max_bet is None
        and "max" in sizes
        and max(start.hand.chips) > UNLIMITED_CHIPS // 2
    ):
        raise InputError(
            "with no max_bet, the largest bets swamp all others; set --max-bet, or give --sizes without max"
        )


def multiway_policy(
    plans: Sequence[SolvedTree], rules: Rules, sizes: BetSizes, fallback: TabularPolicy
) -> TabularPolicy:
    """Where the sizes stop short of the largest bet, one far above them leaves the tree."""
    group, limits = (
        buckets_of(ranking_of(rules)).of_hand,
        partial(translation_threshold, rules.largest_bet),
    )
    return policy_with_fallback(
        SolvedTree.joined(plans), group, fallback, limits, rules.largest_bet * ("max" not in sizes)
    )


@dataclass
class SubgameSolver:
    """With `iterations`, each main part has just so many, and the others no more."""

    rules: Rules
    players: int
    sizes: BetSizes
    subgames: Sequence[Subgame]  # the main ones come last
    visits: int
    seed: int = 0
    iterations: int | None = None
    trust: float = 0
    effort: dict[str, int] = field(
        default_factory=dict
    )  # the iterations and nodes that the last part came to

    @cached_property
    def _rule(self) -> TabularPolicy:
        return fallback_policy(self.rules, self.players)

    def run(
        self, threads: int | None, progress: Progress, checkpoint: SolverCheckpoint
    ) -> TabularPolicy:
        """Ctrl-C waits for the end of an iteration, so that the checkpoint can hold all that was done."""
        plans, whole = checkpoint.plans, sum(part.share for part in self.subgames)

        def tell(share_in_hand: float = 0) -> None:
            progress((sum(self.subgames[each].share for each in plans) + share_in_hand) / whole)

        with closing(Threads(threads)) as pool:
            waiting = [each for each in range(len(self.subgames)) if each not in plans]
            lesser = {
                each: pool.starter(self._solve_alone)(self.subgames[each])
                for each in waiting
                if not self.subgames[each].is_main
            }
            try:
                for each, future in lesser.items():
                    plans[each] = awaited(future, tell)
                    checkpoint.save_if_due()
            except KeyboardInterrupt:
                checkpoint.save()
                raise
            for each in waiting[len(lesser) :]:
                plans[each] = self._solve_together(each, pool, tell, checkpoint)
            ordered = [plans.pop(each) for each in range(len(self.subgames))]
            building: Future[TabularPolicy] = pool.starter(multiway_policy)(
                ordered, self.rules, self.sizes, self._rule
            )
            return awaited(building, lambda: progress(1))

    def _solver(self, part: Subgame, replays: Sequence[SolvedTree] = ()) -> MultiwaySolver:
        groups, models = (
            buckets_of(ranking_of(self.rules)),
            part.models or (None,) * part.start.hand.players,
        )
        own = with_replay_values(self._rule, *(plan.roots for plan in replays))
        ties = (
            tie_values_among(self.rules, tuple(model or own for model in models))
            if replays
            else SPLIT_TIES
        )
        plays = [model or self._rule for model in models]
        table = SekaGame.of(part.start, part.sizes or self.sizes, plays, groups.example, ties)
        modelled = sum(1 << seat for seat, model in enumerate(models) if model)
        return MultiwaySolver(table, groups.deals, self.seed, modelled=modelled, trust=self.trust)

    def _share_done(self, solver: MultiwaySolver, part: Subgame) -> float:
        by_visits = max(
            solver.visits / (part.share * self.visits), solver.iterations / DEFAULT_ITERATIONS
        )
        if self.iterations is None:
            return by_visits
        return float(
            max((solver.iterations / self.iterations) ** 1.5, by_visits * (not part.is_main))
        )

    def _solve_alone(self, part: Subgame) -> SolvedTree:
        solver, root = self._solver(part), part.root.copy()
        while self._share_done(solver, part) < 1:
            solver.iterate()
        if part.start.hand.replay:
            caution = _CAUTION if len(solver.worth) > 2 and not part.models else 1
            root["worth"][0, : len(solver.worth)] = caution * solver.worth / part.start.hand.pot
        return SolvedTree.of(solver, root)

    def _solve_together(
        self, number: int, pool: Threads, tell: Progress, checkpoint: SolverCheckpoint
    ) -> SolvedTree:
        part, plans = self.subgames[number], checkpoint.plans
        solver = self._solver(
            part, [plans[each] for each in sorted(plans) if plans[each].roots["pot"].any()]
        )
        checkpoint.restore(solver, self.iterations)
        if (done := self._share_done(solver, part)) < 1:
            awaited(
                pool.starter(solver.iterate)(), lambda: tell(done * part.share)
            )  # it may compile
        try:
            with deferred_signals() as deliver_signals:
                while (done := self._share_done(solver, part)) < 1:
                    tell(done * part.share)
                    checkpoint.save_if_due(solver)
                    deliver_signals()
                    solver.iterate(partial(map_on_threads, pool), pool.count)
        except KeyboardInterrupt:
            checkpoint.save(solver)
            raise
        if checkpoint.is_kept and number == len(self.subgames) - 1:
            checkpoint.save(solver)
        self.effort = {"iterations": solver.iterations, "nodes": solver.nodes}
        return SolvedTree.of(solver, part.root)


def resolve_subgame(
    position: Position, reach: Array, sizes: BetSizes, visits: int
) -> TabularPolicy:
    """A quick solution of the rest of a deal. It plays from `position` on, in any seat.

    `reach[seat, hand]` is in proportion to the chance that the seat would have played so far with that hand.
    """
    ranking, fallback = (
        ranking_of(position.rules),
        fallback_policy(position.rules, position.hand.players),
    )
    groups, dealt = buckets_of(ranking), ranking.deck.dealt
    sums = np.array(
        [np.bincount(groups.of_hand[dealt], each[dealt], VECTOR_WIDTH) for each in reach]
    )
    table = SekaGame.of(position, sizes, [fallback] * position.hand.players, groups.example)
    solver = MultiwaySolver(
        table,
        groups.deals,
        reach=sums / np.maximum(np.bincount(groups.of_hand[dealt], minlength=VECTOR_WIDTH), 1),
    )
    while solver.visits < visits and solver.iterations < DEFAULT_ITERATIONS:
        solver.iterate()
    return multiway_policy(
        [SolvedTree.of(solver, root_at(position))], position.rules, sizes, fallback
    )
