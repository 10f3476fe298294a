"""The sets of cards that the sieve hands to its kernel.

They have a module of their own so that the sieve can estimate its cost without importing numba.
"""

from typing import NamedTuple

from ...engine.arrays import Array

LOW_CARDS = 12  # the lowest three ranks; the kernel counts all their subsets at once


class Blocks(NamedTuple):
    """Blocks of sets. A block is one set of the higher cards, joined with each set of low cards.

    By symmetry, a visited set stands for all the sets that a swap of suits or of ten-valued ranks
    turns into it. A swap of suits also moves the cards that are out of play, and a set counts for
    that swap only if it avoids them. Swaps that move those cards alike form one *swap class*.
    """

    outer: Array  # [block]: the mask of its higher cards
    family: Array  # [block]: its row of `multiplicity`, which depends on its ten-valued cards
    forbidden: Array  # [swap class]: the mask of the cards out of play, after such a swap
    multiplicity: Array  # [family, swap class]: how many sets a visited set stands for
