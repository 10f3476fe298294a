"""Sessions: hands in a row, with the stacks carried on. Hand h of session s is hand number 2^17 s + h."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.lanes import select
from ...engine.numba_ext.jit import scalar_kernel, u64
from ...game.checking import Record
from .simulator import Simulator

MAX_SESSION_HANDS = 100_000
HAND_NUMBERS_PER_SESSION = 2**17
MAX_SESSIONS = 10**13  # so that hand numbers fit in 64 bits


class SessionTables(NamedTuple):
    """A row for each session that is still going."""

    session: Array  # its place in `chips` and `hands`
    size: Array
    seated: Array  # [row, seat]: the player
    stacks: Array  # [row, seat], ending in zeros


class SessionTotals(NamedTuple):
    """Indexed [player, session]."""

    chips: Array
    hands: Array


class NextHands(NamedTuple):
    """The next hand of each session that is still going, as `Simulator.play` takes them."""

    numbers: Array
    seated: Array
    stacks: Array


@dataclass(frozen=True)
class Sessions:
    simulator: Simulator
    strategy_at: Array  # [table size, player]: an index into the simulator's strategies
    stacks: tuple[int, ...]
    length: int

    def start(self, count: int) -> SessionTotals:
        chips = np.repeat(np.array(self.stacks, np.int64)[:, None], count, axis=1)
        return SessionTotals(chips, np.zeros_like(chips))

    def play(
        self, first: int, standing: SessionTotals
    ) -> Iterator[tuple[SessionTables, NextHands]]:
        """Yields before each hand, and brings `standing` up to date after it."""
        players, count = standing.chips.shape
        seated = np.tile(np.arange(players), (count, 1))
        tables = SessionTables(
            np.arange(count), np.full(count, players), seated, standing.chips.T.copy()
        )
        for hand in range(self.length):
            numbers = (first + tables.session) * HAND_NUMBERS_PER_SESSION + hand
            round_ = NextHands(numbers, self._strategies(tables), tables.stacks)
            yield tables, round_
            if not (
                going := advance_sessions(self.simulator.play(*round_).net(), tables, standing)
            ):
                return
            tables = SessionTables(*(part[:going] for part in tables))

    def _strategies(self, tables: SessionTables) -> Array:
        if (
            self.strategy_at == self.strategy_at[-1]
        ).all():  # they are the same at a table of any size
            return tables.seated
        return self.strategy_at[tables.size[:, None], tables.seated]

    def records(self, first: int, count: int) -> Iterator[Record]:
        told: list[list[Record]] = [[] for _ in range(count)]
        for hand, (tables, round_) in enumerate(self.play(first, self.start(count)), 1):
            for session, size, seated, record in zip(
                *(part.tolist() for part in tables[:3]), self.simulator.records(*round_)
            ):
                players = [player + 1 for player in seated[:size]]
                told[session].append(
                    {"hand": hand, "session": first + session + 1, "players": players, **record}
                )
        for records in told:
            yield from records


@scalar_kernel
def advance_sessions(net: Array, tables: SessionTables, standing: SessionTotals) -> int:
    """Pay a hand, move the deal on, and bring the sessions that go on to the front. Returns how many they are."""
    players, going = u64(len(net)), u64(0)
    for row in range(u64(len(tables.session))):
        session, dealer = u64(tables.session[row]), players
        for seat in range(u64(tables.size[row])):
            player = u64(tables.seated[row, seat])
            standing.chips[player, session] = chips = tables.stacks[row, seat] + net[seat, row]
            standing.hands[player, session] += 1
            dealer = select((dealer == players) & (chips > 0), player, dealer)
        size, player = u64(0), min(dealer, players - u64(1))
        for seat in range(players):
            player = select(player + u64(1) < players, player + u64(1), u64(0))
            chips, tables.stacks[going, seat] = standing.chips[player, session], 0
            if chips:
                tables.seated[going, size], tables.stacks[going, size] = player, chips
                size += u64(1)
        tables.session[going], tables.size[going] = session, size
        going += u64(size > 1)
    return int(going)
