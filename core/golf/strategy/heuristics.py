"""The strategies that need no solving. Each returns a Policy over [position, TOP or DRAWN, rank]."""

from functools import lru_cache

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import PolicyTable
from ..rules.positions import DRAWN, TOP, UNKNOWN_RANK, join_turns, turn_layout
from ..rules.scoring import rank_values
from ..rules.settings import DRAW, FLIP, KEEP, REJECT, SLOTS, TAKE, Rules


def _by_turn_and_offer(table: Array) -> Array:
    """Entries for every position, from a table indexed [turn, TOP or DRAWN]."""
    shapes = [(*turn_layout(turn).held.shape[:2], 2, UNKNOWN_RANK) for turn in range(SLOTS)]
    return join_turns([np.broadcast_to(row[:, None], shape) for row, shape in zip(table, shapes)])


def flip(rules: Rules, players: int) -> PolicyTable:
    return PolicyTable.deterministic(
        _by_turn_and_offer(np.tile(np.array([FLIP, REJECT], np.uint8), (SLOTS, 1)))
    )


def random(rules: Rules, players: int) -> PolicyTable:
    mixes = []
    for places in range(SLOTS, 0, -1):
        on_top = {move + place: 0.25 / places for move in (TAKE, FLIP) for place in range(places)}
        drawn = {move + place: 0.5 / places for move in (KEEP, REJECT) for place in range(places)}
        mixes += [{**on_top, DRAW: 0.5}, drawn]
    return PolicyTable.of(
        _by_turn_and_offer(np.arange(2 * SLOTS, dtype=np.uint8).reshape(SLOTS, 2)), mixes
    )


def threshold(rules: Rules, players: int, take: int, unknown: float, pairs: bool) -> PolicyTable:
    moves, taking, matches = _rule_of_thumb(Rules(values=rules.values), unknown, pairs)
    moves = moves.copy()
    np.copyto(moves[:, TOP], taking, where=matches | (rank_values(rules) <= take))
    return PolicyTable.deterministic(moves)


@lru_cache(maxsize=32)
def _rule_of_thumb(rules: Rules, unknown: float, pairs: bool) -> tuple[Array, Array, Array]:
    """Its moves if it never took from the pile; how it would take each card; and which cards match its own."""
    values, tables = rank_values(rules), []
    for turn in range(SLOTS):
        layout = turn_layout(turn)
        matches = (layout.held > 0) & pairs  # [up, down, card on offer]
        costs = []
        for rank in layout.down.T:
            known = np.minimum(rank, UNKNOWN_RANK - 1)
            paired = (layout.held[:, np.arange(len(rank)), known] > 1)[..., None]
            cancelled = (paired | (known[:, None] == np.arange(UNKNOWN_RANK))) & pairs
            costs.append(
                np.where(
                    rank[:, None] == UNKNOWN_RANK,
                    unknown,
                    np.where(cancelled, 0, values[known, None]),
                )
            )
        cost = np.stack(costs, axis=-1)
        worst, best = cost.argmax(axis=-1), cost.argmin(axis=-1)
        moves = np.full((*matches.shape[:2], 2, UNKNOWN_RANK), DRAW, np.uint8)
        keeps = matches | (values < np.maximum.reduce(costs))
        moves[:, :, DRAWN] = np.where(keeps, KEEP + worst, REJECT + best)
        tables.append((moves, (TAKE + worst).astype(np.uint8), matches))
    moves, taking, matches = (join_turns(list(each)) for each in zip(*tables))
    return moves, taking, matches
