"""Who sits where, as far as a written hand has said.

Each message here completes a sentence whose subject is an entry of the history.
"""

from collections.abc import Sequence

from ...errors import InputError, brief_repr
from .hand import NOBODY
from .words import SOMEONE, WRITER, word_key

_CASE_ENDINGS = "аеиіїйоуыьюя"  # the letters in which Russian and Ukrainian names decline
_INSTRUMENTAL_ENDINGS = ("ом", "ем", "єм")  # of a man's name after "with"


class SeatNames:
    """The players' names by seat. A name gets its seat from `listed`, or from its first move.

    Attributes:
        names: the name in each seat, WRITER, or None if it is not known.
        writer: the seat of the person who wrote the hand down, or NOBODY if it is not known.
    """

    def __init__(
        self, players: int, listed: Sequence[str] = (), writer: int = NOBODY, alias: str = ""
    ) -> None:
        """`alias` is a name by which the history may call its writer."""
        self._alias = word_key(alias)
        self._is_listed = bool(listed)
        self.names: list[str | None] = [*map(self._plain, listed)] or [None] * players
        self.writer = writer
        if WRITER in self.names:
            self.writer = self.names.index(WRITER)
        if writer not in (NOBODY, self.writer):
            raise InputError(f"your seat is {writer + 1}, but its players have you in another")

    def _plain(self, name: str) -> str:
        return WRITER if name and word_key(name) == self._alias else name

    def _known_seat(self, name: str) -> int:
        """Return the seat that a name or a seat's number stands for, or NOBODY."""
        if name == WRITER:
            return self.writer
        for seat, known in enumerate(self.names):
            if known and word_key(known) == word_key(name):
                return seat
        numbers = [str(seat + 1) for seat in range(len(self.names))]
        return numbers.index(name) if name in numbers else NOBODY

    def _assign(self, name: str, seat: int) -> None:
        if name == WRITER:
            self.writer = seat
        if self.names[seat] is None and not name.isdigit():
            self.names[seat] = name

    def describe(self, seat: int) -> str:
        """Return a seat for a message, such as `seat 2` or `seat 2 (Dima)`."""
        name = "you" if self.names[seat] == WRITER else self.names[seat]
        return f"seat {seat + 1} ({name})" if name else f"seat {seat + 1}"

    def is_in_seat(self, name: str, seat: int) -> bool:
        """Return whether a name is already known to be in a seat."""
        return self._known_seat(self._plain(name)) == seat

    def may_move(self, name: str, seat: int) -> bool:
        """Return whether a name, or the lack of one, fits the seat whose turn it is."""
        name = self._plain(name)
        if not name:
            return True
        if name == SOMEONE:
            return seat != self.writer
        if name == WRITER:
            # Only a list of the players can tell that a name is the writer's own.
            is_free = self._is_listed or self.names[seat] in (None, WRITER)
            return is_free and self.writer in (NOBODY, seat)
        known = self._known_seat(name)
        is_free = self.names[seat] is None and not name.isdigit()
        return known == seat or (known == NOBODY and is_free)

    def check_turn(self, name: str, seat: int) -> None:
        """Give a name the seat whose turn it is, or raise an InputError if it is out of turn."""
        name = self._plain(name)
        if not self.may_move(name, seat):
            elsewhere = name == WRITER and self.writer not in (NOBODY, seat)
            own_seat = f", and you are in seat {self.writer + 1}" if elsewhere else ""
            raise InputError(
                f"is out of turn: at a table of {len(self.names)}, "
                f"{self.describe(seat)} is to move{own_seat}"
            )
        if name != SOMEONE:
            self._assign(name, seat)

    def rival_seat(self, name: str, among: Sequence[int]) -> int:
        """Return the seat of a player who is asked to show. The name may have a case ending."""
        is_known = self._known_seat(self._plain(name)) != NOBODY
        is_declined = not is_known and any(_same_stem(known, name) for known in self.names)
        return self.seat_of(name, among, is_declined)

    def seat_of(self, name: str, among: Sequence[int], is_declined: bool = False) -> int:
        """Return the seat of a player who is mentioned other than for a move.

        A new name, or `he`, must fit exactly one of the seats `among`.
        """
        name = self._plain(name)
        if name == SOMEONE:
            fitting = [seat for seat in among if seat != self.writer]
        elif is_declined and name != WRITER:
            fitting = [seat for seat, known in enumerate(self.names) if _same_stem(known, name)]
        elif self._known_seat(name) != NOBODY:
            return self._known_seat(name)
        else:
            unnamed = [seat for seat in among if self.names[seat] is None and seat != self.writer]
            fitting = [] if name.isdigit() else unnamed
            if len(fitting) == 1:
                self._assign(name, fitting[0])
        if len(fitting) != 1:
            raise InputError(f"does not tell which seat {brief_repr(name)} is in")
        return fitting[0]


def _same_stem(known: str | None, declined: str) -> bool:
    if known is None:
        return False
    key = word_key(declined)
    forms = [key, *(key.removesuffix(ending) for ending in _INSTRUMENTAL_ENDINGS)]
    stem = word_key(known).rstrip(_CASE_ENDINGS)
    return any(form.rstrip(_CASE_ENDINGS) == stem for form in forms)
