"""The deals that fit what one seat knows: all of them with their chances, or a sample."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.dealing import draw_address, hand_key, random_bits, uniform_below
from ...engine.numba_ext.jit import i64, kernel_helper, scalar_kernel, u64
from ..rules.scoring import Ranking
from ..simulator.cards import hand_number
from ..solver.multiway.card_removal import pair_counts

CHAINS = 250  # a sample is this many independent runs of deals, so its error is that of their means

_MAX_KINDS = 600
_SETTLING, _BETWEEN = 60, 2  # sweeps of a chain before its first deal, and between deals
_UNFIT = 1e-12  # the weight of a hand that does not fit, so that a chain can find its way from one
_NO_GAP = 255


class SeatKnowledge(NamedTuple):
    """What the seat to move knows of the deal."""

    ranking: Ranking
    seat: int
    cards: int | None  # its own hand, if it has looked
    others: tuple[int, ...]  # the other seats that have cards, or had
    reach: Array  # [seat, hand]: in proportion to the chance that it would have played as it did
    shows: Array  # [show, 3]: a seat, one that it was compared with, and by how many levels at least it is stronger

    @property
    def possible(self) -> Array:
        """The hands that another seat could hold."""
        deck = self.ranking.deck
        return np.asarray(
            deck.dealt & (deck.masks & (0 if self.cards is None else deck.masks[self.cards]) == 0)
        )

    def fits_the_shows(self, level: Array) -> Array:
        """Given `level[deal, seat]`."""
        return np.asarray(
            (level[:, self.shows[:, 0]] - level[:, self.shows[:, 1]] >= self.shows[:, 2]).all(
                axis=1
            )
        )


class WeightedDeals(NamedTuple):
    """As in `search.Search`. In a sample, each hand is a kind of its own."""

    is_exact: bool
    kinds: Array
    weight: Array
    sight: Array
    kind_of: Array  # [hand], or -1 for one that nobody else can hold
    example: Array  # a hand of each kind
    seed: int = 0


def enumerate_deals(known: SeatKnowledge, groups: Iterable[Array]) -> WeightedDeals | None:
    """None with more than two unknown hands, or too many kinds. `groups` are what the others tell hands apart by."""
    ranking, others, kind = known.ranking, list(known.others), known.ranking.holding
    if known.cards is None or len(others) > 2:
        return None
    for feature in (*groups, *known.reach[others]):
        kind = np.unique(
            kind * len(kind) + np.unique(feature, return_inverse=True)[1], return_inverse=True
        )[1]
    example = np.unique(kind, return_index=True)[1]
    if len(others) == 1:
        ways = np.bincount(kind, known.possible)
    elif len(example) <= _MAX_KINDS:
        ways = pair_counts(ranking.deck, kind, int(ranking.deck.masks[known.cards]))
    else:
        return None
    kinds = np.full((np.count_nonzero(ways), len(known.reach)), kind[known.cards], np.int32)
    kinds[:, others] = np.argwhere(ways)
    weight = ways[ways > 0] * known.fits_the_shows(ranking.level[example[kinds]])
    for seat in others:
        weight = weight * known.reach[seat, example[kinds[:, seat]]]
    kinds, weight = kinds[weight > 0], weight[weight > 0]
    return WeightedDeals(
        True,
        kinds,
        weight,
        np.zeros(len(kinds), np.int64),
        np.where(known.possible, kind, -1),
        example,
    )


class _Chain(NamedTuple):
    seats: Array  # whose hands are unknown
    reach: Array
    running: Array  # [seat, hand]: `reach` summed up to it
    shows: Array
    free: Array  # the cards that those seats could hold
    cards: Array  # [hand, 3]
    masks: Array
    level: Array
    hands: Array  # [seat]: its present deal


def sample_deals(known: SeatKnowledge, count: int, seed: int) -> WeightedDeals:
    """At least `count`, in CHAINS equal runs. Drawing whole deals until one fits would take for ever at a full table,
    so each run goes from one deal to the next by small changes (Metropolis-Hastings).
    """
    ranking, deck, players = known.ranking, known.ranking.deck, len(known.reach)
    seats, reach = (
        np.array([*known.others, *[known.seat] * (known.cards is None)]),
        known.reach * known.possible,
    )
    reach[known.seat] = known.possible
    reach = np.maximum(reach / reach.max(axis=1, keepdims=True), _UNFIT) * known.possible
    free, hands = np.unique(deck.hands[known.possible]), np.full(players, known.cards or 0)
    chain = _Chain(
        seats,
        reach,
        reach.cumsum(axis=1),
        known.shows,
        free,
        deck.hands,
        deck.masks,
        ranking.level,
        hands,
    )
    runs = np.empty((CHAINS, -(-count // CHAINS), players), np.int32)
    _run_chains(chain, np.uint64(seed), runs)
    kinds = runs.reshape(-1, players)
    fits = known.fits_the_shows(ranking.level[kinds]) & (
        reach[seats, kinds[:, seats]] > _UNFIT
    ).all(axis=1)
    half = np.arange(CHAINS).repeat(runs.shape[1]) % 2
    sight, each = (
        2 * (known.cards is None) * ranking.level[kinds[:, known.seat]] + half,
        np.arange(len(deck.masks)),
    )
    return WeightedDeals(False, kinds, fits.astype(float), sight, each, each, seed)


@scalar_kernel
def _run_chains(chain: _Chain, seed: Any, runs: Array) -> None:
    free = chain.free
    for run in range(len(runs)):
        stream, step = hand_key(~seed, run), i64(0)
        for place in range(len(chain.seats)):
            cards = 3 * place + run
            chain.hands[chain.seats[place]] = hand_number(
                _NO_GAP,
                free[cards % len(free)],
                free[(cards + 1) % len(free)],
                free[(cards + 2) % len(free)],
            )
        for deal in range(runs.shape[1]):
            for _ in range(_BETWEEN if deal else _SETTLING):
                for seat in chain.seats:
                    key, step = hand_key(stream, step), step + 1
                    _redraw(chain, seat, random_bits(key, draw_address(0, 0, 0)))
                    for each in range(3):
                        _exchange(chain, seat, random_bits(key, draw_address(0, 1, each)))
            for seat in range(runs.shape[2]):
                runs[run, deal, seat] = chain.hands[seat]


@kernel_helper
def _broken_shows(chain: _Chain) -> int:
    broken = 0
    for show in range(len(chain.shows)):
        one, other = chain.hands[chain.shows[show, 0]], chain.hands[chain.shows[show, 1]]
        broken += chain.level[one] - chain.level[other] < chain.shows[show, 2]
    return broken


@kernel_helper
def _redraw(chain: _Chain, seat: int, bits: Any) -> None:
    """Offer a seat a new hand from its range, which it takes if those cards are free."""
    running, old, broken = chain.running[seat], chain.hands[seat], _broken_shows(chain)
    target, hand, span = float(bits >> u64(11)) / 2.0**53 * running[-1], 0, len(running)
    while span > 1:
        hand, span = hand + span // 2 * (running[hand + span // 2 - 1] <= target), span - span // 2
    for other in chain.seats:
        if other != seat and chain.masks[chain.hands[other]] & chain.masks[hand]:
            return
    chain.hands[seat] = hand
    if _broken_shows(chain) > broken:
        chain.hands[seat] = old


@kernel_helper
def _exchange(chain: _Chain, seat: int, bits: Any) -> None:
    """Offer to exchange one of a seat's cards for any other, wherever that is."""
    hands, broken = chain.hands, _broken_shows(chain)
    pair, holder = i64(uniform_below(bits, 3 * len(chain.free))), seat
    given, taken = chain.cards[hands[seat], pair % 3], chain.free[pair // 3]
    if chain.masks[hands[seat]] >> taken & 1:
        return
    for other in chain.seats:
        holder = other if chain.masks[hands[other]] >> taken & 1 else holder
    own, theirs = hands[seat], hands[holder]
    hands[holder] = _exchanged(chain, theirs, taken, given)
    hands[seat] = _exchanged(chain, own, given, taken)
    odds = chain.reach[seat, hands[seat]] / chain.reach[seat, own]
    if holder != seat:
        odds *= chain.reach[holder, hands[holder]] / chain.reach[holder, theirs]
    if float(bits >> u64(32)) / 2.0**32 >= odds or _broken_shows(chain) > broken:
        hands[holder], hands[seat] = theirs, own


@kernel_helper
def _exchanged(chain: _Chain, hand: int, old: int, new: int) -> int:
    a, b, c = chain.cards[hand, 0], chain.cards[hand, 1], chain.cards[hand, 2]
    return int(
        hand_number(_NO_GAP, new if a == old else a, new if b == old else b, new if c == old else c)
    )
