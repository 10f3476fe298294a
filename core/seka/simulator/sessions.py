"""Sessions: hands in a row, with the stacks carried on.

Many sessions are played side by side, so that one batch holds the next hand of each. Hand h of
session s, both counted from 0, has the number `s * HAND_NUMBERS_PER_SESSION + h`.

A *rebuy* is a player's starting stack, bought again between two hands after they have lost it all.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...engine.numba_ext.jit import kernel_helper, scalar_kernel, u64
from ...engine.numba_ext.side_by_side import KernelCall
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
    """Where every session stands, finished or not. `Sessions.play` says when it is up to date."""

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
        self,
        first: int,
        totals: SessionTotals,
        stops: Sequence[int],
        watcher: SessionWatcher | None = None,
    ) -> Iterator[SessionTotals]:
        """Play the sessions numbered from `first`, one for each column of `totals`.

        This brings `totals` up to date and yields it after each count of hands in `stops`.
        """
        tables = _first_tables(totals)
        for hand in range(self.length):
            if len(tables.session):
                tables = self._play_hand(first, hand, tables, totals, watcher)
            if hand + 1 in stops:
                update_totals(tables, totals, hand + 1)
                yield totals

    def kernel_calls(self) -> list[KernelCall]:
        """Return the calls that `play` will make of the kernels that are slowest to compile."""
        totals = self.start(1)
        tables = _first_tables(totals)
        outcomes = (np.zeros((1, 1), np.int32), np.zeros(1, np.uint32))
        slowest, *others = self.simulator.kernel_calls(is_one_table=False)
        return [slowest, KernelCall(advance_sessions, (*outcomes, tables, totals, 0)), *others]

    def _play_hand(
        self,
        first: int,
        hand: int,
        tables: SessionTables,
        totals: SessionTotals,
        watcher: SessionWatcher | None,
    ) -> SessionTables:
        """Play one hand at each table, and return the tables that go on."""
        numbers = tables.session * HAND_NUMBERS_PER_SESSION
        numbers += first * HAND_NUMBERS_PER_SESSION + hand
        next_hands = NextHands(numbers, self._strategies(tables), tables.stacks)
        outcomes = self.simulator.play(*next_hands)
        played = (outcomes.rows, outcomes.row_of, tables, totals)
        if watcher:
            # The watcher may play the hands again, which overwrites their outcomes.
            net = outcomes.net()
            played = (net.T.copy(), np.arange(len(numbers), dtype=np.uint32), tables, totals)
            watcher(PlayedHands(tables, next_hands, totals, outcomes.hands, net))
        if self.max_rebuys and hand + 1 < self.length:
            make_rebuys(*played, np.array(self.stacks, np.int64), self.max_rebuys)
        going_on = advance_sessions(*played, hand + 1)
        return SessionTables(*(array[:going_on] for array in tables))

    @cached_property
    def _is_same_at_every_size(self) -> bool:
        return bool((self.strategy_at == self.strategy_at[-1]).all())

    def _strategies(self, tables: SessionTables) -> Array:
        """Return [row, seat]: the index of the policy that plays there."""
        if self._is_same_at_every_size:
            return tables.seated
        return self.strategy_at[tables.size[:, None], tables.seated]


def _first_tables(totals: SessionTotals) -> SessionTables:
    """Return the tables of sessions that have not begun, with each player in their own seat."""
    players, count = totals.chips.shape
    return SessionTables(
        session=np.arange(count),
        size=np.full(count, players),
        seated=np.tile(np.arange(players, dtype=np.int8), (count, 1)),
        stacks=totals.chips.T.copy(),
    )


def next_seating(seated: Sequence[int], chips: Sequence[int]) -> list[int]:
    """Return the player in each seat of the next hand, as `advance_sessions` seats them.

    `seated` gives the players of the last hand by seat, counted from 0, and `chips` gives what
    every player of the session holds after it.
    """
    players = len(chips)
    tables = SessionTables(
        session=np.zeros(1, np.int64),
        size=np.array([len(seated)], np.int64),
        seated=np.zeros((1, players), np.int8),
        stacks=np.zeros((1, players), np.int64),
    )
    tables.seated[0, : len(seated)] = seated
    tables.stacks[0, : len(seated)] = [chips[player] for player in seated]
    totals = SessionTotals(*np.zeros((len(SessionTotals._fields), players, 1), np.int64))
    advance_sessions(np.zeros((1, players), np.int32), np.zeros(1, np.uint32), tables, totals, 0)
    return [int(player) for player in tables.seated[0, : tables.size[0]]]


@scalar_kernel
def make_rebuys(
    nets: Array,
    row_of: Array,
    tables: SessionTables,
    totals: SessionTotals,
    stacks: Array,
    max_rebuys: int,
) -> None:
    """Sell `stacks[player]` to each player whom their hand ruins, if they have a rebuy left.

    Call this before `advance_sessions`, with the same first arguments. That then keeps those
    players at the table.
    """
    for row in range(u64(len(tables.session))):
        session = u64(tables.session[row])
        for seat in range(u64(tables.size[row])):
            player = u64(tables.seated[row, seat])
            totals.bought[player, session] = 0
            is_bust = tables.stacks[row, seat] + nets[row_of[row], seat] == 0
            if is_bust and totals.rebuys[player, session] < max_rebuys:
                totals.rebuys[player, session] += 1
                totals.bought[player, session] = stacks[player]
                tables.stacks[row, seat] += stacks[player]


@scalar_kernel
def advance_sessions(
    nets: Array, row_of: Array, tables: SessionTables, totals: SessionTotals, hands: int
) -> int:
    """Pay each session's hand from `nets[row_of[row], seat]`, and seat its players for the next.

    The players who have chips keep their order. The first of them deals the next hand, and so
    moves to the last seat. The sessions that go on are moved to the front of `tables`. Return how
    many they are. `totals` is brought up to date only for players whose session ends here, after
    so many `hands`.
    """
    going_on = u64(0)
    for row in range(u64(len(tables.session))):
        session = u64(tables.session[row])
        outcome = row_of[row]
        dealer = last_seat = u64(0)
        dealers_chips = 0
        for seat in range(u64(tables.size[row])):
            player = u64(tables.seated[row, seat])
            chips = tables.stacks[row, seat] + nets[outcome, seat]
            if not chips:
                _record(totals, player, session, 0, hands)
            elif not dealers_chips:
                dealer = player
                dealers_chips = chips
            else:
                tables.seated[going_on, last_seat] = player
                tables.stacks[going_on, last_seat] = chips
                last_seat += u64(1)
        tables.seated[going_on, last_seat] = dealer
        tables.stacks[going_on, last_seat] = dealers_chips
        size = last_seat + u64(1)
        for seat in range(size, u64(tables.stacks.shape[1])):
            tables.stacks[going_on, seat] = 0
        tables.session[going_on] = session
        tables.size[going_on] = size
        if size > 1:
            going_on += u64(1)
        else:  # the next session overwrites this row
            _record(totals, dealer, session, dealers_chips, hands)
    return int(going_on)


@scalar_kernel
def update_totals(tables: SessionTables, totals: SessionTotals, hands: int) -> None:
    """Write to `totals` what each player who is still at a table has, after so many hands."""
    for row in range(u64(len(tables.session))):
        session = u64(tables.session[row])
        for seat in range(u64(tables.size[row])):
            _record(totals, u64(tables.seated[row, seat]), session, tables.stacks[row, seat], hands)


@kernel_helper
def _record(totals: SessionTotals, player: int, session: int, chips: int, hands: int) -> None:
    totals.chips[player, session] = chips
    totals.hands[player, session] = hands
