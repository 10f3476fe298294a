"""Strategies as data: a table from what a player knows to a move, or to a mixed strategy.

Each game numbers the things that a player can know (the table's entries) and its moves (the move
codes). This module needs neither meaning. It does not import numba, so quick commands can use it.
"""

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
    """A policy, with each distinct mixed strategy stored once.

    Entry `e` plays `moves[entries[e], k]` with probability `probabilities[entries[e], k]`.
    """

    entries: Array  # [entry]: the number of its mixed strategy
    moves: Array  # [mixed strategy, column]: a move code
    probabilities: Array  # [mixed strategy, column]; 0 in the columns that only pad a row

    @classmethod
    def of(cls, entries: Array, strategies: Sequence[MixedStrategy]) -> Self:
        """Return the policy whose entry `e` plays `strategies[entries.flat[e]]`."""
        rows = []
        for strategy in strategies:
            rows.append([(move, weight) for move, weight in strategy.items() if weight > 0])
        width = max(map(len, rows))
        for row in rows:
            first_move, _ = row[0]
            row.extend([(first_move, 0.0)] * (width - len(row)))
        table = np.array(rows)
        return cls(entries.ravel(), table[..., 0].astype(np.int32), table[..., 1])

    @classmethod
    def deterministic(cls, moves: Array) -> Self:
        """Return the pure policy whose entry `e` plays `moves.flat[e]`, a small move code."""
        codes = np.arange(int(moves.max()) + 1, dtype=np.int32)[:, None]
        return cls(moves.ravel(), codes, np.ones(codes.shape))

    @property
    def is_mixed(self) -> bool:
        """Whether any of the mixed strategies has more than one move."""
        return bool(self.moves.shape[1] > 1)

    @cached_property
    def digest(self) -> str:
        """A SHA-256 of the three arrays, which is the same on every machine."""
        arrays = (
            self.entries.astype("<u4"),
            self.moves.astype("<i4"),
            self.probabilities.astype("<f8"),
        )
        return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()

    @property
    def alias_cells(self) -> Array:
        """The alias table of each mixed strategy, as [mixed strategy, column, 3]."""
        from .alias_method import alias_cells  # imported late, because it loads numba

        return alias_cells(self.moves, self.probabilities)


class MixedStrategyIndex:
    """Numbers the distinct mixed strategies of a policy while the policy is being tabulated."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[tuple[int, float], ...], int] = {}

    def number(self, strategy: MixedStrategy) -> int:
        """Return the number of `strategy`, giving it the next one if it is new."""
        return self._numbers.setdefault(tuple(sorted(strategy.items())), len(self._numbers))

    def policy(self, entries: Array) -> PolicyTable:
        """Return the policy whose entries are these numbers."""
        return PolicyTable.of(entries, [dict(pairs) for pairs in self._numbers])


class PackedPolicies(NamedTuple):
    """Several policies laid end to end, for move_sampling.py.

    Every line-up then has the same numba type, so a new line-up compiles nothing.
    """

    start: Array  # [policy]: where its entries start in `pure_moves` or, if mixed, in `first_cell`
    width: Array  # [policy]: the columns of its mixed strategies; 1 for a pure policy
    pure_moves: Array  # [entry of a pure policy]: the move
    first_cell: Array  # [entry of a mixed policy]: the number of its alias table's first cell
    cells: Array  # the cells of all the alias tables, flat, with three numbers for each


def pack_policies(policies: Sequence[PolicyTable], move_type: DTypeLike) -> PackedPolicies:
    """Return `policies` as kernels read them. A policy that is listed twice is stored once."""
    pure_moves = [np.zeros(0, move_type)]
    first_cell = [np.zeros(0, np.uint32)]
    cells = [np.zeros((0, 3), np.uint32)]
    start: dict[PolicyTable, int] = {}
    for policy in dict.fromkeys(policies):
        if policy.is_mixed:
            start[policy] = sum(map(len, first_cell))
            cells_before = sum(map(len, cells))
            offsets = policy.entries.astype(np.uint32) * policy.moves.shape[1] + cells_before
            first_cell.append(offsets.astype(np.uint32))
            cells.append(policy.alias_cells.reshape(-1, 3))
        else:
            start[policy] = sum(map(len, pure_moves))
            pure_moves.append(policy.moves[:, 0].astype(move_type).take(policy.entries))
    return PackedPolicies(
        start=np.array([start[policy] for policy in policies], np.int64),
        width=np.array([policy.moves.shape[1] for policy in policies], np.int64),
        pure_moves=np.concatenate(pure_moves),
        first_cell=np.concatenate(first_cell),
        cells=np.concatenate(cells).ravel(),
    )
