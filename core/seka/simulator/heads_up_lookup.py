"""Heads-up hands in which only the deal is left to chance.

Such a hand depends only on each seat's bucket and strength. Each pair of those is played once by
the rules, and every later hand is a lookup.
"""

from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.numba_ext.jit import kernel
from .buffers import NO_OUTCOME, Batch
from .by_rules import RulesPlayer
from .outcomes import Outcomes


class HeadsUpLookup(NamedTuple):
    """The outcome of every deal at one table."""

    offsets: Array  # [seat, hand]: the two seats' offsets add up to a row of `outcomes`
    outcomes: Array

    @classmethod
    def of(cls, by_rules: RulesPlayer, batch: Batch) -> "HeadsUpLookup":
        """Return the lookup for the seating and the stacks of a batch."""
        # Hands that a seat sees alike are of one type, and one example stands for them all.
        seen_1, seen_2 = by_rules.setup.lineup.seen[batch.seated[0]]
        _, examples_1, type_1 = np.unique(seen_1, return_index=True, return_inverse=True)
        _, examples_2, type_2 = np.unique(seen_2, return_index=True, return_inverse=True)
        hands = [examples_1.repeat(len(examples_2)), np.tile(examples_2, len(examples_1))]
        count = len(examples_1) * len(examples_2)
        every_pair = batch._replace(
            numbers=np.arange(count),
            hands=np.array(hands, np.uint16),
            row_of=np.full(count, NO_OUTCOME, np.uint32),
            outcomes=np.zeros((count, batch.outcomes.shape[1]), np.int32),
            first_own_row=0,
        )
        by_rules.play_remaining(every_pair)
        return cls(np.array([type_1 * len(examples_2), type_2], np.uint32), every_pair.outcomes)

    def look_up(self, batch: Batch) -> Outcomes:
        """Return the outcomes of a dealt batch."""
        _add_offsets(self.offsets, batch.hands, batch.row_of)
        no_rows = batch.row_of[:0]
        return Outcomes(self.outcomes, batch.row_of, batch.hands, len(self.outcomes), no_rows)


@kernel
def _add_offsets(offsets: Array, hands: Array, row_of: Array) -> None:
    for index in range(len(row_of)):
        row_of[index] = offsets[0, hands[0, index]] + offsets[1, hands[1, index]]
