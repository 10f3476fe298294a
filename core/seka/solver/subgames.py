"""Solving a table with the multiway solver, one subgame at a time.

A *subgame* here is one whole deal: a first deal with some stacks, or a replay for some pot. The
minor ones are solved side by side, one to a thread. Each main one then has all the threads, and
values its ties by the solved replays.

Effort is counted in the decisions that the solver visits, so that a solve takes about as long
under any rules, and gives the same result on any machine.
"""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.numba_ext.vectors import VECTOR_WIDTH
from ...errors import InputError
from ...report import Progress
from ...runs.runner import awaited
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
from .parallel import map_on_threads
from .replays import SPLIT_TIES, replay_starts, tie_values_among, with_replay_values
from .solved_tree import SolvedTree, root_at
from .storage.checkpoint import SolverCheckpoint
from .tree_policy import policy_with_fallback, translation_threshold

DEFAULT_VISITS = 45_000_000
DEFAULT_ITERATIONS = 2_000  # a small game stops here
MAX_SIZES = 16
REPLAYS_SHARE = 0.25  # of the effort

# The replays' shares of their effort, by players. Most ties are of two, and one more may join.
REPLAY_WEIGHTS = {2: 1, 3: 9, 4: 2, 5: 2, 6: 2}
_ROUGH_REPLAY_DISCOUNT = 0.9
_VISITS_GROWTH = 1.5  # the visits of a solve grow about as its iterations to this power


class Subgame(NamedTuple):
    """A deal to solve."""

    start: Position
    root: Array  # the ROOT records that say which deals it stands for
    sizes: BetSizes
    visits: float  # the effort to spend on it
    is_main: bool = False
    # By seat: a known strategy that is to be exploited, or None for the seat that is solved for.
    models: tuple[TabularPolicy | None, ...] = ()
    # A replay of three or more is solved only roughly, so a seat in it is worth less than the
    # solver thinks. Its worth is multiplied by this.
    discount: float = _ROUGH_REPLAY_DISCOUNT


def table_subgames(start: Position, sizes: BetSizes, visits: float) -> list[Subgame]:
    """Return the subgames of one table: its replays, if ties have them, and then its first deal."""
    replays = list(replay_starts(start))
    total_weight = sum(REPLAY_WEIGHTS[position.hand.players] for position, _ in replays)
    subgames = []
    for position, pot in replays:
        share = REPLAYS_SHARE * REPLAY_WEIGHTS[position.hand.players] / total_weight
        subgames.append(Subgame(position, root_at(position, pot=pot), sizes, share * visits))
    return [*subgames, Subgame(start, root_at(start), sizes, visits, is_main=True)]


def check_solvable(start: Position, sizes: BetSizes) -> None:
    """Refuse sizes that the multiway solver cannot learn."""
    if len(sizes) > MAX_SIZES:
        raise InputError(
            f"sizes: with three players or more the limit is {MAX_SIZES}, "
            f"and there are {len(sizes)}"
        )
    has_stacks = max(start.hand.chips) <= UNLIMITED_CHIPS // 2
    if start.rules.max_bet is None and "max" in sizes and not has_stacks:
        raise InputError(
            "with no max_bet, the largest bets swamp all others; "
            "set --max-bet, or give --sizes without max"
        )


def multiway_policy(
    solved: Sequence[SolvedTree], rules: Rules, sizes: BetSizes, fallback: TabularPolicy
) -> TabularPolicy:
    """Return the policy that plays some solved subgames, and the fallback where they end.

    If the sizes stop short of the largest bet, an amount far above them leaves the tree.
    """
    return policy_with_fallback(
        SolvedTree.joined(solved),
        buckets_of(ranking_of(rules)).of_hand,
        fallback,
        partial(translation_threshold, rules.largest_bet),
        0 if "max" in sizes else rules.largest_bet,
    )


@dataclass
class SubgameSolver:
    """A solve of some subgames for a table of `players`. The main subgames come last.

    With `iterations`, each main subgame gets just so many, and the minor ones no more.
    """

    rules: Rules
    players: int
    subgames: Sequence[Subgame]
    seed: int = 0
    iterations: int | None = None
    trust: float = 0  # the probability that a modelled seat plays as its model does
    known_roots: Sequence[Array] = ()  # of subgames solved elsewhere, for what replays are worth
    effort: dict[str, int] = field(default_factory=dict)  # the last subgame's iterations and nodes

    @cached_property
    def _fallback(self) -> TabularPolicy:
        return fallback_policy(self.rules, self.players)

    def run(
        self, threads: int | None, progress: Progress, checkpoint: SolverCheckpoint
    ) -> TabularPolicy:
        """Solve the subgames that the checkpoint lacks, and return the policy of them all."""
        finished = checkpoint.finished
        all_visits = sum(subgame.visits for subgame in self.subgames)

        def report(unfinished_visits: float = 0) -> None:
            finished_visits = sum(self.subgames[number].visits for number in finished)
            progress((finished_visits + unfinished_visits) / all_visits)

        waiting = [number for number in range(len(self.subgames)) if number not in finished]
        with closing(Threads(threads)) as pool:
            start_minor = pool.starter(self._solve_minor)
            minor = {
                number: start_minor(self.subgames[number])
                for number in waiting
                if not self.subgames[number].is_main
            }
            try:
                for number, future in minor.items():
                    finished[number] = awaited(future, report)
                    checkpoint.save_if_due()
            except KeyboardInterrupt:
                checkpoint.save()
                raise
            for number in waiting[len(minor) :]:
                finished[number] = self._solve_main(number, pool, report, checkpoint)
            solved = [finished.pop(number) for number in range(len(self.subgames))]
            sizes = self.subgames[-1].sizes
            building = pool.starter(multiway_policy)(solved, self.rules, sizes, self._fallback)
            policy: TabularPolicy = awaited(building, lambda: progress(1))
        return policy.with_bet_sizes(sizes_by_root(self.subgames))

    def _solver(self, subgame: Subgame, roots: Sequence[Array] = ()) -> MultiwaySolver:
        """Return a new solver, whose ties are worth what the replays among the `roots` say."""
        buckets = buckets_of(ranking_of(self.rules))
        models = subgame.models or (None,) * subgame.start.hand.players
        ties = SPLIT_TIES
        if any(subgame_roots["pot"].any() for subgame_roots in roots):
            informed = with_replay_values(self._fallback, *roots)
            ties = tie_values_among(self.rules, tuple(model or informed for model in models))
        policies = [model or self._fallback for model in models]
        game = SekaGame.of(subgame.start, subgame.sizes, policies, buckets.example, ties)
        modelled = sum(1 << seat for seat, model in enumerate(models) if model)
        return MultiwaySolver(game, buckets.deals, self.seed, modelled=modelled, trust=self.trust)

    def _share_done(self, solver: MultiwaySolver, subgame: Subgame) -> float:
        """Return how far the solver has got. It is finished at 1."""
        by_default = max(solver.visits / subgame.visits, solver.iterations / DEFAULT_ITERATIONS)
        if self.iterations is None:
            return by_default
        by_iterations = float((solver.iterations / self.iterations) ** _VISITS_GROWTH)
        return by_iterations if subgame.is_main else max(by_iterations, by_default)

    def _solve_minor(self, subgame: Subgame) -> SolvedTree:
        """Solve a subgame on one thread. A replay's root records each seat's share of its pot."""
        solver = self._solver(subgame)
        while self._share_done(solver, subgame) < 1:
            solver.iterate()
        root = subgame.root.copy()
        hand = subgame.start.hand
        if hand.replay:
            discount = subgame.discount if hand.players > 2 and not subgame.models else 1
            root["worth"][0, : hand.players] = discount * solver.worth / hand.pot
        return SolvedTree.of(solver, root)

    def _solve_main(
        self, number: int, pool: Threads, report: Progress, checkpoint: SolverCheckpoint
    ) -> SolvedTree:
        """Solve a subgame on all the threads, from where the checkpoint left off.

        Ctrl-C waits for the end of an iteration, so that the checkpoint holds all that was done.
        """
        subgame = self.subgames[number]
        roots = [solved.roots for _, solved in sorted(checkpoint.finished.items())]
        solver = self._solver(subgame, [*self.known_roots, *roots])
        checkpoint.restore(solver, self.iterations)
        done = self._share_done(solver, subgame)
        if done < 1:  # the first iteration may compile
            awaited(pool.starter(solver.iterate)(), lambda: report(done * subgame.visits))
        try:
            with deferred_signals() as deliver_signals:
                while (done := self._share_done(solver, subgame)) < 1:
                    report(done * subgame.visits)
                    checkpoint.save_if_due(solver)
                    deliver_signals()
                    solver.iterate(partial(map_on_threads, pool), pool.count)
        except KeyboardInterrupt:
            checkpoint.save(solver)
            raise
        if checkpoint.is_kept and number == len(self.subgames) - 1:
            checkpoint.save(solver)
        self.effort = {"iterations": solver.iterations, "nodes": solver.nodes}
        return SolvedTree.of(solver, subgame.root)


def sizes_by_root(subgames: Sequence[Subgame]) -> list[BetSizes]:
    """Return the sizes of each root of the policy that plays the subgames."""
    return [subgame.sizes for subgame in subgames for _ in subgame.root]


def resolve_subgame(
    position: Position, reach: Array, sizes: BetSizes, visits: int
) -> TabularPolicy:
    """Return a quick solution of the rest of a deal. It plays from `position` on, in any seat.

    `reach[seat, hand]` is in proportion to the probability that the seat would have played as it
    has with that hand.
    """
    ranking = ranking_of(position.rules)
    buckets = buckets_of(ranking)
    dealt = ranking.deck.dealt
    bucket_of_hand = buckets.of_hand[dealt]
    totals = [np.bincount(bucket_of_hand, by_hand[dealt], VECTOR_WIDTH) for by_hand in reach]
    bucket_sizes = np.bincount(bucket_of_hand, minlength=VECTOR_WIDTH)
    mean_reach = np.array(totals) / np.maximum(bucket_sizes, 1)

    players = position.hand.players
    fallback = fallback_policy(position.rules, players)
    game = SekaGame.of(position, sizes, [fallback] * players, buckets.example)
    solver = MultiwaySolver(game, buckets.deals, reach=mean_reach)
    while solver.visits < visits and solver.iterations < DEFAULT_ITERATIONS:
        solver.iterate()
    solved = SolvedTree.of(solver, root_at(position))
    return multiway_policy([solved], position.rules, sizes, fallback)
