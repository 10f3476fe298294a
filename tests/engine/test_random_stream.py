"""Dealing, mixing moves, exact tallies and error bars."""

from collections import Counter
from fractions import Fraction

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare
from signatures import signatures

from cardodds import golf, seka
from cardodds.engine import reducers
from cardodds.engine.dealing import deal_lanes, make_keys
from cardodds.engine.lanes import LANES, block_type
from cardodds.engine.policy import PolicyTable
from cardodds.engine.random_stream import RandomStream
from cardodds.report import Z95
from release import SIGNATURES


@numba.njit
def dealt(seed, blocks, deck, count, working):
    cards = np.empty((blocks, count + 1, LANES), np.uint16)
    for block in range(blocks):
        make_keys(seed, np.arange(block * LANES, (block + 1) * LANES), working[0].key)
        deal_lanes(working[0], 0, deck, count, cards[block])
    return cards[:, :count]


def deals(seed, blocks, deck, count):
    working = np.zeros(
        1, block_type(own=np.int8)
    )  # with no field of its own, numba would mistake games' blocks for it
    return (
        dealt(seed, blocks, deck, count, working).transpose(0, 2, 1).reshape(-1, count).astype(int)
    )


def plain_deal(seed, hand, deck, count):
    def mix(z):
        z = (z % 2**64 ^ z % 2**64 >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return z ^ z >> 31

    gamma = 0x9E3779B97F4A7C15
    stream = mix(seed * gamma + 1)
    key, left = mix(stream + hand * gamma) ^ mix(stream - gamma), list(range(deck))
    halves = [
        mix(key + (k // 2 * 2 + 1) * gamma) >> 32 * (k % 2) & 0xFFFFFFFF for k in range(count)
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
    assert (
        chisquare(np.bincount(cards[:-1, 0] * 33 + cards[1:, 0])).pvalue > 0.001
    )  # one hand tells nothing of the next


def test_nearby_seeds_share_no_hands():
    hands = [tuple(hand) for seed in range(30) for hand in deals(seed, 4, 52, 12).tolist()]
    assert len(set(hands)) == len(hands)


@given(st.lists(st.floats(0, 1), min_size=2, max_size=9).filter(lambda odds: sum(odds) > 0.01))
def test_alias_cells_hold_the_odds_exactly(odds):
    (cells,) = PolicyTable.of(np.zeros(1, int), [dict(enumerate(odds))]).alias_cells.tolist()
    chances = Counter()
    for cut, below, otherwise in cells:
        chances[below] += cut / 2**31 / len(cells)
        chances[otherwise] += (1 - cut / 2**31) / len(cells)
    assert [chances[move] for move in range(len(odds))] == pytest.approx(
        [each / sum(odds) for each in odds], abs=1e-9
    )
    assert not any(chances[move] for move, each in enumerate(odds) if not each)


@pytest.mark.parametrize(("dtype", "largest"), [(np.int32, 2**31), (np.int64, 2**43)])
def test_moments_are_exact_past_64_bits(dtype, largest):
    values = np.random.default_rng(1).integers(-largest, largest, (2, 2**18)).astype(dtype)
    assert reducers.moments(values).tolist() == [
        [sum(row), sum(x * x for x in row)] for row in values.tolist()
    ]


def test_frequencies_count_long_rows():
    codes = np.random.default_rng(1).choice(np.array([0, 0, 0, 1, 5], np.uint8), (2, 200_001))
    assert reducers.frequencies(codes, 6).tolist() == [
        np.bincount(row, minlength=7).tolist() for row in codes
    ]


def ranges(**options):
    return seka.equity(["21+", "21+", "22,30+"], **options).rows[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "truth", "sample"),
    [
        (
            "mean_score",
            207_552 / 10_829,
            lambda **run: golf.simulate("flip", hands=2000, **run).rows[0],
        ),
        (
            "win_share",
            1 / 3,
            lambda **run: seka.simulate("caller", players=3, hands=2000, **run).rows[0],
        ),
        (
            "equity",
            Fraction(6787, 8120),
            lambda **run: seka.equity("AhKh7d", method="sample", samples=2000, **run).rows[0],
        ),
        ("equity", ranges()["equity"], lambda **run: ranges(method="sample", samples=2000, **run)),
        ("edge", 0, lambda **run: golf.compare(["flip", "random"], deals=500, **run).rows[0]),
    ],
    ids=["golf", "seka", "equity", "ranges", "compare"],
)
def test_intervals_cover_the_truth_95_times_in_100(name, truth, sample):
    rows = [sample(seed=seed, threads=1) for seed in range(400)]
    assert (
        0.92 <= np.mean([abs(row[name] - truth) <= Z95 * row[f"{name}_se"] for row in rows]) <= 0.98
    )


def test_seeded_results_never_change():
    """Checkpoints and published seeds rest on these. A speed-up must leave every one as it is."""
    assert signatures() == SIGNATURES
