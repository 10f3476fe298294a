"""How a reader chooses its move: a one-turn expectimax search.

A move's value is the reader's expected loss afterwards (prospects.py), plus the price of the card
that the move leaves on the pile. The lowest value is best. With prices, a flip can be better than
a draw, because it keeps a useless card on the pile.

A processor could not predict which move is best, so `select` and `fast_min` make the choices.
"""

import numpy as np

from ....engine.arrays import Array, Scratch
from ....engine.lanes import LANES, select
from ....engine.numba_ext.jit import kernel, kernel_helper, u32, u64
from ....engine.numba_ext.side_by_side import KernelCall
from ...rules.settings import DRAW, FLIP, KEEP, RANKS, REJECT, SLOTS, SUITED_RANKS, TAKE
from ...strategy.expert_tables import COUNTING_FROM, LookaheadModel, TurnModel
from ...strategy.induction import TIE_TOLERANCE
from .observation import TurnContext, count_unseen, observation_of
from .prospects import LevelLosses, fast_min, find_prospects, list_final_losses
from .workspace import Workspace, rank_count, workspace_type

_WORKSPACES = {ranks: Scratch(workspace_type(ranks)) for ranks in map(len, (SUITED_RANKS, RANKS))}


def choose_moves(
    model: LookaheadModel,
    losses: LevelLosses | None,
    prices: Array,
    blocks: Array,
    context: TurnContext,
) -> None:
    """Fill `on_top` and `on_drawn` in a lane of the blocks for each row of `prices[hand, rank]`."""
    _search(*search_call(model, losses, prices, blocks, context).arguments)


def search_call(
    model: LookaheadModel,
    losses: LevelLosses | None,
    prices: Array,
    blocks: Array,
    context: TurnContext,
) -> KernelCall:
    """Return the call of a kernel that `choose_moves` makes."""
    workspaces = _WORKSPACES[len(context.rank_counts)](1)
    turn = model.turns[context.turn]
    return KernelCall(_search, (turn, losses, prices, blocks, context, workspaces))


@kernel
def _search(
    model: TurnModel,
    losses: LevelLosses | None,
    prices: Array,
    blocks: Array,
    context: TurnContext,
    workspaces: Array,
) -> None:
    work = workspaces[0]
    for first in range(0, len(prices), LANES):
        block = blocks[first // LANES]
        seen = observation_of(block, context)
        for lane in range(min(LANES, len(prices) - first)):
            hand = u64(first + lane)
            count_unseen(seen, lane, model.turn >= COUNTING_FROM, work)
            for rank in range(rank_count(work)):
                work.price[rank] = prices[hand, rank]
            top = seen.top[context.step, lane]
            position = seen.position[lane]
            drawn = block.drawn[lane]
            on_top, on_drawn = _best_moves(model, losses, hand, position, top, drawn, work)
            block.on_top[lane] = on_top
            block.on_drawn[lane] = on_drawn


@kernel_helper
def _best_moves(
    model: TurnModel,
    losses: LevelLosses | None,
    hand: int,
    position: int,
    top: int,
    drawn: int,
    work: Workspace,
) -> tuple[int, int]:
    """Return the codes of the best move with `top` on the pile, and of the best reply to `drawn`.

    The first does not depend on `drawn`. The caller fills `work.unseen` and `work.price`.
    """
    ranks = unknown_rank = rank_count(work)
    up = u32(position) // u32(len(model.down))
    down = u32(position - up * u32(len(model.down)))
    unseen = work.unseen
    price = work.price
    total_unseen = total_price = 0.0
    for rank in range(ranks):
        total_unseen += unseen[rank]
        total_price += unseen[rank] * price[rank]
        work.keep_loss[rank] = np.inf
    price[unknown_rank] = total_price / total_unseen
    is_third_turn = model.turn == COUNTING_FROM
    if is_third_turn:
        list_final_losses(model, losses, hand, up, down, top, work)

    # Find the best place for taking, for keeping, and for turning a card up.
    take_loss = keep_loss = turn_up_loss = np.inf
    take_place = keep_place = turn_up_place = 0
    for place in range(SLOTS - model.turn):
        held = model.down[down, place]
        if place and held == model.down[down, place - 1]:
            continue  # the same as the place before
        find_prospects(model, losses, hand, up, model.next_down[down, place], work)
        discard_price = price[held]
        total_prospect = 0.0
        for rank in range(ranks):
            prospect = work.prospect[rank]
            total_prospect += prospect * unseen[rank]
            work.keep_loss[rank] = fast_min(prospect + discard_price, work.keep_loss[rank])
        pile_candidate = u64(ranks) if is_third_turn else u64(top)
        held_candidate = u64(ranks + 1 + place) if is_third_turn else u64(held)
        if_taken = work.prospect[pile_candidate] + discard_price
        if_kept = work.prospect[drawn] + discard_price
        if_unknown = total_prospect / total_unseen
        if_turned_up = select(held == unknown_rank, if_unknown, work.prospect[held_candidate])
        take_place = select(if_taken < take_loss, place, take_place)
        keep_place = select(if_kept < keep_loss, place, keep_place)
        turn_up_place = select(if_turned_up < turn_up_loss, place, turn_up_place)
        take_loss = fast_min(if_taken, take_loss)
        keep_loss = fast_min(if_kept, keep_loss)
        turn_up_loss = fast_min(if_turned_up, turn_up_loss)

    total_draw_loss = 0.0
    for rank in range(ranks):
        reject_loss = turn_up_loss + price[rank]
        total_draw_loss += unseen[rank] * fast_min(work.keep_loss[rank], reject_loss)
    flip_loss = turn_up_loss + price[top]
    draws = total_draw_loss / total_unseen <= fast_min(take_loss, flip_loss) + TIE_TOLERANCE
    take_or_flip = select(take_loss < flip_loss, TAKE + take_place, FLIP + turn_up_place)
    keeps = keep_loss < turn_up_loss + price[drawn]
    reply = select(keeps, KEEP + keep_place, REJECT + turn_up_place)
    return select(draws, DRAW, take_or_flip), reply
