"""Cards as people write them, in Latin or Cyrillic letters and with or without suit symbols."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import product

from ..errors import InputError, brief_repr

RANKS = "23456789TJQKA"
SUITS = "cdhs"
JOKER = "joker"
JOKER_RANK = "*"  # the joker where cards need no suit, and so each can be one character
WILDCARD = "x"  # any rank or any suit, in a pattern
UNKNOWN = WILDCARD + WILDCARD

Cards = str | Iterable[str]

# Each of these maps a spelling in lower case to what it means.
_LATIN_RANKS = dict(zip("tjqka", "TJQKA"))
_LATIN_SUITS = dict(zip(SUITS, SUITS))
_CYRILLIC_RANKS = dict(zip("вдкт", "JQKA"))
_CYRILLIC_SUITS = dict(zip("тбчп", SUITS))
_NUMBER_RANKS = dict(zip("23456789", RANKS)) | {"10": "T"}
_SUIT_SYMBOLS = dict(zip("♣♦♥♠♧♢♡♤", SUITS * 2))
_WILDCARDS = dict.fromkeys("xх?", WILDCARD)  # the second is Cyrillic
_JOKERS = dict.fromkeys([JOKER, "джокер", "шаха"], JOKER)


def _spellings(letter_ranks: dict[str, str], letter_suits: dict[str, str]) -> dict[str, str]:
    """Return every way to write a card, a bare rank or a pattern in one alphabet."""
    ranks = letter_ranks | _NUMBER_RANKS | _WILDCARDS
    suits = {"": ""} | letter_suits | _SUIT_SYMBOLS | _WILDCARDS
    return {
        rank + suit: ranks[rank] + suits[suit]
        for rank, suit in product(ranks, suits)
        if suit or rank not in _WILDCARDS
    }


_PATTERN_SPELLINGS = (
    _JOKERS | _spellings(_LATIN_RANKS, _LATIN_SUITS) | _spellings(_CYRILLIC_RANKS, _CYRILLIC_SUITS)
)
_CARD_SPELLINGS = {
    spelling: card
    for spelling, card in _PATTERN_SPELLINGS.items()
    if card == UNKNOWN or WILDCARD not in card
}
_UNSUITED_SPELLINGS = _CARD_SPELLINGS | dict.fromkeys([*_JOKERS, JOKER_RANK], JOKER_RANK)

_JOKER = "|".join(_JOKERS)
_RANK = "(?:10|[2-9tjqkaвдкт])"
_SUIT = "[cdhsтбчп♣♦♥♠♧♢♡♤]"
_ANY = "[xх?]"
_CARD_TOKEN = re.compile(rf"{_JOKER}|{_ANY}{{2}}|{_RANK}{_SUIT}?|\S")
_PATTERN_TOKEN = re.compile(rf"{_JOKER}|(?:{_RANK}|{_ANY})(?:{_SUIT}|{_ANY})?|\S")
# The words of a card's full name in English, Russian and Ukrainian, as patterns.
_RANK_WORDS = {
    "A": "ace|туз",
    "K": "king|король",
    "Q": "queen|дама",
    "J": "jack|валет",
    "10": "10|ten|десятка",
    "9": "9|nine|дев[’']?ятка",
    "8": "8|eight|восьм[её]рка|вісімка",
    "7": "7|seven|сем[её]рка|сімка",
    "6": "6|six|шест[её]рка|шістка",
    "5": "5|five|п[’']?ят[её]рка|п[’']?ятірка",
    "4": "4|four|четв[её]рка|четвірка",
    "3": "3|three|тройка|трійка",
    "2": "2|two|двойка|двійка",
}
_SUIT_WORDS = {
    "♣": "clubs|треф[аы]?|крест(?:и|ей)|хрест[аи]?",
    "♦": "diamonds|буб(?:ен|ён|ей|и|ны|на|ни|ін)",
    "♥": "hearts|черв(?:ей|и|ы|а)?|чирв[аи]?",
    "♠": "spades|п[иі]к[аи]?|вин(?:и|ей)",
}
_CARD_NAME = (
    rf"(?i)\b({'|'.join(_RANK_WORDS.values())})[ \xa0]+(?:of )?({'|'.join(_SUIT_WORDS.values())})\b"
)
_BRACKET = re.compile(r"[\[\](){}]")

# Words, years and the parts of dates. A word that starts like a hand is a mistyped hand.
_HAND_START = rf"(?:{_RANK}{_SUIT}){{2}}|(?-i:[TJQKA]{{3}})"
_NOT_CARDS = rf"(?i)\b(?!{_HAND_START})[^\W\d]{{3,}}|\b(?!10\b)(?:19|20)?\d\d\b"
_ROUGHLY_A_CARD = rf"(?i){_RANK}{_SUIT}|{_SUIT}?{_RANK}"


def cards_text(cards: Cards) -> str:
    """Return cards as one text, whether they were given as one or as a list."""
    if isinstance(cards, Iterable) and not isinstance(cards, str):
        return " ".join(map(str, cards))
    return str(cards)


def without_brackets(text: str) -> str:
    """Return the text with spaces for brackets, and without the selectors that style a symbol."""
    return _BRACKET.sub(" ", text).replace("\ufe0e", "").replace("\ufe0f", "")


def with_card_names_shortened(text: str) -> str:
    """Return the text with `A♥` in place of `ace of hearts`, and likewise for any card."""

    def symbol(word: str, patterns: dict[str, str]) -> str:
        return next(key for key in patterns if re.fullmatch(patterns[key], word, re.IGNORECASE))

    def short_name(name: re.Match[str]) -> str:
        return symbol(name[1], _RANK_WORDS) + symbol(name[2], _SUIT_WORDS)

    return re.sub(_CARD_NAME, short_name, text)


def _tokens(text: str, suited: bool, patterns: bool) -> list[str]:
    """Split a text into the lower-case spellings of cards, and any stray characters."""
    if not suited:
        # Cyrillic т is both the ace and clubs. Where a rank may stand alone, a capital is the ace.
        text = text.replace("Т", " Т")
    token = _PATTERN_TOKEN if patterns else _CARD_TOKEN
    return token.findall(without_brackets(text).lower().replace(",", " "))


def _known_spellings(suited: bool, patterns: bool = False) -> dict[str, str]:
    if patterns:
        return _PATTERN_SPELLINGS
    return _CARD_SPELLINGS if suited else _UNSUITED_SPELLINGS


def parse_cards(cards: Cards, suited: bool = False, patterns: bool = False) -> list[str]:
    """Return each card as `Ah`, a bare rank as `A`, or JOKER_RANK or UNKNOWN.

    With `patterns`, a card may also be `Ax` or `xh`. The game decides which of these it accepts.
    A game whose cards all need a suit passes `suited`, and its joker is then JOKER.
    """
    text = cards_text(cards)
    spellings = _known_spellings(suited, patterns)
    try:
        return [spellings[token] for token in _tokens(text, suited, patterns)]
    except KeyError:
        shortened = with_card_names_shortened(text)
        if shortened != text:
            return parse_cards(shortened, suited, patterns)
        for word in text.replace(",", " ").split():
            if any(token not in spellings for token in _tokens(word, suited, patterns)):
                raise _unreadable_error(word, suited) from None
        raise


def parse_hands(texts: Sequence[str], size: int, suited: bool) -> list[str] | None:
    """Return the cards of many hands end to end, or None unless each text is `size` cards.

    The texts are joined and split once, which is much faster than parsing each alone.
    """
    spellings = _known_spellings(suited)
    joined = " | ".join([*texts, ""])
    if joined.isascii():  # splitting at spaces is the fastest way, where it works
        cards = _cards_between_bars(joined.lower().split(), len(texts), size, spellings)
        if cards is not None:
            return cards
    return _cards_between_bars(_tokens(joined, suited, patterns=False), len(texts), size, spellings)


def _cards_between_bars(
    tokens: list[str], hands: int, size: int, spellings: dict[str, str]
) -> list[str] | None:
    """Return the cards if the tokens are so many hands, each followed by a bar. Else None."""
    bars = slice(size, None, size + 1)
    if len(tokens) == (size + 1) * hands and set(tokens[bars]) == {"|"}:
        del tokens[bars]
        with suppress(KeyError):
            return list(map(spellings.__getitem__, tokens))
    return None


def _unreadable_error(word: str, suited: bool) -> InputError:
    """Return the error for a word that is not cards. It names any letter of the wrong alphabet."""
    if suited and JOKER_RANK in word:
        return InputError(
            f"cannot read {brief_repr(word)} as cards: {JOKER_RANK} is Golf's joker; "
            "here, write joker for the card that the rules make the joker"
        )
    letters = [letter for letter in word if letter.isalpha()]
    non_ascii = [letter for letter in letters if not letter.isascii()]
    if not non_ascii:
        return InputError(
            f"cannot read {brief_repr(word)} as cards: the ranks are A, 2-10, T, J, Q and K, "
            "the suits c, d, h and s, as in Ah or 10c; xx is an unknown card"
        )
    # Blame the alphabet that is in the minority.
    suspects = letters if 2 * len(non_ascii) > len(letters) else non_ascii
    cyrillic = _CYRILLIC_RANKS | _CYRILLIC_SUITS
    culprit = next((letter for letter in suspects if letter.lower() not in cyrillic), non_ascii[0])
    name = unicodedata.name(culprit, "a letter").title()
    return InputError(
        f"cannot read {brief_repr(word)} as cards: {culprit!r} is {name}. "
        "Write each card in one alphabet, as in Ah or Тч; "
        "the Cyrillic ranks are Т (ace), К, Д and В, and the suits п, ч, б and т"
    )


def cyrillic_ace_notes(*texts: Cards, suited: bool = False) -> list[str]:
    """Return a note if the cards include a Cyrillic ace, which looks like the Latin T for a ten."""
    text = " ".join(map(cards_text, texts))
    if "т" not in text.lower():
        return []
    text = with_card_names_shortened(text)
    if any(token.startswith("т") for token in _tokens(text, suited, patterns=True)):
        return ["The Cyrillic Т was read as an ace. Write a ten as 10."]
    return []


def attempted_cards(text: str) -> list[str]:
    """Return what look like cards in a mistyped hand, or nothing if most of the text is not."""
    found = re.findall(_ROUGHLY_A_CARD, re.sub(_NOT_CARDS, " ", text))
    characters = sum(map(str.isalnum, text))
    return found if 2 * len("".join(found)) >= characters else []


def refuse_repeats(cards: Iterable[str], copies: int = 1) -> None:
    """Raise InputError if a card appears more often than the decks in play hold it."""
    seen: Counter[str] = Counter()
    for card in cards:
        seen[card] += 1
        if seen[card] > copies:
            raise too_many_error(card, seen[card], copies)


def too_many_error(card: str, count: int, copies: int) -> InputError:
    """Return the error for a card that appears `count` times, when only `copies` are in play."""
    times = "twice" if count == 2 else f"{count} times"
    return InputError(f"{card} appears {times}, and the cards in play hold only {copies}")
