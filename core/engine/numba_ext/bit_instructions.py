"""Operations on bit masks, emitted as LLVM instructions where they are called.

Kernels call these few so often that compiling each as a function would be most of the wait on a
first run. Each `emit_` function takes an llvmlite IR builder and its operands as 64-bit words.
"""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable


def compile_as_instructions(
    function: Callable[..., Any], emit: Callable[..., Any], returns_bool: bool = False
) -> None:
    """Make kernels use `emit` wherever they call a function of one or two whole numbers."""
    result = types.boolean if returns_bool else types.int64
    operands = function.__code__.co_argcount

    def result_type(mask: Any, bit: Any = None) -> Any:
        return result

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words = [
            context.cast(builder, argument, given_type, types.int64)
            for argument, given_type in zip(arguments, signature.args)
        ]
        return emit(builder, *words)

    type_callable(function)(lambda typing_context: result_type)
    lower_builtin(function, *[types.Integer] * operands)(lower)


def emit_has_bit(builder: Any, mask: Any, bit: Any) -> Any:
    """Emit `mask >> bit & 1 != 0`."""
    return _is_nonzero(builder, builder.and_(builder.lshr(mask, bit), mask.type(1)))


def emit_several_bits(builder: Any, mask: Any) -> Any:
    """Emit `mask & (mask - 1) != 0`."""
    return _is_nonzero(builder, builder.and_(mask, builder.sub(mask, mask.type(1))))


def emit_bit_count(builder: Any, mask: Any) -> Any:
    """Emit the number of set bits."""
    return builder.ctpop(mask)


def emit_bit_length(builder: Any, word: Any) -> Any:
    """Emit the number of bits up to the highest that is set."""
    return builder.sub(word.type(64), builder.ctlz(word, cgutils.false_bit))


def emit_lowest_bit(builder: Any, mask: Any) -> Any:
    """Emit the index of the lowest set bit, or -1 if there is none."""
    trailing_zeros = builder.cttz(mask, cgutils.true_bit)
    return builder.select(_is_nonzero(builder, mask), trailing_zeros, mask.type(-1))


def _is_nonzero(builder: Any, word: Any) -> Any:
    return builder.icmp_unsigned("!=", word, word.type(0))
