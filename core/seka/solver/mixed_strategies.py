"""From the weights of moves to a policy table, in which entries that play alike share a row."""

from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.dealing import random_bits
from ...engine.numba_ext.jit import i64, kernel_helper, scalar_kernel, u64
from ...engine.policy import PolicyTable
from ..rules.moves import FOLD
from ..strategy.tabular import TabularPolicy

_FIRST_SLOTS = 2**19
_TABLE_FULL = -1


class WeightedMoves(NamedTuple):
    """Some decisions, each with a slice of the moves."""

    first: Array  # [decision]: the index of its first move
    arity: Array  # [decision]: its number of moves
    codes: Array  # [move]
    weights: Array  # [move, bucket]: whole numbers, in proportion to its probability

    def padded(self, decisions: Array, width: int) -> tuple[Array, Array]:
        """Return [decision, column]: each move's index, and whether it is more than padding.

        The padding repeats a decision's last move.
        """
        columns = np.arange(width, dtype=np.int32)
        arity = self.arity[decisions, None]
        return self.first[decisions, None] + np.minimum(columns, arity - 1), columns < arity


class _HashTable(NamedTuple):
    """Numbers the distinct mixed strategies, by open addressing on their 64-bit hashes."""

    hashes: Array  # [slot]: 0 if it is free
    numbers: Array  # [slot]
    examples: Array  # [number]: `decision * buckets + bucket` of an entry that plays it


def policy_table_of(moves: WeightedMoves, bucket: Array, fallback: TabularPolicy) -> PolicyTable:
    """Return a table with a row for each decision, followed by the fallback policy's rows.

    `bucket` is by hand. The hands of each must share a bucket of the fallback policy.
    """
    decisions = len(moves.first)
    buckets = moves.weights.shape[1]
    entries = np.empty((decisions + len(fallback.rows), buckets), np.uint32)
    examples = _number_entries(moves, entries)

    # A best response's fallback policy can be very large, so its rows are not copied twice.
    fallback_bucket = fallback.buckets_holding(bucket)
    fallback_rows = fallback.rows.astype(np.uint32, copy=False)
    np.take(fallback_rows, fallback_bucket, axis=1, out=entries[decisions:], mode="clip")
    entries[decisions:] += np.uint32(len(examples))

    fallback_width = fallback.policy.moves.shape[1]
    codes, probabilities = _spelled_out(moves, examples, fallback_width)
    padding = ((0, 0), (0, codes.shape[1] - fallback_width))
    return PolicyTable(
        entries.ravel(),
        np.concatenate([codes, np.pad(fallback.policy.moves, padding, constant_values=FOLD)]),
        np.concatenate([probabilities, np.pad(fallback.policy.probabilities, padding)]),
    )


def _spelled_out(moves: WeightedMoves, examples: Array, min_width: int) -> tuple[Array, Array]:
    """Return [example, column]: the codes and the probabilities, with the played moves first."""
    decision, bucket = np.divmod(examples, moves.weights.shape[1])
    index, is_move = moves.padded(decision, moves.arity.max(initial=min_width))
    weights = moves.weights[index, bucket[:, None]] * is_move
    width = np.count_nonzero(weights, axis=1).max(initial=min_width)
    columns = np.argsort(weights == 0, axis=1, kind="stable")[:, :width]
    codes = moves.codes[np.take_along_axis(index, columns, axis=1)]
    return codes, np.take_along_axis(weights, columns, axis=1) / weights.sum(axis=1, keepdims=True)


def _number_entries(moves: WeightedMoves, entries: Array) -> Array:
    """Fill in the decisions' rows of `entries`, and return an example of each mixed strategy."""
    slots = _FIRST_SLOTS
    while True:
        table = _HashTable(*np.zeros((3, slots), np.int64))
        count = _try_numbering(moves, entries, table)
        if count != _TABLE_FULL:
            return table.examples[:count]
        slots *= 4


@scalar_kernel
def _try_numbering(moves: WeightedMoves, entries: Array, table: _HashTable) -> int:
    """Fill in the entries, and return the number of mixed strategies, or _TABLE_FULL."""
    buckets = moves.weights.shape[1]
    slot_mask = len(table.hashes) - 1
    count = 0
    for decision in range(len(moves.first)):
        for bucket in range(buckets):
            hashed = _hash_of(moves, decision, bucket)
            slot = (hashed >> 1) & slot_mask
            while table.hashes[slot] and table.hashes[slot] != hashed:
                slot = (slot + 1) & slot_mask
            if not table.hashes[slot]:
                if 2 * count > len(table.hashes):
                    return _TABLE_FULL
                table.hashes[slot] = hashed
                table.numbers[slot] = count
                table.examples[count] = decision * buckets + bucket
                count += 1
            entries[decision, bucket] = table.numbers[slot]
    return count


@kernel_helper
def _hash_of(moves: WeightedMoves, decision: int, bucket: int) -> int:
    """Return a hash of the moves that a bucket plays and their weights. It is odd, so never 0."""
    hashed = 0
    first = moves.first[decision]
    for move in range(first, first + moves.arity[decision]):
        if moves.weights[move, bucket]:
            word = i64(moves.codes[move]) << 32 | moves.weights[move, bucket]
            hashed = i64(random_bits(u64(hashed), u64(word))) | 1
    return hashed
