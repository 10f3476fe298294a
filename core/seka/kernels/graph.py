"""The betting graph: a memory of the hands that one thread has played, which the lane kernel walks.

It holds no rules. A hand that it cannot finish is played by hands.py, and then adds to it. All is in 32-bit words:

    reference  `place << TAG_BITS | tag`; the tag is UNKNOWN, END, or FIRST_SEAT plus the seat to move
    node       its first link, its draw, and for each group of hands a reference or, with chance, a mix's place
    mix        its width, and for each column a cut and the references for below it and otherwise
    link       a move, the reference that it leads to, and the next link
    end        the seats still in, and the row of the outcome for each set of winners among them
"""

from typing import Any, NamedTuple

from ...engine.arrays import Array
from ...engine.jit import helper, i64, kernel
from ..rules.betting import count, has
from ..rules.settings import MOST_PLAYERS
from . import compiled  # noqa: F401 (it lets kernels call the rules)
from .layout import FORCED, OFF_THE_GRAPH, Batch

TAG_BITS = 5
UNKNOWN, END, FIRST_SEAT = range(3)
LINKS, DRAW, GROUPS = range(3)  # the words of a node
NOWHERE = (1, 0, 0, 0)  # the first words: read as a mix or as an end, they lead to nothing known
WORDS, OUTCOMES = range(2)


class Graph(NamedTuple):
    words: Array
    used: Array  # how many WORDS and OUTCOMES
    root: int  # the word that refers to the first node of the line-up in hand
    has_chance: bool


@kernel
def remember(graph: Graph, most_words: int, batch: Batch, steps: Array, endings: Array) -> None:
    """Add the hands of a trail. Each adds one node at most, so that rare lines take little room."""
    start = 0
    for ending in endings:
        if graph.used[WORDS] < most_words and graph.used[OUTCOMES] < batch.first_own and not ending.question:
            _remember_hand(graph, batch, steps[start : ending.end], ending)
        start = ending.end


@helper
def _remember_hand(graph: Graph, batch: Batch, steps: Array, ending: Any) -> None:
    words, link, slot = graph.words, graph.root, graph.root  # both are to refer to what comes next
    for step in steps:
        if step.draw == OFF_THE_GRAPH:
            return
        if step.draw == FORCED:
            continue
        if not words[link]:
            node = _allot(graph, GROUPS + step.groups)
            words[node + DRAW] = step.draw
            words[link] = words[slot] = node << TAG_BITS | FIRST_SEAT + step.seat
            return
        words[slot] = words[link]
        node = i64(words[link]) >> TAG_BITS
        link, slot = _link(graph, node, step.bet << 4 | step.move), _slot(graph, node, step)
    if ending.live:
        if not words[link]:
            end = _allot(graph, 1 + (1 << count(ending.live)))
            words[end], words[link] = ending.live, end << TAG_BITS | END
        words[slot] = words[link]
        at = (i64(words[link]) >> TAG_BITS) + 1 + _among(ending.winners, ending.live)
        if not words[at]:
            words[at] = graph.used[OUTCOMES]
            graph.used[OUTCOMES] += 1
            for column in range(batch.outcomes.shape[1]):
                batch.outcomes[words[at], column] = batch.outcomes[batch.first_own + ending.place, column]


@helper
def _allot(graph: Graph, size: int) -> int:
    place = int(graph.used[WORDS])
    graph.used[WORDS] += size
    for word in range(place, place + size):
        graph.words[word] = 0
    return place


@helper
def _link(graph: Graph, node: int, move: int) -> int:
    """The word that refers to where a move leads."""
    words = graph.words
    link = i64(words[node + LINKS])
    while link and words[link] != move:
        link = i64(words[link + 2])
    if not link:
        link = _allot(graph, 3)
        words[link], words[link + 2], words[node + LINKS] = move, words[node + LINKS], link
    return int(link + 1)


@helper
def _slot(graph: Graph, node: int, step: Any) -> int:
    """The word that a walk reads, given the step's group and draw."""
    words, slot = graph.words, int(node + GROUPS + step.group)
    if not graph.has_chance:
        return slot
    if not words[slot]:
        words[slot] = mix = _allot(graph, 1 + 3 * step.width)
        words[mix] = step.width
    cell = i64(words[slot]) + 1 + 3 * step.column
    words[cell] = step.cut  # a cut of 2^32 wraps to 0, and then every draw is on the other side
    return int(cell + 1 + (step.side or not words[cell]))


@helper
def _among(seats: int, live: int) -> int:
    """A set of seats, with a bit only for each of those that are live."""
    packed = 0
    for seat in range(MOST_PLAYERS):
        packed |= has(seats, seat) << count(live & (1 << seat) - 1)
    return packed
