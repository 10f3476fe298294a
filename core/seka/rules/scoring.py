"""What each hand holds, and which hands beat which."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...inputs.cards import SUITS
from .deck import Deck
from .settings import Rules

# Where a hand is equally strong as two kinds, the later kind names it.
KINDS = ("high-card", "pair", "two-suited", "three-suited", "trips")
HIGH_CARD, PAIR, TWO_SUITED, THREE_SUITED, TRIPS = range(len(KINDS))
JOKER_VALUE = 11

# A hand's strength is twice its points, plus this for trips, by the `trips` setting.
_TRIPS_BONUS = {"always": 1000, "tiebreak": 1, "never": 0}


def card_value(rank: str) -> int:
    """Return the points of a card of this rank."""
    if rank.isdigit():
        return int(rank)
    return 11 if rank == "A" else 10


def _points_by_kind(deck: Deck, rules: Rules) -> Array:
    """Return [hand, kind]: the points that a hand makes as that kind, or 0 if it is not one."""
    # These four are indexed [hand, card]. The joker sorts last, so it is never card 0.
    rank, suit = np.divmod(deck.hands, len(SUITS))
    value = np.array([*map(card_value, deck.ranks), JOKER_VALUE])[rank]
    is_joker = deck.hands == deck.joker
    total = value.sum(axis=1)
    points = np.zeros((len(deck.hands), len(KINDS)), np.int64)

    def score(kind: int, qualifies: Array, worth: Array) -> None:
        points[:, kind] = np.maximum(points[:, kind], np.where(qualifies, worth, 0))

    def match(feature: Array, lower: int, higher: int) -> Array:
        return np.asarray((feature[:, lower] == feature[:, higher]) | is_joker[:, higher])

    points[:, HIGH_CARD] = value.max(axis=1)
    pair_points = np.array([rules.pair_points.get(name, 0) for name in deck.ranks])
    for lower, higher in ((0, 1), (0, 2), (1, 2)):
        score(TWO_SUITED, match(suit, lower, higher), value[:, lower] + value[:, higher])
        score(PAIR, match(rank, lower, higher), pair_points[rank[:, lower]])
    score(THREE_SUITED, match(suit, 0, 1) & match(suit, 0, 2), total)

    joker_counts_eleven = is_joker.any(axis=1) & (rules.joker_in_trips == "eleven")
    default_trips = np.where(joker_counts_eleven, total, 3 * value[:, 0])
    special_trips = np.array([rules.trips_points.get(name, 0) for name in deck.ranks])[rank[:, 0]]
    trips_points = np.where(special_trips > 0, special_trips, default_trips)
    score(TRIPS, match(rank, 0, 1) & match(rank, 0, 2), trips_points)
    return points


class Holding(NamedTuple):
    """What three cards are worth, such as two-suited 21."""

    kind: str
    points: int
    level: int  # its rank at a showdown, from 0 for the weakest; holdings of one level tie
    hands: int  # how many hands of the deck make it
    beats: float  # the share of all hands that are weaker
    ties: float  # the share of all hands that are as strong

    def __str__(self) -> str:
        return f"{self.kind} {self.points}"


class Ranking:
    """The holding and the level of every hand in a deck. Get one from `ranking_of`.

    Attributes:
        holdings: every holding, from the weakest to the strongest.
        holding: [hand], an index into `holdings`.
        level: [hand], the level of its holding.
        level_of_holding: [holding], its level.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.deck = Deck(rules)
        points = _points_by_kind(self.deck, rules)
        strength = 2 * points
        strength[points[:, TRIPS] > 0, TRIPS] += _TRIPS_BONUS[rules.trips]
        # A key sorts by strength and then by kind. A hand counts as the kind with its largest key.
        hand_keys = (strength * len(KINDS) + np.arange(len(KINDS))).max(axis=1)
        keys, examples, self.holding = np.unique(hand_keys, return_index=True, return_inverse=True)
        strengths, kinds = np.divmod(keys, len(KINDS))
        self.level_of_holding: Array = np.unique(strengths, return_inverse=True)[1]
        self.level: Array = self.level_of_holding[self.holding]
        self.holdings = self._list_holdings(kinds, points[examples, kinds])

    def _list_holdings(self, kinds: Array, points: Array) -> list[Holding]:
        hands_by_holding = np.bincount(self.holding[self.deck.dealt])
        hands_by_level = np.bincount(self.level[self.deck.dealt])
        hands_below_level = np.cumsum(hands_by_level) - hands_by_level
        total = int(hands_by_holding.sum())
        return [
            Holding(
                kind=KINDS[kind],
                points=int(worth),
                level=int(level),
                hands=int(hands),
                beats=int(hands_below_level[level]) / total,
                ties=int(hands_by_level[level]) / total,
            )
            for kind, worth, level, hands in zip(
                kinds, points, self.level_of_holding, hands_by_holding
            )
        ]

    def example_hands(self) -> Array:
        """Return [holding]: the first hand that has it, among those that can be dealt."""
        dealt = np.flatnonzero(self.deck.dealt)
        return dealt[np.unique(self.holding[dealt], return_index=True)[1]]

    def holding_of(self, cards: Iterable[int]) -> Holding:
        """Return the holding of three card numbers."""
        return self.holdings[int(self.holding[self.deck.number_of(cards)])]

    def holding_named(self, names: Iterable[str]) -> Holding:
        """Return the holding of three card names, which must be spelt as the deck spells them."""
        return self.holding_of(self.deck.numbers[name] for name in names)

    def at_least(self, points: int) -> list[bool]:
        """Return for each holding whether it is as strong as some holding with so many points."""
        levels = [holding.level for holding in self.holdings if holding.points >= points]
        lowest = min(levels, default=len(self.holdings))
        return [holding.level >= lowest for holding in self.holdings]


def holdings_in_words(ranking: Ranking, holdings: Iterable[int]) -> str:
    """Return the span of some holdings, as in `17 to 21` or `30 to trips 24`."""
    ends = [ranking.holdings[end] for end in (min(holdings), max(holdings))]
    names = [str(end) if end.kind == "trips" else str(end.points) for end in ends]
    return " to ".join(dict.fromkeys(names))


@lru_cache(maxsize=256)
def ranking_of(rules: Rules) -> Ranking:
    """Return the ranking under some rules. Rules that score alike share one object."""
    scoring = rules.for_scoring()
    return Ranking(rules) if rules == scoring else ranking_of(scoring)
