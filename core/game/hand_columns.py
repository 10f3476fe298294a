"""Hands as columns, with a row for each hand and player.

The CSV log, the Parquet log and `outcomes` all read these. Kernels give their results by seat, in
whatever order the hands were played. A collector sorts them by hand and then by player, by writing
each value straight to its cell in a grid of [hand, player].
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..engine.arrays import Array
from ..engine.numba_ext.jit import scalar_kernel, u64
from .seating import rotated_seating

NOBODY = -1  # in a seating, in place of the player in an empty seat

_SEAT_TYPE = np.int16  # of the columns `player` and `seat`
_MIN_PATTERN_HANDS = 4096
_TILE_HANDS = 128  # so many hands' rows stay in the fastest cache while each seat is copied


class LogColumn(NamedTuple):
    """One column: a value for each row or, if there is a `table`, an index into that."""

    values: Array
    table: Array | None = None

    @property
    def dtype(self) -> np.dtype[np.generic]:
        """The type of the column's cells."""
        return (self.values if self.table is None else self.table).dtype

    def write_to(self, cells: Array) -> None:
        """Fill an array that has an element for each row."""
        if self.table is None:
            cells[:] = self.values
        else:
            # As records, cells of any type are copied whole. That is twice as quick as `take`.
            record = np.dtype([("bytes", np.uint8, (cells.itemsize,))])
            _look_up(self.table.view(record), self.values, cells.view(record))


class LogColumns(dict[str, LogColumn]):
    """The columns of some hands, by name and in the order of the CSV log."""

    @property
    def rows(self) -> int:
        """The length of each column."""
        return len(self["hand"].values)

    @property
    def nbytes(self) -> int:
        """The memory that the rows take."""
        return sum(column.values.nbytes for column in self.values())


class HandRows:
    """Collects the rows of `count` single hands, numbered from `first`.

    `types` names the values that each seat has, and gives the type in which each is kept.
    """

    def __init__(
        self, first: int, count: int, players: int, rotate: bool, types: Mapping[str, type]
    ) -> None:
        self._first = first
        self._shape = (count, players)
        self._rotate = rotate
        self._grids: dict[str, Array] = {name: np.empty(self._shape, dtype) for name, dtype in types.items()}

    def add(self, numbers: Array, seated: Array, by_seat: Mapping[str, Array]) -> None:
        """Keep a batch of hands that share a seating.

        Each of `by_seat` is [seat, hand], and may have spare columns at its end.
        """
        for name, values in by_seat.items():
            _place_at_one_table(values, seated, numbers, self._first, self._grids[name])

    def columns(self) -> dict[str, Array]:
        """Return `hand`, `player` and `seat`, which count from 1, and the values that were kept."""
        count, players = self._shape
        hands = np.empty(count * players, np.int64)
        _number_rows(self._first + 1, players, hands)
        pattern_hands = max(_MIN_PATTERN_HANDS, 1 << (count + players).bit_length())
        player, seat = _seat_pattern(players, self._rotate, pattern_hands)
        start = self._first % players * players
        rows = slice(start, start + len(hands))
        values = {name: grid.ravel() for name, grid in self._grids.items()}
        return {"hand": hands, "player": player[rows], "seat": seat[rows], **values}


@lru_cache(maxsize=4)
def _seat_pattern(players: int, rotate: bool, hands: int) -> tuple[Array, Array]:
    """Return the columns `player` and `seat` for at least the first `hands` hands of any run.

    They repeat after each round of the table, so a slice of them serves for any other hands.
    """
    passes = range(players) if rotate else [0] * players
    seats = np.array([np.argsort(rotated_seating(players, hand)) for hand in passes], _SEAT_TYPE)
    numbers = np.tile(np.arange(players, dtype=_SEAT_TYPE), players)
    rounds = hands // players + 1
    return np.tile(numbers + 1, rounds), np.tile(seats.ravel() + 1, rounds)


class _SeriesBatch(NamedTuple):
    """A copy of the arguments of `SeriesRows.add`, with hand numbers counted from the chunk's."""

    numbers: Array
    seated: Array
    by_seat: dict[str, Array]


class SeriesRows:
    """Collects the rows of `count` series, numbered from `first`. A series is a match or a session.

    Hand h of series s has the number `s * numbers_per_series + h`. A hand's rows depend on the
    lengths of the series before its own, so the batches are kept until all have been played.
    """

    def __init__(
        self,
        first: int,
        count: int,
        players: int,
        numbers_per_series: int,
        types: Mapping[str, type],
    ) -> None:
        self._first = first
        self._players = players
        self._numbers_per_series = numbers_per_series
        self._types = types
        self._lengths = np.zeros(count, np.int64)  # [series]: its hands so far
        self._batches: list[_SeriesBatch] = []

    def add(self, numbers: Array, seated: Array, by_seat: Mapping[str, Array]) -> None:
        """Keep the next hand of some series. `by_seat` is as `HandRows.add` takes it.

        `seated` is [seat] for all the hands, or else [hand, seat], with NOBODY in an empty seat.
        """
        numbers = numbers - self._first * self._numbers_per_series
        self._lengths[numbers // self._numbers_per_series] += 1
        copies = {name: values.copy() for name, values in by_seat.items()}
        self._batches.append(_SeriesBatch(numbers, np.array(seated, np.int8, ndmin=2), copies))

    def columns(self) -> dict[str, Array]:
        """Return `series`, `hand`, `player` and `seat`, which count from 1, and the values kept.

        A player who has left a series has no rows in its later hands.
        """
        players = self._players
        starts = np.cumsum(self._lengths) - self._lengths
        cells = int(self._lengths.sum()) * players
        # The rows of a player who has left keep a seat of 0.
        columns = {"seat": np.zeros(cells, _SEAT_TYPE), "player": np.empty(cells, _SEAT_TYPE)}
        columns |= {name: np.empty(cells, np.int64) for name in ("series", "hand")}
        labels = (columns["series"], columns["hand"], columns["player"])
        _number_series_rows(self._first + 1, self._lengths, players, *labels)
        columns |= {name: np.empty(cells, dtype) for name, dtype in self._types.items()}
        while self._batches:
            numbers, seated, by_seat = self._batches.pop()
            series = numbers // self._numbers_per_series
            first_cells = (starts[series] + numbers - series * self._numbers_per_series) * players
            _place_seats(seated, first_cells, columns["seat"])
            for name, values in by_seat.items():
                _place(values, seated, first_cells, columns[name])
        if columns["seat"].all():
            return columns
        present = np.flatnonzero(columns["seat"] != 0)
        return {name: column.take(present) for name, column in columns.items()}


def seat_columns(collected: Mapping[str, Array]) -> LogColumns:
    """Return the three columns with which every log starts, from a collector's `columns`."""
    return LogColumns({name: LogColumn(collected[name]) for name in ("hand", "player", "seat")})


@scalar_kernel
def _look_up(table: Array, indices: Array, cells: Array) -> None:
    for row in range(len(indices)):
        cells[row] = table[u64(indices[row])]


@scalar_kernel
def _place_at_one_table(
    values: Array, seated: Array, numbers: Array, first: int, grid: Array
) -> None:
    """Copy `values[seat, hand]` to `grid[hand's number - first, player]`."""
    for start in range(0, len(numbers), _TILE_HANDS):
        for seat in range(len(seated)):
            player = u64(seated[seat])
            for hand in range(u64(start), u64(min(start + _TILE_HANDS, len(numbers)))):
                grid[u64(numbers[hand] - first), player] = values[seat, hand]


@scalar_kernel
def _number_rows(first: int, players: int, hands: Array) -> None:
    """Fill `hands` with the numbers from `first`, each repeated `players` times."""
    row = u64(0)
    for hand in range(first, first + len(hands) // players):
        for _ in range(players):
            hands[row] = hand
            row += u64(1)


@scalar_kernel
def _number_series_rows(
    first: int, lengths: Array, players: int, series: Array, hands: Array, player_numbers: Array
) -> None:
    """Fill the last three arrays for series of these lengths, as if no player ever left."""
    row = u64(0)
    for index in range(len(lengths)):
        for hand in range(lengths[index]):
            for player in range(players):
                series[row] = first + index
                hands[row] = hand + 1
                player_numbers[row] = player + 1
                row += u64(1)


@scalar_kernel
def _place_seats(seated: Array, first_cells: Array, cells: Array) -> None:
    """Write each seat's number, from 1, to `cells[first_cells[hand] + player]`."""
    for hand in range(len(first_cells)):
        table = hand if len(seated) > 1 else 0
        for seat in range(seated.shape[1]):
            player = seated[table, seat]
            if player != NOBODY:
                cells[u64(first_cells[hand] + player)] = seat + 1


@scalar_kernel
def _place(values: Array, seated: Array, first_cells: Array, cells: Array) -> None:
    """Copy `values[seat, hand]` to `cells[first_cells[hand] + player]`."""
    for hand in range(len(first_cells)):
        table = hand if len(seated) > 1 else 0
        for seat in range(seated.shape[1]):
            player = seated[table, seat]
            if player != NOBODY:
                cells[u64(first_cells[hand] + player)] = values[seat, hand]
