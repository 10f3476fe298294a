"""How a reader chooses its move: a one-turn expectimax search.

A move's value is the reader's expected loss afterwards (prospects.py), plus the price of the card
that the move leaves on the pile. The lowest value is best. With prices, a flip can be better than
a draw, because it keeps a useless card on the pile.
"""

import numpy as np

from ....engine.numba_ext.jit import i64, kernel_helper
from ...rules.settings import DRAW, FLIP, KEEP, REJECT, SLOTS, TAKE
from ...strategy.expert_tables import LookaheadModel
from ...strategy.induction import TIE_TOLERANCE
from .prospects import LevelTables, find_prospects, list_candidates
from .workspace import Workspace, numbering_of, pile_candidate, rank_count


@kernel_helper
def best_move(
    model: LookaheadModel,
    levels: LevelTables | None,
    turn: int,
    position: int,
    top: int,
    work: Workspace,
) -> int:
    """Return the code of the best move with `top` on the pile, and fill `work.reply`.

    The caller fills `work.unseen` and `work.price`, and `work.loss` too if it gives `levels`.
    """
    ranks = rank_count(work)
    unknown_rank = ranks
    up, down = divmod(position, numbering_of(work).down_counts[turn])
    down_row = numbering_of(work).first_down[turn] + down
    unseen = work.unseen
    price = work.price
    total_unseen = total_price = 0.0
    for rank in range(ranks):
        total_unseen += unseen[rank]
        total_price += unseen[rank] * price[rank]
        work.keep_loss[rank] = np.inf
    list_candidates(model, levels, turn, position, top, work)

    # Find the best place for keeping each rank, for turning a card up, and for taking.
    take_loss = turn_up_loss = np.inf
    take_place = turn_up_place = 0
    for place in range(SLOTS - turn):
        held = model.down[down_row, place]
        if place and held == model.down[down_row, place - 1]:
            continue  # the same as the place before
        find_prospects(model, levels, turn, up, i64(model.next_down[down_row, place]), work)
        discard_price = total_price / total_unseen if held == unknown_rank else price[held]
        total_prospect = 0.0
        for rank in range(ranks):
            prospect = work.prospect[rank]
            total_prospect += prospect * unseen[rank]
            if prospect + discard_price < work.keep_loss[rank]:
                work.keep_loss[rank] = prospect + discard_price
                work.keep_place[rank] = place
        if held == unknown_rank:
            if_turned_up = total_prospect / total_unseen
        else:
            if_turned_up = work.prospect[pile_candidate(work) + 1 + place]
        if if_turned_up < turn_up_loss:
            turn_up_loss = if_turned_up
            turn_up_place = place
        if_taken = work.prospect[pile_candidate(work)] + discard_price
        if if_taken < take_loss:
            take_loss = if_taken
            take_place = place

    total_draw_loss = 0.0
    for rank in range(ranks):
        keep_loss = work.keep_loss[rank]
        reject_loss = turn_up_loss + price[rank]
        keeps = keep_loss < reject_loss
        work.reply[rank] = KEEP + work.keep_place[rank] if keeps else REJECT + turn_up_place
        total_draw_loss += unseen[rank] * min(keep_loss, reject_loss)
    flip_loss = turn_up_loss + price[top]
    if total_draw_loss / total_unseen <= min(take_loss, flip_loss) + TIE_TOLERANCE:
        return DRAW
    return TAKE + take_place if take_loss < flip_loss else FLIP + turn_up_place
