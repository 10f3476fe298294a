"""Walker's alias method, by which one draw makes any choice: it picks a column, and a side of that column's cut."""

import numpy as np

from .arrays import Array
from .numba_ext.jit import scalar_kernel

_CERTAIN = 2**31  # chances are held as whole numbers, so that they are the same on every machine


def alias_cells(moves: Array, odds: Array) -> Array:
    """(cut, move if below it, move otherwise) for each mix and column."""
    cells = np.empty((*odds.shape, 3), np.uint32)
    moves, odds = np.ascontiguousarray(moves, np.int32), np.ascontiguousarray(odds, float)
    _fill(moves, odds, np.empty(odds.shape[1], np.int64), cells)
    return cells


@scalar_kernel
def _fill(moves: Array, odds: Array, left: Array, cells: Array) -> None:
    """The column with the least chance left is topped up from that with the most, and then has -1 left."""
    width = len(left)
    for mix in range(len(odds)):
        total, running, before = 0.0, 0.0, 0
        for column in range(width):
            total += odds[mix, column]
        for column in range(width):
            running += odds[mix, column]
            so_far = round(running / total * width * _CERTAIN)
            left[column], before = so_far - before, so_far
        for _ in range(width):
            least = most = 0
            for column in range(width):
                least = column if left[least] < 0 or 0 <= left[column] < left[least] else least
                most = column if left[column] > left[most] else most
            cell = cells[mix, least]
            cell[0], cell[1], cell[2] = left[least], moves[mix, least], moves[mix, most]
            left[most] -= _CERTAIN - left[least]
            left[least] = -1
