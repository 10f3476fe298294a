"""A hand of Seka, a move at a time.

`State` is public API, and has only the members that the manual shows. The rest of the library
reads a state through the functions at the end of this file.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any

from ...engine.random_stream import RandomStream
from ...errors import InputError, brief_repr
from ...game.faults import Fault, faults_of_kind
from ...inputs.cards import Cards
from ...inputs.validators import COUNT, SEED, integer_between
from .deck import NOT_SEEN, Deck
from .hand import HandState
from .legality import LoggedMove, NamedMove, apply_checked_moves
from .moves import MOVE_NAMES, MOVE_NUMBERS, SIZED_MOVES
from .phases import DEAL, SHOWDOWN
from .position import Position
from .records import Dealt, record_of
from .scoring import Ranking, ranking_of
from .seats import has_bit, seat_names, several_bits
from .settings import HAND_SIZE, Rules, RulesSource
from .stacks import HELD, Stacks, read_stacks
from .strengths import Strengths
from .view import View, view_of

_Deal = tuple[tuple[int, ...], ...]  # the cards of each seat; none for a seat that is out

_first_position = lru_cache(maxsize=16)(Position.start)


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class State:
    """A hand in progress. It never changes: `after` gives the next state. Seats count from 1."""

    _position: Position
    _ranking: Ranking
    _stacks: tuple[int, ...] | None
    _source: RandomStream | tuple[_Deal, ...]  # the stream that deals, or the given deals
    _deals: tuple[_Deal, ...] = ()  # those made so far
    _strengths: Strengths = Strengths([], 0, 0)  # in the last of them

    @classmethod
    def deal(
        cls,
        seed: int,
        hand: int = 1,
        *,
        players: int = 2,
        stacks: Stacks = None,
        rules: RulesSource = None,
    ) -> "State":
        """Return the start of hand number `hand` of the `simulate` with this seed."""
        rules = Rules.load(rules)
        stream = RandomStream(SEED.read("seed", seed), COUNT.read("hand", hand) - 1)
        players = rules.table_sizes.read("players", players)
        return cls._start(rules, ranking_of(rules), players, stacks, stream)

    @classmethod
    def of(
        cls,
        cards: Sequence[Cards],
        *,
        replays: Sequence[Sequence[Cards | None]] = (),
        stacks: Stacks = None,
        rules: RulesSource = None,
    ) -> "State":
        """Return the start of a hand with these cards, by seat.

        Any card may be xx. In a replay, None is a seat that is out.
        """
        rules = Rules.load(rules)
        ranking = ranking_of(rules)
        if isinstance(cards, str) or not 2 <= len(cards) <= rules.max_players:
            raise InputError(
                f"give a list of 2 to {rules.max_players} hands, not {brief_repr(cards)}"
            )
        deals = tuple(ranking.deck.read_deal(deal) for deal in (cards, *replays))
        return cls._start(rules, ranking, len(cards), stacks, deals)

    @classmethod
    def _start(
        cls,
        rules: Rules,
        ranking: Ranking,
        players: int,
        stacks: Stacks,
        source: RandomStream | tuple[_Deal, ...],
    ) -> "State":
        with faults_of_kind("stacks"):
            chips = read_stacks(stacks, players, rules.ante, stack=HELD)
        position = _first_position(rules, players, chips)
        return cls(position, ranking, chips, source)._after_dealing(position)

    @property
    def rules(self) -> Rules:
        """The house rules of this hand."""
        return self._position.rules

    @property
    def seat(self) -> int | None:
        """The seat whose turn it is, or None once the hand is over."""
        return None if self.is_over else self._position.seat + 1

    @property
    def is_over(self) -> bool:
        """Whether nobody has a move left to make."""
        return self._position.is_over

    @property
    def legal(self) -> tuple[str, ...]:
        """The names of the legal moves."""
        return tuple(MOVE_NAMES[move] for move in self._position.legal)

    def amounts(self, move: str) -> range:
        """Return the bets that a bet, raise or open may leave now; none if it is not legal."""
        legal = self._position.after_looking.legal
        number = MOVE_NUMBERS.get(move)
        if number not in SIZED_MOVES or number not in legal:
            return range(0)
        least, most = legal[number]
        return range(least, most + 1)

    def after(self, move: NamedMove | LoggedMove) -> "State":
        """Return the state after a move, or raise an InputError if it is not legal.

        A bet, raise or open with no amount is the smallest, and a betting move in place of a blind
        implies a look. The move may also be an entry of `history`, all of which is then checked.
        """
        return after_moves(self, [move])

    def _advanced(self, position: Position, strengths: Strengths) -> "State":
        """Return the state at a position, after any showdown and new deal that are due.

        It stops where somebody has a move, at the end, or at a showdown of cards that are xx.
        """
        live = position.hand.live
        needs_unseen_cards = live & strengths.unseen and several_bits(live)
        if position.phase == SHOWDOWN and not needs_unseen_cards:
            position = position.settled(strengths.levels)
        if position.phase == DEAL:
            return self._after_dealing(position.dealt_again())
        return State(position, self._ranking, self._stacks, self._source, self._deals, strengths)

    def _after_dealing(self, position: Position) -> "State":
        """Return the state at the start of a deal's betting, with cards for the live seats."""
        if isinstance(self._source, RandomStream):
            deal = _random_deal(self._source, self._ranking.deck, position.hand)
        else:
            deal = _given_deal(self._source, position.hand)
        live = position.hand.live
        deal = tuple(cards if has_bit(live, seat) else () for seat, cards in enumerate(deal))
        dealt = State(position, self._ranking, self._stacks, self._source, (*self._deals, deal))
        return dealt._advanced(position, Strengths.of(deal, self._ranking))

    def view(self, seat: int | None = None) -> View:
        """Return what a seat can see; by default, the seat whose turn it is."""
        hand = self._position.hand
        number = integer_between(1, hand.players).read("seat", self.seat if seat is None else seat)
        index = number - 1
        may_still_blind = hand.blind and index >= hand.seat
        cards = () if hand.invited or may_still_blind else self._deals[-1][index]
        if NOT_SEEN in cards:
            raise InputError(f"seat {number} has looked at its cards, so they cannot be xx")
        holding = self._ranking.holding_of(cards) if cards else None
        names = self._ranking.deck.named(sorted(cards, reverse=True))
        return view_of(self._position, index, holding, names)

    @property
    def history(self) -> tuple[dict[str, Any], ...]:
        """The moves so far, as the log writes them."""
        return self._position.history

    @property
    def result(self) -> tuple[int, ...]:
        """Each seat's net chips."""
        if not self.is_over:
            raise InputError(f"the hand has no result yet: seat {self.seat} is to play")
        if is_undecided(self):
            raise InputError("the result rests on cards that are xx")
        return tuple(self._position.net)

    @property
    def record(self) -> dict[str, Any]:
        """The hand so far, with everyone's cards, as the log writes it."""
        position = self._position
        deals: list[Dealt] = []
        for deal in self._deals:
            deals.append([self._ranking.deck.named(cards) or None for cards in deal])
        if position.hand.invited:
            deals.append([])  # a replay that players are joining has moves, but no cards yet
        net = position.net if self.is_over and not is_undecided(self) else None
        record = record_of(deals, position.steps, net, position.hand.rake, self._stacks)
        return record | self.rules.for_logs()

    def _identity(self) -> object:
        return self.rules, self._stacks, self._deals, self._position.steps

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        status = "over" if self.is_over else f"seat {self.seat} to play"
        return f"<seka.State after '{self._position.history_text}': {status}>"


def _random_deal(stream: RandomStream, deck: Deck, hand: HandState) -> _Deal:
    """Return the cards that the simulator deals to every seat, each seat's highest first."""
    drawn = stream.deal(len(deck.cards), HAND_SIZE * hand.players, hand.replay)
    cards = [deck.cards[index] for index in drawn]
    starts = range(0, len(cards), HAND_SIZE)
    return tuple(tuple(sorted(cards[start : start + HAND_SIZE], reverse=True)) for start in starts)


def _given_deal(deals: tuple[_Deal, ...], hand: HandState) -> _Deal:
    """Return the given deal that is due, or raise a Fault if a live seat has no cards in it."""
    deal = deals[hand.replay] if hand.replay < len(deals) else ()
    live = (seat for seat in range(hand.players) if has_bit(hand.live, seat))
    if len(deal) == hand.players and all(deal[seat] for seat in live):
        return deal
    need = f"needs cards for seats {', '.join(seat_names(hand.live))}"
    if hand.replay:
        raise Fault(f"the pot is tied, so replay {hand.replay} {need}", "replay")
    raise Fault(f"the deal {need}", "cards")


def position_of(state: State) -> Position:
    """Return the public part of a state: the betting, without the cards."""
    return state._position


def dealt_cards(state: State) -> tuple[_Deal, ...]:
    """Return each seat's card numbers, for the first deal and each replay so far."""
    return state._deals


def starting_stacks(state: State) -> tuple[int, ...] | None:
    """Return the chips that each seat began with, or None if they are unlimited."""
    return state._stacks


def strengths_of(state: State) -> Strengths:
    """Return how strong each seat's cards are, as far as that is known."""
    return state._strengths


def ranking_in(state: State) -> Ranking:
    """Return the ranking of hands under a state's rules."""
    return state._ranking


def is_undecided(state: State) -> bool:
    """Return whether the hand has stopped at a showdown of cards that are xx."""
    return state._position.phase == SHOWDOWN


def has_unseen_cards(state: State) -> bool:
    """Return whether any card was given as xx."""
    return any(NOT_SEEN in cards for deal in state._deals for cards in deal)


def after_moves(state: State, moves: Iterable[NamedMove | LoggedMove]) -> State:
    """Return the state after several moves. It is quick, as it makes few states on the way."""
    remaining = iter(moves)
    for move in remaining:
        if state.is_over:
            name = move.get("move") if isinstance(move, Mapping) else move
            raise InputError(f"{brief_repr(name)} is not legal: the hand is over")
        # This takes moves from `remaining` too, up to the end of the deal.
        position, strengths = apply_checked_moves(
            state._position, chain([move], remaining), state._strengths
        )
        state = state._advanced(position, strengths)
    return state


def after_showdown(state: State, levels: list[int]) -> State:
    """Return the state after an undecided showdown, had the hands these levels."""
    return state._advanced(state._position, state._strengths._replace(levels=levels, unseen=0))
