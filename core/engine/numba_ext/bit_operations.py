"""Compiling plain Python functions on bit sets straight to LLVM instructions.

Kernels call these few so often that compiling each as a function would be most of the wait. Each
`compile_as_*` takes a Python function that already does the operation, and tells numba what to
emit for a call to it. All arguments are treated as int64.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

_WORD = ir.IntType(64)


def compile_as_has_bit(function: Callable[[int, int], bool]) -> None:
    """Compile `function(bits, index)` as whether the bit at `index` is set."""

    def emit(builder: Any, bits: Any, index: Any) -> Any:
        return _is_nonzero(builder, builder.and_(builder.lshr(bits, index), _WORD(1)))

    type_callable(function)(lambda _typing: lambda bits, index: types.boolean)
    _lower(function, 2, emit)


def compile_as_several_bits(function: Callable[[int], bool]) -> None:
    """Compile `function(bits)` as whether more than one bit is set."""

    def emit(builder: Any, bits: Any) -> Any:
        return _is_nonzero(builder, builder.and_(bits, builder.sub(bits, _WORD(1))))

    type_callable(function)(lambda _typing: lambda bits: types.boolean)
    _lower(function, 1, emit)


def compile_as_bit_count(function: Callable[[int], int]) -> None:
    """Compile `function(bits)` as the number of bits that are set."""
    type_callable(function)(lambda _typing: lambda bits: types.int64)
    _lower(function, 1, lambda builder, bits: builder.ctpop(bits))


def compile_as_lowest_bit(function: Callable[[int], int], if_empty: int) -> None:
    """Compile `function(bits)` as the index of the lowest set bit, or `if_empty` if none is set."""

    def emit(builder: Any, bits: Any) -> Any:
        has_any = _is_nonzero(builder, bits)
        return builder.select(has_any, builder.cttz(bits, cgutils.true_bit), _WORD(if_empty))

    type_callable(function)(lambda _typing: lambda bits: types.int64)
    _lower(function, 1, emit)


def _is_nonzero(builder: Any, word: Any) -> Any:
    return builder.icmp_unsigned("!=", word, _WORD(0))


def _lower(function: Callable[..., Any], arity: int, emit: Callable[..., Any]) -> None:
    """Have numba replace a call of `function` on integers with `emit(builder, *words)`."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words = [
            context.cast(builder, value, value_type, types.int64)
            for value, value_type in zip(arguments, signature.args)
        ]
        return emit(builder, *words)

    lower_builtin(function, *[types.Integer] * arity)(lower)
