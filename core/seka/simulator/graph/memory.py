"""The memory behind each thread's betting graph, and the limits on what the graph learns.

The threads share one allowance of words and of outcomes. A full graph stops learning, and evicts
nothing. A *table* here is the bytes that name a seating and its stacks, and each has its own root.
"""

import threading
from collections import Counter
from weakref import WeakSet

import numpy as np

from ....engine.arrays import Array
from ....game.seating import MAX_BATCH, SEATS_IN_A_BATCH
from ...rules.settings import MAX_PLAYERS
from ..buffers import NO_OUTCOME, TABLE_FIGURES, Batch, outcome_width
from .nodes import NO_ROOT, OUTCOMES, ROOT_WORDS, SENTINEL, WORDS, Graph

MAX_WORDS = 15_000_000  # with _SPARE_WORDS, an address must fit in 32 bits beside its tag
EARLY_WORDS = 2_000_000  # the common turns are met before the graph is this large
MAX_OUTCOME_CELLS = 25_000_000

_SPARE_WORDS = 8 << MAX_PLAYERS  # more than one step and an END can add
# After the graph's rows come two for each hand of a batch: one for playing it by the rules, and one
# for the sum of its replays.
_BATCH_CELLS = 2 * (3 * SEATS_IN_A_BATCH + len(TABLE_FIGURES) * MAX_BATCH)

# A batch teaches the graph at most so many of its missed hands, and one more for each 16 it has.
_HANDS_LEARNED_PER_BATCH = 4096
# Starting the kernels that learn takes as long as playing dozens of hands by the rules, so a large
# batch that has missed only a few hands teaches none.
_FEWEST_HANDS_LEARNED = 16
_HANDS_PER_NEGLIGIBLE_MISS = 400
# A table is given up if, after its trial, a batch that is large enough still misses too often.
_TRIAL_HANDS = 30_000
_MIN_BATCH_TO_JUDGE = 2048
_MAX_MISS_RATE = 0.6

_in_use: WeakSet["GraphMemory"] = WeakSet()
_of_thread = threading.local()


class GraphMemory:
    """One thread's arrays. They reserve its share of the allowance; unwritten pages are free."""

    def __init__(self) -> None:
        _in_use.add(self)
        self._threads_at_start = threads = len(_in_use)
        self._words = np.empty(MAX_WORDS // threads + _SPARE_WORDS, np.uint32)
        self._words[: len(SENTINEL)] = SENTINEL
        self._outcome_cells = np.empty(MAX_OUTCOME_CELLS // threads + _BATCH_CELLS, np.int32)
        max_rows = len(self._outcome_cells) // outcome_width(2)
        self._replay_root = np.zeros(max_rows, np.uint32)
        self._most_paid = np.zeros(max_rows, np.uint32)
        self._used = np.zeros(2, np.int64)
        self._start_again(None)

    @classmethod
    def of(cls, owner: object) -> "GraphMemory":
        """Return this thread's memory. It first forgets the hands of any other owner."""
        memory: GraphMemory | None = getattr(_of_thread, "memory", None)
        if memory is None:
            memory = _of_thread.memory = cls()
        if memory._owner is not owner:
            memory._start_again(owner)
        return memory

    def _start_again(self, owner: object) -> None:
        self._owner = owner
        self._roots: dict[bytes, int] = {}
        self._hands_learned: Counter[bytes] = Counter()
        self._used[WORDS] = len(SENTINEL)
        self._used[OUTCOMES] = NO_OUTCOME + 1

    @property
    def _threads(self) -> int:
        """How many share the allowance. A share can shrink, but cannot outgrow the arrays."""
        return max(len(_in_use), self._threads_at_start)

    @property
    def _max_words(self) -> int:
        return MAX_WORDS // self._threads

    @property
    def outcomes_used(self) -> int:
        """How many rows of outcomes the graph has filled."""
        return int(self._used[OUTCOMES])

    def attach(self, batch: Batch) -> Batch:
        """Return the batch with outcomes that begin with the graph's rows, and room for more."""
        width = batch.outcomes.shape[1]
        rows = len(self._outcome_cells) // width
        outcomes: Array = self._outcome_cells[: rows * width].reshape(rows, width)
        graph_rows = max(self.outcomes_used, MAX_OUTCOME_CELLS // width // self._threads)
        return batch._replace(outcomes=outcomes, first_own_row=graph_rows)

    def graph(self, max_replays: int, shares_replays: bool = False) -> Graph:
        """Return the arrays and their limits, for kernels."""
        return Graph(
            words=self._words,
            replay_root=self._replay_root,
            most_paid=self._most_paid,
            used=self._used,
            max_words=self._max_words,
            early_words=EARLY_WORDS,
            max_replays=max_replays,
            shares_replays=shares_replays,
        )

    def root(self, table: bytes) -> int:
        """Return a table's root, or NO_ROOT if there is no room for it or it was given up."""
        if table not in self._roots and self._used[WORDS] < self._max_words:
            root = int(self._used[WORDS])
            self._words[root : root + ROOT_WORDS] = 0
            self._used[WORDS] += ROOT_WORDS
            self._roots[table] = root
        return self._roots.get(table, NO_ROOT)

    def hands_to_learn(self, table: bytes, batch: Batch, misses: int) -> int:
        """Return how many of a batch's missed hands to learn.

        A table that goes on missing most of its hands is given up, from the next batch on.
        """
        hands = len(batch.numbers)
        can_judge = self._hands_learned[table] > _TRIAL_HANDS and hands >= _MIN_BATCH_TO_JUDGE
        if can_judge and misses > _MAX_MISS_RATE * hands:
            self._roots[table] = NO_ROOT
        if self._used[WORDS] >= self._max_words or self.outcomes_used >= batch.first_own_row:
            return 0
        if misses < min(_FEWEST_HANDS_LEARNED, hands // _HANDS_PER_NEGLIGIBLE_MISS):
            return 0
        count = min(misses, _HANDS_LEARNED_PER_BATCH + hands // 16)
        self._hands_learned[table] += count
        return count
