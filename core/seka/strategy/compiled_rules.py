"""The rules, for kernels: importing this lets them call the plain functions.

Those take a HAND record where hands are to be stored, or `new_hand()` where one is to be played quickly.
"""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from ...engine.numba_ext.jit import share_with_kernels, shared_with_kernels
from ...engine.numba_ext.registers import registers
from ..rules import betting, moves, phases, pots, seats, situations
from ..rules.hand import NOBODY, HandState
from ..rules.settings import MAX_PLAYERS
from . import choices, tree

_LENGTHS = {each.name: 0 if each.type is int else MAX_PLAYERS for each in fields(HandState)}
HAND_RECORD = np.dtype(
    [(name, np.int64, (length,) if length else ()) for name, length in _LENGTHS.items()]
)
new_hand = registers("Hand", _LENGTHS)

share_with_kernels(betting, phases, moves, pots, situations, choices, tree)
for _function in (seats.bit_if, seats.bits_above):
    shared_with_kernels(_function)


def _in_instructions(function: Callable[..., Any], result: Any, build: Callable[..., Any]) -> None:
    """These few are called so often that compiling them as functions would be most of the wait."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words = [
            context.cast(builder, *each, types.int64) for each in zip(arguments, signature.args)
        ]
        return build(builder, context.get_value_type(types.int64), *words)

    is_binary = function is seats.has_bit
    type_callable(function)(
        lambda _: (lambda seats, seat: result) if is_binary else (lambda seats: result)
    )
    lower_builtin(function, *[types.Integer] * (1 + is_binary))(lower)


_in_instructions(
    seats.has_bit,
    types.boolean,
    lambda b, word, x, bit: b.icmp_unsigned("!=", b.and_(b.lshr(x, bit), word(1)), word(0)),
)
_in_instructions(
    seats.several_bits,
    types.boolean,
    lambda b, word, x: b.icmp_unsigned("!=", b.and_(x, b.sub(x, word(1))), word(0)),
)
_in_instructions(seats.bit_count, types.int64, lambda b, word, x: b.ctpop(x))
_in_instructions(
    seats.lowest_bit,
    types.int64,
    lambda b, word, x: b.select(
        b.icmp_unsigned("!=", x, word(0)), b.cttz(x, cgutils.true_bit), word(NOBODY)
    ),
)
