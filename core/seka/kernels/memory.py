"""The memory behind each thread's betting graph. The threads share one allowance."""

import threading
from weakref import WeakSet

import numpy as np

from ...engine.arrays import Array
from ...game.seating import LARGEST_BATCH, SEATS_IN_A_BATCH
from ..rules.settings import MOST_PLAYERS
from .graph import NOWHERE, OUTCOMES, WORDS, Graph
from .layout import FIGURES

MOST_WORDS = 28_000_000
MOST_OUTCOME_CELLS = 12_000_000

_SLACK = 2 << MOST_PLAYERS  # more words than one hand can add
_BATCH_CELLS = 2 * SEATS_IN_A_BATCH + len(FIGURES) * LARGEST_BATCH
_in_use: WeakSet["GraphMemory"] = WeakSet()
_of_thread = threading.local()


class GraphMemory:
    """Pages that are never written cost nothing, so each thread reserves the whole allowance."""

    def __init__(self) -> None:
        self._words = np.empty(MOST_WORDS + _SLACK, np.uint32)
        self._cells = np.empty(MOST_OUTCOME_CELLS + _BATCH_CELLS, np.int32)
        self._used, self._roots = np.zeros(2, np.int64), dict[bytes, int]()
        self._owner: object = None
        self._words[: len(NOWHERE)] = NOWHERE
        _in_use.add(self)

    @classmethod
    def of(cls, owner: object) -> "GraphMemory":
        """This thread's. It forgets the hands of any other owner."""
        if (memory := getattr(_of_thread, "memory", None)) is None:
            memory = _of_thread.memory = cls()
        if memory._owner is not owner:
            memory._owner, memory._roots = owner, {}
            memory._used[:] = len(NOWHERE), 1  # outcome 0 stands for none
        return memory

    @property
    def most_words(self) -> int:
        return MOST_WORDS // len(_in_use)

    def outcomes(self, width: int) -> tuple[Array, int]:
        """Their rows, and how many of them the graph may fill."""
        rows = self._cells[: len(self._cells) // width * width].reshape(-1, width)
        return rows, max(int(self._used[OUTCOMES]), MOST_OUTCOME_CELLS // width // len(_in_use))

    def graph(self, name: bytes | None, has_chance: bool) -> Graph:
        """The graph of a line-up and its stacks, or with no name an empty one."""
        if name is not None and name not in self._roots and self._used[WORDS] < self.most_words:
            self._roots[name] = root = int(self._used[WORDS])
            self._words[root] = 0
            self._used[WORDS] += 1
        return Graph(self._words, self._used, self._roots.get(name or b"", 1), has_chance)

    def can_grow(self, graph: Graph, first_own: int) -> bool:
        return graph.root >= len(NOWHERE) and self._used[WORDS] < self.most_words and self._used[OUTCOMES] < first_own
