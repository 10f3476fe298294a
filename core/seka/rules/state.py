"""A hand of Seka, a move at a time."""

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
from .deck import NOT_SEEN
from .legality import LoggedMove, NamedMove, apply_checked_moves
from .moves import MOVE_NAMES, MOVE_NUMBERS, SIZED_MOVES
from .phases import DEAL, SHOWDOWN
from .position import Position
from .records import record_of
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
    _source: RandomStream | tuple[_Deal, ...]  # where each deal comes from
    _deals: tuple[_Deal, ...] = ()
    _strengths: Strengths = Strengths([], 0, 0)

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
        """The start of hand number `hand` of the `simulate` with this seed."""
        rules = Rules.load(rules)
        dice = RandomStream(SEED.read("seed", seed), COUNT.read("hand", hand) - 1)
        return cls._start(
            rules, ranking_of(rules), rules.table_sizes.read("players", players), stacks, dice
        )

    @classmethod
    def of(
        cls,
        cards: Sequence[Cards],
        *,
        replays: Sequence[Sequence[Cards | None]] = (),
        stacks: Stacks = None,
        rules: RulesSource = None,
    ) -> "State":
        """The start of a hand with these cards, by seat; any may be xx. In a replay, None is a seat that is out."""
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
        return cls(position, ranking, chips, source)._dealt(position)

    @property
    def rules(self) -> Rules:
        return self._position.rules

    @property
    def seat(self) -> int | None:
        """Whose turn it is."""
        return None if self.is_over else self._position.seat + 1

    @property
    def is_over(self) -> bool:
        return self._position.is_over

    @property
    def legal(self) -> tuple[str, ...]:
        return tuple(MOVE_NAMES[move] for move in self._position.legal)

    def amounts(self, move: str) -> range:
        """The bets that a bet, raise or open may leave now; none if it is not legal."""
        spans = self._position.after_looking.legal
        least, most = (
            spans[MOVE_NUMBERS[move]]
            if MOVE_NUMBERS.get(move) in spans.keys() & SIZED_MOVES
            else (0, -1)
        )
        return range(least, most + 1)

    def after(self, move: NamedMove | LoggedMove) -> "State":
        """A bet, raise or open with no amount is the smallest, and a betting move in place of a blind implies a look.

        The move may also be an entry of `history`, all of which is then checked.
        """
        return self._after_all([move])

    def _after_all(self, moves: Iterable[NamedMove | LoggedMove]) -> "State":
        """Much quicker than one at a time, as it makes no states on the way."""
        state, rest = self, iter(moves)
        for move in rest:
            if (position := state._position).is_over:
                name = move.get("move") if isinstance(move, Mapping) else move
                raise InputError(f"{brief_repr(name)} is not legal: the hand is over")
            state = state._at(*apply_checked_moves(position, chain([move], rest), state._strengths))
        return state

    def _at(self, position: Position, strengths: Strengths) -> "State":
        """Go on to the next point at which somebody has a move, to the end, or to a showdown of cards that are xx."""
        live = position.hand.live
        if position.phase == SHOWDOWN and not (live & strengths.unseen and several_bits(live)):
            position = position.settled(strengths.levels)
        if position.phase == DEAL:
            return self._dealt(position.dealt_again())
        return State(position, self._ranking, self._stacks, self._source, self._deals, strengths)

    @property
    def _is_undecided(self) -> bool:
        return self._position.phase == SHOWDOWN

    def _decided(self, levels: list[int]) -> "State":
        """Go on from such a showdown, as if the hands had these levels."""
        return self._at(self._position, self._strengths._replace(levels=levels, unseen=0))

    @property
    def _has_unseen(self) -> bool:
        return any(NOT_SEEN in cards for deal in self._deals for cards in deal)

    def _dealt(self, position: Position) -> "State":
        hand, ranking = position.hand, self._ranking
        seats = [has_bit(hand.live, seat) for seat in range(hand.players)]
        if isinstance(self._source, RandomStream):
            places = self._source.deal(
                len(ranking.deck.cards), HAND_SIZE * hand.players, hand.replay
            )
            cards = [ranking.deck.cards[place] for place in places]
            deal = tuple(
                tuple(sorted(cards[HAND_SIZE * seat :][:HAND_SIZE], reverse=True))
                for seat in range(hand.players)
            )
        else:
            deal = self._source[hand.replay] if hand.replay < len(self._source) else ()
        if len(deal) != hand.players or not all(
            cards for cards, is_in in zip(deal, seats) if is_in
        ):
            named = ", ".join(seat_names(hand.live))
            whose = f"the pot is tied, so replay {hand.replay}" if hand.replay else "the deal"
            raise Fault(
                f"{whose} needs cards for seats {named}", "replay" if hand.replay else "cards"
            )
        deal = tuple(cards if is_in else () for cards, is_in in zip(deal, seats))
        dealt = State(position, ranking, self._stacks, self._source, (*self._deals, deal))
        return dealt._at(position, Strengths.of(deal, ranking))

    def view(self, seat: int | None = None) -> View:
        """What a seat can see; by default, the one whose turn it is."""
        hand = self._position.hand
        at = integer_between(1, hand.players).read("seat", self.seat if seat is None else seat) - 1
        cards = () if hand.invited or (hand.blind and at >= hand.seat) else self._deals[-1][at]
        if NOT_SEEN in cards:
            raise InputError(f"seat {at + 1} has looked at its cards, so they cannot be xx")
        holding = self._ranking.holding_of(cards) if cards else None
        return view_of(
            self._position, at, holding, self._ranking.deck.named(sorted(cards, reverse=True))
        )

    @property
    def history(self) -> tuple[dict[str, Any], ...]:
        """The moves so far, as the log writes them."""
        return self._position.history

    @property
    def result(self) -> tuple[int, ...]:
        """Each seat's net chips."""
        if not self.is_over:
            raise InputError(f"the hand has no result yet: seat {self.seat} is to play")
        if self._is_undecided:
            raise InputError("the result rests on cards that are xx")
        return tuple(self._position.net)

    @property
    def record(self) -> dict[str, Any]:
        """The hand so far, with everyone's cards, as the log writes it."""
        position, named = self._position, self._ranking.deck.named
        deals = [[named(cards) or None for cards in deal] for deal in self._deals] + [[]] * bool(
            position.hand.invited
        )
        net = position.net if self.is_over and not self._is_undecided else None
        return (
            record_of(deals, position.steps, net, position.hand.rake, self._stacks)
            | self.rules.for_logs()
        )

    def _identity(self) -> object:
        return self.rules, self._stacks, self._deals, self._position.steps

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        return (
            f"<seka.State after '{self._position.history_text}': "
            f"{'over' if self.is_over else f'seat {self.seat} to play'}>"
        )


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
    return state._is_undecided


def has_unseen_cards(state: State) -> bool:
    """Return whether any card was given as xx."""
    return state._has_unseen


def after_moves(state: State, moves: Iterable[NamedMove | LoggedMove]) -> State:
    """Return the state after several moves, making no states on the way."""
    return state._after_all(moves)


def after_showdown(state: State, levels: list[int]) -> State:
    """Return the state after an undecided showdown, had the hands these levels."""
    return state._decided(levels)
