"""Backward induction over a player's own cards, and the `lookahead` strategy that it gives.

One player's hand is modelled as a finite-horizon Markov decision process, which backward induction
(Bellman, 1957) solves exactly. The states are the positions of rules/positions.py. The model leaves
the opponents out:

- An unknown or drawn card comes from the cards in play, less those that the player knows they hold.
- The card on the pile comes from a given distribution for each turn.

Arrays cover one turn and are indexed [up, down, ...], as in `TurnLayout`. Lower values are better.
`forward_pass` runs the same model the other way, to find how often a policy reaches each position.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from math import factorial
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import PolicyTable
from ..rules.positions import (
    DRAWN,
    TOP,
    TurnLayout,
    join_turns,
    numbering,
    turn_layout,
)
from ..rules.scoring import score_table
from ..rules.settings import DRAW, FLIP, KEEP, REJECT, SLOTS, TAKE, Rules

TIE_TOLERANCE = 1e-9  # values this close are equal, so that rounding never picks the move
UNREACHED_WEIGHT = 1e-9  # for positions that `lookahead` never reaches, but other players may


class TurnValues(NamedTuple):
    """The expected final loss at each stage of one turn, if the rest is played optimally."""

    draw_probabilities: Array  # [up, down, rank]: of an unknown or drawn card
    after_swap: Array  # [place, up, down, rank]: that rank goes face up, in place of that card
    after_turning_up: Array  # [place, up, down]: the card in that place is turned up
    after_drawing: Array  # [up, down]: the player has chosen to draw, and not yet seen the card
    given_pile: Array  # [up, down, rank]: that rank is on the pile, and the player is to choose
    before: Array  # [up, down]: the card on the pile is not yet known


def expectation(probabilities: Array, values: Array) -> Array:
    """Return the sum of `probabilities * values` over the last axis, which is the rank."""
    return np.asarray(np.einsum("...r,...r->...", probabilities, values))


def backward_induction(
    final_loss: Array,
    pool: Array,
    piles: Array,
    excluded: Array | int = 0,
    layouts: Sequence[TurnLayout] | None = None,
) -> list[TurnValues]:
    """Return the values of each turn, when the player minimises `final_loss[final hand]`.

    `pool[rank]` counts the cards in play, and `piles[turn, rank]` is the probability of each rank
    on the pile. `excluded[rank]` of the pool are never drawn, whether the player still holds them
    or has given them up. `layouts` limits the work to the last turns, as `layouts_from` gives them.
    """
    if layouts is None:
        layouts = [turn_layout(turn, len(pool)) for turn in range(SLOTS)]
    next_values = final_loss.astype(float)[:, None]  # [up, down] of the following turn
    turns: list[TurnValues] = []
    for layout in reversed(layouts):
        turn = layout.up.shape[1]
        unseen = np.maximum(pool - np.maximum(layout.held, excluded), 0)
        probabilities = unseen / np.maximum(unseen.sum(axis=-1, keepdims=True), 1)

        # [up, the next turn's down, the rank that goes face up]
        by_new_rank = np.ascontiguousarray(next_values[layout.next_up].swapaxes(1, 2))
        after_swap = np.stack([by_new_rank.take(rest, axis=1) for rest in layout.next_down.T])
        after_turning_up = _values_of_turning_up(after_swap, probabilities, layout.down)

        best_swap = after_swap.min(axis=0)
        keep_or_reject = np.minimum(best_swap, after_turning_up.min(axis=0)[..., None])
        after_drawing = expectation(probabilities, keep_or_reject)
        # A flip is left out, because drawing and then rejecting is at least as good.
        given_pile = np.minimum(best_swap, after_drawing[..., None])
        next_values = expectation(piles[turn], given_pile)
        values = TurnValues(
            probabilities, after_swap, after_turning_up, after_drawing, given_pile, next_values
        )
        turns.insert(0, values)
    return turns


def _values_of_turning_up(after_swap: Array, probabilities: Array, down: Array) -> Array:
    """Return [place, up, down]. Turning a card up is the same as swapping it for its own rank."""
    rank = down.T[:, None]
    unknown_rank = probabilities.shape[-1]
    valid_rank = np.minimum(rank, unknown_rank - 1)
    if_known = np.take_along_axis(after_swap, valid_rank[..., None], axis=-1)[..., 0]
    return np.where(rank == unknown_rank, expectation(probabilities, after_swap), if_known)


def best_policy(values: list[TurnValues]) -> PolicyTable:
    """Return the pure policy that achieves the values of all four turns."""
    return PolicyTable.deterministic(join_turns([_best_moves(turn) for turn in values]))


def _best_moves(values: TurnValues) -> Array:
    """Return the code of the best move, as [up, down, TOP or DRAWN, rank]."""
    swap, swap_place = _best_place(values.after_swap)
    turn_up, turn_up_place = _best_place(values.after_turning_up[..., None])
    takes = swap < values.after_drawing[..., None] - TIE_TOLERANCE
    keeps = swap < turn_up - TIE_TOLERANCE
    on_top = np.where(takes, TAKE + swap_place, DRAW)
    on_drawn = np.where(keeps, KEEP + swap_place, REJECT + turn_up_place)
    return np.stack([on_top, on_drawn], axis=2).astype(np.uint8)


def _best_place(values: Array) -> tuple[Array, Array]:
    """Return the minimum over the first axis, and the first place that ties with it.

    The other strategies also choose the first of equal places.
    """
    best = values.min(axis=0)
    best_place = np.zeros(best.shape, np.uint8)
    for place in reversed(range(len(values))):
        best_place[values[place] <= best + TIE_TOLERANCE] = place
    return best, best_place


class ForwardPass(NamedTuple):
    """Where a policy leads."""

    reach: list[Array]  # [turn][up, down]: the probability of each position, and last of each hand
    discards: Array  # [turn, rank]: the probability of leaving each rank on the pile


def move_probability_lookup(
    policy: PolicyTable, turn: int, ranks: int
) -> Callable[[Array, Array, int, int], Array]:
    """Return a function that gives the probability of one move in some positions of a turn.

    It takes (ups, downs, TOP or DRAWN, move code), and its result has a last axis for the rank on
    offer.
    """
    is_move = policy.moves == np.arange(DRAW + 1)[:, None, None]
    by_code = (policy.probabilities * is_move).sum(axis=-1)  # [move code, mixed strategy]
    entries = policy.entries.reshape(-1, 2, ranks)[numbering(ranks).first_position[turn] :]
    down_count = numbering(ranks).down_counts[turn]

    def probability(up: Array, down: Array, offer: int, code: int) -> Array:
        return np.asarray(by_code[code].take(entries[up * down_count + down, offer]))

    return probability


def face_down_probabilities(rank: Array, draw_probabilities: Array) -> Array:
    """Return the distribution of a face-down card's true rank, given the `rank` it is known as."""
    unknown_rank = draw_probabilities.shape[-1]
    return np.where(rank == unknown_rank, draw_probabilities, rank == np.arange(unknown_rank))


def forward_pass(
    policy: PolicyTable,
    values: list[TurnValues],
    piles: Array,
    remembered: int,
    barred: list[Array] | None = None,
) -> ForwardPass:
    """Follow a policy from the deal, for a player who starts out knowing `remembered` cards.

    Only the draw probabilities of `values` are used. A hand is followed no further once it takes or
    keeps a card that is `barred[turn][up, rank]`.
    """
    ranks = piles.shape[-1]
    up_counts = numbering(ranks).up_counts
    down_counts = numbering(ranks).down_counts
    # In the first turn's last position no card is known, so it draws from the whole pool.
    from_whole_pool = values[0].draw_probabilities[0, -1]
    reach = [_deal_probabilities(remembered, abundance(from_whole_pool))]
    discards = []
    for turn, turn_values in enumerate(values):
        # From here on, arrays are indexed [position that is reached, rank].
        layout = turn_layout(turn, ranks)
        up, down = np.nonzero(reach[-1])
        probability_of = partial(move_probability_lookup(policy, turn, ranks), up, down)
        draw_probabilities = turn_values.draw_probabilities[up, down]
        offered = reach[-1][up, down, None] * piles[turn]
        drawn = expectation(offered, probability_of(TOP, DRAW))[:, None] * draw_probabilities

        places = range(SLOTS - turn)
        flips = [probability_of(TOP, FLIP + place) for place in places]
        rejects = [probability_of(DRAWN, REJECT + place) for place in places]
        declined = [offered * flips[place] + drawn * rejects[place] for place in places]
        discarded = np.sum(declined, axis=0).sum(axis=0)

        next_reach = np.zeros(up_counts[turn + 1] * down_counts[turn + 1])
        for place in places:
            old_card = face_down_probabilities(layout.down[down, place, None], draw_probabilities)
            taken = offered * probability_of(TOP, TAKE + place)
            swapped_in = taken + drawn * probability_of(DRAWN, KEEP + place)
            turns_up = expectation(offered, flips[place]) + expectation(drawn, rejects[place])
            discarded += (swapped_in.sum(axis=1, keepdims=True) * old_card).sum(axis=0)
            if barred:
                swapped_in *= ~barred[turn][up]
            goes_face_up = swapped_in + turns_up[:, None] * old_card
            next_down = layout.next_down[down, place, None]
            next_position = layout.next_up[up] * down_counts[turn + 1] + next_down
            next_reach += np.bincount(next_position.ravel(), goes_face_up.ravel(), next_reach.size)
        reach.append(next_reach.reshape(up_counts[turn + 1], -1))
        discards.append(discarded)
    return ForwardPass(reach, np.array(discards))


def abundance(counts: Array | Sequence[int]) -> Array:
    """Return how common each rank is, relative to the commonest: 1 for all but the joker."""
    return np.asarray(np.divide(counts, max(counts)))


def _deal_probabilities(remembered: int, weights: Array) -> Array:
    """Return [up, down] for the first turn: a multinomial, as if dealt with replacement.

    Each rank is dealt in proportion to `weights[rank]`.
    """
    layout = turn_layout(0, len(weights))
    factorials = np.array([factorial(count) for count in range(SLOTS + 1)])
    orderings = factorial(remembered) / factorials[layout.held].prod(axis=-1)
    ways = orderings * (weights**layout.held).prod(axis=-1)
    return np.where(layout.remembered == remembered, ways, 0) / float(weights.sum() ** remembered)


class Lookahead(NamedTuple):
    """The solution that `lookahead` plays, and that the other solved strategies start from."""

    piles: Array  # [turn, rank]: the probability of each rank on the pile
    values: list[TurnValues]  # by turn, in points
    policy: PolicyTable
    # [rank]: `piles` allows for this already, so divide by it before weighting by a count of cards.
    abundance: Array


def remembered_cards(rules: Rules) -> int:
    """Return how many cards a player knows at the start, on average, to the nearest card."""
    return round(rules.peek * (1 - rules.forget))


def lookahead(rules: Rules, players: int) -> Lookahead:
    """Return the play that minimises a player's expected score, going by their own cards alone.

    Discards are worse than random cards. So it solves once against a pile of random cards, works
    out what that player discards, and solves again against those discards.
    """
    # Only these settings matter, so tables that differ in the others share a cache entry.
    relevant = Rules(
        jokers=rules.jokers,
        values=rules.values,
        triples=rules.triples,
        peek=remembered_cards(rules),
    )
    return _solve_lookahead(relevant, rules.rank_counts(players))


@lru_cache(maxsize=4)
def _solve_lookahead(rules: Rules, rank_counts: tuple[int, ...]) -> Lookahead:
    pool = np.array(rank_counts, float)
    uniform = np.tile(pool / pool.sum(), (SLOTS, 1))  # over the cards
    first_values = backward_induction(score_table(rules), pool, uniform)
    discards = forward_pass(best_policy(first_values), first_values, uniform, rules.peek).discards
    # Seat 1 is offered a discard from the turn before, and the other seats one from the same turn.
    # The weights are those of three players.
    earlier_discards = np.vstack([uniform[:1], discards[:-1]])
    piles = (2 * discards + earlier_discards) / 3
    values = backward_induction(score_table(rules), pool, piles)
    return Lookahead(piles, values, best_policy(values), abundance(pool))


@lru_cache(maxsize=32)
def reach_of(policy: PolicyTable | None, rules: Rules, players: int) -> list[Array]:
    """Return how often a policy reaches each position, as [turn][up, down]. None is `lookahead`."""
    solved = lookahead(rules, players)
    followed = policy or solved.policy
    return forward_pass(followed, solved.values, solved.piles, remembered_cards(rules)).reach
