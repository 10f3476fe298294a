"""What a player can see: their own cards, and the turns that everyone has watched."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ...game.callbacks import NeedsCallback
from .scoring import as_logged
from .settings import Rules

UNKNOWN_CARD = "unknown"


class Turn(NamedTuple):
    """A finished turn. All of it is public."""

    seat: int
    move: str
    slot: int
    drawn: str | None
    top: str  # of the pile, before the turn
    shown: str  # the card left face up

    @property
    def logged(self) -> dict[str, Any]:
        if self.drawn is None:
            return {"seat": self.seat, "move": self.move, "slot": self.slot}
        return {
            "seat": self.seat,
            "move": self.move,
            "drawn": as_logged(self.drawn)[0],
            "slot": self.slot,
        }


class PublicInformation(NamedTuple):
    """What a seat sees besides its own cards."""

    top: str
    seat: int
    turns: tuple[Turn, ...]
    opponents: tuple[tuple[str, ...], ...]
    totals: tuple[int, ...] | None
    drawing: bool  # whether somebody holds a drawn card


class View(NamedTuple):
    """A player's own cards and the card on offer. Ranks are `A`, `2`-`9`, `T`, `J`, `Q` and `K`."""

    up: tuple[str, ...]  # face up
    known: tuple[str, ...]  # face down and remembered
    unknown: int  # how many are face down and not known
    card: str  # on offer
    drawn: bool  # True if `card` was drawn; False if it is on the pile
    values: Mapping[str, int]  # what each rank scores
    players: int
    rules: Rules

    @property
    def turn(self) -> int:
        """From 1 to 4."""
        return len(self.up) + 1

    @property
    def targets(self) -> tuple[str, ...]:
        """What a move may name: each remembered rank, and `unknown` if there is such a card."""
        return self.known + (UNKNOWN_CARD,) * (self.unknown > 0)

    @property
    def seat(self) -> int:
        return self._table.seat

    @property
    def history(self) -> tuple[dict[str, Any], ...]:
        """The finished turns, as the log writes them."""
        return tuple([turn.logged for turn in self._table.turns])

    @property
    def opponents(self) -> tuple[tuple[str, ...], ...]:
        """Each other player's face-up ranks, the next to play first."""
        return self._table.opponents

    @property
    def pile(self) -> tuple[str, ...]:
        """The discard pile, its top card last. Each draw buries a card, so a reshuffle follows each stockful."""
        buried = [turn.top for turn in self._table.turns if turn.drawn]
        stock = self.rules.stock(self.players)
        return (
            *buried[max(len(buried) + self._table.drawing - 1, 0) // stock * stock :],
            self._table.top,
        )

    @property
    def totals(self) -> tuple[int, ...] | None:
        """In a match, the player's own total and then the opponents'."""
        return self._table.totals

    @property
    def _table(self) -> PublicInformation:
        raise NeedsCallback

    def __str__(self) -> str:
        return ", ".join(f"{name}={value!r}" for name, value in zip(self._fields[:5], self))


class TableView(View):
    """A view during play. As a tuple it is still the player's own cards and the card on offer."""

    _table: PublicInformation = None  # type: ignore[assignment]

    @classmethod
    def of(cls, own: Iterable[Any], table: PublicInformation) -> "TableView":
        view = tuple.__new__(cls, own)
        view._table = table
        return view

    def _replace(self, **changes: Any) -> "TableView":
        return self.of(super()._replace(**changes), self._table)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TableView) and (*self, self._table) == (*other, other._table)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((self[:5], self._table))

    def __str__(self) -> str:
        return f"{super().__str__()}, seat={self.seat}, opponents={self.opponents}, totals={self.totals}"
