"""`lookahead` boiled down to a chart. Each number is the one that costs least against its values.

A card's cost is what it adds to the score beside the other cards that the player knows.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import PolicyTable
from ..rules.positions import UNKNOWN_RANK, join_turns, turn_layout
from ..rules.scoring import rank_values, scoring_counts
from ..rules.settings import DRAW, KEEP, REJECT, SLOTS, TAKE, Rules
from .induction import TIE_TOLERANCE, UNREACHED_WEIGHT, TurnValues, expect, lookahead, reach_of


class TurnChart(NamedTuple):
    """One turn of the chart. `take` and `keep` have an entry for each of `Chart.costs`, then for an unknown."""

    give_up_from: int  # give up a remembered card that costs this or more, before an unknown one
    turn_up_to: int  # turn up a remembered card that costs this or less, before an unknown one
    take: list[int]
    keep: list[int]
    moves: Array


class Chart(NamedTuple):
    costs: list[int]  # of the card given up; the first row also stands for anything lower
    columns: list[TurnChart]


@lru_cache(maxsize=4)
def fit(rules: Rules, players: int) -> Chart:
    solved = lookahead(rules, players)
    reach = reach_of(None, rules, players)
    costs = sorted({0, *(abs(value) for value in rules.values.values())})
    return Chart(
        costs,
        [
            _Turn(
                rules,
                turn,
                costs,
                solved.values[turn],
                reach[turn] + UNREACHED_WEIGHT,
                solved.piles[turn],
            ).best_column()
            for turn in range(SLOTS)
        ],
    )


def policy(rules: Rules, players: int) -> PolicyTable:
    return PolicyTable.deterministic(
        join_turns([column.moves for column in fit(rules, players).columns])
    )


def _at(table: Array, place: Array) -> Array:
    return np.take_along_axis(table, place[None], axis=0)[0]  # type: ignore[no-any-return]


def _first_least(losses: list[float] | Array) -> int:
    return int(np.argmax(np.asarray(losses) <= min(losses) + TIE_TOLERANCE * UNREACHED_WEIGHT))


class _Turn:
    """Arrays are indexed [place, up, down, card on offer], or by the last three."""

    def __init__(
        self,
        rules: Rules,
        turn: int,
        rows: list[int],
        values: TurnValues,
        reach: Array,
        pile: Array,
    ) -> None:
        layout, worth = turn_layout(turn), rank_values(rules)
        self.rows, self.values = rows, values
        self.offers = reach[..., None] * pile
        self.draws = (
            expect(self.offers, values.facing >= values.drawing[..., None] - TIE_TOLERANCE)[
                ..., None
            ]
            * values.chance
        )
        self.unknown = (layout.down.T == UNKNOWN_RANK)[:, None, :, None]

        def cost(value: Array, others: Array) -> Array:
            return np.asarray(
                value * (scoring_counts(others + 1, rules) - scoring_counts(others, rules))
            )

        rank = np.minimum(layout.down.T, UNKNOWN_RANK - 1)
        is_offer = (layout.down.T[..., None] == np.arange(UNKNOWN_RANK))[:, None]
        others = np.stack([layout.held[:, np.arange(len(each)), each] - 1 for each in rank])[
            ..., None
        ]
        self.cost_alone = cost(worth[rank][:, None, :, None], others)
        self.cost_beside_offer = cost(worth[rank][:, None, :, None], others + is_offer)
        self.cost_of_offer = cost(worth, layout.held - is_offer)

    def best_column(self) -> TurnChart:
        limits = [-1, *self.rows]
        turnings = self.values.turning[..., None]
        turned = [
            np.where(self.unknown, limit + 0.5, self.cost_alone).argmin(axis=0) for limit in limits
        ]
        best_swap = self.values.swapping.min(axis=0)
        which = _first_least(
            [(self.draws * np.minimum(best_swap, _at(turnings, each))).sum() for each in turned]
        )
        tried = [
            self._column(limit, limits[which], turned[which])
            for limit in [*self.rows, self.rows[-1] + 1]
        ]
        return tried[_first_least([loss for loss, _ in tried])][1]

    def _column(self, give_up_from: int, turn_up_to: int, turned: Array) -> tuple[float, TurnChart]:
        costs = np.where(self.unknown, give_up_from - 0.5, self.cost_beside_offer)
        worst = costs.argmax(axis=0)
        is_unknown = _at(np.broadcast_to(self.unknown, costs.shape), worst)
        row = np.where(is_unknown, len(self.rows), np.searchsorted(self.rows, _at(costs, worst)))
        offer, swap = _at(self.cost_of_offer, worst), _at(self.values.swapping, worst)
        take_loss, take = self._limits(
            row, offer, self.offers * (swap - self.values.drawing[..., None])
        )
        keep_loss, keep = self._limits(
            row, offer, self.draws * (swap - _at(self.values.turning[..., None], turned))
        )
        on_top = np.where(offer <= take[row], TAKE + worst, DRAW)
        drawn = np.where(offer <= keep[row], KEEP + worst, REJECT + turned)
        moves = np.stack([on_top, drawn], axis=2).astype(np.uint8)
        return take_loss + keep_loss, TurnChart(
            give_up_from, turn_up_to, take.tolist(), keep.tolist(), moves
        )

    def _limits(self, row: Array, offer: Array, loss_if_swapped: Array) -> tuple[float, Array]:
        """For each row, the highest cost at which to swap; and what swapping so loses in all."""
        lowest, width = -self.rows[-1] - 1, 2 * self.rows[-1] + 2
        cells = (row * width + offer - lowest).ravel()
        losses = np.bincount(cells, loss_if_swapped.ravel(), (len(self.rows) + 1) * width).reshape(
            -1, width
        )
        running = losses.cumsum(axis=1)
        return float(running.min(axis=1).sum()), np.array(
            [_first_least(each) for each in running]
        ) + lowest
