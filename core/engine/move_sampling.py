"""Choosing a move from a policy table in every lane, by the alias method (alias_method.py)."""

from typing import Any

from .arrays import Array
from .dealing import draw_lanes, uniform_below
from .lanes import LANES, Block, gather
from .numba_ext.jit import kernel_helper, u32, u64
from .policy import PackedPolicies


@kernel_helper
def sample_moves(
    block: Block, policies: PackedPolicies, strategy: int, address: Any, moves: Array
) -> None:
    """Write to `moves` what policy number `strategy` plays at each lane's entry, `block.index`.

    A mixed policy uses the draw at `address`: its low 32 bits pick a column of the alias table, and
    its high 31 bits are compared with that column's threshold.
    """
    start = policies.start[strategy]
    width = policies.width[strategy]
    if width == 1:
        gather(policies.pure_moves[start:], block.index, moves)
        return
    gather(policies.first_cell[start:], block.index, block.cell)
    draw_lanes(block, address)
    for i in range(LANES):
        bits = block.bits[i]
        block.cell[i] = u32(block.cell[i] + uniform_below(bits, width)) * u32(3)
        block.coin[i] = bits >> u64(33)
    cells = policies.cells
    for i in range(LANES):
        # A cell is (threshold, move, alias). Adding the comparison picks one without a branch.
        cell = u64(block.cell[i])
        moves[i] = cells[cell + u64(1) + u64(block.coin[i] >= cells[cell])]
