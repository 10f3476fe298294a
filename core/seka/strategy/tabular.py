"""A Seka strategy as data."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import PolicyTable
from ...game.callbacks import CallbackPolicy
from ..rules.moves import ANY_AMOUNT, amount_of, to_old_code
from .tree import NO_TREE, BettingTree


@dataclass(frozen=True, eq=False)
class TabularPolicy:
    """The policy's entries are [row, group of the hand]. There is a row for each node of the `tree`.

    After them comes a row for each situation or else just one, which serves wherever the tree is left.
    """

    policy: PolicyTable
    bucket: Array  # [hand]
    blind: Array  # [seat]: the chance of a blind, where one is allowed and the tree does not say
    join: Array  # [players tied, players who have joined]: likewise, of joining a replay
    tree: BettingTree = NO_TREE

    @property
    def players(self) -> int:
        """It can play at a smaller table too."""
        return len(self.blind)

    @cached_property
    def buckets(self) -> int:
        return int(self.bucket.max()) + 1

    @property
    def has_situations(self) -> bool:
        return len(self.policy.entries) > (self.tree.size + 1) * self.buckets

    @cached_property
    def picks_any_amount(self) -> bool:
        return bool((amount_of(self.policy.moves) == ANY_AMOUNT).any())

    def with_join_probability(self, chance: float) -> "TabularPolicy":
        """The same strategy, but it joins every replay with that chance."""
        roots = self.tree.roots.copy()
        roots["worth"] = 0
        return replace(
            self, join=np.full_like(self.join, chance), tree=self.tree._replace(roots=roots)
        )

    @property
    def digest(self) -> str:
        policy = replace(self.policy, moves=to_old_code(self.policy.moves))
        chances = np.concatenate([self.blind, self.join.ravel()]).astype("<f8")
        return hashlib.sha256(policy.digest.encode() + chances.tobytes()).hexdigest()[:12]


AnyPolicy = TabularPolicy | CallbackPolicy
