"""The decorators that compile our code, in place of `numba.njit`.

- `kernel` and `scalar_kernel`: Python calls the function. It is cached on the disk.
- `kernel_helper`: only kernels call the function, and they inline it.
- `shared_with_kernels`: the function stays plain Python, and kernels can inline it too.

Kernels release the GIL, and allocate nothing: callers hand them their memory. That lets numba drop
reference counting, which costs time both in hot loops and when compiling.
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

# What compiler.py, kernel_cache.py and `kernel_helper` rely on. These only save time, so if one is
# missing, kernels compile with plain numba on every run.
_PRIVATE_NAMES = [
    "numba.core.caching:NullCache.load_overload",
    "numba.core.codegen:JITCodeLibrary._finalize_final_module",
    "numba.core.codegen:JITCodeLibrary._optimize_final_module",
    "numba.core.codegen:JITCodeLibrary._optimize_functions",
    "numba.core.codegen:JITCodeLibrary.add_ir_module",
    "numba.core.codegen:JITCodeLibrary.enable_object_caching",
    "numba.core.codegen:JITCPUCodegen._function_pass_manager",
    "numba.core.codegen:JITCPUCodegen._module_pass_manager",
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

SHARED_FUNCTIONS: set[Callable[..., Any]] = set()  # the plain functions that kernels may call

_KERNEL_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_HELPER_OPTIONS = {**_KERNEL_OPTIONS, "no_cpython_wrapper": True, "forceinline": True}
_SCALAR_OPTIONS: dict[str, Any] = {}
try:
    _HAS_PRIVATE_NAMES = all(map(resolve_name, _PRIVATE_NAMES))
except (ImportError, AttributeError):
    _HAS_PRIVATE_NAMES = False
    logging.getLogger("cardodds").warning(
        "This cardodds does not know numba %s, so each run compiles and is slower. "
        "Upgrade cardodds.",
        numba.__version__,
    )
else:
    from .compiler import HelperCompiler, KernelCompiler, ScalarCompiler
    from .kernel_cache import KernelCache

    # `_nrt` is numba's runtime, which allocates arrays and counts references to them.
    _KERNEL_OPTIONS |= {"_nrt": False, "pipeline_class": KernelCompiler}
    _HELPER_OPTIONS |= {"_nrt": False, "pipeline_class": HelperCompiler}
    _SCALAR_OPTIONS |= {"pipeline_class": ScalarCompiler}


def kernel(function: F, **options: Any) -> F:
    """Compile a function that Python calls, once for each set of argument types."""
    dispatcher = numba.njit(**_KERNEL_OPTIONS | options)(function)
    if _HAS_PRIVATE_NAMES:
        dispatcher._cache = KernelCache(function)
    return dispatcher  # type: ignore[no-any-return]


def scalar_kernel(function: F) -> F:
    """Compile a kernel whose loops are all short.

    Vectors and unrolling would only slow such a kernel, and its compilation.
    """
    return kernel(function, **_SCALAR_OPTIONS)


def kernel_helper(function: F) -> F:
    """Compile a function that only kernels call. Python cannot call the result."""
    dispatcher = numba.njit(**_HELPER_OPTIONS)(function)
    if _HAS_PRIVATE_NAMES:
        _ignore_literals(dispatcher)
    return dispatcher  # type: ignore[no-any-return]


def _ignore_literals(dispatcher: Any) -> None:
    """Stop numba from compiling a helper again for each constant argument that it is given.

    LLVM sees the constant anyway, once the helper is inlined.
    """
    get_call_template = dispatcher.get_call_template

    def without_literals(argument_types: Any, keyword_types: Any) -> Any:
        return get_call_template(tuple(map(numba.types.unliteral, argument_types)), keyword_types)

    dispatcher.get_call_template = without_literals


def shared_with_kernels(function: F) -> F:
    """Let kernels call a plain function, which Python goes on calling uncompiled."""
    SHARED_FUNCTIONS.add(function)
    return register_jitable(**_HELPER_OPTIONS)(function)  # type: ignore[no-any-return]


def share_with_kernels(*modules: ModuleType) -> None:
    """Apply `shared_with_kernels` to every function that the modules define.

    The modules themselves then need not import numba.
    """
    for module in modules:
        for function in vars(module).values():
            if isinstance(function, FunctionType) and function.__module__ == module.__name__:
                shared_with_kernels(function)


def kernel_method(function: F) -> F:
    """Make `function(owner, ...)` call the method of the same name of `owner`, a NamedTuple.

    The method is chosen from the type of `owner` when the kernel compiles.
    """

    def choose_method(owner_type, *_):  # type: ignore[no-untyped-def]
        return getattr(owner_type.instance_class, function.__name__)

    overload(function, _HELPER_OPTIONS, strict=False)(choose_method)
    return function
