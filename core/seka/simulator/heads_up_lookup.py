"""Heads-up hands in which only the deal is left to chance. Each pair of holdings is played once, and then looked up."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.numba_ext.jit import kernel
from .buffers import Batch
from .outcomes import Outcomes


class HeadsUpLookup(NamedTuple):
    parts: Array  # [seat, hand]: the two add up to a row of `outcomes`
    outcomes: Array

    @classmethod
    def of(cls, seen: Array, batch: Batch, play: Callable[[Batch], None]) -> "HeadsUpLookup":
        """For the line-up and stacks of a batch. Hands in which a player sees the same play alike."""
        (firsts, first_of), (seconds, second_of) = (
            np.unique(seen[player], return_index=True, return_inverse=True)[1:]
            for player in batch.seated[0]
        )
        hands = np.array([firsts.repeat(len(seconds)), np.tile(seconds, len(firsts))], np.uint16)
        count, outcomes = (
            hands.shape[1],
            np.zeros((hands.shape[1], batch.outcomes.shape[1]), np.int32),
        )
        play(
            Batch(
                np.arange(count),
                batch.seated,
                batch.stacks,
                hands,
                np.zeros(count, np.uint32),
                outcomes,
                0,
            )
        )
        return cls(np.array([first_of * len(seconds), second_of], np.uint32), outcomes)

    def look_up(self, batch: Batch) -> Outcomes:
        _add_parts(self.parts, batch.hands, batch.results)
        return Outcomes(
            self.outcomes, batch.results, batch.hands, len(self.outcomes), batch.results[:0]
        )


@kernel
def _add_parts(parts: Array, hands: Array, results: Array) -> None:
    for place in range(len(results)):
        results[place] = parts[0, hands[0, place]] + parts[1, hands[1, place]]
