"""A sample of the deals that fit what the player knows, by Markov chain Monte Carlo.

Drawing whole deals until one fits everyone's moves would take far too long at a full table. So
each of many independent chains goes from one deal to the next by small changes, which are accepted
by the Metropolis-Hastings rule (Metropolis et al., 1953; Hastings, 1970). A *sweep* proposes, for
each unknown hand, a new hand from that seat's range and then three exchanges of one card.

A chain starts from an arbitrary deal, which may not fit. It never takes a step that breaks more of
the shows, and a deal that still does not fit when it is recorded gets a weight of 0.
"""

from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.dealing import draw_address, hand_key, random_bits, uniform_below
from ...engine.numba_ext.jit import i64, kernel_helper, scalar_kernel, u64
from ...engine.numba_ext.side_by_side import KernelCall
from ..simulator.cards import hand_number
from ..solver.multiway.beliefs import uniform
from .deals import SeatKnowledge, WeightedDeals

CHAINS = 250  # they are independent, so a sample's standard error comes from their means

_BURN_IN_SWEEPS = 60  # before a chain's first deal
_SWEEPS_PER_DEAL = 2
_EXCHANGES_PER_SWEEP = 3
_UNFIT = 1e-12  # the weight of a hand that does not fit; it is not 0, so that a chain can leave it
_NO_GAP = 255  # for `hand_number`: the cards are given by their own numbers, and none is skipped


class _Chain(NamedTuple):
    """The distribution to sample, and a chain's current deal."""

    seats: Array  # those whose hands are unknown
    reach: Array  # [seat, hand]: its weight in that seat's range
    cumulative_reach: Array  # [seat, hand]
    shows: Array  # as in `SeatKnowledge`
    free_cards: Array  # those that the unknown hands can hold
    cards: Array  # [hand, 3]
    masks: Array  # [hand]: its cards, as bits
    level: Array  # [hand]: its strength at a showdown
    hands: Array  # [seat]: the current deal


def sample_deals(known: SeatKnowledge, count: int, seed: int) -> WeightedDeals:
    """Return at least `count` deals: an equal number from each chain, one chain after another."""
    chain, stream, by_chain = _chain_arguments(known, count, seed)
    _run_chains(chain, stream, by_chain)
    return _weighted(known, chain, by_chain, seed)


def blank_sample(known: SeatKnowledge) -> tuple[KernelCall, WeightedDeals]:
    """Return the call that `sample_deals` makes of its kernel, and a stand-in for its result."""
    chain, stream, by_chain = _chain_arguments(known, CHAINS, 0)
    call = KernelCall(_run_chains, (chain, stream, by_chain))
    return call, _weighted(known, chain, by_chain, 0)


def _chain_arguments(known: SeatKnowledge, count: int, seed: int) -> tuple[_Chain, Any, Array]:
    deals_per_chain = -(-count // CHAINS)
    by_chain = np.zeros((CHAINS, deals_per_chain, len(known.reach)), np.int32)
    return _new_chain(known), np.uint64(seed), by_chain


def _weighted(known: SeatKnowledge, chain: _Chain, by_chain: Array, seed: int) -> WeightedDeals:
    """Return the deals in `by_chain[chain, deal, seat]`, with a weight of 1 for those that fit."""
    level = known.ranking.level
    _, deals_per_chain, players = by_chain.shape
    hands = by_chain.reshape(-1, players)
    is_in_range = chain.reach[chain.seats, hands[:, chain.seats]] > _UNFIT
    fits = known.fits_the_shows(level[hands]) & is_in_range.all(axis=1)
    sight = np.arange(CHAINS).repeat(deals_per_chain) % 2
    if known.cards is None:
        # A sample has too few deals to choose moves by the very cards, so it goes by their level.
        sight += 2 * level[hands[:, known.seat]]
    every_hand = np.arange(len(level))
    return WeightedDeals(False, hands, fits.astype(float), sight, every_hand, every_hand, seed)


def _new_chain(known: SeatKnowledge) -> _Chain:
    deck = known.ranking.deck
    possible = known.possible
    seats = [*known.others, known.seat] if known.cards is None else known.others
    reach = known.reach * possible
    reach[known.seat] = possible
    reach = np.maximum(reach / reach.max(axis=1, keepdims=True), _UNFIT) * possible
    return _Chain(
        seats=np.array(seats),
        reach=reach,
        cumulative_reach=reach.cumsum(axis=1),
        shows=known.shows,
        free_cards=np.unique(deck.hands[possible]),
        cards=deck.hands,
        masks=deck.masks,
        level=known.ranking.level,
        hands=np.full(len(reach), known.cards or 0),
    )


@scalar_kernel
def _run_chains(chain: _Chain, seed: Any, hands: Array) -> None:
    """Fill in `hands[chain, deal, seat]`."""
    for number in range(len(hands)):
        _deal_in_order(chain, number)
        stream = hand_key(~seed, number)  # the search draws its moves from `seed` itself
        step = i64(0)
        for deal in range(hands.shape[1]):
            for _ in range(_SWEEPS_PER_DEAL if deal else _BURN_IN_SWEEPS):
                for seat in chain.seats:
                    key = hand_key(stream, step)
                    step += 1
                    _propose_hand(chain, seat, random_bits(key, draw_address(0, 0, 0)))
                    for attempt in range(_EXCHANGES_PER_SWEEP):
                        _propose_exchange(
                            chain, seat, random_bits(key, draw_address(0, 1, attempt))
                        )
            for seat in range(hands.shape[2]):
                hands[number, deal, seat] = chain.hands[seat]


@kernel_helper
def _deal_in_order(chain: _Chain, offset: int) -> None:
    """Start a chain by dealing out the free cards in order, from an offset."""
    free = chain.free_cards
    for index in range(len(chain.seats)):
        start = offset + 3 * index
        first = free[start % len(free)]
        second = free[(start + 1) % len(free)]
        third = free[(start + 2) % len(free)]
        chain.hands[chain.seats[index]] = hand_number(_NO_GAP, first, second, third)


@kernel_helper
def _broken_shows(chain: _Chain) -> int:
    """Return how many of the shows the current deal contradicts."""
    broken = 0
    for show in range(len(chain.shows)):
        winner = chain.hands[chain.shows[show, 0]]
        loser = chain.hands[chain.shows[show, 1]]
        if chain.level[winner] - chain.level[loser] < chain.shows[show, 2]:
            broken += 1
    return broken


@kernel_helper
def _propose_hand(chain: _Chain, seat: int, bits: Any) -> None:
    """Draw a new hand from a seat's range, and accept it if no other seat holds its cards."""
    hand = _weighted_choice(chain.cumulative_reach[seat], bits)
    for other in chain.seats:
        if other != seat and chain.masks[chain.hands[other]] & chain.masks[hand]:
            return
    old_hand = chain.hands[seat]
    broken_before = _broken_shows(chain)
    chain.hands[seat] = hand
    if _broken_shows(chain) > broken_before:
        chain.hands[seat] = old_hand


@kernel_helper
def _weighted_choice(cumulative: Array, bits: Any) -> int:
    """Return an index drawn by its weight. The binary search is branch-free."""
    target = uniform(bits) * cumulative[-1]
    index = 0
    span = len(cumulative)
    while span > 1:
        half = span // 2
        index += half * (cumulative[index + half - 1] <= target)
        span -= half
    return index


@kernel_helper
def _propose_exchange(chain: _Chain, seat: int, bits: Any) -> None:
    """Propose to exchange one of a seat's cards for a free card, in the deck or in another hand."""
    hands = chain.hands
    pair = i64(uniform_below(bits, 3 * len(chain.free_cards)))
    given = chain.cards[hands[seat], pair % 3]
    taken = chain.free_cards[pair // 3]
    if chain.masks[hands[seat]] >> taken & 1:
        return
    holder = seat  # it stays so if the card is in the deck
    for other in chain.seats:
        if chain.masks[hands[other]] >> taken & 1:
            holder = other
    broken_before = _broken_shows(chain)
    own_hand = hands[seat]
    holder_hand = hands[holder]
    hands[holder] = _with_card_replaced(chain, holder_hand, taken, given)
    hands[seat] = _with_card_replaced(chain, own_hand, given, taken)
    acceptance = chain.reach[seat, hands[seat]] / chain.reach[seat, own_hand]
    if holder != seat:
        acceptance *= chain.reach[holder, hands[holder]] / chain.reach[holder, holder_hand]
    draw = float(bits >> u64(32)) / 2.0**32  # the low bits chose the cards
    if draw >= acceptance or _broken_shows(chain) > broken_before:
        hands[holder] = holder_hand
        hands[seat] = own_hand


@kernel_helper
def _with_card_replaced(chain: _Chain, hand: int, old: int, new: int) -> int:
    """Return the number of a hand after its card `old`, if it has that, is replaced by `new`."""
    first = chain.cards[hand, 0]
    second = chain.cards[hand, 1]
    third = chain.cards[hand, 2]
    first = new if first == old else first
    second = new if second == old else second
    third = new if third == old else third
    return int(hand_number(_NO_GAP, first, second, third))
