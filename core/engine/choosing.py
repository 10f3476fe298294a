"""Playing a policy in every lane."""

from typing import Any

from .arrays import Array
from .dealing import below, draw_all
from .jit import helper, u32, u64
from .lanes import LANES, Block, look_up
from .policy import Policies


@helper
def choose(block: Block, policies: Policies, strategy: int, where: Any, moves: Array) -> None:
    """The move of `strategy` at each lane's `index`. A mix uses the draw at the address `where`."""
    start, width = policies.start[strategy], policies.width[strategy]
    if width == 1:
        look_up(policies.sure[start:], block.index, moves)
        return
    look_up(policies.first_cell[start:], block.index, block.cell)
    draw_all(block, where)
    for i in range(LANES):
        bits = block.bits[i]
        block.cell[i] = u32(block.cell[i] + below(bits, width)) * u32(3)
        block.coin[i] = bits >> u64(33)
    cells = policies.cells
    for i in range(LANES):
        cell = u64(block.cell[i])
        moves[i] = cells[cell + u64(1) + u64(block.coin[i] >= cells[cell])]
