"""What is known of one player's hand at a showdown: some cards, a weighted range, or nothing."""

from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ..rules.deck import mask_of
from ..rules.scoring import Ranking


class Player(NamedTuple):
    """A player has known cards or a range, never both. It is hashable, so it can key a cache."""

    text: str  # how reports name it
    known: tuple[int, ...] = ()  # up to three cards
    weights: bytes | None = None  # of a range: an int32 for each hand of the deck
    names_cards: bool = False  # such a range may distinguish suits, and ranks that score alike

    @classmethod
    def of_range(cls, text: str, weights: Array, names_cards: bool = False) -> "Player":
        """Return a player who holds each hand in proportion to its integer weight."""
        reduced = (weights // np.gcd.reduce(weights)).astype(np.int32)
        return cls(text, (), reduced.tobytes(), names_cards)

    @property
    def is_random(self) -> bool:
        """Whether nothing is known of the hand."""
        return not self.known and self.weights is None

    def hands(self, ranking: Ranking, taken: int) -> Array:
        """Return the numbers of the hands that the player could hold.

        The cards in the mask `taken` are unavailable, apart from the player's own known cards.
        """
        masks = ranking.deck.masks
        own = mask_of(self.known)
        has_own_cards = masks & own == own
        is_available = masks & taken & ~own == 0
        return np.flatnonzero(has_own_cards & is_available & (self.weight_by_hand(ranking) > 0))

    def weight_by_hand(self, ranking: Ranking) -> Array:
        """Return the range's weight for each hand of the deck, or all ones if there is no range."""
        if self.weights:
            return np.frombuffer(self.weights, np.int32)
        return np.ones(len(ranking.holding), np.int32)


RANDOM_PLAYER = Player("random")
