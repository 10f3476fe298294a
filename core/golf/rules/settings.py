"""Golf's settings, limits and moves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from ...errors import InputError, brief_repr
from ...files import FilePath
from ...inputs.settings import Settings, rank_table, setting
from ...inputs.validators import (
    PROBABILITY_VALUE,
    from_numpy,
    integer_between,
    one_of_words,
    or_none,
)

RANKS = "A23456789TJQK"
SLOTS = 4
MAX_PLAYERS = 28
MAX_DECKS = 8
MAX_MATCH_HANDS = 1000
PLAYERS = integer_between(2, MAX_PLAYERS)

HAND_NUMBERS_PER_MATCH = 1024  # hand h of match m, both from 0, is dealt as hand number 1024 m + h
FORGET_PURPOSE, CHOICE_PURPOSE, RESHUFFLE_PURPOSE, GUESS_PURPOSE = (
    1,
    2,
    3,
    4,
)  # purposes of random draws

# DRAW is half a move: it ends as KEEP or REJECT. A move's code is one of these plus a place, which counts
# along the player's face-down cards in the order of positions.py.
TAKE, KEEP, FLIP, REJECT, DRAW = range(0, 5 * SLOTS, SLOTS)
MOVE_NAMES = {TAKE: "take", KEEP: "keep", FLIP: "flip", REJECT: "reject", DRAW: "draw"}
MOVE_CODES = {word: code for code, word in MOVE_NAMES.items()}

_VALUES = dict(zip(RANKS, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 0]))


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
    values: Mapping[str, int] = setting({}, rank_table(-20, 20, _VALUES), "What each rank scores.")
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

    def copies(self, players: int) -> int:
        """How many cards of each rank are in play."""
        return 4 * (self.decks or -(-players // 7))

    def stock(self, players: int) -> int:
        """How many cards the deal leaves in the stock."""
        return len(RANKS) * self.copies(players) - SLOTS * players - 1

    def for_strategies(self) -> Self:
        return replace(self, target=Rules.target, holes=None)

    def check_table(self, players: int) -> None:
        needed = SLOTS * players + 2
        if len(RANKS) * self.copies(players) < needed:
            raise InputError(
                f"{players} players need {needed} cards, and decks = {self.decks} has too few; "
                f"use --decks {-(-needed // 52)} or more"
            )


RulesSource = Rules | FilePath | None
Totals = str | Sequence[int]

_TOTAL = integer_between(-100_000, 100_000)  # more than the longest match can add up to


def match_is_over(rules: Rules, played: int, highest: int) -> bool:
    """After so many hands, with that highest total."""
    return played >= rules.holes if rules.holes else highest >= rules.target


def decode_move(code: int) -> tuple[str, int]:
    """A move's word and place."""
    return MOVE_NAMES[code - code % SLOTS], code % SLOTS


def read_totals(totals: Totals | None, players: int, rules: Rules) -> tuple[int, ...] | None:
    """The totals of a match that is still going on."""
    if totals is None:
        return None
    given = totals.replace(",", " ").split() if isinstance(totals, str) else from_numpy(totals)
    if not isinstance(given, list | tuple) or len(given) != players:
        raise InputError(
            f"totals must be one number for each of the {players} players, not {brief_repr(totals)}"
        )
    numbers = tuple(_TOTAL.read("a total", each) for each in given)
    if match_is_over(rules, 0, max(numbers)):
        raise InputError(
            f"a total of {max(numbers)} has already ended a match to {rules.target}; raise --target"
        )
    return numbers
