"""Backward induction over a player's own cards, and the forward pass that follows a policy.

The model: unknown and drawn cards come from a pool less the player's own known cards, and the card on
the pile comes from a given distribution for each turn.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from math import factorial
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import PolicyTable
from ..rules.positions import (
    DOWN_COUNTS,
    DRAWN,
    FIRST_POSITION,
    TOP,
    UNKNOWN_RANK,
    UP_COUNTS,
    TurnLayout,
    join_turns,
    turn_layout,
)
from ..rules.scoring import score_table
from ..rules.settings import DRAW, FLIP, KEEP, REJECT, SLOTS, TAKE, Rules

TIE_TOLERANCE = 1e-9  # values this close are equal, so that rounding never picks the move
UNREACHED_WEIGHT = (
    1e-9  # the weight of positions that `lookahead` never reaches, which other players may
)


class TurnValues(NamedTuple):
    """Expected final scores on one turn, when the later turns are played best."""

    chance: Array  # [up, down, rank] of an unknown or drawn card
    swapping: Array  # [place, up, down, rank]: that rank goes face up in that place
    turning: Array  # [place, up, down]: the card in that place is turned up
    drawing: Array  # [up, down]
    facing: Array  # [up, down, rank]: that rank is on the pile
    before: Array  # [up, down]: the pile is not yet known


def expect(chance: Array, values: Array) -> Array:
    return np.asarray(np.einsum("...r,...r->...", chance, values))


def backward_induction(
    final: Array,
    pool: Array,
    piles: Array,
    gone: Array | int = 0,
    layouts: Sequence[TurnLayout] | None = None,
) -> list[TurnValues]:
    """`final[hand]` is what to make least, such as the score. `pool[rank]` counts the cards in play, and
    `piles[turn, rank]` is the chance of each rank on the pile. `layouts` are the last turns, if not all are wanted.

    `gone[rank]` of the pool are never drawn, whether the player still holds them or has given them up.
    """
    after = final.astype(float)[:, None]
    turns: list[TurnValues] = []
    for layout in reversed(
        [turn_layout(turn) for turn in range(SLOTS)] if layouts is None else layouts
    ):
        left = np.maximum(pool - np.maximum(layout.held, gone), 0)
        chance = left / np.maximum(left.sum(axis=-1, keepdims=True), 1)
        raised = np.ascontiguousarray(after[layout.raised].swapaxes(1, 2))
        swapping = np.stack([raised.take(without, axis=1) for without in layout.without.T])
        turning = _over_old_card(swapping, chance, layout.down)
        best_swap = swapping.min(axis=0)
        drawing = expect(chance, np.minimum(best_swap, turning.min(axis=0)[..., None]))
        facing = np.minimum(best_swap, drawing[..., None])
        after = expect(piles[layout.up.shape[1]], facing)
        turns.insert(0, TurnValues(chance, swapping, turning, drawing, facing, after))
    return turns


def _over_old_card(values: Array, chance: Array, down: Array) -> Array:
    """[place, up, down]: the mean of `values[place, up, down, rank]` over the rank now in that place."""
    rank = down.T[:, None]
    known = np.take_along_axis(values, np.minimum(rank, UNKNOWN_RANK - 1)[..., None], axis=-1)[
        ..., 0
    ]
    return np.where(rank == UNKNOWN_RANK, expect(chance, values), known)


def _best_place(values: Array) -> tuple[Array, Array]:
    best = values.min(axis=0)
    place = np.zeros(best.shape, np.uint8)
    for each in reversed(range(len(values))):  # the first of equals, as the other strategies choose
        place[values[each] <= best + TIE_TOLERANCE] = each
    return best, place


def best_policy(values: list[TurnValues]) -> PolicyTable:
    return PolicyTable.deterministic(join_turns([_best_moves(turn) for turn in values]))


def _best_moves(values: TurnValues) -> Array:
    """[up, down, TOP or DRAWN, rank]: the code of the best move. Drawing is never worse than a flip."""
    swap, swap_place = _best_place(values.swapping)
    turn_up, turn_place = _best_place(values.turning[..., None])
    on_top = np.where(swap < values.drawing[..., None] - TIE_TOLERANCE, TAKE + swap_place, DRAW)
    drawn = np.where(swap < turn_up - TIE_TOLERANCE, KEEP + swap_place, REJECT + turn_place)
    return np.stack([on_top, drawn], axis=2).astype(np.uint8)


class ForwardPass(NamedTuple):
    reach: list[Array]  # [turn][up, down]: the chance of each position, the final hands included
    discards: Array  # [turn, rank]: the chance of leaving each rank on the pile


def move_probability_lookup(
    policy: PolicyTable, turn: int
) -> Callable[[Array, Array, int, int], Array]:
    """A function of (ups, downs, TOP or DRAWN, a move's code): that move's chance, for each rank on offer."""
    by_code = (policy.probabilities * (policy.moves == np.arange(DRAW + 1)[:, None, None])).sum(
        axis=-1
    )
    entries = policy.entries.reshape(-1, 2, UNKNOWN_RANK)[FIRST_POSITION[turn] :]
    return lambda up, down, offer, code: by_code[code].take(
        entries[up * DOWN_COUNTS[turn] + down, offer]
    )


def forward_pass(
    policy: PolicyTable,
    values: list[TurnValues],
    piles: Array,
    remembered: int,
    barred: list[Array] | None = None,
) -> ForwardPass:
    """Where a policy leads a player who starts out knowing `remembered` cards.

    A hand is followed no further once it takes or keeps a card that is `barred[turn][up, rank]`.
    """
    reach, discards = [_dealt(remembered)], []
    for turn, value in enumerate(values):
        layout = turn_layout(turn)
        up, down = np.nonzero(reach[-1])
        odds = partial(move_probability_lookup(policy, turn), up, down)
        offered, chance = reach[-1][up, down, None] * piles[turn], value.chance[up, down]
        draws = expect(offered, odds(TOP, DRAW))[:, None] * chance
        passing = [
            (odds(TOP, FLIP + place), odds(DRAWN, REJECT + place)) for place in range(SLOTS - turn)
        ]
        discarded = np.sum(
            [offered * flips + draws * rejects for flips, rejects in passing], axis=0
        ).sum(axis=0)
        following = np.zeros(UP_COUNTS[turn + 1] * DOWN_COUNTS[turn + 1])
        for place, (flips, rejects) in enumerate(passing):
            rank = layout.down[down, place, None]
            old_card = np.where(rank == UNKNOWN_RANK, chance, rank == np.arange(UNKNOWN_RANK))
            swapped = offered * odds(TOP, TAKE + place) + draws * odds(DRAWN, KEEP + place)
            turned = (expect(offered, flips) + expect(draws, rejects))[:, None] * old_card
            discarded += (swapped.sum(axis=1, keepdims=True) * old_card).sum(axis=0)
            arrival = layout.raised[up] * DOWN_COUNTS[turn + 1] + layout.without[down, place, None]
            swapped *= ~barred[turn][up] if barred else 1
            following += np.bincount(arrival.ravel(), (swapped + turned).ravel(), following.size)
        reach.append(following.reshape(UP_COUNTS[turn + 1], -1))
        discards.append(discarded)
    return ForwardPass(reach, np.array(discards))


def _dealt(remembered: int) -> Array:
    layout = turn_layout(0)
    orders = factorial(remembered) / np.array([1, 1, 2, 6, 24])[layout.held].prod(axis=-1)
    return np.asarray(
        orders * ((layout.down < UNKNOWN_RANK).sum(axis=1) == remembered) / UNKNOWN_RANK**remembered
    )


class Lookahead(NamedTuple):
    piles: Array
    values: list[TurnValues]
    policy: PolicyTable


def remembered_cards(rules: Rules) -> int:
    return round(rules.peek * (1 - rules.forget))


def lookahead(rules: Rules, players: int) -> Lookahead:
    """Solve against random cards on the pile, see what that player discards, and solve against those."""
    return _lookahead(
        Rules(values=rules.values, triples=rules.triples, peek=remembered_cards(rules)),
        rules.copies(players),
    )


@lru_cache(maxsize=32)
def reach_of(policy: PolicyTable | None, rules: Rules, players: int) -> list[Array]:
    """[turn][up, down]: how often a policy, or else `lookahead`, comes to each position."""
    solved = lookahead(rules, players)
    return forward_pass(
        policy or solved.policy, solved.values, solved.piles, remembered_cards(rules)
    ).reach


@lru_cache(maxsize=4)
def _lookahead(rules: Rules, copies: int) -> Lookahead:
    pool, uniform = (
        np.full(UNKNOWN_RANK, copies, float),
        np.full((SLOTS, UNKNOWN_RANK), 1 / UNKNOWN_RANK),
    )
    first = backward_induction(score_table(rules), pool, uniform)
    discards = forward_pass(best_policy(first), first, uniform, rules.peek).discards
    # Seat 1 is offered a discard from the turn before, and the other seats one from the same turn.
    piles = (2 * discards + np.vstack([uniform[:1], discards[:-1]])) / 3
    values = backward_induction(score_table(rules), pool, piles)
    return Lookahead(piles, values, best_policy(values))
