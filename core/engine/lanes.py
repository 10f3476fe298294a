"""Lanes: kernels play `LANES` hands at once, all at the same seat and turn.

Each variable is an array with one element, or lane, for each hand (a structure of arrays). Short
branch-free loops over the lanes compile to vector instructions. A block is the record that holds
all the variables of those hands.
"""

from typing import Any, TypeVar

import numpy as np

from .arrays import Array
from .numba_ext.jit import kernel_helper

LANES = 512

T = TypeVar("T")
Block = Any  # a NumPy record made by `block_type`; kernels see it as a C struct of arrays

# The variables that dealing.py and move_sampling.py use, which every block has.
_COMMON_VARIABLES = {
    "key": np.uint64,  # the hand's random key
    "key_by_slot": np.uint64,  # the keys, in the order that `draw_lehmer_codes` needs
    "bits": np.uint64,  # the latest draw
    "index": np.uint32,  # where the next table lookup reads
    "cell": np.uint32,  # the column of an alias table that a draw has picked
    "coin": np.uint32,  # the random number to compare with that column's threshold
}


def block_type(**variables: type | tuple[Any, ...]) -> np.dtype[np.void]:
    """Return the record type of a block with these variables, after the common ones.

    A variable is given as a type, or as (type, *rows) for an array of shape (*rows, LANES). Having
    them in one record lets the compiler see that the variables do not overlap.
    """
    fields = []
    for name, declared in {**_COMMON_VARIABLES, **variables}.items():
        dtype, *rows = declared if isinstance(declared, tuple) else (declared,)
        fields.append((name, dtype, (*rows, LANES)))
    return np.dtype(fields, align=True)


@kernel_helper
def select(condition: Any, if_true: T, if_false: T) -> T:
    """Return one of two values, both already computed, so that a loop compiles to a vector blend.

    An inline conditional expression reads its arrays in a branch, which can leave the loop scalar.
    """
    return if_true if condition else if_false


@kernel_helper
def gather(table: Array, index: Array, out: Array) -> None:
    """Write `table[index]` to `out`. Inside a larger loop, a lookup would stop vectorisation."""
    for i in range(LANES):
        out[i] = table[index[i]]


@kernel_helper
def copy_lanes(lanes: Array, out: Array) -> None:
    """Copy as many lanes as fit in `out`, since the last block of a batch may be short."""
    for i in range(min(LANES, len(out))):
        out[i] = lanes[i]


@kernel_helper
def fill_lanes(lanes: Array, value: Any) -> None:
    """Set every lane to `value`."""
    for i in range(LANES):
        lanes[i] = value
