"""What a best response wins from a strategy that fills the other seats."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...engine.chance import Dice
from ...runs.run import Run
from ..rules.isomorphism import hand_classes
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..strategy.tabulated import Tabulated
from .sampled.removal import groups_of, triples_of
from .sampled.response import Response
from .sampled.table import Table
from .sampled.three import exact_value
from .sampled.trial import Cards, try_out
from .sizes import Sizes

USUAL_SAMPLES = 1_000_000
EXACT, SAMPLE = "exact", "sample"
_MOST_CLASSES = 400  # the chances of three hands would take too long to count
_DEALS_AT_ONCE = 2**16


class Finding(NamedTuple):
    """One seat's chips a hand. If sampled, `best` is a lower bound: a better response may exist."""

    method: str
    value: float  # with the strategy itself
    best: float
    value_se: float = 0.0
    best_se: float = 0.0
    gain_se: float = 0.0

    @property
    def gain(self) -> float:
        return self.best - self.value


def assess(start: Position, sizes: Sizes, play: Tabulated, samples: int | None, run: Run) -> Iterator[Finding]:
    """By seat. With no `samples`, it is exact where that is quick."""
    ranking, seats = ranking_of(start.rules), range(start.hand.players)
    table = Table.of(start, [sizes for _ in seats], play)
    if samples is None and len(seats) == 3 and len(hand_classes(ranking).size) <= _MOST_CLASSES:
        triples, found = run.call(lambda: triples_of(ranking, play.group)), []
        for value in run.map(
            lambda job: exact_value(table, triples, *job), [(s, r) for r in (True, False) for s in seats]
        ):
            if value is None:
                break
            found.append(value)
        else:
            yield from (Finding(EXACT, value, best) for best, value in zip(found, found[len(seats) :]))
            return
    groups, deals = groups_of(ranking), samples or USUAL_SAMPLES
    cards = Cards.of(ranking, play.group, groups.of_hand)

    def sampled(seat: int) -> Finding:
        dice, sums = Dice(run.seed, seat), np.zeros((2, 3))
        response = Response.to(table, groups.deals, play.group[groups.example], seat, deals, dice.bits(1, 0, 0))
        for done in range(0, deals, _DEALS_AT_ONCE):
            nets = try_out(table, cards, response, seat, dice.bits(2, 0, done), min(deals - done, _DEALS_AT_ONCE))
            figures = np.array([*nets.T, nets[:, 1] - nets[:, 0]], float)
            sums += figures.sum(axis=1), (figures**2).sum(axis=1)
        means, squares = (sums / deals).tolist()
        errors = [math.sqrt(max(square - mean**2, 0) / (deals - 1)) for mean, square in zip(means, squares)]
        return Finding(SAMPLE, *means[:2], *errors)

    yield from run.map(sampled, seats)
