"""From the weights of moves to mixed strategies that are few and simple enough to store."""

import numpy as np

from ...engine.arrays import Array
from ...engine.numba_ext.jit import kernel_helper, scalar_kernel

PERCENT = 100
MAX_MIXED = 6  # moves; with fewer, a size that a strategy seldom bets gives its hand away


def rounded_percentages(weights: Array, max_error: Array, step: Array) -> Array:
    """Return [node, move, bucket] weights as whole percentages that add up to 100.

    Neighbouring buckets that play much alike are pooled first, while each adds no more than the
    node's `max_error` to the weighted squared error. A node's percentages are multiples of its
    `step`.
    """
    weights = np.ascontiguousarray(weights, np.float32)
    _pool_buckets(weights, max_error, np.zeros(weights.shape[1]))
    return _rounded(weights, step[:, None, None])


def _rounded(weights: Array, step: Array) -> Array:
    """Return the percentages in multiples of `step`. A move under half a step is dropped."""
    half_step = weights.sum(axis=1, keepdims=True) * (step / 2 / PERCENT)
    is_kept = weights >= np.minimum(half_step, weights.max(axis=1, keepdims=True))
    if weights.shape[1] > MAX_MIXED:
        unlikeliest = np.argsort(weights, axis=1, kind="stable")[:, :-MAX_MIXED]
        np.put_along_axis(is_kept, unlikeliest, False, axis=1)
    # Rounding the running sum keeps the total exact.
    running = np.cumsum(weights * is_kept, axis=1)
    steps = np.rint(running / running[:, -1:] * (PERCENT // step))
    return np.asarray(np.diff(steps, axis=1, prepend=0) * step)


@scalar_kernel
def _pool_buckets(weights: Array, max_error: Array, run: Array) -> None:
    """Make each run of buckets that play much alike play the same, by giving them all their sum.

    A bucket joins the run before it if the cost of that merge, by Ward's criterion (1963), is
    within `max_error`. One that never came to the node always does. `run` is working space: the
    current run's weight for each move.
    """
    moves, buckets = weights.shape[1:]
    for node in range(len(weights)):
        at_node = weights[node]
        run_start = 0
        run_weight = 0.0
        for bucket in range(buckets):
            weight = 0.0
            for move in range(moves):
                weight += at_node[move, bucket]
            squared_distance = 0.0
            if weight and run_weight:
                for move in range(moves):
                    difference = at_node[move, bucket] / weight - run[move] / run_weight
                    squared_distance += difference**2
            if squared_distance * weight * run_weight > max_error[node] * (weight + run_weight):
                _end_run(at_node, run_start, bucket, run)
                run_start = bucket
                run_weight = 0.0
            for move in range(moves):
                run[move] += at_node[move, bucket]
            run_weight += weight
        _end_run(at_node, run_start, buckets, run)


@kernel_helper
def _end_run(at_node: Array, start: int, end: int, run: Array) -> None:
    """Give the run's weights to each of its buckets, and clear them for the next run."""
    for move in range(len(run)):
        for bucket in range(start, end):
            at_node[move, bucket] = run[move]
        run[move] = 0
