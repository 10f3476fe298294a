"""Golf's settings, limits and move codes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import ClassVar, Self, cast

from ...errors import InputError, brief_repr
from ...files import FilePath
from ...inputs.cards import JOKER_RANK
from ...inputs.settings import RankTable, Settings, rank_table, setting
from ...inputs.validators import (
    PROBABILITY_VALUE,
    from_numpy,
    integer_between,
    one_of_words,
    or_none,
)

SUITED_RANKS = "A23456789TJQK"
RANKS = SUITED_RANKS + JOKER_RANK  # by number; `Rules.ranks` has those that are in play
SUITS = 4
SLOTS = 4  # the cards in a hand, and so the turns that each player has
MAX_PLAYERS = 28
MAX_DECKS = 8
MAX_JOKERS = 4  # in each deck
MAX_MATCH_HANDS = 1000
PLAYERS = integer_between(2, MAX_PLAYERS)

HAND_NUMBERS_PER_MATCH = 1024  # hand h of match m, both from 0, is dealt as hand 1024 m + h

# The purposes of random draws (see engine/random_stream.py).
FORGET_PURPOSE = 1  # whether a card that was seen is forgotten
CHOICE_PURPOSE = 2  # the move of a mixed strategy
RESHUFFLE_PURPOSE = 3  # the card drawn from a stock that may run out
GUESS_PURPOSE = 4  # the unseen cards of a rollout

# A move's code is one of these plus the place of a face-down card, as positions.py defines it.
# DRAW is half a move, and has no place: it ends as KEEP or REJECT. Kernels rely on this order, in
# which the two moves that swap a card come first.
TAKE, KEEP, FLIP, REJECT, DRAW = range(0, 5 * SLOTS, SLOTS)
MOVE_NAMES = {TAKE: "take", KEEP: "keep", FLIP: "flip", REJECT: "reject", DRAW: "draw"}
MOVE_CODES = {name: code for code, name in MOVE_NAMES.items()}

_DEFAULT_VALUES = dict(zip(RANKS, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 0, -2]))
_PLAYERS_PER_DECK = 7
_SUITED_CARDS = SUITS * len(SUITED_RANKS)  # in each deck


@dataclass(frozen=True, kw_only=True)
class Rules(Settings):
    """House rules for Golf: `Rules(peek=3)`, or `Rules.load("club.toml", peek=3)`."""

    game: ClassVar[str] = "golf"

    decks: int | None = setting(
        None,
        or_none(integer_between(1, MAX_DECKS), "auto"),
        "Decks in play; auto is one for every seven players.",
        "auto",
    )
    jokers: int = setting(
        0, integer_between(0, MAX_JOKERS), "Jokers in each deck.", omit_default=True
    )
    values: Mapping[str, int] = setting(
        {}, rank_table(-20, 20, _DEFAULT_VALUES), "What each rank scores; a joker is -2."
    )
    triples: str = setting(
        "zero",
        one_of_words("zero", "pair"),
        "Whether three alike score zero or only a pair cancels.",
    )
    peek: int = setting(2, integer_between(0, SLOTS), "Cards that a player sees at the start.")
    forget: float = setting(0, PROBABILITY_VALUE, "The chance of forgetting each card seen.")
    target: int = setting(50, integer_between(1, 10_000), "A match ends when a total reaches this.")
    holes: int | None = setting(
        None, or_none(integer_between(1, MAX_MATCH_HANDS)), "Hands in a match; overrides target."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        # Without jokers, their value is kept only if it was changed, as `jokers` may be set later.
        if not self.jokers and self.values[JOKER_RANK] == _DEFAULT_VALUES[JOKER_RANK]:
            object.__setattr__(self, "values", cast(RankTable, self.values).without(JOKER_RANK))

    @property
    def ranks(self) -> str:
        """The letter of each rank that is in play, by its number."""
        return RANKS if self.jokers else SUITED_RANKS

    def decks_for(self, players: int) -> int:
        """Return how many decks are in play."""
        return self.decks or ceil(players / _PLAYERS_PER_DECK)

    def joker_count(self, players: int) -> int:
        """Return how many jokers are in play."""
        return self.decks_for(players) * self.jokers

    def card_count(self, players: int) -> int:
        """Return how many cards are in play."""
        return self.decks_for(players) * (_SUITED_CARDS + self.jokers)

    def cards_in_play(self, players: int) -> str:
        """Return the rank of every card before the shuffle: suit after suit, then the jokers."""
        suits = SUITS * self.decks_for(players)
        return SUITED_RANKS * suits + JOKER_RANK * self.joker_count(players)

    def rank_counts(self, players: int) -> tuple[int, ...]:
        """Return how many cards of each of `ranks` are in play."""
        return tuple(map(self.cards_in_play(players).count, self.ranks))

    def stock(self, players: int) -> int:
        """Return how many cards are in the stock, after the hands and the first discard."""
        return self.card_count(players) - SLOTS * players - 1

    def for_strategies(self) -> Self:
        """Return these rules without the match settings, which no strategy's tables depend on."""
        return replace(self, target=Rules.target, holes=None)

    def notes(self) -> list[str]:
        """Return a note if the joker has been given a value, but is not in play."""
        if JOKER_RANK in self.values and not self.jokers:
            return ["The joker's value has no effect without --jokers."]
        return []

    def check_table(self, players: int) -> None:
        """Raise `InputError` unless the decks cover the hands, the first discard and one draw."""
        needed = SLOTS * players + 2
        cards = self.card_count(players)
        if cards < needed:
            enough_decks = ceil(needed * self.decks_for(players) / cards)
            raise InputError(
                f"{players} players need {needed} cards, and decks = {self.decks} has too few; "
                f"use --decks {enough_decks} or more"
            )


RulesSource = Rules | FilePath | None
Totals = str | Sequence[int]  # each player's points so far in a match, as a user gives them

_TOTAL = integer_between(-100_000, 100_000)  # more than the longest match can add up to


def match_is_over(rules: Rules, played: int, highest: int) -> bool:
    """Return whether a match has ended after `played` hands, given its highest total."""
    return played >= rules.holes if rules.holes else highest >= rules.target


def decode_move(code: int) -> tuple[str, int]:
    """Return the name of a move and the place that it applies to."""
    place = code % SLOTS
    return MOVE_NAMES[code - place], place


def read_totals(totals: Totals | None, players: int, rules: Rules) -> tuple[int, ...] | None:
    """Parse one total for each player, and refuse totals that have already ended the match."""
    if totals is None:
        return None
    given = totals.replace(",", " ").split() if isinstance(totals, str) else from_numpy(totals)
    if not isinstance(given, list | tuple) or len(given) != players:
        raise InputError(
            f"totals must be one number for each of the {players} players, not {brief_repr(totals)}"
        )
    numbers = tuple(_TOTAL.read("a total", total) for total in given)
    if match_is_over(rules, 0, max(numbers)):
        raise InputError(
            f"a total of {max(numbers)} has already ended a match to {rules.target}; raise --target"
        )
    return numbers
