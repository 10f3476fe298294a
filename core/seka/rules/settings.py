"""Seka's settings, presets and limits."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, ClassVar

from ...errors import InputError
from ...files import FilePath
from ...inputs.cards import RANKS, SUITS, parse_cards
from ...inputs.settings import Settings, rank_table, setting
from ...inputs.validators import (
    BOOLEAN,
    Validator,
    exact_decimal,
    integer_between,
    one_of_words,
    or_none,
)

HAND_SIZE = 3
MAX_PLAYERS = 17  # a third of the largest deck
MAX_ROUNDS = 10
MAX_BET = 1_000_000
MAX_REPLAYS = 10  # a tie is split after so many
MAX_REPLAYED_POT = 100_000_000  # a larger tied pot is split, so that every pot fits in 32 bits
SHOWDOWNS = ("open", "called", "pairwise")
SHARED_BUY_IN = "share"  # the buy-in that is the pot divided among the tied players

_SCORING_SETTINGS = ("lowest", "joker", "joker_in_trips", "trips", "trips_points", "pair_points")
_SVARA: dict[str, Any] = {
    "joker": "7c",
    "joker_in_trips": "eleven",
    "trips": "never",
    "trips_points": {"7": 34},
    "pair_points": {"A": 22, "7": 23},
    "ties": "replay",
}
_SEKA36: dict[str, Any] = {
    "lowest": "6",
    "joker": "7c",
    "trips": "never",
    "trips_points": {"6": 34},
}
_DOUBLING_BLINDS = {"first_blind": 1, "blind_growth": 2}
_FRACTION = exact_decimal(0, 1)


def _lowest_rank(value: object) -> str:
    rank: str = one_of_words(*"23456789t").convert(str(value).replace("10", "t"))
    return rank.upper()


def _buy_in(value: object) -> Any:
    if str(value).strip().lower() == SHARED_BUY_IN:
        return SHARED_BUY_IN
    return _FRACTION.convert(value)


def _one_card(value: object) -> str:
    (card,) = parse_cards(str(value), suited=True)
    if card[1:] not in tuple(SUITS):
        raise ValueError
    return card


_LOWEST = Validator("a number from 2 to 9 or T", _lowest_rank)
_BUY_IN = Validator(f"{_FRACTION.accepts} or {SHARED_BUY_IN}", _buy_in)


@dataclass(frozen=True, kw_only=True)
class Rules(Settings):
    """House rules for Seka: `Rules(max_bet=40)`, or `Rules.load("svara", max_bet=40)`."""

    game: ClassVar[str] = "seka"
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "classic": {},
        "svara": _SVARA,
        "seka36": _SEKA36,
        "bulgarian": _SVARA | _DOUBLING_BLINDS | {"showdown": "called", "buy_in": SHARED_BUY_IN},
        "russian": _SEKA36 | _DOUBLING_BLINDS | {"showdown": "pairwise", "ties": "replay"},
    }

    lowest: str = setting("7", _LOWEST, "The lowest rank in the deck.")
    joker: str | None = setting(
        "6c", or_none(Validator("a card", _one_card)), "The card that is the joker."
    )
    joker_in_trips: str = setting(
        "rank", one_of_words("rank", "eleven"), "What the joker counts in trips."
    )
    trips: str = setting(
        "always", one_of_words("always", "tiebreak", "never"), "When trips beat other hands."
    )
    trips_points: Mapping[str, int] = setting(
        {}, rank_table(1, 99), "Points for trips, in place of the default."
    )
    pair_points: Mapping[str, int] = setting(
        {"A": 22}, rank_table(1, 99), "Points for the pairs that count."
    )
    ante: int = setting(
        10, integer_between(1, MAX_BET), "What everyone pays, and the smallest bet."
    )
    max_bet: int | None = setting(100, or_none(integer_between(1, MAX_BET)), "The largest bet.")
    blinds: bool = setting(True, BOOLEAN, "Whether players may bet before looking.")
    rounds: int = setting(
        3, integer_between(1, MAX_ROUNDS), "Rounds of betting in which players may raise."
    )
    call: str = setting(
        "full",
        one_of_words("full", "difference"),
        "Staying in costs the whole bet, or the increase.",
    )
    ties: str = setting("split", one_of_words("split", "replay"), "What happens to a tied pot.")
    buy_in: Decimal | float | str = setting(
        0.5, _BUY_IN, "The part of the pot paid to join a replay, or 'share'."
    )
    rake_percent: Decimal | float = setting(
        0, exact_decimal(0, 100), "The house's part of each pot."
    )
    rake_cap: int | None = setting(
        None, or_none(integer_between(0, 2 * 10**9)), "The most that the house takes from a hand."
    )
    first_blind: Decimal | float = setting(
        0.5, exact_decimal(0.5, 5), "What the first blind costs, in antes."
    )
    blind_growth: Decimal | float = setting(
        1.5, exact_decimal(1, 4), "Each blind costs this many times the last."
    )
    showdown: str = setting(
        "open", one_of_words(*SHOWDOWNS), "How the betting ends and cards are compared."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.ante > self.largest_bet:
            raise InputError(
                f"ante ({self.ante}) is above max_bet ({self.max_bet}); raise --max-bet"
            )
        for name in ("trips_points", "pair_points"):
            if absent := [rank for rank in getattr(self, name) if rank not in self.ranks]:
                raise InputError(
                    f"{name} names the rank {absent[0]}, and the deck starts at {self.lowest}"
                )

    @property
    def ranks(self) -> str:
        """The ranks in the deck, lowest first."""
        return RANKS[RANKS.index(self.lowest) :]

    @property
    def deck_size(self) -> int:
        """How many cards are dealt from. A joker adds one unless it is a card of those ranks."""
        size = len(SUITS) * len(self.ranks)
        has_extra_joker = self.joker is not None and self.joker[0] not in self.ranks
        return size + 1 if has_extra_joker else size

    @property
    def max_players(self) -> int:
        """The most players that the deck has cards for."""
        return self.deck_size // HAND_SIZE

    @property
    def table_sizes(self) -> Validator:
        """The validator of a number of players."""
        return integer_between(2, self.max_players)

    @property
    def largest_bet(self) -> int:
        """The limit on a bet, which is MAX_BET where `max_bet` is None."""
        return self.max_bet or MAX_BET

    def for_scoring(self) -> "Rules":
        """Return rules with only the settings that rank hands, as a key for shared tables."""
        return Rules(**{name: getattr(self, name) for name in _SCORING_SETTINGS})


RulesSource = Rules | FilePath | None  # what `Rules.load` takes; a preset is given by its name
