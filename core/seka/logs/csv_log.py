"""The columns that Seka adds to a CSV log of hands."""

from collections.abc import Callable, Iterator
from functools import partial

from ...game.checking import Record
from ...game.logs import LogFile, LogFormat
from ...runs.run import LogOutput
from ..rules.scoring import Ranking, ranking_of
from ..rules.settings import Rules


def log_output(
    file: LogFile | None,
    records: Callable[[int, int], Iterator[Record]],
    rules: Rules,
    *columns: str,
) -> LogOutput | None:
    """Return what the runner needs to write a log, or None if there is no file.

    `columns` names those of `stack`, `session` and `rebuys` that the records have.
    """
    seat_cells = partial(_seat_cells, ranking_of(rules))
    return LogFormat(records, seat_cells, ("kind", "points", "net", *columns)).log(file)


def _seat_cells(ranking: Ranking, record: Record) -> list[tuple[object, ...]]:
    """Return each seat's kind, points and net, then any stack, session and rebuys."""
    rows = []
    for seat, cards in enumerate(record["dealt"]):
        holding = ranking.holding_named(cards)
        cells: list[object] = [holding.kind, holding.points, record["net"][seat]]
        if "stacks" in record:
            cells.append(record["stacks"][seat])
        if "session" in record:
            cells.append(record["session"])
        if "rebuys" in record:
            cells.append(record["rebuys"][seat])
        rows.append(tuple(cells))
    return rows
