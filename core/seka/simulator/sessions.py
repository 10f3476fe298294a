"""Sessions: hands in a row, with the stacks carried on.

Many sessions are played side by side, so that one batch holds the next hand of each. Hand h of
session s, both counted from 0, has the number `s * HAND_NUMBERS_PER_SESSION + h`.

A *rebuy* is a player's starting stack, bought again between two hands after they have lost it all.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.lanes import select
from ...engine.numba_ext.jit import scalar_kernel, u64
from .simulator import Simulator

MAX_SESSION_HANDS = 100_000
HAND_NUMBERS_PER_SESSION = 2**17
MAX_SESSIONS = 10**13  # so that hand numbers fit in 64 bits


class SessionTables(NamedTuple):
    """A row for each session that is still going."""

    session: Array  # [row]: its column in `SessionTotals`
    size: Array  # [row]: how many players have chips
    seated: Array  # [row, seat]: the player
    stacks: Array  # [row, seat], ending in zeros


class SessionTotals(NamedTuple):
    """Where every session stands, finished or not."""

    chips: Array  # [player, session]
    hands: Array  # [player, session]: how many the player has been dealt into
    rebuys: Array  # [player, session]: how many the player has made
    bought: Array  # [player, session]: the chips that the player bought for the next hand


class NextHands(NamedTuple):
    """The next hand of each session that is still going, as `Simulator.play` takes them."""

    numbers: Array
    seated: Array
    stacks: Array


class PlayedHands(NamedTuple):
    """The hands that the sessions have just played, before their chips change hands."""

    tables: SessionTables
    next_hands: NextHands
    totals: SessionTotals
    dealt: Array  # [seat, row]: the first deal, as rows of `Deck.hands`
    net: Array  # [seat, row]


SessionWatcher = Callable[[PlayedHands], None]


@dataclass(frozen=True)
class Sessions:
    """Sessions of up to `length` hands, which all start from the same stacks."""

    simulator: Simulator
    strategy_at: Array  # [table size, player]: an index into the simulator's policies
    stacks: tuple[int, ...]  # by player
    length: int
    max_rebuys: int = 0  # for each player

    def start(self, count: int) -> SessionTotals:
        """Return the totals of so many sessions, before their first hand."""
        chips = np.repeat(np.array(self.stacks, np.int64)[:, None], count, axis=1)
        return SessionTotals(chips, *np.zeros((3, *chips.shape), np.int64))

    def nets(self, totals: SessionTotals) -> Array:
        """Return [player, session]: each player's chips, less all those that they have bought."""
        stacks = np.array(self.stacks, np.int64)[:, None]
        spent = stacks * (1 + totals.rebuys) if self.max_rebuys else stacks
        nets: Array = totals.chips - spent
        return nets

    @property
    def max_losses(self) -> list[int]:
        """The chips that each player has lost if they leave for good."""
        return [stack * (1 + self.max_rebuys) for stack in self.stacks]

    def play(
        self, first: int, totals: SessionTotals, watcher: SessionWatcher | None = None
    ) -> Iterator[tuple[SessionTables, NextHands]]:
        """Play the sessions numbered from `first`, one for each column of `totals`.

        This yields before each hand, and brings `totals` up to date after it.
        """
        players, count = totals.chips.shape
        tables = SessionTables(
            session=np.arange(count),
            size=np.full(count, players),
            seated=np.tile(np.arange(players), (count, 1)),
            stacks=totals.chips.T.copy(),
        )
        for hand in range(self.length):
            numbers = (first + tables.session) * HAND_NUMBERS_PER_SESSION + hand
            next_hands = NextHands(numbers, self._strategies(tables), tables.stacks)
            yield tables, next_hands
            outcomes = self.simulator.play(*next_hands)
            net = outcomes.net()
            if watcher:
                watcher(PlayedHands(tables, next_hands, totals, outcomes.hands, net))
            if self.max_rebuys and hand + 1 < self.length:
                make_rebuys(net, tables, totals, np.array(self.stacks, np.int64), self.max_rebuys)
            going_on = advance_sessions(net, tables, totals)
            if not going_on:
                return
            tables = SessionTables(*(array[:going_on] for array in tables))

    def _strategies(self, tables: SessionTables) -> Array:
        """Return [row, seat]: the index of the policy that plays there."""
        is_same_at_every_size = (self.strategy_at == self.strategy_at[-1]).all()
        if is_same_at_every_size:
            return tables.seated
        return self.strategy_at[tables.size[:, None], tables.seated]


def next_seating(seated: Sequence[int], chips: Sequence[int]) -> list[int]:
    """Return the player in each seat of the next hand, as `advance_sessions` seats them.

    `seated` gives the players of the last hand by seat, counted from 0, and `chips` gives what
    every player of the session holds after it.
    """
    players = len(chips)
    tables = SessionTables(
        session=np.zeros(1, np.int64),
        size=np.array([len(seated)], np.int64),
        seated=np.zeros((1, players), np.int64),
        stacks=np.zeros((1, players), np.int64),
    )
    tables.seated[0, : len(seated)] = seated
    tables.stacks[0, : len(seated)] = [chips[player] for player in seated]
    totals = SessionTotals(*np.zeros((len(SessionTotals._fields), players, 1), np.int64))
    advance_sessions(np.zeros((players, 1), np.int32), tables, totals)
    return [int(player) for player in tables.seated[0, : tables.size[0]]]


@scalar_kernel
def make_rebuys(
    net: Array, tables: SessionTables, totals: SessionTotals, stacks: Array, max_rebuys: int
) -> None:
    """Sell `stacks[player]` to each player whom `net[seat, row]` ruins, if they have a rebuy left.

    Call this before `advance_sessions`, which then keeps those players at the table.
    """
    for row in range(u64(len(tables.session))):
        session = u64(tables.session[row])
        for seat in range(u64(tables.size[row])):
            player = u64(tables.seated[row, seat])
            totals.bought[player, session] = 0
            is_bust = tables.stacks[row, seat] + net[seat, row] == 0
            if is_bust and totals.rebuys[player, session] < max_rebuys:
                totals.rebuys[player, session] += 1
                totals.bought[player, session] = stacks[player]
                tables.stacks[row, seat] += stacks[player]


@scalar_kernel
def advance_sessions(net: Array, tables: SessionTables, totals: SessionTotals) -> int:
    """Pay each session's hand from `net[seat, row]`, and seat its players for the next.

    The sessions that go on are moved to the front of `tables`. Return how many they are.
    """
    players = u64(len(net))
    going_on = u64(0)
    for row in range(u64(len(tables.session))):
        session = u64(tables.session[row])
        # The next dealer is the player in the earliest seat who still has chips.
        dealer = players  # nobody yet
        for seat in range(u64(tables.size[row])):
            player = u64(tables.seated[row, seat])
            chips = tables.stacks[row, seat] + net[seat, row]
            totals.chips[player, session] = chips
            totals.hands[player, session] += 1
            dealer = select((dealer == players) & (chips > 0), player, dealer)
        # Go round the table from the dealer's left, and seat each player who has chips.
        size = u64(0)
        player = min(dealer, players - u64(1))
        for seat in range(players):
            player = select(player + u64(1) < players, player + u64(1), u64(0))
            chips = totals.chips[player, session]
            tables.stacks[going_on, seat] = 0
            if chips:
                tables.seated[going_on, size] = player
                tables.stacks[going_on, size] = chips
                size += u64(1)
        tables.session[going_on] = session
        tables.size[going_on] = size
        going_on += u64(size > 1)  # otherwise the next session overwrites this row
    return int(going_on)
