"""The betting graph: a memory of the deals that one thread has played, which the lane kernel walks.

It holds no rules. A hand that it cannot finish is played by hands.py, and then adds to it. All is in 32-bit words.
A *reference* is `place << TAG_BITS | tag`, or 0 where the way on is not yet known. The tag tells what is there:

    seat + 1  a turn: its links, and a reference for each group of hands
    ASK       a rare turn of a solved strategy: its links, and where to read the choice that picks one of them
    MIX       a draw: its links, address and width, and for each column a cut and two references
    SHOW      a private show: its links, the two seats, and a reference for a weaker, an equal and a stronger asker
    END       the seats still in, and the row of the outcome for each set of winners among them

A *link* is the next link, a key, a reference, and links of its own. A *root* is the last two of those words.
"""

from typing import Any, NamedTuple

from ....engine.arrays import Array
from ....engine.numba_ext.jit import i64, kernel_helper, scalar_kernel, u64
from ...rules.hand import NOBODY
from ...rules.seats import bit_count, lowest_bit
from ...strategy.lineup import Lineup, alias_cells_start, mixed_strategy_of
from ..buffers import BLIND_PURPOSE, CERTAIN, FORCED, OFF_THE_GRAPH, Batch

TAG_BITS = 8
END, TURN, MIX, ASK, SHOW = 0, 31, 32, 64, 128  # the bits of each kind of tag
DRAW, SEAT, STRATEGY, ROW = range(1, 5)  # the words of an ASK, after its links
WIDTH, CELLS = 2, 3  # of a mix, after its draw
ASKER, RIVAL, IF_EQUAL = 1, 2, 4  # of a show
KEY, CHILD, _LINK_WORDS = 1, 2, 4
NOWHERE = (1, 0, 0, 0)  # the first words: read as an end or as a link, they lead to nothing
NO_ROOT = CHILD
WORDS, OUTCOMES = range(2)

_REPLAYS = 2**32 - 1  # the key under which a root keeps those of its replays


class Graph(NamedTuple):
    words: Array
    sequels: Array  # [outcome]: the root of the replay that follows it, or 0
    most_paid: Array  # [outcome]: by any one seat
    used: Array  # how many WORDS and OUTCOMES
    most_words: int
    early_words: (
        int  # once it has more, a solved strategy's new turns are ASKs, which are far smaller
    )
    replays: int  # how many of a hand's it learns


@kernel_helper
def _find_link(words: Array, links: int, key: int) -> int:
    """The word that holds the place of the link with that key, or else the 0 that ends the list."""
    while words[u64(links)] and words[u64(words[u64(links)] + KEY)] != key:
        links = i64(words[u64(links)])
    return links


@scalar_kernel
def roots_by_seating(graph: Graph, batch: Batch, roots: Array) -> None:
    """Where each hand has a line-up of its own, follow that from its root to another."""
    for place in range(len(roots)):
        own, has_room = i64(roots[place]), graph.used[WORDS] < graph.most_words
        for seat in range(len(batch.hands)):
            if batch.stacks[place, seat]:
                strategy = batch.seated[place, seat]
                link = graph.words[u64(_find_link(graph.words, own + 1, strategy))]
                own = link + CHILD if link or not has_room else _link(graph, own + 1, strategy)
        roots[place] = own


@scalar_kernel
def add_to_graph(
    graph: Graph, lineup: Lineup, batch: Batch, roots: Array, steps: Array, deals: Array
) -> None:
    """Add the deals of a trail, as far as the graph can hold them."""
    words, sequel = graph.words, 0
    for at in range(len(deals)):
        deal = deals[at]
        root = i64(roots[deal.place * (len(roots) > 1)])
        if graph.used[WORDS] >= graph.most_words or graph.used[OUTCOMES] >= batch.first_own:
            return
        if root == NO_ROOT or deal.replay > graph.replays:
            continue
        child = slot = sequel if deal.replay else root
        stop = deal.start
        while (
            stop < deal.end and steps[stop].draw != OFF_THE_GRAPH and _has_room(graph, steps[stop])
        ):
            if steps[stop].draw != FORCED:
                child, slot = _add_step(graph, lineup, child, slot, steps[stop])
            stop += 1
        sequel = _root_of_replay(graph, root, deal) if deal.is_replayed else 0
        if stop == deal.end and deal.live:
            end = _arrive(graph, child, slot, END, 1 + (1 << bit_count(deal.live)))
            words[end], slot = deal.live, end + 1 + _among(deal.winners, deal.live)
            if not words[slot]:
                words[slot] = _add_outcome(graph, batch, deal, deals[max(at - 1, 0)], sequel)
        for each in range(deal.start, stop):
            if steps[each].draw != FORCED and steps[each].new_child:
                _generalise(graph, lineup, steps[each])


@kernel_helper
def _has_room(graph: Graph, step: Any) -> bool:
    """For its mix, which may have any width."""
    return bool(graph.used[WORDS] + 3 * step.width < graph.most_words)


@kernel_helper
def _root_of_replay(graph: Graph, root: int, deal: Any) -> int:
    if deal.replay == graph.replays:
        return NO_ROOT
    root = _link(graph, root + 1, _REPLAYS)
    for fact in range(len(deal.carried)):
        root = _link(graph, root + 1, i64(deal.carried[fact]))
    return root


@kernel_helper
def _add_outcome(graph: Graph, batch: Batch, deal: Any, before: Any, sequel: int) -> int:
    """Its row is what a deal adds to the deals before it."""
    row, width = int(graph.used[OUTCOMES]), batch.outcomes.shape[1]
    graph.used[OUTCOMES], graph.sequels[row] = row + 1, sequel
    for column in range(width):
        batch.outcomes[row, column] = deal.outcome[column] - before.outcome[column] * (
            deal.replay > 0
        )
    graph.most_paid[row] = 0
    for column in range(width - len(batch.hands), width):
        graph.most_paid[row] = max(graph.most_paid[row], batch.outcomes[row, column])
    return row


@kernel_helper
def _add_step(graph: Graph, lineup: Lineup, child: int, slot: int, step: Any) -> tuple[int, int]:
    """`child` is the word of a link, and `slot` the word that a walk reads. Returns those two for the next step."""
    words, step.new_child = graph.words, 0
    if step.draw >> 16 == BLIND_PURPOSE:
        mix = _arrive(graph, child, slot, MIX, CELLS + 3)
        return _link(graph, mix, step.move), _through_mix(graph, slot, step)
    player = lineup.players[step.strategy]
    is_rare = player.nodes > 0 and graph.used[WORDS] > graph.early_words
    turn = _arrive(
        graph,
        child,
        slot,
        ASK if is_rare else step.seat + 1,
        1 + (ROW if is_rare else player.buckets),
    )
    step.node, tag = turn, words[slot]
    child = slot = _link(graph, turn, step.choice)
    if tag & ASK:
        words[turn + DRAW], words[turn + SEAT] = step.draw, step.seat
        words[turn + STRATEGY], words[turn + ROW] = step.strategy, step.row
    elif player.is_callback:  # it has answered for this group alone
        slot = (
            turn + 1 + step.group
            if step.width == 1
            else _through_mix(graph, turn + 1 + step.group, step)
        )
    elif not words[child]:
        step.new_child = child
    if step.loser == NOBODY:
        return child, slot
    show = _arrive(graph, child, slot, SHOW, IF_EQUAL + 2)
    words[show + ASKER], words[show + RIVAL] = step.seat, step.rival
    return _link(graph, show, step.loser), show + IF_EQUAL + step.order


@kernel_helper
def _generalise(graph: Graph, lineup: Lineup, step: Any) -> None:
    """Lead every group and draw that makes a step's choice to what follows it. The step is used up."""
    player, cells, reference = (
        lineup.players[step.strategy],
        lineup.cells,
        graph.words[step.new_child],
    )
    mix = -1
    for group in range(player.buckets):
        before, mix = (
            mix,
            alias_cells_start(player, mixed_strategy_of(lineup, player, step.row, group)),
        )
        slot = step.node + 1 + group
        if mix == before:  # neighbours that play alike share their way on
            graph.words[slot] = graph.words[slot - 1]
            continue
        step.width = cells[mix]
        for way in range(2 * step.width * _has_room(graph, step)):
            step.column, step.side = way >> 1, way & 1
            cell = mix + 1 + 3 * step.column
            step.cut = 2 * i64(cells[cell])
            if cells[cell + 1 + step.side] == step.choice and step.cut != CERTAIN * step.side:
                graph.words[slot if step.width == 1 else _through_mix(graph, slot, step)] = (
                    reference
                )


@kernel_helper
def _through_mix(graph: Graph, slot: int, step: Any) -> int:
    """The word that a walk reads after the mix that `slot` refers to, which is made if it is new."""
    words, mix = graph.words, _arrive(graph, slot, slot, MIX, CELLS + 3 * step.width)
    words[mix + DRAW], words[mix + WIDTH], cell = (
        step.draw,
        step.width,
        mix + CELLS + 3 * step.column,
    )
    words[cell] = step.cut  # a cut of 2^32 wraps to 0, and then every draw is on the other side
    return int(cell + 1 + (step.side or not words[cell]))


@kernel_helper
def _arrive(graph: Graph, child: int, slot: int, tag: int, size: int) -> int:
    """The place that `child` refers to, which is made if it is new. Then `slot` refers to it too."""
    if not graph.words[child]:
        graph.words[child] = _allot(graph, size) << TAG_BITS | tag
    graph.words[slot] = graph.words[child]
    return int(i64(graph.words[slot]) >> TAG_BITS)


@kernel_helper
def _link(graph: Graph, links: int, key: int) -> int:
    """The CHILD word of the link with that key. A new one goes last, as it is likely to be the rarest."""
    words, last = graph.words, _find_link(graph.words, links, key)
    if not words[last]:
        words[last] = link = _allot(graph, _LINK_WORDS)
        words[link + KEY] = key
    return int(words[last] + CHILD)


@kernel_helper
def _allot(graph: Graph, size: int) -> int:
    place = int(graph.used[WORDS])
    graph.used[WORDS] += size
    for word in range(place, place + size):
        graph.words[word] = 0
    return place


@kernel_helper
def _among(seats: int, live: int) -> int:
    """A set of seats, with a bit only for each of those that are live."""
    packed = 0
    while seats:
        packed |= 1 << bit_count(live & (1 << lowest_bit(seats)) - 1)
        seats &= seats - 1
    return packed
