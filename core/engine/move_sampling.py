"""Playing a policy in every lane."""

from typing import Any

from .arrays import Array
from .dealing import draw_lanes, uniform_below
from .lanes import LANES, Block, gather
from .numba_ext.jit import kernel_helper, u32, u64
from .policy import PackedPolicies


@kernel_helper
def sample_moves(
    block: Block, policies: PackedPolicies, strategy: int, where: Any, moves: Array
) -> None:
    """The move of `strategy` at each lane's `index`. A mix uses the draw at the address `where`."""
    start, width = policies.start[strategy], policies.width[strategy]
    if width == 1:
        gather(policies.sure[start:], block.index, moves)
        return
    gather(policies.first_cell[start:], block.index, block.cell)
    draw_lanes(block, where)
    for i in range(LANES):
        bits = block.bits[i]
        block.cell[i] = u32(block.cell[i] + uniform_below(bits, width)) * u32(3)
        block.coin[i] = bits >> u64(33)
    cells = policies.cells
    for i in range(LANES):
        cell = u64(block.cell[i])
        moves[i] = cells[cell + u64(1) + u64(block.coin[i] >= cells[cell])]
