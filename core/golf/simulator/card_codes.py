"""Reading each seat's four cards out of a finished block, as one number, for a log.

The ranks are the digits of that *code* in the base `len(RANKS)`, with the first slot leading.
Everywhere `cards` is [DEALT or FINAL, seat, hand], with room for a whole number of blocks.
"""

from itertools import product

from ...engine.arrays import Array
from ...engine.lanes import LANES, Block, select
from ...engine.numba_ext.jit import kernel, kernel_helper, u8, u16
from ..rules.settings import RANKS, SLOTS

DEALT = 0
FINAL = 1

_BASE = u16(len(RANKS))


def decoded_cards() -> list[str]:
    """Return the four rank letters of each code."""
    return list(map("".join, product(RANKS, repeat=SLOTS)))


@kernel_helper
def encode_block(block: Block, cards: Array, first: int) -> None:
    """Write the codes of a block's hands to `cards`, from the hand `first`."""
    players = cards.shape[1]
    for seat in range(players):
        dealt = cards[DEALT][seat][first:]
        final = cards[FINAL][seat][first:]
        for i in range(LANES):
            dealt[i] = 0
            final[i] = 0
        for slot in range(SLOTS):
            ranks = block.ranks[SLOTS * seat + slot]
            for i in range(LANES):
                dealt[i] = u16(dealt[i] * _BASE + ranks[i])
                final[i] = u16(final[i] * _BASE)
            for step in range(seat, SLOTS * players, players):  # one of these fills the slot
                for i in range(LANES):
                    rank = select(block.slot[step, i] == u8(slot), block.shown[step, i], u8(0))
                    final[i] = u16(final[i] + rank)


@kernel
def encode_blocks(blocks: Array, cards: Array, first: int) -> None:
    """Do what `encode_block` does for each block in turn."""
    for index in range(len(blocks)):
        encode_block(blocks[index], cards, first + index * LANES)
