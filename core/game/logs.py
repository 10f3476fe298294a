"""Hand logs: a line of JSON for each hand, or a row of CSV for each hand and player."""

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
    path: FilePath
    delimiter: str | None  # None for JSON


def log_file(path: FilePath | None, decimal_comma: bool, options: dict[str, Any]) -> LogFile | None:
    if path is None:
        return None
    refuse_together(log=path, checkpoint=options.get("checkpoint"))
    if file_suffix(path) not in ("jsonl", "csv") and not is_stream(path):
        raise InputError(f"the log {path} must end in .jsonl or .csv")
    check_writable(path)
    delimiter = ";" if BOOLEAN.read("decimal_comma", decimal_comma) else ","
    return LogFile(path, delimiter if file_suffix(path) == "csv" else None)


def numbered_records(
    first: int, count: int, players: int, rotate: bool, play: Callable[[Array, Array], list[Record]]
) -> Iterator[Record]:
    """The records of `count` hands in order. `play` takes hand numbers and the player in each seat."""
    for start in range(first, first + count, LANES):
        records = {}
        for numbers, seated in seatings(start, min(LANES, first + count - start), players, rotate):
            seats = {"players": (seated + 1).tolist()} if rotate else {}
            for number, record in zip(numbers.tolist(), play(numbers, seated)):
                records[number] = {"hand": number + 1, **seats, **record}
        yield from (records[number] for number in sorted(records))


@dataclass(frozen=True)
class LogFormat:
    """`records(first, count)` plays hands again; `results(record)` gives each seat's last CSV cells."""

    records: Callable[[int, int], Iterator[Record]]
    results: Callable[[Record], list[tuple[object, ...]]]
    columns: tuple[str, ...]

    def log(self, file: LogFile | None) -> LogOutput | None:
        if file is None:
            return None
        if file.delimiter is None:
            return LogOutput(file.path, "", self._jsonl)
        header = file.delimiter.join(("hand", "player", "seat", "dealt", *self.columns))
        return LogOutput(file.path, header + "\n", partial(self._csv, file.delimiter))

    def _jsonl(self, first: int, count: int) -> str:
        encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
        return "".join(encode(record) + "\n" for record in self.records(first, count))

    def _csv(self, delimiter: str, first: int, count: int) -> str:
        lines = []
        for record in self.records(first, count):
            results = self.results(record)
            players = record.get("players", range(1, len(results) + 1))
            for player, seat in sorted(zip(players, range(len(results)))):
                cells = (
                    record["hand"],
                    player,
                    seat + 1,
                    " ".join(record["dealt"][seat]),
                    *results[seat],
                )
                lines.append(delimiter.join(map(str, cells)) + "\n")
        return "".join(lines)
