"""A tabular policy as named arrays, which saved files and the cache both hold."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ....engine.arrays import Array
from ....engine.policy import PolicyTable
from ...rules.hand import NOBODY
from ...rules.moves import ALL_IN, ANY_AMOUNT, amount_of, move_of
from ...rules.scoring import ranking_of
from ...rules.settings import MAX_PLAYERS, Rules
from ...rules.situations import situations_shape
from ...strategy.tabular import TabularPolicy
from ...strategy.tree import EDGE, NODE, OFF_TREE, ROOT, BettingTree
from .archive import require

# Each array's stored name, type and number of dimensions.
_ARRAYS: dict[str, tuple[Any, int]] = {
    "entries": (np.uint32, 1),
    "moves": (np.int32, 2),
    "odds": (float, 2),
    "group": (np.int64, 1),
    "blind": (float, 1),
    "join": (float, 2),
    "nodes": (NODE, 1),
    "edges": (EDGE, 1),
    "roots": (ROOT, 1),
}


def arrays_of(policy: TabularPolicy) -> dict[str, Array]:
    """Return a policy's arrays, by their stored names."""
    arrays = {
        "entries": policy.policy.entries,
        "moves": policy.policy.moves,
        "odds": policy.policy.probabilities,
        "group": policy.bucket,
        "blind": policy.blind,
        "join": policy.join,
        **policy.tree._asdict(),
    }
    return {name: arrays[name].astype(dtype, copy=False) for name, (dtype, _) in _ARRAYS.items()}


def policy_of(stored: Mapping[str, Array], rules: Rules) -> TabularPolicy:
    """Return the policy that some arrays hold, or raise ValueError.

    Kernels trust their arrays, so everything that serves as an index is checked.
    """
    arrays = {name: stored[name] for name in _ARRAYS}
    for name, (dtype, dimensions) in _ARRAYS.items():
        require(arrays[name].dtype == dtype and arrays[name].ndim == dimensions)
    table = PolicyTable(arrays["entries"], arrays["moves"], arrays["odds"])
    tree = BettingTree(arrays["nodes"], arrays["edges"], arrays["roots"])
    policy = TabularPolicy(table, arrays["group"], arrays["blind"], arrays["join"], tree)
    _check_table(table)
    _check_tree(tree)

    hands = len(ranking_of(rules).holding)
    require(len(policy.bucket) == hands and policy.buckets <= hands)
    require(np.bincount(policy.bucket).all())
    require(2 <= policy.players <= rules.max_players)
    require(policy.join.shape == (policy.players, policy.players))
    require(_are_probabilities(policy.blind) and _are_probabilities(policy.join))
    situations = math.prod(situations_shape(rules.rounds, policy.players))
    rows_off_tree = len(table.entries) / policy.buckets - tree.size
    require(rows_off_tree in (1, situations))
    return policy


def _check_table(table: PolicyTable) -> None:
    moves = table.moves
    require(moves.shape == table.probabilities.shape and table.entries.max() < len(moves))
    require(moves.min() >= 0 and amount_of(moves).max() < ANY_AMOUNT)
    require(move_of(moves).max() <= ALL_IN)
    require(table.probabilities.min() >= 0 and np.allclose(table.probabilities.sum(axis=1), 1))


def _check_tree(tree: BettingTree) -> None:
    first_edge = tree.nodes["first_edge"]
    require(first_edge[0] == 0 and first_edge[-1] == len(tree.edges))
    require((np.diff(first_edge) >= 0).all() and not tree.roots["moves_before"].any())
    require(_are_probabilities(tree.nodes["blind"]))
    movers = tree.nodes["mover"]
    require(((movers >= NOBODY) & (movers < MAX_PLAYERS)).all())  # old_trees.py names a NOBODY
    links = np.append(tree.edges["next"], np.unique(tree.roots["node"]))
    links = links[links != OFF_TREE]
    require(((links >= 0) & (links < tree.size)).all())
    require(np.bincount(links).max(initial=0) <= 1)  # with one way to each node, there is no cycle


def _are_probabilities(values: Array) -> bool:
    return bool(((values >= 0) & (values <= 1)).all())
