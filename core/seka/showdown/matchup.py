"""A showdown to be worked out, and its answer."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from ...errors import InputError
from ...inputs.validators import one_of_words
from ..rules.deck import mask_of
from ..rules.scoring import Ranking
from ..rules.settings import HAND_SIZE
from .ranges import Player

METHOD = one_of_words("auto", "exact", "sample")


class NoDeal(InputError):
    """The players compete for the same cards."""


class Chances(NamedTuple):
    win: Fraction  # alone
    tie: Fraction
    equity: Fraction


@dataclass(frozen=True)
class Matchup:
    ranking: Ranking
    players: tuple[Player, ...]
    dead: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        deck = self.ranking.deck
        deck.check_distinct(
            [*self.dead, *(card for player in self.players for card in player.known)]
        )
        if (needed := HAND_SIZE * len(self.players)) > (left := len(deck.cards) - len(self.dead)):
            raise InputError(
                f"{len(self.players)} players need {needed} cards, and {left} are in play; "
                f"there is room for {left // HAND_SIZE}"
            )

    @cached_property
    def taken(self) -> int:
        """The cards that cannot be dealt: the known ones, the dead ones, and the gap in the deck."""
        known = (card for player in self.players for card in player.known)
        return mask_of(known) | mask_of(self.dead) | self.ranking.deck.gap

    def impossible(self, doubt: str = "") -> NoDeal:
        hands = " / ".join(player.text for player in self.players)
        return NoDeal(
            f"no deal gives every player a hand: {hands} compete for the same cards{doubt}"
        )
