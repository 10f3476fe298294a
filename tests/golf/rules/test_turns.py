"""The rules of a turn compile, and agree with the kernel's lanes."""

import numpy as np
import pytest

from cardodds import golf
from cardodds.engine.lanes import LANES
from cardodds.engine.numba_ext.jit import kernel, share_with_kernels
from cardodds.golf.rules import turns
from cardodds.golf.rules.scoring import rank_values
from cardodds.golf.rules.settings import KEEP, REJECT, SLOTS
from cardodds.golf.simulator.simulator import Simulator
from cardodds.golf.strategy.registry import checked_table
from helpers import set_up


@kernel
def _replay(block, players, values, triples_cancel, cards, face_up, agrees):
    """Replay each lane's moves by the scalar rules, and set `agrees` if the results match."""
    for lane in range(len(agrees)):
        same, top, step = True, block.ranks[SLOTS * players, lane], 0
        for row in range(SLOTS * players):
            cards[row // SLOTS, row % SLOTS], face_up[row // SLOTS] = block.ranks[row, lane], 0
        while not turns.is_over(step, players):
            seat = step % players
            move = block.move[step, lane]
            slot = np.int64(block.slot[step, lane])
            draws = move == KEEP or move == REJECT
            same &= turns.is_legal(move, slot, face_up[seat], draws)
            offered = block.ranks[SLOTS * players + 1 + step, lane] if draws else top
            cards[seat, slot], top = turns.exchange(move, cards[seat, slot], offered)
            face_up[seat] |= 1 << slot
            same &= not turns.is_legal(move, slot, face_up[seat], draws)
            same &= (
                cards[seat, slot] == block.shown[step, lane] and top == block.top[step + 1, lane]
            )
            step += 1
        for seat in range(players):
            same &= turns.score(cards[seat], values, triples_cancel) == block.score[seat, lane]
        agrees[lane] = same


@pytest.mark.parametrize("triples", ["zero", "pair"])
def test_the_scalar_rules_compile_and_agree_with_the_lanes(triples):
    share_with_kernels(turns)
    rules = golf.Rules(triples=triples, values="K=-2")
    table = set_up(Simulator, checked_table(["random", "lookahead", "random"], rules, 3), 1)
    table.play(np.arange(LANES), np.arange(3))
    agrees, space = np.zeros(LANES, bool), (np.zeros((3, SLOTS), np.uint8), np.zeros(3, np.int64))
    for cancel, expected in [(triples == "zero", True), (triples != "zero", False)]:
        _replay(table.blocks(1)[0], 3, rank_values(rules), cancel, *space, agrees)
        assert agrees.all() == expected
