"""Reading one range, such as `21+,15-20:0.5` or `range=As9s9d,Qxxsxx`.

    range   = ["range="] term {"," term}       where terms overlap, the last wins
    term    = (points | kind | pattern) [":" weight]
    points  = 21+ | 17-20 | 22
    pattern = As9s9d | Axxhxx                  only after range=

`notation.py` splits what a user typed into such ranges, and into hands.
"""

import re
from decimal import Decimal
from itertools import permutations

import numpy as np

from ...engine.arrays import Array
from ...errors import InputError, brief_repr, error_context, unknown_name_error
from ...inputs.cards import WILDCARD, parse_cards
from ...inputs.validators import DECIMAL_PLACES, exact_decimal
from ..rules.deck import Deck
from ..rules.scoring import KINDS, Ranking
from ..rules.settings import HAND_SIZE
from .player import Player

RANGE_PREFIX = "range="
POINTS_TERM = re.compile(r"(?P<low>\d{1,3})(?:(?P<or_more>\+)|-(?P<high>\d{1,3}))?", re.ASCII)

_WEIGHT = exact_decimal(0, 1000)
_UNIT_WEIGHT = 10**DECIMAL_PLACES  # weights are kept as integers, and this stands for 1

# Cards are recognised by the start of a second one, since "three-suited" begins with the card Th.
_START_OF_CARDS = r"joker|xx|[2-9tjqka][cdhs][2-9tjqkax]"
_NUMBER_OR_WORD = re.compile(
    rf"\d+(?:[+:,-].*)?|(?!{_START_OF_CARDS})[a-z][a-z-]{{3,}}.*", re.ASCII
)
_LATIN_PATTERN = re.compile(r"(?:joker|(?:10|[2-9tjqkax?])[cdhsx?])+")


def has_range_prefix(word: str) -> bool:
    """Return whether a word starts with `range=`, in any case."""
    return word[: len(RANGE_PREFIX)].lower() == RANGE_PREFIX


def looks_like_range(word: str) -> bool:
    """Return whether a word is meant as a range or as `random`, and not as cards."""
    return has_range_prefix(word) or bool(_NUMBER_OR_WORD.fullmatch(word.lower()))


def names_holdings(term: str) -> bool:
    """Return whether a term is meant as points or a kind, even if misspelt, and not as cards."""
    if re.fullmatch(r"[\d+-]*", term):
        return True
    return looks_like_range(term) and not _LATIN_PATTERN.fullmatch(term.lower())


def read_range(typed: str, ranking: Ranking) -> Player:
    """Return the player that a range describes, named by the range's standard spelling."""
    prefix = RANGE_PREFIX if has_range_prefix(typed) else ""
    terms = typed[len(prefix) :].split(",")
    weights = np.zeros(len(ranking.deck.hands), np.int64)
    spellings = []
    names_cards = False
    with error_context(f"range {brief_repr(typed)}"):
        for term, next_term in zip(terms, [*terms[1:], ""]):
            name, colon, weight_text = term.partition(":")
            weight: Decimal = _WEIGHT.read("a weight", weight_text) if colon else Decimal(1)
            if prefix and not names_holdings(name):
                pattern = _read_pattern(name, ranking.deck)
                name = "".join(pattern)
                hands = _hands_matching(pattern, ranking.deck)
                names_cards = True
            else:
                name = name.lower()
                hands = _hands_holding(name, ranking)
            removes_nothing = not weight and not weights[hands].any()
            weights[hands] = int(weight * _UNIT_WEIGHT)
            spellings.append(name + colon + weight_text.lower())
            if weight_text.isdigit() and next_term.isdigit():
                # In `22:0,25` the comma separates two terms, unless either would have no effect.
                adds_nothing = (weights[_hands_holding(next_term, ranking)] == _UNIT_WEIGHT).all()
                if removes_nothing or adds_nothing:
                    raise InputError(
                        f"the weight {weight_text},{next_term} has a comma in it; "
                        "write it as 0.5 or 1000"
                    )
        if not weights.any():
            raise InputError(
                "it holds no hand under these rules; `seka odds` lists the points that occur"
            )
    return Player.of_range(prefix + ",".join(spellings), weights, names_cards)


def _read_pattern(term: str, deck: Deck) -> list[str]:
    """Return the three cards of a pattern, in which a rank or a suit may be a wildcard."""
    cards = parse_cards(term, suited=True, patterns=True)
    deck.read_known([card for card in cards if WILDCARD not in card])  # this checks them
    if len(cards) != HAND_SIZE:
        raise InputError(
            f"a hand is {HAND_SIZE} cards, and {brief_repr(term)} is {len(cards)}; "
            "write xx for any card"
        )
    for card in cards:
        if not _cards_matching(card, deck).any():
            raise InputError(f"no card of the deck fits {card}")
    return cards


def _cards_matching(card: str, deck: Deck) -> Array:
    """Return whether each card of the deck matches one card of a pattern.

    The joker has the rank and suit that are printed on it.
    """
    if WILDCARD not in card:
        return np.asarray(np.arange(len(deck.names)) == deck.numbers[card])
    rank = card[0]
    suit = card[1]
    matches = [rank in (WILDCARD, name[0]) and suit in (WILDCARD, name[1]) for name in deck.names]
    return np.array(matches)


def _hands_matching(pattern: list[str], deck: Deck) -> Array:
    """Return the numbers of the hands whose cards match the pattern in some order."""
    if WILDCARD not in "".join(pattern):
        return np.array([deck.number_of(deck.numbers[card] for card in pattern)])
    # Each of these is indexed [position in the hand, hand].
    matches = [_cards_matching(card, deck)[deck.hands.T] for card in pattern]
    by_order = [a[0] & b[1] & c[2] for a, b, c in permutations(matches)]
    return np.flatnonzero(np.any(by_order, axis=0) & deck.dealt)


def _hands_holding(term: str, ranking: Ranking) -> Array:
    """Return the numbers of the hands that have a term's points or kind."""
    return np.flatnonzero(np.array(_holdings_named(term, ranking))[ranking.holding])


def _holdings_named(term: str, ranking: Ranking) -> list[bool]:
    if term in KINDS:
        return [holding.kind == term for holding in ranking.holdings]
    if _LATIN_PATTERN.fullmatch(term):
        raise InputError(f"a range that lists hands or patterns starts with {RANGE_PREFIX}")
    match = POINTS_TERM.fullmatch(term)
    if not match:
        raise unknown_name_error("term", term, [*KINDS[::-1], "21+", "17-20", "22"])
    low = int(match["low"])
    if match["or_more"]:
        return ranking.at_least(low)
    high = int(match["high"] or low)
    if low > high:
        raise InputError(f"{term} runs backwards; write {high}-{low}")
    # Where trips beat everything, their points do not place them among the other hands.
    excluded_kind = "trips" if ranking.rules.trips == "always" else None
    return [
        low <= holding.points <= high and holding.kind != excluded_kind
        for holding in ranking.holdings
    ]
