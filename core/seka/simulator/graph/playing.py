"""Playing a batch by the graph as far as it knows, and by the rules where it does not.

Stacks are handled in one of two ways. Normally a table's stacks are part of its name, and its graph
holds the hands just as they go with those stacks. But that fails where the stacks change from hand
to hand, and for replays, which would each start from other stacks. There the graph is learned with
unlimited chips. A hand that leaves everybody enough chips goes just as it would with unlimited
ones, so only the other hands are played again, by the rules.
"""

import numpy as np

from ....engine.arrays import Array, Scratch
from ....engine.numba_ext.side_by_side import KernelCall
from ...rules.hand import UNLIMITED_CHIPS
from ...rules.settings import MAX_REPLAYS
from ..buffers import NO_OUTCOME, Batch
from ..by_rules import RulesPlayer, empty_trace
from ..dealing import deal
from ..outcomes import Outcomes
from .lanes import BLOCK, Route, walk
from .learning import add_deals, find_seating_roots
from .memory import GraphMemory
from .nodes import NO_ROOT
from .walker import forget_short_hands, walk_hands

_VARYING_TABLES = b""  # the name of the table where each hand has its own seating and stacks
_STACKS_SPACE = Scratch(np.int64)


def play_with_graph(
    owner: object, by_rules: RulesPlayer, batch: Batch, is_one_table: bool
) -> Outcomes:
    """Deal and play a batch, and teach this thread's graph some of the hands that it missed.

    The graph, and with it the meaning of the outcomes' shared rows, lasts as long as this thread's
    calls have the same `owner`. Unless `is_one_table`, each hand has its own seating and stacks,
    and there must be no callback policy.
    """
    memory = GraphMemory.of(owner)
    batch = memory.attach(batch)
    table = batch.seated.tobytes() + batch.stacks.tobytes() if is_one_table else _VARYING_TABLES
    if memory.root(table) == NO_ROOT:
        deal(by_rules.setup, batch)
        batch.row_of[:] = NO_OUTCOME
    else:
        _walk_and_learn(memory, table, by_rules, batch)
    by_rules.play_remaining(batch)
    return Outcomes.of(batch, shared_rows=memory.outcomes_used)


def graph_calls(
    owner: object, by_rules: RulesPlayer, batch: Batch, is_one_table: bool
) -> list[KernelCall]:
    """Return the calls of the graph's kernels that `play_with_graph` is sure to make."""
    lineup = by_rules.setup.lineup
    branches = by_rules.has_draws_or_shows or None
    graph = GraphMemory.of(owner).graph(max_replays=0)
    roots = np.zeros(1, np.uint32)
    route = Route(graph.words, roots, keys=np.zeros(0, np.uint64), replay=0)
    trace = empty_trace(True)
    for_varying_tables = [
        KernelCall(find_seating_roots, (graph, batch, 0, roots)),
        KernelCall(forget_short_hands, (graph, batch, 0, 0)),
    ]
    return [
        *([] if is_one_table else for_varying_tables),
        KernelCall(add_deals, (graph, lineup, batch, roots, trace.steps, trace.deals)),
        KernelCall(walk, (lineup, branches, route, batch, np.empty(0, BLOCK))),
    ]


def _walk_and_learn(memory: GraphMemory, table: bytes, by_rules: RulesPlayer, batch: Batch) -> None:
    """Fill in the outcomes that the graph knows, and those of the hands that it then learns."""
    setup = by_rules.setup
    has_stacks = batch.stacks[0, 0] != UNLIMITED_CHIPS
    if by_rules.has_callbacks:
        # A callback policy may read its stack, and what went before a replay.
        ignores_stacks = False
        max_replays = 0
    elif has_stacks:
        ignores_stacks = table == _VARYING_TABLES or _lasts_into_a_replay(by_rules, batch)
        max_replays = 1 if ignores_stacks else 0  # few stacks last through a second replay
    else:
        ignores_stacks = False
        max_replays = 1 if by_rules.ignores_the_pot else MAX_REPLAYS  # see nodes.py

    graph = memory.graph(max_replays, shares_replays=by_rules.ignores_the_pot)
    roots = np.full(len(batch.stacks), memory.root(table), np.uint32)
    if table == _VARYING_TABLES:
        find_seating_roots(graph, batch, len(setup.lineup.players), roots)
    missed = walk_hands(graph, setup, by_rules.has_draws_or_shows, roots, batch)

    to_learn = missed[: memory.hands_to_learn(table, batch, len(missed))]
    if len(to_learn):
        taught = _with_unlimited_chips(batch, to_learn) if ignores_stacks else batch
        for trace, done in by_rules.play_traced(taught, to_learn):
            deals = trace.deals[: trace.endings["deals_end"][done - 1]]
            add_deals(graph, setup.lineup, batch, roots, trace.steps, deals)
    if ignores_stacks:
        forget_short_hands(graph, batch, batch.stacks[0].min(), by_rules.deep_stack)


def _lasts_into_a_replay(by_rules: RulesPlayer, batch: Batch) -> bool:
    """Return whether ties are replayed, and one table's stacks are deep enough to learn replays."""
    setup = by_rules.setup
    enough = 2 * setup.betting_rules.max_bet + by_rules.deep_stack
    return bool(setup.replays and batch.stacks[0].min() > enough)


def _with_unlimited_chips(batch: Batch, indices: Array) -> Batch:
    """Return the batch with unlimited stacks for the hands at some indices. Play no others."""
    rows = indices if len(batch.stacks) > 1 else [0]
    stacks = _STACKS_SPACE(*batch.stacks.shape)
    stacks[rows] = np.where(batch.stacks[rows] > 0, UNLIMITED_CHIPS, 0)
    return batch._replace(stacks=stacks)
