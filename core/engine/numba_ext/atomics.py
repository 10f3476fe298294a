"""An atomic exchange, by which threads share out work inside a kernel."""

from typing import Any

from numba import types
from numba.extending import intrinsic


@intrinsic  # type: ignore[untyped-decorator]
def claim_flag(_: Any, flags: Any, index: Any) -> Any:
    """Set a flag, and say whether no other thread had."""

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        flag = builder.gep(context.make_array(flags)(context, builder, given[0]).data, [given[1]])
        one = context.get_constant(flags.dtype, 1)
        return builder.icmp_unsigned("!=", builder.atomic_rmw("xchg", flag, one, "monotonic"), one)

    return types.boolean(flags, types.intp), emit
