"""The strategies that need no solving.

Each returns a `PolicyTable` whose entries are [position, TOP or DRAWN, rank on offer].
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import PolicyTable
from ..rules.positions import DRAWN, TOP, TurnLayout, join_turns, turn_layout
from ..rules.scoring import rank_values
from ..rules.settings import DRAW, FLIP, KEEP, REJECT, SLOTS, TAKE, Rules


def flip(rules: Rules, players: int) -> PolicyTable:
    """Return the policy that always turns up its first face-down card."""
    moves = np.tile(np.array([FLIP, REJECT], np.uint8), (SLOTS, 1))
    return PolicyTable.deterministic(_for_every_position(moves, rules))


def random(rules: Rules, players: int) -> PolicyTable:
    """Return the policy that makes each of the four moves equally often, in a random place."""
    strategies = []
    for turn in range(SLOTS):
        places = range(SLOTS - turn)
        on_top = {move + place: 0.25 / len(places) for move in (TAKE, FLIP) for place in places}
        on_drawn = {move + place: 0.5 / len(places) for move in (KEEP, REJECT) for place in places}
        strategies += [on_top | {DRAW: 0.5}, on_drawn]
    numbers = np.arange(len(strategies), dtype=np.uint8).reshape(SLOTS, 2)
    return PolicyTable.of(_for_every_position(numbers, rules), strategies)


def _for_every_position(table: Array, rules: Rules) -> Array:
    """Return a policy's entries, from a table that is indexed only by [turn, TOP or DRAWN]."""
    turns = []
    for turn, by_offer in enumerate(table):
        ups, downs, ranks = turn_layout(turn, len(rules.ranks)).held.shape
        turns.append(np.broadcast_to(by_offer[:, None], (ups, downs, 2, ranks)))
    return join_turns(turns)


def threshold(rules: Rules, players: int, take: float, unknown: float, pairs: bool) -> PolicyTable:
    """Return a rule of thumb: take a card that is worth at most `take`, and otherwise draw.

    It keeps a drawn card that is lower than its worst face-down card, and always gives up that
    worst card. It counts an unknown card as `unknown` points. With `pairs`, it also takes or keeps
    any card that matches one of its own, and counts a matched card as 0.
    """
    tables = _threshold_tables(Rules(jokers=rules.jokers, values=rules.values), unknown, pairs)
    takes = tables.matches | (rank_values(rules) <= take)
    moves = tables.moves.copy()
    np.copyto(moves[:, TOP], tables.take_moves, where=takes)
    return PolicyTable.deterministic(moves)


class _ThresholdTables(NamedTuple):
    """The part of `threshold` that does not depend on `take`, so that a sweep builds it once."""

    moves: Array  # [position, TOP or DRAWN, rank]: its moves if it never took from the pile
    take_moves: Array  # [position, rank]: the move by which it would take that rank
    matches: Array  # [position, rank]: whether it wants that rank for a pair


@lru_cache(maxsize=32)
def _threshold_tables(rules: Rules, unknown: float, pairs: bool) -> _ThresholdTables:
    values = rank_values(rules)
    moves_by_turn = []
    take_moves_by_turn = []
    matches_by_turn = []
    for turn in range(SLOTS):
        layout = turn_layout(turn, len(values))
        costs = [_face_down_costs(layout, ranks, values, unknown, pairs) for ranks in layout.down.T]
        by_place = np.stack(costs, axis=-1)
        worst_place = by_place.argmax(axis=-1)
        best_place = by_place.argmin(axis=-1)
        matches = (layout.held > 0) & pairs
        keeps = matches | (values < np.maximum.reduce(costs))
        moves = np.full((*matches.shape[:2], 2, layout.ranks), DRAW, np.uint8)
        moves[:, :, DRAWN] = np.where(keeps, KEEP + worst_place, REJECT + best_place)
        moves_by_turn.append(moves)
        take_moves_by_turn.append((TAKE + worst_place).astype(np.uint8))
        matches_by_turn.append(matches)
    return _ThresholdTables(
        join_turns(moves_by_turn), join_turns(take_moves_by_turn), join_turns(matches_by_turn)
    )


def _face_down_costs(
    layout: TurnLayout, ranks: Array, values: Array, unknown: float, pairs: bool
) -> Array:
    """Return the points that `threshold` counts for one place, as [up, down, rank on offer].

    `ranks[down]` is the rank in that place.
    """
    valid_ranks = np.minimum(ranks, layout.ranks - 1)
    is_paired = (layout.held[:, np.arange(len(ranks)), valid_ranks] > 1)[..., None]
    matches_offer = valid_ranks[:, None] == np.arange(layout.ranks)
    is_cancelled = (is_paired | matches_offer) & pairs
    if_known = np.where(is_cancelled, 0, values[valid_ranks, None])
    return np.where(ranks[:, None] == layout.ranks, unknown, if_known)
