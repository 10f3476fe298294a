"""The players of a showdown, as users write them.

player  = hand | "random" | range
hand    = three cards, with xx for an unknown one: AhKh7d, Ah Kh xx
range   = ["range="] term {"," term}       where terms overlap, the last wins
term    = (points | kind | pattern) [":" weight]
points  = 21+ | 17-20 | 22
pattern = As9s9d | Axxhxx                  only after range=
"""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import permutations
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Array
from ...errors import InputError, brief_repr, error_context, unknown_name_error
from ...inputs.cards import WILDCARD, parse_cards, without_brackets
from ...inputs.validators import DECIMAL_PLACES, exact_decimal
from ..rules.deck import NOT_SEEN, Deck, mask_of
from ..rules.scoring import KINDS, Ranking
from ..rules.settings import HAND_SIZE

RANDOM = "random"
RANGE_PREFIX = "range="
CLOCK_PATTERN = re.compile(
    r"\d+:\d+"
)  # or a score; also points with a weight, but alone a weight would be pointless
WEIGHT = exact_decimal(0, 1000)

_WHOLE = 10**DECIMAL_PLACES  # a weight of 1
_VERSUS = ("vs", "vs.")
_POINTS = re.compile(r"(\d{1,3})(?:(\+)|-(\d{1,3}))?", re.ASCII)
_LIKE_CARDS = r"joker|xx|[2-9tjqka][cdhs][2-9tjqkax]"  # "three-suited" starts with a card too, but with only one
_LIKE_A_RANGE = re.compile(rf"\d+(?:[+:,-].*)?|(?!{_LIKE_CARDS})[a-z][a-z-]{{3,}}.*", re.ASCII)
_LATIN_PATTERN = r"(?:joker|(?:10|[2-9tjqkax?])[cdhsx?])+"
_PIECES = re.compile(r"([\s,;]*)([^\s,;]+)")


class Player(NamedTuple):
    text: str
    known: tuple[int, ...] = ()
    weights: bytes | None = None  # of a range: an int32 for each hand
    is_listed: bool = (
        False  # a range that names cards, so that it may tell suits and like ranks apart
    )

    @classmethod
    def of_range(cls, text: str, weights: Array, is_listed: bool = False) -> "Player":
        return cls(
            text, (), (weights // np.gcd.reduce(weights)).astype(np.int32).tobytes(), is_listed
        )

    @property
    def is_random(self) -> bool:
        return not self.known and self.weights is None

    def hands(self, ranking: Ranking, taken: int) -> Array:
        """The hands that this player could hold, if the cards `taken` are gone."""
        masks, mine = ranking.deck.masks, mask_of(self.known)
        fits = (masks & mine == mine) & (masks & taken & ~mine == 0)
        return np.flatnonzero(fits & (self.weight_by_hand(ranking) > 0))

    def weight_by_hand(self, ranking: Ranking) -> Array:
        return (
            np.frombuffer(self.weights, np.int32)
            if self.weights
            else np.ones(len(ranking.holding), np.int32)
        )


RANDOM_PLAYER = Player(RANDOM)


def read_players(texts: Sequence[str], ranking: Ranking) -> list[Player]:
    """Single cards in a row are read three at a time."""
    players, loose = [], list[int]()
    for word in (
        word for text in texts if text.lower() not in _VERSUS for word in _words(text, ranking)
    ):
        cards = [] if _is_range(word) else ranking.deck.read(word, unknown_allowed=True)
        if loose and len(cards) != 1:
            break
        if not cards:
            players.append(RANDOM_PLAYER if word.lower() == RANDOM else _read_range(word, ranking))
        elif len(cards) == 1 or len(cards) == HAND_SIZE:
            loose += cards
        else:
            raise InputError(
                f"a hand is {HAND_SIZE} cards, and {brief_repr(word)} is {len(cards)}; write xx for an unknown one"
            )
        if len(loose) == HAND_SIZE:
            known = tuple(card for card in loose if card != NOT_SEEN)
            players.append(Player(ranking.deck.write(loose), known))
            loose = []
    if loose:
        short = ranking.deck.write(loose)
        raise InputError(
            f"a hand is {HAND_SIZE} cards, and '{short}' is {len(loose)}; write xx for an unknown one"
        )
    return players


def comma_notes(texts: Sequence[str]) -> list[str]:
    """A note for a report, if a comma parts a hand from another player: one range may have been meant."""
    for text in texts:
        cards, last = 0, ""
        for gap, piece in _PIECES.findall(
            without_brackets(text).lower().partition(RANGE_PREFIX)[0]
        ):
            if (
                "," in gap
                and last
                and not cards % HAND_SIZE
                and not (_is_range(last) and _is_range(piece))
            ):
                return [
                    "Hands joined by commas are separate players. For one player's range, write range=As9s9d,21+."
                ]
            cards, last = cards + (0 if _is_range(piece) else count_cards(piece)), piece
    return []


def _is_listed(word: str) -> bool:
    return word[: len(RANGE_PREFIX)].lower() == RANGE_PREFIX


def _is_range(word: str) -> bool:
    return _is_listed(word) or bool(_LIKE_A_RANGE.fullmatch(word.lower()))


def _is_term(word: str) -> bool:
    return _is_range(word) and word.lower() != RANDOM and not _is_listed(word)


def _goes_on(listed: str, piece: str) -> bool:
    """Whether a space is within a term of a range, as in `range=As 9s 9d`."""
    term = listed[max(listed.rfind(",") + 1, len(RANGE_PREFIX)) :]
    if not term or piece.startswith(":"):
        return True
    return (
        ":" not in term
        and not _names_holdings(term)
        and len(parse_cards(term, True, patterns=True)) < HAND_SIZE
    )


def _words(text: str, ranking: Ranking) -> list[str]:
    """Split at spaces and commas, but keep together the terms of a range, and a text that is one hand."""
    words: list[str] = []
    joins_terms = parts_players = False
    for gap, piece in _PIECES.findall(without_brackets(text).replace("–", "-")):
        if (
            words
            and _is_listed(words[-1])
            and not _is_listed(piece)
            and ("," in gap or _goes_on(words[-1], piece))
        ):
            words[-1] += "," * ("," in gap) + piece
            continue
        terms = sum(map(_is_term, [*words[-1:], piece])) if words and "," in gap else 0
        joins_terms, parts_players = joins_terms or terms == 2, parts_players or terms == 1
        if terms == 2:
            words[-1] += "," + piece
        elif piece.lower() not in _VERSUS:
            words.append(piece)
    if joins_terms and parts_players:
        raise InputError(
            f"the commas in {brief_repr(text)} are ambiguous; put spaces between players, and commas in a range"
        )
    if not words or (_is_range(words[-1]) and text.strip().endswith(",")):
        raise InputError(
            f"{brief_repr(text)} is not a hand or a whole range, such as AhKh7d, random or 21+,trips"
        )
    is_one_hand = (
        not any(map(_is_range, words))
        and len(ranking.deck.read(words, unknown_allowed=True)) == HAND_SIZE
    )
    return [" ".join(words)] if is_one_hand else words


def count_cards(text: str) -> int:
    """How many cards a cell of a file stands for. A bare number or a time could be anything, so it counts for none."""
    before, listed, _ = without_brackets(text).lower().partition(RANGE_PREFIX)
    count = HAND_SIZE * bool(listed)
    for _, piece in _PIECES.findall(before):
        name = piece.partition(":")[0]
        if name in (RANDOM, *KINDS) or _POINTS.fullmatch(name):
            count += 0 if piece.isdigit() or CLOCK_PATTERN.fullmatch(text.strip()) else HAND_SIZE
        elif piece not in _VERSUS:
            cards = parse_cards(name, suited=True, patterns=True)
            count += len(cards) * all(len(card) > 1 for card in cards)  # Jack is no J, Ac and K
    return count


def _read_range(typed: str, ranking: Ranking) -> Player:
    weights, names = np.zeros(len(ranking.deck.hands), np.int64), []
    terms, is_listed = typed[len(RANGE_PREFIX) * _is_listed(typed) :].split(","), False
    with error_context(f"range {brief_repr(typed)}"):
        for term, following in zip(terms, [*terms[1:], ""]):
            name, colon, written = term.partition(":")
            weight: Decimal = WEIGHT.read("a weight", written) if colon else Decimal(1)
            if _is_listed(typed) and not _names_holdings(name):
                pattern, is_listed = _read_pattern(name, ranking.deck), True
                name, hands = "".join(pattern), _matching(pattern, ranking.deck)
            else:
                name, hands = name.lower(), _holding(name.lower(), ranking)
            zeroes_nothing = not weight and not weights[hands].any()
            weights[hands] = int(weight * _WHOLE)
            names.append(name + colon + written.lower())
            if (
                written.isdigit() and following.isdigit()
            ):  # two terms, unless one of them would be pointless
                adds_nothing = (weights[_holding(following, ranking)] == _WHOLE).all()
                if zeroes_nothing or adds_nothing:
                    raise InputError(
                        f"the weight {written},{following} has a comma in it; write it as 0.5 or 1000"
                    )
        if not weights.any():
            raise InputError(
                "it holds no hand under these rules; `seka odds` lists the points that occur"
            )
    return Player.of_range(RANGE_PREFIX * _is_listed(typed) + ",".join(names), weights, is_listed)


def _names_holdings(term: str) -> bool:
    """Whether a term is meant as points or a kind, rightly spelt or not."""
    return bool(
        re.fullmatch(r"[\d+-]*", term)
        or (_is_range(term) and not re.fullmatch(_LATIN_PATTERN, term.lower()))
    )


def _read_pattern(term: str, deck: Deck) -> list[str]:
    cards = parse_cards(term, suited=True, patterns=True)
    deck.read_known([card for card in cards if WILDCARD not in card])
    if len(cards) != HAND_SIZE:
        raise InputError(
            f"a hand is {HAND_SIZE} cards, and {brief_repr(term)} is {len(cards)}; write xx for any card"
        )
    for card in cards:
        if not _fitting(card, deck).any():
            raise InputError(f"no card of the deck fits {card}")
    return cards


def _fitting(card: str, deck: Deck) -> Array:
    """The cards that one card of a pattern stands for. The joker has the rank and suit that are printed on it."""
    if WILDCARD not in card:
        return np.asarray(np.arange(len(deck.names)) == deck.numbers[card])
    return np.array(
        [card[0] in (WILDCARD, name[0]) and card[1] in (WILDCARD, name[1]) for name in deck.names]
    )


def _matching(pattern: list[str], deck: Deck) -> Array:
    """The hands whose cards fit the pattern in some order."""
    if WILDCARD not in "".join(pattern):
        return np.array([deck.number_of(deck.numbers[card] for card in pattern)])
    fits = [_fitting(card, deck)[deck.hands.T] for card in pattern]
    return np.flatnonzero(
        np.any([a[0] & b[1] & c[2] for a, b, c in permutations(fits)], axis=0) & deck.dealt
    )


def _holding(term: str, ranking: Ranking) -> Array:
    """The hands that hold some points or a kind."""
    if term in KINDS:
        chosen = [term == each.kind for each in ranking.holdings]
    elif re.fullmatch(_LATIN_PATTERN, term):
        raise InputError(f"a range that lists hands or patterns starts with {RANGE_PREFIX}")
    elif not (match := _POINTS.fullmatch(term)):
        raise unknown_name_error("term", term, [*KINDS[::-1], "21+", "17-20", "22"])
    elif match[2]:
        chosen = ranking.at_least(int(match[1]))
    else:
        low, high = int(match[1]), int(match[3] or match[1])
        if low > high:
            raise InputError(f"{term} runs backwards; write {high}-{low}")
        apart = "trips" if ranking.rules.trips == "always" else None
        chosen = [low <= each.points <= high and each.kind != apart for each in ranking.holdings]
    return np.flatnonzero(np.array(chosen)[ranking.holding])
