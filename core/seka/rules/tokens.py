"""Splitting a written hand into tokens: words of the table, names, numbers, cards and breaks."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from ...errors import InputError, brief_repr
from ...inputs.cards import parse_cards, with_card_names_shortened, without_brackets
from .scoring import KINDS
from .words import LONGEST_PHRASE, TO, meaning_of

# The kinds of token that are not in the table of words.
NAME = "name"  # any unknown word
NUMBER = "number"
CARDS = "cards"  # cards with their suits, or a kind of holding
BREAK = "break"  # punctuation that ends a clause
COLON = "colon"

_LETTER = r"[\w♣♦♥♠♧♢♡♤]"
_PIECE = re.compile(
    rf"""
    \+?\d+(?:[.,]\d+)+\w*                       # 1,000
    | [1-9]\d{{0,2}}(?:[ \xa0\u202f]\d{{3}})+\b   # 1 000
    | \+?{_LETTER}+(?:['’ʼ`-]{_LETTER}+)*       # raise, 20, Ah, all-in
    | \n | \S
    """,
    re.VERBOSE,
)
_PUNCTUATION = {
    **dict.fromkeys(",;.!…/|>→\n", BREAK),
    ":": COLON,
    "=": TO,
}
_IGNORED = set("-–—−\"'«»“”„‘’")
_WORD_AND_NUMBER = re.compile(r"(\D+)(\d+)|(\d+)(\D+)")


class Token(NamedTuple):
    """A piece of the text, as it was written, and its meaning or kind."""

    text: str
    meaning: str


def read_tokens(text: str) -> list[Token]:
    """Return the tokens of a text. A phrase of the table, such as `all in`, is one token."""
    text = unicodedata.normalize("NFC", without_brackets(text))
    pieces = list(_pieces(with_card_names_shortened(text)))
    tokens = []
    start = 0
    while start < len(pieces):
        for length in range(min(LONGEST_PHRASE, len(pieces) - start), 0, -1):
            phrase = " ".join(pieces[start : start + length])
            meaning = None if "\n" in phrase else meaning_of(phrase)
            if meaning:
                break
        tokens.append(Token(phrase, meaning or _kind_of(phrase)))
        start += length
    return tokens


def _pieces(text: str) -> Iterator[str]:
    """Yield the words, numbers and marks. `Dima-fold` and `bet20` are each split in two."""
    for piece in _PIECE.findall(text):
        if piece in _IGNORED:
            continue
        parts = piece.split("-")
        if len(parts) == 1 and (joined := _WORD_AND_NUMBER.fullmatch(piece)):
            parts = [part for part in joined.groups() if part]
        is_numbered_name = re.fullmatch(r"[^\W\d]\d+", piece)  # such as A1
        if any(map(meaning_of, parts)) and not (is_numbered_name or _are_cards(piece)):
            yield from parts
        else:
            yield piece


def _kind_of(piece: str) -> str:
    """Return the kind of a piece that is not in the table."""
    if piece in _PUNCTUATION:
        return _PUNCTUATION[piece]
    if _are_cards(piece):
        return CARDS
    if re.match(r"\+?\d", piece):
        return NUMBER
    if piece[0].isalpha():
        return NAME
    raise InputError(f"cannot read {brief_repr(piece)} in the history")


def _are_cards(piece: str) -> bool:
    if piece.lower() in KINDS:
        return True
    try:
        cards = parse_cards(piece, suited=True)
    except InputError:
        return False
    return bool(cards) and all(len(card) > 1 for card in cards)
