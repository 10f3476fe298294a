"""The rules, for kernels. Importing this module lets kernels call the plain functions of rules/.

A kernel passes those functions a HAND_RECORD wherever Python passes a `HandState`.
"""

from dataclasses import fields

import numpy as np

from ...engine.numba_ext import bit_instructions
from ...engine.numba_ext.bit_instructions import compile_as_instructions
from ...engine.numba_ext.jit import share_with_kernels, shared_with_kernels
from ..rules import betting, moves, phases, pots, seats, situations
from ..rules.hand import HandState
from ..rules.settings import MAX_PLAYERS
from . import choices, tree

# The fields of a `HandState`, in the same order. Each list has room for the largest table.
HAND_RECORD = np.dtype(
    [
        (field.name, np.int64, () if field.type is int else (MAX_PLAYERS,))
        for field in fields(HandState)
    ]
)

share_with_kernels(betting, phases, moves, pots, situations, choices, tree)
shared_with_kernels(seats.bit_if)
shared_with_kernels(seats.bits_above)
compile_as_instructions(seats.has_bit, bit_instructions.emit_has_bit, returns_bool=True)
compile_as_instructions(seats.several_bits, bit_instructions.emit_several_bits, returns_bool=True)
compile_as_instructions(seats.bit_count, bit_instructions.emit_bit_count)
compile_as_instructions(seats.lowest_bit, bit_instructions.emit_lowest_bit)
