"""Blueprints on the disk: those that come with the package, and those in the cache.

A file is a compressed archive of small integers. An array of 32-bit numbers is stored as *byte
planes*, all the low bytes first, because those compress far better apart.
"""

from collections.abc import Mapping

import numpy as np

from ....engine.arrays import Array
from ....files import FilePath, atomic_write
from ...strategy.tree import EDGE, NODE, OFF_TREE, ROOT, BettingTree
from ..blueprints import Blueprint
from ..rounding import PERCENT
from . import archive
from .archive import require

KIND = "cardodds blueprint"
FORMAT = 1


def write(path: FilePath, blueprint: Blueprint, about: Mapping[str, object]) -> None:
    """Write a blueprint. `about` says what it was solved for."""
    tree = blueprint.tree
    nodes = tree.nodes[:-1]
    arrays = {
        "roots": tree.roots,
        "arity": np.diff(tree.nodes["first_edge"]).astype(np.uint8),
        "mover": nodes["mover"].astype(np.uint8),
        "blind": np.rint(nodes["blind"] * PERCENT).astype(np.uint8),
        "limit": _to_planes(tree.edges["limit"]),
        "has_next": np.packbits(tree.edges["next"] != OFF_TREE),
        "bucket": blueprint.bucket.astype(np.uint8),
        "run_strategy": _to_planes(blueprint.run_strategy),
        "run_length": blueprint.run_length,
        "moves": _to_planes(blueprint.moves.ravel()),
        "percentages": blueprint.percentages,
    }
    header = {"kind": KIND, "format": FORMAT, **about, "sizes": blueprint.sizes}
    with atomic_write(path) as file:
        archive.write(file, header, arrays, compressed=True)


def read(path: FilePath, expected: Mapping[str, object], complaint: str) -> Blueprint:
    """Return the blueprint in a file that was written with `expected` as its `about`.

    A file that is missing, damaged or for another table raises InputError with the complaint.
    """
    with archive.open_archive(path, complaint) as (about, arrays):
        header = {"kind": KIND, "format": FORMAT, **expected}
        require(all(about[key] == value for key, value in header.items()))
        percentages = arrays["percentages"]
        return Blueprint(
            tree=_tree_in(arrays),
            sizes=list(map(tuple, about["sizes"])),
            bucket=arrays["bucket"].astype(np.int64),
            run_strategy=_from_planes(arrays["run_strategy"]),
            run_length=arrays["run_length"],
            moves=_from_planes(arrays["moves"]).astype(np.int32).reshape(percentages.shape),
            percentages=percentages,
        )


def _tree_in(arrays: Mapping[str, Array]) -> BettingTree:
    """Return the tree in a file's arrays, which say only whether each edge leads to a node."""
    arity = arrays["arity"]
    nodes = np.zeros(len(arity) + 1, NODE)
    nodes["first_edge"][1:] = np.cumsum(arity)
    nodes["mover"][:-1] = arrays["mover"]
    nodes["blind"][:-1] = arrays["blind"] / PERCENT

    edges = np.zeros(nodes["first_edge"][-1], EDGE)
    edges["limit"] = _from_planes(arrays["limit"])
    # Breadth first, the roots' nodes come first, and each edge that leads on takes the next node.
    has_next = np.unpackbits(arrays["has_next"], count=len(edges)).astype(bool)
    edges["next"] = OFF_TREE
    edges["next"][has_next] = np.arange(len(arity) - np.count_nonzero(has_next), len(arity))
    return BettingTree(nodes, edges, arrays["roots"].astype(ROOT))


def _to_planes(numbers: Array) -> Array:
    """Return 32-bit numbers as [byte, number], with the lowest byte first."""
    return np.ascontiguousarray(numbers.astype("<u4").view(np.uint8).reshape(-1, 4).T)


def _from_planes(planes: Array) -> Array:
    return np.stack(list(planes), axis=1).view("<u4").ravel().astype(np.uint32, copy=False)
