"""Leaving the rare lines out of a solved strategy. Its rule plays them instead."""

from dataclasses import replace

import numpy as np

from ...engine.arrays import Array
from ..rules.hand import NOBODY
from ..rules.moves import BLIND, FOLD, SHOW, amount_of, is_sized, move_of
from .tabulated import Tabulated
from .tree import OFF, Tree

_LEAST_PROBING = 0.1
_OTHER_DEALS = 0.03  # a replay, a smaller table or a depth of stack is taken to come up this often
_AT_ONCE = 4096


def trimmed(play: Tabulated, hands: Array, least: float) -> Tabulated:
    """`hands` counts those of each group. A node is kept if it comes up with a chance of at least `least`."""
    tree, is_kept = play.tree, np.zeros(play.tree.size + 1, bool)
    is_kept[_likely_nodes(play, hands, least)] = True
    number = np.where(is_kept, np.cumsum(is_kept) - 1, OFF)  # its last entry serves for OFF
    arity = np.diff(tree.nodes["first_edge"])
    nodes, edges, roots = (
        tree.nodes[np.append(is_kept[:-1], True)],
        tree.edges[is_kept[:-1].repeat(arity)],
        tree.roots.copy(),
    )
    nodes["first_edge"] = np.append(0, np.cumsum(arity[is_kept[:-1]]))
    edges["next"], roots["node"] = number[edges["next"]], number[roots["node"]]
    rows = play.policy.entries.reshape(-1, play.groups)
    entries = np.concatenate([rows[: tree.size][is_kept[:-1]], rows[tree.size :]]).ravel()
    return replace(play, policy=replace(play.policy, entries=entries), tree=Tree(nodes, edges, roots))


def _likely_nodes(play: Tabulated, hands: Array, least: float) -> Array:
    """Opponents do what the strategy would not. So a node's `reach` is by the seat that probes, whose own moves count
    with the square root of their chance. A range is followed for each seat, with no regard to card removal.
    """
    tree, found = play.tree, [np.zeros(0, int)]
    roots = tree.roots[tree.roots["node"] != OFF]
    is_usual = tree.are_usual(play.players)[tree.roots["node"] != OFF]
    ranges = np.tile((hands / hands.sum()).astype(np.float32), (len(roots), play.players, 1))
    reach = np.where(is_usual, 1, _OTHER_DEALS)[:, None] * (np.arange(play.players) < roots["players"][:, None])
    waiting, starts = [(0, roots["node"], reach, ranges)], tree.nodes["first_edge"]
    while waiting:
        depth, nodes, reach, ranges = waiting.pop()
        found.append(nodes)
        first, arity = starts[nodes], starts[nodes + 1] - starts[nodes]
        at = np.repeat(np.arange(len(nodes)), arity)
        edges = first[at] + np.arange(len(at)) - (np.cumsum(arity) - arity)[at]
        movers = tree.nodes["mover"][nodes[at]]
        movers = np.where(movers == NOBODY, depth % play.players, movers)  # a strict tree does not say
        held = ranges[at, movers] * np.maximum(_chances(play, nodes[at], edges), 1e-4)
        chance, stays = held.sum(axis=1, keepdims=True), move_of(tree.edges["limit"][edges, None]) != FOLD
        probing = np.maximum(np.sqrt(chance), _LEAST_PROBING) * stays
        going = reach[at] * np.where(movers[:, None] == np.arange(play.players), probing, chance)
        kept = np.flatnonzero((going.max(axis=1) >= least) & (tree.edges["next"][edges] != OFF))
        for start in range(0, len(kept), _AT_ONCE):
            some = kept[start : start + _AT_ONCE]
            after = ranges[at[some]]
            after[np.arange(len(some)), movers[some]] = held[some] / chance[some]
            waiting.append((depth + 1, tree.edges["next"][edges[some]], going[some], after))
    return np.concatenate(found)


def _chances(play: Tabulated, nodes: Array, edges: Array) -> Array:
    """[edge, group]: the chance that the mover goes that way. A show is taken to go either way alike."""
    limit, before = play.tree.edges["limit"][edges], play.tree.edges["limit"][edges - 1]
    move, blind = move_of(limit), play.tree.nodes["blind"][nodes, None]
    has_smaller = (edges > play.tree.nodes["first_edge"][nodes]) & (move_of(before) == move) & is_sized(move)
    mixes = play.policy.entries.reshape(-1, play.groups)[nodes]
    choices, low = play.policy.moves[mixes], np.where(has_smaller, amount_of(before), -1)[:, None, None]
    fits = (move_of(choices) == move[:, None, None]) & (amount_of(choices) > low) & (choices <= limit[:, None, None])
    seen = (play.policy.odds[mixes] * fits).sum(axis=2) * np.where(move == SHOW, 0.5, 1)[:, None]
    return np.where(move[:, None] == BLIND, blind, (1 - blind) * seen)
