"""Sessions: hands in a row, with the stacks carried on. Hand h of session s is hand number 2^17 s + h."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.jit import scalar_kernel, u64
from ...engine.lanes import pick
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
            round_ = Round(numbers, self._strategies(tables), tables.stacks)
            yield tables, round_
            if not (going := carry_on(self.simulator.play(*round_).net(), tables, standing)):
                return
            tables = Tables(*(part[:going] for part in tables))

    def _strategies(self, tables: Tables) -> Array:
        if (self.strategy_at == self.strategy_at[-1]).all():  # they are the same at a table of any size
            return tables.seated
        return self.strategy_at[tables.size[:, None], tables.seated]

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


@scalar_kernel
def carry_on(net: Array, tables: Tables, standing: Standing) -> int:
    """Pay a hand, move the deal on, and bring the sessions that go on to the front. Returns how many they are."""
    players, going = u64(len(net)), u64(0)
    for row in range(u64(len(tables.session))):
        session, dealer = u64(tables.session[row]), players
        for seat in range(u64(tables.size[row])):
            player = u64(tables.seated[row, seat])
            standing.chips[player, session] = chips = tables.stacks[row, seat] + net[seat, row]
            standing.hands[player, session] += 1
            dealer = pick((dealer == players) & (chips > 0), player, dealer)
        size, player = u64(0), min(dealer, players - u64(1))
        for seat in range(players):
            player = pick(player + u64(1) < players, player + u64(1), u64(0))
            chips, tables.stacks[going, seat] = standing.chips[player, session], 0
            if chips:
                tables.seated[going, size], tables.stacks[going, size] = player, chips
                size += u64(1)
        tables.session[going], tables.size[going] = session, size
        going += u64(size > 1)
    return int(going)
