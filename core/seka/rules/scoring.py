"""What each hand holds, and which hands beat which."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...inputs.cards import SUITS
from .deck import Deck
from .settings import Rules

KINDS = (
    "high-card",
    "pair",
    "two-suited",
    "three-suited",
    "trips",
)  # at equal points the later one names the hand
HIGH_CARD, PAIR, TWO_SUITED, THREE_SUITED, TRIPS = range(len(KINDS))
JOKER_VALUE = 11

_ABOVE_ALL = 1000


def card_value(rank: str) -> int:
    return int(rank) if rank.isdigit() else 11 if rank == "A" else 10


def _points_by_kind(deck: Deck, rules: Rules) -> Array:
    """[hand, kind]: the points that a hand makes as that kind, or 0 if it does not."""
    values = np.array([*map(card_value, deck.ranks), JOKER_VALUE])
    is_joker = deck.hands == deck.joker
    rank, has_joker = deck.hands // len(SUITS), is_joker.any(axis=1)
    points = np.zeros((len(rank), len(KINDS)), np.int64)

    def offer(kind: int, holds: Array, worth: Array) -> None:
        points[:, kind] = np.maximum(points[:, kind], holds * worth)

    def alike(feature: Array, one: int, other: int) -> Array:
        return np.asarray(
            (feature[:, one] == feature[:, other]) | is_joker[:, other]
        )  # the joker sorts last

    suit, value = deck.hands % len(SUITS), values[rank]
    pair_points = np.array([rules.pair_points.get(name, 0) for name in deck.ranks])
    for one, other in ((0, 1), (0, 2), (1, 2)):
        offer(TWO_SUITED, alike(suit, one, other), value[:, one] + value[:, other])
        offer(PAIR, alike(rank, one, other), pair_points[rank[:, one]])
    offer(THREE_SUITED, alike(suit, 0, 1) & alike(suit, 0, 2), value.sum(axis=1))
    usual = np.where(
        has_joker & (rules.joker_in_trips == "eleven"), value.sum(axis=1), 3 * value[:, 0]
    )
    fixed = np.array([rules.trips_points.get(name, 0) for name in deck.ranks])[rank[:, 0]]
    offer(TRIPS, alike(rank, 0, 1) & alike(rank, 0, 2), np.where(fixed > 0, fixed, usual))
    points[:, HIGH_CARD] = value.max(axis=1)
    return points


class Holding(NamedTuple):
    kind: str
    points: int
    level: int  # from 0 for the weakest; holdings of one level tie
    hands: int
    beats: float  # the share of all hands that are weaker
    ties: float  # and the share that are as strong

    def __str__(self) -> str:
        return f"{self.kind} {self.points}"


class Ranking:
    """`holdings` run from weakest to strongest. `holding` and `level` give each of the deck's hands its own."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.deck = rules, Deck(rules)
        points = _points_by_kind(self.deck, rules)
        bonus = np.arange(len(KINDS)) == TRIPS
        strength = (
            2 * points + bonus * {"always": _ABOVE_ALL, "tiebreak": 1, "never": 0}[rules.trips]
        ) * (points > 0)
        best = (strength * len(KINDS) + np.arange(len(KINDS))).max(axis=1)
        keys, example, self.holding = np.unique(best, return_index=True, return_inverse=True)
        self.level_of_holding: Array = np.unique(keys // len(KINDS), return_inverse=True)[1]
        self.level: Array = self.level_of_holding[self.holding]
        counts, alike = (
            np.bincount(self.holding[self.deck.dealt]),
            np.bincount(self.level[self.deck.dealt]),
        )
        weaker, total = np.cumsum(alike) - alike, int(counts.sum())
        self.holdings = [
            Holding(
                KINDS[kind],
                int(points[hand, kind]),
                int(level),
                int(count),
                int(weaker[level]) / total,
                int(alike[level]) / total,
            )
            for kind, hand, level, count in zip(
                keys % len(KINDS), example, self.level_of_holding, counts
            )
        ]

    def holding_of(self, cards: Iterable[int]) -> Holding:
        return self.holdings[int(self.holding[self.deck.number_of(cards)])]

    def holding_named(self, names: Iterable[str]) -> Holding:
        return self.holding_of(self.deck.numbers[name] for name in names)

    def at_least(self, points: int) -> list[bool]:
        """Which holdings have that many points or more, or beat one that has."""
        lowest = min(
            (each.level for each in self.holdings if each.points >= points),
            default=len(self.holdings),
        )
        return [each.level >= lowest for each in self.holdings]


def holdings_in_words(ranking: Ranking, holdings: Iterable[int]) -> str:
    """The span of some holdings, as in `17 to 21` or `30 to trips 24`."""
    ends = [ranking.holdings[end] for end in (min(holdings), max(holdings))]
    names = [str(end) if end.kind == "trips" else str(end.points) for end in ends]
    return " to ".join(dict.fromkeys(names))


@lru_cache(maxsize=256)
def ranking_of(rules: Rules) -> Ranking:
    scoring = rules.for_scoring()
    return Ranking(rules) if rules == scoring else ranking_of(scoring)
