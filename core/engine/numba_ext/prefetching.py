"""A hint that lets a kernel wait for several cache misses at once."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_FLAG = ir.IntType(32)
_FOR_READING, _INTO_EVERY_CACHE, _OF_DATA = _FLAG(0), _FLAG(3), _FLAG(1)


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_typing: Any, array: Any, offset: Any) -> Any:
    """Start to load the element so many places from the start of a contiguous array.

    It changes no result, and an offset outside the array does no harm.
    """

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        hint_type = ir.FunctionType(ir.VoidType(), [address.type, _FLAG, _FLAG, _FLAG])
        hint = cgutils.get_or_insert_function(builder.module, hint_type, "llvm.prefetch.p0")
        builder.call(hint, [address, _FOR_READING, _INTO_EVERY_CACHE, _OF_DATA])
        return context.get_dummy_value()

    return types.none(array, types.intp), emit
