"""Making a solved strategy small.

Rare nodes are left to the fallback policy. The mixed strategies of the other nodes are rounded
more coarsely the rarer they are.

A node's *frequency* cannot just be how often the strategy comes to it against itself, since real
opponents make moves that it would not. So one seat at a time is taken to *probe*: it makes its rare
moves more often, and never folds, while the others play the strategy. The frequency is the greatest
of those probabilities of coming to the node.
"""

from dataclasses import replace

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import PolicyTable
from ..rules.moves import BLIND, FOLD, SHOW, amount_of, is_sized, move_of
from ..strategy.tabular import TabularPolicy
from ..strategy.tree import OFF_TREE, BettingTree
from .mixed_strategies import WeightedMoves, policy_table_of
from .range_walk import Branches, Frontier, walk_ranges
from .rounding import rounded_percentages
from .tree_policy import renumbered
from .working_tree import children_of, sibling_batches

_MIN_PROBING = 0.1  # a probing seat is taken to make any move but a fold at least this often
_MINOR_FREQUENCY = 0.01
_POOLING_ERROR = 0.04  # the squared error that pooling buckets may add, at the rarest node kept
_COMMON = 300  # a node that is so many times as frequent as the rarest keeps whole percentages
_COARSE_STEP = 2  # percent, at the others; coarser steps give a hand away more than pooling does
_MIN_PROBABILITY = 1e-4  # so that no move takes a bucket out of a range altogether
_MIN_WEIGHT = 1e-9  # so that a node which only ever bets blind still has a mixed strategy


def trimmed(
    policy: TabularPolicy,
    bucket_sizes: Array,
    min_frequency: float,
    minor_frequency: float | Array = _MINOR_FREQUENCY,
) -> TabularPolicy:
    """Return the strategy without the nodes that come up less often than `min_frequency`.

    `bucket_sizes` is the number of hands in each bucket. A replay, a smaller table or a depth of
    stack is taken to come up with the `minor_frequency`, which may be an array by root.
    """
    frequency, ranges = _frequent_nodes(policy, bucket_sizes, min_frequency, minor_frequency)
    table = _rounded_table(policy, frequency / min_frequency, ranges)
    kept = np.flatnonzero(frequency > 0)
    return replace(policy, policy=table, tree=renumbered(policy.tree, kept))


def _rounded_table(policy: TabularPolicy, frequency: Array, ranges: Array) -> PolicyTable:
    """Return the rows of the kept nodes, followed by those of the fallback policy.

    `frequency[node]` is in multiples of the least that is kept, and 0 at a node that is dropped.
    `ranges[node, bucket]` is the mover's range, by which the errors of rounding are weighted.
    """
    tree = policy.tree
    first = tree.nodes["first_edge"][:-1]
    arity = np.where(frequency > 0, np.diff(tree.nodes["first_edge"]), 0)
    moves = np.zeros(len(tree.edges), np.int32)
    percentages = np.zeros((len(tree.edges), policy.buckets), np.uint8)
    for nodes, edges in sibling_batches(first, arity):
        sources = nodes.repeat(edges.shape[1])
        moves[edges.ravel()], probabilities = _choices(policy, sources, edges.ravel())
        # A private show is one choice with two edges, so only the first keeps its probability.
        probabilities[_is_second_outcome(tree, sources, edges.ravel())] = 0
        weights = (probabilities.reshape(*edges.shape, -1) + _MIN_WEIGHT) * ranges[nodes, None]
        max_error = _POOLING_ERROR / frequency[nodes]
        step = np.where(frequency[nodes] >= _COMMON, 1, _COARSE_STEP)
        percentages[edges] = rounded_percentages(weights, max_error, step)

    # The table's rows after those of the tree's nodes are the fallback policy's.
    fallback_entries = policy.policy.entries[tree.size * policy.buckets :]
    fallback = replace(policy, policy=replace(policy.policy, entries=fallback_entries))
    kept = np.flatnonzero(frequency)
    kept_moves = WeightedMoves(first[kept], arity[kept], moves, percentages)
    return policy_table_of(kept_moves, policy.bucket, fallback)


def _frequent_nodes(
    policy: TabularPolicy, bucket_sizes: Array, min_frequency: float, minor_frequency: float | Array
) -> tuple[Array, Array]:
    """Return how often each node comes up, or 0 if too seldom, and its mover's range there."""
    frequency = np.zeros(policy.tree.size)
    ranges = np.zeros((policy.tree.size, policy.buckets), np.float32)
    betting = _ProbedTree(policy, min_frequency)
    for frontier, branches in walk_ranges(betting, betting.roots(bucket_sizes, minor_frequency)):
        frequency[frontier.nodes] = frontier.reach.max(axis=1)
        ranges[frontier.nodes] = frontier.ranges_of(branches.movers)
    return frequency, ranges


class _ProbedTree:
    """A strategy's tree, as the `Betting` that range_walk.py walks.

    Its reach is [node, probing seat]. That seat's own moves count with the square root of their
    probability, and the others' moves with their probability.
    """

    def __init__(self, policy: TabularPolicy, min_frequency: float) -> None:
        self._policy = policy
        self._min_frequency = min_frequency
        self._seats = np.arange(policy.players)

    def roots(self, bucket_sizes: Array, minor_frequency: float | Array) -> Frontier:
        """Return the start of the walk, where every seat may hold any hand."""
        tree = self._policy.tree
        has_node = tree.roots["node"] != OFF_TREE
        roots = tree.roots[has_node]
        frequency = np.where(tree.standard_roots(len(self._seats)), 1, minor_frequency)[has_node]
        is_dealt_in = self._seats < roots["players"][:, None]
        reach = np.where(is_dealt_in, frequency[:, None], 0)
        ranges = np.tile(bucket_sizes.astype(np.float32), (len(roots), len(self._seats), 1))
        return Frontier(roots["node"], reach, ranges)

    def branches(self, nodes: Array) -> Branches:
        """Return the edges from some nodes, with the probability that each bucket takes them."""
        tree = self._policy.tree
        first = tree.nodes["first_edge"][nodes]
        parents, edges = children_of(first, tree.nodes["first_edge"][nodes + 1] - first)
        probabilities = edge_probabilities(self._policy, nodes[parents], edges)
        return Branches(
            movers=tree.nodes["mover"][nodes],
            parents=parents,
            children=tree.edges["next"][edges],
            moves=move_of(tree.edges["limit"][edges]),
            probabilities=np.maximum(probabilities, _MIN_PROBABILITY),
        )

    def follow(self, branches: Branches, reach: Array, probability: Array) -> tuple[Array, Array]:
        """Return the reach after each edge, and whether it leads to a node that is to be kept."""
        probing = np.maximum(np.sqrt(probability), _MIN_PROBING)
        probing[branches.moves == FOLD] = 0
        is_prober = branches.movers[branches.parents, None] == self._seats
        reach = reach * np.where(is_prober, probing[:, None], probability[:, None])
        is_frequent = reach.max(axis=1) >= self._min_frequency
        return reach, is_frequent & (branches.children != OFF_TREE)


def edge_probabilities(policy: TabularPolicy, nodes: Array, edges: Array) -> Array:
    """Return [edge, bucket]: the probability of following each edge from its node.

    A private show is taken to be won half of the time. A show that ends the hand has one edge.
    """
    tree = policy.tree
    _, probabilities = _choices(policy, nodes, edges)
    is_outcome = _is_second_outcome(tree, nodes, edges)
    is_outcome[np.flatnonzero(is_outcome) - 1] = True  # the edge before is the first outcome
    probabilities[is_outcome] /= 2
    blind = tree.nodes["blind"][nodes, None]
    is_blind = move_of(tree.edges["limit"][edges, None]) == BLIND
    return np.where(is_blind, blind, (1 - blind) * probabilities)


def _choices(policy: TabularPolicy, nodes: Array, edges: Array) -> tuple[Array, Array]:
    """Return the choice that takes each edge from its node, and its probability by bucket.

    An edge holds only a range of amounts, so the exact choice is looked for among the mixed
    strategies of its node. If no bucket plays it, the choice is the move with no amount.
    """
    limits = policy.tree.edges["limit"]
    move = move_of(limits[edges])
    has_smaller_size = _repeats_a_move(policy.tree, nodes, edges) & is_sized(move)
    smaller_limit = np.where(has_smaller_size, amount_of(limits[edges - 1]), -1)

    entries = policy.rows[nodes]
    choices = policy.policy.moves[entries]  # [edge, bucket, column]
    probabilities = policy.policy.probabilities[entries]
    # Nodes share mixed strategies, so a column that is never played may hold another node's amount.
    takes_edge = (probabilities > 0) & (move_of(choices) == move[:, None, None])
    takes_edge &= amount_of(choices) > smaller_limit[:, None, None]
    takes_edge &= choices <= limits[edges, None, None]
    choice = np.maximum(np.where(takes_edge, choices, 0).max(axis=(1, 2)), move)
    return choice, np.where(takes_edge, probabilities, 0).sum(axis=2)


def _repeats_a_move(tree: BettingTree, nodes: Array, edges: Array) -> Array:
    """Return whether each edge has the same move as the edge before it at its node."""
    limits = tree.edges["limit"]
    has_earlier = edges > tree.nodes["first_edge"][nodes]
    return np.asarray(has_earlier & (move_of(limits[edges - 1]) == move_of(limits[edges])))


def _is_second_outcome(tree: BettingTree, nodes: Array, edges: Array) -> Array:
    """Return whether each edge is the second of the two that a private show has."""
    is_show = move_of(tree.edges["limit"][edges]) == SHOW
    return np.asarray(is_show & _repeats_a_move(tree, nodes, edges))
