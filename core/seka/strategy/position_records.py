"""Positions for kernels that try many moves from one: a `HandState`, with each seat's node and any show in progress.

A line is an array of places from some root on. The cards are not known, so a private show takes two steps: the
show itself, after which `rival` is set and both are still in, and then who went out.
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
        ("node", np.int64, (MAX_PLAYERS,)),
        ("rival", np.int64),
        ("move", np.int64),
    ]
)


def position_record(position: Position, plays: Sequence[AnyPolicy], lineup: Lineup) -> Array:
    """An array of one place. `plays` are by seat."""
    place = np.zeros(1, POSITION_RECORD)
    for name, value in asdict(position.hand).items():
        place[name] = np.resize(value, place[name].shape)
    place["node"], place["rival"] = OFF_TREE, NOBODY
    for seat, play in enumerate(plays):
        if isinstance(play, TabularPolicy) and (node := node_of(play, position, seat)) != OFF_TREE:
            place["node"][0, seat] = lineup.players[seat]["first_node"] + node
    return place


@kernel_helper
def advance(
    lineup: Lineup, tree: BettingTree, stakes: BettingRules, line: Array, depth: int, made: int
) -> None:
    """Make `line[depth + 1]` the place after a move's code. It stops at a showdown, and goes on into a replay."""
    before, move = line[depth], move_of(made)
    line[depth + 1] = line[
        depth - (before.rival != NOBODY)
    ]  # a show is played again once its loser is known
    after, mover = line[depth + 1], before.seat
    rival, was_invited = betting.show_rival(after) if move == SHOW else NOBODY, after.invited
    if rival != NOBODY:
        after.strength[mover], after.strength[rival] = amount_of(made) == RIVAL_OUT, 0
    betting.apply_move(after, stakes, move, amount_of(made))
    after.move = made
    if rival != NOBODY and amount_of(made) == 0:
        after.seat, after.live, after.rival = mover, before.live, rival
    elif not was_invited:
        follow_move(tree, after.node, after, mover, move)
    elif phases.next_phase(after) == phases.DEAL:
        betting.start_betting(after, stakes)
        for seat in range(after.players):
            after.node[seat] = first_node(tree, lineup.players[seat], after, seat)
