"""Visiting only some of the lanes, through masks of bits."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

MASK_LANES = 64


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def lanes_with(typing: Any, words: Any, first: Any, flag: Any) -> Any:
    """A bit for each of the MASK_LANES 32-bit words from `first` on: whether it has `flag` set."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(32), MASK_LANES)
        start = builder.gep(context.make_array(words)(context, builder, arguments[0]).data, [arguments[1]])
        loaded = builder.load(builder.bitcast(start, vector.as_pointer()), align=4)
        flags = builder.and_(loaded, vector([flag.literal_value] * MASK_LANES))
        return builder.bitcast(builder.icmp_unsigned("!=", flags, vector(None)), ir.IntType(MASK_LANES))

    return (types.uint64(words, first, flag), build) if isinstance(flag, types.IntegerLiteral) else None


@intrinsic  # type: ignore[untyped-decorator]
def lowest_bit(typing: Any, mask: Any) -> Any:
    """The place of the lowest bit that is set in a mask that has one."""
    return types.uint64(types.uint64), lambda context, builder, signature, arguments: builder.cttz(
        arguments[0], cgutils.true_bit
    )
