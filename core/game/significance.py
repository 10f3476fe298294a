"""The two statistical tests of an audit. Both err towards finding nothing."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import NamedTuple

MIN_HANDS = 100
MIN_EXPECTED = 10  # of each card, before a count is judged


class AuditResult(NamedTuple):
    hands: int
    statistic: float | None = None  # None if there are too few
    p_value: float | None = None


class DeckShape(NamedTuple):
    size: int
    kinds: int  # of card that are told apart, each as common as the others


class ChiSquaredTest:
    """Pearson's test that every kind of card comes equally often to each place."""

    def __init__(self) -> None:
        self.hands = 0
        self.cards: defaultdict[tuple[DeckShape, Hashable], Counter[int]] = defaultdict(
            Counter
        )  # by deck and place

    def finding(self) -> AuditResult:
        statistic, freedom = 0.0, 0
        for (deck, _), counts in self.cards.items():
            if (expected := counts.total() / deck.kinds) >= MIN_EXPECTED:
                pearson = sum(count**2 for count in counts.values()) / expected - counts.total()
                statistic += pearson * (
                    1 - 1 / deck.size
                )  # the most that sharing one deck can add is taken off
                freedom += deck.kinds - 1
        if not freedom or self.hands < MIN_HANDS:
            return AuditResult(self.hands)
        return AuditResult(self.hands, statistic, chi_squared_tail(statistic, freedom))


def chi_squared_tail(statistic: float, freedom: int) -> float:
    half = max(statistic / 2, 1e-300)
    powers = (freedom / 2 - step for step in range(1, freedom // 2 + 1))
    series = sum(
        math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers
    )
    return min(series + math.erfc(math.sqrt(half)) * (freedom % 2), 1.0)


class MartingaleTest:
    """A z-test of a sum of terms, each of which has mean 0 and a known variance whatever came before it."""

    def __init__(self, sides: int = 1) -> None:
        self.hands, self._sides = 0, sides
        self._total = self._variance = self._largest = 0.0

    def add(self, term: float, variance: float) -> None:
        self._total += term
        self._variance += variance
        self._largest = max(self._largest, abs(term))

    def finding(self) -> AuditResult:
        if self.hands < MIN_HANDS:
            return AuditResult(self.hands)
        # As in Bernstein's inequality, a sum that rests on a few large terms counts for less.
        spread = math.sqrt(self._variance + self._largest * abs(self._total) / 3)
        z = self._total / spread if spread else 0.0
        return AuditResult(
            self.hands,
            z,
            self._sides * math.erfc((z if self._sides == 1 else abs(z)) / math.sqrt(2)) / 2,
        )
