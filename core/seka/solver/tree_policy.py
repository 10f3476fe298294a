"""From a solved working tree to a strategy that plays, on a `BettingTree`.

A *working* tree (working_tree.py) has a node for every step, and exact amounts. The *finished* tree
(strategy/tree.py) has a node only for each turn with cards, which is also a row of the policy's
table. It holds the action translation too: an edge has a `limit`, which is the code of a move and
the largest amount that takes that edge.

    working    (blind or look?) -look-> (turn) -show-> (who loses?) -asker-> ...
                     `-blind-> ...                           `-rival-> ...

    finished   (turn) with the edges: blind, show and asker out, show and rival out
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

    An amount goes to the nearer size by ratio, but never to one that leaves fewer raises. A raise
    at least doubles the bet, so what counts is how often a bet can double within `max_bet`. With a
    limit of 100 and sizes of 10 and 40, the ratio gives 20. But 25 can double twice, and 40 only
    once, so the threshold is 25.
    """
    nearer_by_ratio = np.sqrt(smaller.astype(float) * larger).astype(int)
    doublings_of_larger = np.frexp(max_bet // larger)[1] - 1  # log2, rounded down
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

    `bucket[hand]` is each hand's bucket. `tree_of_edges` explains the last two arguments.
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
    # A node's kind shows in the move that leads to its first child.
    is_decision = (tree.arity > 0) & ~is_show_outcome(tree.move[tree.first])
    blinds = blind_nodes(tree)
    looks = tree.first[blinds] + 1
    is_decision[blinds] = tree.arity[looks] == 0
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
    # `owner[working node]` is the finished node that gets the edges to its children.
    owner = np.full(tree.size, OFF_TREE)
    owner[decisions] = np.arange(len(decisions))
    blinds = blind_nodes(tree)
    looks = tree.first[blinds] + 1
    owner[blinds] = np.where(owner[blinds] == OFF_TREE, owner[looks], owner[blinds])

    # `target[working node]` is where an edge to it leads: to its owner, or else to the fallback.
    has_fallback = solved.fallback_node != OFF_TREE
    target = np.where(has_fallback, solved.fallback_node + len(decisions), OFF_TREE)
    target = np.where(owner == OFF_TREE, target, owner)

    nodes = np.zeros(len(decisions), NODE)
    nodes["mover"] = tree.mover[decisions]
    # All buckets bet blind alike, so the first stands for them.
    blind_weight = solved.weights[looks - 1, 0].astype(float)
    nodes["blind"][owner[blinds]] = blind_weight / (blind_weight + solved.weights[looks, 0])

    # Every working edge is kept, except a look, and a request for a show. The show's two outcomes
    # take its place.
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
    """Return a tree, given its edges in any order, and in `sources` the node that each leaves.

    The edges come with their exact moves as limits, and `threshold` widens those into ranges. If
    the sizes stop short of the rules' largest bet, give that as `largest_bet`: an amount of over
    twice a node's largest size then leaves the tree.
    """
    order = edge_order(sources, edges)
    sources = sources[order]
    edges = edges[order]
    move = move_of(edges["limit"])
    amount = amount_of(edges["limit"])

    # A size takes the amounts up to its threshold with the next. The largest takes all the rest.
    has_larger = np.zeros(len(edges), bool)
    has_larger[:-1] = (sources[1:] == sources[:-1]) & (move[1:] == move[:-1])
    limit = np.where(has_larger, amount, MAX_AMOUNT)
    smaller = np.flatnonzero(has_larger & is_sized(move))
    limit[smaller] = threshold(amount[smaller], amount[smaller + 1])
    cut_short = np.flatnonzero(~has_larger & is_sized(move) & (2 * amount < largest_bet))
    limit[cut_short] = 2 * amount[cut_short]
    edges["limit"] = move_code(move, limit)

    # After each largest size that was cut short comes an edge for the amounts above it.
    sources = np.insert(sources, cut_short + 1, sources[cut_short])
    edges = np.insert(edges, cut_short + 1, exit_edges(move[cut_short]))
    nodes = np.append(nodes, np.zeros(1, NODE))  # the extra node that ends the last one's edges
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

    It is what the tree plays at a full table with deep stacks, once every earlier seat has bet
    blind. Where the tree has no such node, it is that in `otherwise`.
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


def renumbered(tree: BettingTree, order: Array) -> BettingTree:
    """Return the tree of the nodes in `order`. An edge to any other node leaves the tree."""
    number = np.full(tree.size + 1, OFF_TREE)  # OFF_TREE is -1, so it finds the last entry
    number[order] = np.arange(len(order))
    first_edge = tree.nodes["first_edge"]
    arity = np.diff(first_edge)[order]
    nodes = tree.nodes[np.append(order, tree.size)]
    nodes["first_edge"] = np.append(0, np.cumsum(arity))
    edges = tree.edges[children_of(first_edge[order], arity)[1]]
    edges["next"] = number[edges["next"]]
    roots = tree.roots.copy()
    roots["node"] = number[roots["node"]]
    return BettingTree(nodes, edges, roots)
