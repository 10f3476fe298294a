"""The showdown in every lane."""

from ...engine.arrays import Array
from ...engine.jit import helper, u8
from ...engine.lanes import LANES, fill, pick


@helper
def find_winners(strengths: Array, best: Array, winners: Array) -> None:
    """The best of `strengths[seat]` in each lane, and how many seats have it."""
    fill(best, u8(0))
    fill(winners, u8(0))
    for seat in range(len(strengths)):
        for i in range(LANES):
            strength = strengths[seat, i]
            winners[i] = pick(strength > best[i], u8(1), u8(winners[i] + u8(strength == best[i])))
            best[i] = max(best[i], strength)
