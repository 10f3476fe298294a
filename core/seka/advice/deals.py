"""The deals that fit what the player knows, and the list of all of them where that is short.

sampling.py draws a sample of them where it is not.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules.isomorphism import hand_classes
from ..rules.scoring import Ranking
from ..solver.heads_up.tree import deal_counts
from ..solver.multiway.card_removal import pair_counts

NO_KIND = -1

_MAX_PAIRED_KINDS = 600  # with two unknown hands, every pair of kinds is a deal


class SeatKnowledge(NamedTuple):
    """What the player, who is the seat to move, knows of the deal."""

    ranking: Ranking
    seat: int
    cards: int | None  # their own hand, if they have looked
    others: tuple[int, ...]  # the other seats that were dealt cards, even if they are out
    reach: Array  # [seat, hand]: proportional to the probability that it would have played so
    # [show, 3]: a private show's winner, its loser, and the winner's least lead in levels.
    shows: Array

    @property
    def possible(self) -> Array:
        """Return [hand]: whether another seat could hold it."""
        deck = self.ranking.deck
        own_cards = 0 if self.cards is None else deck.masks[self.cards]
        return np.asarray(deck.dealt & (deck.masks & own_cards == 0))

    def fits_the_shows(self, level: Array) -> Array:
        """Return [deal]: whether the levels in `level[deal, seat]` agree with every show."""
        winner, loser, least_lead = self.shows.T
        return np.asarray((level[:, winner] - level[:, loser] >= least_lead).all(axis=1))


class WeightedDeals(NamedTuple):
    """Deals for a search.

    Hands that nobody tells apart are of one *kind*. In a sample, each hand is a kind of its own.
    """

    is_exact: bool  # these are all the deals, and not a sample
    kinds: Array  # [deal, seat]
    weight: Array  # [deal]: proportional to its probability
    sight: Array  # [deal]: twice the player's information set, plus its half of a sample
    kind_of: Array  # [hand]: its kind in an opponent's seat, or NO_KIND if none can hold it
    example: Array  # [kind]: one of its hands
    seed: int = 0  # for the moves that a sample's deals draw from mixed strategies
    # [kind, class], for an exact search before looking: the probability of each class of the
    # player's hand, given the opponent's kind. The player's column of `kinds` then means nothing.
    own_classes: Array | None = None


def enumerate_deals(known: SeatKnowledge, buckets: Iterable[Array]) -> WeightedDeals | None:
    """Return every deal, or None if over two hands are unknown or they are of too many kinds.

    Each of `buckets` is [hand]: what one opponent's strategy tells hands apart by.
    """
    others = list(known.others)
    if len(others) > (1 if known.cards is None else 2):
        return None
    ranking = known.ranking
    kind_of = _kinds(ranking.holding, [*buckets, *known.reach[others]])
    example = np.unique(kind_of, return_index=True)[1]
    if len(others) == 1:
        ways = np.bincount(kind_of, known.possible)
    elif known.cards is not None and len(example) <= _MAX_PAIRED_KINDS:
        ways = pair_counts(ranking.deck, kind_of, int(ranking.deck.masks[known.cards]))
    else:
        return None
    own_kind = 0 if known.cards is None else kind_of[known.cards]
    kinds = np.full((np.count_nonzero(ways), len(known.reach)), own_kind, np.int32)
    kinds[:, others] = np.argwhere(ways)
    hands = example[kinds]
    weight = ways[ways > 0] * known.fits_the_shows(ranking.level[hands])
    for seat in others:
        weight = weight * known.reach[seat, hands[:, seat]]
    is_possible = weight > 0
    return WeightedDeals(
        is_exact=True,
        kinds=kinds[is_possible],
        weight=weight[is_possible],
        sight=np.zeros(np.count_nonzero(is_possible), np.int64),
        kind_of=np.where(known.possible, kind_of, NO_KIND),
        example=example,
        own_classes=_own_class_probabilities(ranking, kind_of) if known.cards is None else None,
    )


def _kinds(holding: Array, features: Iterable[Array]) -> Array:
    """Return [hand]: a number that hands share if their holdings and all features are equal."""
    kind_of = holding
    for feature in features:
        feature_number = np.unique(feature, return_inverse=True)[1]
        kind_of = np.unique(kind_of * len(kind_of) + feature_number, return_inverse=True)[1]
    return kind_of


def _own_class_probabilities(ranking: Ranking, kind_of: Array) -> Array:
    """Return [kind, class]: the probability of the player's class, given the opponent's kind.

    Before the player looks nobody has seen a card, so a class of hands is all of one kind.
    """
    by_class = deal_counts(ranking)
    ways = np.zeros((kind_of.max() + 1, len(by_class)))
    np.add.at(ways, kind_of[hand_classes(ranking).example], by_class)
    return np.asarray(ways / np.maximum(ways.sum(axis=1, keepdims=True), 1))
