"""A Seka strategy as data."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import Policy
from ...game.functions import Live
from ..rules.moves import ANY, amount_of, as_released
from .tree import NO_TREE, Tree


@dataclass(frozen=True, eq=False)
class Tabulated:
    """The policy's entries are [row, group of the hand]. There is a row for each node of the `tree`.

    After them comes a row for each situation or else just one, which serves wherever the tree is left.
    """

    policy: Policy
    group: Array  # [hand]
    blind: Array  # [seat]: the chance of a blind, where one is allowed and the tree does not say
    join: Array  # [players tied, players who have joined]: likewise, of joining a replay
    tree: Tree = NO_TREE

    @property
    def players(self) -> int:
        """It can play at a smaller table too."""
        return len(self.blind)

    @cached_property
    def groups(self) -> int:
        return int(self.group.max()) + 1

    @property
    def knows_situations(self) -> bool:
        return len(self.policy.entries) > (self.tree.size + 1) * self.groups

    @cached_property
    def picks_any_amount(self) -> bool:
        return bool((amount_of(self.policy.moves) == ANY).any())

    def joining(self, chance: float) -> "Tabulated":
        """The same strategy, but it joins every replay with that chance."""
        roots = self.tree.roots.copy()
        roots["worth"] = 0
        return replace(self, join=np.full_like(self.join, chance), tree=self.tree._replace(roots=roots))

    @property
    def digest(self) -> str:
        policy = replace(self.policy, moves=as_released(self.policy.moves))
        chances = np.concatenate([self.blind, self.join.ravel()]).astype("<f8")
        return hashlib.sha256(policy.digest.encode() + chances.tobytes()).hexdigest()[:12]


Play = Tabulated | Live
