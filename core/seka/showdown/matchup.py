"""The players and cards of one showdown, and the form of an exact answer."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from ...errors import InputError
from ...inputs.validators import one_of_words
from ..rules.deck import mask_of
from ..rules.scoring import Ranking
from ..rules.settings import HAND_SIZE
from .player import Player

METHOD = one_of_words("auto", "exact", "sample")


class NoDeal(InputError):
    """No deal gives every player a hand, because they need the same cards."""


class Chances(NamedTuple):
    """One player's exact results."""

    win: Fraction  # the probability of having the best hand alone
    tie: Fraction  # the probability of sharing the best hand
    equity: Fraction  # the expected share of the pot


@dataclass(frozen=True)
class Matchup:
    """A table of players, and the `dead` cards, which nobody can hold.

    Creating one checks that no card appears twice and that the deck is large enough.
    """

    ranking: Ranking
    players: tuple[Player, ...]
    dead: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        deck = self.ranking.deck
        deck.check_distinct([*self.dead, *self.known_cards])
        needed = HAND_SIZE * len(self.players)
        in_play = len(deck.cards) - len(self.dead)
        if needed > in_play:
            raise InputError(
                f"{len(self.players)} players need {needed} cards, and {in_play} are in play; "
                f"there is room for {in_play // HAND_SIZE}"
            )

    @property
    def known_cards(self) -> list[int]:
        """The cards that the players are known to hold."""
        return [card for player in self.players for card in player.known]

    @cached_property
    def taken(self) -> int:
        """The mask of the cards that cannot be dealt: known, dead, or the gap in the deck."""
        return mask_of(self.known_cards) | mask_of(self.dead) | self.ranking.deck.gap

    def no_deal_error(self, qualification: str = "") -> NoDeal:
        """Return the error for players who cannot all get a hand. `qualification` ends its text."""
        hands = " / ".join(player.text for player in self.players)
        return NoDeal(
            f"no deal gives every player a hand: {hands} compete for the same cards{qualification}"
        )
