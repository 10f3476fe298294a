"""`expert`: its loss is its score, and a discard costs what it saves the next player."""

from ....engine.arrays import Array
from ....engine.lanes import LANES
from ....engine.numba_ext.jit import i64, kernel
from ...rules.positions import UNKNOWN_RANK
from ...rules.settings import SLOTS
from ...strategy.expert_tables import ExpertPolicy
from .observation import TurnContext, count_unseen, observation_of, read_seat
from .planning import best_move
from .prospects import COUNTING_FROM


@kernel
def decide(
    expert: ExpertPolicy, blocks: Array, hands: int, moment: TurnContext, space: Array
) -> None:
    """Fill `on_top` and `on_drawn`."""
    model, notes, players, step = expert.model, space[0], moment.players, moment.step
    turn, is_last = step // players, step + 1 == SLOTS * players
    for first in range(0, hands, LANES):
        block = blocks[first // LANES]
        sight = observation_of(block, moment)
        for lane in range(min(LANES, hands - first)):
            count_unseen(sight, lane, turn >= COUNTING_FROM, notes.unseen)
            row, _, remembered = read_seat(sight, model, None, (step + 1) % players, lane)
            for rank in range(UNKNOWN_RANK):
                notes.price[rank] = (
                    0.0 if is_last else -expert.spite * model.outlook[row, remembered, rank]
                )
            block.on_top[lane] = best_move(
                model, None, turn, i64(sight.position[lane]), sight.top[step, lane], notes
            )
            block.on_drawn[lane] = notes.reply[block.drawn[lane]]
