"""Exact chances by dealing every hand, in NumPy alone.

All but the last two players are dealt in turn. After each, partial deals that use the same cards
and have the same leaders are merged, up to isomorphism where the later players allow it.

The last two players are counted together, by inclusion and exclusion over the cards that they could
share. If A(S) and B(S) are the weights of their hands that contain the set of cards S, then the
pairs of disjoint hands weigh the sum over S of (-1)^|S| A(S) B(S). For the sets of up to two cards
this sum is a matrix product. A set of three cards is a hand that both could hold.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...report import Progress
from ..rules.deck import mask_of
from ..rules.isomorphism import canonical
from ..rules.scoring import Ranking
from .matchup import Chances, Matchup
from .player import Player

# Rough costs on one core. They choose the method, so they are constants: a result must not depend
# on a clock.
SECONDS_PER_DEAL = 1e-6
SECONDS_PER_LAST_PAIR = 3e-4

MAX_DEALS = 2_000_000  # in one step; this bounds the memory, and the wait for a refusal
DIGIT_BITS = 10  # weights are multiplied a digit at a time, so that floats hold every sum exactly

_SUBSETS_PER_HAND = 7  # the empty set, three single cards and three pairs
_NO_HOLDING = -1


class PartialDeals(NamedTuple):
    """Deals to the first few players. Each array has an element for each deal."""

    used: Array  # the mask of the cards that are gone; the deals are sorted by it
    best: Array  # the best holding so far, or _NO_HOLDING
    leaders: Array  # the mask of the players at that holding's level
    weight: Array  # Python integers


class PossibleHands(NamedTuple):
    """The hands that one player could hold, prepared for inclusion and exclusion.

    A hand's weight is its holding's factor times the number that its digits form. Unless a range
    names cards, that number is 1. Subsets of cards are numbered from the empty set, through the
    single cards, to the pairs.
    """

    hands: Array  # their numbers in the deck
    masks: Array  # [hand]: its cards
    cells: Array  # [hand, subset of up to two of its cards]: subset * holdings + holding
    digits: Array  # [digit, hand], lowest digit first
    factors: Array  # [holding]: Python integers
    is_uneven: bool  # whether any hand weighs more than its holding's factor

    def weight_by_cell(self, used: int, cell_count: int) -> list[Array]:
        """Return, for each digit, the weight in each cell of the hands that avoid `used`."""
        available = np.flatnonzero(self.masks & used == 0)
        cells = self.cells.take(available, axis=0).ravel()
        if not self.is_uneven:
            return [np.bincount(cells, minlength=cell_count).astype(float)]
        totals = []
        for digit in self.digits:
            weights = digit[available].repeat(_SUBSETS_PER_HAND)
            # With no cells at all, bincount gives integers.
            totals.append(np.bincount(cells, weights, cell_count).astype(float, copy=False))
        return totals


# The cache has room for a full table. An Enumeration keeps none of these itself, as there may be
# thousands of Enumerations.
@lru_cache(maxsize=24)
def _possible_hands(ranking: Ranking, player: Player, taken: int) -> PossibleHands:
    deck = ranking.deck
    hands = player.hands(ranking, taken)
    holding = ranking.holding[hands]

    a, b, c = deck.hands[hands].T  # in ascending order
    first_pair = 1 + len(deck.names)
    pairs = [first_pair + high * (high - 1) // 2 + low for low, high in ((a, b), (a, c), (b, c))]
    subsets = np.stack([np.zeros_like(a), 1 + a, 1 + b, 1 + c, *pairs], axis=1)
    cells = subsets * len(ranking.holdings) + holding[:, None]

    weights = player.weight_by_hand(ranking)[hands]
    factors = np.zeros(len(ranking.holdings), weights.dtype)
    np.gcd.at(factors, holding, weights)
    weights = weights // factors[holding]
    shifts = np.arange(0, int(weights.max(initial=1)).bit_length(), DIGIT_BITS)
    digits = ((weights >> shifts[:, None]) & ((1 << DIGIT_BITS) - 1)).astype(float)
    is_uneven = bool((weights > 1).any())
    return PossibleHands(hands, deck.masks[hands], cells, digits, factors.astype(object), is_uneven)


class Enumeration:
    """The enumeration of one showdown. Creating it deals all but the last two players.

    `seconds` is then the estimated cost of finishing. If that exceeds `max_seconds`, it is
    infinite, and the object must not be used.
    """

    def __init__(self, matchup: Matchup, max_seconds: float) -> None:
        self._matchup = matchup
        self._ranking = matchup.ranking
        self._levels = np.append(self._ranking.level_of_holding, -1)  # the last is _NO_HOLDING's
        self._order = sorted(range(len(matchup.players)), key=self._dealing_priority)
        out_of_play = matchup.taken & ~mask_of(matchup.known_cards)
        self._deals = PartialDeals(
            used=np.array([out_of_play]),
            best=np.array([_NO_HOLDING]),
            leaders=np.array([0]),
            weight=np.array([1], object),
        )
        self.seconds = float("inf")
        max_deals = min(MAX_DEALS, 2 * max_seconds / SECONDS_PER_DEAL)
        for step, seat in enumerate(self._order[:-2]):
            if len(self._deals.used) * len(self._hands_of(seat).hands) > max_deals:
                return
            self._deal(seat, [matchup.players[later] for later in self._order[step + 1 :]])
        seconds = len(np.unique(self._deals.used)) * SECONDS_PER_LAST_PAIR
        if seconds <= max_seconds:
            self.seconds = seconds

    def has_a_deal(self) -> bool:
        """Return whether any deal gives every player a hand."""
        return any(weights.any() for _, weights in self._last_pairs())

    def best_holdings(self, progress: Progress) -> list[Fraction]:
        """Return the probability that each holding is the best at the table."""
        holdings = np.arange(len(self._ranking.holdings))
        better_of_pair = np.maximum.outer(holdings, holdings)
        totals = np.zeros(len(holdings), object)
        for best, _, weights in self._complete_deals(progress):
            np.add.at(totals, np.maximum(better_of_pair, best), weights)
        return [Fraction(total, totals.sum()) for total in totals]

    def chances(self, progress: Progress) -> list[Chances]:
        """Return each player's chances, in the order of the matchup."""
        by_winners = self._weight_by_winners(progress)
        total = by_winners.total()
        results = []
        for seat in range(len(self._order)):
            win = tie = equity = Fraction()
            for winners, weight in by_winners.items():
                if not winners >> seat & 1:
                    continue
                probability = Fraction(weight, total)
                equity += probability / winners.bit_count()
                if winners.bit_count() == 1:
                    win += probability
                else:
                    tie += probability
            results.append(Chances(win, tie, equity))
        return results

    def _dealing_priority(self, seat: int) -> tuple[int, int]:
        """Deal known cards first and then narrow ranges, which keeps the partial deals few."""
        return -len(self._matchup.players[seat].known), len(self._hands_of(seat).hands)

    def _hands_of(self, seat: int) -> PossibleHands:
        player = self._matchup.players[seat]
        # A player with no known card keeps every hand, as `canonical` may move the used cards.
        taken = self._matchup.taken if player.known else 0
        return _possible_hands(self._ranking, player, taken)

    def _deal(self, seat: int, later_players: list[Player]) -> None:
        """Extend each partial deal by each hand that the seat can still get."""
        deals = self._deals
        ranking = self._ranking
        possible = self._hands_of(seat)
        deal_index, hand_index = np.nonzero(deals.used[:, None] & possible.masks == 0)

        used = deals.used[deal_index] | possible.masks[hand_index]
        is_symmetric = not any(player.known or player.names_cards for player in later_players)
        if is_symmetric and len(used) > 1:
            distinct, inverse = np.unique(used, return_inverse=True)
            used = canonical(ranking, distinct)[inverse]

        holding = ranking.holding[possible.hands[hand_index]]
        previous_best = deals.best[deal_index]
        lead = self._levels[holding] - self._levels[previous_best]
        leaders = np.where(lead <= 0, deals.leaders[deal_index], 0)
        leaders |= np.where(lead >= 0, 1 << seat, 0)

        hand_weights = self._matchup.players[seat].weight_by_hand(ranking)[possible.hands]
        weight = deals.weight[deal_index] * hand_weights.astype(object)[hand_index]
        best = np.maximum(previous_best, holding)
        self._deals = _merged(PartialDeals(used, best, leaders, weight))

    def _last_pairs(self) -> Iterator[tuple[int, Array]]:
        """Yield each distinct mask of used cards, with the last two players' deals that avoid it.

        Those are Python integers indexed [first's holding, second's holding]. They are weighted by
        the hands' digits, and not yet by the holdings' factors.
        """
        holdings = len(self._ranking.holdings)
        cards = len(self._ranking.deck.names)
        cell_count = (1 + cards + cards * (cards - 1) // 2) * holdings
        single_card_cells = slice(holdings, (1 + cards) * holdings)
        first, second = map(self._hands_of, self._order[-2:])

        common, in_first, in_second = np.intersect1d(
            first.hands, second.hands, assume_unique=True, return_indices=True
        )
        common_masks = self._ranking.deck.masks[common]
        common_holding = self._ranking.holding[common]
        # This is indexed [first's digit, second's digit, common hand].
        common_weight = first.digits[:, None, in_first] * second.digits[None, :, in_second]

        for used in np.unique(self._deals.used).tolist():
            is_available = common_masks & used == 0
            second_digits = second.weight_by_cell(used, cell_count)
            terms = []
            for i, first_cells in enumerate(first.weight_by_cell(used, cell_count)):
                first_cells[single_card_cells] *= -1
                for j, second_cells in enumerate(second_digits):
                    pairs = first_cells.reshape(-1, holdings).T @ second_cells.reshape(-1, holdings)
                    same_hand = common_weight[i, j] * is_available
                    pairs -= np.diag(np.bincount(common_holding, same_hand, holdings))
                    term = pairs.astype(np.int64).astype(object)
                    shift = DIGIT_BITS * (i + j)
                    terms.append(term << shift if shift else term)
            yield used, sum(terms[1:], terms[0])

    def _complete_deals(self, progress: Progress) -> Iterator[tuple[int, int, Array]]:
        """Yield each best holding and leaders of the partial deals, with the ways to finish them.

        The ways are the weights of whole deals, indexed by the last two players' holdings.
        """
        totals: defaultdict[tuple[int, int], Array] = defaultdict(int)  # type: ignore[arg-type]
        last_pairs = self._last_pairs()  # in the order of the deals, as both are sorted by `used`
        current_used = None
        pairs = np.zeros(0)
        deals = zip(*(column.tolist() for column in self._deals))
        for done, (used, best, leaders, weight) in enumerate(deals):
            if used != current_used:
                progress(done / len(self._deals.used))
                current_used, pairs = next(last_pairs)
            totals[best, leaders] += weight * pairs
        first, second = map(self._hands_of, self._order[-2:])
        factors = np.outer(first.factors, second.factors)
        for (best, leaders), weights in totals.items():
            yield best, leaders, weights * factors

    def _weight_by_winners(self, progress: Progress) -> Counter[int]:
        """Return the weight of the deals that each mask of players wins."""
        first_seat, second_seat = self._order[-2:]
        first_level = self._levels[:-1, None]
        second_level = self._levels[None, :-1]
        by_winners: Counter[int] = Counter()
        for best, leaders, weights in self._complete_deals(progress):
            top = np.maximum(np.maximum(first_level, second_level), self._levels[best])
            winners = np.where(top == self._levels[best], leaders, 0)
            winners |= np.where(top == first_level, 1 << first_seat, 0)
            winners |= np.where(top == second_level, 1 << second_seat, 0)
            for mask in np.unique(winners).tolist():
                by_winners[mask] += weights[winners == mask].sum()
        return by_winners


def _merged(deals: PartialDeals) -> PartialDeals:
    """Sort the deals by their used cards, and add up those that differ only in weight."""
    if not len(deals.used):
        return deals
    keys = np.stack([deals.leaders, deals.best, deals.used])
    order = np.lexsort(keys)
    starts = np.flatnonzero(np.diff(keys[:, order], prepend=-2).any(axis=0))  # no key is -2
    leaders, best, used = keys[:, order[starts]]
    return PartialDeals(used, best, leaders, np.add.reduceat(deals.weight[order], starts))
