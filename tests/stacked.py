"""Playing the real kernels from stacked decks, to show that no move depends on a hidden card.

Each function plays a block of hands, changes only what the mover at `step` cannot see, and plays again.
It returns that move both times, and the lanes in which everything the mover saw was the same.
"""

import numba
import numpy as np

from cardodds.engine.dealing import make_keys
from cardodds.engine.lanes import LANES
from cardodds.golf.kernels import block as golf_block
from cardodds.golf.kernels import hands as golf_kernel
from cardodds.golf.kernels.simulator import Simulator as GolfSimulator
from cardodds.golf.strategy.registry import checked_table
from cardodds.seka.commands.registry import REGISTRY
from cardodds.seka.kernels import block as seka_block
from cardodds.seka.kernels import hands as seka_kernel
from cardodds.seka.kernels.simulator import Simulator as SekaSimulator
from cardodds.seka.kernels.simulator import new_log

NUMBERS, LINEUP = np.arange(LANES), np.arange(2)


@numba.njit(_nrt=False)
def _play_golf(setup, lineup, numbers, blocks, notes):
    make_keys(setup.seed, numbers, blocks[0].key)
    golf_kernel.play_block(blocks[0], notes[0], setup, lineup)


def golf_moves(strategy, rules, step, random):
    seat = step % 2
    table = GolfSimulator.of(checked_table([strategy if each == seat else "random" for each in (0, 1)], rules, 2), 0)
    blocks, notes = np.zeros(1, golf_block.BLOCK), np.zeros(1, golf_block.NOTES)
    block = blocks[0]

    def play(ranks):
        block["ranks"][:17] = ranks
        _play_golf(table.setup, LINEUP, NUMBERS, blocks, notes)
        history = np.concatenate(
            [block[name][:step] for name in ("move", "slot", "shown")] + [block["top"][: step + 1]]
        )
        return block["move"][:8].copy(), block["slot"][:8].copy(), history

    ranks = random.permuted(np.tile(np.arange(52) % 13, (LANES, 1)), axis=1).T
    moves, slots, history = play(ranks[:17])
    seen = np.zeros((52, LANES), bool)
    seen[[4 * seat, 4 * seat + 1, 8]] = True
    for earlier in range(step):
        seen[4 * (earlier % 2) + slots[earlier], NUMBERS] = True
    seen[9 : 10 + step] = np.isin(moves[: step + 1], (1, 3))  # keep and reject show the card drawn
    changed = ranks.copy()
    for lane in NUMBERS:
        changed[~seen[:, lane], lane] = random.permutation(ranks[~seen[:, lane], lane])
    new_moves, new_slots, new_history = play(changed[:17])
    same = (history == new_history).all(axis=0)
    return 4 * moves[step] + slots[step], 4 * new_moves[step] + new_slots[step], same


@numba.njit(_nrt=False)
def _play_seka(setup, lineup, numbers, blocks, log):
    block, replay = blocks[0], len(lineup) - 2
    make_keys(setup.seed, numbers, block.key)
    seka_kernel.pay_antes(block, setup.stakes.ante, len(lineup))
    seka_kernel.look_at_cards(block, setup, lineup, replay, log)
    seka_kernel.bet_out(block, setup, lineup, replay, replay > 0, log)


def seka_moves(strategy, rules, step, random):
    seat = step % 2
    table = SekaSimulator.of(REGISTRY.table([strategy if each == seat else "random" for each in (0, 1)], rules, 2), 0)
    blocks = np.zeros(1, seka_block.BLOCK)

    def play(cards):
        blocks[0]["cards"][:6], log = cards, new_log(1, 2, 40)
        _play_seka(table.setup, LINEUP, NUMBERS, blocks, log)
        return log.move[0, 2 + step] + 8 * log.paid[0, 2 + step]

    cards = random.permuted(np.tile(np.arange(33), (LANES, 1)), axis=1).T
    before, changed = play(cards[:6]), cards[:6].copy()
    changed[3 - 3 * seat : 6 - 3 * seat] = cards[6:9]
    blind = before % 8 == 2
    changed[3 * seat : 3 * seat + 3, blind] = cards[9:12, blind]  # a blind must not depend on one's own cards
    return before, play(changed), before > 0
