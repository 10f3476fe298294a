"""Running kernels on an NVIDIA GPU. No other file knows CUDA, and only `--device cuda` imports this one.

The processor's own helpers are compiled again with one lane to a block, since each thread plays a hand of its own.
"""

import dis
import math
import pickle
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba_cuda  # without it, `numba.cuda` is an older one of numba's own
import numpy as np
from numba import cuda
from numba.cuda.cudadrv.error import CudaDriverError, CudaSupportError
from numba.cuda.dispatcher import _Kernel
from numba.cuda.serialize import dumps
from numba.extending import is_jitted

from ..cache import kernel_folder
from ..errors import InputError
from . import dealing
from .arrays import Array
from .dealing import draw_address, random_bits, uniform_below
from .lanes import LANES, Block
from .numba_ext.jit import SHARED, i32, i64, kernel_helper, u64
from .numba_ext.kernel_cache import KernelCache, digest
from .random_stream import DEAL_PURPOSE
from .tally import Tally, sum_tallies

THREADS, _THREADS_IN_A_BLOCK = 2**18, 128
MAX_IN_A_LAUNCH = 2**30  # each adds at most 2^32 to a digit of a sum, so none overflows
_DIGITS = 3  # of a sum, in base 2^32
_CELLS, _MAX_COPIES = (
    2**16,
    1024,
)  # threads add to different copies of a small tally, so as not to wait in line

# A thread's own array, of a constant shape. It is not cleared. Unless aligned to 8, a record could start at any byte.
local_array = cuda.jit(
    lambda shape, kind: cuda.local.array(shape, kind, 8), device=True, inline="always"
)


def check_gpu() -> None:
    try:
        cuda.current_context()
    except (CudaSupportError, CudaDriverError) as error:
        reason = " ".join(str(cuda.cuda_error() or error).split())
        raise InputError(f"--device cuda needs an NVIDIA GPU and its driver: {reason}") from None


@kernel_helper
def atomic_add(sums: Array, at: Any, value: int) -> None:
    """Add to the sum at the index `at`, a tuple."""
    _add_from(0, sums, at, value)


@kernel_helper
def add_moments(sums: Array, at: Any, value: int, column: int = 0) -> None:
    """Add a value below 2^44 in size to one column of a row, and its square to the next."""
    low, high = _halves(value)
    atomic_add(sums, (*at, column), value)
    _add_from(0, sums, (*at, column + 1), low * low)
    _add_from(1, sums, (*at, column + 1), 2 * low * high + (high * high << 32))


@kernel_helper
def _add_from(digit: int, sums: Array, at: Any, value: int) -> None:
    (low, high), copy = _halves(value), cuda.grid(1) & sums.shape[-1] - 1
    if low and sums.size:
        cuda.atomic.add(sums, (digit, *at, copy), low)
    if high and sums.size:
        cuda.atomic.add(sums, (digit + 1, *at, copy), high)


@kernel_helper
def _halves(value: int) -> tuple[int, int]:
    """Both are signed, so that a small loss has no high half."""
    low = i64(i32(value))
    return low, i64(value) - low >> 32


@kernel_helper
def _draw_codes(block: Block, replay: int, deck: int, first: int, count: int, cards: Array) -> None:
    """`dealing.draw_codes`, whose words are wider than one lane."""
    for k in range(first, count, 2):
        bits = random_bits(block.key[0], draw_address(replay, DEAL_PURPOSE, k))
        cards[k, 0], cards[k + 1, 0] = (
            uniform_below(bits, deck - k),
            uniform_below(bits >> u64(32), deck - k - 1),
        )


def _one_lane(record: np.dtype[Any]) -> np.dtype[Any]:
    """It is aligned too, or the GPU would read it a byte at a time."""
    if record.names is None:
        return record
    shapes = {
        name: tuple(1 if size == LANES else size for size in record[name].shape)
        for name in record.names
    }
    return np.dtype(
        [(name, record[name].base, shape) for name, shape in shapes.items()], align=True
    )


def _ported(value: Any) -> Any:
    """What a global of the processor's kernels stands for on the GPU."""
    if value is dealing.draw_lehmer_codes:
        value = _draw_codes
    if is_jitted(value):
        return _compiled(value.py_func)
    if isinstance(value, FunctionType) and value in SHARED:
        return _compiled(value)
    if isinstance(value, ModuleType) and value.__name__.startswith("cardodds."):
        module = ModuleType(value.__name__)
        vars(module)["__getattr__"] = lambda name: _ported(getattr(value, name))
        return module
    return _one_lane(value) if isinstance(value, np.dtype) else value


@cache
def _compiled(function: FunctionType) -> Any:
    code, usual = function.__code__, function.__globals__
    used = {
        each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL"
    } & usual.keys()
    names = usual | {name: _ported(usual[name]) for name in used} | {"LANES": 1}
    cells = tuple(CellType(_ported(cell.cell_contents)) for cell in function.__closure__ or ())
    return cuda.jit(
        FunctionType(code, names, None, function.__defaults__, cells), device=True, forceinline=True
    )


class _Cache(KernelCache):
    def _path(self, signature: object, context: Any) -> Path | None:
        key = digest(
            context.codegen().magic_tuple(), numba_cuda.__version__, sys.version, str(signature)
        )
        kept = kernel_folder()
        return (
            kept
            and kept
            / "kernels-cuda"
            / f"{self._function.__module__}.{self._function.__name__}-{key}.bin"
        )

    def _stored(self, compiled: Any) -> Any:
        return dumps(compiled._reduce_states())

    def _restored(self, code: bytes, context: Any) -> object:
        return _Kernel._rebuild(**pickle.loads(code))


@cache
def _kernel(work: Callable[..., None]) -> Any:
    ported = _ported(work)

    def share_out(first: int, count: int, share: int, arguments: Any) -> None:
        before = cuda.grid(1) * share
        if before < count:
            ported(first + before, min(share, count - before), *arguments)

    kernel = cuda.jit(share_out, lto=False)  # there is nothing to link, and it would compile twice
    kernel._cache = _Cache(work)
    return kernel


def upload(value: Any) -> Any:
    """Copy an array to the GPU, or all the arrays of a NamedTuple."""
    if isinstance(value, np.ndarray):
        return cuda.to_device(np.ascontiguousarray(value, _one_lane(value.dtype)))
    return type(value)(*map(upload, value)) if isinstance(value, tuple) else value


def device_array(*shape: int) -> Any:
    """Whole numbers that stay on the GPU from one launch to the next."""
    return cuda.device_array(shape, np.int64)


def tally_on_gpu(
    work: Callable[..., None],
    tallies: Sequence[tuple[str, tuple[int, ...]]],
    launches: Sequence[tuple[Any, ...]],
    first: int,
    count: int,
    most: int = MAX_IN_A_LAUNCH,
) -> Tally:
    """Each thread calls `work(first, count, sums, *arguments)` for its part of the numbers, `most` at a time.

    `tallies` gives the name and shape of each of the `sums`; an empty one is not wanted. There is a launch for
    each tuple of arguments.
    """
    launch = _kernel(work)[THREADS // _THREADS_IN_A_BLOCK, _THREADS_IN_A_BLOCK]

    def part(start: int) -> Tally:
        size, sums = (
            min(most, first + count - start),
            tuple(upload(_zeros(shape)) for _, shape in tallies),
        )
        for arguments in launches:
            launch(start, size, -(-size // THREADS), (sums, *arguments))
        return {
            name: _added_up(each.copy_to_host())
            for (name, _), each in zip(tallies, sums)
            if each.size
        }

    return sum_tallies(map(part, range(first, first + count, most)))


def _zeros(shape: tuple[int, ...]) -> Array:
    copies = min(1 << (_CELLS // (2 * math.prod(shape) + 1)).bit_length(), _MAX_COPIES)
    return np.zeros((_DIGITS, *shape, copies), np.int64)


def _added_up(sums: Array) -> Array:
    low, middle, high = sums.sum(axis=-1).astype(object)
    return np.asarray(low + (middle << 32) + (high << 64))
