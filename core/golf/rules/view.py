"""What a player can see: their own cards, and the turns that everyone has watched.

A user's strategy is a function of a `View`. It is first called with plain views, which hold only
the player's own cards, in order to tabulate it. Reading anything about the table from a plain view
raises `NeedsCallback`, and the function is then called during play instead, with a `TableView`.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ...game.callbacks import NeedsCallback
from .scoring import as_logged
from .settings import Rules

UNKNOWN_CARD = "unknown"  # how a move names a face-down card that the player does not know

_CARD_FIELDS = 5  # the leading fields of a `View`, which change from one decision to the next


class Turn(NamedTuple):
    """A finished turn. All of it is public. Seats and slots count from 1."""

    seat: int
    move: str  # take, keep, reject or flip
    slot: int
    drawn: str | None  # the card drawn from the stock, if any
    top: str  # the top card of the pile before the turn
    shown: str  # the card left face up in the slot

    @property
    def logged(self) -> dict[str, Any]:
        """The turn as an entry of a log's `moves`."""
        if self.drawn is None:
            return {"seat": self.seat, "move": self.move, "slot": self.slot}
        (drawn,) = as_logged(self.drawn)
        return {"seat": self.seat, "move": self.move, "drawn": drawn, "slot": self.slot}


class PublicInformation(NamedTuple):
    """What a seat sees besides its own cards. `View` describes the fields that it passes on."""

    top: str  # the top card of the pile
    seat: int
    turns: tuple[Turn, ...]
    opponents: tuple[tuple[str, ...], ...]
    totals: tuple[int, ...] | None
    drawing: bool  # whether somebody holds a drawn card


def move_targets(known: tuple[str, ...], unknown: int) -> tuple[str, ...]:
    """Return the names of a player's face-down cards, by place. Unknown cards share one name."""
    return (*known, UNKNOWN_CARD) if unknown else known


class View(NamedTuple):
    """A player's own cards and the card on offer.

    The ranks are `A`, `2`-`9`, `T`, `J`, `Q` and `K`, and `*` for a joker.
    """

    up: tuple[str, ...]  # the face-up cards, sorted
    known: tuple[str, ...]  # the face-down cards that are remembered, sorted
    unknown: int  # how many cards are face down and not known
    card: str  # the card on offer
    drawn: bool  # True if `card` was drawn; False if it is on the pile
    values: Mapping[str, int]  # what each rank scores
    players: int
    rules: Rules

    @property
    def turn(self) -> int:
        """The player's turn, from 1 to 4."""
        return len(self.up) + 1

    @property
    def targets(self) -> tuple[str, ...]:
        """What a move may name: each remembered rank, and `unknown` if there is such a card."""
        return move_targets(self.known, self.unknown)

    @property
    def seat(self) -> int:
        """The player's seat, from 1."""
        return self._table.seat

    @property
    def history(self) -> tuple[dict[str, Any], ...]:
        """The finished turns, as the log writes them."""
        return tuple([turn.logged for turn in self._table.turns])

    @property
    def opponents(self) -> tuple[tuple[str, ...], ...]:
        """Each other player's face-up ranks, starting with the next to play."""
        return self._table.opponents

    @property
    def pile(self) -> tuple[str, ...]:
        """The discard pile, with its top card last."""
        # Each draw buries the card that was on top. So when the stock runs out, the pile under the
        # top card is as large as the stock was, and every reshuffle removes that many cards.
        table = self._table
        buried = [turn.top for turn in table.turns if turn.drawn]
        draws = len(buried) + 1 if table.drawing else len(buried)
        stock = self.rules.stock(self.players)
        reshuffles = max(draws - 1, 0) // stock
        return (*buried[reshuffles * stock :], table.top)

    @property
    def totals(self) -> tuple[int, ...] | None:
        """In a match, the player's own total and then the opponents'. Otherwise None."""
        return self._table.totals

    @property
    def _table(self) -> PublicInformation:
        raise NeedsCallback

    def __str__(self) -> str:
        fields = zip(self._fields[:_CARD_FIELDS], self)
        return ", ".join(f"{name}={value!r}" for name, value in fields)


class TableView(View):
    """A view during play. As a tuple it is still only the fields of a plain `View`."""

    _table: PublicInformation = None  # type: ignore[assignment]

    @classmethod
    def of(cls, fields: Iterable[Any], table: PublicInformation) -> "TableView":
        """Return the view with these `View` fields, in order, at this table."""
        view = tuple.__new__(cls, fields)
        view._table = table
        return view

    def _replace(self, **changes: Any) -> "TableView":
        return self.of(super()._replace(**changes), self._table)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TableView) and (*self, self._table) == (*other, other._table)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((self[:_CARD_FIELDS], self._table))

    def __str__(self) -> str:
        table = f"seat={self.seat}, opponents={self.opponents}, totals={self.totals}"
        return f"{super().__str__()}, {table}"
