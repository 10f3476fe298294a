"""Hands as columns, with a row for each hand and player.

The CSV log, the Parquet log and `outcomes` all read these. Kernels give their results by seat, in
whatever order the hands were played. A collector puts them in order of hand and then of player.
It needs no comparisons for that, since a hand's number says where its rows go.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..engine.arrays import Array, Scratch
from ..engine.numba_ext.jit import scalar_kernel, u64
from .seating import rotated_seating

NOBODY = -1  # in a seating, in place of the player in an empty seat

_SEAT_TYPE = np.int16  # of the columns `player` and `seat`
_MIN_PATTERN_HANDS = 4096
_TILE_HANDS = 128  # so many hands' rows stay in the fastest cache while each seat is copied

_SOURCES_SPACE = Scratch(np.uint32)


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

    def part(self, rows: slice) -> "LogColumns":
        """Return some of the rows."""
        return LogColumns(
            {name: LogColumn(values[rows], table) for name, (values, table) in self.items()}
        )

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
        self._values: dict[str, Array] = {
            name: np.empty(count * players, dtype) for name, dtype in types.items()
        }

    def add(self, numbers: Array, seated: Array, by_seat: Mapping[str, Array]) -> None:
        """Keep one of the batches that `seatings` yields.

        Each of `by_seat` is [seat, hand], and may have spare columns at its end.
        """
        players = len(seated)
        first_row = (int(numbers[0]) - self._first) * players
        stride = players * players if self._rotate else players
        for name, values in by_seat.items():
            _place(values, seated, len(numbers), stride, self._values[name][first_row:])

    def columns(self) -> dict[str, Array]:
        """Return `hand`, `player` and `seat`, which count from 1, and the values that were kept."""
        count, players = self._shape
        hands = np.empty(count * players, np.int64)
        _number_rows(self._first + 1, players, hands)
        pattern_hands = max(_MIN_PATTERN_HANDS, 1 << (count + players).bit_length())
        player, seat = _seat_pattern(players, self._rotate, pattern_hands)
        start = self._first % players * players
        rows = slice(start, start + len(hands))
        return {"hand": hands, "player": player[rows], "seat": seat[rows], **self._values}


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


class SeriesRows:
    """Collects the rows of `count` series, numbered from `first`. A series is a match or a session.

    Hand h of series s has the number `s * numbers_per_series + h`. Where a hand's rows go depends
    on the lengths of the series before its own, so the batches are kept until all are played.
    `types` is as for `HandRows`.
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
        self._count = count
        self._players = players
        self._numbers_per_series = numbers_per_series
        self._types = types
        # Each of these has an array for each batch.
        self._series: list[Array] = []  # counted from `first`
        self._seatings: list[Array] = []
        self._by_seat: dict[str, list[Array]] = {name: [] for name in types}

    def add(self, numbers: Array, seated: Array, by_seat: Mapping[str, Array]) -> None:
        """Keep the next hand of some series. `by_seat` is as `HandRows.add` takes it.

        `seated` is [seat] for all the hands, or else [hand, seat], with NOBODY in an empty seat.
        """
        hands = len(numbers)
        self._series.append(numbers // self._numbers_per_series - self._first)
        seating = np.empty((self._players, hands), np.int8)
        seating[:] = np.atleast_2d(seated).T
        self._seatings.append(seating)
        for name, values in by_seat.items():
            self._by_seat[name].append(values[:, :hands].copy())

    def columns(self) -> dict[str, Array]:
        """Return `series`, `hand`, `player` and `seat`, which count from 1, and the values kept.

        A player who has left a series has no rows in its later hands.
        """
        seatings = np.concatenate(self._seatings, axis=1)
        rows = int(np.count_nonzero(seatings != NOBODY))
        labels = _SeriesLabels(
            series=np.empty(rows, np.int64),
            hand=np.empty(rows, np.int64),
            player=np.empty(rows, _SEAT_TYPE),
            seat=np.empty(rows, _SEAT_TYPE),
        )
        lengths, order = self._hand_order()
        sources = _SOURCES_SPACE(rows)
        seat_of = np.zeros(self._players, np.uint8)
        _label_rows(self._first, lengths, order, seatings, seat_of, labels, sources)
        columns = labels._asdict()
        for name, dtype in self._types.items():
            columns[name] = np.empty(rows, dtype)
            _look_up(np.concatenate(self._by_seat[name], axis=1).ravel(), sources, columns[name])
        return columns

    def _hand_order(self) -> tuple[Array, Array]:
        """Return the length of each series, and the indices that sort the hands by number."""
        series = np.concatenate(self._series)
        lengths = np.bincount(series, minlength=self._count)
        order = np.empty(len(series), np.uint32)
        _counting_sort(series, np.cumsum(lengths) - lengths, order)
        return lengths, order


class _SeriesLabels(NamedTuple):
    """The columns that say whose each row is."""

    series: Array
    hand: Array
    player: Array
    seat: Array


def seat_columns(collected: Mapping[str, Array]) -> LogColumns:
    """Return the three columns with which every log starts, from a collector's `columns`."""
    return LogColumns({name: LogColumn(collected[name]) for name in ("hand", "player", "seat")})


@scalar_kernel
def _look_up(table: Array, indices: Array, cells: Array) -> None:
    for row in range(len(indices)):
        cells[row] = table[u64(indices[row])]


@scalar_kernel
def _place(values: Array, seated: Array, hands: int, stride: int, rows: Array) -> None:
    """Copy `values[seat, hand]` to `rows[hand * stride + seated[seat]]`."""
    for start in range(0, hands, _TILE_HANDS):
        for seat in range(len(seated)):
            row = u64(start * stride + seated[seat])
            for value in values[seat][start : min(start + _TILE_HANDS, hands)]:
                rows[row] = value
                row += u64(stride)


@scalar_kernel
def _number_rows(first: int, players: int, hands: Array) -> None:
    """Fill `hands` with the numbers from `first`, each repeated `players` times."""
    row = u64(0)
    for hand in range(first, first + len(hands) // players):
        for _ in range(players):
            hands[row] = hand
            row += u64(1)


@scalar_kernel
def _counting_sort(keys: Array, starts: Array, order: Array) -> None:
    """Fill `order` with the indices of a stable sort. `starts[key]` is the key's first position."""
    for index in range(len(keys)):
        key = u64(keys[index])
        order[u64(starts[key])] = index
        starts[key] += 1


@scalar_kernel
def _label_rows(
    first: int,
    lengths: Array,
    order: Array,
    seatings: Array,
    seat_of: Array,
    labels: _SeriesLabels,
    sources: Array,
) -> None:
    """Fill `labels`, and give each row its index in a flattened [seat, hand] in `sources`.

    `seatings` is such an array, of the players. `seat_of` is working memory, and starts as zeros.
    """
    players, hands = seatings.shape
    row = u64(0)
    position = u64(0)
    for series in range(len(lengths)):
        for hand in range(lengths[series]):
            played = u64(order[position])
            position += u64(1)
            for seat in range(players):
                if seatings[seat, played] != NOBODY:
                    seat_of[u64(seatings[seat, played])] = seat + 1
            for player in range(players):
                if seat_of[player]:
                    labels.series[row] = first + series + 1
                    labels.hand[row] = hand + 1
                    labels.player[row] = player + 1
                    labels.seat[row] = seat_of[player]
                    sources[row] = u64((seat_of[player] - 1) * hands) + played
                    seat_of[player] = 0
                    row += u64(1)
