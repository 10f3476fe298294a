"""Strategies as data: a table from what a player knows to a move, or to odds over moves."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike

from .arrays import Array

MixedStrategy = Mapping[int, float]  # the probability of each move, by its code


@dataclass(frozen=True, eq=False)
class PolicyTable:
    """Entry `e` plays `moves[entries[e], k]` with probability `odds[entries[e], k]`."""

    entries: Array
    moves: Array
    probabilities: Array

    @classmethod
    def of(cls, entries: Array, mixes: Sequence[MixedStrategy]) -> Self:
        played = [[pair for pair in mix.items() if pair[1] > 0] for mix in mixes]
        width = max(map(len, played))
        table = np.array([pairs + [(pairs[0][0], 0.0)] * (width - len(pairs)) for pairs in played])
        return cls(entries.ravel(), table[..., 0].astype(np.int32), table[..., 1])

    @classmethod
    def deterministic(cls, moves: Array) -> Self:
        """A policy that never mixes, from a table of small move codes."""
        codes = np.arange(int(moves.max()) + 1, dtype=np.int32)[:, None]
        return cls(moves.ravel(), codes, np.ones(codes.shape))

    @property
    def is_mixed(self) -> bool:
        return bool(self.moves.shape[1] > 1)

    @cached_property
    def digest(self) -> str:
        parts = (
            self.entries.astype("<u4"),
            self.moves.astype("<i4"),
            self.probabilities.astype("<f8"),
        )
        return hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()

    @property
    def alias_cells(self) -> Array:
        from .alias_method import alias_cells  # which loads numba, and quick commands do without

        return alias_cells(self.moves, self.probabilities)


class MixedStrategyIndex:
    """Numbers the distinct mixes of a policy while it is being tabulated."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[tuple[int, float], ...], int] = {}

    def number(self, mix: MixedStrategy) -> int:
        return self._numbers.setdefault(tuple(sorted(mix.items())), len(self._numbers))

    def policy(self, entries: Array) -> PolicyTable:
        return PolicyTable.of(entries, [dict(pairs) for pairs in self._numbers])


class PackedPolicies(NamedTuple):
    """Several policies laid end to end, so that any line-up has the same type and nothing recompiles."""

    start: Array  # of each policy in `sure` or, if it mixes, in `first_cell`
    width: Array  # of each policy's mixes; 1 if it never mixes
    sure: Array
    first_cell: Array
    cells: Array


def pack_policies(policies: Sequence[PolicyTable], move_type: DTypeLike) -> PackedPolicies:
    sure, first_cell = [np.zeros(0, move_type)], [np.zeros(0, np.uint32)]
    cells = [np.zeros((0, 3), np.uint32)]
    start: dict[PolicyTable, int] = {}
    for policy in dict.fromkeys(policies):
        start[policy] = sum(map(len, first_cell if policy.is_mixed else sure))
        if policy.is_mixed:
            offsets = policy.entries.astype(np.uint32) * policy.moves.shape[1] + sum(
                map(len, cells)
            )
            first_cell.append(offsets.astype(np.uint32))
            cells.append(policy.alias_cells.reshape(-1, 3))
        else:
            sure.append(policy.moves[:, 0].astype(move_type).take(policy.entries))
    return PackedPolicies(
        np.array([start[policy] for policy in policies], np.int64),
        np.array([policy.moves.shape[1] for policy in policies], np.int64),
        np.concatenate(sure),
        np.concatenate(first_cell),
        np.concatenate(cells).ravel(),
    )
