"""Sessions: hands in a row, with the stacks carried on. Hand h of session s is hand number 2^17 s + h."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.jit import kernel
from ...game.logs import Record
from .simulator import Simulator

LONGEST_SESSION = 100_000
NUMBERS_IN_A_SESSION = 2**17
MOST_SESSIONS = 10**13  # so that hand numbers fit in 64 bits


class Tables(NamedTuple):
    """A row for each session that is still going."""

    session: Array  # its place in `chips` and `hands`
    size: Array
    seated: Array  # [row, seat]: the player
    stacks: Array  # [row, seat], ending in zeros


class Standing(NamedTuple):
    """Indexed [player, session]."""

    chips: Array
    hands: Array


class Round(NamedTuple):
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

    def start(self, count: int) -> Standing:
        chips = np.repeat(np.array(self.stacks, np.int64)[:, None], count, axis=1)
        return Standing(chips, np.zeros_like(chips))

    def play(self, first: int, standing: Standing) -> Iterator[tuple[Tables, Round]]:
        """Yields before each hand, and brings `standing` up to date after it."""
        players, count = standing.chips.shape
        seated = np.tile(np.arange(players), (count, 1))
        tables = Tables(np.arange(count), np.full(count, players), seated, standing.chips.T.copy())
        for hand in range(self.length):
            numbers = (first + tables.session) * NUMBERS_IN_A_SESSION + hand
            round_ = Round(
                numbers, self.strategy_at.take(tables.size[:, None] * players + tables.seated), tables.stacks
            )
            yield tables, round_
            if not (going := carry_on(self.simulator.play(*round_).net(), tables, standing)):
                return
            tables = Tables(*(part[:going] for part in tables))

    def records(self, first: int, count: int) -> Iterator[Record]:
        told: list[list[Record]] = [[] for _ in range(count)]
        for hand, (tables, round_) in enumerate(self.play(first, self.start(count)), 1):
            for session, size, seated, record in zip(
                *(part.tolist() for part in tables[:3]), self.simulator.records(*round_)
            ):
                players = [player + 1 for player in seated[:size]]
                told[session].append({"hand": hand, "session": first + session + 1, "players": players, **record})
        for records in told:
            yield from records


@kernel
def carry_on(net: Array, tables: Tables, standing: Standing) -> int:
    """Pay a hand, move the deal on, and bring the sessions that go on to the front. Returns how many they are."""
    players, going = len(net), 0
    for row in range(len(tables.session)):
        session, dealer = tables.session[row], -1
        for seat in range(tables.size[row] - 1, -1, -1):
            player = tables.seated[row, seat]
            standing.chips[player, session] += net[seat, row]
            standing.hands[player, session] += 1
            dealer = player if standing.chips[player, session] else dealer
        size = 0
        for turn in range(dealer + 1, dealer + 1 + players):
            player = turn - players * (turn >= players)
            tables.seated[going, size], tables.stacks[going, size] = player, standing.chips[player, session]
            size += standing.chips[player, session] > 0
        for seat in range(size, players):
            tables.stacks[going, seat] = 0
        tables.session[going], tables.size[going] = session, size
        going += size > 1
    return going
