"""How kernels are compiled and cached.

Kernels allocate nothing: callers hand them their memory. That lets numba drop reference counting, which
costs time both in hot loops and when compiling.
"""

import logging
from collections.abc import Callable
from pkgutil import resolve_name
from types import FunctionType, ModuleType
from typing import Any, TypeVar

import numba
import numpy as np
from numba.extending import overload, register_jitable

from ...errors import InputError

F = TypeVar("F", bound=Callable[..., Any])

# numba widens small integers to 64 bits. Casting each result back keeps 16 to 64 lanes in a vector.
u8: Any = np.uint8
u16: Any = np.uint16
u32: Any = np.uint32
u64: Any = np.uint64
i32: Any = np.int32
i64: Any = np.int64

# What compiler.py, kernel_cache.py and `helper` rely on. They only save time, so we can do without them.
_PRIVATE_NAMES = [
    "numba.core.caching:NullCache.load_overload",
    "numba.core.codegen:JITCodeLibrary._finalize_final_module",
    "numba.core.codegen:JITCodeLibrary._optimize_final_module",
    "numba.core.codegen:JITCodeLibrary._optimize_functions",
    "numba.core.codegen:JITCodeLibrary.add_ir_module",
    "numba.core.codegen:JITCodeLibrary.enable_object_caching",
    "numba.core.codegen:JITCPUCodegen._function_pass_manager",
    "numba.core.codegen:JITCPUCodegen.magic_tuple",
    "numba.core.compiler:CompileResult._rebuild",
    "numba.core.compiler:CompileResult._reduce",
    "numba.core.compiler:Compiler.define_pipelines",
    "numba.core.cpu:CPUContext.get_executable",
    "numba.core.cpu:CPUTargetOptions._nrt",
    "numba.core.dispatcher:Dispatcher.get_call_template",
    "numba.core.serialize:dumps",
    "numba.core.typing.context:BaseContext.resolve_function_type",
]

if numba.config.DISABLE_JIT:
    raise InputError("NUMBA_DISABLE_JIT is set, and this command needs compiled code; unset it")

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INLINED = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": True}
_SCALAR: dict[str, Any] = {}
SHARED: set[Callable[..., Any]] = set()  # the plain functions that kernels may call
try:
    _IS_TUNED = all(map(resolve_name, _PRIVATE_NAMES))
except (ImportError, AttributeError):
    _IS_TUNED = False
    logging.getLogger("cardodds").warning(
        "This cardodds does not know numba %s, so each run compiles and is slower. Upgrade cardodds.",
        numba.__version__,
    )
else:
    from .compiler import HelperCompiler, KernelCompiler, ScalarCompiler
    from .kernel_cache import KernelCache

    _OPTIONS |= {"_nrt": False, "pipeline_class": KernelCompiler}
    _INLINED |= {"_nrt": False, "pipeline_class": HelperCompiler}
    _SCALAR |= {"pipeline_class": ScalarCompiler}


def kernel_helper(function: F) -> F:
    """A function that only kernels call."""
    dispatcher = numba.njit(**_INLINED)(function)
    if (
        _IS_TUNED
    ):  # numba would compile it again for each constant that it is given, which LLVM sees anyway
        compile_for, unliteral = dispatcher.get_call_template, numba.types.unliteral
        dispatcher.get_call_template = lambda given, named: compile_for(
            tuple(map(unliteral, given)), named
        )
    return dispatcher  # type: ignore[no-any-return]


def share_with_kernels(*modules: ModuleType) -> None:
    """Let kernels call the plain functions of some modules, which Python goes on calling as they are."""
    for module in modules:
        for function in vars(module).values():
            if isinstance(function, FunctionType) and function.__module__ == module.__name__:
                shared_with_kernels(function)


def shared_with_kernels(function: F) -> F:
    """A function that both Python and kernels call."""
    SHARED.add(function)
    return register_jitable(**_INLINED)(function)  # type: ignore[no-any-return]


def kernel_method(function: F) -> F:
    """Kernels that call it get the method of that name from its first argument, a NamedTuple."""
    overload(function, _INLINED, strict=False)(
        lambda owner, *_: getattr(owner.instance_class, function.__name__)
    )
    return function


def kernel(function: F, **options: Any) -> F:
    """A function that Python calls, and that is compiled once for each set of types that it is given."""
    dispatcher = numba.njit(**_OPTIONS | options)(function)
    if _IS_TUNED:
        dispatcher._cache = KernelCache(function)
    return dispatcher  # type: ignore[no-any-return]


def scalar_kernel(function: F) -> F:
    """A kernel whose loops are all short. Vectors and unrolling would only slow it, and its compiling."""
    return kernel(function, **_SCALAR)
