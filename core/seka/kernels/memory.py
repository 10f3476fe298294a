"""The memory behind each thread's betting graph. The threads share one allowance."""

import threading
from collections import Counter
from weakref import WeakSet

import numpy as np

from ...engine.arrays import Array
from ...game.seating import LARGEST_BATCH, SEATS_IN_A_BATCH
from ..rules.settings import MOST_PLAYERS
from .graph import NOWHERE, OUTCOMES, WORDS, Graph
from .layout import FIGURES, Batch

MOST_WORDS = 15_000_000  # with _SLACK, a place must fit beside its tag
MOST_OUTCOME_CELLS = 12_000_000

_NO_ROOT = 1  # a word of NOWHERE
_FEW, _TRIAL, _MOST_MISSED = 4096, 30_000, 0.6  # hands, lessons, and a share of hands
_SLACK = 8 << MOST_PLAYERS  # more words than one hand can add
_BATCH_CELLS = 2 * SEATS_IN_A_BATCH + len(FIGURES) * LARGEST_BATCH
_in_use: WeakSet["GraphMemory"] = WeakSet()
_of_thread = threading.local()


class GraphMemory:
    """It reserves its share of the allowance; pages that are never written cost nothing."""

    def __init__(self) -> None:
        _in_use.add(self)
        self._sharers = len(_in_use)
        self._words = np.empty(MOST_WORDS // self._sharers + _SLACK, np.uint32)
        self._links = np.empty((len(self._words) // 3, 3), np.uint32)
        self._cells = np.empty(MOST_OUTCOME_CELLS // self._sharers + _BATCH_CELLS, np.int32)
        self._used, self._roots = np.zeros(3, np.int64), dict[bytes, int]()
        self._taught: Counter[int] = Counter()  # by root
        self._owner: object = None
        self._words[: len(NOWHERE)] = NOWHERE

    @classmethod
    def of(cls, owner: object) -> "GraphMemory":
        """This thread's. It forgets the hands of any other owner."""
        if (memory := getattr(_of_thread, "memory", None)) is None:
            memory = _of_thread.memory = cls()
        if memory._owner is not owner:
            memory._owner, memory._roots, memory._taught = owner, {}, Counter()
            memory._used[:] = len(NOWHERE), 1, 1  # link and outcome 0 stand for none
        return memory

    @property
    def most_words(self) -> int:
        return MOST_WORDS // max(len(_in_use), self._sharers)

    def outcomes(self, width: int) -> tuple[Array, int]:
        """Their rows, and how many of them the graph may fill."""
        rows = self._cells[: len(self._cells) // width * width].reshape(-1, width)
        return rows, max(int(self._used[OUTCOMES]), MOST_OUTCOME_CELLS // width // max(len(_in_use), self._sharers))

    def graph(self, name: bytes | None) -> Graph:
        """The graph of a line-up and its stacks, or with no name an empty one."""
        if name is not None and name not in self._roots and self._used[WORDS] < self.most_words:
            self._roots[name] = root = int(self._used[WORDS])
            self._words[root] = 0
            self._used[WORDS] += 1
        return Graph(self._words, self._links, self._used, self._roots.get(name or b"", _NO_ROOT))

    def lessons(self, graph: Graph, batch: Batch, misses: int) -> int:
        """How many of the hands that a graph has missed it should learn. One that goes on missing most is given up."""
        if graph.root == _NO_ROOT:
            return 0
        hands = len(batch.numbers)
        if self._taught[graph.root] > _TRIAL and hands >= _FEW and misses > _MOST_MISSED * hands:
            self._roots = {name: _NO_ROOT if root == graph.root else root for name, root in self._roots.items()}
        has_room = self._used[WORDS] < self.most_words and self._used[OUTCOMES] < batch.first_own
        lessons = min(misses, _FEW + hands // 16) if has_room else 0
        self._taught[graph.root] += lessons
        return lessons
