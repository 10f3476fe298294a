"""Following each player's stack or total from one hand of a log to the next."""

from collections.abc import Sequence
from typing import Any

from ..errors import brief_repr
from .faults import Fault

MAX_FOLLOWED = 10_000  # sessions or matches that may be under way at once

SeatFigures = Sequence[int | None]  # by seat; None where it is not known


class Ledger:
    """The hands of a series have the same value under the key `series`, and each should start as the last ended."""

    def __init__(self, series: str, figure: str) -> None:
        self._series, self._figure = series, figure
        self._endings: dict[str, tuple[object, dict[str, int | None]]] = {}
        self.followed = 0

    def carry(
        self, record: dict[str, Any], given: SeatFigures | None, result: SeatFigures
    ) -> SeatFigures:
        """Enter a good hand, and return what its seats started with. `given` is what the record says of that."""
        if record.get(self._series) is None or type(record.get("players")) is not list:
            return given or [None] * len(result)
        name, number, players = (
            str(record[self._series]),
            record.get("hand"),
            list(map(str, record["players"])),
        )
        last, ending = self._endings.pop(name, (None, {}))
        is_next = type(last) is int and number == last + 1
        carried = [ending.get(player) if is_next else None for player in players]
        start = given or carried
        after = [
            None if had is None or got is None else had + got for had, got in zip(start, result)
        ]
        self._endings[name] = number, dict(zip(players, after))
        if len(self._endings) > MAX_FOLLOWED:
            del self._endings[next(iter(self._endings))]
        self.followed += any(each is not None for each in carried)
        for player, left, starts in zip(record["players"], carried, start):
            if left not in (None, starts):
                told = f"player {brief_repr(player)} ended hand {last} with {left}, and starts this one with {starts}"
                raise Fault(f"{self._figure}: {told}", self._figure)
        return start
