"""A kernel's mutable object, whose fields the compiler can keep in registers.

A NumPy record lives in memory that any other array might overlap, so LLVM stores and loads it at every step and
keeps every branch. Here each field is a local variable of its own: a whole number, or a fixed row of them.
Seka's sessions and private shows run about 6% faster than with a record on the stack.
"""

from collections.abc import Mapping
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)

_ROW = types.CPointer(types.int64)


class _Registers(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, lengths: Mapping[str, int]) -> None:
        self.lengths = dict(lengths)
        super().__init__(f"Registers({name})")


def registers(name: str, lengths: Mapping[str, int]) -> Any:
    """A function that makes one in a kernel, all zeros. `lengths` gives each row's length, and 0 for a number."""
    kind = _Registers(name, lengths)

    def make(context: Any, builder: Any, *_: Any) -> Any:
        word = context.get_value_type(types.int64)
        fields = [
            cgutils.alloca_once(builder, word, length or None, zfill=True)
            for length in lengths.values()
        ]
        return cgutils.make_anonymous_struct(builder, fields)

    return intrinsic(lambda typing: (kind(), make))


@intrinsic  # type: ignore[untyped-decorator]
def write_out(typing: Any, kind: Any, row: Any) -> Any:
    """Copy all the fields, in order, into an array."""

    def copy(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        out, at = context.make_array(row)(context, builder, arguments[1]).data, 0
        for field, length in enumerate(kind.lengths.values()):
            words = context.get_constant(types.intp, length or 1)
            cgutils.memcpy(
                builder,
                cgutils.gep(builder, out, at),
                builder.extract_value(arguments[0], field),
                words,
            )
            at += length or 1

    return types.void(kind, row), copy


@register_model(_Registers)
class _Model(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Registers) -> None:
        super().__init__(manager, kind, [(name, _ROW) for name in kind.lengths])


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = _Registers

    def generic_resolve(self, kind: _Registers, name: str) -> Any:
        return _ROW if kind.lengths[name] else types.int64


@lower_getattr_generic(_Registers)  # type: ignore[untyped-decorator]
def _get(context: Any, builder: Any, kind: _Registers, value: Any, name: str) -> Any:
    field = builder.extract_value(value, list(kind.lengths).index(name))
    return field if kind.lengths[name] else builder.load(field)


@lower_setattr_generic(_Registers)  # type: ignore[untyped-decorator]
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (kind, given), (value, number) = signature.args, arguments
    field = builder.extract_value(value, list(kind.lengths).index(name))
    builder.store(context.cast(builder, number, given, types.int64), field)
