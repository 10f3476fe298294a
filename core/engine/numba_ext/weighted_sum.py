"""A small vector-matrix product in vector registers. As loops, it is three times as slow."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_INDEX = ir.IntType(32)


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def weighted_row_sum(
    _typing: Any, weights: Any, rows: Any, out: Any, width: Any, height: Any
) -> Any:
    """Set `out[i]` to the sum of `weights[k] * rows[k * width + i]` over each k below `height`.

    The arrays are contiguous float32, and `width` and `height` are constants. The order of addition
    is fixed, so every processor gets the same bits.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def data_pointer(position: int) -> Any:
            array_type = context.make_array(signature.args[position])
            return array_type(context, builder, arguments[position]).data

        row_type = ir.VectorType(ir.FloatType(), width.literal_value)
        weight_pointer = data_pointer(0)
        row_pointer = builder.bitcast(data_pointer(1), row_type.as_pointer())
        out_pointer = builder.bitcast(data_pointer(2), row_type.as_pointer())
        repeat_first = ir.VectorType(_INDEX, row_type.count)(None)  # a shuffle mask of zeros

        total = row_type(None)
        for k in range(height.literal_value):
            weight = builder.load(builder.gep(weight_pointer, [_INDEX(k)]))
            in_first_element = builder.insert_element(row_type(None), weight, _INDEX(0))
            repeated = builder.shuffle_vector(in_first_element, in_first_element, repeat_first)
            row = builder.load(builder.gep(row_pointer, [_INDEX(k)]), align=4)
            total = builder.fadd(total, builder.fmul(repeated, row))
        builder.store(total, out_pointer, align=4)

    return types.void(weights, rows, out, width, height), emit
