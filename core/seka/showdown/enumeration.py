"""Exact chances by dealing every hand, in NumPy alone.

All but the last two players are dealt in turn, merging deals that leave the same cards and the same
leaders. The last two are counted together by inclusion and exclusion over the cards that they could share.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules.isomorphism import canonical
from .matchup import Chances, Matchup
from .ranges import Player

# Rough costs on one core. They pick the method, so they are constants: a result must not depend on a clock.
SECONDS_A_DEAL = 1e-6
SECONDS_A_FINISH = 3e-4
MOST_DEALS = 2_000_000  # in one step; this bounds the memory, and the wait for a refusal


class Deals(NamedTuple):
    """Partial deals, one to an element."""

    used: Array
    best: Array  # the best holding so far, or -1
    leaders: Array  # a mask of the players at that holding's level
    weight: Array  # Python integers


class Enumeration:
    def __init__(self, matchup: Matchup, most_seconds: float) -> None:
        """`seconds` is the estimated cost of the rest, or infinite if that is above `most_seconds`."""
        self._matchup, self._ranking = matchup, matchup.ranking
        self._levels = np.append(self._ranking.level_of_holding, -1)
        players, gone = matchup.players, matchup.taken
        # The hands of a player with no known card stay whole, as `canonical` may move the used cards about.
        self._hands = [player.hands(self._ranking, gone if player.known else 0) for player in players]
        self._order = sorted(range(len(players)), key=lambda p: (-len(players[p].known), len(self._hands[p])))
        out = gone & ~sum(1 << card for player in players for card in player.known)
        self._deals = Deals(np.array([out]), np.array([-1]), np.array([0]), np.array([1], object))
        self.seconds = float("inf")
        for step, player in enumerate(self._order[:-2]):
            tried = len(self._deals.used) * len(self._hands[player])
            if tried > min(MOST_DEALS, 2 * most_seconds / SECONDS_A_DEAL):
                return
            self._deal(player, [players[later] for later in self._order[step + 1 :]])
        if (seconds := len(np.unique(self._deals.used)) * SECONDS_A_FINISH) <= most_seconds:
            self.seconds = seconds

    def _deal(self, player: int, later: list[Player]) -> None:
        deals, ranking, hands = self._deals, self._ranking, self._hands[player]
        old, new = np.nonzero(deals.used[:, None] & ranking.deck.masks[hands] == 0)
        used, holding = deals.used[old] | ranking.deck.masks[hands[new]], ranking.holding[hands[new]]
        if len(used) > 1 and not any(each.known for each in later):
            distinct, index = np.unique(used, return_inverse=True)
            used = canonical(ranking, distinct)[index]
        lead = self._levels[holding] - self._levels[deals.best[old]]
        leaders = deals.leaders[old] * (lead <= 0) | (lead >= 0) << player
        keys = np.stack([leaders, np.maximum(deals.best[old], holding), used])
        order = np.lexsort(keys)
        starts = np.flatnonzero(np.diff(keys[:, order], prepend=-2).any(axis=0))
        weight = deals.weight[old] * self._weights(player)[holding]
        leaders, best, used = keys[:, order[starts]]
        self._deals = Deals(used, best, leaders, np.add.reduceat(weight[order], starts) if len(old) else weight)

    def _weights(self, player: int) -> Array:
        return self._matchup.players[player].weight_by_holding(self._ranking).astype(object)

    @cached_property
    def _last_two(self) -> list[tuple[Array, Array]]:
        """For each, the masks of its hands, and [hand, 7] cells for their subsets of up to two cards."""
        deck, holdings, cards = self._ranking.deck, len(self._ranking.holdings), len(self._ranking.deck.names)
        found = []
        for player in self._order[-2:]:
            hands = self._hands[player]
            a, b, c = deck.hands[hands].T
            pairs = [1 + cards + high * (high - 1) // 2 + low for low, high in ((a, b), (a, c), (b, c))]
            subsets = np.stack([0 * a, 1 + a, 1 + b, 1 + c, *pairs], axis=1)
            found.append((deck.masks[hands], subsets * holdings + self._ranking.holding[hands, None]))
        return found

    @cached_property
    def _shared_hands(self) -> Array:
        return np.intersect1d(self._hands[self._order[-2]], self._hands[self._order[-1]])

    def _finish(self, used: int) -> Array:
        """[holding, holding]: the ways to deal the last two players, less the cards `used`."""
        ranking, holdings, cards = self._ranking, len(self._ranking.holdings), len(self._ranking.deck.names)
        size = (1 + cards + cards * (cards - 1) // 2) * holdings
        one, other = (
            np.bincount(cells[masks & used == 0].ravel(), minlength=size).reshape(-1, holdings).astype(float)
            for masks, cells in self._last_two
        )
        one[1 : 1 + cards] *= -1
        same = self._shared_hands[ranking.deck.masks[self._shared_hands] & used == 0]
        ways = one.T @ other - np.diag(np.bincount(ranking.holding[same], minlength=holdings))
        return np.asarray(ways, np.int64)  # floats hold these counts exactly

    def has_a_deal(self) -> bool:
        return any(self._finish(used).any() for used in np.unique(self._deals.used).tolist())

    def _endings(self, progress: Callable[[float], None]) -> Iterator[tuple[int, int, Array]]:
        """For each best holding and its leaders so far, the weight of each pair of last holdings."""
        totals: defaultdict[tuple[int, int], Array] = defaultdict(int)  # type: ignore[arg-type]
        finished, ways = None, np.zeros(0)
        for done, (used, best, leaders, weight) in enumerate(zip(*(part.tolist() for part in self._deals))):
            if used != finished:
                progress(done / len(self._deals.used))
                finished, ways = used, self._finish(used).astype(object)
            totals[best, leaders] += weight * ways
        weights = np.outer(*map(self._weights, self._order[-2:]))
        return ((best, leaders, ways * weights) for (best, leaders), ways in totals.items())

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
            winners = leaders * (top == self._levels[best]) | (top == ones) << one | (top == others) << other
            for mask in np.unique(winners).tolist():
                by_winners[mask] += ways[winners == mask].sum()
        total, chances = by_winners.total(), []
        for player in range(len(self._order)):
            won = [(mask.bit_count(), Fraction(ways, total)) for mask, ways in by_winners.items() if mask >> player & 1]
            alone, shared = (sum((p for n, p in won if (n > 1) == tied), Fraction()) for tied in (False, True))
            chances.append(Chances(alone, shared, sum((p / n for n, p in won), Fraction())))
        return chances
