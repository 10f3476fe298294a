"""A reader's *prospect* for each candidate card: its expected loss once that card is face up.

workspace.py defines the candidates. How a prospect is found depends on the turn:

- On the first two turns it is read from the tables of `lookahead`.
- On the third turn, the last turn is solved on the spot, with the counts of the unseen cards.
- On the last turn it is the loss of the final hand.
"""

from typing import Any, NamedTuple

from ....engine.arrays import Array
from ....engine.lanes import select
from ....engine.numba_ext.jit import kernel_helper
from ....engine.numba_ext.weighted_sum import weighted_row_sum
from ...rules.settings import SLOTS
from ...strategy.expert_tables import COUNTING_FROM, TurnModel
from ...strategy.winner_tables import LEVELS, PADDED_RANKS
from .workspace import Workspace, rank_count


class LevelLosses(NamedTuple):
    """`winner`'s losses, and the tables of `WinnerPolicy` that turn them into prospects.

    `expert` passes None, and its loss is then the score.
    """

    loss: Array  # [hand, level]
    level: Array
    own_by_new_rank: Array  # of this turn


@kernel_helper
def list_final_losses(
    model: TurnModel,
    losses: LevelLosses | None,
    hand: int,
    up: int,
    down: int,
    top: int,
    work: Workspace,
) -> None:
    """Fill `work.final_loss`, on the third turn."""
    ranks = rank_count(work)
    first_held = model.down[down, 0]
    second_held = model.down[down, 1]
    # The order of the two cards does not matter, so the last card can stand for the third.
    for last_card in range(ranks):
        row = work.final_loss[last_card]
        _final_losses(model, losses, hand, model.next_up[up, last_card], row, work)
        row[ranks] = row[top]
        row[ranks + 1] = row[first_held]
        row[ranks + 2] = row[second_held]


@kernel_helper
def _final_losses(
    model: TurnModel, losses: LevelLosses | None, hand: int, up: int, out: Array, work: Workspace
) -> None:
    """Set `out[rank]` to the loss if that rank joins the three face-up cards `up`."""
    for rank in range(rank_count(work)):
        final_hand = model.final_hand[up, rank]
        if losses is None:
            out[rank] = model.expected_score[final_hand, 0]
        else:
            out[rank] = losses.loss[hand, losses.level[final_hand]]


@kernel_helper
def find_prospects(
    model: TurnModel,
    losses: LevelLosses | None,
    hand: int,
    up: int,
    next_down: int,
    work: Workspace,
) -> None:
    """Fill `work.prospect`, for a move that leaves the multiset `next_down` face down."""
    if model.turn == SLOTS - 1:
        # The slice has the type of a row of `final_loss`, so the helper compiles only once.
        _final_losses(model, losses, hand, up, work.prospect[:], work)
    elif model.turn == COUNTING_FROM:
        _solve_last_turn(model.last_pile, next_down, work)  # one card's multiset is its rank
    elif losses is None:
        for rank in range(rank_count(work)):
            work.prospect[rank] = model.expected_score[model.next_up[up, rank], next_down]
    else:
        by_new_rank = losses.own_by_new_rank[up, next_down]
        weighted_row_sum(losses.loss[hand], by_new_rank, work.by_rank, PADDED_RANKS, LEVELS)
        for rank in range(rank_count(work)):
            work.prospect[rank] = work.by_rank[rank]


@kernel_helper
def _solve_last_turn(last_pile: Array, last_card: int, work: Workspace) -> None:
    """Set each prospect by one step of backward induction, with `last_card` left face down.

    The loop over the candidates is the one that vectorises, so it has no branches.
    """
    ranks = unknown_rank = rank_count(work)
    for candidate in range(len(work.prospect)):
        total_unseen = turning_up = drawing = total_offers = with_offer = 0.0
        for rank in range(ranks):
            unseen = _still_unseen(work.unseen[rank], rank == candidate)
            total_unseen += unseen
            turning_up += unseen * work.final_loss[rank, candidate]
        if_known = work.final_loss[last_card, candidate]
        turning_up = select(last_card == unknown_rank, turning_up / total_unseen, if_known)

        # A drawn card is kept if that beats turning the last card up.
        for rank in range(ranks):
            unseen = _still_unseen(work.unseen[rank], rank == candidate)
            drawing += unseen * fast_min(work.final_loss[rank, candidate], turning_up)
        drawing /= total_unseen

        # The pile's card is taken if that beats drawing.
        for rank in range(ranks):
            weight = last_pile[rank] * _still_unseen(work.unseen[rank], rank == candidate)
            total_offers += weight
            with_offer += weight * fast_min(work.final_loss[rank, candidate], drawing)
        work.prospect[candidate] = with_offer / total_offers


@kernel_helper
def _still_unseen(unseen: float, is_drawn: bool) -> float:
    """Return how many cards of a rank are unseen on the last turn. Drawing one uses it up."""
    return select(is_drawn, fast_max(unseen - 1, 0.0), unseen)


@kernel_helper
def fast_min(one: Any, other: Any) -> Any:
    """Return the smaller number, without the time that `min` spends on NaNs."""
    return one if one < other else other


@kernel_helper
def fast_max(one: Any, other: Any) -> Any:
    """Return the larger number, without the time that `max` spends on NaNs."""
    return one if one > other else other
