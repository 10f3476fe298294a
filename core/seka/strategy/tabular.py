"""A Seka strategy as data."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import PolicyTable
from ...game.callbacks import CallbackPolicy
from ..rules.hand import HandState
from ..rules.moves import ANY_AMOUNT, amount_of, to_old_code
from .bet_sizes import BetSizes
from .tree import NO_TREE, OFF_TREE, BettingTree, root_of

_DIGEST_LENGTH = 12


@dataclass(frozen=True, eq=False)
class TabularPolicy:
    """A mixed strategy for each bucket of hands, at each node of a tree and off the tree.

    The entries of `policy` are [row, bucket]. Each node of `tree` has a row. The rows after those
    serve wherever play leaves the tree: one for each situation, or else a single one.
    """

    policy: PolicyTable
    bucket: Array  # [hand]
    blind: Array  # [seat]: the probability of a blind, where the tree does not give one
    join: Array  # [players tied, players who have joined]: likewise, of joining a replay
    tree: BettingTree = NO_TREE
    stacks: tuple[int, ...] | None = None  # those that a saved file was solved for, if any
    bet_sizes: Mapping[int, BetSizes] = field(default_factory=dict)  # by the node of each root
    released_digest: str = ""  # of a file in an old format: what checkpoints know it by

    @property
    def players(self) -> int:
        """Return the size of its table. It can play at a smaller table too."""
        return len(self.blind)

    @cached_property
    def buckets(self) -> int:
        """Return the number of buckets."""
        return int(self.bucket.max()) + 1

    @property
    def rows(self) -> Array:
        """Return the entries of `policy` as [row, bucket]."""
        return self.policy.entries.reshape(-1, self.buckets)

    def buckets_holding(self, finer: Array) -> Array:
        """Return [finer bucket]: the bucket here that holds all its hands. `finer` is [hand]."""
        examples = np.unique(finer, return_index=True)[1]
        return self.bucket[examples]

    @property
    def has_situations(self) -> bool:
        """Return whether its play off the tree depends on the situation."""
        return len(self.policy.entries) > (self.tree.size + 1) * self.buckets

    @cached_property
    def picks_any_amount(self) -> bool:
        """Return whether any of its choices draws an amount uniformly."""
        return bool((amount_of(self.policy.moves) == ANY_AMOUNT).any())

    def with_bet_sizes(self, by_root: Iterable[BetSizes]) -> "TabularPolicy":
        """Return the same strategy, with a record of the sizes that each root was solved for."""
        return replace(self, bet_sizes=dict(zip(self.tree.roots["node"].tolist(), by_root)))

    def solved_sizes(self, hand: HandState, seat: int) -> list[BetSizes]:
        """Return the sizes of each solved tree that a seat may follow in this hand.

        During a deal there is at most one. Before a replay is dealt, it may be any.
        """
        if not hand.is_dealt:
            return list(self.bet_sizes.values())
        root = root_of(self.tree.roots, hand, seat)
        node = OFF_TREE if root == OFF_TREE else int(self.tree.roots[root]["node"])
        return [self.bet_sizes[node]] if node in self.bet_sizes else []

    def with_join_probability(self, chance: float) -> "TabularPolicy":
        """Return the same strategy, except that it joins every replay with that probability."""
        roots = self.tree.roots.copy()
        roots["worth"] = 0
        tree = self.tree._replace(roots=roots)
        return replace(self, join=np.full_like(self.join, chance), tree=tree)

    @property
    def digest(self) -> str:
        """Return a digest of all that decides its moves."""
        if self.released_digest:
            return self.released_digest
        if not self.tree.size:  # its buckets are the holdings, which the rules decide
            return self.probabilities_digest
        hashed = hashlib.sha256(self.probabilities_digest.encode())
        hashed.update(self.bucket.astype("<i8").tobytes())
        for records in self.tree:
            hashed.update(records.tobytes())
        return hashed.hexdigest()[:_DIGEST_LENGTH]

    @property
    def probabilities_digest(self) -> str:
        """Return a digest without the tree and the buckets. Released checkpoints hold it."""
        policy = replace(self.policy, moves=to_old_code(self.policy.moves))
        probabilities = np.concatenate([self.blind, self.join.ravel()]).astype("<f8")
        hashed = hashlib.sha256(policy.digest.encode() + probabilities.tobytes())
        return hashed.hexdigest()[:_DIGEST_LENGTH]


AnyPolicy = TabularPolicy | CallbackPolicy
