"""Tables for the alias method (Walker, 1977), which samples a mixed strategy with one draw.

A mixed strategy over `width` moves becomes `width` equally likely columns. Each column holds a
threshold and two moves. A draw picks a column and a 31-bit number, and plays the first move if
that number is below the threshold. move_sampling.py does this in every lane.

Our thresholds are integers, so that they are the same on every machine and a move of probability
0 is never played. The table is built in Walker's quadratic way, since `width` is small.
"""

import numpy as np

from .arrays import Array
from .numba_ext.jit import scalar_kernel

_COLUMN_MASS = 2**31  # the probability mass that one column holds
_FINISHED = -1  # replaces the mass of a move whose column has been filled


def alias_cells(moves: Array, probabilities: Array) -> Array:
    """Return the alias tables of some mixed strategies, given as [strategy, column] arrays.

    The result is [strategy, column, 3]: the threshold, the move below it, and the move otherwise.
    """
    cells = np.empty((*probabilities.shape, 3), np.uint32)
    moves = np.ascontiguousarray(moves, np.int32)
    probabilities = np.ascontiguousarray(probabilities, float)
    mass = np.empty(probabilities.shape[1], np.int64)
    _fill_cells(moves, probabilities, mass, cells)
    return cells


@scalar_kernel
def _fill_cells(moves: Array, probabilities: Array, mass: Array, cells: Array) -> None:
    """Fill `cells`. `mass` is working memory for each move's mass that no column holds yet."""
    width = len(mass)
    for strategy in range(len(probabilities)):
        total = 0.0
        for column in range(width):
            total += probabilities[strategy, column]

        # Rounding the cumulative sums makes the masses add up to exactly `width` full columns.
        cumulative = 0.0
        previous_edge = 0
        for column in range(width):
            cumulative += probabilities[strategy, column]
            edge = round(cumulative / total * width * _COLUMN_MASS)
            mass[column] = edge - previous_edge
            previous_edge = edge

        # The column of the lightest unfinished move is topped up from the heaviest move.
        for _ in range(width):
            lightest = heaviest = 0
            for column in range(width):
                if mass[lightest] < 0 or 0 <= mass[column] < mass[lightest]:
                    lightest = column
                if mass[column] > mass[heaviest]:
                    heaviest = column
            cell = cells[strategy, lightest]
            cell[0] = mass[lightest]
            cell[1] = moves[strategy, lightest]
            cell[2] = moves[strategy, heaviest]
            mass[heaviest] -= _COLUMN_MASS - mass[lightest]
            mass[lightest] = _FINISHED
