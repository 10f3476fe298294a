"""Positions as NumPy records, for kernels that try many moves from one position.

A *line* is an array of such records, in which `line[depth + 1]` follows from `line[depth]`. The
cards are not known, so a private show takes two steps. After the show itself, `rival` is set and
both players are still in. The next step's code then says who went out.
"""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from ...engine.arrays import Array
from ...engine.numba_ext.jit import kernel_helper
from ..rules import betting, phases
from ..rules.hand import NOBODY, BettingRules
from ..rules.moves import RIVAL_OUT, SHOW, amount_of, move_of
from ..rules.position import Position
from ..rules.settings import MAX_PLAYERS
from .compiled_rules import HAND_RECORD
from .lineup import Lineup, first_node, follow_move
from .probabilities import node_of
from .tabular import AnyPolicy, TabularPolicy
from .tree import OFF_TREE, BettingTree

POSITION_RECORD = np.dtype(
    [
        *HAND_RECORD.descr,
        ("node", np.int64, (MAX_PLAYERS,)),  # by seat: in the line-up's joined trees, or OFF_TREE
        ("rival", np.int64),  # of a show whose loser is still to come, or NOBODY
        ("move", np.int64),  # the code of the step that led here
    ]
)


def position_record(position: Position, policies: Sequence[AnyPolicy], lineup: Lineup) -> Array:
    """Return an array of one POSITION_RECORD. The policies and the line-up are by seat."""
    record = np.zeros(1, POSITION_RECORD)
    for name, value in asdict(position.hand).items():
        record[name] = np.resize(value, record[name].shape)
    record["rival"] = NOBODY
    record["node"] = OFF_TREE
    for seat, policy in enumerate(policies):
        node = node_of(policy, position, seat) if isinstance(policy, TabularPolicy) else OFF_TREE
        if node != OFF_TREE:
            record["node"][0, seat] = lineup.players[seat]["first_node"] + node
    return record


@kernel_helper
def advance(
    lineup: Lineup, tree: BettingTree, rules: BettingRules, line: Array, depth: int, code: int
) -> None:
    """Make `line[depth + 1]` the position after the move with this code.

    A showdown is left unsettled. A replay's betting starts once everyone has joined or declined.
    """
    before = line[depth]
    mover = before.seat
    move = move_of(code)
    amount = amount_of(code)
    # Once its loser is known, a show is made again from the position before it.
    source = depth if before.rival == NOBODY else depth - 1
    line[depth + 1] = line[source]
    after = line[depth + 1]
    was_invited = after.invited
    rival = betting.show_rival(after) if move == SHOW else NOBODY
    if rival != NOBODY:  # strengths under which the show has the loser that the code names
        after.strength[mover] = amount == RIVAL_OUT
        after.strength[rival] = 0
    betting.apply_move(after, rules, move, amount)
    after.move = code
    if rival != NOBODY and amount == 0:  # the show is paid for, and its loser is the next step
        after.seat = mover
        after.live = before.live
        after.rival = rival
    elif not was_invited:
        follow_move(tree, after.node, after, mover, move)
    elif phases.next_phase(after) == phases.DEAL:
        betting.start_betting(after, rules)
        for seat in range(after.players):
            after.node[seat] = first_node(tree, lineup.players[seat], after, seat)
