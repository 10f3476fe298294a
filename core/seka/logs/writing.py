"""What a Seka log says of each hand, as columns or as lines of JSON.

The columns need only each hand's cards and outcome, so they are read as the job plays. A line of
JSON has every move, so for that the hand is played again by the rules, which leave a trace.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from ...engine.arrays import Array
from ...engine.tally import Tally
from ...game.hand_columns import NOBODY, HandRows, LogColumn, LogColumns, SeriesRows, seat_columns
from ...game.logs import HandLines, json_members, json_numbers
from ...game.seating import seatings
from ..rules.scoring import KINDS, Ranking, ranking_of
from ..simulator.jobs import HandsJob
from ..simulator.outcomes import Outcomes
from ..simulator.sessions import HAND_NUMBERS_PER_SESSION, PlayedHands, Sessions, SessionWatcher
from ..simulator.simulator import Simulator

_HAND_TYPES: dict[str, type] = {"dealt": np.uint16, "net": np.int64}

# Sessions are only quick when many are played side by side, but their hands then wait in memory.
# The smallest chunk may have so many rows, or one session if that is longer.
_SESSION_ROWS = 2**20
_JSON_SESSION_ROWS = 2**18


@dataclass(frozen=True)
class HandsLog:
    """The `LogSource` of single hands."""

    job: HandsJob

    def grain(self, is_json: bool) -> int:
        """Return the fewest hands to log at a time."""
        return self.job.grain

    def columns(self, first: int, count: int) -> tuple[Tally, LogColumns]:
        """Return the tally of some hands, and a row for each hand and player."""
        job = self.job
        rows = HandRows(first, count, job.simulator.players, job.rotate, _HAND_TYPES)

        def add_rows(numbers: Array, seated: Array, outcomes: Outcomes) -> None:
            rows.add(numbers, seated, {"dealt": outcomes.hands, "net": outcomes.net()})

        tally = job.run(first, count, add_rows)
        collected = rows.columns()
        columns = _seka_columns(job.simulator, collected)
        if job.stacks:
            by_player = np.array([0, *job.stacks], np.int64)  # players count from 1
            columns["stack"] = LogColumn(collected["player"], by_player)
        return tally, columns

    def json_lines(self, first: int, count: int) -> tuple[Tally, list[str]]:
        """Return the tally of some hands, and a line for each."""
        return self.job.run(first, count), self.lines(first, count)

    def lines(self, first: int, count: int) -> list[str]:
        """Return the JSON line of each of `count` hands, numbered from `first`."""
        job = self.job
        lines = HandLines()
        for numbers, seated in seatings(first, count, job.simulator.players, job.rotate):
            seating = json_members({"players": (seated + 1).tolist()}) if job.rotate else ""
            texts = job.simulator.json_members(numbers, seated, job.stacks_by_seat(seated))
            hands = zip(numbers.tolist(), texts)
            lines.add(numbers, [f'{{"hand":{hand + 1}{seating}{text}}}\n' for hand, text in hands])
        return lines.in_order()


class LoggedSessions(Protocol):
    """A job of sessions."""

    @property
    def sessions(self) -> Sessions:
        """The sessions that it plays."""

    @property
    def grain(self) -> int:
        """The smallest chunk."""

    def run(self, first: int, count: int, watcher: SessionWatcher, /) -> Tally:
        """Return the tally of a chunk, and show each batch of its hands to `watcher`."""


@dataclass(frozen=True)
class SessionsLog:
    """The `LogSource` of sessions."""

    job: LoggedSessions

    def grain(self, is_json: bool) -> int:
        """Return the fewest sessions to log at a time. They are held until all have ended."""
        sessions = self.job.sessions
        most_rows = sessions.length * len(sessions.stacks)
        limit = _JSON_SESSION_ROWS if is_json else _SESSION_ROWS
        return min(self.job.grain, max(limit // most_rows, 1))

    def columns(self, first: int, count: int) -> tuple[Tally, LogColumns]:
        """Return the tally of some sessions, and a row for each hand and each player in it."""
        sessions = self.job.sessions
        types = _HAND_TYPES | {"stack": np.int64}
        if sessions.max_rebuys:
            types["rebuys"] = np.int64
        rows = SeriesRows(first, count, len(sessions.stacks), HAND_NUMBERS_PER_SESSION, types)

        def add_rows(hands: PlayedHands) -> None:
            stacks = hands.tables.stacks
            by_seat = {"dealt": hands.dealt, "net": hands.net, "stack": stacks.T}
            if sessions.max_rebuys:
                by_seat["rebuys"] = _rebuys(hands).T
            seated = np.where(stacks > 0, hands.tables.seated, NOBODY)
            rows.add(hands.next_hands.numbers, seated, by_seat)

        tally = self.job.run(first, count, add_rows)
        collected = rows.columns()
        columns = _seka_columns(sessions.simulator, collected)
        columns["stack"] = LogColumn(collected["stack"])
        columns["session"] = LogColumn(collected["series"])
        if sessions.max_rebuys:
            columns["rebuys"] = LogColumn(collected["rebuys"])
        return tally, columns

    def json_lines(self, first: int, count: int) -> tuple[Tally, list[str]]:
        """Return the tally of some sessions, and a line for each of their hands."""
        lines = HandLines()

        def add_lines(hands: PlayedHands) -> None:
            lines.add(hands.next_hands.numbers, self._lines(hands))

        return self.job.run(first, count, add_lines), lines.in_order()

    def _lines(self, hands: PlayedHands) -> list[str]:
        numbers = hands.next_hands.numbers
        sizes = hands.tables.size
        hand = int(numbers[0]) % HAND_NUMBERS_PER_SESSION + 1  # the same in every session
        sessions = (numbers // HAND_NUMBERS_PER_SESSION + 1).tolist()
        seatings = json_numbers(hands.tables.seated + 1, sizes)
        texts = self.job.sessions.simulator.json_members(*hands.next_hands)
        rebuys = [""] * len(numbers)
        if self.job.sessions.max_rebuys:
            rebuys = [f',"rebuys":{chips}' for chips in json_numbers(_rebuys(hands), sizes)]
        return [
            f'{{"hand":{hand},"session":{session},"players":{players}{text}{bought}}}\n'
            for session, players, text, bought in zip(sessions, seatings, texts, rebuys)
        ]


def _rebuys(hands: PlayedHands) -> Array:
    """Return [hand, seat]: the chips that the seat's player bought before the hand."""
    bought: Array = hands.totals.bought[hands.tables.seated, hands.tables.session[:, None]]
    return bought


def _seka_columns(simulator: Simulator, collected: dict[str, Array]) -> LogColumns:
    cells = _hand_cells(ranking_of(simulator.rules))
    columns = seat_columns(collected)
    for name, table in cells._asdict().items():
        columns[name] = LogColumn(collected["dealt"], table)
    columns["net"] = LogColumn(collected["net"])
    return columns


class _HandCells(NamedTuple):
    """The cells that depend only on a player's cards, by the hand's row in `Deck.hands`."""

    dealt: Array
    kind: Array
    points: Array


@lru_cache(maxsize=8)
def _hand_cells(ranking: Ranking) -> _HandCells:
    kinds = np.array([holding.kind for holding in ranking.holdings], np.array(KINDS).dtype)
    points = np.array([holding.points for holding in ranking.holdings], np.int16)
    dealt = np.array([" ".join(cards) for cards in ranking.deck.hand_names])
    return _HandCells(dealt, kinds[ranking.holding], points[ranking.holding])
