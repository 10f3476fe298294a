"""Chance, a hand at a time and without numba. dealing.py makes the same draws in every lane.

Every draw is a pure function of (seed, hand number, replay, purpose, index). Stored checkpoints and published
seeds depend on these exact bits: never change them.
"""

DEAL_PURPOSE = 0  # the purpose of the draws that deal; each game numbers its other purposes from 1
GAMMA = 0x9E3779B97F4A7C15
MULTIPLIERS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)

_WORD, _HALF = 2**64 - 1, 2**32 - 1


def _mix(z: int) -> int:
    """The SplitMix64 finaliser."""
    z &= _WORD
    z = (z ^ z >> 30) * MULTIPLIERS[0] & _WORD
    z = (z ^ z >> 27) * MULTIPLIERS[1] & _WORD
    return z ^ z >> 31


class RandomStream:
    """The draws of one hand. Hands are numbered from 0."""

    def __init__(self, seed: int, hand: int) -> None:
        stream = _mix(seed * GAMMA + 1)
        self._key = _mix(stream + hand * GAMMA) ^ _mix(stream - GAMMA)

    def bits(self, replay: int, purpose: int, index: int) -> int:
        return _mix(self._key + ((replay << 24) + (purpose << 16) + index + 1) * GAMMA)

    def below(self, limit: int, replay: int, purpose: int, index: int) -> int:
        return (self.bits(replay, purpose, index) & _HALF) * limit >> 32

    def happens(self, chance: float, replay: int, purpose: int, index: int) -> bool:
        return self.bits(replay, purpose, index) >> 32 < int(chance * 2.0**32)

    def deal(self, deck: int, count: int, replay: int = 0) -> list[int]:
        """`count` distinct numbers below `deck`."""
        left, halves = list(range(deck)), []
        for card in range(0, count, 2):
            bits = self.bits(replay, DEAL_PURPOSE, card)
            halves += [bits & _HALF, bits >> 32]
        return [left.pop(half * len(left) >> 32) for half in halves[:count]]
