"""The betting graph: a memory of the hands that one thread has played, which the lane kernel walks.

It holds no rules. A hand that it cannot finish is played by hands.py, and then adds to it. All is in 32-bit words:

    reference  `place << TAG_BITS | tag`; the tag is END, MIX, or that of a turn; 0 is not yet known
    node       its first link, and a reference for each group of hands or, if the player has one coin, for each side
    mix        its first link, `draw << WIDTH_BITS | width`, and for each column a cut and a reference for each side
    end        the seats still in, and the row of the outcome for each set of winners among them

Links, which only learning reads, list a node's children: a move, the reference that it leads to, and the next link.
"""

from typing import Any, NamedTuple

from ...engine.arrays import Array
from ...engine.jit import helper, i64, scalar_kernel
from ..rules.seats import count, has
from ..rules.settings import MOST_PLAYERS
from .layout import BLINDING, CERTAIN, FORCED, NO_ROW, OFF_THE_GRAPH, Batch
from .lineup import Lineup, cells_of, mix_of

TAG_BITS, WIDTH_BITS = 8, 12
END, TURN, MIX = 1, 64, 128
NOWHERE = (1, 0, 0)  # the first words: read as an end, they lead to no outcome
WORDS, LINKS, OUTCOMES = range(3)
_MOVE, _CHILD, _NEXT = range(3)


class Graph(NamedTuple):
    words: Array
    links: Array
    used: Array  # how many WORDS, LINKS and OUTCOMES
    root: int  # the word that refers to the first node of the line-up in hand


@scalar_kernel
def remember(graph: Graph, most_words: int, lineup: Lineup, batch: Batch, steps: Array, endings: Array) -> None:
    """Add the hands of a trail, as far as the graph can hold them."""
    (words, links, used, root), end = graph, 0
    for ending in endings:
        start, end = end, ending.end
        if ending.question or max(used[WORDS], 3 * used[LINKS]) >= most_words or used[OUTCOMES] >= batch.first_own:
            continue
        link, slot, stop = 0, root, start  # the link and the word that are to refer to what comes next
        links[0, _CHILD] = words[root]
        while stop < end and steps[stop].draw != OFF_THE_GRAPH and not steps[stop].width >> WIDTH_BITS:
            if steps[stop].draw != FORCED:
                link, slot = _add_step(graph, lineup, link, slot, steps[stop])
            stop += 1
        if stop == end and ending.live:
            _add_end(graph, link, slot, ending, batch.outcomes, batch.first_own)
        for step in steps[start:stop]:
            if step.row != NO_ROW and step.filled and words[step.filled]:
                _generalise(words, lineup, step)


@helper
def _add_step(graph: Graph, lineup: Lineup, link: int, slot: int, step: Any) -> tuple[int, int]:
    if step.draw >> 16 == BLINDING:  # the same for every group, so the mix stands in for a node
        step.node = _arrive(graph, link, slot, MIX, 2 + 3)
        slot = _through_mix(graph, slot, step)
    else:
        player = lineup.players[step.strategy]
        sides = 1 + (player.coin_cut != 0)
        step.node = _arrive(graph, link, slot, tag_of(step.draw & 0xFFFF), 1 + sides * player.groups)
        slot = step.node + 1 + sides * step.group + step.is_heads
        slot = slot if step.width == 1 or player.coin_cut else _through_mix(graph, slot, step)
    step.filled = 0 if graph.words[slot] else slot
    return _link(graph, step.node, step.bet << 4 | step.move), slot


@helper
def _add_end(graph: Graph, link: int, slot: int, ending: Any, outcomes: Array, first_own: int) -> None:
    words, at = graph.words, _arrive(graph, link, slot, END, 1 + (1 << count(ending.live)))
    words[at] = ending.live
    at += 1 + _among(ending.winners, ending.live)
    if not words[at]:
        words[at] = graph.used[OUTCOMES]
        graph.used[OUTCOMES] += 1
        for column in range(outcomes.shape[1]):
            outcomes[words[at], column] = outcomes[first_own + ending.place, column]


@helper
def _generalise(words: Array, lineup: Lineup, step: Any) -> None:
    """Lead the other draws and groups that would have chosen alike to the same place."""
    player = lineup.players[step.strategy]
    sides = 1 + (player.coin_cut != 0)
    reference = words[step.node + 1 + sides * step.group + step.is_heads]
    if step.width > 1 and sides == 1:
        _fill_mix(words, i64(reference) >> TAG_BITS, lineup.cells, step)
    for group in range(player.groups):
        if cells_of(player, mix_of(lineup, player, step.row, group)) == step.mix:
            for side in range(sides):
                if step.width == 1 or side == step.is_heads:
                    words[step.node + 1 + sides * group + side] = reference


@helper
def _fill_mix(words: Array, mix: int, cells: Array, step: Any) -> None:
    """Copy a strategy's cuts into the graph's mix, and lead each side that makes the step's choice where it led."""
    choice = cells[step.mix + 2 + 3 * step.column + step.side]
    for column in range(step.width):
        theirs, ours = step.mix + 1 + 3 * column, mix + 2 + 3 * column
        words[ours] = cut = 2 * i64(cells[theirs])
        for side in range(2):
            has_wrapped = cut == CERTAIN  # to 0, so that both sides are the first
            if cells[theirs + 1 + side * (not has_wrapped)] == choice:
                words[ours + 1 + side] = words[step.filled]


@helper
def tag_of(turn: int) -> int:
    """Turns count every seat in every round. The next is never so far off that the tags could be confused."""
    return TURN + turn % TURN


@helper
def _arrive(graph: Graph, link: int, slot: int, tag: int, size: int) -> int:
    """The place of the node or end that a link leads to, which is made if it is new."""
    if not graph.links[link, _CHILD]:
        graph.links[link, _CHILD] = _allot(graph.words, graph.used, size) << TAG_BITS | tag
    graph.words[slot] = graph.links[link, _CHILD]
    return int(i64(graph.words[slot]) >> TAG_BITS)


@helper
def _allot(words: Array, used: Array, size: int) -> int:
    place = int(used[WORDS])
    used[WORDS] += size
    for word in range(place, place + size):
        words[word] = 0
    return place


@helper
def _link(graph: Graph, node: int, move: int) -> int:
    links, link = graph.links, i64(graph.words[node])
    while link and links[link, _MOVE] != move:
        link = i64(links[link, _NEXT])
    if not link:
        link = graph.used[LINKS]
        graph.used[LINKS] += 1
        links[link, _MOVE], links[link, _CHILD], links[link, _NEXT], graph.words[node] = (
            move,
            0,
            graph.words[node],
            link,
        )
    return int(link)


@helper
def _through_mix(graph: Graph, slot: int, step: Any) -> int:
    """The word that a walk reads after the mix that `slot` refers to, which is made if it is new."""
    words = graph.words
    if not words[slot]:
        words[slot] = _allot(words, graph.used, 2 + 3 * step.width) << TAG_BITS | MIX
    mix = i64(words[slot]) >> TAG_BITS
    words[mix + 1], cell = step.draw << WIDTH_BITS | step.width, mix + 2 + 3 * step.column
    words[cell] = step.cut  # a cut of 2^32 wraps to 0, and then every draw is on the other side
    return int(cell + 1 + (step.side or not words[cell]))


@helper
def _among(seats: int, live: int) -> int:
    """A set of seats, with a bit only for each of those that are live."""
    packed = 0
    for seat in range(MOST_PLAYERS):
        packed |= has(seats, seat) << count(live & (1 << seat) - 1)
    return packed
