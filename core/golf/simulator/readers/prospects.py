"""A reader's *prospect* for each candidate card: its expected loss once that card is face up.

workspace.py defines the candidates. How a prospect is found depends on the turn:

- On the first two turns it is read from the tables of `lookahead`.
- On the third turn, the last turn is solved on the spot, with the counts of the unseen cards.
- On the last turn it is the loss of the final hand.
"""

from typing import Any, NamedTuple

from ....engine.arrays import Array
from ....engine.lanes import select
from ....engine.numba_ext.jit import i64, kernel_helper, u64
from ....engine.numba_ext.weighted_sum import weighted_row_sum
from ...rules.settings import SLOTS
from ...strategy.expert_tables import LookaheadModel
from ...strategy.winner_tables import LEVELS, PADDED_RANKS
from .workspace import Workspace, numbering_of, pile_candidate, rank_count

# The first turn, from 0, on which a reader counts cards. Counting pays only when all the remaining
# turns are valued with the same counts. Earlier, it would make a card drawn now look different from
# one drawn later.
COUNTING_FROM = SLOTS - 2


class LevelTables(NamedTuple):
    """The tables of `ScoreDistributions` that turn `work.loss[level]` into a prospect.

    `winner` passes these. `expert` passes None, and its loss is then the score.
    """

    level: Array
    own_by_new_rank: Array


@kernel_helper
def list_candidates(
    model: LookaheadModel,
    levels: LevelTables | None,
    turn: int,
    position: int,
    top: int,
    work: Workspace,
) -> None:
    """Fill the workspace with all that is known of each candidate before a place is chosen."""
    ranks, _, down_counts, _, first_up, first_down = numbering_of(work)
    up, down = divmod(position, down_counts[turn])
    for rank in range(ranks):
        work.rank[rank] = rank
    work.rank[pile_candidate(work)] = top
    first_down_candidate = pile_candidate(work) + 1
    for place in range(SLOTS - turn):
        held = model.down[first_down[turn] + down, place]
        # An unknown card's prospect is never read, so any valid rank will do.
        work.rank[first_down_candidate + place] = min(held, ranks - 1)
    work.candidates = first_down_candidate + SLOTS - turn
    for candidate in range(work.candidates):
        work.next_up[candidate] = model.next_up[first_up[turn] + up, u64(work.rank[candidate])]
    if turn == COUNTING_FROM:
        for candidate in range(work.candidates):
            final_hands = model.next_up[first_up[SLOTS - 1] + i64(work.next_up[candidate])]
            for rank in range(ranks):
                loss = _final_loss(model, levels, final_hands[rank], work)
                work.still_unseen[rank, candidate] = work.unseen[rank]
                work.final_loss[rank, candidate] = loss
        # The first candidates are the ranks themselves, and drawing one uses up an unseen card.
        for rank in range(ranks):
            work.still_unseen[rank, rank] = max(work.unseen[rank] - 1, 0.0)


@kernel_helper
def _final_loss(
    model: LookaheadModel, levels: LevelTables | None, final_hand: int, work: Workspace
) -> Any:
    if levels is None:
        return model.expected_score[u64(numbering_of(work).first_position[SLOTS] + final_hand)]
    return work.loss[levels.level[u64(final_hand)]]


@kernel_helper
def find_prospects(
    model: LookaheadModel,
    levels: LevelTables | None,
    turn: int,
    up: int,
    next_down: int,
    work: Workspace,
) -> None:
    """Fill `work.prospect`, for a move that leaves the multiset `next_down` face down."""
    _, _, down_counts, first_position, _, _ = numbering_of(work)
    if turn == SLOTS - 1:
        for candidate in range(work.candidates):
            work.prospect[candidate] = _final_loss(model, levels, work.next_up[candidate], work)
    elif turn == COUNTING_FROM:
        _solve_last_turn(model.last_pile, next_down, work)  # one card's multiset is its rank
    elif levels is None:
        for candidate in range(work.candidates):
            next_up = work.next_up[candidate]
            position = first_position[turn + 1] + next_up * down_counts[turn + 1] + next_down
            work.prospect[candidate] = model.expected_score[u64(position)]
    else:
        row = turn * down_counts[1] + up * down_counts[turn + 1] + next_down
        weighted_row_sum(work.loss, levels.own_by_new_rank[row], work.by_rank, PADDED_RANKS, LEVELS)
        for candidate in range(work.candidates):
            work.prospect[candidate] = work.by_rank[u64(work.rank[candidate])]


@kernel_helper
def _solve_last_turn(last_pile: Array, last_card: int, work: Workspace) -> None:
    """Set each prospect by one step of backward induction, with `last_card` left face down.

    The loop over the candidates is the one that vectorises, so it has no branches.
    """
    ranks = rank_count(work)
    unknown_rank = ranks
    for candidate in range(work.candidates):
        total_unseen = turning_up = drawing = total_offers = with_offer = 0.0
        for rank in range(ranks):
            total_unseen += work.still_unseen[rank, candidate]
            turning_up += work.still_unseen[rank, candidate] * work.final_loss[rank, candidate]
        if_unknown = turning_up / total_unseen
        if_known = work.final_loss[u64(min(last_card, ranks - 1)), candidate]
        turning_up = select(last_card == unknown_rank, if_unknown, if_known)

        # A drawn card is kept if that beats turning the last card up.
        for rank in range(ranks):
            unseen = work.still_unseen[rank, candidate]
            drawing += unseen * fast_min(work.final_loss[rank, candidate], turning_up)
        drawing /= total_unseen

        # The pile's card is taken if that beats drawing.
        for rank in range(ranks):
            weight = last_pile[rank] * work.still_unseen[rank, candidate]
            total_offers += weight
            with_offer += weight * fast_min(work.final_loss[rank, candidate], drawing)
        work.prospect[candidate] = with_offer / total_offers


@kernel_helper
def fast_min(one: Any, other: Any) -> Any:
    """Return the smaller number, without the time that `min` spends on NaNs."""
    return one if one < other else other


@kernel_helper
def fast_max(one: Any, other: Any) -> Any:
    """Return the larger number, without the time that `max` spends on NaNs."""
    return one if one > other else other
