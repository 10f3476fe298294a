"""Running kernels on an NVIDIA GPU. Only `--device cuda` imports this module.

The GPU runs the processor's own helpers, compiled again with `LANES = 1`, since each GPU thread
plays a hand of its own. A game supplies a `work` function that plays a range of hands and adds
their outcomes to some sums, with `atomic_add` and `add_moments`.

The sums are exact, although they can exceed 64 bits. On the GPU, a tally of shape `shape` is an
int64 array of shape (digit, *shape, copy):

- A sum is three signed digits in base 2^32. No carries are made until the host adds them up.
- Threads add to different copies of a small tally, so that they do not contend for one address.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numba import cuda
from numba.cuda.cudadrv.error import CudaDriverError, CudaSupportError

from ..errors import InputError
from . import dealing
from .arrays import Array
from .dealing import draw_address, random_bits, uniform_below
from .lanes import LANES, Block
from .numba_ext.gpu_compiler import GpuPorter, gpu_kernel
from .numba_ext.jit import i32, i64, kernel_helper, u64
from .random_stream import DEAL_PURPOSE
from .tally import Tally, sum_tallies

THREADS = 2**18  # in every launch
MAX_IN_A_LAUNCH = 2**30  # hands; each adds at most 2^32 to a digit of a sum, so none overflows
_THREADS_PER_BLOCK = 128
_DIGITS = 3
_TARGET_CELLS = 2**16  # a small tally is copied until it has about this many cells
_MAX_COPIES = 1024

# `local_array(shape, dtype)` is a thread's own array, of a constant shape. It is not cleared.
# It is aligned to 8 bytes, because a record could otherwise start at any byte.
local_array = cuda.jit(
    lambda shape, dtype: cuda.local.array(shape, dtype, 8), device=True, inline="always"
)


def check_gpu() -> None:
    """Raise `InputError` unless a GPU and its driver can be used."""
    try:
        cuda.current_context()
    except (CudaSupportError, CudaDriverError) as error:
        reason = " ".join(str(cuda.cuda_error() or error).split())
        raise InputError(f"--device cuda needs an NVIDIA GPU and its driver: {reason}") from None


@kernel_helper
def atomic_add(sums: Array, index: Any, value: int) -> None:
    """Add `value` to the sum at `index`, a tuple. An empty tally is left alone."""
    _add_at_digit(0, sums, index, value)


@kernel_helper
def add_moments(sums: Array, index: Any, value: int, column: int = 0) -> None:
    """Add `value` to one column of the row at `index`, and its square to the next column.

    The magnitude of `value` must be below 2^44.
    """
    low, high = _split_digits(value)
    atomic_add(sums, (*index, column), value)
    _add_at_digit(0, sums, (*index, column + 1), low * low)
    _add_at_digit(1, sums, (*index, column + 1), 2 * low * high + (high * high << 32))


@kernel_helper
def _add_at_digit(digit: int, sums: Array, index: Any, value: int) -> None:
    """Add `value * 2**(32 * digit)` to this thread's copy of a sum."""
    low, high = _split_digits(value)
    copy = cuda.grid(1) & (sums.shape[-1] - 1)  # the number of copies is a power of two
    if low and sums.size:
        cuda.atomic.add(sums, (digit, *index, copy), low)
    if high and sums.size:
        cuda.atomic.add(sums, (digit + 1, *index, copy), high)


@kernel_helper
def _split_digits(value: int) -> tuple[int, int]:
    """Return the low and high digit. Both are signed, so that a small loss has no high digit."""
    low = i64(i32(value))
    return low, (i64(value) - low) >> 32


@kernel_helper
def _draw_lehmer_codes_in_one_lane(
    block: Block, replay: int, deck: int, first: int, count: int, cards: Array
) -> None:
    """Stand in for `dealing.draw_lehmer_codes`, which writes several lanes at a time."""
    for row in range(first, count, 2):
        bits = random_bits(block.key[0], draw_address(replay, DEAL_PURPOSE, row))
        cards[row, 0] = uniform_below(bits, deck - row)
        cards[row + 1, 0] = uniform_below(bits >> u64(32), deck - row - 1)


def _one_lane_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Return a record type with every axis of `LANES` cut to 1. Other types are unchanged.

    The record is aligned too, or the GPU would read it a byte at a time.
    """
    if dtype.names is None:
        return dtype
    fields = []
    for name in dtype.names:
        shape = tuple(1 if size == LANES else size for size in dtype[name].shape)
        fields.append((name, dtype[name].base, shape))
    return np.dtype(fields, align=True)


def _for_one_lane(value: Any) -> Any:
    """Return what a global of the processor's kernels becomes when a block has one lane."""
    if value is dealing.draw_lehmer_codes:
        return _draw_lehmer_codes_in_one_lane
    if isinstance(value, np.dtype):
        return _one_lane_dtype(value)
    return value


_PORTER = GpuPorter(_for_one_lane, {"LANES": 1})


@cache
def _kernel(work: Callable[..., None]) -> Any:
    """Return a CUDA kernel in which each thread calls `work` for its share of a range."""
    work_on_gpu = _PORTER.port(work)

    def work_on_share(first: int, count: int, share: int, arguments: Any) -> None:
        offset = cuda.grid(1) * share
        if offset < count:
            work_on_gpu(first + offset, min(share, count - offset), *arguments)

    return gpu_kernel(work_on_share, named_after=work)


def upload(value: Any) -> Any:
    """Copy an array to the GPU, or all the arrays of a NamedTuple. Return other values as is."""
    if isinstance(value, np.ndarray):
        return cuda.to_device(np.ascontiguousarray(value, _one_lane_dtype(value.dtype)))
    if isinstance(value, tuple):
        return type(value)(*map(upload, value))
    return value


def device_array(*shape: int) -> Any:
    """Return an uncleared int64 array that stays on the GPU from one launch to the next."""
    return cuda.device_array(shape, np.int64)


def tally_on_gpu(
    work: Callable[..., None],
    tallies: Sequence[tuple[str, tuple[int, ...]]],
    launches: Sequence[tuple[Any, ...]],
    first: int,
    count: int,
    most: int = MAX_IN_A_LAUNCH,
) -> Tally:
    """Return the tally of the `count` hands, matches or sessions numbered from `first`.

    Each thread calls `work(first, count, sums, *arguments)` for its share of the numbers. `tallies`
    gives the name and shape of each array in `sums`; one with no cells is not wanted.
    The numbers are taken `most` at a time, and each such batch is launched once for every tuple of
    arguments in `launches`.
    """
    launch = _kernel(work)[THREADS // _THREADS_PER_BLOCK, _THREADS_PER_BLOCK]

    def tally_batch(start: int) -> Tally:
        size = min(most, first + count - start)
        share = -(-size // THREADS)  # rounded up
        sums = tuple(upload(_zeroed_sums(shape)) for _, shape in tallies)
        for arguments in launches:
            launch(start, size, share, (sums, *arguments))
        return {
            name: _exact_sums(array.copy_to_host())
            for (name, _), array in zip(tallies, sums)
            if array.size
        }

    return sum_tallies(map(tally_batch, range(first, first + count, most)))


def _zeroed_sums(shape: tuple[int, ...]) -> Array:
    """Return an empty tally in the GPU's layout, with a power of two of copies."""
    copy_bits = (_TARGET_CELLS // (2 * math.prod(shape) + 1)).bit_length()
    copies = min(1 << copy_bits, _MAX_COPIES)
    return np.zeros((_DIGITS, *shape, copies), np.int64)


def _exact_sums(sums: Array) -> Array:
    """Add up the copies and digits of a tally, into an array of Python integers."""
    low, middle, high = sums.sum(axis=-1).astype(object)
    return np.asarray(low + (middle << 32) + (high << 64))
