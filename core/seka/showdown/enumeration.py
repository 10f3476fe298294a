"""Exact chances by dealing every hand, in NumPy alone.

All but the last two players are dealt in turn, merging deals that leave the same cards and the same
leaders. The last two are counted together by inclusion and exclusion over the cards that they could share.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules.isomorphism import canonical
from ..rules.scoring import Ranking
from .matchup import Chances, Matchup
from .ranges import Player

# Rough costs on one core. They pick the method, so they are constants: a result must not depend on a clock.
SECONDS_A_DEAL = 1e-6
SECONDS_A_FINISH = 3e-4
MAX_DEALS = 2_000_000  # in one step; this bounds the memory, and the wait for a refusal
DIGIT_BITS = 10  # weights are multiplied a digit at a time, so that floats hold every sum exactly


class PartialDeals(NamedTuple):
    """Each is one element of the arrays."""

    used: Array
    best: Array  # the best holding so far, or -1
    leaders: Array  # a mask of the players at that holding's level
    weight: Array  # Python integers


class Held(NamedTuple):
    """The hands that a player could hold."""

    hands: Array
    masks: Array
    cells: (
        Array  # [hand, 7]: for each of its subsets of up to two cards, subset * holdings + holding
    )
    digits: Array  # [digit, hand]: its weight, over its holding's factor
    factors: (
        Array  # [holding]: Python integers. Unless cards are listed, these are the whole weights
    )
    is_uneven: bool  # whether any hand weighs more than its holding's factor

    def by_subset(self, used: int, size: int) -> list[Array]:
        """For each digit, the weight in each cell of the hands that avoid the cards `used`."""
        fits = np.flatnonzero(self.masks & used == 0)
        cells = self.cells.take(fits, axis=0).ravel()
        weights = [digit[fits].repeat(7) for digit in self.digits] if self.is_uneven else [None]
        return [np.bincount(cells, each, size).astype(float, copy=False) for each in weights]


@lru_cache(maxsize=24)  # a full table; an Enumeration keeps none, as there may be thousands of them
def _held(ranking: Ranking, player: Player, taken: int) -> Held:
    deck, hands = ranking.deck, player.hands(ranking, taken)
    a, b, c = deck.hands[hands].T
    pairs = [
        1 + len(deck.names) + high * (high - 1) // 2 + low for low, high in ((a, b), (a, c), (b, c))
    ]
    subsets = np.stack([0 * a, 1 + a, 1 + b, 1 + c, *pairs], axis=1)
    weights, holding = player.weight_by_hand(ranking)[hands], ranking.holding[hands]
    factors = np.zeros(len(ranking.holdings), weights.dtype)
    np.gcd.at(factors, holding, weights)
    weights = weights // factors[holding]
    shifts = np.arange(0, int(weights.max(initial=1)).bit_length(), DIGIT_BITS)[:, None]
    digits = (weights >> shifts & (1 << DIGIT_BITS) - 1).astype(float)
    cells = subsets * len(factors) + holding[:, None]
    return Held(
        hands, deck.masks[hands], cells, digits, factors.astype(object), bool((weights > 1).any())
    )


class Enumeration:
    def __init__(self, matchup: Matchup, most_seconds: float) -> None:
        """`seconds` is the estimated cost of the rest, or infinite if that is above `most_seconds`."""
        self._matchup, self._ranking = matchup, matchup.ranking
        self._levels = np.append(self._ranking.level_of_holding, -1)
        players, gone = matchup.players, matchup.taken
        self._order = sorted(
            range(len(players)), key=lambda p: (-len(players[p].known), len(self._held(p).hands))
        )
        out = gone & ~sum(1 << card for player in players for card in player.known)
        self._deals = PartialDeals(
            np.array([out]), np.array([-1]), np.array([0]), np.array([1], object)
        )
        self.seconds = float("inf")
        for step, player in enumerate(self._order[:-2]):
            tried = len(self._deals.used) * len(self._held(player).hands)
            if tried > min(MAX_DEALS, 2 * most_seconds / SECONDS_A_DEAL):
                return
            self._deal(player, [players[later] for later in self._order[step + 1 :]])
        if (seconds := len(np.unique(self._deals.used)) * SECONDS_A_FINISH) <= most_seconds:
            self.seconds = seconds

    def _deal(self, player: int, later: list[Player]) -> None:
        deals, ranking, hands = self._deals, self._ranking, self._held(player).hands
        old, new = np.nonzero(deals.used[:, None] & ranking.deck.masks[hands] == 0)
        used, holding = (
            deals.used[old] | ranking.deck.masks[hands[new]],
            ranking.holding[hands[new]],
        )
        if len(used) > 1 and not any(each.known or each.is_listed for each in later):
            distinct, index = np.unique(used, return_inverse=True)
            used = canonical(ranking, distinct)[index]
        lead = self._levels[holding] - self._levels[deals.best[old]]
        leaders = deals.leaders[old] * (lead <= 0) | (lead >= 0) << player
        keys = np.stack([leaders, np.maximum(deals.best[old], holding), used])
        order = np.lexsort(keys)
        starts = np.flatnonzero(np.diff(keys[:, order], prepend=-2).any(axis=0))
        weight = (
            deals.weight[old]
            * self._matchup.players[player].weight_by_hand(ranking)[hands].astype(object)[new]
        )
        leaders, best, used = keys[:, order[starts]]
        self._deals = PartialDeals(
            used, best, leaders, np.add.reduceat(weight[order], starts) if len(old) else weight
        )

    def _held(self, player: int) -> Held:
        """The hands of a player with no known card stay whole, as `canonical` may move the used cards about."""
        who = self._matchup.players[player]
        return _held(self._ranking, who, self._matchup.taken if who.known else 0)

    def _finishes(self) -> Iterator[tuple[int, Array]]:
        """For each set of used cards, [holding, holding]: the last two players' deals, weighted but for the factors."""
        holdings, cards = len(self._ranking.holdings), len(self._ranking.deck.names)
        first, second = map(self._held, self._order[-2:])
        shared, *places = np.intersect1d(
            first.hands, second.hands, assume_unique=True, return_indices=True
        )
        masks, holding = self._ranking.deck.masks[shared], self._ranking.holding[shared]
        both = first.digits[:, None, places[0]] * second.digits[None, :, places[1]]
        size = (1 + cards + cards * (cards - 1) // 2) * holdings
        for used in np.unique(self._deals.used).tolist():
            ones, others = first.by_subset(used, size), second.by_subset(used, size)
            parts, fits = [], masks & used == 0
            for i, one in enumerate(ones):
                one[holdings : (1 + cards) * holdings] *= -1
                for j, other in enumerate(others):
                    ways = one.reshape(-1, holdings).T @ other.reshape(-1, holdings)
                    ways -= np.diag(np.bincount(holding, both[i, j] * fits, holdings))
                    parts.append((ways.astype(np.int64).astype(object), DIGIT_BITS * (i + j)))
            yield used, sum((ways << shift for ways, shift in parts[1:]), parts[0][0])

    def has_a_deal(self) -> bool:
        return any(ways.any() for _, ways in self._finishes())

    def _endings(self, progress: Callable[[float], None]) -> Iterator[tuple[int, int, Array]]:
        """For each best holding and its leaders so far, the weight of each pair of last holdings."""
        totals: defaultdict[tuple[int, int], Array] = defaultdict(int)  # type: ignore[arg-type]
        finishes, finished, ways = self._finishes(), None, np.zeros(0)
        for done, (used, best, leaders, weight) in enumerate(
            zip(*(part.tolist() for part in self._deals))
        ):
            if used != finished:
                progress(done / len(self._deals.used))
                finished, ways = next(finishes)
            totals[best, leaders] += weight * ways
        factors = np.outer(*(self._held(player).factors for player in self._order[-2:]))
        return ((best, leaders, ways * factors) for (best, leaders), ways in totals.items())

    def best_holdings(self, progress: Callable[[float], None]) -> list[Fraction]:
        """The chance that each holding is the best at the table."""
        each = np.arange(len(self._ranking.holdings))
        totals = np.zeros(len(each), object)
        for best, _, ways in self._endings(progress):
            np.add.at(totals, np.maximum(np.maximum.outer(each, each), best), ways)
        return [Fraction(total, totals.sum()) for total in totals]

    def chances(self, progress: Callable[[float], None]) -> list[Chances]:
        one, other = self._order[-2:]
        ones, others = self._levels[:-1, None], self._levels[:-1]
        by_winners: Counter[int] = Counter()
        for best, leaders, ways in self._endings(progress):
            top = np.maximum(np.maximum(ones, others), self._levels[best])
            winners = (
                leaders * (top == self._levels[best])
                | (top == ones) << one
                | (top == others) << other
            )
            for mask in np.unique(winners).tolist():
                by_winners[mask] += ways[winners == mask].sum()
        total, chances = by_winners.total(), []
        for player in range(len(self._order)):
            won = [
                (mask.bit_count(), Fraction(ways, total))
                for mask, ways in by_winners.items()
                if mask >> player & 1
            ]
            alone, shared = (
                sum((p for n, p in won if (n > 1) == tied), Fraction()) for tied in (False, True)
            )
            chances.append(Chances(alone, shared, sum((p / n for n, p in won), Fraction())))
        return chances
