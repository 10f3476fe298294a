"""An atomic exchange, by which threads divide work among themselves inside a kernel."""

from typing import Any

from numba import types
from numba.extending import intrinsic


@intrinsic  # type: ignore[untyped-decorator]
def claim_flag(_typing: Any, flags: Any, index: Any) -> Any:
    """Set `flags[index]` to 1 atomically, and return whether this thread was the first to do so."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        array = context.make_array(flags)(context, builder, arguments[0])
        flag = builder.gep(array.data, [arguments[1]])
        one = context.get_constant(flags.dtype, 1)
        previous = builder.atomic_rmw("xchg", flag, one, "monotonic")
        return builder.icmp_unsigned("!=", previous, one)

    return types.boolean(flags, types.intp), emit
