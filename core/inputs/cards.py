"""Cards as people write them."""

import re
import unicodedata
from collections.abc import Iterable

from ..errors import InputError, show

RANKS = "23456789TJQKA"
SUITS = "cdhs"
JOKER = "joker"
UNKNOWN = "xx"

Cards = str | Iterable[str]

_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤", SUITS * 2, "\ufe0e\ufe0f")  # the last two select a symbol's style
_CARD = re.compile(r"joker|xx|(?:10|[2-9tjqka])[cdhs]?")
_SPELLINGS = {JOKER: JOKER, UNKNOWN: UNKNOWN} | {
    written + suit: rank + suit for written, rank in [*zip(RANKS.lower(), RANKS), ("10", "T")] for suit in ["", *SUITS]
}


def as_text(cards: Cards) -> str:
    return " ".join(map(str, cards)) if not isinstance(cards, str) and isinstance(cards, Iterable) else str(cards)


def parse_cards(cards: Cards) -> list[str]:
    """Each card as `Ah`, a bare rank as `A`, or JOKER or UNKNOWN. The game decides which it accepts."""
    text = as_text(cards)
    if not text.isascii():
        text = text.translate(_SYMBOLS)
        _refuse_look_alikes(text)
    lowered = text.lower().replace(",", " ")
    pieces = _CARD.findall(lowered)
    if "".join(pieces) != "".join(lowered.split()):
        word = next(word for word in text.replace(",", " ").split() if _CARD.sub("", word.lower()))
        raise InputError(
            f"cannot read {show(word)} as cards: the ranks are A, 2-10, T, J, Q and K, the suits c, d, h and s, "
            "as in Ah or 10c; xx is an unknown card"
        )
    return [_SPELLINGS[piece] for piece in pieces]


def _refuse_look_alikes(text: str) -> None:
    for letter in text:
        if letter.isalpha() and not letter.isascii():
            name = unicodedata.name(letter, "a letter").title()
            warning = " (a Cyrillic Т means ace, but T means ten)" if letter in "Тт" else ""
            raise InputError(f"{letter!r} in {show(text)} is {name}; write cards in Latin letters{warning}")


def refuse_repeats(cards: Iterable[str], copies: int = 1) -> None:
    seen: dict[str, int] = {}
    for card in cards:
        seen[card] = seen.get(card, 0) + 1
        if seen[card] > copies:
            times = "twice" if seen[card] == 2 else f"{seen[card]} times"
            raise InputError(f"{card} appears {times}, and the cards in play hold only {copies}")
