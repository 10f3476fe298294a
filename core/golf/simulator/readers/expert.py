"""The kernel of `expert`, whose loss is its own score.

The price of a discard is `spite` times what that card takes off the next player's expected score,
going by their face-up cards and by how many cards they still remember.
"""

from ....engine.arrays import Array
from ....engine.lanes import LANES
from ....engine.numba_ext.jit import i64, kernel
from ...rules.settings import SLOTS
from ...strategy.expert_tables import ExpertPolicy
from .observation import TurnContext, count_unseen, observation_of, read_seat
from .planning import best_move
from .prospects import COUNTING_FROM
from .workspace import rank_count


@kernel
def decide(
    expert: ExpertPolicy, blocks: Array, hands: int, context: TurnContext, workspaces: Array
) -> None:
    """Fill `on_top` and `on_drawn` in the first `hands` lanes of the blocks."""
    model = expert.model
    work = workspaces[0]
    step = context.step
    turn = step // context.players
    next_seat = (step + 1) % context.players
    is_last_step = step + 1 == SLOTS * context.players
    for first in range(0, hands, LANES):
        block = blocks[first // LANES]
        seen = observation_of(block, context)
        for lane in range(min(LANES, hands - first)):
            count_unseen(seen, lane, turn >= COUNTING_FROM, work)
            up_row, _, remembered = read_seat(seen, model, None, next_seat, lane, work)
            for rank in range(rank_count(work)):
                if is_last_step:  # nobody is offered this discard
                    work.price[rank] = 0.0
                else:
                    their_score = model.public_expected_score[up_row, remembered, rank]
                    work.price[rank] = -expert.spite * their_score
            position = i64(seen.position[lane])
            block.on_top[lane] = best_move(model, None, turn, position, seen.top[step, lane], work)
            block.on_drawn[lane] = work.reply[block.drawn[lane]]
