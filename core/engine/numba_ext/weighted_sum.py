"""A weighted sum of short rows, in vector registers. Written as loops, it is three times as slow."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def weighted_row_sum(_: Any, weights: Any, rows: Any, out: Any, width: Any, levels: Any) -> Any:
    """`out[i]` is the sum of `weights[level] * rows[level * width + i]`, all in 32-bit floats.

    The order of adding is fixed, so every processor gets the same bits.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        row = ir.VectorType(ir.FloatType(), width.literal_value)
        weight_at, row_at, out_at = (
            context.make_array(kind)(context, builder, array).data
            for kind, array in zip(signature.args[:3], arguments)
        )
        row_at, out_at = (
            builder.bitcast(pointer, row.as_pointer()) for pointer in (row_at, out_at)
        )
        zeros, total = ir.VectorType(ir.IntType(32), row.count)(None), row(None)
        for level in map(ir.IntType(32), range(levels.literal_value)):
            weight = builder.insert_element(
                row(None), builder.load(builder.gep(weight_at, [level])), level.type(0)
            )
            weighted = builder.fmul(
                builder.shuffle_vector(weight, weight, zeros),
                builder.load(builder.gep(row_at, [level]), align=4),
            )
            total = builder.fadd(total, weighted)
        builder.store(total, out_at, align=4)

    return types.void(weights, rows, out, width, levels), generate
