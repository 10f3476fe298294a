"""Preparing a matchup for the sampling kernel: its tables of strengths, and its ranges."""

import math
from functools import lru_cache

import numpy as np

from ...engine.arrays import Array
from ..rules.scoring import Ranking
from ..rules.settings import HAND_SIZE
from .matchup import Matchup
from .sampling_kernel import SEGMENT, Dealer, Ranges

_MEAN_FIELD_ROUNDS = 30
_MAX_PROPOSAL_WEIGHT = 2**30


def dealer_for(matchup: Matchup, by_holding: bool) -> Dealer:
    """Return the kernel's description of a table, with a seed of 0 and unscaled weights.

    Hands are compared by their level at a showdown or, with `by_holding`, by their holding, which
    also orders the holdings that tie.
    """
    ranking = matchup.ranking
    players = matchup.players
    pool = tuple(card for card in ranking.deck.cards if not matchup.taken >> card & 1)

    # The ranges are dealt first, and the narrowest of them first of all.
    with_range = [seat for seat, player in enumerate(players) if player.weights]
    with_range.sort(key=lambda seat: len(players[seat].hands(ranking, matchup.taken)))
    without_range = [seat for seat, player in enumerate(players) if not player.weights]
    first_card = np.zeros(len(players), np.int64)
    dealt = 0
    for seat in with_range + without_range:
        first_card[seat] = dealt
        dealt += HAND_SIZE - len(players[seat].known)

    stand_ins = np.zeros((len(players), HAND_SIZE), np.uint8)
    tables = {}  # players with no known cards share one
    for seat, player in enumerate(players):
        known = len(player.known)
        stand_ins[seat, HAND_SIZE - known :] = len(pool) + np.arange(known)
        tables[player.known] = _strengths(ranking, pool, player.known, by_holding)
    table_start = dict(zip(tables, np.cumsum([0, *map(len, tables.values())])))

    return Dealer(
        seed=np.uint64(0),
        pool=len(pool),
        cards=dealt,
        first_card=first_card,
        stand_ins=stand_ins,
        table_start=np.array([table_start[player.known] for player in players], np.int64),
        tables=np.concatenate(list(tables.values())),
        ranges=_ranges(matchup, pool, with_range),
        scale=1.0,
    )


@lru_cache(maxsize=32)
def _strengths(
    ranking: Ranking, pool: tuple[int, ...], known: tuple[int, ...], by_holding: bool
) -> Array:
    """Return each hand's strength, from 1, in a deck of the pool's cards and then the known."""
    cards = np.array([*pool, *known])
    # The first C(n, 3) hands of a deck are those of its first n cards.
    triples = ranking.deck.hands[: math.comb(len(cards), HAND_SIZE)]
    masks = (1 << cards[triples]).sum(axis=1)
    hands = ranking.deck.masks.searchsorted(masks)
    strength = ranking.holding if by_holding else ranking.level
    return np.asarray(strength[hands] + 1, np.uint8)


def _ranges(matchup: Matchup, pool: tuple[int, ...], seats: list[int]) -> Ranges:
    """Return the ranges of some seats, in that order, with cards numbered within the pool."""
    ranking = matchup.ranking
    cards = []
    weights = []
    for seat in seats:
        player = matchup.players[seat]
        hands = player.hands(ranking, matchup.taken)
        if not len(hands):
            raise matchup.no_deal_error()
        cards.append(np.searchsorted(pool, ranking.deck.hands[hands]))
        weights.append(player.weight_by_hand(ranking)[hands])
    proposals = _proposal_weights(cards, weights, len(pool))
    corrections = [weight / proposal for weight, proposal in zip(weights, proposals)]
    padded_sizes = [len(weight) + _padding(weight) for weight in weights]
    all_cards = _joined(cards, np.uint8, HAND_SIZE)
    return Ranges(
        start=np.cumsum([0, *padded_sizes], dtype=np.int64),
        mask=(1 << all_cards.astype(np.int64)).sum(axis=1),
        cards=all_cards,
        weight=_joined(proposals, np.int64),
        correction=_joined(corrections, np.float64),
    )


def _padding(rows: Array) -> int:
    return -len(rows) % SEGMENT


def _joined(arrays: list[Array], dtype: type, *row_shape: int) -> Array:
    """Concatenate any number of arrays, each padded with zeros to a whole number of segments."""
    pieces = [np.zeros((0, *row_shape))]
    for rows in arrays:
        pieces += [rows, np.zeros((_padding(rows), *row_shape))]
    return np.concatenate(pieces).astype(dtype)


def _proposal_weights(cards: list[Array], weights: list[Array], pool: int) -> list[Array]:
    """Return, for each range, the whole-number weights with which it picks its hands.

    They steer a range away from the cards that later ranges need, so that the samples weigh about
    the same. The demand for each card is a mean-field estimate. A poor estimate only widens the
    confidence intervals, because each sample's weight corrects for the steering.
    """

    def availability(demands: list[Array]) -> Array:
        return 1 / (1 + sum(demands, np.zeros(pool)))

    demands: list[Array] = []  # for each range, by card
    for _ in range(_MEAN_FIELD_ROUNDS):
        available = availability(demands)
        demands = []
        for hands, weight in zip(cards, weights):
            tilted = _tilted(hands, weight, available)
            use = np.bincount(hands.ravel(), tilted.repeat(HAND_SIZE), pool)
            demands.append(HAND_SIZE * use / math.fsum(use) / available)

    proposals = []
    for index, (hands, weight) in enumerate(zip(cards, weights)):
        tilted = _tilted(hands, weight, availability(demands[index + 1 :]))
        proposals.append(np.ceil(tilted / tilted.max() * _MAX_PROPOSAL_WEIGHT))
    return proposals


def _tilted(hands: Array, weight: Array, by_card: Array) -> Array:
    """Return each hand's weight, multiplied by a factor for each of its three cards."""
    return np.asarray(weight * by_card[hands[:, 0]] * by_card[hands[:, 1]] * by_card[hands[:, 2]])
