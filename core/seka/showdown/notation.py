"""Reading the players of a showdown, as users write them.

    player = hand | "random" | range
    hand   = three cards, with xx for an unknown one: AhKh7d, Ah Kh xx

`ranges.py` has the grammar of a range. Spaces and commas may separate players, the cards of a hand
or the terms of a range, so the text is cut into *pieces* at every separator, and the pieces that
belong together are joined into *words*.
"""

import re
from collections.abc import Sequence

from ...errors import InputError, brief_repr
from ...inputs.cards import parse_cards, with_card_names_shortened, without_brackets
from ..rules.deck import NOT_SEEN
from ..rules.scoring import KINDS, Ranking
from ..rules.settings import HAND_SIZE
from .player import RANDOM_PLAYER, Player
from .ranges import (
    POINTS_TERM,
    RANGE_PREFIX,
    has_range_prefix,
    looks_like_range,
    names_holdings,
    read_range,
)

# A time or a score. It could also be points with a weight, but a lone weight would have no effect.
CLOCK_PATTERN = re.compile(r"\d+:\d+")

_RANDOM = RANDOM_PLAYER.text
_VERSUS = ("vs", "vs.")
_SEPARATOR_AND_PIECE = re.compile(r"([\s,;]*)([^\s,;]+)")


def read_players(texts: Sequence[str], ranking: Ranking) -> list[Player]:
    """Return the players that some texts name. Consecutive single cards form hands of three."""
    deck = ranking.deck
    wanted = (with_card_names_shortened(text) for text in texts if text.lower() not in _VERSUS)
    words = (word for text in wanted for word in _words(text, ranking))
    players = []
    pending: list[int] = []  # the cards so far of an unfinished hand
    for word in words:
        cards = [] if looks_like_range(word) else deck.read(word, unknown_allowed=True)
        if pending and len(cards) != 1:
            break
        if not cards:
            players.append(RANDOM_PLAYER if word.lower() == _RANDOM else read_range(word, ranking))
        elif len(cards) in (1, HAND_SIZE):
            pending += cards
        else:
            raise _hand_size_error(brief_repr(word), len(cards))
        if len(pending) == HAND_SIZE:
            known = tuple(card for card in pending if card != NOT_SEEN)
            players.append(Player(deck.write(pending), known))
            pending = []
    if pending:
        raise _hand_size_error(f"'{deck.write(pending)}'", len(pending))
    return players


def comma_notes(texts: Sequence[str]) -> list[str]:
    """Return a note if a comma separates a hand from another player, as a range may be meant."""
    if not any(_has_comma_between_players(with_card_names_shortened(text)) for text in texts):
        return []
    return [
        "Hands joined by commas are separate players. "
        "For one player's range, write range=As9s9d,21+."
    ]


def count_cards(text: str) -> int:
    """Return how many cards a cell of a file stands for, where a range counts as a hand.

    A bare number or a time could be anything, so it counts for none.
    """
    before_prefix, prefix, _ = without_brackets(text).lower().partition(RANGE_PREFIX)
    count = HAND_SIZE if prefix else 0
    for _, piece in _SEPARATOR_AND_PIECE.findall(before_prefix):
        name = piece.partition(":")[0]
        if name in (_RANDOM, *KINDS) or POINTS_TERM.fullmatch(name):
            if not piece.isdigit() and not CLOCK_PATTERN.fullmatch(text.strip()):
                count += HAND_SIZE
        elif piece not in _VERSUS:
            cards = parse_cards(name, suited=True, patterns=True)
            if all(len(card) > 1 for card in cards):  # the name Jack is not J, Ac and K
                count += len(cards)
    return count


def _hand_size_error(quoted: str, cards: int) -> InputError:
    return InputError(
        f"a hand is {HAND_SIZE} cards, and {quoted} is {cards}; write xx for an unknown one"
    )


def _has_comma_between_players(text: str) -> bool:
    before_prefix = without_brackets(text).lower().partition(RANGE_PREFIX)[0]
    cards = 0
    previous = ""
    for separator, piece in _SEPARATOR_AND_PIECE.findall(before_prefix):
        if "," in separator and previous:
            is_within_hand = cards % HAND_SIZE != 0
            is_within_range = looks_like_range(previous) and looks_like_range(piece)
            if not is_within_hand and not is_within_range:
                return True
        if not looks_like_range(piece):
            cards += count_cards(piece)
        previous = piece
    return False


def _words(text: str, ranking: Ranking) -> list[str]:
    """Split a text into words. A range is one word, and so is a text that is a single hand."""
    words = _join_ranges(text)
    if not words or (looks_like_range(words[-1]) and text.strip().endswith(",")):
        raise InputError(
            f"{brief_repr(text)} is not a hand or a whole range, "
            "such as AhKh7d, random or 21+,trips"
        )
    is_all_cards = not any(map(looks_like_range, words))
    if is_all_cards and len(ranking.deck.read(words, unknown_allowed=True)) == HAND_SIZE:
        return [" ".join(words)]
    return words


def _join_ranges(text: str) -> list[str]:
    """Split a text into pieces, and join those that belong to one range."""
    words: list[str] = []
    comma_joins_terms = False
    comma_separates_players = False
    for separator, piece in _SEPARATOR_AND_PIECE.findall(without_brackets(text).replace("–", "-")):
        comma = "," if words and "," in separator else ""
        if words and _continues_prefixed_range(words[-1], comma, piece):
            words[-1] += comma + piece
        elif comma and _is_bare_term(words[-1]) and _is_bare_term(piece):
            comma_joins_terms = True
            words[-1] += comma + piece
        else:
            if comma and (_is_bare_term(words[-1]) or _is_bare_term(piece)):
                comma_separates_players = True
            if piece.lower() not in _VERSUS:
                words.append(piece)
    if comma_joins_terms and comma_separates_players:
        raise InputError(
            f"the commas in {brief_repr(text)} are ambiguous; "
            "put spaces between players, and commas in a range"
        )
    return words


def _is_bare_term(word: str) -> bool:
    """Return whether a word is part of a range that has no `range=`."""
    return looks_like_range(word) and word.lower() != _RANDOM and not has_range_prefix(word)


def _continues_prefixed_range(word: str, comma: str, piece: str) -> bool:
    """Return whether `word` starts with `range=` and the next piece belongs to it.

    It does after a comma, and after a space within a term, as in `range=As 9s 9d`.
    """
    if not has_range_prefix(word) or has_range_prefix(piece):
        return False
    last_term = word[len(RANGE_PREFIX) :].rpartition(",")[2]
    if comma or not last_term or piece.startswith(":"):
        return True
    if ":" in last_term or names_holdings(last_term):
        return False
    return len(parse_cards(last_term, suited=True, patterns=True)) < HAND_SIZE
