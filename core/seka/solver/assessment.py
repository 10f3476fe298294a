"""What a best response wins from a strategy that fills the other seats."""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.chance import Dice
from ...game.seating import batches
from ...runs.run import Run
from ..kernels.simulator import Simulator
from ..rules.hand import ENDLESS, PAIRWISE
from ..rules.isomorphism import hand_classes
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..strategy.heuristics import experts_rule
from ..strategy.tabulated import Play, Tabulated
from ..strategy.tree import ANY_SIZE, OFF
from .plan import Plan, root_at
from .replays import SPLIT, Ties, knowing_replays, replay_starts, ties_among
from .sampled.removal import groups_of, triples_of
from .sampled.response import Response
from .sampled.table import Table
from .sampled.three import exact_value
from .sizes import Sizes
from .solving import as_play
from .transcript import transcribe

USUAL_SAMPLES = 1_000_000
EXACT, SAMPLE = "exact", "sample"
_MOST_CLASSES = 400  # the chances of three hands would take too long to count
_REPLAY_SHARE = 100  # each response in a replay gets one part in so many of the effort


class Finding(NamedTuple):
    """One seat's chips a hand. If sampled, the gain is a lower bound: a better response may exist."""

    method: str
    value: float  # with the strategy itself
    gain: float  # what a best response adds to that
    value_se: float = 0.0
    best_se: float = 0.0
    gain_se: float = 0.0

    @property
    def best(self) -> float:
        return self.value + self.gain


def assess(start: Position, sizes: Sizes, play: Play, samples: int | None, run: Run) -> Iterator[Finding]:
    """By seat. With no `samples`, it is exact where that is quick."""
    table = play if isinstance(play, Tabulated) else transcribe(play, start, sizes, run.progress)
    if samples is None and (exact := _exactly(start, sizes, table, run)):
        yield from exact
        return
    deals, seats = samples or USUAL_SAMPLES, np.arange(start.hand.players)
    responder = run.call(lambda: Responder(start, sizes, table, play is table, deals, run.seed))

    def sampled(seat: int) -> Finding:
        simulator = Simulator(start.rules, len(seats), [], (play, responder.in_seat(seat)), run.seed)
        sums = np.zeros((2, 3))
        for numbers in batches(seat * deals, deals, len(seats)):
            own, best = (
                nets_of(simulator, start, numbers, seated)[seat] for seated in (seats * 0, 1 * (seats == seat))
            )
            figures = np.array([own, best, best - own])
            sums += figures.sum(axis=1), (figures**2).sum(axis=1)
        means, squares = (sums / deals).tolist()
        errors = [math.sqrt(max(square - mean**2, 0) / (deals - 1)) for mean, square in zip(means, squares)]
        return Finding(SAMPLE, means[0], means[2], *errors)

    yield from run.map(sampled, seats.tolist())


def nets_of(simulator: Simulator, start: Position, numbers: Array, seated: Array) -> Array:
    """[seat, hand], with the stacks of `start`."""
    stacks = np.add(start.hand.chips, start.hand.paid)
    return simulator.play(numbers, seated, None if stacks[0] == ENDLESS else stacks).net().astype(float)


def _exactly(start: Position, sizes: Sizes, play: Tabulated, run: Run) -> list[Finding]:
    """Nothing, unless there are three players, one pot and one showdown, and the work is not too much."""
    ranking, stakes = ranking_of(start.rules), start.stakes
    is_plain = min(start.hand.chips) > ENDLESS // 2 and stakes.showdown != PAIRWISE and not stakes.replays_ties
    if start.hand.players != 3 or not is_plain or len(hand_classes(ranking).size) > _MOST_CLASSES:
        return []
    triples, found = run.call(lambda: triples_of(ranking, play.group)), []
    table, jobs = Table.of(start, sizes, [play] * 3, triples.example), list(product((True, False), range(3)))
    for value in run.map(lambda job: exact_value(table, triples, job[1], job[0]), jobs):
        if value is None:
            return []
        found.append(value)
    return [Finding(EXACT, value, best - value) for best, value in zip(found, found[3:])]


class Responder:
    """Finds best responses as strategies like any other. Where one has found nothing better, it plays `standing`.

    A transcript is not `whole`: it has only the first deal, so the rule stands in for it.
    """

    def __init__(self, start: Position, sizes: Sizes, standing: Tabulated, whole: bool, effort: int, seed: int) -> None:
        self._start, self._sizes, self._standing, self._effort, self._seed = start, sizes, standing, effort, seed
        self._fallback = standing if whole else experts_rule(start.rules, start.hand.players)
        self._replays = [
            self._respond(at, seat, effort // _REPLAY_SHARE, limit)
            for at, limit in (replay_starts(start) if whole else ())
            for seat in range(at.hand.players)
        ]

    def in_seat(self, seat: int) -> Tabulated:
        own, seats = (
            knowing_replays(self._fallback, *(plan.roots for plan in self._replays)),
            range(self._start.hand.players),
        )
        ties = ties_among(self._start.rules, tuple(own if each == seat else self._fallback for each in seats))
        plans = [self._respond(self._start, seat, self._effort, ANY_SIZE, ties), *self._replays]
        return as_play(plans, self._start.rules, ("max",), self._fallback)

    def _respond(self, at: Position, seat: int, effort: int, pot: int, ties: Ties = SPLIT) -> Plan:
        groups, root = groups_of(ranking_of(at.rules)), root_at(at, orders=1 << seat, pot=pot)
        table = Table.of(at, self._sizes, [self._standing] * at.hand.players, groups.example, ties)
        response, worth = Response.to(table, groups.deals, seat, effort, Dice(self._seed, seat).bits(1, 0, 0))
        root["worth"][0, seat] = worth / at.hand.pot * bool(at.hand.replay)
        plan = Plan.of_response(response, len(groups.example), root)
        return plan if self._fallback is self._standing else plan._replace(beneath=np.full_like(plan.beneath, OFF))
