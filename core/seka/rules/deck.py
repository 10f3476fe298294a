"""Numbering Seka's cards and hands.

Card `4 * rank + suit` counts ranks from the lowest, and the joker comes last. A card that serves as the
joker leaves a gap in its own place, so that the suits stay alike. A set of cards is a mask of their bits.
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
    return sum(1 << card for card in cards)


class Deck:
    def __init__(self, rules: Rules) -> None:
        self.ranks = rules.ranks
        self.names = [rank + suit for rank in self.ranks for suit in SUITS]
        self.joker = len(self.names)
        self.numbers = {name: card for card, name in enumerate(self.names)}
        if rules.joker:
            self.names.append(rules.joker)
            self.numbers |= {rules.joker: self.joker, JOKER: self.joker}
        self.cards = sorted(set(self.numbers.values()))  # those that are dealt
        self.gap = mask_of(range(len(self.names))) - mask_of(self.cards)
        each = np.arange(len(self.names))
        high, middle, low = np.nonzero(
            (each[:, None, None] > each[:, None]) & (each[:, None] > each)
        )
        self.hands: Array = np.stack([low, middle, high], axis=1)
        self.masks: Array = (1 << self.hands).sum(axis=1)
        self.dealt: Array = self.masks & self.gap == 0

    def read(self, cards: Cards, unknown_allowed: bool = False) -> list[int]:
        """The number of each card, or NOT_SEEN for `xx`."""
        names = parse_cards(cards, suited=True)
        for name in names:
            if name not in self.numbers and not (name == UNKNOWN and unknown_allowed):
                raise InputError(f"{brief_repr(cards_text(cards))}: {self._why_not(name)}")
        return [self.numbers.get(name, NOT_SEEN) for name in names]

    def read_known(self, cards: Cards) -> list[int]:
        found = self.read(cards)
        self.check_distinct(found)
        return found

    def read_hand(self, cards: Cards, unknown_allowed: bool = False) -> list[int]:
        found = self.read(cards, unknown_allowed)
        self.check_distinct(found)
        if len(found) != HAND_SIZE:
            raise InputError(
                f"a Seka hand is {HAND_SIZE} cards, and {brief_repr(cards_text(cards))} is {len(found)}"
            )
        return found

    def read_deal(self, hands: Iterable[Cards | None]) -> tuple[tuple[int, ...], ...]:
        """Several hands that share no card. None is a seat with no cards, and xx is NOT_SEEN."""
        deal = tuple(
            () if cards is None else tuple(self._read_hand_quickly(cards)) for cards in hands
        )
        self.check_distinct([card for cards in deal for card in cards])
        return deal

    def _read_hand_quickly(self, cards: Cards) -> list[int]:
        """A log's hands are lists of our own names, which need no parsing."""
        if type(cards) is list and len(cards) == HAND_SIZE:
            try:
                return [self.numbers[cards[0]], self.numbers[cards[1]], self.numbers[cards[2]]]
            except (KeyError, TypeError):
                pass
        return self.read_hand(cards, unknown_allowed=True)

    def check_distinct(self, cards: list[int]) -> None:
        if len(set(cards)) < len(cards):
            refuse_repeats(
                "the joker " * (card == self.joker) + self.names[card]
                for card in cards
                if card != NOT_SEEN
            )

    def _why_not(self, name: str) -> str:
        if name == UNKNOWN:
            return "every card must be known here"
        if name == JOKER:
            return "these rules have no joker"
        if len(name) == 1:
            return f"{name} needs a suit (c, d, h or s), as in {name}h"
        joker = f" and the joker {self.names[-1]}" if JOKER in self.numbers else ""
        return f"{name} is not in the deck, which holds {self.ranks[0]} to A{joker}"

    def number_of(self, cards: Iterable[int]) -> int:
        """The row of `hands` that holds these three cards."""
        low, middle, high = sorted(cards)
        return high * (high - 1) * (high - 2) // 6 + middle * (middle - 1) // 2 + low

    def named(self, cards: Iterable[int]) -> CardNames:
        return tuple([UNKNOWN if card == NOT_SEEN else self.names[card] for card in cards])

    @cached_property
    def hand_names(self) -> list[CardNames]:
        return [self.named(cards) for cards in self.hands[:, ::-1].tolist()]

    def write(self, cards: Iterable[int]) -> str:
        return " ".join(self.named(cards))

    def write_hand(self, hand: int) -> str:
        return self.write(self.hands[hand, ::-1].tolist())


def count_suited_cards(text: str) -> int:
    return sum(len(card) > 1 for card in parse_cards(text, suited=True))
