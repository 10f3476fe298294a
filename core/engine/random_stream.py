"""The random numbers of one hand, in plain Python. dealing.py makes the same draws in kernels.

The generator is SplitMix64 (Steele, Lea and Flood, 2014), whose n-th output is a finaliser applied
to `start + n * GAMMA`. We use it as a counter-based generator, twice over: the seed and the hand's
number give the hand's key, and that key and the draw's address give 64 bits. So every draw is a
pure function of (seed, hand, replay, purpose, index), and hands can be played in any order, on any
device, with the same result.

- `replay` counts the deals of a hand that is dealt again.
- `purpose` separates the draws that deal from those that choose moves, and so on.
- `index` counts the draws of one purpose.

Stored checkpoints and published seeds depend on these exact bits: never change them.
"""

DEAL_PURPOSE = 0  # each game numbers its other purposes from 1
GAMMA = 0x9E3779B97F4A7C15  # SplitMix64's increment: 2^64 divided by the golden ratio
MULTIPLIERS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)  # of SplitMix64's finaliser

# An address packs the replay, the purpose and the index into one counter.
REPLAY_SHIFT = 24
PURPOSE_SHIFT = 16

_LOW_64_BITS = 2**64 - 1
_LOW_32_BITS = 2**32 - 1


def _finalise(z: int) -> int:
    """Return the SplitMix64 finaliser of the low 64 bits of `z`."""
    z &= _LOW_64_BITS
    z = ((z ^ (z >> 30)) * MULTIPLIERS[0]) & _LOW_64_BITS
    z = ((z ^ (z >> 27)) * MULTIPLIERS[1]) & _LOW_64_BITS
    return z ^ (z >> 31)


class RandomStream:
    """The draws of one hand. Hands are numbered from 0."""

    def __init__(self, seed: int, hand: int) -> None:
        stream = _finalise(seed * GAMMA + 1)
        # The seed enters a second time as a mask, so that no seed's keys are another's shifted
        # along. The mask is the output for hand -1: that of a real hand would make that hand's key
        # 0 under every seed.
        mask = _finalise(stream - GAMMA)
        self._key = _finalise(stream + hand * GAMMA) ^ mask

    def bits(self, replay: int, purpose: int, index: int) -> int:
        """Return the 64 random bits at an address."""
        counter = (replay << REPLAY_SHIFT) + (purpose << PURPOSE_SHIFT) + index + 1
        return _finalise(self._key + counter * GAMMA)

    def below(self, limit: int, replay: int, purpose: int, index: int) -> int:
        """Return a number from 0 to `limit - 1`, from the low half of the bits at an address."""
        return ((self.bits(replay, purpose, index) & _LOW_32_BITS) * limit) >> 32

    def happens(self, probability: float, replay: int, purpose: int, index: int) -> bool:
        """Return True with the given probability, from the high half of the bits at an address."""
        return (self.bits(replay, purpose, index) >> 32) < int(probability * 2.0**32)

    def deal(self, deck: int, count: int, replay: int = 0) -> list[int]:
        """Return `count` distinct numbers below `deck`, each picked from those that are left.

        One draw deals two cards, with 32 bits for each.
        """
        halves = []
        for index in range(0, count, 2):
            bits = self.bits(replay, DEAL_PURPOSE, index)
            halves += [bits & _LOW_32_BITS, bits >> 32]
        remaining = list(range(deck))
        return [remaining.pop((half * len(remaining)) >> 32) for half in halves[:count]]
