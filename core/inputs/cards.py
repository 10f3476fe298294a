"""Cards as people write them, in Latin or Cyrillic letters."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import product

from ..errors import InputError, brief_repr

RANKS = "23456789TJQKA"
SUITS = "cdhs"
JOKER = "joker"
WILDCARD = "x"  # a rank or a suit, in a pattern
UNKNOWN = WILDCARD + WILDCARD

Cards = str | Iterable[str]

_DIGITS = [*zip("23456789", RANKS), ("10", "T")]
_SYMBOLS = [*zip("♣♦♥♠♧♢♡♤", SUITS * 2)]
_WILD = [(letter, WILDCARD) for letter in "xх?"]
_ALPHABETS = [
    ("tjqka", "TJQKA", SUITS),
    ("вдкт", "JQKA", "тбчп"),
]  # ranks, what they mean, and suits
_PATTERNS = dict.fromkeys([JOKER, "джокер", "шаха"], JOKER) | {
    written_rank + written_suit: rank + suit
    for ranks, meanings, suits in _ALPHABETS
    for (written_rank, rank), (written_suit, suit) in product(
        [*zip(ranks, meanings), *_DIGITS, *_WILD], [("", ""), *zip(suits, SUITS), *_SYMBOLS, *_WILD]
    )
    if rank + suit != WILDCARD
}
_CARDS = {
    written: card for written, card in _PATTERNS.items() if card == UNKNOWN or WILDCARD not in card
}

_JOKERS, _RANK, _SUIT = "joker|джокер|шаха", "(?:10|[2-9tjqkaвдкт])", "[cdhsтбчп♣♦♥♠♧♢♡♤]"
_BRACKET = re.compile(r"[\[\](){}]")
_CARD = re.compile(rf"{_JOKERS}|[xх?]{{2}}|{_RANK}{_SUIT}?|\S")
_PATTERN = re.compile(rf"{_JOKERS}|(?:{_RANK}|[xх?])(?:{_SUIT}|[xх?])?|\S")


def cards_text(cards: Cards) -> str:
    return (
        " ".join(map(str, cards))
        if not isinstance(cards, str) and isinstance(cards, Iterable)
        else str(cards)
    )


def without_brackets(text: str) -> str:
    return (
        _BRACKET.sub(" ", text).replace("\ufe0e", "").replace("\ufe0f", "")
    )  # those two style a symbol


def _pieces(text: str, suited: bool, patterns: bool) -> list[str]:
    if (
        not suited
    ):  # т is both the ace and clubs: where a rank may stand alone, the capital is the ace
        text = text.replace("Т", " Т")
    return (_PATTERN if patterns else _CARD).findall(
        without_brackets(text).lower().replace(",", " ")
    )


def parse_cards(cards: Cards, suited: bool = False, patterns: bool = False) -> list[str]:
    """Each card as `Ah`, a bare rank as `A`, or JOKER or UNKNOWN; with `patterns`, also as `Ax` or `xh`.

    The game decides which it accepts. One whose cards all need a suit says `suited`.
    """
    text, known = cards_text(cards), _PATTERNS if patterns else _CARDS
    try:
        return [known[piece] for piece in _pieces(text, suited, patterns)]
    except KeyError:
        words = text.replace(",", " ").split()
        raise _unreadable(
            next(w for w in words if not known.keys() >= set(_pieces(w, suited, patterns)))
        ) from None


def parse_hands(texts: Sequence[str], size: int, suited: bool) -> list[str] | None:
    """The cards of many hands end to end, read in one go; None unless each text is `size` cards."""
    text = " | ".join([*texts, ""])
    for is_spaced in (True, False) if text.isascii() else (False,):
        pieces = text.lower().split() if is_spaced else _pieces(text, suited, patterns=False)
        if len(pieces) == (size + 1) * len(texts) and set(pieces[size :: size + 1]) == {"|"}:
            del pieces[size :: size + 1]
            with suppress(KeyError):
                return list(map(_CARDS.__getitem__, pieces))
    return None


def _unreadable(word: str) -> InputError:
    letters = [letter for letter in word if letter.isalpha()]
    if not (foreign := [letter for letter in letters if not letter.isascii()]):
        return InputError(
            f"cannot read {brief_repr(word)} as cards: the ranks are A, 2-10, T, J, Q and K, the suits c, d, h and s, "
            "as in Ah or 10c; xx is an unknown card"
        )
    ranks, _, suits = _ALPHABETS[1]
    suspects = (
        letters if 2 * len(foreign) > len(letters) else foreign
    )  # blame the alphabet that is in the minority
    odd = next((letter for letter in suspects if letter.lower() not in ranks + suits), foreign[0])
    return InputError(
        f"cannot read {brief_repr(word)} as cards: {odd!r} is {unicodedata.name(odd, 'a letter').title()}. "
        "Write each card in one alphabet, as in Ah or Тч; the Cyrillic ranks are Т (ace), К, Д and В, "
        "and the suits п, ч, б and т"
    )


def cyrillic_ace_notes(*texts: Cards, suited: bool = False) -> list[str]:
    """A note for a report, if these cards have a Cyrillic ace: it looks like the Latin T, which is a ten."""
    text = " ".join(map(cards_text, texts))
    if "т" not in text.lower() or not any(
        piece[0] == "т" for piece in _pieces(text, suited, patterns=True)
    ):
        return []
    return ["The Cyrillic Т was read as an ace. Write a ten as 10."]


# Words, years and the parts of dates. A word that starts like a hand is a hand with a slip in it.
_WORD = (
    rf"(?i)\b(?!(?:{_RANK}{_SUIT}){{2}}|(?-i:[TJQKA]{{3}}))[^\W\d]{{3,}}|\b(?!10\b)(?:19|20)?\d\d\b"
)
_ROUGHLY_A_CARD = rf"(?i){_RANK}{_SUIT}|{_SUIT}?{_RANK}"


def attempted_cards(text: str) -> list[str]:
    """What look like cards in a text that may be a mistyped hand; nothing if most of it is something else."""
    found = re.findall(_ROUGHLY_A_CARD, re.sub(_WORD, " ", text))
    return found if 2 * len("".join(found)) >= sum(map(str.isalnum, text)) else []


def refuse_repeats(cards: Iterable[str], copies: int = 1) -> None:
    seen: dict[str, int] = {}
    for card in cards:
        seen[card] = seen.get(card, 0) + 1
        if seen[card] > copies:
            times = "twice" if seen[card] == 2 else f"{seen[card]} times"
            raise InputError(f"{card} appears {times}, and the cards in play hold only {copies}")
