"""The memory behind each thread's betting graph. The threads share one allowance."""

import threading
from collections import Counter
from weakref import WeakSet

import numpy as np

from ....engine.arrays import Array
from ....game.seating import MAX_BATCH, SEATS_IN_A_BATCH
from ...rules.settings import MAX_PLAYERS
from ..buffers import TABLE_FIGURES, Batch, outcome_width
from .nodes import NO_ROOT, NOWHERE, OUTCOMES, WORDS, Graph

MAX_WORDS = 15_000_000  # with _SLACK, a place must fit beside its tag
EARLY_WORDS = 2_000_000  # the common turns are met before the graph is this large
MAX_OUTCOME_CELLS = 25_000_000

_FEW, _TRIAL, _MAX_MISSED = 2048, 30_000, 0.6  # hands, lessons, and a share of hands
_SLACK = 8 << MAX_PLAYERS  # more words than one step and an end can add
_BATCH_CELLS = 2 * (3 * SEATS_IN_A_BATCH + len(TABLE_FIGURES) * MAX_BATCH)  # two rows a hand
_in_use: WeakSet["GraphMemory"] = WeakSet()
_of_thread = threading.local()


class GraphMemory:
    """It reserves its share of the allowance; pages that are never written cost nothing."""

    def __init__(self) -> None:
        _in_use.add(self)
        self._sharers = len(_in_use)
        self._words = np.empty(MAX_WORDS // self._sharers + _SLACK, np.uint32)
        self._cells = np.empty(MAX_OUTCOME_CELLS // self._sharers + _BATCH_CELLS, np.int32)
        self._sequels, self._most_paid = np.zeros(
            (2, len(self._cells) // outcome_width(2)), np.uint32
        )
        self._used, self._roots = np.zeros(2, np.int64), dict[bytes, int]()
        self._taught: Counter[bytes] = Counter()
        self._owner: object = None
        self._words[: len(NOWHERE)] = NOWHERE

    @classmethod
    def of(cls, owner: object) -> "GraphMemory":
        """This thread's. It forgets the hands of any other owner."""
        if (memory := getattr(_of_thread, "memory", None)) is None:
            memory = _of_thread.memory = cls()
        if memory._owner is not owner:
            memory._owner, memory._roots, memory._taught = owner, {}, Counter()
            memory._used[:] = len(NOWHERE), 1  # outcome 0 stands for none
        return memory

    @property
    def most_words(self) -> int:
        return MAX_WORDS // max(len(_in_use), self._sharers)

    @property
    def outcomes_used(self) -> int:
        return int(self._used[OUTCOMES])

    def outcomes(self, width: int) -> tuple[Array, int]:
        """Their rows, and how many of them the graph may fill."""
        rows = self._cells[: len(self._cells) // width * width].reshape(-1, width)
        return rows, max(
            self.outcomes_used, MAX_OUTCOME_CELLS // width // max(len(_in_use), self._sharers)
        )

    def graph(self, replays: int) -> Graph:
        return Graph(
            self._words,
            self._sequels,
            self._most_paid,
            self._used,
            self.most_words,
            EARLY_WORDS,
            replays,
        )

    def root(self, name: bytes) -> int:
        """That of a line-up and its stacks, or NO_ROOT if the graph has no room or no use for it."""
        if name not in self._roots and self._used[WORDS] < self.most_words:
            self._roots[name] = root = int(self._used[WORDS])
            self._words[root : root + 2] = 0
            self._used[WORDS] += 2
        return self._roots.get(name, NO_ROOT)

    def lessons(self, name: bytes, batch: Batch, misses: int) -> int:
        """How many of the hands that a root has missed it should learn. One that goes on missing most is given up."""
        hands = len(batch.numbers)
        if self._taught[name] > _TRIAL and hands >= _FEW and misses > _MAX_MISSED * hands:
            self._roots[name] = NO_ROOT
        has_room = self._used[WORDS] < self.most_words and self._used[OUTCOMES] < batch.first_own
        lessons = min(misses, 2 * _FEW + hands // 16) if has_room else 0
        self._taught[name] += lessons
        return lessons
