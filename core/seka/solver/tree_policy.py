"""From a solved working tree to a strategy that plays, on a `BettingTree`.

The finished tree also holds the action translation: each edge of a bet takes a range of amounts.
"""

from collections.abc import Callable

import numpy as np

from ...engine.arrays import Array
from ..rules.moves import (
    BLIND,
    DISPLAY_ORDER,
    LOOK,
    MAX_AMOUNT,
    amount_of,
    is_show_outcome,
    is_sized,
    move_code,
    move_of,
)
from ..strategy.tabular import TabularPolicy
from ..strategy.tree import EDGE, NODE, OFF_TREE, BettingTree, find_root, translate_action
from .mixed_strategies import WeightedMoves, policy_table_of
from .solved_tree import SolvedTree
from .working_tree import WorkingTree, children_of

# From arrays of two neighbouring sizes, the largest amount that is translated to the smaller.
TranslationThreshold = Callable[[Array, Array], Array]


def translation_threshold(max_bet: int, smaller: Array, larger: Array) -> Array:
    """Return the largest amount that is translated to the smaller of two sizes.

    An amount goes to the nearer size by ratio, but never to one that leaves fewer raises.
    """
    nearer_by_ratio = np.sqrt(smaller.astype(float) * larger).astype(int)
    doublings_of_larger = np.frexp(max_bet // larger)[1] - 1
    leaves_more_raises = max_bet >> (doublings_of_larger + 1)
    return np.asarray(np.maximum(nearer_by_ratio, leaves_more_raises))


def policy_with_fallback(
    solved: SolvedTree,
    bucket: Array,
    fallback: TabularPolicy,
    threshold: TranslationThreshold,
    largest_bet: int = 0,
) -> TabularPolicy:
    """Return the strategy that plays a solution, and the fallback policy wherever that ends.

    `bucket` is by hand. `tree_of_edges` explains the last two arguments.
    """
    decisions = decision_nodes(solved.tree)
    own_tree = betting_tree_of(solved, decisions, threshold, largest_bet)
    tree = BettingTree.joined([own_tree, fallback.tree])
    table = policy_table_of(weighted_moves(solved, decisions), bucket, fallback)
    return TabularPolicy(table, bucket, blinds_by_seat(tree, fallback.blind), fallback.join, tree)


def weighted_moves(solved: SolvedTree, nodes: Array) -> WeightedMoves:
    """Return the moves at some nodes of a solution."""
    tree = solved.tree
    return WeightedMoves(tree.first[nodes], tree.arity[nodes], tree.move, solved.weights)


def decision_nodes(tree: WorkingTree) -> Array:
    """Return the nodes that a `BettingTree` keeps: those where a seat moves with its cards seen.

    A seat that may bet blind and has no moves after a look still needs a node, for its blind.
    """
    is_decision = (tree.arity > 0) & ~is_show_outcome(tree.move[tree.first])
    blinds = blind_nodes(tree)
    is_decision[blinds] = tree.arity[tree.first[blinds] + 1] == 0
    return np.flatnonzero(is_decision)


def blind_nodes(tree: WorkingTree) -> Array:
    """Return the nodes whose two children are a blind and a look."""
    return np.flatnonzero((tree.arity > 0) & (tree.move[tree.first] == BLIND))


def betting_tree_of(
    solved: SolvedTree, decisions: Array, threshold: TranslationThreshold, largest_bet: int = 0
) -> BettingTree:
    """Return the finished tree whose nodes are the `decisions`.

    A blind becomes an edge of the node after the look, and the two outcomes of a private show
    become edges of the node at which it is asked for. The fallback policy's nodes are numbered
    as if they followed this tree's.
    """
    tree = solved.tree
    # For each working node: the finished node that gets the edges to its children,
    owner = np.full(tree.size, OFF_TREE)
    owner[decisions] = np.arange(len(decisions))
    blinds = blind_nodes(tree)
    looks = tree.first[blinds] + 1
    owner[blinds] = np.where(owner[blinds] == OFF_TREE, owner[looks], owner[blinds])
    # and the finished node that an edge to it leads to.
    has_fallback = solved.fallback_node != OFF_TREE
    target = np.where(has_fallback, solved.fallback_node + len(decisions), OFF_TREE)
    target = np.where(owner == OFF_TREE, target, owner)

    nodes = np.zeros(len(decisions), NODE)
    nodes["mover"] = tree.mover[decisions]
    blind_weight = solved.weights[looks - 1, 0].astype(float)
    nodes["blind"][owner[blinds]] = blind_weight / (blind_weight + solved.weights[looks, 0])

    parents, children = children_of(tree.first, tree.arity)
    is_show = (tree.arity[children] > 0) & is_show_outcome(tree.move[tree.first[children]])
    owner[children[is_show]] = owner[parents[is_show]]
    is_edge = (owner[parents] != OFF_TREE) & ~is_show & (tree.move[children] != LOOK)
    edges = np.zeros(np.count_nonzero(is_edge), EDGE)
    edges["limit"] = tree.move[children[is_edge]]
    edges["next"] = target[children[is_edge]]
    roots = solved.roots.copy()
    roots["node"] = target[roots["node"]]
    return tree_of_edges(nodes, owner[parents[is_edge]], edges, roots, threshold, largest_bet)


def tree_of_edges(
    nodes: Array,
    sources: Array,
    edges: Array,
    roots: Array,
    threshold: TranslationThreshold,
    largest_bet: int = 0,
) -> BettingTree:
    """Return a tree, given its edges in any order and the node that each leaves.

    The edges come with their exact moves as limits, and `threshold` widens those into ranges. If
    the sizes stop short of the rules' largest bet, give that as `largest_bet`: an amount of over
    twice a node's largest size then leaves the tree.
    """
    order = edge_order(sources, edges)
    sources = sources[order]
    edges = edges[order]
    move = move_of(edges["limit"])
    amount = amount_of(edges["limit"])
    has_larger = np.zeros(len(edges), bool)
    has_larger[:-1] = (sources[1:] == sources[:-1]) & (move[1:] == move[:-1])
    limit = np.where(has_larger, amount, MAX_AMOUNT)
    smaller = np.flatnonzero(has_larger & is_sized(move))
    limit[smaller] = threshold(amount[smaller], amount[smaller + 1])
    outgrown = np.flatnonzero(~has_larger & is_sized(move) & (2 * amount < largest_bet))
    limit[outgrown] = 2 * amount[outgrown]
    edges["limit"] = move_code(move, limit)

    sources = np.insert(sources, outgrown + 1, sources[outgrown])
    edges = np.insert(edges, outgrown + 1, exit_edges(move[outgrown]))
    nodes = np.append(nodes, np.zeros(1, NODE))
    nodes["first_edge"] = np.searchsorted(sources, np.arange(len(nodes)))
    return BettingTree(nodes, edges, roots)


def edge_order(sources: Array, edges: Array) -> Array:
    """Return the order in which a tree holds edges: by node, then by move, then by amount."""
    rank_of_move = np.argsort(DISPLAY_ORDER)
    return np.lexsort((edges["limit"], rank_of_move[move_of(edges["limit"])], sources))


def exit_edges(moves: Array) -> Array:
    """Return an edge for each move, which takes any amount and leaves the tree."""
    edges = np.zeros(len(moves), EDGE)
    edges["limit"] = move_code(moves, MAX_AMOUNT)
    edges["next"] = OFF_TREE
    return edges


def blinds_by_seat(tree: BettingTree, otherwise: Array) -> Array:
    """Return each seat's probability of a blind, for use off the tree.

    It is the tree's own at a full table with deep stacks, or else that in `otherwise`.
    """
    blinds = otherwise.copy()
    everyone = (1 << len(blinds)) - 1
    for seat in range(len(blinds)):
        root = find_root(tree.roots, everyone, seat, 0)
        node = OFF_TREE if root == OFF_TREE else int(tree.roots[root]["node"])
        for _ in range(seat):
            node = translate_action(tree, node, BLIND)
        if node != OFF_TREE:
            blinds[seat] = tree.nodes[node]["blind"]
    return blinds
