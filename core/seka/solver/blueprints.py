"""A *blueprint* is some solved subgames in compact form, without the fallback policy.

Blueprints for different table sizes are joined into one policy when `expert` is needed. The
fallback policy is added only then, so it always follows the real rules.

Two things make a blueprint small. Neighbouring buckets mostly play alike, so the policy is
run-length encoded. The nodes are numbered breadth first, so the edges need not name their targets
in a file.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import PolicyTable
from ..rules.moves import FOLD
from ..strategy.bet_sizes import BetSizes
from ..strategy.tabular import TabularPolicy
from ..strategy.tree import OFF_TREE, BettingTree
from .rounding import PERCENT
from .tree_policy import blinds_by_seat, renumbered
from .working_tree import children_of


class Blueprint(NamedTuple):
    """A betting tree, and a mixed strategy for each of its nodes and buckets."""

    tree: BettingTree
    sizes: Sequence[BetSizes]  # [root]: the bet abstraction that its subgame was solved for
    bucket: Array  # [hand]
    # A *run* is some neighbouring buckets of one node that play alike. The nodes' runs are in turn.
    run_strategy: Array  # [run]: its row in `moves` and `percentages`
    run_length: Array  # [run]: its number of buckets
    moves: Array  # [mixed strategy, column]: codes, with the commonest strategies first
    percentages: Array  # [mixed strategy, column]

    @classmethod
    def of(cls, policy: TabularPolicy, sizes: Sequence[BetSizes]) -> "Blueprint":
        """Return a policy's tree and the rows of its nodes, leaving out the fallback policy's.

        Its probabilities must be whole percentages.
        """
        order = _breadth_first(policy.tree)
        entries = policy.rows[order]
        starts_run = np.ones(entries.shape, bool)
        starts_run[:, 1:] = entries[:, 1:] != entries[:, :-1]
        starts = np.flatnonzero(starts_run)

        # Only the mixed strategies in use are kept. Small numbers for common ones compress well.
        used, run_strategy, uses = np.unique(
            entries[starts_run], return_inverse=True, return_counts=True
        )
        commonest_first = np.argsort(-uses, kind="stable")
        used = used[commonest_first]
        percentages = np.rint(policy.policy.probabilities[used] * PERCENT).astype(np.uint8)
        return cls(
            tree=renumbered(policy.tree, order),
            sizes=sizes,
            bucket=policy.bucket,
            run_strategy=np.argsort(commonest_first)[run_strategy].astype(np.uint32),
            run_length=np.diff(starts, append=entries.size).astype(np.uint8),
            moves=np.where(percentages > 0, policy.policy.moves[used], FOLD).astype(np.int32),
            percentages=percentages,
        )


def _breadth_first(tree: BettingTree) -> Array:
    """Return the nodes in the order in which the roots, and then the edges, lead to them.

    No node may have two edges that lead to it.
    """
    first_edge = tree.nodes["first_edge"]
    levels = []
    level = np.unique(tree.roots["node"])
    while len(level := level[level != OFF_TREE]):
        levels.append(level)
        _, edges = children_of(first_edge[level], first_edge[level + 1] - first_edge[level])
        level = tree.edges["next"][edges]
    return np.concatenate([np.zeros(0, int), *levels])


def policy_of_blueprints(blueprints: Sequence[Blueprint], fallback: TabularPolicy) -> TabularPolicy:
    """Return the policy that plays the blueprints, and the fallback policy wherever they end.

    The blueprints must have the same buckets, and the fallback policy no tree.
    """
    bucket = blueprints[0].bucket
    tree = BettingTree.joined([blueprint.tree for blueprint in blueprints])
    sizes = [root_sizes for blueprint in blueprints for root_sizes in blueprint.sizes]
    # Kernels try the roots in turn, so those that are searched for most often go first: replays,
    # and then first deals, each from the largest table down. A full table with deep stacks skips
    # straight to its root. The sort is stable, which keeps the shortest stacks first.
    order = np.lexsort((-tree.roots["players"], tree.roots["pot"] == 0))
    tree = tree._replace(roots=tree.roots[order])
    blinds = blinds_by_seat(tree, fallback.blind)
    table = _joined_table(blueprints, fallback)
    policy = TabularPolicy(table, bucket, blinds, fallback.join, tree)
    return policy.with_bet_sizes(sizes[root] for root in order)


def _joined_table(blueprints: Sequence[Blueprint], fallback: TabularPolicy) -> PolicyTable:
    """Return the blueprints' rows in turn, and then the fallback policy's."""
    blueprints = [_without_padding(blueprint) for blueprint in blueprints]
    fallback_entries = fallback.rows[:, fallback.buckets_holding(blueprints[0].bucket)].ravel()

    # The fallback policy is joined as one more blueprint, whose runs are all one bucket long.
    strategies = [*(blueprint.run_strategy for blueprint in blueprints), fallback_entries]
    lengths = [blueprint.run_length for blueprint in blueprints]
    lengths.append(np.ones(len(fallback_entries), np.uint8))
    moves = [*(blueprint.moves for blueprint in blueprints), fallback.policy.moves]
    probabilities = [blueprint.percentages / PERCENT for blueprint in blueprints]
    probabilities.append(fallback.policy.probabilities)

    offsets = np.cumsum([0, *map(len, moves)], dtype=np.uint32)
    runs = [numbers.astype(np.uint32) + offset for numbers, offset in zip(strategies, offsets)]
    return PolicyTable(
        np.concatenate(runs).repeat(np.concatenate(lengths)),
        _stacked(moves, padding=FOLD),
        _stacked(probabilities, padding=0),
    )


def _without_padding(blueprint: Blueprint) -> Blueprint:
    """Drop the columns that no mixed strategy uses. A wide table is slow to prepare for play."""
    is_used = blueprint.percentages.any(axis=0)
    return blueprint._replace(
        moves=blueprint.moves[:, is_used], percentages=blueprint.percentages[:, is_used]
    )


def _stacked(tables: Sequence[Array], padding: int) -> Array:
    """Return the tables' rows in one table, as wide as the widest."""
    width = max(table.shape[1] for table in tables)
    widened = [
        np.pad(table, ((0, 0), (0, width - table.shape[1])), constant_values=padding)
        for table in tables
    ]
    return np.concatenate(widened)
