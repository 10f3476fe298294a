"""A Seka strategy as data."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import Policy
from ...game.functions import Live
from .choices import ANY, MOVE_BITS


class Translation(NamedTuple):
    """How a solved strategy keeps its place in its tree, whatever amounts are bet. Row `rows` is off the tree."""

    rows: int
    sizes: int
    limit: Array  # [row, move, size], flattened: the largest real amount that counts as this size
    next_row: Array  # the same shape
    roots: Array  # [players, seat]: the row at which a first deal starts; `roots[0]` is for a replay


NO_TREE = Translation(0, 0, np.zeros(0, np.int32), np.zeros(0, np.uint32), np.zeros((0, 0), np.int64))


@dataclass(frozen=True, eq=False)
class Tabulated:
    """The policy's entries are [row, group of the hand]. The rows of any `tree` come first.

    After them comes a row for each situation or else just one, which serves wherever the tree is left.
    """

    policy: Policy
    group: Array  # [hand]
    blind: Array  # [seat]: the chance of a blind, where one is allowed
    join: Array  # [players tied, players who have joined]: the chance of joining a replay
    tree: Translation = NO_TREE

    @property
    def players(self) -> int:
        """It can play at a smaller table too."""
        return len(self.blind)

    @cached_property
    def groups(self) -> int:
        return int(self.group.max()) + 1

    @property
    def knows_situations(self) -> bool:
        return len(self.policy.entries) > (self.tree.rows + 1) * self.groups

    @cached_property
    def picks_any_amount(self) -> bool:
        return bool((self.policy.moves >> MOVE_BITS == ANY).any())

    @property
    def digest(self) -> str:
        chances = np.concatenate([self.blind, self.join.ravel()]).astype("<f8")
        return hashlib.sha256(self.policy.digest.encode() + chances.tobytes()).hexdigest()[:12]


Play = Tabulated | Live
