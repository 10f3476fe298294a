"""Seka's hands in a CSV log."""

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
    """`columns` are those of `stack` and `session` that the records have."""
    return LogFormat(
        records, partial(_log_cells, ranking_of(rules)), ("kind", "points", "net", *columns)
    ).log(file)


def _log_cells(ranking: Ranking, record: Record) -> list[tuple[object, ...]]:
    session = [record["session"]] if "session" in record else []
    return [
        (
            *ranking.holding_named(cards)[:2],
            net,
            *record.get("stacks", [])[seat : seat + 1],
            *session,
        )
        for seat, (cards, net) in enumerate(zip(record["dealt"], record["net"]))
    ]
