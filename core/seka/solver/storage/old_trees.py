"""Converting the trees of earlier releases whose nodes do not name their movers.

Releases 1.0 and 1.1 stored only such trees, and 1.2 stored them for heads-up play. They have no
private shows, and no seat that is all in while two others bet. So the seats that are still in
simply take turns. Play left such a tree at any move that it lacked.
"""

import numpy as np

from ....engine.arrays import Array
from ...rules.hand import NOBODY
from ...rules.moves import ALL_IN, BET, BLIND, CALL, FOLD, LOOK, OPEN, RAISE, SHOW, move_of
from ...rules.settings import MAX_PLAYERS
from ...strategy.tree import OFF_TREE, BettingTree
from ..tree_policy import edge_order, exit_edges
from ..working_tree import WorkingTree, children_of

# Where a tree lacks one of these, action translation takes another.
_TRANSLATED_MOVES = np.array([BLIND, BET, CALL, RAISE, OPEN, SHOW, ALL_IN])


def converted_tree(tree: BettingTree) -> BettingTree:
    """Return the tree with every mover named, and an edge out for each move that those lacked."""
    is_unnamed = tree.nodes["mover"][:-1] == NOBODY
    if not is_unnamed.any():
        return tree
    nodes = tree.nodes.copy()
    arity = np.diff(nodes["first_edge"])
    moves = move_of(tree.edges["limit"])
    roots = tree.roots[tree.roots["node"] != OFF_TREE]
    shape = WorkingTree(nodes["first_edge"][:-1], arity, moves, nodes["mover"][:-1])
    _name_movers(shape, tree.edges["next"], roots["node"], roots["players"])

    sources = np.repeat(np.arange(tree.size), arity)
    is_lacking = np.repeat(is_unnamed[:, None], len(_TRANSLATED_MOVES), axis=1)
    edges_found, moves_found = np.nonzero(moves[:, None] == _TRANSLATED_MOVES)
    is_lacking[sources[edges_found], moves_found] = False
    lacking_nodes, lacking_moves = np.nonzero(is_lacking)
    sources = np.append(sources, lacking_nodes)
    edges = np.append(tree.edges, exit_edges(_TRANSLATED_MOVES[lacking_moves]))
    order = edge_order(sources, edges)
    nodes["first_edge"] = np.searchsorted(sources[order], np.arange(len(nodes)))
    return BettingTree(nodes, edges[order], tree.roots)


def name_working_movers(tree: WorkingTree, players: int) -> None:
    """Fill in the movers that a solver's tree lacks."""
    if (tree.mover == NOBODY).any():
        shape = tree._replace(arity=np.where(tree.first > 0, tree.arity, 0))
        _name_movers(shape, np.arange(tree.size), np.zeros(1, int), np.array([players]))


def _name_movers(tree: WorkingTree, targets: Array, roots: Array, players: Array) -> None:
    """Replace each NOBODY in `tree.mover`, a depth at a time.

    `tree.first` and `tree.move` may number edges rather than nodes: `targets` is the node that
    each leads to. `players` is by root.
    """
    nodes, unique = np.unique(roots, return_index=True)
    live = (1 << players[unique]) - 1
    movers = np.zeros(len(nodes), int)
    while len(nodes):
        movers = np.where(tree.mover[nodes] == NOBODY, movers, tree.mover[nodes])
        tree.mover[nodes] = movers
        parents, edges = children_of(tree.first[nodes], tree.arity[nodes])
        is_inside = targets[edges] != OFF_TREE
        moves = tree.move[edges[is_inside]]
        movers = movers[parents[is_inside]]
        live = live[parents[is_inside]]
        live = np.where(moves == FOLD, live & ~(1 << movers), live)
        movers = np.where(moves == LOOK, movers, _next_seats(live, movers))
        nodes, unique = np.unique(targets[edges[is_inside]], return_index=True)
        live = live[unique]
        movers = movers[unique]
    tree.mover[tree.mover == NOBODY] = 0  # no root leads to these nodes


def _next_seats(live: Array, seats: Array) -> Array:
    """Return the first seat of each mask that comes after each seat, round the table."""
    following = (seats[:, None] + np.arange(1, MAX_PLAYERS + 1)) % MAX_PLAYERS
    is_live = live[:, None] >> following & 1
    return np.asarray(following[np.arange(len(seats)), is_live.argmax(axis=1)])
