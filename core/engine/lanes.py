"""Kernels play LANES hands at once, all at the same seat and turn.

Each variable is an array with one element, or lane, for each hand. Short branch-free loops over the lanes
compile to vector instructions.
"""

from typing import Any, TypeVar

import numpy as np

from .arrays import Array
from .numba_ext.jit import kernel_helper

LANES = 512

T = TypeVar("T")
Block = Any  # a NumPy record made by `block_type`; kernels see it as a C struct of arrays


def block_type(**variables: type | tuple[Any, ...]) -> np.dtype[np.void]:
    """A record of lane variables, each given as a type or as (type, rows...). All games get those below.

    One record lets the compiler see that the variables do not overlap.
    """
    wide = dict.fromkeys(("key", "key_by_place", "bits"), np.uint64)
    narrow = dict.fromkeys(("index", "cell", "coin"), np.uint32)
    declared = {
        name: v if isinstance(v, tuple) else (v,)
        for name, v in {**wide, **narrow, **variables}.items()
    }
    return np.dtype(
        [(name, kind, (*rows, LANES)) for name, (kind, *rows) in declared.items()], align=True
    )


@kernel_helper
def select(condition: Any, yes: T, no: T) -> T:
    """A blend. An inline conditional reads its arrays in a branch, which can leave the loop scalar."""
    return yes if condition else no


@kernel_helper
def gather(table: Array, index: Array, out: Array) -> None:
    """Always a loop of its own: inside a larger loop a lookup stops that loop from vectorising."""
    for i in range(LANES):
        out[i] = table[index[i]]


@kernel_helper
def copy_lanes(lanes: Array, out: Array) -> None:
    """Copy as many lanes as fit: the last block of a batch may be short."""
    for i in range(min(LANES, len(out))):
        out[i] = lanes[i]


@kernel_helper
def fill_lanes(lanes: Array, value: Any) -> None:
    for i in range(LANES):
        lanes[i] = value
