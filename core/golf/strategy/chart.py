"""The `chart` strategy: `lookahead` reduced to a few thresholds that a person can learn.

A card's *cost* is what it adds to the score beside the other cards that the player knows: its
value, or minus its value if it makes a pair. On each turn the chart is followed like this:

1. Pick the card to give up: the costliest remembered one if it costs at least `give_up_from`, and
   otherwise an unknown one. Its cost selects a row.
2. Take the pile's card if it costs at most `take[row]`, and otherwise draw.
3. Keep the drawn card if it costs at most `keep[row]`. Otherwise reject it, and turn up the
   cheapest remembered card if that costs at most `turn_up_to`, or else an unknown one.

Each turn is fitted separately, by exhaustive search. A threshold is the one that loses least
against the values of `lookahead`, weighted by how often `lookahead` reaches each position.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import PolicyTable
from ..rules.positions import join_turns, turn_layout
from ..rules.scoring import rank_values, scoring_counts
from ..rules.settings import DRAW, KEEP, REJECT, SLOTS, TAKE, Rules
from .induction import TIE_TOLERANCE, UNREACHED_WEIGHT, expectation, lookahead, reach_of


class TurnChart(NamedTuple):
    """One turn of the chart. The rows are those of `Chart.costs`, and then an unknown card."""

    give_up_from: int  # give up a remembered card that costs this or more, before an unknown one
    turn_up_to: int  # turn up a remembered card that costs this or less, before an unknown one
    take: list[int]  # [row]: the highest cost at which to take the pile's card
    keep: list[int]  # [row]: the highest cost at which to keep a drawn card
    moves: Array  # [up, down, TOP or DRAWN, rank]: the move codes that these thresholds give


class Chart(NamedTuple):
    """The thresholds of all four turns."""

    costs: list[int]  # [row]: the cost of the card given up; row 0 also stands for anything lower
    columns: list[TurnChart]  # by turn


@lru_cache(maxsize=4)
def fit(rules: Rules, players: int) -> Chart:
    """Return the chart that comes closest to `lookahead` under these rules."""
    costs = sorted({0, *(abs(rules.values[rank]) for rank in rules.ranks)})
    columns = [_TurnFitter(rules, players, turn, costs).best_chart() for turn in range(SLOTS)]
    return Chart(costs, columns)


def policy(rules: Rules, players: int) -> PolicyTable:
    """Return the policy of a player who follows the chart."""
    columns = fit(rules, players).columns
    return PolicyTable.deterministic(join_turns([column.moves for column in columns]))


def _at_place(table: Array, place: Array) -> Array:
    """Index the first axis of `table` with a place that differs for each of the other indices."""
    return np.take_along_axis(table, place[None], axis=0)[0]  # type: ignore[no-any-return]


def _first_minimum(losses: list[float] | Array) -> int:
    """Return the index of the first loss that equals the least, but for rounding."""
    tolerance = TIE_TOLERANCE * UNREACHED_WEIGHT
    return int(np.argmax(np.asarray(losses) <= min(losses) + tolerance))


def _added_cost(value: Array, others: Array, rules: Rules) -> Array:
    """Return what a card of this value adds to the score, beside `others` of its rank."""
    return np.asarray(value * (scoring_counts(others + 1, rules) - scoring_counts(others, rules)))


class _TurnFitter:
    """Finds the thresholds of one turn.

    Arrays are indexed [place, up, down, rank on offer], or by the last three of those. An axis that
    an array does not depend on has length 1.
    """

    def __init__(self, rules: Rules, players: int, turn: int, row_costs: list[int]) -> None:
        solved = lookahead(rules, players)
        values = solved.values[turn]
        self._values = values
        self._row_costs = row_costs

        # How often `lookahead` is offered each rank on the pile, and how often it draws each rank.
        reach = reach_of(None, rules, players)[turn] + UNREACHED_WEIGHT
        self._pile_weights = reach[..., None] * solved.piles[turn]
        draws = values.given_pile >= values.after_drawing[..., None] - TIE_TOLERANCE
        draw_rate = expectation(self._pile_weights, draws)
        self._drawn_weights = draw_rate[..., None] * values.draw_probabilities

        layout = turn_layout(turn, len(rules.ranks))
        ranks = layout.down.T  # [place, down]
        self._is_unknown = (ranks == layout.ranks)[:, None, :, None]
        matches_offer = (ranks[..., None] == np.arange(layout.ranks))[:, None]
        valid_ranks = np.minimum(ranks, layout.ranks - 1)  # an unknown card's cost is never read
        every_down = np.arange(len(layout.down))
        copies_held = np.stack([layout.held[:, every_down, rank] for rank in valid_ranks])
        others_held = copies_held[..., None] - 1

        # The cost of the card in each place, without and with the offered card in the hand; and
        # the cost of the offered card, if the card in that place is given up for it.
        points = rank_values(rules)
        card_points = points[valid_ranks][:, None, :, None]
        self._cost_alone = _added_cost(card_points, others_held, rules)
        self._cost_beside_offer = _added_cost(card_points, others_held + matches_offer, rules)
        self._cost_of_offer = _added_cost(points, layout.held - matches_offer, rules)

    def best_chart(self) -> TurnChart:
        """Fit `turn_up_to` first, and then the other thresholds together."""
        turn_up_to = self._best_turn_up_to()
        turned_up = self._place_to_turn_up(turn_up_to)
        candidates = [*self._row_costs, self._row_costs[-1] + 1]
        fits = [self._fit_rows(give_up_from, turn_up_to, turned_up) for give_up_from in candidates]
        losses, charts = zip(*fits)
        best: TurnChart = charts[_first_minimum(list(losses))]
        return best

    def _place_to_turn_up(self, turn_up_to: int) -> Array:
        # Costs are integers, so this cost puts an unknown card just on the far side of the limit.
        costs = np.where(self._is_unknown, turn_up_to + 0.5, self._cost_alone)
        return np.asarray(costs.argmin(axis=0))

    def _best_turn_up_to(self) -> int:
        """Return the best `turn_up_to` for a player who otherwise replies to a draw perfectly."""
        candidates = [-1, *self._row_costs]
        best_swap = self._values.after_swap.min(axis=0)
        after_turning_up = self._values.after_turning_up[..., None]
        losses = []
        for turn_up_to in candidates:
            rejecting = _at_place(after_turning_up, self._place_to_turn_up(turn_up_to))
            losses.append((self._drawn_weights * np.minimum(best_swap, rejecting)).sum())
        return candidates[_first_minimum(losses)]

    def _fit_rows(
        self, give_up_from: int, turn_up_to: int, turned_up: Array
    ) -> tuple[float, TurnChart]:
        """Return the loss and the chart with the best `take` and `keep` for these two limits."""
        values = self._values
        costs = np.where(self._is_unknown, give_up_from - 0.5, self._cost_beside_offer)
        given_up = costs.argmax(axis=0)
        gives_up_unknown = _at_place(np.broadcast_to(self._is_unknown, costs.shape), given_up)
        row_if_known = np.searchsorted(self._row_costs, _at_place(costs, given_up))
        row = np.where(gives_up_unknown, len(self._row_costs), row_if_known)

        offer_cost = _at_place(self._cost_of_offer, given_up)
        swapping = _at_place(values.after_swap, given_up)
        rejecting = _at_place(values.after_turning_up[..., None], turned_up)
        loss_if_taken = self._pile_weights * (swapping - values.after_drawing[..., None])
        loss_if_kept = self._drawn_weights * (swapping - rejecting)
        take_loss, take = self._best_limits(row, offer_cost, loss_if_taken)
        keep_loss, keep = self._best_limits(row, offer_cost, loss_if_kept)

        on_top = np.where(offer_cost <= take[row], TAKE + given_up, DRAW)
        on_drawn = np.where(offer_cost <= keep[row], KEEP + given_up, REJECT + turned_up)
        moves = np.stack([on_top, on_drawn], axis=2).astype(np.uint8)
        chart = TurnChart(give_up_from, turn_up_to, take.tolist(), keep.tolist(), moves)
        return take_loss + keep_loss, chart

    def _best_limits(
        self, row: Array, offer_cost: Array, loss_if_swapped: Array
    ) -> tuple[float, Array]:
        """Return the total loss, and for each row the highest cost at which to swap.

        The losses are binned by row and cost. A running sum over the costs is then the loss of each
        limit, relative to never swapping.
        """
        highest = self._row_costs[-1]
        lowest = -highest - 1  # below every cost, so this limit means "never"
        shape = (len(self._row_costs) + 1, highest - lowest + 1)
        cells = (row * shape[1] + offer_cost - lowest).ravel()
        binned = np.bincount(cells, loss_if_swapped.ravel(), shape[0] * shape[1]).reshape(shape)
        loss_by_limit = binned.cumsum(axis=1)
        limits = np.array([_first_minimum(losses) for losses in loss_by_limit]) + lowest
        return float(loss_by_limit.min(axis=1).sum()), limits
