"""One hand from the cells of a notebook's row: its table, moves, cards and nets."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise, product
from typing import NamedTuple

from ...errors import InputError, brief_repr, error_context
from ...inputs.cards import UNKNOWN, parse_cards
from ...inputs.validators import integer_between
from ..rules.betting import show_rival
from ..rules.entries import MOVES, Entry, read_entries
from ..rules.hand import NOBODY
from ..rules.history import History, UnnamedOutcome, first_position, play_entries
from ..rules.moves import BLIND, DECLINE, JOIN, LOOK
from ..rules.names import SeatNames
from ..rules.own_hand import HOLDING_PATTERN, read_own_hand
from ..rules.phases import END
from ..rules.scoring import Ranking, ranking_of
from ..rules.seats import has_bit, seats_of
from ..rules.settings import Rules
from ..rules.stacks import Stacks, read_stacks
from ..rules.words import AND, EVERYBODY, HAD, POINTS, SOMEONE, WRITER, meaning_of, word_key
from .nets import nets_by_seat, read_net, why_impossible

Cells = Mapping[str, str]  # by field, as headings.py names them; none is empty

_SEAT = re.compile(
    r"(?:seat|[#№]) ?(\d+)|(\d+)(?:st|nd|rd|th|-?[её]|-?[оы]?й|-ое|\.)", re.IGNORECASE
)


class UnknownSeat(InputError):
    """Nothing says in which seat the writer sat."""


class WrittenHand(NamedTuple):
    """One hand, as the player who wrote it down saw it. Seats count from 0."""

    seat: int  # the writer's; NOBODY only where their cards are not needed
    history: History
    players: list[str | None]  # the name in each seat: WRITER for the writer, None if unknown
    cards: list[dict[int, int]]  # for each deal, the number of each known hand, by seat
    nets: list[int | None]  # by seat; None where it is not known
    has_holdings: bool  # whether a holding, such as 21, was written in place of the writer's cards
    is_size_counted: bool  # whether the table may have had more seats than the history reaches
    net_problem: str  # why the written net is not counted, if it is not

    @property
    def held(self) -> list[int | None]:
        """The number of the writer's hand in each deal, or None where it is not known."""
        return [deal.get(self.seat) for deal in self.cards]

    @property
    def net(self) -> int | None:
        """The writer's net, or None if it is not known."""
        return None if self.seat == NOBODY else self.nets[self.seat]


def default_cells(
    rules: Rules, players: int | str | None, stack: Stacks, writer: int | str | None = None
) -> dict[str, str]:
    """Check a command's options, and return the cells that they fill where a row has none.

    `writer` is the writer's seat, or the name by which the histories call the writer.
    """
    cells = {}
    seats = rules.max_players
    if players is not None:
        seats = rules.table_sizes.read("players", players)
        cells["players"] = str(seats)
    stacks = list(read_stacks(stack, seats, rules.ante) or ())
    while len(stacks) > 1 and stacks[-1] == stacks[-2]:  # the last fills a table of any size
        stacks.pop()
    if stacks:
        cells["stacks"] = ", ".join(map(str, stacks))
    if writer is not None:
        cells["seat" if str(writer).isdigit() else "writer"] = str(writer)
    return cells


def written_hand(
    cells: Cells, rules: Rules, previous: Sequence[str | None] = (), needs_cards: bool = True
) -> WrittenHand:
    """Return the hand in a row's cells. The extra cell `writer` is a name for the writer.

    `previous` has the players of the hand before. Unless `needs_cards`, the writer's seat and cards
    may be unknown.
    """
    if not cells.get("history"):
        raise InputError("its history must be given")
    listed = _listed_players(cells.get("players", ""))
    known_names = [name for name in (*listed, *previous, cells.get("writer")) if name]
    entries = read_entries(cells["history"], known_names)
    net = read_net(cells["net"]) if cells.get("net") else None
    table = _Table(cells, rules, listed)
    history, is_size_counted = table.play(entries, net)
    if not history.line[-1].steps:
        raise InputError("its history has no move")
    if is_size_counted and len(previous) > len(history.names):
        raise InputError(
            f"its moves reach {len(history.names)} seats, and a hand near it has {len(previous)}; "
            "give its players, or the moves of the other seats"
        )
    history = _with_missing_name(history, previous)
    if any(entry.name == EVERYBODY for entry in entries):
        history = _with_names_in_order(history, previous)
    if cells.get("shown"):
        with error_context("its shown cards"):
            history = _with_shown_column(history, cells["shown"], known_names)

    own_cards = _own_cards(cells, history, needs_cards)
    ranking = ranking_of(rules)
    cards = _known_hands(history, own_cards, ranking)
    nets, net_problem = _nets(history, cards[-1], net, ranking)
    players = list(history.names)
    if history.writer != NOBODY:
        players[history.writer] = players[history.writer] or WRITER
    has_holdings = any(map(HOLDING_PATTERN.fullmatch, own_cards.values()))
    return WrittenHand(
        history.writer, history, players, cards, nets, has_holdings, is_size_counted, net_problem
    )


def _listed_players(cell: str) -> list[str]:
    """Return the names in a `players` cell, in seat order, or none if it holds a number."""
    if not re.match(r"[^\W\d]", cell):
        return []
    separator = r"[,;/\n]" if re.search(r"[,;/\n]", cell) else r"\s"
    names = [name.strip() for name in re.split(rf"{separator}|\s(?:and|и|і|та)\s", cell)]
    names = [WRITER if meaning_of(name) == WRITER else name for name in names if name]
    names = [name for name in names if meaning_of(name) != AND or name.isupper()]
    if len(set(map(word_key, names))) < len(names):
        raise InputError(f"its players, {brief_repr(cell)}, must all differ")
    return names


class _Table:
    """What a row says of its table, on which its history is then played."""

    def __init__(self, cells: Cells, rules: Rules, listed: list[str]) -> None:
        self._cells = cells
        self._rules = rules
        self._listed = listed

    def play(self, entries: list[Entry], net: int | None) -> tuple[History, bool]:
        """Return the history, and whether a larger table would have fitted its names as well.

        With no `players`, a history that names its players is played at the smallest table that it
        fits, and any other heads-up.
        """
        size = len(self._listed) or self._cells.get("players")
        names = [entry.name for entry in entries if entry.meaning in MOVES]
        if size or set(names) <= {"", WRITER, SOMEONE}:
            players = self._rules.table_sizes.read("players", size or 2)
            return self._play_at(players, entries, net), False
        first_round = _first_round(names)
        if EVERYBODY in names[: first_round + 1]:
            all_fold = next(entry.text for entry in entries if entry.name == EVERYBODY)
            raise InputError(
                f"{brief_repr(all_fold)} does not say how many folded; "
                "give the number of players, with --players or in a column"
            )
        if first_round < len(names) and all(names[: first_round + 1]):
            # A name that comes again may also be out of turn, which playing the history will tell.
            players = min(max(first_round, 2), self._rules.max_players)
            return self._play_at(players, entries, net), False
        named = {word_key(name) for name in names if name not in ("", EVERYBODY)}
        return self._play_at_smallest(len(named), entries, net)

    def _play_at_smallest(
        self, named: int, entries: list[Entry], net: int | None
    ) -> tuple[History, bool]:
        most = self._rules.max_players
        faults = []
        for players in range(min(max(named, 2), most), most + 1):
            try:
                history = self._play_at(players, entries, net)
            except InputError as fault:
                faults.append(fault)
                continue
            with suppress(InputError):
                self._play_at(min(players + 1, most), entries, net)
                return history, players < most
            return history, False
        raise faults[0]

    def _play_at(self, players: int, entries: list[Entry], net: int | None) -> History:
        """Return the history at a table of this size. A net may tell who a bare `won` is about."""
        stacks = read_stacks(self._cells.get("stacks") or None, players, self._rules.ante)
        start = first_position(self._rules, players, stacks)
        seat = NOBODY
        if self._cells.get("seat"):
            ordinal = _SEAT.fullmatch(self._cells["seat"])
            number = ordinal[1] or ordinal[2] if ordinal else self._cells["seat"]
            seat = integer_between(1, players).read("seat", number) - 1

        def play(writer_is_meant: bool | None) -> History:
            names = SeatNames(players, self._listed, seat, self._cells.get("writer", ""))
            return play_entries(entries, start, names, writer_is_meant)

        try:
            return play(None)
        except UnnamedOutcome:
            readings = []
            for writer_is_meant in (True, False):
                with suppress(InputError):
                    history = play(writer_is_meant)
                    if net is None or not why_impossible(net, history, history.writer):
                        readings.append(history)
            if len(readings) != 1:
                raise
            return readings[0]


def _first_round(names: list[str]) -> int:
    """Return how many moves come before a name is used for a second time."""
    seen = set()
    for count, name in enumerate(names):
        if name not in ("", SOMEONE) and word_key(name) in seen:
            return count
        seen.add(word_key(name))
    return len(names)


def _with_missing_name(history: History, previous: Sequence[str | None]) -> History:
    """Name the one seat that has no name, if all the others played the hand before.

    A player who takes the pot because everybody has folded makes no move to put a name to.
    """
    names = list(history.names)
    writer = history.writer
    if writer != NOBODY and names[writer] not in (None, WRITER):
        if {WRITER, word_key(names[writer] or "")} <= {word_key(name or "") for name in previous}:
            raise InputError(f"your seat is {writer + 1}, but {names[writer]} moves there")
    elif writer != NOBODY:
        names[writer] = WRITER
    named = {word_key(name) for name in names if name}
    absent = [name for name in previous if name and word_key(name) not in named]
    is_same_table = len(previous) == len(names) and None not in previous
    if is_same_table and len(absent) == names.count(None) == 1:
        seat = names.index(None)
        if absent[0] != WRITER or writer == NOBODY:
            names[seat] = absent[0]
            writer = seat if absent[0] == WRITER else writer
    return history._replace(names=names, writer=writer)


def _with_names_in_order(history: History, previous: Sequence[str | None]) -> History:
    """Name the seats that have no name, if the others sit in the order of the hand before.

    `all fold` names nobody, and a player's rates would be biased if such folds were not counted.
    """
    known = {seat: word_key(name) for seat, name in enumerate(history.names) if name}
    if not known or len(previous) != len(history.names) or None in previous:
        return history
    for first in range(len(previous)):
        names = [*previous[first:], *previous[:first]]
        if all(word_key(names[seat] or "") == key for seat, key in known.items()):
            writer = names.index(WRITER) if WRITER in names else history.writer
            if history.writer in (NOBODY, writer):
                return history._replace(names=names, writer=writer)
    return history


def _with_shown_column(history: History, cell: str, known_names: list[str]) -> History:
    """Add the cards of a `shown` cell to the last deal. A lone opponent's need no name."""
    end = history.line[-1]
    live = seats_of(end.hand.live)
    names = SeatNames(end.hand.players, writer=history.writer)
    names.names = list(history.names)
    shown = dict(history.shown)
    for entry in read_entries(cell, [*known_names, *filter(None, history.names)]):
        cards = entry.cards or entry.number
        if entry.meaning not in ("", HAD, "show") or not cards:
            raise InputError(f"{brief_repr(entry.text)} must be a name and cards")
        try:
            seat = names.seat_of(entry.name or SOMEONE, live, entry.is_declined)
        except InputError as error:
            raise InputError(f"{brief_repr(entry.text)} {error}") from None
        if shown.setdefault((end.steps[-1].replay, seat), cards) != cards:
            raise InputError(f"{names.describe(seat)} has two hands")
    return history._replace(shown=shown, names=names.names)


def _own_cards(cells: Cells, history: History, needs_cards: bool) -> dict[int, str]:
    """Return the writer's cards by deal. If `needs_cards`, those behind each move are given."""
    seat = history.writer
    if seat == NOBODY:
        if needs_cards or cells.get("cards") or cells.get("net"):
            raise UnknownSeat("its seat must be given, or I before your own moves")
        return {}
    own = {replay: cards for (replay, owner), cards in history.shown.items() if owner == seat}
    own |= history.deals
    points, _, unit = cells.get("cards", "").rpartition(" ")
    first_cards = points if meaning_of(unit) == POINTS else cells.get("cards", "")
    if first_cards and not _is_unknown(first_cards):
        own[0] = first_cards
    if not needs_cards:
        return own
    end = history.line[-1]
    own_steps = [step for step in end.steps if step.seat == seat]
    if not own_steps and end.phase != END:
        raise InputError(f"seat {seat + 1} makes no move in this history")
    for step in own_steps:
        if step.replay in own or step.move in (BLIND, LOOK, JOIN, DECLINE):
            continue
        if not step.replay:
            raise InputError("its cards must be given")
        raise InputError(
            f"seat {seat + 1} plays in a replay, so give its new cards there, as in deal=AhKh7d"
        )
    return own


def _is_unknown(cards: str) -> bool:
    with suppress(InputError):
        return set(parse_cards(cards, suited=True)) == {UNKNOWN}
    return False


def _known_hands(
    history: History, own: Mapping[int, str], ranking: Ranking
) -> list[dict[int, int]]:
    """Return the number of each known hand, by deal and seat. They must fit each other."""
    written = {key: cards for key, cards in history.shown.items() if not _is_unknown(cards)}
    written |= {(replay, history.writer): cards for replay, cards in own.items()}
    deals: list[dict[int, int]] = [{} for _ in range(history.line[-1].hand.replay + 1)]
    exact: list[dict[int, int]] = [{} for _ in deals]
    for (replay, seat), cards in written.items():
        deals[replay][seat] = read_own_hand(ranking, cards)
        if not HOLDING_PATTERN.fullmatch(cards):
            exact[replay][seat] = deals[replay][seat]
    for hands in exact:
        cards_dealt = [card for hand in hands.values() for card in ranking.deck.hands[hand]]
        ranking.deck.check_distinct(cards_dealt)
    _check_results(history, exact, ranking)
    return deals


def _check_results(history: History, exact: list[dict[int, int]], ranking: Ranking) -> None:
    """Refuse a show or showdown whose winner the `exact` cards, by deal and seat, contradict.

    Points are not checked, as they may be those of trips.
    """
    for before, after in pairwise(history.line):
        step = after.steps[-1]
        levels = {seat: ranking.level[hand] for seat, hand in exact[step.replay].items()}
        hand = after.hand
        if step.loser != NOBODY:
            rival = show_rival(before.hand)
            if {step.seat, rival} <= set(levels):
                loser = rival if levels[step.seat] > levels[rival] else step.seat
                if loser != step.loser:
                    raise InputError(f"by the cards, seat {loser + 1} loses the show")
        elif after.phase == END and hand.funded == hand.live:  # a showdown with no side pots
            losers = [seat for seat in levels if has_bit(hand.live & ~hand.winners, seat)]
            winners = [seat for seat in levels if has_bit(hand.winners, seat)]
            for loser, winner in product(losers, winners):
                if levels[loser] >= levels[winner]:
                    raise InputError(
                        f"seat {loser + 1} loses to seat {winner + 1}, with no weaker cards"
                    )


def _nets(
    history: History, last_cards: Mapping[int, int], net: int | None, ranking: Ranking
) -> tuple[list[int | None], str]:
    """Return each seat's net, and why the writer's `net` is not counted, if it is not."""
    levels = {seat: int(ranking.level[hand]) for seat, hand in last_cards.items()}
    cause = None if net is None else why_impossible(net, history, history.writer)
    if cause is None:
        return nets_by_seat(history, levels, net), ""
    nets = nets_by_seat(history, levels, None)
    nets[history.writer] = None
    return nets, f"a net of {net:,} is impossible, and is not counted; {cause}"
