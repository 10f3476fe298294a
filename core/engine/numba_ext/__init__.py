"""Our extensions of numba: the code that relies on its internals or on LLVM's."""
