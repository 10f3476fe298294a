"""The numbering of Seka's cards and hands.

Card `4 * rank + suit` counts ranks from the lowest in the deck, and the joker comes last. A card
that serves as the joker leaves its own number unused, so that the suits stay alike: that number is
the *gap*. A set of cards is a bit mask. A hand is numbered by the colexicographic rank of its
three cards.
"""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ...engine.arrays import Array
from ...errors import InputError, brief_repr
from ...inputs.cards import JOKER, SUITS, UNKNOWN, Cards, cards_text, parse_cards, refuse_repeats
from .settings import HAND_SIZE, Rules

NOT_SEEN = -1  # the number of a card that is written xx

CardNames = tuple[str, ...]


def mask_of(cards: Iterable[int]) -> int:
    """Return the bit mask of some distinct cards."""
    return sum(1 << card for card in cards)


class Deck:
    """The cards under some rules, and the conversions between their names and numbers.

    Attributes:
        names: the name of each card number.
        numbers: the number of each name.
        joker: the joker's number. No card has it if the rules have no joker.
        cards: the numbers of the cards that are dealt, in rising order.
        gap: the mask of the unused number, or 0 if there is none.
        hands: [hand, 3], the cards of each hand in rising order.
        masks: [hand], the same cards as a mask. The masks are in rising order.
        dealt: [hand], whether the hand can be dealt, which it cannot if it holds the gap.
    """

    def __init__(self, rules: Rules) -> None:
        self.ranks = rules.ranks
        self.names = [rank + suit for rank in self.ranks for suit in SUITS]
        self.joker = len(self.names)
        self.numbers = {name: card for card, name in enumerate(self.names)}
        if rules.joker:
            self.names.append(rules.joker)
            self.numbers |= {rules.joker: self.joker, JOKER: self.joker}
        self.cards = sorted(set(self.numbers.values()))
        self.gap = mask_of(range(len(self.names))) - mask_of(self.cards)
        self.hands: Array = _all_hands(len(self.names))
        self.masks: Array = (1 << self.hands).sum(axis=1)
        self.dealt: Array = self.masks & self.gap == 0

    def read(self, cards: Cards, unknown_allowed: bool = False) -> list[int]:
        """Return the number of each card, or NOT_SEEN for `xx` where that is allowed."""
        names = parse_cards(cards, suited=True)
        for name in names:
            if name not in self.numbers and not (name == UNKNOWN and unknown_allowed):
                raise InputError(f"{brief_repr(cards_text(cards))}: {self._why_refused(name)}")
        return [self.numbers.get(name, NOT_SEEN) for name in names]

    def read_known(self, cards: Cards) -> list[int]:
        """Return the numbers of some cards, which must be known and distinct."""
        numbers = self.read(cards)
        self.check_distinct(numbers)
        return numbers

    def read_hand(self, cards: Cards, unknown_allowed: bool = False) -> list[int]:
        """Return the numbers of exactly three distinct cards."""
        numbers = self.read(cards, unknown_allowed)
        self.check_distinct(numbers)
        if len(numbers) != HAND_SIZE:
            given = brief_repr(cards_text(cards))
            raise InputError(f"a Seka hand is {HAND_SIZE} cards, and {given} is {len(numbers)}")
        return numbers

    def read_deal(self, hands: Iterable[Cards | None]) -> tuple[tuple[int, ...], ...]:
        """Return the card numbers of several hands that share no card.

        None is a seat with no cards, and gives an empty tuple. `xx` gives NOT_SEEN.
        """
        deal = tuple(self._read_seat(cards) for cards in hands)
        self.check_distinct([card for cards in deal for card in cards])
        return deal

    def _read_seat(self, cards: Cards | None) -> tuple[int, ...]:
        if cards is None:
            return ()
        # A log's hands are lists of our own names, which need no parsing.
        if type(cards) is list and len(cards) == HAND_SIZE:
            try:
                return self.numbers[cards[0]], self.numbers[cards[1]], self.numbers[cards[2]]
            except (KeyError, TypeError):
                pass
        return tuple(self.read_hand(cards, unknown_allowed=True))

    def check_distinct(self, cards: list[int]) -> None:
        """Raise an InputError that names any known card that appears twice."""
        if len(set(cards)) < len(cards):
            refuse_repeats(self._describe(card) for card in cards if card != NOT_SEEN)

    def _describe(self, card: int) -> str:
        name = self.names[card]
        return f"the joker {name}" if card == self.joker else name

    def _why_refused(self, name: str) -> str:
        if name == UNKNOWN:
            return "every card must be known here"
        if name == JOKER:
            return "these rules have no joker"
        if len(name) == 1:
            return f"{name} needs a suit (c, d, h or s), as in {name}h"
        joker = f" and the joker {self.names[-1]}" if JOKER in self.numbers else ""
        return f"{name} is not in the deck, which holds {self.ranks[0]} to A{joker}"

    def number_of(self, cards: Iterable[int]) -> int:
        """Return the row of `hands` that holds these three cards."""
        low, middle, high = sorted(cards)
        return high * (high - 1) * (high - 2) // 6 + middle * (middle - 1) // 2 + low

    def named(self, cards: Iterable[int]) -> CardNames:
        """Return the names of some card numbers, with `xx` for NOT_SEEN."""
        return tuple([UNKNOWN if card == NOT_SEEN else self.names[card] for card in cards])

    @cached_property
    def hand_names(self) -> list[CardNames]:
        """The card names of each hand, highest card first."""
        return [self.named(cards) for cards in self.hands[:, ::-1].tolist()]

    def write(self, cards: Iterable[int]) -> str:
        """Return some card numbers as text, such as `Ah Kh 7d`."""
        return " ".join(self.named(cards))

    def write_hand(self, hand: int) -> str:
        """Return the hand with this number as text, highest card first."""
        return self.write(self.hands[hand, ::-1].tolist())


def _all_hands(cards: int) -> Array:
    """Return [hand, 3]: every three numbers below `cards`, in colexicographic order."""
    is_above = np.tri(cards, k=-1, dtype=bool)  # [a, b]: whether a > b
    high, middle, low = np.nonzero(is_above[:, :, None] & is_above)
    return np.stack([low, middle, high], axis=1)


def count_suited_cards(text: str) -> int:
    """Return how many of the cards in a text are more than a bare rank."""
    return sum(len(card) > 1 for card in parse_cards(text, suited=True))
