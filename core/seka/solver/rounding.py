"""From the weights of moves to chances that are few and simple enough to store."""

import numpy as np

from ...engine.arrays import Array
from ...engine.numba_ext.jit import kernel_helper, scalar_kernel

PERCENT = 100
_COARSE_STEP = 5
_MAX_MIXED = 6  # moves; with fewer, a size that a strategy seldom bets gives its hand away


def rounded_percentages(weights: Array, blur: Array, is_fine: Array) -> Array:
    """[node, move, group] to whole numbers that add up to PARTS. The other two are by node."""
    weights = np.ascontiguousarray(weights, np.float32)
    _pool(weights, blur, np.zeros(weights.shape[1]))
    return _rounded(weights, np.where(is_fine, 1, _COARSE_STEP)[:, None, None])


def _rounded(weights: Array, step: Array) -> Array:
    """A move under half a step is dropped."""
    least = np.minimum(
        weights.sum(axis=1, keepdims=True) * (step / 2 / PERCENT),
        weights.max(axis=1, keepdims=True),
    )
    is_kept = weights >= least
    if weights.shape[1] > _MAX_MIXED:
        np.put_along_axis(
            is_kept, np.argsort(weights, axis=1, kind="stable")[:, :-_MAX_MIXED], False, axis=1
        )
    running = np.cumsum(weights * is_kept, axis=1)
    return np.asarray(
        np.diff(np.rint(running / running[:, -1:] * (PERCENT // step)), axis=1, prepend=0) * step
    )


@scalar_kernel
def _pool(weights: Array, blur: Array, run: Array) -> None:
    """Make each run of groups that play much alike play the same, by giving them all their sum.

    A group joins the run before it if Ward's cost is within the `blur`. One that never came to the node always does.
    """
    moves, groups = weights.shape[1:]
    for node in range(len(weights)):
        family, start, in_run = weights[node], 0, 0.0
        for group in range(groups):
            own = apart = 0.0
            for move in range(moves):
                own += family[move, group]
            for move in range(moves if own and in_run else 0):
                apart += (family[move, group] / own - run[move] / in_run) ** 2
            if apart * own * in_run > blur[node] * (own + in_run):
                _end_run(family, start, group, run)
                start, in_run = group, 0.0
            for move in range(moves):
                run[move] += family[move, group]
            in_run += own
        _end_run(family, start, groups, run)


@kernel_helper
def _end_run(family: Array, start: int, end: int, run: Array) -> None:
    for move in range(len(run)):
        for group in range(start, end):
            family[move, group] = run[move]
        run[move] = 0
