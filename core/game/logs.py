"""Writing hand logs: a line of JSON for each hand, or a row of CSV for each hand and player."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from ..engine.arrays import Array
from ..engine.lanes import LANES
from ..errors import InputError
from ..files import FilePath, check_writable, file_suffix, is_stream
from ..inputs.validators import BOOLEAN
from ..runs.jobs import refuse_together
from ..runs.run import LogOutput
from .checking import Record
from .seating import seatings


class LogFile(NamedTuple):
    """Where a log goes, and in which format."""

    path: FilePath
    delimiter: str | None  # of CSV; None for JSON lines


def log_file(path: FilePath | None, decimal_comma: bool, options: dict[str, Any]) -> LogFile | None:
    """Check `--log` against the run's other options, and return its file if one is named."""
    if path is None:
        return None
    refuse_together(log=path, checkpoint=options.get("checkpoint"))
    if file_suffix(path) not in ("jsonl", "csv") and not is_stream(path):
        raise InputError(f"the log {path} must end in .jsonl or .csv")
    check_writable(path)
    delimiter = ";" if BOOLEAN.read("decimal_comma", decimal_comma) else ","
    return LogFile(path, delimiter if file_suffix(path) == "csv" else None)


def numbered_records(
    first: int,
    count: int,
    players: int,
    rotate: bool,
    play_hands: Callable[[Array, Array], list[Record]],
) -> Iterator[Record]:
    """Yield the records of `count` hands in order, from hand `first`, which counts from 0.

    `play_hands` is given an array of hand numbers and the player in each seat, and returns their
    records. Hands with one seating are played together, so each block is sorted afterwards.
    """
    end = first + count
    for start in range(first, end, LANES):
        records = {}
        for numbers, seated in seatings(start, min(LANES, end - start), players, rotate):
            seating = {"players": (seated + 1).tolist()} if rotate else {}
            for number, record in zip(numbers.tolist(), play_hands(numbers, seated)):
                records[number] = {"hand": number + 1, **seating, **record}
        yield from (records[number] for number in sorted(records))


@dataclass(frozen=True)
class LogFormat:
    """How a game's hands are written to a log."""

    records: Callable[[int, int], Iterator[Record]]  # replays `count` hands from the `first`
    results: Callable[[Record], list[tuple[object, ...]]]  # each seat's cells for `columns`
    columns: tuple[str, ...]  # the game's own CSV columns, which come last

    def log(self, file: LogFile | None) -> LogOutput | None:
        """Return what the runner needs to write this file, or None if there is no file."""
        if file is None:
            return None
        if file.delimiter is None:
            return LogOutput(file.path, "", self._json_lines)
        header = file.delimiter.join(("hand", "player", "seat", "dealt", *self.columns))
        return LogOutput(file.path, header + "\n", partial(self._csv_lines, file.delimiter))

    def _json_lines(self, first: int, count: int) -> str:
        encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
        return "".join(encode(record) + "\n" for record in self.records(first, count))

    def _csv_lines(self, delimiter: str, first: int, count: int) -> str:
        lines = []
        for record in self.records(first, count):
            results = self.results(record)
            players = record.get("players", range(1, len(results) + 1))
            for player, seat in sorted(zip(players, range(len(results)))):
                cards = " ".join(record["dealt"][seat])
                cells = (record["hand"], player, seat + 1, cards, *results[seat])
                lines.append(delimiter.join(map(str, cells)) + "\n")
        return "".join(lines)
