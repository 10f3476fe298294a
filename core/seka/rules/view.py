"""What one seat can see, which is all that a user's strategy is shown.

A plain `View` holds only a situation (see situations.py) and a holding, so a function's answers to
all plain views make a table. Its other properties, such as `pot`, raise NeedsCallback, which tells
the caller that the function must be asked during play. `view_of` then gives it a full view.
"""

from typing import Any, NamedTuple

from ...game.callbacks import NeedsCallback
from . import betting, situations
from .hand import UNLIMITED_CHIPS
from .moves import MOVE_NAMES, moves_in_mask
from .position import Position
from .scoring import Holding
from .seats import bit_count, has_bit
from .settings import Rules

_SITUATION_FIELDS = ("legal", "round", "players_left", "open_stands", "room", "price")


class NotLookedYet(BaseException):
    """A strategy read cards that it has not seen.

    This is not an Exception, so that a user's `except Exception` cannot swallow it.
    """


class Viewpoint(NamedTuple):
    """What a full view knows beyond a plain one."""

    position: Position
    seat: int  # from 0
    cards: tuple[str, ...] | None  # None while a function is asked about a whole holding


class View(NamedTuple):
    """A player's cards and the betting. Before a blind or a replay there are no cards to read."""

    legal: tuple[str, ...]  # the names of the legal moves
    round: int  # from 1; all the rounds after `rules.rounds` show as the first of them
    players_left: int  # this player included
    open_stands: bool
    room: int  # how many times the bet can still double; 3 stands for more too
    price: float  # the cost of staying over the pot with it in, as the middle of a band 0.05 wide
    players: int
    rules: Rules
    holding: Holding | None  # None until the player has looked

    @property
    def _seen_holding(self) -> Holding:
        if self.holding is None:
            raise NotLookedYet("this player has not looked at their cards")
        return self.holding

    @property
    def _viewpoint(self) -> Viewpoint:
        raise NeedsCallback

    @property
    def kind(self) -> str:
        """The kind of the holding, such as `two-suited`."""
        return self._seen_holding.kind

    @property
    def points(self) -> int:
        """The points of the holding."""
        return self._seen_holding.points

    @property
    def beats(self) -> float:
        """The share of all hands that are weaker."""
        return self._seen_holding.beats

    @property
    def ties(self) -> float:
        """The share of all hands that are as strong."""
        return self._seen_holding.ties

    @property
    def cards(self) -> tuple[str, ...]:
        """The names of the player's three cards, highest first."""
        if self._seen_holding and self._viewpoint.cards:
            return self._viewpoint.cards
        raise NeedsCallback

    @property
    def seat(self) -> int:
        """The player's seat, from 1."""
        return self._viewpoint.seat + 1

    @property
    def history(self) -> tuple[dict[str, Any], ...]:
        """Every move of the hand so far, as the log writes it."""
        return self._viewpoint.position.history

    @property
    def seats_in(self) -> tuple[int, ...]:
        """The seats that are still in, from 1."""
        hand = self._viewpoint.position.hand
        return tuple(seat + 1 for seat in range(self.players) if has_bit(hand.live, seat))

    @property
    def bet(self) -> int:
        """The current bet, or 0 before the first."""
        return self._viewpoint.position.hand.bet

    @property
    def pot(self) -> int:
        """The chips in the pot, side pots included."""
        return self._viewpoint.position.hand.pot

    @property
    def to_call(self) -> int:
        """What a call costs, or joining a replay."""
        hand = self._viewpoint.position.hand
        return hand.buy_in if hand.invited else hand.bet - int(hand.stake[self._viewpoint.seat])

    @property
    def chips(self) -> int | None:
        """The chips that the player has left, or None if they are unlimited."""
        chips = int(self._viewpoint.position.hand.chips[self._viewpoint.seat])
        return None if chips > UNLIMITED_CHIPS // 2 else chips

    def __str__(self) -> str:
        situation = ", ".join(f"{name}={getattr(self, name)!r}" for name in _SITUATION_FIELDS)
        return f"{self.holding or 'cards unseen'}, {situation}"


class _FullView(View):
    """A view with a viewpoint.

    As a tuple it has the fields of a `View`, but it equals another only if all that they show is
    the same.
    """

    _viewpoint: Viewpoint = None  # type: ignore[assignment]

    def _identity(self) -> object:
        position, seat, cards = self._viewpoint
        return *self, seat, position.steps, cards, self.seats_in, self.pot, self.chips

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _FullView) and self._identity() == other._identity()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self._identity())

    def __str__(self) -> str:
        history = self._viewpoint.position.history_text
        return f"seat {self.seat} after '{history}': {super().__str__()}"


def view_of(
    position: Position, seat: int, holding: Holding | None, cards: tuple[str, ...] | None
) -> View:
    """Return the full view of a seat, counted from 0, that has this holding and these cards."""
    rules, betting_rules, hand, _ = position
    moves = betting.legal_moves(hand, betting_rules) if seat == hand.seat else 0
    legal = tuple(MOVE_NAMES[move] for move in moves_in_mask(moves))
    players_left = bit_count(hand.live)
    if hand.invited or hand.blind:
        if hand.invited:
            players_left += 1  # the player who is asked to join
        round_ = 1
        open_stands = False
        room = 0
        cost = hand.blind or hand.buy_in
        price = cost / (hand.pot + cost)
    else:
        round_ = min(hand.round, betting_rules.rounds + 1)
        open_stands = betting.open_stands(hand, betting_rules)
        room = situations.doublings_left(hand.bet, betting_rules)
        price = 0.0
        if hand.bet and hand.pot:
            price = (int(situations.price_band(hand, seat)) - 0.5) / situations.PRICE_BANDS
    fields = (legal, round_, players_left, open_stands, room, price, hand.players, rules, holding)
    return _full_view(fields, Viewpoint(position, seat, cards))


def with_cards(view: View, holding: Holding | None, cards: tuple[str, ...] | None) -> View:
    """Return the same seat's full view, had it been dealt other cards."""
    position, seat, _ = view._viewpoint
    return _full_view((*view[:-1], holding), Viewpoint(position, seat, cards))


def viewed_position(view: View) -> Position:
    """Return the position that a full view is of."""
    return view._viewpoint.position


def _full_view(fields: tuple[Any, ...], viewpoint: Viewpoint) -> View:
    view = tuple.__new__(_FullView, fields)
    view._viewpoint = viewpoint
    return view
