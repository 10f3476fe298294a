"""Making a solved strategy small. Its rule plays the rare lines, and the others get simpler the rarer they are."""

from dataclasses import replace

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import PolicyTable
from ..rules.hand import NOBODY
from ..rules.moves import BLIND, FOLD, SHOW, amount_of, is_sized, move_of
from ..strategy.tabular import TabularPolicy
from ..strategy.tree import OFF_TREE, BettingTree
from .rounding import rounded_percentages
from .solved_tree import SolvedTree, children_of, sibling_batches
from .tree_policy import policy_table_of

_MIN_PROBING = 0.1
_OTHER_DEALS = 0.01  # a replay, a smaller table or a depth of stack is taken to come up this often
_BLUR, _COMMON = (
    0.006,
    300,
)  # the first is of the rarest line's weight, and the second in times as often
_AT_ONCE = 4096


def trimmed(play: TabularPolicy, hands: Array, least: float) -> TabularPolicy:
    """`hands` counts those of each group. A node is kept if it comes up with a chance of at least `least`."""
    tree, (often, ranges) = play.tree, _likely_nodes(play, hands, least)
    is_kept, arity = often > 0, np.diff(tree.nodes["first_edge"])
    number = np.append(
        np.where(is_kept, np.cumsum(is_kept) - 1, OFF_TREE), OFF_TREE
    )  # its last entry serves for OFF
    nodes, edges, roots = (
        tree.nodes[np.append(is_kept, True)],
        tree.edges[is_kept.repeat(arity)],
        tree.roots.copy(),
    )
    nodes["first_edge"] = np.append(0, np.cumsum(arity[is_kept]))
    edges["next"], roots["node"] = number[edges["next"]], number[roots["node"]]
    return replace(
        play, policy=_simpler(play, often / least, ranges), tree=BettingTree(nodes, edges, roots)
    )


def _simpler(play: TabularPolicy, often: Array, ranges: Array) -> PolicyTable:
    """It is made as a plan's is, with edges for children."""
    tree, entries = play.tree, play.policy.entries[play.tree.size * play.buckets :]
    first, arity = tree.nodes["first_edge"][:-1], np.diff(tree.nodes["first_edge"]) * (often > 0)
    moves, parts = (
        np.zeros(len(tree.edges), np.int32),
        np.zeros((len(tree.edges), play.buckets), np.uint8),
    )
    for nodes, edges in sibling_batches(first, arity):
        moves[edges.ravel()], chances = _played(play, nodes.repeat(edges.shape[1]), edges.ravel())
        weights = (chances.reshape(*edges.shape, -1) + 1e-9) * ranges[nodes, None]
        parts[edges] = rounded_percentages(
            weights, _BLUR / often[nodes], is_fine=often[nodes] >= _COMMON
        )
    plan = SolvedTree(
        first, arity, moves, tree.nodes["mover"], np.full(tree.size, OFF_TREE), parts, tree.roots
    )
    rule = replace(play, policy=replace(play.policy, entries=entries))
    return policy_table_of(plan, np.flatnonzero(often), play.bucket, rule)


def _likely_nodes(play: TabularPolicy, hands: Array, least: float) -> tuple[Array, Array]:
    """By node: how often it comes up, or 0 if that is under `least`, and its mover's range, with no card removal.

    Opponents do what the strategy would not. So `reach` is by the seat that probes, whose own moves count with the
    square root of their chance.
    """
    tree, orders = play.tree, np.arange(play.players)
    often, movers_ranges = np.zeros(tree.size), np.zeros((tree.size, play.buckets), np.float32)
    first, arity = tree.nodes["first_edge"], np.diff(tree.nodes["first_edge"])
    roots = tree.roots[tree.roots["node"] != OFF_TREE]
    is_usual = tree.standard_roots(play.players)[tree.roots["node"] != OFF_TREE]
    reach = np.where(is_usual, 1, _OTHER_DEALS)[:, None] * (orders < roots["players"][:, None])
    ranges = np.tile((hands / hands.sum()).astype(np.float32), (len(roots), play.players, 1))
    waiting = [(0, roots["node"], reach, ranges)]
    while waiting:
        depth, nodes, reach, ranges = waiting.pop()
        movers = tree.nodes["mover"][nodes]
        movers = np.where(
            movers == NOBODY, depth % play.players, movers
        )  # a strict tree does not say
        often[nodes], movers_ranges[nodes] = (
            reach.max(axis=1),
            ranges[np.arange(len(nodes)), movers],
        )
        at, edges = children_of(first[nodes], arity[nodes])
        move, blind = (
            move_of(tree.edges["limit"][edges, None]),
            tree.nodes["blind"][nodes[at], None],
        )
        chances = np.where(move == BLIND, blind, (1 - blind) * _played(play, nodes[at], edges)[1])
        held = movers_ranges[nodes[at]] * np.maximum(chances, 1e-4)
        chance = held.sum(axis=1, keepdims=True)
        probing = np.maximum(np.sqrt(chance), _MIN_PROBING) * (move != FOLD)
        going = reach[at] * np.where(movers[at, None] == orders, probing, chance)
        kept = np.flatnonzero(
            (going.max(axis=1) >= least) & (tree.edges["next"][edges] != OFF_TREE)
        )
        for start in range(0, len(kept), _AT_ONCE):
            some = kept[start : start + _AT_ONCE]
            after = ranges[at[some]]
            after[np.arange(len(some)), movers[at[some]]] = held[some] / chance[some]
            waiting.append((depth + 1, tree.edges["next"][edges[some]], going[some], after))
    return often, movers_ranges


def _played(play: TabularPolicy, nodes: Array, edges: Array) -> tuple[Array, Array]:
    """The choice that takes each edge, and its chance by group. A show is taken to go either way alike."""
    limit, before = play.tree.edges["limit"][edges], play.tree.edges["limit"][edges - 1]
    move, mixes = move_of(limit), play.policy.entries.reshape(-1, play.buckets)[nodes]
    has_smaller = (
        (edges > play.tree.nodes["first_edge"][nodes]) & (move_of(before) == move) & is_sized(move)
    )
    choices, low = (
        play.policy.moves[mixes],
        np.where(has_smaller, amount_of(before), -1)[:, None, None],
    )
    fits = (
        (move_of(choices) == move[:, None, None])
        & (amount_of(choices) > low)
        & (choices <= limit[:, None, None])
    )
    chances = (play.policy.probabilities[mixes] * fits).sum(axis=2) * np.where(
        move == SHOW, 0.5, 1
    )[:, None]
    return np.maximum((choices * fits).max(axis=(1, 2)), move), chances
