"""A Seka strategy as data."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import Policy
from ..rules.lane_betting import ANY, CALL, MOVE_BITS, OPEN, RAISE


class Map(NamedTuple):
    """How a solved strategy keeps its place in its tree. Both arrays are [row, move, size], flattened."""

    sizes: int
    limit: Array  # the largest real amount that counts as this size
    next_row: Array


NO_MAP = Map(0, np.zeros(0, np.int32), np.zeros(0, np.uint32))


def follow(tree: Map, row: Any, move: Any, amount: Any) -> Any:
    """The row after anyone's move. Kernels use it too."""
    edge = np.uint64(((row << MOVE_BITS) + move) * tree.sizes)
    for _ in range(tree.sizes - 1):
        edge += np.uint64(amount > tree.limit[edge])
    return tree.next_row[edge]


def made_legal(wish: Any, can_double: Any, must_open: Any) -> Any:
    """After a bet from outside its tree, a solved strategy may wish for a move that is no longer there."""
    stays = wish == CALL or (wish & (1 << MOVE_BITS) - 1 == RAISE and not can_double)
    return np.int32((OPEN if must_open else CALL) if stays else wish)


@dataclass(frozen=True, eq=False)
class Play:
    """The policy's entries are [row, group of the hand]. A row is a situation or, with a `map`, a tree's node."""

    policy: Policy
    group: Array  # [hand]
    blind: Array  # [seat]: the chance of a blind, where one is allowed
    join: Array  # [players tied, players who have joined]: the chance of joining a replay
    map: Map = NO_MAP

    @property
    def groups(self) -> int:
        return int(self.group.max()) + 1

    @cached_property
    def picks_any_amount(self) -> bool:
        return bool((self.policy.moves >> MOVE_BITS == ANY).any())

    @cached_property
    def is_predictable(self) -> bool:
        """Whether its holding and the betting so far settle its every move, replays aside."""
        sure_of_blinds = bool(((self.blind == 0) | (self.blind == 1)).all())
        return sure_of_blinds and not (self.policy.mixes or self.picks_any_amount or self.map.sizes)

    @property
    def digest(self) -> str:
        chances = np.concatenate([self.blind, self.join.ravel()]).astype("<f8")
        return hashlib.sha256(self.policy.digest.encode() + chances.tobytes()).hexdigest()[:12]
