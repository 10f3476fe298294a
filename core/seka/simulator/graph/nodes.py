"""The layout of the betting graph, which lies in one array of 32-bit `words`.

The graph remembers the betting of hands that were played by the rules. learning.py adds such hands
to it, and lanes.py *walks* new hands through it, from a root to an END. There a hand finds its
*outcome*: a row of `Batch.outcomes` (buffers.py), which holds each seat's chips and other results.

An *address* is an index into `words`. A *reference* is `address << TAG_BITS | tag`, where the tag
gives the type of the node at that address. A reference of 0 means that the next node is unknown.

    node     tag       words
    TURN     seat + 1  links, and a slot for each bucket of the seat to move
    CHANCE   CHANCE    links, DRAW, WIDTH, and for each column a threshold and two slots
    LOOKUP   LOOKUP    links, DRAW, SEAT, STRATEGY, ROW
    SHOW     SHOW      links, ASKER, RIVAL, and slots for a weaker, an equal and a stronger asker
    END      END       the mask of the seats still in, and an outcome's row for each set of winners

A TURN is a decision of one seat, a CHANCE is a random draw, and a SHOW is a private show, in which
one seat (the asker) compares cards with another (the rival).

Two structures share these nodes.

*Slots* are what a walk reads. Each holds the reference that follows from something private: a
bucket, a random draw, or a comparison of two hands. So a move costs one indexed load. A bucket with
a mixed strategy leads to a CHANCE node, which is its alias table with references in place of moves.
A seat that only sometimes bets blind has not seen its cards, so that decision is a CHANCE node of
one column, with no TURN before it.

*Links* are what learning reads. A node's first word starts a linked list, with a link for each
thing that has happened there: the choice at a turn, blind or look, or the loser of a show.

    link               NEXT, KEY, CHILD (a reference), and a fourth word that only roots use

Following keys alone, the links form a tree with one node for each betting sequence. They are how a
hand finds the node that another hand, with other cards, has already made for the same betting.

For example, suppose that bucket 3 has folded at a TURN, and bucket 40 has called. The TURN then has
two links, whose keys are the fold and the call. Slot 3 holds a copy of the first link's CHILD, and
slot 40 a copy of the second's. The slot of a bucket that would raise is still 0.

A LOOKUP is a small stand-in for a TURN, for the many rare turns of a solved strategy. It has no
slots: a walk draws the choice from the strategy's own table, and then searches the links for it.

A *root* is where a deal starts. It is a pair of words like the last two of a link: the reference of
the first node, and a list of links whose CHILD words are further roots. Keys lead from a root to
that of a replay: one key for each fact that `phases.carried_over` says the replay depends on.

Ties come with thousands of different pots, and so most replays would be new to the graph. But if
there is no rake and no strategy looks at the pot, a replay is bet alike for any pot, which only
adds to the net of its winner. The graph then *shares replays*: their roots and outcomes leave the
carried pot out, and a replay that is tied again is played by the rules.

Where each hand has its own seating, a trie with a level for each seat leads to its root. There the
first word of a root is the address of the next level: a root for an empty seat, and then one for
each strategy.

Invariants:

- A node stands for one betting sequence from one root. That fixes the pot, the legal moves and the
  row of each strategy's table, so only what the slots are indexed by can still differ.
- A slot is 0, or a copy of the CHILD of a link, or refers to a CHANCE node that no link leads to.
  Neighbouring buckets with the same mixed strategy share that node.
- Nodes are only ever added. Nothing moves, and an outcome's row keeps its meaning.
- A forced step, such as a look that is certain, has no node.
- Each deal of a hand is a walk of its own, from a root to an END.
"""

from typing import NamedTuple

from ....engine.arrays import Array
from ....engine.numba_ext.jit import i64, kernel_helper, u64

TAG_BITS = 8
TAG_MASK = (1 << TAG_BITS) - 1

# The tags. Each type has bits of its own, so that the OR of many tags shows which types are there.
END = 0
TURN_MASK = 31  # the bits that hold `seat + 1`
CHANCE = 32
LOOKUP = 64
SHOW = 128

# The offsets of words in a node. Its links are at 0, as is an END's mask of seats.
BUCKET_SLOTS = 1  # of a TURN
DRAW = 1  # of a CHANCE or a LOOKUP: which random draw to make, as in `buffers.STEP`
WIDTH = 2  # of a CHANCE
COLUMNS = 3  # of a CHANCE
SEAT = 2  # of a LOOKUP
STRATEGY = 3  # of a LOOKUP
ROW = 4  # of a LOOKUP: in the strategy's table
LOOKUP_WORDS = 5
ASKER = 1  # of a SHOW
RIVAL = 2  # of a SHOW
EQUAL_SLOT = 4  # of a SHOW; the slots for a weaker and a stronger asker are on either side
SHOW_WORDS = 6
# Of an END. The rows are indexed by a mask of winners, in which bit k is the k-th seat still in.
OUTCOME_ROWS = 1

# The offsets in a link, whose NEXT is at 0, and in a root, whose reference is at 0.
KEY = 1
CHILD = 2
LINK_WORDS = 4
ROOT_LINKS = 1
ROOT_WORDS = 2

# The first words of every graph, so that a walk needs no test for a missing node. A reference of 0
# reads as an END at address 0, with one seat in and NO_OUTCOME. As a link, address 0 has no child.
SENTINEL = (1, 0, 0, 0)
NO_ROOT = CHILD  # a root in the sentinel: a walk from it leaves the graph at once

WORDS, OUTCOMES = range(2)  # the entries of `Graph.used`


class Graph(NamedTuple):
    """One thread's graph, as kernels read it.

    Its outcomes take the first rows of `Batch.outcomes`. Such a row holds what one deal adds to its
    hand's outcome, so that the rows of a first deal and its replays sum to the whole.
    """

    words: Array
    replay_root: Array  # [row]: the root of the replay that follows the outcome, or 0 if none does
    most_paid: Array  # [row]: the most that any one seat paid in it
    used: Array  # how many WORDS and OUTCOMES are taken
    max_words: int  # learning stops here; `words` has room for the step that crosses the limit
    early_words: int  # once more are taken, a solved strategy's new turns are LOOKUPs
    max_replays: int  # how many of a hand's replays are learned
    shares_replays: bool  # whether replays share a root whatever their pots, and leave those out


@kernel_helper
def find_link(words: Array, links: int, key: int) -> int:
    """Search the list that starts at the address `links` for a key.

    Return the address of the word that points to its link, or else of the 0 that ends the list.
    """
    while words[u64(links)] and words[u64(words[u64(links)] + KEY)] != key:
        links = i64(words[u64(links)])
    return links


@kernel_helper
def child_for(graph: Graph, links: int, key: int) -> int:
    """Return the address of the CHILD of the link with a key, adding the link if it is new.

    A new link goes last in its list, as it is likely to be the rarest.
    """
    words = graph.words
    pointer = find_link(words, links, key)
    if not words[pointer]:
        link = allocate(graph, LINK_WORDS)
        words[pointer] = link
        words[link + KEY] = key
    return int(words[pointer] + CHILD)


@kernel_helper
def node_at(graph: Graph, child: int, slot: int, tag: int, size: int) -> int:
    """Return the address of the node that the word `child` refers to, and copy that word to `slot`.

    `child` and `slot` are addresses. If the word at `child` is still 0, a node of `size` words is
    first made for it, with this tag.
    """
    if not graph.words[child]:
        graph.words[child] = allocate(graph, size) << TAG_BITS | tag
    graph.words[slot] = graph.words[child]
    return int(i64(graph.words[slot]) >> TAG_BITS)


@kernel_helper
def allocate(graph: Graph, size: int) -> int:
    """Return the address of so many new words, all 0. The caller must know that there is room."""
    start = int(graph.used[WORDS])
    graph.used[WORDS] += size
    for address in range(start, start + size):
        graph.words[address] = 0
    return start
