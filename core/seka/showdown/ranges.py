"""The players of a showdown, as users write them.

player  = hand | "random" | range
hand    = three cards, with xx for an unknown one: AhKh7d, Ah Kh xx
range   = term {"," term}                  where terms overlap, the last wins
term    = (points | kind) [":" weight]
points  = 21+ | 17-20 | 22
"""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...errors import InputError, blaming, show, unknown
from ...inputs.values import DECIMAL_PLACES, exact_decimal
from ..rules.deck import count_suited_cards, mask_of
from ..rules.scoring import KINDS, Ranking
from ..rules.settings import HAND_SIZE

RANDOM = "random"
WEIGHT = exact_decimal(0, 1000)

_WHOLE = 10**DECIMAL_PLACES  # a weight of 1
_VERSUS = ("vs", "vs.")
_POINTS = re.compile(r"(\d{1,3})(?:(\+)|-(\d{1,3}))?", re.ASCII)
_LIKE_CARDS = r"joker|xx|[2-9tjqka][cdhs][2-9tjqkax]"  # "three-suited" starts with a card too, but with only one
_LIKE_A_RANGE = re.compile(rf"\d+(?:[+:,-].*)?|(?!{_LIKE_CARDS})[a-z][a-z-]{{3,}}.*", re.ASCII)
_PIECES = re.compile(r"([\s,;]*)([^\s,;]+)")


class Player(NamedTuple):
    text: str
    known: tuple[int, ...] = ()
    weights: tuple[int, ...] | None = None  # of a range, by holding

    @property
    def is_random(self) -> bool:
        return not self.known and self.weights is None

    def hands(self, ranking: Ranking, taken: int) -> Array:
        """The hands that this player could hold, if the cards `taken` are gone."""
        masks, mine = ranking.deck.masks, mask_of(self.known)
        fits = (masks & mine == mine) & (masks & taken & ~mine == 0)
        return np.flatnonzero(fits & (self.weight_by_holding(ranking)[ranking.holding] > 0))

    def weight_by_holding(self, ranking: Ranking) -> Array:
        return np.array(self.weights or [1] * len(ranking.holdings), np.int64)


ANYONE = Player(RANDOM)


def read_players(texts: Sequence[str], ranking: Ranking) -> list[Player]:
    """Single cards in a row are read three at a time."""
    players, loose = [], list[int | None]()
    for word in (word for text in texts if text.lower() not in _VERSUS for word in _words(text, ranking)):
        cards = [] if _is_range(word) else ranking.deck.read(word, unknown_allowed=True)
        if loose and len(cards) != 1:
            break
        if not cards:
            players.append(ANYONE if word.lower() == RANDOM else _read_range(word.lower(), ranking))
        elif len(cards) == 1 or len(cards) == HAND_SIZE:
            loose += cards
        else:
            raise InputError(
                f"a hand is {HAND_SIZE} cards, and {show(word)} is {len(cards)}; write xx for an unknown one"
            )
        if len(loose) == HAND_SIZE:
            known = tuple(card for card in loose if card is not None)
            players.append(Player(ranking.deck.write(loose), known))
            loose = []
    if loose:
        short = ranking.deck.write(loose)
        raise InputError(f"a hand is {HAND_SIZE} cards, and '{short}' is {len(loose)}; write xx for an unknown one")
    return players


def _is_range(word: str) -> bool:
    return bool(_LIKE_A_RANGE.fullmatch(word.lower()))


def _is_term(word: str) -> bool:
    return _is_range(word) and word.lower() != RANDOM


def _words(text: str, ranking: Ranking) -> list[str]:
    """Split at spaces and commas, but keep together the terms of a range, and a text that is one hand."""
    words: list[str] = []
    joins_terms = parts_players = False
    for gap, piece in _PIECES.findall(text.replace("–", "-")):
        terms = sum(map(_is_term, [*words[-1:], piece])) if words and "," in gap else 0
        joins_terms, parts_players = joins_terms or terms == 2, parts_players or terms == 1
        if terms == 2:
            words[-1] += "," + piece
        elif piece.lower() not in _VERSUS:
            words.append(piece)
    if joins_terms and parts_players:
        raise InputError(f"the commas in {show(text)} are ambiguous; put spaces between players, and commas in a range")
    if not words or (_is_range(words[-1]) and text.strip().endswith(",")):
        raise InputError(f"{show(text)} is not a hand or a whole range, such as AhKh7d, random or 21+,trips")
    is_one_hand = not any(map(_is_range, words)) and len(ranking.deck.read(words, unknown_allowed=True)) == HAND_SIZE
    return [" ".join(words)] if is_one_hand else words


def count_cards(text: str) -> int:
    """How many cards a cell of a file stands for. A bare number could be anything, so it counts for none."""
    count = 0
    for _, piece in _PIECES.findall(text.lower()):
        name = piece.partition(":")[0]
        if name in (RANDOM, *KINDS) or _POINTS.fullmatch(name):
            count += 0 if piece.isdigit() else HAND_SIZE
        elif piece not in _VERSUS:
            count += count_suited_cards(piece)
    return count


def _read_range(text: str, ranking: Ranking) -> Player:
    weights = [0] * len(ranking.holdings)
    with blaming(f"range {show(text)}"):
        terms = text.split(",")
        for term, following in zip(terms, [*terms[1:], ""]):
            name, colon, written = term.partition(":")
            weight: Decimal = WEIGHT.read("a weight", written) if colon else Decimal(1)
            holdings = _holdings(name, ranking)
            zeroes_nothing = not weight and not any(weights[holding] for holding in holdings)
            for holding in holdings:
                weights[holding] = int(weight * _WHOLE)
            if written.isdigit() and following.isdigit():  # two terms, unless one of them would be pointless
                adds_nothing = all(weights[holding] == _WHOLE for holding in _holdings(following, ranking))
                if zeroes_nothing or adds_nothing:
                    raise InputError(f"the weight {written},{following} has a comma in it; write it as 0.5 or 1000")
        if not any(weights):
            raise InputError("it holds no hand under these rules; `seka odds` lists the points that occur")
    common = math.gcd(*weights)
    return Player(text, weights=tuple(weight // common for weight in weights))


def _holdings(term: str, ranking: Ranking) -> list[int]:
    if term in KINDS:
        chosen = [term == each.kind for each in ranking.holdings]
    elif not (match := _POINTS.fullmatch(term)):
        raise unknown("term", term, [*KINDS[::-1], "21+", "17-20", "22"])
    elif match[2]:
        chosen = ranking.at_least(int(match[1]))
    else:
        low, high = int(match[1]), int(match[3] or match[1])
        if low > high:
            raise InputError(f"{term} runs backwards; write {high}-{low}")
        apart = "trips" if ranking.rules.trips == "always" else None
        chosen = [low <= each.points <= high and each.kind != apart for each in ranking.holdings]
    return [holding for holding, is_chosen in enumerate(chosen) if is_chosen]
