"""Following a log from one hand to the next: each player's balance, and who deals.

A *series* is a Seka session or a Golf match, and a *balance* is a stack or a total. Within a
series, each player must start a hand with the balance that they ended the last one with, plus any
chips that they have bought since, and the deal must move on by one seat.

Several series may be interleaved in one log, and each may run oldest or newest first. A step
against that direction starts the series again, as when one file holds several evenings.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from ..errors import brief_repr
from .checking import LoggedHand, SeatFigures
from .faults import Fault
from .hand_order import HandOrder, hand_order

MAX_OPEN_SERIES = 10_000  # beyond this, the one that has been idle longest is forgotten
_OLDEST_FIRST = 1
_NEWEST_FIRST = -1


class Balances(NamedTuple):
    """What one hand says of its players' balances."""

    start: SeatFigures | None  # None if it must be carried from the hand before
    change: SeatFigures
    bought: Sequence[int] | None = None  # since the hand before; `start` includes it


class LedgerRules(NamedTuple):
    """What the ledger needs to know of a game."""

    series_key: str  # "session" or "match"
    balance_key: str  # "stacks" or "totals"; also the kind of a fault in them
    balances_of: Callable[[LoggedHand], Balances | None]  # None for a hand that has none
    # Returns a fault if a hand should not have been played with these starting balances.
    start_fault: Callable[[LoggedHand, SeatFigures], Fault | None] = lambda hand, start: None
    purchase_key: str | None = None  # "rebuys", in a game where a player may add to their balance


@dataclass(slots=True)
class _LedgerHand:
    """A hand in the ledger. One that broke the rules holds its position, but has no balances."""

    hand: LoggedHand  # its `fault` is set once the ledger has found one
    players: list[str]  # by seat
    start: SeatFigures | None = None
    change: SeatFigures | None = None
    bought: Sequence[int] | None = None

    def ending(self) -> dict[str, int]:
        """Return each player's balance after the hand, where it is known."""
        return {
            player: start + change
            for player, start, change in zip(self.players, self.start or (), self.change or ())
            if start is not None and change is not None
        }


@dataclass
class _SeriesTail:
    """The latest lines of one series.

    `waiting` is in the order of the log, and holds only the latest hand if the log runs oldest
    first. Otherwise it also holds later hands whose balances rest on a hand that is yet to come.
    """

    waiting: list[tuple[HandOrder, _LedgerHand]] = field(default_factory=list)
    direction: int = 0  # 0 until two hands without a gap have shown it


class Ledger:
    """Takes a log's hands in order, and yields those that do not follow from the hand before."""

    def __init__(self, rules: LedgerRules) -> None:
        self._rules = rules
        self._series: dict[str, _SeriesTail] = {}
        self.followed = 0  # hands whose starting balances were compared or carried
        self.not_followed = 0  # hands that have balances, where that could not be done
        self.first_not_followed: tuple[int, str] | None = None  # its line, and the reason

    def add(self, hand: LoggedHand) -> Iterator[LoggedHand]:
        """Take the next hand, and yield each hand that is then found faulty, with its fault.

        In a log that runs newest first, those are on earlier lines.
        """
        entry = self._new_entry(hand)
        order = hand_order(hand.record.get("hand"))
        series_name = hand.record.get(self._rules.series_key)
        if series_name is None:
            self._skip(entry, f'it has no "{self._rules.series_key}"')
        elif type(hand.record.get("players")) is not list:
            self._skip(entry, 'it does not list its "players"')
        elif order is None:
            self._skip(entry, 'its "hand" is neither a number nor an ISO 8601 time')
        else:
            yield from self._add_to_series(str(series_name), order, entry)
        yield from self._check_start(entry)

    def finish(self) -> Iterator[LoggedHand]:
        """Yield the faults of the hands that were still waiting when the log ended."""
        for series in self._series.values():
            yield from self._follow_waiting(series)

    def _new_entry(self, hand: LoggedHand) -> _LedgerHand:
        if hand.fault:
            return _LedgerHand(hand, [])
        players: Any = hand.record.get("players")
        names = list(map(str, players)) if type(players) is list else []
        balances = self._rules.balances_of(hand) or (None, None)
        return _LedgerHand(hand._replace(states=[]), names, *balances)  # the states are large

    def _add_to_series(
        self, name: str, order: HandOrder, entry: _LedgerHand
    ) -> Iterator[LoggedHand]:
        series = self._series.pop(name, None) or _SeriesTail()
        self._series[name] = series  # the dictionary stays in order of last use
        if series.waiting:
            yield from self._link(series, order, entry)
        else:
            series.waiting.append((order, entry))
        if len(self._series) > MAX_OPEN_SERIES:
            idlest = self._series.pop(next(iter(self._series)))
            yield from self._follow_waiting(idlest)

    def _link(
        self, series: _SeriesTail, order: HandOrder, entry: _LedgerHand
    ) -> Iterator[LoggedHand]:
        """Join a hand to the previous line of its series, in whichever direction the log runs."""
        previous_order, previous = series.waiting[-1]
        direction = previous_order.direction_to(order)
        if series.direction not in (0, direction):
            direction = 0
        elif not previous_order.has_gap_to(order):
            series.direction = direction

        if direction == _NEWEST_FIRST:
            series.waiting.append((order, entry))
            if entry.start is not None:
                yield from self._follow_waiting(series)
            return

        yield from self._follow_waiting(series)
        series.waiting = [(order, entry)]
        if direction == _OLDEST_FIRST:
            yield from self._follow(previous, entry, previous_order, order)
        elif not (order.is_first or previous_order.is_first):
            self._skip(entry, "it is out of order")

    def _follow_waiting(self, series: _SeriesTail) -> Iterator[LoggedHand]:
        """Follow the waiting hands from the oldest, which then waits alone."""
        for (earlier_order, earlier), (later_order, later) in pairwise(reversed(series.waiting)):
            yield from self._follow(earlier, later, earlier_order, later_order)
        del series.waiting[:-1]

    def _follow(
        self,
        earlier: _LedgerHand,
        later: _LedgerHand,
        earlier_order: HandOrder,
        later_order: HandOrder,
    ) -> Iterator[LoggedHand]:
        """Carry the balances from one hand to the next, and yield the later one if it is faulty."""
        ending = earlier.ending()
        balance_fault = self._balance_fault(earlier, later, ending)
        dealer_fault = _dealer_fault(earlier, later)

        # A missing hand explains any difference. Between time stamps, the sign of one is that
        # the balances and the dealer are both wrong.
        has_gap = earlier_order.has_gap_to(later_order)
        hides_gap = later_order.is_time and balance_fault and dealer_fault
        if hides_gap or (has_gap and (balance_fault or later.start is None)):
            self._skip(later, "hands may be missing before it")
            return

        if not ending.keys() & set(later.players):
            self._skip(later, f"the {self._rules.balance_key} after the hand before are not known")
        elif later.change is not None:
            self.followed += 1
            later.start = later.start or [ending.get(player) for player in later.players]

        yield from _report(later, balance_fault)
        yield from self._check_start(later)
        if not has_gap:
            yield from _report(later, dealer_fault)

    def _balance_fault(
        self, earlier: _LedgerHand, later: _LedgerHand, ending: dict[str, int]
    ) -> Fault | None:
        """Return a fault for the first player whose balance does not follow from `ending`."""
        key = self._rules.balance_key
        for seat, (player, start) in enumerate(zip(later.players, later.start or ())):
            bought = later.bought[seat] if later.bought else 0
            if player not in ending or ending[player] + bought == start:
                continue
            name = brief_repr(later.hand.record["players"][seat])
            purchase = f", bought {bought}" if bought else ""
            message = (
                f"{key}: player {name} ended hand {brief_repr(earlier.hand.name)} with "
                f"{ending[player]}{purchase}, and starts this one with {start}"
            )
            if self._rules.purchase_key and not ending[player] and not bought:
                message += f'; chips that were bought belong in "{self._rules.purchase_key}"'
            return Fault(message, key)
        return None

    def _check_start(self, entry: _LedgerHand) -> Iterator[LoggedHand]:
        if entry.start is not None:
            yield from _report(entry, self._rules.start_fault(entry.hand, entry.start))

    def _skip(self, entry: _LedgerHand, reason: str) -> None:
        """Count a hand whose balances cannot be followed, if it has any."""
        if entry.change is not None:
            self.not_followed += 1
            self.first_not_followed = self.first_not_followed or (entry.hand.line, reason)


def _report(entry: _LedgerHand, fault: Fault | None) -> Iterator[LoggedHand]:
    """Yield the entry's hand with this fault, unless it already has one."""
    if fault and not entry.hand.fault:
        entry.hand = entry.hand._replace(fault=fault)
        yield entry.hand


def _dealer_fault(earlier: _LedgerHand, later: _LedgerHand) -> Fault | None:
    """Return a fault unless the deal moved on. The dealer has the last seat.

    Tables differ on who deals after a player has joined or left, so that is not checked.
    """
    if not later.players or set(earlier.players) != set(later.players):
        return None
    if later.players[-1] == earlier.players[0]:
        return None
    dealer = brief_repr(earlier.hand.record["players"][0])
    return Fault(
        f"the deal must move on: player {dealer} had seat 1 in hand "
        f"{brief_repr(earlier.hand.name)}, and so deals this one from the last seat",
        "dealer",
    )
