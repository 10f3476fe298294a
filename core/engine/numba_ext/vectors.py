"""A SIMD value type for kernels: `VECTOR_WIDTH` float32 numbers, held in vector registers.

`load` or `broadcast` makes a vector. The operators in `_OPERATORS` work element by element, with a
vector on the left and a vector or a number on the right. A comparison gives ones and zeros. Sums
run in a fixed order, so results are the same on every processor.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import box, intrinsic, lower_builtin, models, register_model, type_callable

from ..arrays import Array

VECTOR_WIDTH = 64

Vector = Any

_BinaryEmitter = Callable[[Any, Any, Any], Any]  # (builder, left, right) to an LLVM value

_INDEX = ir.IntType(32)
_LLVM_VECTOR = ir.VectorType(ir.FloatType(), VECTOR_WIDTH)
_ZEROS = _LLVM_VECTOR(None)
_ONES = _LLVM_VECTOR([1.0] * VECTOR_WIDTH)


def vector_rows(*shape: int) -> Array:
    """Return zeros of shape (*shape, VECTOR_WIDTH), with each row aligned to its own size.

    A vector that straddled cache lines would be slow to load.
    """
    size = math.prod(shape) * VECTOR_WIDTH
    unaligned = np.zeros(size + VECTOR_WIDTH, np.float32)
    padding = (-unaligned.ctypes.data // unaligned.itemsize) % VECTOR_WIDTH
    return unaligned[padding : padding + size].reshape(*shape, VECTOR_WIDTH)


class _VectorType(types.Type):  # type: ignore[misc]
    """numba's type for a vector."""


_VECTOR = _VectorType("vector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    """Tells numba to hold a vector as one LLVM value."""

    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _LLVM_VECTOR)


@box(_VectorType)  # type: ignore[untyped-decorator]
def _box_as_none(_numba_type: Any, _value: Any, boxing: Any) -> Any:
    """Give Python None, since a vector cannot leave a kernel."""
    return boxing.pyapi.make_none()


def _shuffle(builder: Any, vector: Any, indices: list[int]) -> Any:
    """Emit a vector of the elements of `vector` at `indices`."""
    mask = ir.Constant(ir.VectorType(_INDEX, len(indices)), indices)
    return builder.shuffle_vector(vector, vector, mask)


def _as_vector(context: Any, builder: Any, value: Any, numba_type: Any) -> Any:
    """Emit `value` as a vector, repeating it if it is a number."""
    if numba_type == _VECTOR:
        return value
    number = context.cast(builder, value, numba_type, types.float32)
    in_first_element = builder.insert_element(_ZEROS, number, _INDEX(0))
    return _shuffle(builder, in_first_element, [0] * VECTOR_WIDTH)


def _define_operator(function: Callable[..., Any], emit: _BinaryEmitter) -> None:
    """Teach numba `function(vector, vector)` and `function(vector, number)`."""

    def result_type(left, right):  # type: ignore[no-untyped-def]
        return _VECTOR if left == _VECTOR else None

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = arguments
        return emit(builder, left, _as_vector(context, builder, right, signature.args[1]))

    type_callable(function)(lambda _typing: result_type)
    for right_type in (_VectorType, types.Number):
        lower_builtin(function, _VectorType, right_type)(lower)


def _comparison(relation: str) -> _BinaryEmitter:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        return builder.select(builder.fcmp_ordered(relation, left, right), _ONES, _ZEROS)

    return emit


def _maximum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


_OPERATORS: dict[Any, _BinaryEmitter] = {
    operator.add: ir.IRBuilder.fadd,
    operator.iadd: ir.IRBuilder.fadd,
    operator.sub: ir.IRBuilder.fsub,
    operator.mul: ir.IRBuilder.fmul,
    operator.imul: ir.IRBuilder.fmul,
    operator.truediv: ir.IRBuilder.fdiv,
    operator.gt: _comparison(">"),
    operator.eq: _comparison("=="),
    max: _maximum,
}
for _function, _emit in _OPERATORS.items():
    _define_operator(_function, _emit)


def _vector_pointer(context: Any, builder: Any, row: Any, row_type: Any) -> Any:
    """Emit the address of a contiguous float32 array, as a pointer to a vector."""
    assert row_type.dtype == types.float32 and row_type.layout == "C"
    array = context.make_array(row_type)(context, builder, row)
    return builder.bitcast(array.data, _LLVM_VECTOR.as_pointer())


def _typed_intrinsic(function: Callable[..., Any]) -> Callable[..., Any]:
    """Apply numba's `intrinsic`, which has no annotations of its own."""
    return intrinsic(function)  # type: ignore[no-any-return]


@_typed_intrinsic
def broadcast(_typing: Any, number: Any) -> Any:
    """Return a vector with `number` in every element."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return _as_vector(context, builder, arguments[0], number)

    return _VECTOR(number), emit


@_typed_intrinsic
def load(_typing: Any, row: Any) -> Any:
    """Return the first `VECTOR_WIDTH` numbers of a contiguous float32 array, as a vector."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.load(_vector_pointer(context, builder, arguments[0], row), align=4)

    return _VECTOR(row), emit


@_typed_intrinsic
def store(_typing: Any, row: Any, vector: Any) -> Any:
    """Write a vector to the start of a contiguous float32 array."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        builder.store(arguments[1], _vector_pointer(context, builder, arguments[0], row), align=4)

    return types.void(row, _VECTOR), emit


@_typed_intrinsic
def vector_sum(_typing: Any, vector: Any) -> Any:
    """Return the sum of the elements, by adding one half to the other until one is left."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        (sums,) = arguments
        while sums.type.count > 1:
            half = sums.type.count // 2
            lower_half = _shuffle(builder, sums, list(range(half)))
            upper_half = _shuffle(builder, sums, list(range(half, 2 * half)))
            sums = builder.fadd(lower_half, upper_half)
        return builder.extract_element(sums, _INDEX(0))

    return types.float32(_VECTOR), emit


@_typed_intrinsic
def positive_mask(_typing: Any, vector: Any) -> Any:
    """Return an int64 whose bit i is set if element i is above zero."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        is_positive = builder.fcmp_ordered(">", arguments[0], _ZEROS)
        return builder.bitcast(is_positive, ir.IntType(VECTOR_WIDTH))

    return types.int64(_VECTOR), emit
