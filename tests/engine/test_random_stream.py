"""The random stream and dealing, against a plain dealer and the released results."""

from functools import cache

import numba
import numpy as np
import pytest
from scipy.stats import chisquare
from signatures import signatures

from cardodds.engine.dealing import deal_lanes, make_keys
from cardodds.engine.lanes import LANES, block_type
from cardodds.engine.random_stream import RandomStream
from cardodds.game import registry
from cardodds.seka.strategy.joining import first_edition_joins
from release import SIGNATURES


@numba.njit
def dealt(seed, blocks, deck, count, working):
    cards = np.empty((blocks, count + 1, LANES), np.uint16)
    for block in range(blocks):
        make_keys(seed, np.arange(block * LANES, (block + 1) * LANES), working[0].key)
        deal_lanes(working[0], 0, deck, count, cards[block])
    return cards[:, :count]


def deals(seed, blocks, deck, count):
    """Return the cards that the lanes deal, as [hand, card]."""
    # If this block had no field of its own, numba would mistake the games' blocks for it.
    working = np.zeros(1, block_type(own=np.int8))
    cards = dealt(seed, blocks, deck, count, working)
    return cards.transpose(0, 2, 1).reshape(-1, count).astype(int)


def plain_deal(seed, hand, deck, count):
    def finalise(z):
        z = (z % 2**64 ^ z % 2**64 >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return z ^ z >> 31

    gamma = 0x9E3779B97F4A7C15
    stream = finalise(seed * gamma + 1)
    key, left = finalise(stream + hand * gamma) ^ finalise(stream - gamma), list(range(deck))
    halves = [
        finalise(key + (k // 2 * 2 + 1) * gamma) >> 32 * (k % 2) & 0xFFFFFFFF for k in range(count)
    ]
    return [left.pop(half * len(left) >> 32) for half in halves]


@pytest.mark.parametrize(("deck", "count"), [(33, 33), (52, 17), (416, 225)])
def test_lanes_deal_what_a_plain_dealer_would(deck, count):
    assert deals(5, 1, deck, count)[:40].tolist() == [
        plain_deal(5, hand, deck, count) for hand in range(40)
    ]
    assert RandomStream(5, 39).deal(deck, count) == plain_deal(5, 39, deck, count)


def test_dealing_is_uniform():
    cards = deals(1, 600, 33, 33)
    for one, other in [(0, 1), (1, 2), (0, 32), (15, 16), (31, 32)]:
        pairs = np.bincount(cards[:, one] * 33 + cards[:, other], minlength=33 * 33).reshape(33, 33)
        assert chisquare(pairs[~np.eye(33, dtype=bool)]).pvalue > 0.001
    # The first cards of consecutive hands are independent too.
    assert chisquare(np.bincount(cards[:-1, 0] * 33 + cards[1:, 0])).pvalue > 0.001


def test_nearby_seeds_share_no_hands():
    hands = [tuple(hand) for seed in range(30) for hand in deals(seed, 4, 52, 12).tolist()]
    assert len(set(hands)) == len(hands)


def test_seeded_results_never_change(monkeypatch):
    """Checkpoints and published seeds depend on these, so a speed-up must change none."""
    # The signatures were taken with the released `join=auto`.
    monkeypatch.setattr("cardodds.seka.strategy.heuristics.auto_joins", first_edition_joins)
    monkeypatch.setattr(registry, "_builder", cache(registry._builder.__wrapped__))
    assert signatures() == SIGNATURES
