"""Walking whole hands through the graph: first deals, then replays, and a check of the stacks."""

import numpy as np

from ....engine.arrays import Array, Scratch
from ....engine.numba_ext.jit import kernel_helper, scalar_kernel, u64
from ....engine.numba_ext.prefetching import prefetch
from ..buffers import NO_OUTCOME, Batch, Setup, pot_column
from ..dealing import deal
from . import lanes
from .nodes import Graph

_HANDS_AHEAD = 12  # how early a loop asks for a hand's outcome

_BLOCK_SPACE = Scratch(lanes.BLOCK)
_REPLAY_HANDS_SPACE = Scratch(np.uint16)
_TIED_SPACE = Scratch(np.int64)


def walk_hands(graph: Graph, setup: Setup, branches: bool, roots: Array, batch: Batch) -> Array:
    """Deal a batch, and fill in `batch.row_of`, with NO_OUTCOME where the graph does not know.

    Return the indices of the missed hands that the graph could learn. That leaves out those with
    more replays than it keeps. `branches` says whether it may have more than TURN and END nodes.
    """

    def walk_deal(hands: Batch, starts: Array, replay: int) -> None:
        keys = deal(setup, hands, replay, with_keys=branches)
        route = lanes.Route(graph.words, starts, keys, replay)
        lanes.walk(setup.lineup, branches or None, route, hands, _BLOCK_SPACE(1))

    walk_deal(batch, roots, 0)
    # A replay is a walk from another root, and its outcome is added to that of the deals before.
    tied = _find_tied(graph, batch.row_of) if setup.replays else np.arange(0)
    last_rows = batch.row_of.take(tied)  # of each tied hand's latest deal
    replay = 1
    while len(tied) and replay <= graph.max_replays:
        replays = batch._replace(
            numbers=batch.numbers.take(tied),
            seated=batch.seated.take(tied, axis=0) if len(batch.seated) > 1 else batch.seated,
            hands=_REPLAY_HANDS_SPACE(len(batch.hands), len(tied)),
            row_of=last_rows,
        )
        walk_deal(replays, graph.replay_root.take(last_rows), replay)
        _add_replays(graph, batch, tied, last_rows)
        tied_again = _find_tied(graph, last_rows)
        tied = tied.take(tied_again)
        last_rows = last_rows.take(tied_again)
        replay += 1
    missed = np.flatnonzero(batch.row_of == NO_OUTCOME)
    batch.row_of[tied] = NO_OUTCOME
    return missed


def _find_tied(graph: Graph, rows: Array) -> Array:
    """Return the positions in `rows` of the outcomes that a replay follows."""
    tied = _TIED_SPACE(len(rows))
    count = _list_tied(graph.replay_root, rows, tied)
    return tied[:count].copy()


@scalar_kernel
def _list_tied(replay_root: Array, rows: Array, tied: Array) -> int:
    count = u64(0)
    for i in range(len(rows)):
        tied[count] = i  # overwritten unless it counts, which saves a branch
        count += u64(replay_root[rows[i]] != 0)
    return int(count)


@scalar_kernel
def _add_replays(graph: Graph, batch: Batch, indices: Array, replay_rows: Array) -> None:
    """Add the outcome of a replay to that of each of some hands, or mark the hand as missed.

    Shared rows must not change, so a hand's first sum goes to a new row. These new rows follow
    those of the hands played by the rules, and lie close together for the processor's cache.
    """
    players = len(batch.hands)
    first_sum_row = batch.first_own_row + len(batch.row_of)
    for i in range(len(indices)):
        ahead = min(i + _HANDS_AHEAD, len(indices) - 1)
        _prefetch_outcome(batch, batch.row_of[u64(indices[ahead])])
        _prefetch_outcome(batch, replay_rows[ahead])
        index = u64(indices[i])
        row = u64(batch.row_of[index])
        replay = batch.outcomes[replay_rows[i]]
        carried_pot = batch.outcomes[row, u64(pot_column(players))]
        sum_row = row if row >= u64(batch.first_own_row) else u64(first_sum_row + i)
        for column in range(len(replay)):
            batch.outcomes[sum_row, column] = batch.outcomes[row, column] + replay[column]
        if graph.shares_replays:
            for seat in range(players):
                has_won = replay[u64(players + seat)] != 0  # nobody else's finish has changed
                batch.outcomes[sum_row, seat] += carried_pot * has_won
        batch.row_of[index] = sum_row * u64(replay_rows[i] != NO_OUTCOME)


@scalar_kernel
def forget_short_hands(graph: Graph, batch: Batch, least_stack: int, deep_stack: int) -> None:
    """Clear the outcomes, found with unlimited chips, that the real stacks might have changed.

    Those are the hands that would leave some seat with no more than `deep_stack` chips. Where all
    have the same stacks, `least_stack` is the smallest, and lets most hands skip the test.
    """
    players = u64(len(batch.hands))
    hands = u64(len(batch.row_of))
    first_paid_column = u64(batch.outcomes.shape[1]) - players
    stacks_vary = len(batch.stacks) > 1
    for index in range(hands):
        row = batch.row_of[index]
        if stacks_vary:
            _prefetch_outcome(batch, batch.row_of[min(index + u64(_HANDS_AHEAD), hands - u64(1))])
        elif row < batch.first_own_row and least_stack > graph.most_paid[row] + deep_stack:
            continue
        table = index * u64(stacks_vary)
        is_short = False
        for seat in range(players):
            stack = batch.stacks[table, seat]
            paid = batch.outcomes[row, first_paid_column + seat]
            is_short |= u64(stack - 1) < u64(paid + deep_stack)  # an empty seat's 0 wraps round
        batch.row_of[index] *= not is_short  # NO_OUTCOME is 0


@kernel_helper
def _prefetch_outcome(batch: Batch, row: int) -> None:
    """Start to load the two ends of an outcome, which is seldom in the processor's cache."""
    width = batch.outcomes.shape[1]
    prefetch(batch.outcomes, row * width)
    prefetch(batch.outcomes, row * width + width - 1)
