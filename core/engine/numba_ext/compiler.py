"""Our changes to how numba drives LLVM.

numba optimises each function and turns it into machine code, and does both again in every function that inlines it.
A helper is only ever inlined, so we leave that work to the kernel, which halves the time to compile.
"""

from copy import copy
from functools import cache
from typing import Any

from llvmlite import binding as llvm
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

# Left alone, LLVM keeps to 256 bits on Intel processors that have 512.
_FULL_WIDTH = '"prefer-vector-width"="512"'
_WRAPPER = "_ZN7cpython"  # such a function only unpacks the arguments, once a call

# A vector loop first checks that its rows do not overlap. Hoisted out of a loop over rows, that check covers them
# all, fails, and leaves the lanes to scalar code. This switch alone holds for the whole process.
llvm.set_option("cardodds", "-hoist-runtime-checks=false")

# Kernels define no functions and have no array expressions, and LLVM does the inlining.
_NEEDLESS_PASSES = (
    "inline_closure_likes",
    "inline_inlinables",
    "inline_overloads",
    "nopython_rewrites",
)


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    attributes: tuple[str, ...] = (_FULL_WIDTH,)

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.name.startswith(_WRAPPER):
                function.attributes.update(["noinline", "optnone"])
            elif not function.is_declaration:
                function.attributes.update(
                    self.attributes
                )  # `add` would refuse those that it does not know
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        """numba sets up a whole pipeline for each function, even one that is only declared."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration and not function.name.startswith(_WRAPPER):
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)


class _ScalarLibrary(_KernelLibrary):
    attributes = (
        "optsize",
        "noimplicitfloat",
        '"no-builtins"',
    )  # no unrolling, vectors, or calls to copy a short row


class _HelperLibrary(_KernelLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@cache
def _remembering(typing: Any) -> Any:
    """A copy of numba's typing context that works out the type of each call on plain numbers only once."""
    resolve, twin = typing.resolve_function_type, copy(typing)
    resolve_once = cache(lambda function, *given: resolve(function, given, {}))

    def resolve_call(function: Any, given: Any, named: Any) -> Any:
        is_plain = not named and all(
            isinstance(each, types.Number | types.Boolean) for each in given
        )
        return resolve_once(function, *given) if is_plain else resolve(function, given, named)

    twin.resolve_function_type = resolve_call
    return twin


class KernelCompiler(Compiler):  # type: ignore[misc]
    library = _KernelLibrary

    def define_pipelines(self) -> Any:
        self.state.library = self.library(
            self.state.targetctx.codegen(), self.state.func_id.func_qualname
        )
        self.state.library.enable_object_caching()
        self.state.typingctx = _remembering(self.state.typingctx)
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            each for each in pipeline.passes if each[0].name() not in _NEEDLESS_PASSES
        ]
        return [pipeline]


class ScalarCompiler(KernelCompiler):
    library = _ScalarLibrary


class HelperCompiler(KernelCompiler):
    library = _HelperLibrary

    def define_pipelines(self) -> Any:
        # numba wants a built-in function as the helper's entry point, though it uses it only as a key.
        self.state.targetctx = self.state.targetctx.subtarget(
            get_executable=lambda *_: object().__sizeof__
        )
        return super().define_pipelines()
