"""The sets of cards that a sieve hands to its kernel."""

from typing import NamedTuple

from ...engine.arrays import Array

LOW_CARDS = 12  # the kernel counts all the subsets of the lowest three ranks at once


class Blocks(NamedTuple):
    """A block is a set of cards above the lowest three ranks, joined with every subset of those."""

    outer: Array  # [block]
    family: Array  # [block]: its row in `ways`
    forbidden: Array  # [way]: the cards that a set must avoid to be reached in that way
    ways: Array  # [family, way]: how many sets it then stands for
