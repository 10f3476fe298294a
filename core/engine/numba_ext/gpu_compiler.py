"""Compiling the processor's kernel helpers again for CUDA, and caching the result on the disk.

numba treats the globals of a function as constants. So a helper is ported by making a new function
from the same code object, with globals in which every helper that it calls is ported in turn.
"""

import dis
import pickle
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba_cuda  # without this package, `numba.cuda` is an older version that numba bundles
from numba import cuda
from numba.cuda.dispatcher import _Kernel
from numba.cuda.serialize import dumps
from numba.extending import is_jitted

from ...cache import kernel_folder
from .jit import SHARED_FUNCTIONS
from .kernel_cache import KernelCache, digest


class GpuPorter:
    """Turns kernel helpers into CUDA device functions, each only once.

    `substitute` is applied to every global that a helper reads, and returns the value that the GPU
    uses in its place. `constants` replaces globals by name.
    """

    def __init__(self, substitute: Callable[[Any], Any], constants: Mapping[str, int]) -> None:
        self._substitute = substitute
        self._constants = dict(constants)
        self._device_functions: dict[FunctionType, Any] = {}

    def port(self, value: Any) -> Any:
        """Return the GPU's version of a helper, or of any other global that a helper reads."""
        value = self._substitute(value)
        if is_jitted(value):
            return self._device_function(value.py_func)
        if isinstance(value, FunctionType) and value in SHARED_FUNCTIONS:
            return self._device_function(value)
        if isinstance(value, ModuleType) and value.__name__.startswith("cardodds."):
            # The helper calls `module.function(...)`, so attributes are ported as they are read.
            proxy = ModuleType(value.__name__)
            vars(proxy)["__getattr__"] = lambda name: self.port(getattr(value, name))
            return proxy
        return value

    def _device_function(self, function: FunctionType) -> Any:
        if function not in self._device_functions:
            copy = self._with_ported_globals(function)
            self._device_functions[function] = cuda.jit(copy, device=True, forceinline=True)
        return self._device_functions[function]

    def _with_ported_globals(self, function: FunctionType) -> FunctionType:
        code = function.__code__
        original = function.__globals__
        loaded = {op.argval for op in dis.get_instructions(code) if op.opname == "LOAD_GLOBAL"}
        ported = {name: self.port(original[name]) for name in loaded & original.keys()}
        namespace = original | ported | self._constants
        captured = [self.port(cell.cell_contents) for cell in function.__closure__ or ()]
        closure = tuple(map(CellType, captured))
        return FunctionType(code, namespace, None, function.__defaults__, closure)


class _GpuKernelCache(KernelCache):
    """The kernel cache, with numba-cuda's way of serialising and a folder of its own."""

    def _path(self, signature: object, context: Any) -> Path | None:
        folder = kernel_folder()
        if folder is None:
            return None
        target = context.codegen().magic_tuple()
        key = digest(target, numba_cuda.__version__, sys.version, str(signature))
        return folder / "kernels-cuda" / self._file_name(key)

    def _serialise(self, compiled: Any) -> Any:
        return dumps(compiled._reduce_states())

    def _deserialise(self, code: bytes, context: Any) -> object:
        return _Kernel._rebuild(**pickle.loads(code))


def gpu_kernel(function: Callable[..., None], named_after: Callable[..., None]) -> Any:
    """Return `function` as a CUDA kernel that is cached under the name of `named_after`."""
    kernel = cuda.jit(function, lto=False)  # there is nothing to link, and LTO would compile twice
    kernel._cache = _GpuKernelCache(named_after)
    return kernel
