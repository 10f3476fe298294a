"""Our changes to how numba drives LLVM.

numba optimises each function and turns it into machine code, and does both again in every function that inlines it.
A helper is only ever inlined, so we leave that work to the kernel, which halves the time to compile.
"""

from typing import Any

from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

# Left alone, LLVM keeps to 256 bits on Intel processors that have 512.
_FULL_WIDTH = '"prefer-vector-width"="512"'

# A vector loop first checks that its rows do not overlap. Hoisted out of a loop over rows, that check covers them
# all, fails, and leaves the lanes to scalar code. This switch alone holds for the whole process.
llvm.set_option("cardodds", "-hoist-runtime-checks=false")


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    attributes: tuple[str, ...] = (_FULL_WIDTH,)

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.name.startswith("_ZN7cpython"):  # it only unpacks the arguments, once a call
                function.attributes.update(["noinline", "optnone"])
            elif not function.is_declaration:
                function.attributes.update(self.attributes)  # `add` would refuse those that it does not know
        super().add_ir_module(module)


class _ScalarLibrary(_KernelLibrary):
    attributes = ("optsize", "noimplicitfloat", '"no-builtins"')  # no unrolling, vectors, or calls to copy a short row


class _HelperLibrary(_KernelLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class KernelCompiler(Compiler):  # type: ignore[misc]
    library = _KernelLibrary

    def define_pipelines(self) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        self.state.library.enable_object_caching()
        return super().define_pipelines()


class ScalarCompiler(KernelCompiler):
    library = _ScalarLibrary


class HelperCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        self.state.library = _HelperLibrary(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        # numba wants a built-in function as the helper's entry point, though it uses it only as a key.
        self.state.targetctx = self.state.targetctx.subtarget(get_executable=lambda *_: object().__sizeof__)
        return super().define_pipelines()
