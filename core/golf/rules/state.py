"""A hand of Golf, from the deal to the scores. The kernels are tested against it.

A `State` is immutable, and holds its cards as strings of rank letters. It serves two kinds of hand:

- A dealt hand (`State.deal`) knows the order of its stock, so a draw has only one right card.
- A given hand (`State.of`) comes from a log or a user. A move may name any card that is left in the
  stock as the one drawn, and a card that nobody saw may be `NOT_SEEN`.
"""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from ...errors import InputError, brief_repr
from ...game.faults import Fault, faults_of_kind
from ...inputs.cards import Cards
from ...inputs.validators import COUNT, SEED, Count, from_numpy, integer_between
from .scoring import NOT_SEEN, as_logged, read_ranks, refuse_absent_joker, scorer
from .settings import (
    DRAW,
    MAX_MATCH_HANDS,
    MOVE_CODES,
    PLAYERS,
    RANKS,
    RESHUFFLE_PURPOSE,
    SLOTS,
    Rules,
    RulesSource,
    Totals,
)
from .start import Start, dealt_start, given_start
from .turns import exchange, is_legal, is_over
from .view import PublicInformation, TableView, Turn, View

Move = str | tuple[str, int]  # "draw", or a move's name and a slot

_ALL_SLOTS = tuple(range(1, SLOTS + 1))

# The face-down slots, for each value of one seat's bits of `State.face_up`.
_FACE_DOWN_SLOTS = [
    [slot for slot in _ALL_SLOTS if not (bits >> (slot - 1)) & 1] for bits in range(2**SLOTS)
]

_new_tuple = tuple.__new__  # twice as quick as calling a named tuple's class


class State(NamedTuple):
    """A position in a hand. Make one with `deal` or `of`; `after` gives the next.

    Seats and slots count from 1.
    """

    start: Start
    cards: tuple[str, ...]  # by seat, a letter for each slot
    stock: str
    pile: str  # its top card is the last
    turns: tuple[Turn, ...] = ()
    drawn: str | None = None  # the card that the player has drawn, and must keep or reject
    face_up: int = 0  # a bit for each slot, seat after seat

    @classmethod
    def deal(
        cls,
        seed: int | str,
        hand: Count = 1,
        *,
        players: int | str = 2,
        rules: RulesSource = None,
        match: Count | None = None,
        totals: Totals | None = None,
    ) -> "State":
        """Return the start of that hand of `simulate` with this seed, or of one of its matches.

        `totals` are by seat.
        """
        hand_validator = COUNT if match is None else integer_between(1, MAX_MATCH_HANDS)
        hand_number = hand_validator.read("hand", hand)
        seats = PLAYERS.read("players", players)
        match_number = None if match is None else COUNT.read("match", match)
        rules = Rules.load(rules)
        seed_number = SEED.read("seed", seed)
        start = dealt_start(rules, seats, totals, seed_number, hand_number, match_number)
        return cls(start, start.dealt, start.stock, start.top)

    @classmethod
    def of(
        cls,
        cards: Sequence[Cards],
        top: Cards,
        *,
        forgot: Sequence[Collection[int]] | None = None,
        totals: Totals | None = None,
        seed: int | str = 0,
        rules: RulesSource = None,
    ) -> "State":
        """Return the start of a hand, given each seat's four cards and the first discard.

        Any card may be xx. `seed` picks a drawn card when the move does not name one.
        """
        rules = Rules.load(rules)
        seed_number = SEED.read("seed", seed) if seed else 0
        start = given_start(rules, cards, top, forgot, totals, seed_number)
        return cls(start, start.dealt, start.stock, start.top)

    @property
    def rules(self) -> Rules:
        """The rules in force."""
        return self.start.rules

    @property
    def players(self) -> int:
        """The number of seats."""
        return len(self.cards)

    @property
    def is_over(self) -> bool:
        """Whether every seat has had its four turns."""
        return is_over(len(self.turns), len(self.cards))

    @property
    def seat(self) -> int | None:
        """The seat whose turn it is, or None once the hand is over."""
        return None if self.is_over else len(self.turns) % len(self.cards) + 1

    def face_down(self, seat: int) -> list[int]:
        """Return a seat's face-down slots, in increasing order."""
        first_bit = SLOTS * (int(seat) - 1)
        return _FACE_DOWN_SLOTS[(self.face_up >> first_bit) % 2**SLOTS].copy()

    def remembered(self, seat: int) -> list[int]:
        """Return the face-down slots whose cards the seat knows."""
        peek = self.rules.peek
        forgotten = self.start.forgot[seat - 1]
        return [slot for slot in self.face_down(seat) if slot <= peek and slot not in forgotten]

    def places(self, seat: int) -> list[int]:
        """Return a seat's face-down slots by place: the remembered ones by rank, then the rest."""
        hand = self.cards[seat - 1]
        known = sorted(self.remembered(seat), key=lambda slot: RANKS.find(hand[slot - 1]))
        return known + [slot for slot in self.face_down(seat) if slot not in known]

    @property
    def legal(self) -> tuple[Move, ...]:
        """The moves that the seat to play may make."""
        seat = self.seat
        if seat is None:
            return ()
        names = ("keep", "reject") if self.drawn else ("take", "flip")
        moves = tuple((name, slot) for name in names for slot in self.face_down(seat))
        return moves if self.drawn else ("draw", *moves)

    def after(self, move: Move | tuple[str, str] | dict[str, Any]) -> "State":
        """Return the state after a move, or raise `InputError` if the move is illegal.

        The move is one of `legal`, or `("draw", card)`, or a whole turn as the log writes it.
        """
        if is_over(len(self.turns), len(self.cards)):
            raise InputError(f"{brief_repr(move)} is not a legal move; the hand is over")
        if isinstance(move, dict):
            return self._after_logged_turn(move)
        pair = move if isinstance(move, tuple | list) and len(move) == 2 else (move, None)
        name, slot_or_card = pair
        if name == "draw" and not self.drawn:
            card, stock, pile = self._draw(slot_or_card)
            return State(self.start, self.cards, stock, pile, self.turns, card, self.face_up)
        return self._finish_turn(name, slot_or_card, self.drawn, self.stock, self.pile)

    def _after_logged_turn(self, turn: dict[str, Any]) -> "State":
        """Return the state after an entry of a log's `moves`, which may hold any JSON values."""
        start, cards, stock, pile, turns, drawn, _ = self
        seat = len(turns) % len(cards) + 1
        if turn.get("seat", seat) != seat:
            fault = "moves out of turn" if type(turn["seat"]) is int else "is not a number"
            raise Fault(
                f"seat {brief_repr(turn['seat'])} {fault}; it is seat {seat}'s turn", "turn"
            )
        name = turn.get("move")
        named_card = turn.get("drawn")
        if name == "draw":
            raise InputError(
                f"seat {seat}'s draw is no move of its own: "
                'log "keep" or "reject", with the card "drawn"'
            )
        if name in ("keep", "reject") and not drawn:
            if named_card is None and start.hand is None:
                raise InputError(f"seat {seat}'s {name} does not say which card was drawn")
            drawn, stock, pile = self._draw(named_card)
        elif named_card is not None and named_card != drawn:
            raise InputError(
                f"seat {seat} cannot draw {brief_repr(named_card)} and then {brief_repr(name)}"
            )
        return self._finish_turn(name, turn.get("slot"), drawn, stock, pile)

    def _draw(self, named_card: Any) -> tuple[str, str, str]:
        """Return the card drawn, and the stock and pile that are left. `named_card` may be None."""
        start, cards, stock, pile, turns, _, _ = self
        # Each draw buries one card. So the length of the pile shows when the stock is empty, even
        # if `stock` still holds stand-ins for cards that were given as xx.
        if len(pile) > start.rules.stock(len(cards)):
            stock = pile[-2::-1]
            pile = pile[-1]
        if named_card is not None:
            named_card, stock_without_it = _remove_named_card(named_card, stock, start)
            if start.hand is None:
                return named_card, stock_without_it, pile
        if start.has_card_for_each_turn:
            index = stock.index(start.stock[len(turns)])
        else:
            index = start.random_stream.below(len(stock), 0, RESHUFFLE_PURPOSE, len(turns))
        card = stock[index]
        if named_card not in (None, card):
            raise InputError(
                f"{brief_repr(named_card)} cannot be drawn: this deal's next card is another"
            )
        # The last card fills the gap, as it does in the kernel, so that later draws agree.
        with_gap_filled = stock[:index] + stock[-1] + stock[index + 1 :]
        return card, with_gap_filled[:-1], pile

    def _finish_turn(
        self, name: Any, slot: Any, drawn: str | None, stock: str, pile: str
    ) -> "State":
        """Return the state after a take, keep, reject or flip. `name` and `slot` are unchecked."""
        start, cards, _, _, turns, _, face_up = self
        seat_index = len(turns) % len(cards)
        first_bit = SLOTS * seat_index
        # DRAW cannot finish a turn, so it also stands for anything that is not a move.
        move = MOVE_CODES.get(name, DRAW) if isinstance(name, str) else DRAW
        if type(slot) is not int:
            slot = from_numpy(slot)
        has_drawn = drawn is not None
        if type(slot) is not int or not is_legal(move, slot - 1, face_up >> first_bit, has_drawn):
            raise self._illegal_move_error(name if slot is None else (name, slot), drawn)

        hand = cards[seat_index]
        held = hand[slot - 1]
        top = pile[-1]
        shown, discard = exchange(move, held, drawn or top)
        if shown != held:
            hand = hand[: slot - 1] + shown + hand[slot:]
            cards = (*cards[:seat_index], hand, *cards[seat_index + 1 :])
        pile = (pile if drawn else pile[:-1]) + discard
        face_up |= 1 << (first_bit + slot - 1)
        turn = _new_tuple(Turn, (seat_index + 1, name, slot, drawn, top, shown))
        return _new_tuple(State, (start, cards, stock, pile, (*turns, turn), None, face_up))

    def _illegal_move_error(self, move: object, drawn: str | None) -> InputError:
        legal = ", ".join(map(repr, self._replace(drawn=drawn).legal))
        return InputError(
            f"{brief_repr(move)} is not a legal move for seat {self.seat}; "
            f"the legal ones are {legal}"
        )

    @property
    def history(self) -> tuple[dict[str, Any], ...]:
        """The finished turns, as the log writes them."""
        return tuple(turn.logged for turn in self.turns)

    def view(self, seat: int | None = None) -> View:
        """Return what a seat can see; by default, the seat whose turn it is."""
        if seat is not None:
            seat = integer_between(1, self.players).read("seat", seat)
        elif self.is_over:
            raise InputError("the hand is over, so name the seat whose view you want")
        else:
            seat = self.seat
        assert seat is not None
        playing_order = [*range(seat, self.players + 1), *range(1, seat)]
        up, *opponents = map(self._face_up_ranks, playing_order)
        known = self._sorted_ranks(seat, self.remembered(seat))
        drawn = self.drawn if seat == self.seat else None
        top = self.pile[-1]
        offered = drawn or top
        if NOT_SEEN in (*up, *known, offered):
            raise InputError(
                f"seat {seat} has seen its own cards and the one on offer, so they cannot be xx"
            )
        unknown = SLOTS - len(up) - len(known)
        rules = self.rules
        fields = (up, known, unknown, offered, bool(drawn), rules.values, self.players, rules)
        totals = self.start.totals
        if totals:
            totals = tuple(totals[other - 1] for other in playing_order)
        table = PublicInformation(top, seat, self.turns, tuple(opponents), totals, bool(self.drawn))
        return TableView.of(fields, table)

    def _face_up_ranks(self, seat: int) -> tuple[str, ...]:
        return self._sorted_ranks(seat, set(_ALL_SLOTS) - set(self.face_down(seat)))

    def _sorted_ranks(self, seat: int, slots: Collection[int]) -> tuple[str, ...]:
        hand = self.cards[seat - 1]
        return tuple(sorted((hand[slot - 1] for slot in slots), key=RANKS.find))

    @property
    def result(self) -> tuple[int, ...]:
        """Each seat's score. It raises `InputError` before the end, or if a final card is xx."""
        if not self.is_over:
            raise InputError(f"the hand is not over: seat {self.seat} is to move")
        if None in known_scores(self):
            raise InputError("the scores rest on cards that are xx")
        return tuple(map(scorer(self.rules), self.cards))

    @property
    def record(self) -> dict[str, Any]:
        """The hand so far, as the log writes it."""
        start = self.start
        has_scores = self.is_over and None not in known_scores(self)
        fields = {
            "hand": start.hand,
            "match": start.match,
            "dealt": [as_logged(hand) for hand in start.dealt],
            "top": as_logged(start.top)[0],
            "moves": list(self.history),
            "scores": list(self.result) if has_scores else None,
            "forgot": [list(slots) for slots in start.forgot] if start.rules.forget else None,
            "totals": list(start.totals) if start.totals else None,
        }
        present = {key: value for key, value in fields.items() if value is not None}
        return present | start.rules.for_logs()

    def __repr__(self) -> str:
        details = [" ".join(self.cards), f"top {self.pile[-1]}"]
        if self.drawn:
            details.append(f"drawn {self.drawn}")
        details.append(f"{len(self.turns)} turns")
        if self.is_over:
            details.append(f"scores {tuple(known_scores(self))}")
        else:
            details.append(f"seat {self.seat} to move")
        return f"<golf.State: {', '.join(details)}>"


def _remove_named_card(card: Any, stock: str, start: Start) -> tuple[str, str]:
    """Return the rank letter of a card that a move says was drawn, and the stock without it."""
    if type(card) is not str or card not in start.rules.ranks:
        with faults_of_kind("cards"):
            (card,) = read_ranks([card], start.rules, len(start.dealt))
            refuse_absent_joker(card, start.rules)
    if card == NOT_SEEN:
        return card, stock
    # After a reshuffle the stock may hold a discard that was not seen, and that may be any rank.
    removed = card if card in stock else NOT_SEEN
    if len(card) != 1 or removed not in stock:
        raise Fault(f"{brief_repr(card)} cannot be drawn: the stock holds no such card", "cards")
    return card, stock.replace(removed, "", 1)


def known_scores(state: State) -> list[int | None]:
    """Return what each seat's cards score now, or None where one of them is xx."""
    score = scorer(state.rules)
    return [None if NOT_SEEN in hand else score(hand) for hand in state.cards]


def has_unseen_cards(state: State) -> bool:
    """Return whether any card that was dealt or drawn was given as xx."""
    drawn = [turn.drawn for turn in state.turns if turn.drawn]
    return NOT_SEEN in "".join([*state.start.dealt, state.start.top, *drawn])
