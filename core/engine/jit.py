"""How kernels are compiled and cached.

Kernels allocate nothing: callers hand them their memory. That lets numba drop reference counting, which
costs time both in hot loops and when compiling.
"""

from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any, TypeVar

import numba
import numpy as np
from numba.extending import overload, register_jitable

from .compiling import HelperCompiler, KernelCompiler, ScalarCompiler
from .kernel_cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])

# numba widens small integers to 64 bits. Casting each result back keeps 16 to 64 lanes in a vector.
u8: Any = np.uint8
u16: Any = np.uint16
u32: Any = np.uint32
u64: Any = np.uint64
i32: Any = np.int32
i64: Any = np.int64

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INLINED = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": True, "pipeline_class": HelperCompiler}


def helper(function: F) -> F:
    """A function that only kernels call."""
    dispatcher = numba.njit(**_INLINED)(function)
    compile_for = dispatcher.get_call_template
    # numba would compile it again for each constant that it is given. Once it is inlined, LLVM sees those anyway.
    dispatcher.get_call_template = lambda given, named: compile_for(tuple(map(numba.types.unliteral, given)), named)
    return dispatcher  # type: ignore[no-any-return]


def share(*modules: ModuleType) -> None:
    """Let kernels call the plain functions of some modules, which Python goes on calling as they are."""
    for module in modules:
        for function in vars(module).values():
            if isinstance(function, FunctionType) and function.__module__ == module.__name__:
                shared(function)


def shared(function: F) -> F:
    """A function that both Python and kernels call."""
    return register_jitable(**_INLINED)(function)  # type: ignore[no-any-return]


def method(function: F) -> F:
    """Kernels that call it get the method of that name from its first argument, a NamedTuple."""
    overload(function, _INLINED, strict=False)(lambda owner, *_: getattr(owner.instance_class, function.__name__))
    return function


def kernel(function: F, compiler: type = KernelCompiler) -> F:
    """A function that Python calls, and that is compiled once for each set of types that it is given."""
    dispatcher = numba.njit(pipeline_class=compiler, **_OPTIONS)(function)
    dispatcher._cache = KernelCache(function)
    return dispatcher  # type: ignore[no-any-return]


def scalar_kernel(function: F) -> F:
    """A kernel whose loops are all short. Vectors and unrolling would only slow it, and its compiling."""
    return kernel(function, ScalarCompiler)
