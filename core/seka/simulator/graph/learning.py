"""Adding hands that were played by the rules to the graph, whose layout is in nodes.py.

A deal is added by following its traced steps from a root, and making the nodes that are missing.
Two addresses go along from step to step:

    child  the CHILD word of the link for what has just happened. It owns the next node.
    slot   the word that a walk with this hand's cards and draws would read. It gets a copy.

They are the same word where no slot is to be filled. A strategy that is a table is known for all
cards, so one hand also fills the slots of every other bucket and draw that makes the same choice.
"""

from typing import Any

from ....engine.arrays import Array
from ....engine.lanes import select
from ....engine.numba_ext.jit import i64, kernel_helper, scalar_kernel, u64
from ....engine.random_stream import PURPOSE_SHIFT
from ...rules.hand import NOBODY
from ...rules.phases import CARRIED_POT
from ...rules.seats import bit_count, lowest_bit, several_bits
from ...strategy.lineup import CELL_WORDS, Lineup, alias_cells_start, mixed_strategy_of
from ..buffers import BLIND_PURPOSE, CERTAIN, FORCED, OFF_THE_GRAPH, Batch, pot_column
from . import nodes
from .nodes import NO_ROOT, OUTCOMES, ROOT_LINKS, WORDS, Graph, allocate, child_for, node_at


@scalar_kernel
def find_seating_roots(graph: Graph, batch: Batch, strategies: int, roots: Array) -> None:
    """Replace each hand's root by the one below it for the hand's own seating.

    `strategies` is how many the line-up has. A new seating gets a new root or, if the graph is
    full, NO_ROOT.
    """
    words = graph.words
    for index in range(u64(len(roots))):
        seating = index if len(batch.seated) > 1 else u64(0)
        root = u64(roots[index])
        for seat in range(u64(len(batch.hands))):
            if not words[root]:
                if graph.used[WORDS] >= graph.max_words:
                    root = u64(NO_ROOT)
                    break
                words[root] = allocate(graph, nodes.ROOT_WORDS * (1 + strategies))
            occupant = select(batch.stacks[index, seat] > 0, 1 + batch.seated[seating, seat], 0)
            root = u64(words[root] + nodes.ROOT_WORDS * occupant)
        roots[index] = root


@scalar_kernel
def add_deals(
    graph: Graph, lineup: Lineup, batch: Batch, roots: Array, steps: Array, deals: Array
) -> None:
    """Add the deals of a trace, as far as the graph can hold them.

    `roots` has the root of each hand in the batch, or one root for all.
    """
    words = graph.words
    replay_root = 0  # of the replay that follows the last deal; a hand's deals come in order
    for number in range(len(deals)):
        deal = deals[number]
        root = i64(roots[deal.index if len(roots) > 1 else 0])
        if graph.used[WORDS] >= graph.max_words or graph.used[OUTCOMES] >= batch.first_own_row:
            return
        if root == NO_ROOT or deal.replay > graph.max_replays:
            continue

        # Add the steps, up to the first that the graph cannot hold.
        child = slot = replay_root if deal.replay else root
        stop = deal.start
        while stop < deal.end:
            step = steps[stop]
            if step.draw == OFF_THE_GRAPH or not _has_room(graph, step):
                break
            if step.draw != FORCED:
                child, slot = _add_step(graph, lineup, child, slot, step)
            stop += 1
        replay_root = _root_of_replay(graph, root, deal)

        # If that was all of them, and the winners alone decide the payout, add the outcome.
        if stop == deal.end and deal.contenders:
            size = nodes.OUTCOME_ROWS + (1 << bit_count(deal.contenders))
            end = node_at(graph, child, slot, nodes.END, size)
            words[end] = deal.contenders
            slot = end + nodes.OUTCOME_ROWS + _extract_bits(deal.winners, deal.contenders)
            if not words[slot]:
                previous = deals[max(number - 1, 0)]
                words[slot] = _add_outcome(graph, batch, deal, previous, replay_root)

        # Only now do the new children have nodes that other slots can refer to.
        for row in range(deal.start, stop):
            if steps[row].draw != FORCED and steps[row].new_child:
                _fill_slots(graph, lineup, steps[row])


@kernel_helper
def _has_room(graph: Graph, step: Any) -> bool:
    """Return whether there is room for a step's CHANCE node, which may have any width."""
    return bool(graph.used[WORDS] + CELL_WORDS * step.width < graph.max_words)


@kernel_helper
def _add_step(graph: Graph, lineup: Lineup, child: int, slot: int, step: Any) -> tuple[int, int]:
    """Add the nodes of one step, and return the `child` and the `slot` for the next.

    If the step's choice is new at a TURN of a table, its `child` is left in `step.new_child`.
    """
    words = graph.words
    step.new_child = 0
    if step.draw >> PURPOSE_SHIFT == BLIND_PURPOSE:
        chance = node_at(graph, child, slot, nodes.CHANCE, nodes.COLUMNS + CELL_WORDS)
        return child_for(graph, chance, step.move), _slot_after_draw(graph, slot, step)

    # The common turns are met early. Those of a solved strategy that come late are rare.
    player = lineup.players[step.strategy]
    is_rare = player.nodes > 0 and graph.used[WORDS] > graph.early_words
    tag = nodes.LOOKUP if is_rare else step.seat + 1
    size = nodes.LOOKUP_WORDS if is_rare else nodes.BUCKET_SLOTS + player.buckets
    turn = node_at(graph, child, slot, tag, size)
    is_lookup = words[slot] & nodes.LOOKUP  # a node that was there already keeps its type
    step.turn_node = turn
    child = slot = child_for(graph, turn, step.choice)
    if is_lookup:
        words[turn + nodes.DRAW] = step.draw
        words[turn + nodes.SEAT] = step.seat
        words[turn + nodes.STRATEGY] = step.strategy
        words[turn + nodes.ROW] = step.row
    elif player.is_callback:  # it has answered for this bucket alone
        slot = turn + nodes.BUCKET_SLOTS + step.bucket
        if step.width > 1:
            slot = _slot_after_draw(graph, slot, step)
    elif not words[child]:
        step.new_child = child
    if step.loser == NOBODY:
        return child, slot

    show = node_at(graph, child, slot, nodes.SHOW, nodes.SHOW_WORDS)
    words[show + nodes.ASKER] = step.seat
    words[show + nodes.RIVAL] = step.rival
    return child_for(graph, show, step.loser), show + nodes.EQUAL_SLOT + step.comparison


@kernel_helper
def _fill_slots(graph: Graph, lineup: Lineup, step: Any) -> None:
    """At a step's TURN, point every bucket and draw that makes its choice to the new child.

    The step's `width`, `column`, `side` and `threshold` are overwritten with each draw in turn.
    """
    player = lineup.players[step.strategy]
    cells = lineup.cells
    reference = graph.words[step.new_child]
    table = -1  # where the bucket's alias table starts in `cells`
    for bucket in range(player.buckets):
        previous_table = table
        table = alias_cells_start(player, mixed_strategy_of(lineup, player, step.row, bucket))
        slot = step.turn_node + nodes.BUCKET_SLOTS + bucket
        if table == previous_table:  # neighbours with one mixed strategy share a CHANCE node
            graph.words[slot] = graph.words[slot - 1]
            continue
        step.width = cells[table]
        if not _has_room(graph, step):
            continue
        for column_and_side in range(2 * step.width):
            step.column = column_and_side >> 1
            step.side = column_and_side & 1
            cell = table + 1 + CELL_WORDS * step.column
            step.threshold = 2 * i64(cells[cell])
            # No draw falls below a threshold of 0, or above one of CERTAIN.
            can_be_drawn = step.threshold != CERTAIN * step.side
            if cells[cell + 1 + step.side] == step.choice and can_be_drawn:
                target = slot if step.width == 1 else _slot_after_draw(graph, slot, step)
                graph.words[target] = reference


@kernel_helper
def _slot_after_draw(graph: Graph, slot: int, step: Any) -> int:
    """Return the slot that a step's draw picks in the CHANCE node that `slot` refers to.

    The node is made if it is new.
    """
    words = graph.words
    chance = node_at(graph, slot, slot, nodes.CHANCE, nodes.COLUMNS + CELL_WORDS * step.width)
    words[chance + nodes.DRAW] = step.draw
    words[chance + nodes.WIDTH] = step.width
    cell = chance + nodes.COLUMNS + CELL_WORDS * step.column
    words[cell] = step.threshold
    # A threshold of CERTAIN wraps to 0 in a word, and a walk then finds every draw above it.
    is_above = step.side or not words[cell]
    return int(cell + 1 + is_above)


@kernel_helper
def _root_of_replay(graph: Graph, root: int, deal: Any) -> int:
    """Return the root of the replay after a deal: 0 if none follows, NO_ROOT if it is not learned.

    `root` is that of the hand's first deal. Ties that carry the same facts over share a root.
    """
    if graph.shares_replays and deal.replay and several_bits(deal.winners):
        return NO_ROOT  # what comes of this tie does depend on the pot
    if not deal.is_replayed:
        return 0
    if deal.replay == graph.max_replays:
        return NO_ROOT
    for fact in range(CARRIED_POT if graph.shares_replays else len(deal.carried)):
        root = child_for(graph, root + ROOT_LINKS, i64(deal.carried[fact]))
    return root


@kernel_helper
def _add_outcome(graph: Graph, batch: Batch, deal: Any, previous: Any, replay_root: int) -> int:
    """Store what a deal adds to its hand's outcome, and return the new row.

    `previous` is the deal before it in the trace, and matters only if this deal is a replay.
    """
    row = int(graph.used[OUTCOMES])
    graph.used[OUTCOMES] = row + 1
    graph.replay_root[row] = replay_root
    width = batch.outcomes.shape[1]
    for column in range(width):
        earlier = previous.outcome[column] if deal.replay else 0
        batch.outcomes[row, column] = deal.outcome[column] - earlier
    if graph.shares_replays and deal.replay:
        carried_pot = previous.outcome[pot_column(len(batch.hands))]
        batch.outcomes[row, lowest_bit(deal.winners)] -= carried_pot
    graph.most_paid[row] = 0
    for column in range(width - len(batch.hands), width):  # each seat's payments
        graph.most_paid[row] = max(graph.most_paid[row], batch.outcomes[row, column])
    return row


@kernel_helper
def _extract_bits(seats: int, among: int) -> int:
    """Return a subset of the mask `among`, renumbered to have one bit for each of its members."""
    packed = 0
    while seats:
        earlier_seats = (1 << lowest_bit(seats)) - 1
        packed |= 1 << bit_count(among & earlier_seats)
        seats &= seats - 1
    return packed
