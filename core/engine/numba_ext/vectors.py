"""A value type for kernels: WIDTH numbers that arithmetic treats one by one, held in vector registers.

A comparison gives ones and zeros. Sums run in a fixed order, so results are the same on every processor.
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

_FLOATS = ir.VectorType(ir.FloatType(), VECTOR_WIDTH)


def vector_rows(*shape: int) -> Array:
    """Zeros with room for a vector at each index. One that straddled cache lines would be slow to load."""
    spare = np.zeros((math.prod(shape) + 1) * VECTOR_WIDTH, np.float32)
    return spare[-spare.ctypes.data // spare.itemsize % VECTOR_WIDTH :][
        : len(spare) - VECTOR_WIDTH
    ].reshape(*shape, VECTOR_WIDTH)


class _VectorType(types.Type):  # type: ignore[misc]
    pass


_VECTOR = _VectorType("vector")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))
box(_VectorType)(lambda kind, value, caller: caller.pyapi.make_none())  # it cannot leave a kernel


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(
        vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), len(order)), order)
    )


def _as_vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _VECTOR:
        return value
    number = context.cast(builder, value, kind, types.float32)
    return _shuffled(
        builder,
        builder.insert_element(_FLOATS(None), number, ir.IntType(32)(0)),
        [0] * VECTOR_WIDTH,
    )


def _define(function: Callable[..., Any], emit: Callable[[Any, Any, Any], Any]) -> None:
    """`function` of a vector and another, or a number."""
    type_callable(function)(
        lambda context: lambda left, right: _VECTOR if left == _VECTOR else None
    )

    def lower(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return emit(builder, given[0], _as_vector(context, builder, given[1], signature.args[1]))

    for right in (_VectorType, types.Number):
        lower_builtin(function, _VectorType, right)(lower)


def _compared(relation: str) -> Callable[[Any, Any, Any], Any]:
    ones = _FLOATS([1.0] * VECTOR_WIDTH)
    return lambda builder, a, b: builder.select(
        builder.fcmp_ordered(relation, a, b), ones, _FLOATS(None)
    )


_OPERATORS: dict[Any, Any] = {
    operator.add: ir.IRBuilder.fadd,
    operator.iadd: ir.IRBuilder.fadd,
    operator.sub: ir.IRBuilder.fsub,
    operator.mul: ir.IRBuilder.fmul,
    operator.imul: ir.IRBuilder.fmul,
    operator.truediv: ir.IRBuilder.fdiv,
    operator.gt: _compared(">"),
    operator.eq: _compared("=="),
    max: lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b),
}
for _function, _emit in _OPERATORS.items():
    _define(_function, _emit)


def _address(context: Any, builder: Any, row: Any, kind: Any) -> Any:
    assert kind.dtype == types.float32 and kind.layout == "C"
    return builder.bitcast(
        context.make_array(kind)(context, builder, row).data, _FLOATS.as_pointer()
    )


def _operation(function: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(function)  # type: ignore[no-any-return]


@_operation
def broadcast(_: Any, number: Any) -> Any:
    """The same number throughout."""
    return _VECTOR(number), lambda context, builder, _, given: _as_vector(
        context, builder, given[0], number
    )


@_operation
def load(_: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        return builder.load(_address(context, builder, given[0], row), align=4)

    return _VECTOR(row), emit


@_operation
def store(_: Any, row: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, given: Any) -> None:
        builder.store(given[1], _address(context, builder, given[0], row), align=4)

    return types.void(row, _VECTOR), emit


@_operation
def vector_sum(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        (sums,) = given
        while half := sums.type.count // 2:
            sums = builder.fadd(
                *(_shuffled(builder, sums, [*range(start, start + half)]) for start in (0, half))
            )
        return builder.extract_element(sums, ir.IntType(32)(0))

    return types.float32(_VECTOR), emit


@_operation
def positive_mask(_: Any, vector: Any) -> Any:
    """A mask of the places that are above zero."""

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        return builder.bitcast(
            builder.fcmp_ordered(">", given[0], _FLOATS(None)), ir.IntType(VECTOR_WIDTH)
        )

    return types.int64(_VECTOR), emit
