"""What one seat can see, which is all that a user's strategy is shown."""

from typing import Any, NamedTuple

from ...game.callbacks import NeedsCallback
from . import betting, situations
from .hand import UNLIMITED_CHIPS
from .moves import MOVE_NAMES, moves_in_mask
from .position import Position
from .scoring import Holding
from .seats import bit_count, has_bit
from .settings import Rules


class NotLookedYet(BaseException):
    """A strategy read cards that it has not seen. It is no Exception, so that nothing swallows it."""


class Viewpoint(NamedTuple):
    position: Position
    seat: int
    cards: tuple[str, ...] | None  # None while a function is asked about a whole holding


class View(NamedTuple):
    """A player's cards and the betting. Before a blind or a replay there are no cards to read."""

    legal: tuple[str, ...]
    round: int  # from 1; all the rounds after `rules.rounds` show as the first of them
    players_left: int  # this player included
    open_stands: bool
    room: int  # how many times the bet can still double; 3 stands for more too
    price: float  # what staying costs, over the pot with that cost in it: the middle of a band 0.05 wide
    players: int
    rules: Rules
    holding: Holding | None

    @property
    def _seen(self) -> Holding:
        if self.holding is None:
            raise NotLookedYet("this player has not looked at their cards")
        return self.holding

    @property
    def _sight(self) -> Viewpoint:
        raise NeedsCallback

    @property
    def kind(self) -> str:
        return self._seen.kind

    @property
    def points(self) -> int:
        return self._seen.points

    @property
    def beats(self) -> float:
        """The share of all hands that are weaker."""
        return self._seen.beats

    @property
    def ties(self) -> float:
        """The share of all hands that are as strong."""
        return self._seen.ties

    @property
    def cards(self) -> tuple[str, ...]:
        if self._seen and (cards := self._sight.cards):
            return cards
        raise NeedsCallback

    @property
    def seat(self) -> int:
        return self._sight.seat + 1

    @property
    def history(self) -> tuple[dict[str, Any], ...]:
        """Every move of the hand so far, as the log writes it."""
        return self._sight.position.history

    @property
    def seats_in(self) -> tuple[int, ...]:
        hand = self._sight.position.hand
        return tuple(seat + 1 for seat in range(self.players) if has_bit(hand.live, seat))

    @property
    def bet(self) -> int:
        return self._sight.position.hand.bet

    @property
    def pot(self) -> int:
        return self._sight.position.hand.pot

    @property
    def to_call(self) -> int:
        """What a call costs, or joining a replay."""
        hand = self._sight.position.hand
        return hand.buy_in if hand.invited else hand.bet - int(hand.stake[self._sight.seat])

    @property
    def chips(self) -> int | None:
        chips = int(self._sight.position.hand.chips[self._sight.seat])
        return None if chips > UNLIMITED_CHIPS // 2 else chips

    def __str__(self) -> str:
        facts = ", ".join(f"{name}={value!r}" for name, value in zip(self._fields[:6], self))
        return f"{self.holding or 'cards unseen'}, {facts}"


class _ViewOfTheTable(View):
    """It keeps the shape of a `View` as a tuple, but equals another only if all that they show is the same."""

    _sight: Viewpoint = None  # type: ignore[assignment]

    def _shown(self) -> object:
        return (
            *self,
            self.seat,
            self._sight.position.steps,
            self._sight.cards,
            self.seats_in,
            self.pot,
            self.chips,
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ViewOfTheTable) and self._shown() == other._shown()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self._shown())

    def __str__(self) -> str:
        return f"seat {self.seat} after '{self._sight.position.history_text}': {super().__str__()}"


def view_of(
    position: Position, seat: int, holding: Holding | None, cards: tuple[str, ...] | None
) -> View:
    rules, stakes, hand, _ = position
    legal = (
        tuple(MOVE_NAMES[move] for move in moves_in_mask(betting.legal_moves(hand, stakes)))
        if seat == hand.seat
        else ()
    )
    if hand.invited or hand.blind:
        cost = hand.blind or hand.buy_in
        facts = (1, bit_count(hand.live) + bool(hand.invited), False, 0, cost / (hand.pot + cost))
    else:
        price = (
            (situations.price_band(hand, seat) - 0.5) / situations.PRICE_BANDS
            if hand.bet and hand.pot
            else 0.0
        )
        round_, room = (
            min(hand.round, stakes.rounds + 1),
            situations.doublings_left(hand.bet, stakes),
        )
        facts = (round_, bit_count(hand.live), betting.open_stands(hand, stakes), room, price)
    return _view((legal, *facts, hand.players, rules, holding), Viewpoint(position, seat, cards))


def with_cards(view: View, holding: Holding | None, cards: tuple[str, ...] | None) -> View:
    """The same seat's view, had it been dealt others."""
    position, seat, _ = view._sight
    return _view((*view[:-1], holding), Viewpoint(position, seat, cards))


def _view(fields: tuple[Any, ...], sight: Viewpoint) -> View:
    view = tuple.__new__(_ViewOfTheTable, fields)
    view._sight = sight
    return view
