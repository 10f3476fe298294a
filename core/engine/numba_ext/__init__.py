"""Our extensions of numba: all the code that relies on its internals or on LLVM's.

Several modules define intrinsics. An intrinsic is called once while a kernel is typed, with numba's
typing context and the types of its arguments. It returns a signature and a function `emit(context,
builder, signature, arguments)`, which writes the LLVM instructions that replace the call.
"""
