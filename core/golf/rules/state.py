"""A hand of Golf, from the deal to the scores. The kernels are tested against it."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from ...errors import InputError, brief_repr
from ...game.faults import Fault, faults_of_kind
from ...inputs.cards import Cards
from ...inputs.validators import COUNT, SEED, Count, from_numpy, integer_between
from .scoring import NOT_SEEN, as_logged, read_ranks, scorer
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
from .start import Start, given, shuffled
from .turns import exchange, is_legal, is_over
from .view import PublicInformation, TableView, Turn, View

Move = str | tuple[str, int]  # "draw", or a word and a slot

_ALL_SLOTS = tuple(range(1, SLOTS + 1))
_FACE_DOWN = [
    [slot for slot in _ALL_SLOTS if not bits >> (slot - 1) & 1] for bits in range(2**SLOTS)
]
_make = tuple.__new__  # twice as quick as calling a named tuple's class


class State(NamedTuple):
    """A position. Make one with `deal` or `of`; `after` gives the next. Seats and slots count from 1."""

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
        """That hand of the `simulate` with this seed, or of one of its matches. `totals` are by seat."""
        number = (COUNT if match is None else integer_between(1, MAX_MATCH_HANDS)).read(
            "hand", hand
        )
        size, which = (
            PLAYERS.read("players", players),
            None if match is None else COUNT.read("match", match),
        )
        start = shuffled(Rules.load(rules), size, totals, SEED.read("seed", seed), number, which)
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
        """Each seat's four cards and the first discard. Any may be xx. `seed` picks a drawn card that no move names."""
        start = given(
            Rules.load(rules), cards, top, forgot, totals, SEED.read("seed", seed) if seed else 0
        )
        return cls(start, start.dealt, start.stock, start.top)

    @property
    def rules(self) -> Rules:
        return self.start.rules

    @property
    def players(self) -> int:
        return len(self.cards)

    @property
    def is_over(self) -> bool:
        return is_over(len(self.turns), len(self.cards))

    @property
    def seat(self) -> int | None:
        """Whose turn it is."""
        return None if self.is_over else len(self.turns) % len(self.cards) + 1

    def face_down(self, seat: int) -> list[int]:
        return _FACE_DOWN[(self.face_up >> SLOTS * (int(seat) - 1)) % 2**SLOTS].copy()

    def remembered(self, seat: int) -> list[int]:
        """The face-down slots whose cards that seat knows."""
        return [
            s
            for s in self.face_down(seat)
            if s <= self.rules.peek and s not in self.start.forgot[seat - 1]
        ]

    def places(self, seat: int) -> list[int]:
        """The face-down slots in the order that strategies count them: the remembered by rank, then the rest."""
        known = sorted(
            self.remembered(seat), key=lambda slot: RANKS.find(self.cards[seat - 1][slot - 1])
        )
        return known + [slot for slot in self.face_down(seat) if slot not in known]

    @property
    def legal(self) -> tuple[Move, ...]:
        if (seat := self.seat) is None:
            return ()
        words = ("keep", "reject") if self.drawn else ("take", "flip")
        moves = tuple((word, slot) for word in words for slot in self.face_down(seat))
        return moves if self.drawn else ("draw", *moves)

    def after(self, move: Move | tuple[str, str] | dict[str, Any]) -> "State":
        """The state after one of `legal`, after `("draw", card)`, or after a whole turn as the log writes it."""
        if is_over(len(self.turns), len(self.cards)):
            raise InputError(f"{brief_repr(move)} is not a legal move; the hand is over")
        if isinstance(move, dict):
            return self._after_logged(move)
        word, detail = move if isinstance(move, tuple | list) and len(move) == 2 else (move, None)
        if word == "draw" and not self.drawn:
            card, stock, pile = self._draw(detail)
            return State(self.start, self.cards, stock, pile, self.turns, card, self.face_up)
        return self._finish(word, detail, self.drawn, self.stock, self.pile)

    def _after_logged(self, move: dict[str, Any]) -> "State":
        start, cards, stock, pile, turns, drawn, _ = self
        seat = len(turns) % len(cards) + 1
        if move.get("seat", seat) != seat:
            fault = "moves out of turn" if type(move["seat"]) is int else "is not a number"
            raise Fault(
                f"seat {brief_repr(move['seat'])} {fault}; it is seat {seat}'s turn", "turn"
            )
        word, slot, named = move.get("move"), move.get("slot"), move.get("drawn")
        if word == "draw":
            raise InputError(
                f'seat {seat}\'s draw is no move of its own: log "keep" or "reject", with the card "drawn"'
            )
        if drawn or word not in ("keep", "reject"):
            if named is not None and named != drawn:
                raise InputError(
                    f"seat {seat} cannot draw {brief_repr(named)} and then {brief_repr(word)}"
                )
            return self._finish(word, slot, drawn, stock, pile)
        if named is None and start.hand is None:
            raise InputError(f"seat {seat}'s {word} does not say which card was drawn")
        card, stock, pile = self._draw(named)
        return self._finish(word, slot, card, stock, pile)

    def _draw(self, named: Any) -> tuple[str, str, str]:
        """The card, and the stock and pile that are left."""
        stock, pile, start = self.stock, self.pile, self.start
        if len(pile) > start.rules.stock(
            len(self.cards)
        ):  # it holds the whole stock, so all but its top is shuffled
            stock, pile = pile[-2::-1], pile[-1]
        if named is not None:
            if type(named) is not str or named not in RANKS:
                with faults_of_kind("cards"):
                    named = read_ranks([named], 4)[0]
            taken = named if named in stock else NOT_SEEN  # a card that was not seen may be any
            if len(named) != 1 or not (taken in stock or named == NOT_SEEN):
                raise Fault(
                    f"{brief_repr(named)} cannot be drawn: the stock holds no such card", "cards"
                )
            if start.hand is None:
                return named, stock if named == NOT_SEEN else stock.replace(taken, "", 1), pile
        if start.sets_cards_aside:
            place = stock.index(start.stock[len(self.turns)])
        else:
            place = start.dice.below(len(stock), 0, RESHUFFLE_PURPOSE, len(self.turns))
        if named not in (None, stock[place]):
            raise InputError(
                f"{brief_repr(named)} cannot be drawn: this deal's next card is another"
            )
        return stock[place], (stock[:place] + stock[-1] + stock[place + 1 :])[:-1], pile

    def _finish(self, word: Any, slot: Any, drawn: str | None, stock: str, pile: str) -> "State":
        """End the turn: one more of the player's slots is face up."""
        start, cards, _, _, turns, _, face_up = self
        seat, top = len(turns) % len(cards), pile[-1]  # from 0
        move, first = MOVE_CODES.get(word, DRAW) if isinstance(word, str) else DRAW, SLOTS * seat
        is_whole = type(slot) is int or type(slot := from_numpy(slot)) is int
        if not is_whole or not is_legal(move, slot - 1, face_up >> first, drawn is not None):
            raise self._illegal(word if slot is None else (word, slot), drawn)
        hand = cards[seat]
        shown, discard = exchange(move, held := hand[slot - 1], drawn or top)
        if shown != held:
            cards = (*cards[:seat], hand[: slot - 1] + shown + hand[slot:], *cards[seat + 1 :])
        pile = (pile if drawn else pile[:-1]) + discard
        face_up |= 1 << (first + slot - 1)
        turn = _make(Turn, (seat + 1, word, slot, drawn, top, shown))
        return _make(State, (start, cards, stock, pile, (*turns, turn), None, face_up))

    def _illegal(self, move: object, drawn: str | None) -> InputError:
        legal = ", ".join(map(repr, self._replace(drawn=drawn).legal))
        return InputError(
            f"{brief_repr(move)} is not a legal move for seat {self.seat}; the legal ones are {legal}"
        )

    @property
    def history(self) -> tuple[dict[str, Any], ...]:
        """The finished turns, as the log writes them."""
        return tuple(turn.logged for turn in self.turns)

    def view(self, seat: int | None = None) -> View:
        """What that seat can see; by default, the seat whose turn it is."""
        if seat is None and self.is_over:
            raise InputError("the hand is over, so name the seat whose view you want")
        seat = self.seat if seat is None else integer_between(1, self.players).read("seat", seat)
        assert seat is not None
        seats = [*range(seat, self.players + 1), *range(1, seat)]
        up, *opponents = (
            self._ranks(each, set(_ALL_SLOTS) - set(self.face_down(each))) for each in seats
        )
        known, totals = self._ranks(seat, self.remembered(seat)), self.start.totals
        drawn, top, rules = self.drawn if seat == self.seat else None, self.pile[-1], self.rules
        if NOT_SEEN in (*up, *known, drawn or top):
            raise InputError(
                f"seat {seat} has seen its own cards and the one on offer, so they cannot be xx"
            )
        own = (
            up,
            known,
            SLOTS - len(up) - len(known),
            drawn or top,
            bool(drawn),
            rules.values,
            self.players,
            rules,
        )
        totals = totals and tuple(totals[each - 1] for each in seats)
        return TableView.of(
            own,
            PublicInformation(top, seat, self.turns, tuple(opponents), totals, bool(self.drawn)),
        )

    def _ranks(self, seat: int, slots: Collection[int]) -> tuple[str, ...]:
        return tuple(sorted((self.cards[seat - 1][slot - 1] for slot in slots), key=RANKS.find))

    @property
    def result(self) -> tuple[int, ...]:
        """Each seat's score."""
        if not self.is_over:
            raise InputError(f"the hand is not over: seat {self.seat} is to move")
        if None in self._known_scores:
            raise InputError("the scores rest on cards that are xx")
        return tuple(map(scorer(self.rules), self.cards))

    @property
    def _known_scores(self) -> list[int | None]:
        score = scorer(self.rules)
        return [None if NOT_SEEN in hand else score(hand) for hand in self.cards]

    @property
    def _has_unseen(self) -> bool:
        """Whether any card has been given as xx."""
        return NOT_SEEN in "".join(
            [*self.start.dealt, self.start.top, *(turn.drawn or "" for turn in self.turns)]
        )

    @property
    def record(self) -> dict[str, Any]:
        """The hand so far, as the log writes it."""
        start = self.start
        record = {
            "hand": start.hand,
            "match": start.match,
            "dealt": [as_logged(hand) for hand in start.dealt],
            "top": as_logged(start.top)[0],
            "moves": list(self.history),
            "scores": list(self.result)
            if self.is_over and None not in self._known_scores
            else None,
            "forgot": [list(slots) for slots in start.forgot] if start.rules.forget else None,
            "totals": start.totals and list(start.totals),
        }
        return {
            key: value for key, value in record.items() if value is not None
        } | start.rules.for_logs()

    def __repr__(self) -> str:
        now = f"scores {tuple(self._known_scores)}" if self.is_over else f"seat {self.seat} to move"
        drawn = f", drawn {self.drawn}" if self.drawn else ""
        return f"<golf.State: {' '.join(self.cards)}, top {self.pile[-1]}{drawn}, {len(self.turns)} turns, {now}>"


def known_scores(state: State) -> list[int | None]:
    """Return each seat's score, or None where it rests on a card that is xx."""
    return state._known_scores


def has_unseen_cards(state: State) -> bool:
    """Return whether any card was given as xx."""
    return state._has_unseen
