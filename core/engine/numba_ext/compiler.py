"""Our changes to how numba drives LLVM, which jit.py installs as numba's `pipeline_class`.

numba optimises each function and turns it into machine code, and does both again in every function
that inlines it. A helper is only ever inlined, so we leave that work to the kernel, which halves
the time to compile. A "library" is numba's container for the LLVM code of one function.
"""

from copy import copy
from functools import cache
from typing import Any

from llvmlite import binding as llvm
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import models, register_model

# Left alone, LLVM keeps to 256-bit vectors on Intel processors that have 512 bits.
_FULL_WIDTH = '"prefer-vector-width"="512"'

# A wrapper only unpacks Python's arguments, once for each call, so it is not worth optimising.
_WRAPPER_PREFIX = "_ZN7cpython"

# A vector loop first checks that its rows do not overlap. If LLVM hoists that check out of a loop
# over rows, it covers them all, fails, and leaves the lanes to scalar code. This is our only
# setting that holds for other code in the process.
llvm.set_option("cardodds", "-hoist-runtime-checks=false")

_SKIPPED_PASSES = (
    # Kernels define no functions and have no array expressions, and LLVM does the inlining.
    "inline_closure_likes",
    "inline_inlinables",
    "inline_overloads",
    "nopython_rewrites",
    "with_lifting",
    # This one adds a `del` after each variable's last use, but kernels count no references.
    "ir_legalization",
)


class _WholeTupleModel(models.TupleModel):  # type: ignore[misc]
    """A named tuple that a call passes as one value.

    numba would take it apart into its numbers and put it together again, which for a tuple of
    arrays is hundreds of instructions at every call.
    """

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, _builder: Any, value: Any) -> Any:
        return value

    def from_argument(self, _builder: Any, value: Any) -> Any:
        return value


@register_model(types.NamedTuple)  # type: ignore[untyped-decorator]
def _model_of_named_tuple(manager: Any, tuple_type: Any) -> Any:
    """Return our model for our own tuples, and numba's for those of any other package."""
    is_ours = tuple_type.instance_class.__module__.startswith("cardodds.")
    model = _WholeTupleModel if is_ours else models.TupleModel
    return model(manager, tuple_type)


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    """A library that gives its functions our LLVM attributes, and does not optimise wrappers."""

    attributes: tuple[str, ...] = (_FULL_WIDTH,)

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.name.startswith(_WRAPPER_PREFIX):
                function.attributes.update(["noinline", "optnone"])
            elif not function.is_declaration:
                # `attributes.add` would refuse the attributes that llvmlite does not know.
                function.attributes.update(self.attributes)
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        """Optimise only real bodies. numba sets up a pipeline even for a mere declaration."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration and not function.name.startswith(_WRAPPER_PREFIX):
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        """Run LLVM's pipeline once. numba runs it twice, to remove its counting of references."""
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _ScalarLibrary(_KernelLibrary):
    """A library with no unrolling, no vectors, and no calls to `memcpy` for a short row."""

    attributes = ("optsize", "noimplicitfloat", '"no-builtins"')


class _HelperLibrary(_KernelLibrary):
    """A library that keeps its LLVM code for inlining, and never makes machine code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@cache
def _memoising_context(typing_context: Any) -> Any:
    """Return a copy of numba's typing context that types each call on plain numbers only once."""
    resolve = typing_context.resolve_function_type

    @cache
    def resolve_once(function: Any, *argument_types: Any) -> Any:
        return resolve(function, argument_types, {})

    def resolve_call(function: Any, argument_types: Any, keyword_types: Any) -> Any:
        are_numbers = all(isinstance(t, types.Number | types.Boolean) for t in argument_types)
        if are_numbers and not keyword_types:
            return resolve_once(function, *argument_types)
        return resolve(function, argument_types, keyword_types)

    memoising = copy(typing_context)
    memoising.resolve_function_type = resolve_call
    return memoising


class KernelCompiler(Compiler):  # type: ignore[misc]
    """The compiler of a function that Python calls."""

    library = _KernelLibrary

    def define_pipelines(self) -> Any:
        """Return numba's pipeline without the passes that we skip, writing to our library."""
        state = self.state
        state.library = self.library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        state.typingctx = _memoising_context(state.typingctx)
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (compiler_pass, description)
            for compiler_pass, description in pipeline.passes
            if compiler_pass.name() not in _SKIPPED_PASSES
        ]
        return [pipeline]


class ScalarCompiler(KernelCompiler):
    """The compiler of a kernel whose loops are too short to vectorise."""

    library = _ScalarLibrary


class HelperCompiler(KernelCompiler):
    """The compiler of a function that is only inlined into kernels."""

    library = _HelperLibrary

    def define_pipelines(self) -> Any:
        """Return the kernel pipeline, with a dummy in place of the helper's machine code."""
        # numba wants a built-in function as the entry point, though it uses it only as a key.
        self.state.targetctx = self.state.targetctx.subtarget(
            get_executable=lambda *_: object().__sizeof__
        )
        return super().define_pipelines()
