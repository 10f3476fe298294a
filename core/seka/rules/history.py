"""Playing a history as users write it: `blind call raise=20` or `Dima bet 10, I raised to 20`.

entries.py reads the words, and this module tries them against the rules. Looking at the cards is
implied. A history may go on through a replay, as in `call tie=2,5 join decline deal=AhKh7d bet`.
It need hold no opponent's cards, so it names the loser of a private show and the seats of a tie.
"""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from ...errors import InputError, brief_repr
from . import betting
from .entries import MOVES, OUTCOMES, Entry, read_entries
from .hand import NOBODY
from .moves import BLIND, LOOK, MOVE_NAMES, SHOW, Move
from .names import SeatNames
from .phases import DEAL, END, SHOWDOWN
from .position import Position
from .seats import bit_count, has_bit, seat_names, seats_of
from .settings import Rules
from .words import ASK_TO_SEE, EVERYBODY, LOST, NEW_CARDS, TIE, WON
from .written_moves import (
    move_meant,
    read_amount,
    read_move,
    refuse_points_as_amount,
    seats_that_answered,
    why_wrong_price,
)


class UnnamedOutcome(InputError):
    """A `won` or `lost` with no name could be about the last mover or about the writer."""


def first_position(rules: Rules, players: int, stacks: tuple[int, ...] | None) -> Position:
    """Return the position at which a history starts. Somebody must have a move there."""
    start = Position.start(rules, players, stacks)
    if start.is_over:
        raise InputError("the antes end the hand, so there is no move to advise on")
    return start


def start_replay_if_due(position: Position) -> Position:
    """Start a replay's betting once everyone has said whether they join it."""
    return position.dealt_again() if position.phase == DEAL else position


class History(NamedTuple):
    """A parsed history. Seats count from 0."""

    line: list[Position]  # every position, from the start to the end
    deals: dict[int, str]  # by replay, the new cards of the player who wrote the history
    history_text: str  # in a tidy form that reads back the same
    names: Sequence[str | None] = ()  # by seat, as `SeatNames` has them
    writer: int = NOBODY  # the writer's seat, if it is known
    shown: Mapping[tuple[int, int], str] = MappingProxyType({})  # cards, by replay and seat
    losers: int = 0  # the seats that are said to have lost a showdown that is not settled

    def net(self, seat: int) -> int | None:
        """Return a seat's net chips, or None if the history does not say how its hand ended."""
        end = self.line[-1]
        is_out = not has_bit((end.hand.live & ~self.losers) | end.hand.invited, seat)
        return end.net[seat] if is_out or end.phase == END else None


def read_history(text: str, start: Position, names: SeatNames | None = None) -> History:
    """Play a written history from `start`. An InputError names the first entry that is wrong."""
    return play_entries(read_entries(text), start, names or SeatNames(start.hand.players))


def play_entries(
    entries: Sequence[Entry], start: Position, names: SeatNames, writer_is_meant: bool | None = None
) -> History:
    """Play the entries of a history from `start`.

    Where a `won` or `lost` with no name could be about the writer or about another player who has
    just moved, `writer_is_meant` decides. If that is None, this raises UnnamedOutcome.
    """
    reader = _HistoryReader(start, names, writer_is_meant)
    for number, entry in enumerate(entries, 1):
        if entry.meaning in MOVES | {TIE, NEW_CARDS} and not reader.only_shows_cards(entry):
            reader.finish_show()
        subject = f"move {number} of the history, {brief_repr(entry.text)},"
        try:
            if entry.name == EVERYBODY:
                later_moves = (later for later in entries[number:] if later.meaning in MOVES)
                reader.add_all_fold(entry, next(later_moves, None))
            else:
                reader.add(entry, subject)
        except InputError as error:
            raise type(error)(f"{subject} {error}") from None
    reader.finish_show()
    return reader.history()


def _compared_seats(position: Position) -> list[int]:
    """Return the two seats whose cards a show by the seat to move would compare."""
    hand = position.hand
    rival = betting.show_rival(hand)
    return seats_of(hand.funded) if rival == NOBODY else sorted([hand.seat, rival])


class _HistoryReader:
    """Plays entries one at a time. Its messages complete a sentence about the entry.

    A show is not played until its loser is named, or it is clear that none will be.
    """

    def __init__(self, start: Position, names: SeatNames, writer_is_meant: bool | None) -> None:
        self._line = [start]
        self._names = names
        self._writer_is_meant = writer_is_meant
        self._deals: dict[int, str] = {}
        self._shown: dict[tuple[int, int], str] = {}
        self._tidy_words: list[str] = []
        self._losers = 0
        self._last_seat = NOBODY  # that the last entry was about
        self._waiting_show = ""  # how messages name a show that awaits its loser
        self._is_closed = False  # whether a player who was still in is said to have lost

    def history(self) -> History:
        """Return what has been read."""
        return History(
            self._line,
            self._deals,
            " ".join(self._tidy_words),
            self._names.names,
            self._names.writer,
            self._shown,
            self._losers,
        )

    def add(self, entry: Entry, subject: str) -> None:
        """Play an entry. `subject` names it in a message."""
        if entry.meaning == NEW_CARDS:
            self._add_deal(entry)
        elif entry.meaning == TIE:
            self._add_tie(entry)
        elif entry.meaning in OUTCOMES:
            self._add_outcome(entry)
        elif entry.meaning in MOVES and not self.only_shows_cards(entry):
            self._add_move(entry, subject)
        else:
            self._add_shown_cards(entry)

    def add_all_fold(self, entry: Entry, next_move: Entry | None) -> None:
        """Fold or decline for each seat that has yet to answer, up to the mover of `next_move`."""
        before = self._line[-1]
        last_seat = self._last_seat
        answered = seats_that_answered(before)
        # Words such as `Dima shows AhKh7d` may come after the hand, and so tell nothing of a turn.
        next_name = next_move.name if next_move and not next_move.cards else ""

        def is_to_answer(position: Position) -> bool:
            if position.is_over or bool(position.hand.invited) != bool(before.hand.invited):
                return False
            is_next_mover = self._names.is_in_seat(next_name, position.seat)
            return position.seat not in answered and not is_next_mover

        if not (before.is_over or is_to_answer(before)):
            raise InputError("is unclear, as nobody is still to answer; write each move in turn")
        one_fold = entry._replace(name="")
        self._add_move(one_fold, subject="")
        while is_to_answer(self._line[-1]):
            self._add_move(one_fold, subject="")
        self._last_seat = last_seat  # a `won` after it is not about whoever folded last

        after = self._line[-1]
        is_settled = after.is_over or before.hand.invited or next_move is not None
        if not is_settled and after.seat != self._names.writer:
            raise InputError(
                f"may or may not include {self._names.describe(after.seat)}; write that move too"
            )

    def only_shows_cards(self, entry: Entry) -> bool:
        """Return whether a word such as `shows` turns cards over here, and is not a move."""
        if entry.meaning not in ("show", ASK_TO_SEE):
            return False
        position = self._line[-1]
        is_last_show = bool(self._waiting_show) and betting.show_rival(position.hand) == NOBODY
        if position.is_over or is_last_show:
            return not entry.link and bool(
                entry.cards or entry.number or position.phase == SHOWDOWN or is_last_show
            )
        may_ask = move_meant(entry.meaning, position) in position.legal
        is_turn = self._names.may_move(entry.name, position.seat)
        return bool(entry.cards) and bool(self._waiting_show or not (may_ask and is_turn))

    def _add_move(self, entry: Entry, subject: str) -> None:
        """Extend the line by a move, and by any look that it implies."""
        before = self._line[-1]
        if before.is_over or self._is_closed:
            is_showdown = before.phase == SHOWDOWN
            hint = "; after a tie, name the seats, as in tie=2,5" if is_showdown else ""
            raise InputError(f"comes after the hand has ended{hint}")
        if entry.name:
            self._names.check_turn(entry.name, before.seat)
        self._last_seat = before.seat
        if entry.cards:
            self._record_cards(before.seat, entry.cards, before.hand.replay)
        meant = move_meant(entry.meaning, before)
        if before.may_blind and meant != BLIND:
            self._line.append(before.after_looking)
        if meant == LOOK:
            return
        position = self._line[-1]
        if entry.rival and meant in position.legal:
            self._check_rival(entry.rival, meant)
        if meant == SHOW and SHOW in position.legal:
            self._start_show(entry, subject)
            return
        move = read_move(entry, position)
        if move is None:
            legal = before.legal_in_words.replace("look, ", "")
            allowed = why_wrong_price(entry, position)
            allowed = allowed or f"{self._names.describe(before.seat)} may play {legal}"
            raise InputError(f"is not legal; {allowed}")
        if entry.meaning == ASK_TO_SEE and entry.number and not entry.link:
            refuse_points_as_amount(move, position)
        self._append(position.after(move), str(move))

    def _check_rival(self, name: str, move: int) -> None:
        """Refuse a show or an open that is said to be with a player whom it does not concern."""
        position = self._line[-1]
        compared = _compared_seats(position) if move == SHOW else seats_of(position.hand.live)
        rivals = [seat for seat in compared if seat != position.seat]
        if self._names.rival_seat(name, rivals) not in rivals:
            allowed = " or ".join(map(self._names.describe, rivals))
            raise InputError(f"is not legal; the cards can be compared only with {allowed}")

    def _append(self, after: Position, tidy_word: str) -> None:
        is_uncontested = after.phase == SHOWDOWN and bit_count(after.hand.live) == 1
        if is_uncontested:
            self._line.append(after.settled(after.hand.strength))
        else:
            self._line.append(start_replay_if_due(after))
        self._tidy_words.append(tidy_word)

    def _start_show(self, entry: Entry, subject: str) -> None:
        """Read a legal show. A number after it is the seat that went out, or else its price."""
        position = self._line[-1]
        compared = _compared_seats(position)
        loser = next((seat for seat in compared if entry.number == str(seat + 1)), None)
        if loser is not None:
            self._play_show(loser)
        elif read_move(entry, position):
            self._waiting_show = subject
        else:
            raise InputError(_loser_needed(position))

    def finish_show(self) -> None:
        """Play a show whose loser was not named. Only the last show of a deal needs none."""
        if not self._waiting_show:
            return
        position = self._line[-1]
        if betting.show_rival(position.hand) != NOBODY:
            raise InputError(f"{self._waiting_show} {_loser_needed(position)}")
        self._waiting_show = ""
        self._append(position.after(Move(SHOW, position.hand.bet)), MOVE_NAMES[SHOW])

    def _play_show(self, loser: int) -> None:
        position = self._line[-1]
        strength = [1] * position.hand.players
        strength[loser] = 0
        after = position.after(Move(SHOW, position.hand.bet), strength)
        if bit_count(position.hand.live) == 2:
            after = after.settled(strength)
        self._waiting_show = ""
        self._append(after, f"{MOVE_NAMES[SHOW]}={loser + 1}")

    def _add_outcome(self, entry: Entry) -> None:
        """Read `won` or `lost`. It decides a show or a showdown, and is otherwise only checked."""
        position = self._line[-1]
        has_won = entry.meaning == WON
        if self._waiting_show:
            compared = _compared_seats(position)
            seat = self._outcome_seat(entry, compared)
            (other,) = set(compared) - {seat}
            self._play_show(other if has_won else seat)
        elif position.phase == SHOWDOWN and (entry.name or has_won or not self._writer_is_out()):
            seat = self._outcome_seat(entry, seats_of(position.hand.live), may_be_out=not has_won)
            self._decide_showdown(seat, has_won)
        else:
            seat = self._check_outcome(entry, has_won)
        self._last_seat = seat
        if entry.cards:
            self._record_cards(seat, entry.cards, self._deal_on_table())
        end = self._line[-1]
        if entry.number and end.phase == END:
            # People count a win with or without their own chips.
            amounts = (abs(end.net[seat]), end.hand.won[seat])
            if read_amount(entry.number) not in amounts:
                raise InputError(f"does not fit the moves, which give a net of {end.net[seat]:,}")

    def _writer_is_out(self) -> bool:
        """Return whether the writer has left the hand, so that a bare `lost` is no news."""
        writer = self._names.writer
        return writer != NOBODY and not has_bit(self._line[-1].hand.live, writer)

    def _outcome_seat(self, entry: Entry, contenders: list[int], may_be_out: bool = False) -> int:
        """Return the seat, of some contenders, that an entry says has won or lost."""
        if entry.name:
            seat = self._names.seat_of(entry.name, contenders)
            if seat not in contenders and not may_be_out:
                raise InputError(f"is about {self._names.describe(seat)}, who is not in that show")
            return seat
        writer = self._names.writer
        fitting = {self._last_seat, writer} & set(contenders)
        if len(fitting) == 1:
            return fitting.pop()
        if not fitting:
            raise InputError("needs a name before it")
        if self._writer_is_meant is None:
            raise UnnamedOutcome(
                f"could be about you or about {self._names.describe(self._last_seat)}; "
                "put a name or I before it"
            )
        return writer if self._writer_is_meant else self._last_seat

    def _decide_showdown(self, seat: int, has_won: bool) -> None:
        """Settle the showdown, if one seat's outcome decides every pot."""
        position = self._line[-1]
        hand = position.hand
        if has_won and has_bit(self._losers, seat):
            raise InputError("contradicts an earlier entry")
        beaten = hand.live & ~(1 << seat) if has_won else hand.live & 1 << seat
        most_wagered = max(hand.wagered[other] for other in seats_of(hand.live))
        winners = hand.live & ~(self._losers | beaten)
        takes_every_pot = all(
            has_bit(hand.funded, winner) or hand.wagered[winner] == most_wagered
            for winner in seats_of(winners)
        )
        if not (takes_every_pot or bit_count(hand.live) == 2):
            return  # a loser may still win a side pot
        self._losers |= beaten
        if bit_count(winners) == 1:
            strength = [int(has_bit(winners, other)) for other in range(hand.players)]
            self._line[-1] = position.settled(strength)
            self._losers = 0
            self._tidy_words.append(f"; {seats_of(winners)[0] + 1}: {WON}")
        elif beaten:
            self._tidy_words.append(f"; {seat + 1}: {LOST}")

    def _check_outcome(self, entry: Entry, has_won: bool) -> int:
        """Return the seat of an outcome that decides nothing, if the moves allow that outcome."""
        position = self._line[-1]
        hand = position.hand
        if entry.name:
            seats = [self._names.seat_of(entry.name, seats_of(hand.live))]
        else:
            seats = [seat for seat in (self._names.writer, self._last_seat) if seat != NOBODY]
        for seat in seats:
            is_live = has_bit(hand.live, seat)
            if position.phase == END:
                fits = hand.won[seat] > 0 if has_won else position.net[seat] < 0
            else:
                fits = is_live or not has_won
            if fits:
                self._is_closed |= is_live and not has_won
                return seat
        raise InputError("does not fit the moves before it")

    def _add_shown_cards(self, entry: Entry) -> None:
        """Read `Dima had 21`, `Dima shows AhKh7d` or `Dima AhKh7d`."""
        position = self._line[-1]
        cards = entry.cards or entry.number
        if not entry.meaning and entry.number and not (position.is_over or self._waiting_show):
            raise InputError("could be an amount or points; put a move or 'had' before the number")
        if not (cards or entry.name):  # a plain "showdown"
            self._last_seat = NOBODY
            return
        if not entry.name:
            raise InputError("needs a move, or a name to say whose cards those are")
        seat = self._names.seat_of(entry.name, seats_of(position.hand.live), entry.is_declined)
        self._last_seat = seat
        if cards:
            self._record_cards(seat, cards, self._deal_on_table())

    def _deal_on_table(self) -> int:
        """Return the deal that shown cards belong to: the one that tied, until a replay starts."""
        position = self._line[-1]
        replay = position.hand.replay
        has_started = bool(position.betting_steps) or replay in self._deals
        return replay if has_started else max(replay - 1, 0)

    def _record_cards(self, seat: int, cards: str, replay: int) -> None:
        if self._shown.setdefault((replay, seat), cards) != cards:
            raise InputError(f"gives {self._names.describe(seat)} a second hand")

    def _add_deal(self, entry: Entry) -> None:
        hand = self._line[-1].hand
        if not hand.replay or hand.invited or hand.replay in self._deals:
            raise InputError("must give your new cards, after tie= and everyone's join or decline")
        if (
            entry.name
            and self._names.seat_of(entry.name, seats_of(hand.live)) != self._names.writer
        ):
            raise InputError("must give your own new cards")
        self._deals[hand.replay] = ",".join(entry.cards.lower().split())
        self._tidy_words.append(f"{NEW_CARDS}={self._deals[hand.replay]}")

    def _add_tie(self, entry: Entry) -> None:
        """Settle a showdown in which some seats tied. Two players need not be named."""
        position = self._line[-1]
        if position.phase != SHOWDOWN:
            raise InputError("must come straight after the betting has ended in a showdown")
        live = seats_of(position.hand.live & ~self._losers)
        tied = set()
        for name in entry.tied:
            is_seat = name.isdigit() and name.isascii() and len(name) < 3
            tied.add(int(name) - 1 if is_seat else self._names.seat_of(name, live))
        if not tied and len(live) == 2:
            tied = set(live)
        if len(tied) < 2 or not tied <= set(live):
            still_in = ", ".join(seat_names(position.hand.live & ~self._losers))
            raise InputError(f"must name two or more of the seats that were still in: {still_in}")
        strength = [int(seat in tied) for seat in range(position.hand.players)]
        self._line[-1] = start_replay_if_due(position.settled(strength))
        self._losers = 0
        self._last_seat = NOBODY
        self._tidy_words.append(f"{TIE}={','.join(str(seat + 1) for seat in sorted(tied))}")


def _loser_needed(position: Position) -> str:
    options = " or ".join(f"show={seat + 1}" for seat in _compared_seats(position))
    return f"must name the seat that went out: {options}; or write 'show won' or 'show lost'"
